//! Which formats one project is read with, and what each has there.

use std::cell::LazyCell;

use project_state_base::{Code, Input, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::choice::{Choice, is_same_name};
use crate::formats::CONTRACT_MAP;
use crate::layout::{Layout, Part};
use crate::ledger::{Ledger, Role};
use crate::pattern::{Files, FolderEntry, Found, Pattern};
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
    pub fn choose(&mut self, side_files: &Sources, files: &dyn Files) {
        let choice = Choice::of(side_files);
        let is_among =
            |names: &[&str], part: &Part| names.iter().any(|name| is_same_name(name, part.ledger.setting_name()));
        let listed = choice.ledgers();
        // A list such as `[packages]` names nothing to work from, so it adds to what is read anyway.
        let is_descriptive = |name: &&str| self.with_role(Role::Descriptive).any(|part| is_among(&[name], part));
        self.is_chosen_by_settings =
            listed.as_ref().is_some_and(|names| names.is_empty() || !names.iter().all(is_descriptive));
        let mut roles = if self.is_chosen_by_settings { Vec::new() } else { self.default_roles(side_files, files) };
        roles.extend((!choice.checklists().is_empty()).then_some(Role::Checklist));
        let listed = listed.unwrap_or_default();
        let is_chosen = |part: &Part| roles.contains(&part.ledger.role()) || is_among(&listed, part);
        (self.parts, self.unused) = std::mem::take(&mut self.parts).into_iter().partition(is_chosen);
    }

    /// The roles that are read unasked. This runs for every answer, so a folder is listed, or a file read, only if
    /// that decides something.
    fn default_roles(&self, side_files: &Sources, files: &dyn Files) -> Vec<Role> {
        let list = |folder: &str| files.list(folder);
        let has_files = |part: &Part| part.files.iter().any(|pattern| count_matches([pattern], &list) != Some(0));
        let mut primaries = self.with_role(Role::Primary).filter(|part| has_files(part)).peekable();
        if primaries.peek().is_some_and(|part| part.ledger.setting_name() == CONTRACT_MAP) {
            return vec![Role::Primary];
        }
        let trackers: Vec<&Part> = primaries.collect();
        let lacks_export =
            trackers.is_empty() && self.with_role(Role::Primary).any(|part| part.is_in_use(side_files, &list));
        let has_plan = LazyCell::new(|| self.with_role(Role::Plan).any(has_files));
        let has_checklist = self.with_role(Role::Checklist).any(|part| part.has_any(files, Ledger::is_plan));
        let are_trackers_idle = || !trackers.iter().any(|part| part.has_any(files, Ledger::has_open_work));
        let reads_plans = trackers.is_empty() || (has_checklist || *has_plan) && are_trackers_idle();
        let roles = [
            (Role::Primary, true),
            (Role::Plan, reads_plans),
            (Role::Checklist, reads_plans && has_checklist && !lacks_export && !*has_plan),
            // Decision records or packages alone would make an empty answer of the error about a missing export.
            (Role::Descriptive, !lacks_export || *has_plan),
        ];
        roles.into_iter().filter_map(|(role, is_read)| is_read.then_some(role)).collect()
    }

    fn with_role(&self, role: Role) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.ledger.role() == role)
    }

    /// A layout of its own for each kind of plan that the project is not read with, by its name in the settings.
    pub fn into_unread_plans(self) -> impl Iterator<Item = (&'static str, Self)> {
        let plans =
            self.unused.into_iter().filter(|part| part.ledger.is_enough() && part.ledger.role() != Role::Descriptive);
        plans.map(|part| {
            (part.ledger.setting_name(), Self { parts: vec![part], unused: Vec::new(), is_chosen_by_settings: false })
        })
    }

    /// Every kind of ledger, those that are read first.
    pub fn survey(&self, side_files: &Sources, project: &dyn Files) -> Vec<LedgerSurvey> {
        let list = |folder: &str| project.list(folder);
        let choice = Choice::of(side_files);
        let mut surveys: Vec<LedgerSurvey> = Vec::new();
        let parts = self.parts.iter().map(|part| (part, true)).chain(self.unused.iter().map(|part| (part, false)));
        for (part, is_read) in parts {
            let name = part.ledger.setting_name();
            let looked_for = Vec::from_iter(part.files.iter().map(|pattern| pattern.as_str().to_owned()));
            let is_no_plan =
                part.ledger.role() == Role::Checklist && !is_read && !part.has_any(project, Ledger::is_plan);
            let files = part.links.count_files().or_else(|| count_matches(&part.files, &list));
            let files = files.filter(|_| !is_no_plan).unwrap_or(0);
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
    /// Whether `holds` is true of any of its files. One that cannot be read counts, so that its fault is reported.
    fn has_any(&self, files: &dyn Files, holds: impl Fn(&(dyn Ledger + 'static), Input<'_>) -> bool) -> bool {
        self.files.iter().flat_map(|pattern| pattern.matches_in(files)).any(|path| {
            let input = |bytes| Input { name: &path, bytes, code: Code::LedgerInvalid };
            files.peek(&path).as_deref().is_none_or(|bytes| holds(self.ledger, input(bytes)))
        })
    }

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
