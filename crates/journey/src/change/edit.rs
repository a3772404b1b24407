//! A mutation in progress, and the steps that every command shares.

use project_state_base::{Code, Error, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use super::checks::{invalid_fields, refusal, require_none};
use crate::catalog::Catalog;
use crate::ids::{self, HighestIds};
use crate::json::{Json, Object, object};
use crate::kinds::Kind;
use crate::rules;
use crate::shape::Problem;
use crate::shape::document::{Event, Project};
use crate::shape::values::{Stamp, Whole};
use crate::state::State;

/// What a mutation did.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Receipt {
    /// The revision that it made.
    pub revision: u64,
    /// The action of its history event.
    pub action: String,
    /// The record that it made or changed.
    pub id: Option<String>,
    /// Other ids that it gave out.
    pub other_ids: Vec<String>,
}

/// A mutation under way. If it is refused, the whole of it is dropped.
#[derive(Clone)]
pub(crate) struct Edit {
    pub(crate) state: State,
    pub(crate) highest_ids: HighestIds,
    pub(crate) now: Stamp,
    pub(crate) filing: Option<Filing>,
    /// About fields that look like typos of known ones, or that were not filled in.
    pub(crate) warnings: Vec<String>,
}

/// A new version of a record that is a file of its own.
#[derive(Clone)]
pub(crate) struct Filing {
    pub(crate) kind: Kind,
    pub(crate) id: String,
    pub(crate) record: Json,
    pub(crate) previous: Option<Json>,
}

/// The history event that a mutation will append, and the ids for the receipt.
pub(super) struct PendingEvent {
    pub(super) action: String,
    pub(super) details: Object,
    pub(super) id: Option<String>,
    pub(super) other_ids: Vec<String>,
}

impl PendingEvent {
    pub(super) fn new(action: impl Into<String>, details: Object) -> Self {
        Self { action: action.into(), details, id: None, other_ids: Vec::new() }
    }

    /// An event about one record, whose id is the first key of the details.
    pub(super) fn to(kind: Kind, id: String, verb: &str, more: Object) -> Self {
        let mut details = Object::default().with(&kind.id_key(), &id);
        details.extend(more);
        Self { id: Some(id), ..Self::new(kind.action(verb), details) }
    }
}

impl Edit {
    /// Starts a mutation of `state`, which must be valid.
    pub(crate) fn new(state: State, mut highest_ids: HighestIds, now: Timestamp) -> Self {
        state.note_ids(&mut highest_ids);
        Self { state, highest_ids, now: now.into(), filing: None, warnings: Vec::new() }
    }

    pub(super) fn finish(
        &mut self,
        PendingEvent { action, mut details, id, other_ids }: PendingEvent,
    ) -> Result<Receipt> {
        if let Some(filing) = &self.filing {
            details.set("sha256", &filing.record.digest()?);
        }
        let revision = Whole(self.state.revision()? + 1);
        self.state.store(&revision);
        self.state.store(&Project { updated: self.now.clone(), ..self.state.section()? });
        let event = Event { revision, at: self.now.clone(), action: action.clone(), details };
        self.state.edit(|document| document.push("history", Json::of(&event)));
        Ok(Receipt { revision: revision.0, action, id, other_ids })
    }

    /// Stores `record` at `position` or as a new one, if it has its shape and breaks no rule that it
    /// did not break before. Gives its handle.
    pub(super) fn store_record(&mut self, kind: Kind, position: Option<usize>, record: Json) -> Result<String> {
        let problems = kind.faults(&record);
        self.store_or_refuse(kind, position, record, &problems, Vec::new())
    }

