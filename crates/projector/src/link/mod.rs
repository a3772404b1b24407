//! Turns declarations into entities: one for each URI, with every reference resolved.

mod bundling;
mod decisions;
mod names;
mod renames;
mod sources;
mod statuses;
mod wiring;

use std::collections::BTreeMap;
use std::mem::take;

use foldhash::HashMap;
use project_state_base::text::clipped;
use project_state_base::{Place, Result};
use project_state_ledgers::Catalog;
use project_state_ledgers::declarations::{Declarations, Declared, Reference, Relation, Row};

use self::bundling::{Bundle, Link};
use self::names::{Names, Target, Unresolved};
use self::renames::Renames;
use self::sources::EdgeSources;
use crate::model::{
    Class, DecisionRecord, EdgeBundle, EdgeKind, EdgeSource, Entity, Finding, Origin, PairLimits, SourceEntry, Uri,
};

/// A group's name is repeated at each end of its bundle.
const LONGEST_GROUP_NAME: usize = 200;

pub(crate) struct Linked {
    pub(crate) sources: Vec<SourceEntry>,
    /// Sorted by URI. Everything else refers to an entity by its position here.
    pub(crate) entities: Vec<Entity>,
    /// The line of each entity's node.
    pub(crate) lines: Vec<Option<usize>>,
    /// The targets of bindings, and the map's `visual_entry_points`.
    pub(crate) visual_roots: Vec<usize>,
    pub(crate) edge_bundles: Vec<EdgeBundle>,
    pub(crate) edge_sources: Vec<EdgeSource>,
    pub(crate) renames: BTreeMap<Uri, Uri>,
    pub(crate) decisions: Vec<DecisionRecord>,
    pub(crate) findings: Vec<Finding>,
}

pub(crate) fn link(mut declarations: Declarations, catalog: &Catalog, limits: PairLimits) -> Result<Linked> {
    let mut findings = take(&mut declarations.findings);
    let wires = wiring::referenced_wires(&declarations)?;
    let mut nodes = first_of_each(take(&mut declarations.entities).into_iter().chain(wires), &mut findings);
    let renames = Renames::new(&declarations.histories);
    let mut names = Names::new(&nodes, &declarations, &renames, catalog);
    findings.extend(renames.ambiguities(|uri| names.position(uri.as_str()).is_some()));

    let rows = last_row_of_each(&declarations.rows, &names, &mut findings);
    statuses::settle(&mut nodes, &rows, &names);
    names.add_packages(&rows);

    let mut linker = Linker {
        nodes,
        names: &names,
        links: Vec::new(),
        visual_roots: Vec::new(),
        sources: EdgeSources::default(),
        findings,
    };
    linker.link_references();
    linker.link_rows(&rows);
    let edge_bundles = linker.connect_links(limits);
    for (subject, reference) in &declarations.mentions {
        match names.resolve(reference, None) {
            Ok(target) if reference.relation == Relation::EntersAt => {
                linker.visual_roots.extend(names.members(&target))
            }
            Ok(_) => {}
            Err(unresolved) => linker.findings.push(unresolved.finding(subject, reference)),
        }
    }
    for (caller, callee, origin) in wiring::calls(&declarations.wiring, &names) {
        linker.connect(caller, Relation::Calls, callee, origin);
    }

    let Linker { nodes, visual_roots, sources, findings, .. } = linker;
    let (entities, lines): (Vec<_>, _) =
        nodes.into_iter().map(|node| (completed(node.entity, &renames), node.line)).unzip();
    let renames = renames.current_uris(|uri| names.position(uri.as_str()).is_some());
    Ok(Linked {
        sources: declarations.sources,
        decisions: decisions::link(declarations.decisions, &entities),
        entities,
        lines,
        visual_roots,
        edge_bundles,
        edge_sources: sources.finish(),
        renames,
        findings,
    })
}

