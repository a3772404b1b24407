//! What their ids are called on our side.

use std::collections::{BTreeMap, BTreeSet};

use crate::ids::{self, HighestIds};
use crate::json::Json;
use crate::kinds::Kind;

#[derive(Default)]
pub(super) struct Renames {
    /// Ids and places that differ between the sides.
    names: BTreeMap<String, String>,
    /// Those of `names` that this merge gave out.
    fresh: BTreeMap<String, String>,
    /// The hashes of filed records, which change with their ids. Events and reviews quote them.
    hashes: BTreeMap<String, String>,
    /// Records of revisions that we neither have nor take.
    left_behind: BTreeSet<String>,
}

impl Renames {
    /// Keeps the id if we have not spent it, and otherwise takes the next. A record without an id goes to `place`.
    pub(super) fn allocate(&mut self, kind: Kind, name: String, place: usize, highest_ids: &mut HighestIds) {
        let ours = match ids::split(&name) {
            Some((prefix, number)) if number <= highest_ids.highest(prefix) => highest_ids.next_with(prefix),
            None if name.starts_with(&format!("{kind}:")) => format!("{kind}:{place}"),
            _ => name.clone(),
        };
        highest_ids.note(&ours);
        if ours != name {
            self.fresh.insert(name.clone(), ours.clone());
            self.names.insert(name, ours);
        }
    }

    /// Pairs the names that one revision gave out on each side. False if they are not of the same kinds.
    pub(super) fn pair_names(&mut self, theirs: Vec<(Kind, String)>, ours: Vec<(Kind, String)>) -> bool {
        let is_alike = theirs.iter().map(|(kind, _)| kind).eq(ours.iter().map(|(kind, _)| kind));
        let pairs = theirs.into_iter().zip(ours).map(|((_, theirs), (_, ours))| (theirs, ours));
        self.names.extend(pairs.filter(|(theirs, ours)| theirs != ours));
        is_alike
    }

    /// Pairs the hashes of the version that one revision filed on each side.
    pub(super) fn pair_filings(&mut self, theirs: Option<&Json>, ours: Option<&Json>) {
        let hash = |event: Option<&Json>| event?.get("details")?.text("sha256").map(String::from);
        self.hashes.extend(hash(theirs).zip(hash(ours)));
    }

    pub(super) fn note_hash(&mut self, theirs: String, ours: String) {
        self.hashes.insert(theirs, ours);
    }

    pub(super) fn leave_behind(&mut self, name: String) {
        self.left_behind.insert(name);
    }

    pub(super) fn is_left_behind(&self, name: &str) -> bool {
        self.left_behind.contains(name)
    }

    pub(super) fn ours<'a>(&'a self, name: &'a str) -> &'a str {
        self.names.get(name).map_or(name, String::as_str)
    }

    /// `json` with our names. Only a whole string is a link; people's sentences stay as they are.
    pub(super) fn apply(&self, json: &Json) -> Json {
        json.map_texts("", &|key, text| match text.split_once(' ') {
            // `override` writes this sentence itself.
            Some((id, rest)) if key == "review_trigger" => format!("{} {rest}", self.ours(id)),
            _ => self.hashes.get(text).map_or(self.ours(text), String::as_str).to_owned(),
        })
    }

    /// The words of `text` that are renamed ids, each with our name for it.
    pub(super) fn mentions<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a String, &'a String)> {
        text.split(|c: char| !c.is_alphanumeric() && c != '-').filter_map(|word| self.names.get_key_value(word))
    }

    pub(super) fn into_fresh(self) -> BTreeMap<String, String> {
        self.fresh
    }
}
