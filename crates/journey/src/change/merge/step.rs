//! Replays one revision: what it changed on their side is changed on ours, unless we changed that too.

use std::collections::BTreeSet;

use project_state_base::{Error, Result};

use super::records::{by_name, last_event, name};
use super::renames::Renames;
use super::{MERGED_FROM, Revision};
use crate::catalog::{Catalog, Entry};
use crate::change::edit::{Edit, PendingEvent};
use crate::json::{Json, object};
use crate::kinds::{Kind, Location};
use crate::shape::document::{Event, Project};
use crate::state::{self, State};

/// The parts of the document that are neither records nor worked out again.
const SETTINGS: [&[&str]; 6] = [
    &["project", "name"],
    &["challenge"],
    &["classification"],
    &["journey"],
    &["build_gate", "override"],
    &["council_memory"],
];

/// One of their revisions, with the one before it.
pub(super) struct Step<'a> {
    pub(super) before: &'a Revision,
    pub(super) after: &'a Revision,
}

#[derive(Default)]
pub(super) struct Findings {
    /// Why the merge is refused, by their revision.
    pub(super) conflicts: BTreeSet<(u64, String)>,
    pub(super) warnings: BTreeSet<String>,
}

struct Replay<'a> {
    step: &'a Step<'a>,
    renames: &'a mut Renames,
    findings: &'a mut Findings,
}

impl Step<'_> {
    /// Adds the revision to `edit`, and gives its new number.
    pub(super) fn replay(&self, edit: &mut Edit, renames: &mut Renames, findings: &mut Findings) -> Result<u64> {
        let event = last_event(&self.after.state).ok_or_else(|| Error::internal("a revision has no event"))?;
        let event: Event = crate::shape::read(event).map_err(|problem| state::invalid(&[problem.under("history")]))?;
        let mut replay = Replay { step: self, renames, findings };
        replay.records(&mut edit.state)?;
        for path in SETTINGS {
            let [before, after] = [self.before, self.after].map(|it| it.state.document().at(path));
            replay.setting(&mut edit.state, path, before, after);
        }

        edit.now = event.at;
        let mut pending = if event.action == "BUILD_GATE_ASSESSED" {
            // Their assessment did not include our records, so it is made again.
            edit.apply_gate()?
        } else {
            let subject = format!("their revision {}", self.after.number);
            let Json::Object(details) = replay.with_our_ids(&subject, &Json::Object(event.details)) else {
                return Err(Error::internal("an event's details are no object"));
            };
            PendingEvent::new(event.action, details)
        };
        pending.details.set(MERGED_FROM, &object! { revision: self.after.number, sha256: self.after.origin });
        let project: Project = edit.state.section()?;
        let receipt = edit.finish(pending)?;
        if project.updated.0 > edit.now.0 {
            edit.state.store(&project);
        }
        Ok(receipt.revision)
    }
}

impl Replay<'_> {
    fn records(&mut self, state: &mut State) -> Result<()> {
        let (old, new) = (Catalog::of(&self.step.before.state), Catalog::of(&self.step.after.state));
        let own = Catalog::of(state);
        let (mut old_records, own_records, mut changed) = (by_name(&old), by_name(&own), Vec::new());
        // A session's prompts and contributions come with it.
        let stands_alone = |kind: Kind| !matches!(kind.row().location, Location::Session(_));
        for &entry in new.entries.iter().filter(|entry| stands_alone(entry.kind)) {
            let (kind, name) = (entry.kind, name(&new, entry));
            let was = old_records.remove(&(kind, name.clone()));
            if was.is_some_and(|was| was.record == entry.record && old.closure(was) == new.closure(entry)) {
                continue;
            }
            let our_name = self.renames.ours(&name).to_owned();
            let record = if kind == Kind::Artifact {
                self.note_mentions(&our_name, entry.record, |_, _| true);
                entry.record.clone()
            } else {
                self.with_our_ids(&our_name, entry.record)
            };
            if kind.is_filed() {
                self.renames.note_hash(entry.record.digest()?.to_string(), record.digest()?.to_string());
            }
            let ours = own_records.get(&(kind, our_name.clone())).copied();
            let our_version = ours.map(|ours| with_closure(&own, ours));
            if self.renames.is_left_behind(&name) {
                self.conflict_over_missing(&name);
            } else if our_version == was.map(|was| self.renames.apply(&with_closure(&old, was))) {
                changed.push((kind, ours.map(|ours| ours.position), record));
            } else if our_version != Some(self.renames.apply(&with_closure(&new, entry))) {
                self.conflict(format!("both sides changed {our_name}"));
            }
        }
        for (_, name) in old_records.keys().filter(|(kind, _)| stands_alone(*kind)) {
            let name = self.renames.ours(name);
            self.findings.warnings.insert(format!("{name} was removed by hand on their side, and stays here"));
        }
        changed.into_iter().for_each(|(kind, position, record)| state.put(kind, position, record));
        Ok(())
    }

    /// Merges the value at `path`, field by field.
    fn setting(&mut self, state: &mut State, path: &[&str], before: Option<&Json>, after: Option<&Json>) {
        let Some(after) = after.filter(|after| Some(*after) != before) else { return };
        if let Json::Object(fields) = after {
            for (key, value) in fields.iter() {
                self.setting(state, &[path, &[key]].concat(), before.and_then(|it| it.get(key)), Some(value));
            }
            return;
        }
        let subject = format!("`{}`", path.join("."));
        let ours = state.document().at(path);
        let is_log = matches!(path, ["council_memory", ..] | ["journey", "transitions"]);
        let merged = match after.items().strip_prefix(before.map_or(&[][..], Json::items)) {
            Some(added) if is_log => {
                let added = added.iter().map(|item| self.with_our_ids(&subject, item));
                Json::List(ours.into_iter().flat_map(Json::items).cloned().chain(added).collect())
            }
            _ if ours == before.map(|it| self.renames.apply(it)).as_ref() => self.with_our_ids(&subject, after),
            _ if ours == Some(&self.renames.apply(after)) => return,
            _ => return self.conflict(format!("both sides changed {subject}")),
        };
        state.edit(|document| document.set_at(path, &merged));
    }

    /// `json` with its links fixed. Notes the links that cannot be, and the sentences that name a renamed record.
    fn with_our_ids(&mut self, subject: &str, json: &Json) -> Json {
        json.each_text("", &mut |_, text| {
            if self.renames.is_left_behind(text) {
                self.conflict_over_missing(text);
            }
        });
        self.note_mentions(subject, json, |key, is_whole| !is_whole && key != "review_trigger");
        self.renames.apply(json)
    }

    /// Warns of each renamed id in a string that `stays`, given its key and whether the id is the whole of it.
    fn note_mentions(&mut self, subject: &str, json: &Json, stays: impl Fn(&str, bool) -> bool) {
        json.each_text("", &mut |key, text| {
            for (theirs, ours) in self.renames.mentions(text).filter(|(theirs, _)| stays(key, *theirs == text)) {
                self.findings.warnings.insert(format!("`{key}` of {subject} still says {theirs}, which is now {ours}"));
            }
        });
    }

    fn conflict_over_missing(&mut self, name: &str) {
        self.conflict(format!("their {name} is needed, and the revision that added it is not being taken"));
    }

    fn conflict(&mut self, cause: String) {
        self.findings.conflicts.insert((self.step.after.number, cause));
    }
}

/// A record together with its closure, which for some kinds only the history holds.
fn with_closure(catalog: &Catalog<'_>, entry: Entry<'_>) -> Json {
    Json::List(vec![entry.record.clone(), Json::of(&catalog.closure(entry))])
}