/// Flattens the nodes and sorts them by URI. A repeated node is dropped with all its children.
fn first_of_each(declared: impl Iterator<Item = Declared>, findings: &mut Vec<Finding>) -> Vec<Declared> {
    let mut kept: Vec<Declared> = Vec::new();
    let mut positions: HashMap<Uri, usize> = HashMap::default();
    let mut keep = |node: Declared| {
        let uri = &node.entity.uri;
        if let Some(&first) = positions.get(uri) {
            let message = format!("{uri} is already declared at {}, which wins", Place::from(&kept[first].origin()));
            findings.push(Finding::new(Class::RepeatedId, uri, node.origin(), message));
            return false;
        }
        positions.insert(uri.clone(), kept.len());
        kept.push(node);
        true
    };
    for mut node in declared {
        let children = take(&mut node.children);
        if keep(node) {
            for child in children {
                keep(child);
            }
        }
    }
    kept.sort_by_cached_key(|node| node.entity.uri.clone());
    kept
}

/// The row that counts for each component: the last, except that an informal row, one without a
/// generation, never replaces a proper one.
fn last_row_of_each<'a>(rows: &'a [Row], names: &Names<'_>, findings: &mut Vec<Finding>) -> BTreeMap<usize, &'a Row> {
    let mut last = BTreeMap::new();
    for row in rows {
        let Some(component) = Row::readings(&row.component).find_map(|id| names.component(id)) else {
            let message = format!("the row for `{}` matches no component of the contract map", row.component);
            findings.push(Finding::new(Class::UnknownComponent, &row.component, row.origin.clone(), message));
            continue;
        };
        let Some(mut loser) = last.insert(component, row) else { continue };
        if row.generation.is_none() && loser.generation.is_some() {
            loser = last.insert(component, loser).unwrap_or(row);
        }
        let message =
            format!("`{}` has another row at {}, which wins", row.component, Place::from(&last[&component].origin));
        findings.push(Finding::new(Class::RepeatedId, names.uri(component), loser.origin.clone(), message));
    }
    last
}

struct Linker<'a> {
    nodes: Vec<Declared>,
    names: &'a Names<'a>,
    /// These become edges only once all are known, since that tells which are bundled.
    links: Vec<Link>,
    visual_roots: Vec<usize>,
    sources: EdgeSources,
    findings: Vec<Finding>,
}