    /// Like [`Self::store_record`], given the `problems` in the record's shape and the `faults` found earlier.
    /// One refusal names those and the record's breaches.
    pub(super) fn store_or_refuse(
        &mut self,
        kind: Kind,
        position: Option<usize>,
        mut record: Json,
        problems: &[Problem],
        mut faults: Vec<Error>,
    ) -> Result<String> {
        if let (Kind::Evidence, Json::Object(fields)) = (kind, &mut record) {
            replace_invalid_fields(fields, problems);
        }
        let check = |state: &State, position: usize| {
            let catalog = Catalog::of(state);
            let entry = catalog.of_kind(kind).nth(position)?;
            Some((entry.handle(), entry.record.clone(), rules::breaches(&catalog, entry)))
        };
        let (previous, tolerated) =
            position.and_then(|at| check(&self.state, at)).map(|(_, old, its)| (old, its)).unzip();
        let at = position.unwrap_or_else(|| self.state.records(kind).len());
        self.state.put(kind, position, record);
        let (handle, record, breaches) = check(&self.state, at).ok_or_else(|| Error::internal("a record is lost"))?;
        let new_breaches = breaches.into_iter().filter(|it| !tolerated.iter().flatten().any(|known| known == it));
        faults.extend(invalid_fields(kind, problems));
        faults.extend(new_breaches.map(|breach| refusal(breach.message, breach.next_step)));
        require_none(faults)?;
        self.highest_ids.note_all(&record);
        if kind.is_filed() {
            self.filing = Some(Filing { kind, id: handle.clone(), record, previous });
        }
        Ok(handle)
    }

    /// The next id of `kind`, or the `wanted` one if nothing has ever had it or a higher one.
    pub(super) fn allocate_id(&mut self, kind: Kind, wanted: Option<&Json>) -> Result<String> {
        let Some(wanted) = wanted.map(Json::plain) else { return Ok(self.highest_ids.take(kind)) };
        let (prefix, next) = (kind.row().prefix, self.highest_ids.next(kind));
        let next_step = format!("leave the id out to get {next}");
        match ids::split(&wanted)
            .filter(|(given, number)| wanted == format!("{prefix}-{number:03}") && *given == prefix)
        {
            None => Err(Error::new(Code::InputInvalid, format!("the id must look like {prefix}-001"), next_step)),
            Some((_, number)) if self.is_spent(kind, number) => Err(Error::new(
                Code::IdTaken,
                format!("ids below {next} are spent, and are never used again"),
                next_step,
            )),
            Some(_) => {
                self.highest_ids.note(&wanted);
                Ok(wanted)
            }
        }
    }

    /// Studies and internal studies share a prefix but are numbered apart, so one may take a number that the other has.
    fn is_spent(&self, kind: Kind, number: u64) -> bool {
        let is_free_for_this_kind = match kind {
            Kind::Study => (self.highest_of(kind) + 1..=self.highest_of(Kind::InternalStudy)).contains(&number),
            Kind::InternalStudy => (self.highest_of(kind) + 1..=self.highest_of(Kind::Study)).contains(&number),
            _ => false,
        };
        number <= self.highest_ids.highest(kind.row().prefix) && !is_free_for_this_kind
    }

    /// The highest number that a record of `kind` has, or has in the history.
    fn highest_of(&self, kind: Kind) -> u64 {
        let key = kind.id_key();
        let in_history = self.state.events().iter().filter_map(|event| event.get("details")?.text(&key));
        let held = self.state.records(kind).into_iter().filter_map(|record| record.text("id"));
        held.chain(in_history).filter_map(ids::split).map(|(_, number)| number).max().unwrap_or(0)
    }

    /// The ids of the records that `names` mean, each once.
    pub(super) fn resolve(&self, kind: Option<Kind>, names: &[String]) -> Result<Vec<String>> {
        let (catalog, mut ids) = (Catalog::of(&self.state), Vec::new());
        for name in names {
            let id = kind.map_or_else(|| catalog.find(name), |kind| catalog.find_a(kind, name))?.handle();
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }
}

/// Makes refused evidence readable, so that its rules can be checked too. These values break no rule.
fn replace_invalid_fields(evidence: &mut Object, problems: &[Problem]) {
    for (field, value) in object! { claim: "?", confidence: 0, evidence_strength: 0 }.iter() {
        if problems.iter().any(|it| it.path == field) || !problems.is_empty() && evidence.get(field).is_none() {
            evidence.set(field, value);
        }
    }
}
