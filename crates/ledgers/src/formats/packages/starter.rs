//! A first contract map, from the packages that a project has.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use crate::declarations::{Declarations, Declared, Relation};
use crate::model::{Kind, Package};

const OPENING: &str = "\
# What the project is made of: one component for each package that its manifests had.
# They exist, so they are VERIFIED. Add planned work as components or capabilities without a status.
# To be warned of a dependency that this map lacks, put `ledgers: [packages]` in .project-state.yaml.
components:";

impl Declarations {
    /// The text of a contract map with a component for each package, if there is any.
    pub fn starter_map(&self) -> Option<String> {
        let packages = self.entities.iter().filter(|declared| declared.entity.kind == Kind::Package);
        let packages: Vec<(&Declared, Package)> =
            packages.filter_map(|it| Some((it, it.entity.detail.read()?))).collect();
        let ids = component_ids(&packages);
        let references = packages.iter().flat_map(|(declared, _)| &declared.references);
        let used = BTreeSet::from_iter(references.filter(|it| it.relation == Relation::Calls).map(|it| &*it.target));
        // JSON's strings and lists are YAML too, whatever they hold.
        let component = |(declared, package): &(&Declared, Package)| {
            let uri = declared.entity.uri.as_str();
            let uses = |relation| {
                let targets = declared.references.iter().filter(move |it| it.relation == relation);
                Some(Vec::from_iter(targets.filter_map(|it| ids.get(it.target.as_str()).cloned())))
                    .filter(|ids| !ids.is_empty())
                    .map(Value::from)
            };
            let fields = [
                ("purpose", declared.entity.title.clone().map(Value::from)),
                ("status", Some("VERIFIED".into())),
                // Nothing in the project uses it, so something outside does.
                ("entry_point", (!used.contains(uri)).then(|| "api_public".into())),
                ("dependencies", uses(Relation::Calls)),
                // Unlike needs, these may form a cycle, as dev-dependencies do.
                ("calls", uses(Relation::TestsWith)),
                ("source_paths", Some([package.folder()].into())),
                ("test_paths", Some([package.folder()].into())),
            ];
            let lines = fields.into_iter().filter_map(|(key, value)| Some(format!("    {key}: {}\n", value?)));
            format!("\n  - id: {}\n{}", Value::from(ids[uri].as_str()), String::from_iter(lines))
        };
        (!packages.is_empty()).then(|| OPENING.to_owned() + &String::from_iter(packages.iter().map(component)))
    }
}

/// The id of each package's component, by the package's URI: its name in plain letters, and unique.
fn component_ids<'a>(packages: &[(&'a Declared, Package)]) -> HashMap<&'a str, String> {
    let mut taken = BTreeSet::new();
    let id = |(declared, package): &(&'a Declared, Package)| {
        let words = package.name.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
        let plain = Some(Vec::from_iter(words).join("-")).filter(|it| !it.is_empty()).unwrap_or("root".into());
        let others = (2..).map(|number| format!("{plain}-{number}"));
        let candidates = [plain.clone(), format!("{plain}-{}", package.ecosystem)].into_iter().chain(others);
        let id = candidates.into_iter().find(|id| taken.insert(id.clone()));
        (declared.entity.uri.as_str(), id.unwrap_or_default())
    };
    packages.iter().map(id).collect()
}
