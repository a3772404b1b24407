//! Work trackers' files. They are other programs' exports, so one odd item hides no other.

pub(super) mod beads;
pub(super) mod task_master;

use std::borrow::Cow;

use project_state_base::Result;
use project_state_base::canonical::Json;
use serde_json::Value;

use super::loose::{Loose, text};
use crate::declarations::{Declared, Progress, Reference, Relation};
use crate::model::{Class, Finding, Kind, Modifier, Origin, Status, Uri, Withheld};

/// The names of the priorities, most urgent first. Each name's index is its priority.
const PRIORITIES: [&str; 4] = ["critical", "high", "medium", "low"];
pub(super) const MEDIUM: u8 = 2;

pub(super) fn named_priority(word: &str) -> Option<u8> {
    (0..).zip(PRIORITIES).find(|(_, name)| word.eq_ignore_ascii_case(name)).map(|(priority, _)| priority)
}

/// A task while its fields are read.
struct Task<'f> {
    declared: Declared,
    findings: &'f mut Vec<Finding>,
}

impl<'f> Task<'f> {
    fn new(uri: Uri, origin: Origin, node: &Value, findings: &'f mut Vec<Finding>) -> Result<Self> {
        let mut declared = Declared::bare(Kind::Task, uri, origin, Json::of(node)?)?;
        declared.entity.set_title(["title", "description"].into_iter().filter_map(|key| node[key].as_str()));
        Ok(Self { declared, findings })
    }

    /// Keeps the tracker's own `word`. One that has no meaning here is taken as not begun.
    fn set_status(&mut self, word: &str, meaning: Option<(Status, Option<Modifier>)>) {
        let (status, modifier) = meaning.unwrap_or((Status::Planned, None));
        self.declared.progress = Some(Progress { status, modifier, stage: Some(word.into()) });
    }

    /// The word in a `field`. A value that is no word is reported.
    fn word<'a>(&mut self, field: &str, value: Option<Loose<'a>>) -> Option<Cow<'a, str>> {
        let value = value?;
        if value.text().is_none() && !value.0.get().starts_with('"') {
            self.report(Class::WrongShape, &format!("has a `{field}` that is neither a word nor a number"));
        }
        value.text()
    }

    /// Gives an unfinished task a modifier, unless it has one.
    fn hold(&mut self, modifier: Modifier) {
        if let Some(progress) = self.declared.progress.as_mut().filter(|it| it.status != Status::Verified) {
            progress.modifier.get_or_insert(modifier);
        }
    }

    /// Keeps an unfinished task from being offered. The first reason stands.
    fn withhold(&mut self, reason: Withheld) {
        if !self.is_finished() {
            self.declared.entity.withheld.get_or_insert(reason);
        }
    }

    fn is_finished(&self) -> bool {
        let progress = self.declared.progress.as_ref();
        progress.is_some_and(|it| it.status == Status::Verified || it.modifier == Some(Modifier::Retired))
    }

    /// Adds an edge, once the status is set. Trackers drop old items that finished ones still name.
    fn refer(&mut self, relation: Relation, target: impl ToString, is_never_exported: bool) {
        let own = self.declared.origin();
        let jsonpointer = own.jsonpointer.as_ref().map(|pointer| format!("{pointer}/dependencies").into());
        let mut reference = Reference::new(relation, target.to_string(), Origin { jsonpointer, ..own });
        reference.may_dangle = is_never_exported || self.is_finished();
        self.declared.references.push(reference);
    }

    fn report(&mut self, class: Class, message: &str) {
        let uri = &self.declared.entity.uri;
        self.findings.push(Finding::new(class, uri, self.declared.origin(), format!("{uri} {message}")));
    }

    /// A need that we cannot read must not pass for no need.
    fn unreadable_need(&mut self, written: Loose<'_>) {
        self.report(Class::WrongShape, "has a dependency that cannot be read, and that holds it");
        self.declared.entity.unresolved.push(written.0.get().chars().take(80).collect());
    }

    /// The items of its `dependencies`.
    fn dependencies<'a>(&mut self, list: Option<Loose<'a>>) -> Vec<Loose<'a>> {
        let Some(list) = list else { return Vec::new() };
        list.items().unwrap_or_else(|| {
            self.unreadable_need(list);
            Vec::new()
        })
    }
}

fn left_out(origin: Origin, cause: &str) -> Finding {
    Finding::in_file(Class::WrongShape, origin, format!("this item is left out: {cause}"))
}
