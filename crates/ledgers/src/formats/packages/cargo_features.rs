//! The features that members turn on in each other. `cargo test --workspace` has them all, and `cargo test -p` only
//! those of the crates that it is given, so it would skip the tests behind the rest.

use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Crate<'a> {
    /// Its `[features]`.
    pub(super) features: &'a BTreeMap<String, Vec<String>>,
    pub(super) uses: Vec<FeatureUse<'a>>,
}

/// A dependency on a folder of the project.
pub(super) struct FeatureUse<'a> {
    pub(super) key: &'a str,
    pub(super) folder: String,
    pub(super) features: Vec<&'a str>,
    pub(super) is_optional: bool,
}

/// A crate's folder, and an entry as `[features]` lists it.
type Feature<'a> = (&'a str, &'a str);

/// By its folder, the features that a crate has in the whole workspace and not by default.
pub(super) fn added_by_others<'a>(crates: &'a BTreeMap<&'a str, Crate<'a>>) -> BTreeMap<&'a str, Vec<String>> {
    let required = crates.values().flat_map(|member| &member.uses).filter(|used| !used.is_optional);
    let starts = crates.keys().map(|folder| (*folder, "default")).chain(required.flat_map(FeatureUse::turned_on));
    let mut added = BTreeMap::<&str, Vec<String>>::new();
    for (folder, feature) in implied(crates, starts.collect()) {
        let is_declared = crates.get(folder).is_some_and(|member| member.features.contains_key(feature));
        if is_declared && !implied(crates, vec![(folder, "default")]).contains(&(folder, feature)) {
            added.entry(folder).or_default().push(feature.into());
        }
    }
    added
}

fn implied<'a>(crates: &'a BTreeMap<&'a str, Crate<'a>>, mut pending: Vec<Feature<'a>>) -> BTreeSet<Feature<'a>> {
    let mut features = BTreeSet::new();
    while let Some((folder, entry)) = pending.pop() {
        let Some(member) = crates.get(folder).filter(|_| features.insert((folder, entry))) else { continue };
        pending.extend(member.features.get(entry).into_iter().flatten().map(|next| (folder, next.as_str())));
        let (key, feature) = entry.split_once('/').map_or((entry, None), |(key, feature)| (key, Some(feature)));
        for used in member.uses.iter().filter(|used| used.key == key.trim_start_matches("dep:").trim_end_matches('?')) {
            pending.extend(used.turned_on().chain(feature.map(|feature| (used.folder.as_str(), feature))));
        }
    }
    features
}

impl FeatureUse<'_> {
    fn turned_on(&self) -> impl Iterator<Item = Feature<'_>> {
        self.features.iter().map(|feature| (self.folder.as_str(), *feature))
    }
}
