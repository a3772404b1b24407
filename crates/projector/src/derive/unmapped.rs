//! The dependencies that the manifests have and the contract map lacks.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use project_state_base::Result;
use project_state_ledgers::model::Package;
use project_state_ledgers::paths::{DeclaredPath, FileIndex};

use super::Linkage;
use crate::graph::List;
use crate::model::{Class, Finding, Kind, Origin, Quoted};
use crate::packages::{Packages, is_mapped};

pub(crate) fn unmapped_dependencies(linkage: &Linkage<'_>) -> Result<Vec<Finding>> {
    let (entities, topology) = (linkage.entities, &linkage.topology);
    let listed = entities.iter().enumerate().filter(|(_, entity)| entity.kind == Kind::Package);
    let packages: Packages = listed.filter_map(|(at, entity)| Some((at, entity.detail.read()?))).collect();
    if packages.is_empty() || !is_mapped(topology) {
        return Ok(Vec::new());
    }
    let components = components_of(linkage, &packages)?;
    // A capability's edge counts for its component, at either end.
    let used_by = |component: usize| {
        let mut passed = HashSet::new();
        let lists = topology.with_children(component).flat_map(|part| [(part, List::Needs), (part, List::Calls)]);
        let targets = lists.flat_map(|(part, list)| topology.targets(part, list, &mut passed));
        Vec::from_iter(targets.map(|target| topology.parent_or_self(target)).chain([component]))
    };
    let none = BTreeSet::new();
    let mut findings = Vec::new();
    for (user, _) in packages.iter() {
        let own = components.get(&user).unwrap_or(&none);
        let reached: HashSet<usize> = own.iter().flat_map(|component| used_by(*component)).collect();
        for used in topology.listed(user, List::Calls) {
            let other = components.get(&used).unwrap_or(&none);
            let lack = match (own.first(), other.first()) {
                _ if other.iter().any(|component| reached.contains(component)) => continue,
                (Some(own), Some(other)) => {
                    format!("{} does not need or call {}", entities[*own].uri, entities[*other].uri)
                }
                (None, _) => format!("no component has the files of {}", entities[user].uri),
                (_, None) => format!("no component has the files of {}", entities[used].uri),
            };
            let (user, used) = (&entities[user], &entities[used]);
            let message = format!("{} depends on {}, but in the contract map {lack}", user.uri, used.uri);
            findings.push(Finding::new(
                Class::UnmappedDependency,
                &user.uri,
                Origin::file(&user.source_ledger),
                message,
            ));
        }
    }
    Ok(findings)
}

/// For each package, the components that have source paths in it; failing that, those whose paths cover its
/// manifest; and failing that, the one that has its name.
fn components_of(linkage: &Linkage<'_>, packages: &Packages) -> Result<BTreeMap<usize, BTreeSet<usize>>> {
    let (entities, topology) = (linkage.entities, &linkage.topology);
    let code = entities.iter().enumerate().filter(|(at, _)| topology.node(*at).is_code());
    let paths = Vec::from_iter(code.flat_map(|(at, entity)| {
        let component = topology.parent_or_self(at);
        Quoted::of(&entity.detail).source_paths().into_iter().map(move |path| (component, DeclaredPath::new(&path)))
    }));
    let manifests = BTreeSet::from_iter(packages.iter().map(|(at, _)| entities[at].source_ledger.to_string()));
    let index = FileIndex::new(&manifests, paths.iter().map(|(_, path)| path))?;
    let mut inside = HashMap::<usize, BTreeSet<usize>>::new();
    let mut covering = HashMap::<usize, BTreeSet<usize>>::new();
    for (component, path) in &paths {
        for package in packages.holding(path.fixed_part(|_| false).trim_end_matches('/')) {
            inside.entry(*package).or_default().insert(*component);
        }
        for package in index.covered(path)?.flat_map(|manifest| packages.holding(manifest)) {
            covering.entry(*package).or_default().insert(*component);
        }
    }
    let by_name = |package: &Package| topology.position(&format!("component://{}", package.name)).map(|at| [at].into());
    let components = packages.iter().filter_map(|(at, package)| {
        Some((at, inside.remove(&at).or_else(|| covering.remove(&at)).or_else(|| by_name(package))?))
    });
    Ok(components.collect())
}
