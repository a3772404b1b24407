//! Ids, and the highest that each prefix has ever had.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::json::Json;
use crate::kinds::Kind;
use crate::shape::Vocabulary;

/// The prefix and the number of something that looks like the id of a record.
pub(crate) fn split(id: &str) -> Option<(&str, u64)> {
    let (prefix, digits) = id.split_once('-')?;
    let is_number = digits.len() < 16 && digits.bytes().all(|byte| byte.is_ascii_digit());
    let is_ours = || !prefix.is_empty() && Kind::ALL.iter().any(|kind| kind.row().prefix == prefix);
    (is_number && is_ours()).then_some((prefix, digits.parse().ok()?))
}

/// Whether the strings under `key` are meant as ids.
pub(crate) fn is_id_key(key: &str) -> bool {
    key.ends_with("_id")
        || key.ends_with("_ids")
        || matches!(key, "id" | "superseded_by" | "changed_because" | "assumptions_changed" | "internal_study_ref")
}

/// The highest number of each prefix.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HighestIds(BTreeMap<String, u64>);

impl HighestIds {
    pub(crate) fn note(&mut self, id: &str) {
        if let Some((prefix, number)) = split(id) {
            self.raise(prefix, number);
        }
    }

    /// Notes every id in `json`. A link counts too: a new record must not inherit a dangling one.
    pub(crate) fn note_all(&mut self, json: &Json) {
        // A session may name a round that is yet to be held.
        json.each_text("", &mut |key, text| {
            if is_id_key(key) && key != "round_id" {
                self.note(text);
            }
        });
    }

    pub(crate) fn include(&mut self, other: &Self) {
        other.0.iter().for_each(|(prefix, number)| self.raise(prefix, *number));
    }

    fn raise(&mut self, prefix: &str, number: u64) {
        if number > self.highest(prefix) {
            self.0.insert(prefix.into(), number);
        }
    }

    pub(crate) fn highest(&self, prefix: &str) -> u64 {
        self.0.get(prefix).copied().unwrap_or(0)
    }

    /// The prefixes whose number is higher here than in `earlier`.
    pub(crate) fn above(&self, earlier: &Self) -> Self {
        Self(self.0.clone().into_iter().filter(|(prefix, number)| *number > earlier.highest(prefix)).collect())
    }

    /// The id that the next record of `kind` gets.
    pub(crate) fn next(&self, kind: Kind) -> String {
        self.next_with(kind.row().prefix)
    }

    pub(crate) fn next_with(&self, prefix: &str) -> String {
        format!("{prefix}-{:03}", self.highest(prefix).saturating_add(1))
    }

    pub(crate) fn take(&mut self, kind: Kind) -> String {
        let id = self.next(kind);
        self.note(&id);
        id
    }
}