impl Linker<'_> {
    fn link_references(&mut self) {
        for owner in 0..self.nodes.len() {
            for reference in take(&mut self.nodes[owner].references) {
                let target = self.names.resolve(&reference, Some(&self.nodes[owner].entity));
                self.link(owner, &reference, target);
            }
        }
    }

    /// In `deps` a name is first a work package, which stands for each of its components.
    fn link_rows(&mut self, rows: &BTreeMap<usize, &Row>) {
        for (&owner, row) in rows {
            for name in &row.deps {
                let reference = Reference::new(Relation::Needs, name, row.origin.clone());
                let resolve = |reading: &str| match self.names.package(reading) {
                    Some(package) => Ok(package),
                    None => self.names.resolve(&Reference::new(Relation::Needs, reading, row.origin.clone()), None),
                };
                let target = Row::readings(name).map(resolve).find(Result::is_ok).unwrap_or_else(|| resolve(name));
                self.link(owner, &reference, target);
            }
        }
    }

    fn link(&mut self, owner: usize, reference: &Reference, target: Result<Target, Unresolved>) {
        let target = match target {
            Ok(target) => target,
            Err(unresolved) => return self.report(owner, reference, &unresolved),
        };
        if let Target::Group(group) = target
            && let Some(missing) = self.names.group(group).missing
        {
            let mut to_missing = reference.clone();
            to_missing.target = missing.to_string();
            self.report(owner, &to_missing, &Unresolved::Unknown);
        }
        self.links.push(Link { owner, relation: reference.relation, target, origin: reference.origin.clone() });
    }

    fn report(&mut self, owner: usize, reference: &Reference, unresolved: &Unresolved) {
        let entity = &mut self.nodes[owner].entity;
        self.findings.push(unresolved.finding(entity.uri.as_str(), reference));
        if reference.relation.is_need() {
            entity.unresolved.push(reference.target.clone());
        }
    }

    fn connect_links(&mut self, limits: PairLimits) -> Vec<EdgeBundle> {
        let links = take(&mut self.links);
        let bundles = bundling::write_or_bundle(&links, self.names, limits, |link, target| {
            self.connect(link.owner, link.relation, target, &link.origin);
        });
        bundles.into_iter().map(|bundle| self.connect_bundle(bundle)).collect()
    }

    fn connect_bundle(&mut self, Bundle { of, links, members }: Bundle<'_>) -> EdgeBundle {
        let group = clipped(self.names.group(of.group).name, LONGEST_GROUP_NAME);
        let owners: Vec<usize> = links.iter().map(|link| link.owner).collect();
        let mut mark = |entities: &[usize], list: &str| {
            for &entity in entities {
                self.nodes[entity].entity.bundled.entry(list.into()).or_default().insert(group.clone());
            }
        };
        if of.kind == EdgeKind::BlockedBy {
            mark(&owners, "blocked_by");
            mark(&members, "blocking");
        } else {
            mark(&owners, "tokens");
        }
        let declared =
            links.iter().map(|link| sources::declaration(&link.origin, &self.nodes[link.owner].entity, None));
        EdgeBundle { declared: declared.collect(), from: owners, group, kind: of.kind, to: members }
    }

    fn connect(&mut self, owner: usize, relation: Relation, target: usize, origin: &Origin) {
        let dependence = match relation {
            _ if relation.is_need() => Some((EdgeKind::BlockedBy, [owner, target])),
            Relation::Calls => Some((EdgeKind::Calls, [owner, target])),
            Relation::TestsWith => Some((EdgeKind::TestsWith, [owner, target])),
            Relation::CalledBy => Some((EdgeKind::Calls, [target, owner])),
            Relation::InFlow => Some((EdgeKind::PassesThrough, [target, owner])),
            _ => None,
        };
        if let Some((kind, edge)) = dependence {
            let origin = (relation != Relation::Follows).then_some(origin);
            self.sources.note(kind, edge, edge.map(|end| &self.nodes[end].entity), origin);
        }
        let names = self.names;
        let mut add = |from: usize, list: fn(&mut Entity) -> &mut Vec<Uri>, to: usize| {
            list(&mut self.nodes[from].entity).push(names.uri(to).clone());
        };
        if relation.is_need() {
            add(owner, |entity| &mut entity.blocked_by, target);
            add(target, |entity| &mut entity.blocking, owner);
        }
        match relation {
            Relation::Blocks => self.connect(target, Relation::Needs, owner, origin),
            Relation::ChildOf if owner == target => {}
            Relation::ChildOf => add(owner, |entity| &mut entity.parents, target),
            Relation::Calls => add(owner, |entity| &mut entity.calls, target),
            Relation::TestsWith => add(owner, |entity| &mut entity.tests_with, target),
            Relation::CalledBy => add(target, |entity| &mut entity.calls, owner),
            Relation::Visits => add(target, |entity| &mut entity.flow_refs, owner),
            Relation::InFlow => add(owner, |entity| &mut entity.flow_refs, target),
            Relation::BoundFrom => add(owner, |entity| &mut entity.visual_refs, target),
            Relation::UsesToken => add(owner, |entity| &mut entity.tokens, target),
            Relation::BindsTo => {
                add(target, |entity| &mut entity.visual_refs, owner);
                self.visual_roots.push(target);
            }
            _ => {}
        }
    }
}

/// `entity` with its lists sorted, and with its parent and its UUID filled in.
fn completed(mut entity: Entity, renames: &Renames<'_>) -> Entity {
    fn sort_unique<T: Ord>(list: &mut Vec<T>) {
        list.sort_unstable();
        list.dedup();
    }
    let Entity {
        blocked_by,
        blocking,
        calls,
        flow_refs,
        visual_refs,
        tokens,
        parents,
        tests,
        tests_with,
        unresolved,
        ..
    } = &mut entity;
    [blocked_by, blocking, calls, flow_refs, visual_refs, tokens, parents, tests_with]
        .into_iter()
        .for_each(sort_unique);
    [tests, unresolved].into_iter().for_each(sort_unique);
    entity.parent = entity.parent.take().or_else(|| entity.parents.first().cloned());
    entity.entity_uuid = entity.entity_uuid.take().or_else(|| renames.entity_uuid(&entity.uri));
    entity
}
