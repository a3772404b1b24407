//! Which formats one project is read with, and what each has there.

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::choice::{Choice, is_same_name};
use crate::formats::CONTRACT_MAP;
use crate::layout::{Layout, Part};
use crate::ledger::Role;
use crate::pattern::{FolderEntry, Found, Pattern};
use crate::source::Sources;

/// One kind of ledger: where it was looked for, and what is there.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LedgerSurvey {
    /// Its name in the setting `ledgers`.
    pub name: &'static str,
    /// The paths and globs that were searched, the usual one first.
    pub looked_for: Vec<String>,
    /// How many files were found.
    pub files: usize,
    /// Whether they are read.
    pub is_read: bool,
    /// The paths that the settings ask for, and that match no file.
    pub missing: Vec<String>,
    /// Whether to point users to it where it is missing or not read.
    #[serde(skip)]
    pub is_suggested: bool,
}

impl Layout {
    /// Sets aside the formats that this project is not read with: those that `ledgers:` leaves out, or without that
    /// setting, those whose [`Role`] gives way to a ledger that is there.
    pub fn choose(&mut self, side_files: &Sources, list: impl Fn(&str) -> Result<Vec<FolderEntry>>) {
        let choice = Choice::of(side_files);
        let with_role = |role| self.parts.iter().filter(move |part| part.ledger.role() == role);
        let is_descriptive =
            |name: &&str| with_role(Role::Descriptive).any(|it| is_same_name(name, it.ledger.setting_name()));
        // A list such as `[packages]` names nothing to work from, so it adds to what is read anyway.
        let added = choice.ledgers().filter(|names| !names.is_empty() && names.iter().all(is_descriptive));
        let named = choice.ledgers().filter(|_| added.is_none());
        let has_files = |part: &Part| count_matches(&part.files, &list) != Some(0);
        let first_primary = with_role(Role::Primary).find(|part| named.is_none() && has_files(part));
        let has_primary = first_primary.is_some();
        let keeps_out_descriptions = match first_primary {
            Some(part) => part.ledger.setting_name() == CONTRACT_MAP,
            // Decision records or packages alone would make an empty answer of the error about a missing export.
            None => {
                with_role(Role::Primary).any(|part| part.is_in_use(side_files, &list))
                    && !with_role(Role::Plan).any(has_files)
            }
        };
        let is_chosen = |part: &Part| match (part.ledger.role(), &named) {
            (Role::Checklist, _) if !choice.checklists().is_empty() => true,
            _ if added.iter().flatten().any(|name| is_same_name(name, part.ledger.setting_name())) => true,
            (_, Some(named)) => named.iter().any(|name| is_same_name(name, part.ledger.setting_name())),
            (Role::Primary, None) => true,
            (Role::Plan, None) => !has_primary,
            (Role::Checklist, None) => false,
            (Role::Descriptive, None) => !keeps_out_descriptions,
        };
        (self.parts, self.unused) = std::mem::take(&mut self.parts).into_iter().partition(is_chosen);
    }

    /// Every kind of ledger, those that are read first.
    pub fn survey(&self, side_files: &Sources, list: impl Fn(&str) -> Result<Vec<FolderEntry>>) -> Vec<LedgerSurvey> {
        let choice = Choice::of(side_files);
        let mut surveys: Vec<LedgerSurvey> = Vec::new();
        let parts = self.parts.iter().map(|part| (part, true)).chain(self.unused.iter().map(|part| (part, false)));
        for (part, is_read) in parts {
            let name = part.ledger.setting_name();
            let looked_for = Vec::from_iter(part.files.iter().map(|pattern| pattern.as_str().to_owned()));
            let files = part.links.count_files().or_else(|| count_matches(&part.files, &list)).unwrap_or(0);
            if let Some(earlier) = surveys.iter_mut().find(|it| it.name == name) {
                earlier.looked_for.extend(looked_for);
                earlier.files += files;
                continue;
            }
            let is_named = choice.ledgers().is_some_and(|named| named.iter().any(|it| is_same_name(it, name)));
            let missing = if part.ledger.role() == Role::Checklist && is_read {
                let unmatched = part.files.iter().filter(|pattern| count_matches([*pattern], &list) == Some(0));
                unmatched.map(|pattern| pattern.as_str().to_owned()).collect()
            } else {
                looked_for.iter().take(usize::from(is_named && files == 0)).cloned().collect()
            };
            let is_suggested = part.ledger.is_suggested();
            surveys.push(LedgerSurvey { name, looked_for, files, is_read, missing, is_suggested });
        }
        surveys
    }
}

impl Part {
    /// Whether its tool has a config or a database here, if its ledger is an export.
    fn is_in_use(&self, side_files: &Sources, list: &impl Fn(&str) -> Result<Vec<FolderEntry>>) -> bool {
        self.database().is_some_and(|database| {
            side_files.iter().any(|file| self.has_side_file(file.path()))
                || database.files.iter().any(|it| count_matches([it], list).is_some_and(|count| count > 0))
        })
    }
}

/// None if a folder cannot be listed.
fn count_matches<'a>(
    patterns: impl IntoIterator<Item = &'a Pattern>,
    list: &impl Fn(&str) -> Result<Vec<FolderEntry>>,
) -> Option<usize> {
    let mut found = Found::default();
    patterns.into_iter().try_for_each(|pattern| pattern.find(list, &mut found)).ok().map(|()| found.files.len())
}
