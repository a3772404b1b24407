//! Mutations. Each is a pure function from a state to the next state and one history event.

pub(crate) mod artifact;
mod closing;
mod course;
mod draft;
mod gate;
mod initial;
mod participation;
mod records;

use project_state_base::{Code, Error, Result, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::course::{Framing, Orientation, Remark};
pub use self::draft::Draft;
pub(crate) use self::draft::is_supplied;
pub(crate) use self::initial::initial;
pub use self::participation::{Control, Opening, Step};
use crate::catalog::Catalog;
use crate::ids::Marks;
use crate::json::{Json, Object};
use crate::kinds::Kind;
use crate::rules;
use crate::shape::Problem;
use crate::shape::document::{Event, Mode, Project, View};
use crate::shape::learning::AssumptionStatus;
use crate::shape::values::{Filled, Stamp, Whole};
use crate::state::State;

/// A mutation. It serializes as the fields that the user gave.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant is a command, and each field its flag")]
pub enum Change {
    Orient(Orientation),
    View {
        mode: View,
    },
    Mode {
        to: Mode,
        reason: String,
        evidence_ids: Vec<String>,
    },
    Set(Framing),
    Memory(Remark),
    Add {
        kind: Kind,
        #[serde(flatten)]
        draft: Draft,
    },
    Update {
        id: String,
        #[serde(flatten)]
        draft: Draft,
    },
    Assumption {
        id: String,
        status: AssumptionStatus,
        evidence_ids: Vec<String>,
        experiment_ids: Vec<String>,
        note: Option<String>,
    },
    Supersede {
        id: String,
        by: String,
        because: Vec<String>,
    },
    Retire {
        id: String,
        reason: String,
    },
    StartSession(Opening),
    Participate {
        session_id: String,
        #[serde(flatten)]
        step: Step,
    },
    ApplyGate,
    Override {
        note: String,
    },
}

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
    pub(crate) marks: Marks,
    pub(crate) now: Stamp,
    pub(crate) filing: Option<Filing>,
}

/// A new version of a record that is a file of its own.
#[derive(Clone)]
pub(crate) struct Filing {
    pub(crate) kind: Kind,
    pub(crate) id: String,
    pub(crate) record: Json,
    pub(crate) previous: Option<Json>,
}

/// The history event to be, and the ids for the receipt.
pub(crate) struct Happened {
    action: String,
    details: Object,
    id: Option<String>,
    other_ids: Vec<String>,
}

impl Happened {
    fn new(action: impl Into<String>, details: Object) -> Self {
        Self { action: action.into(), details, id: None, other_ids: Vec::new() }
    }

    /// Something was done to one record, which the details name first.
    fn to(kind: Kind, id: String, verb: &str, more: Object) -> Self {
        let mut details = Object::default().with(&kind.id_key(), &id);
        details.extend(more);
        Self { id: Some(id), ..Self::new(kind.action(verb), details) }
    }
}

impl Edit {
    /// Begins on a state that has no problems.
    pub(crate) fn new(state: State, mut marks: Marks, now: Timestamp) -> Self {
        marks.note_all(state.document());
        state.filed.values().flatten().for_each(|record| marks.note_all(record));
        Self { state, marks, now: now.into(), filing: None }
    }

    pub(crate) fn apply(&mut self, change: &Change) -> Result<Receipt> {
        let happened = match change {
            Change::Orient(orientation) => self.orient(orientation),
            Change::View { mode } => self.view(*mode),
            Change::Mode { to, reason, evidence_ids } => self.mode(*to, reason, evidence_ids),
            Change::Set(framing) => self.set(framing),
            Change::Memory(remark) => self.remember(remark),
            Change::Add { kind, draft } => self.add(*kind, draft),
            Change::Update { id, draft } => self.update(id, draft),
            Change::Assumption { id, status, evidence_ids, experiment_ids, note } => {
                self.settle(id, *status, evidence_ids, experiment_ids, note.as_deref())
            }
            Change::Supersede { id, by, because } => self.supersede(id, by, because),
            Change::Retire { id, reason } => self.retire(id, reason),
            Change::StartSession(opening) => self.start_session(opening),
            Change::Participate { session_id, step } => self.participate(session_id, step),
            Change::ApplyGate => self.apply_gate(),
            Change::Override { note } => self.override_gate(note),
        };
        self.conclude(happened?)
    }

    fn conclude(&mut self, Happened { action, mut details, id, other_ids }: Happened) -> Result<Receipt> {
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
    fn admit(&mut self, kind: Kind, position: Option<usize>, record: Json) -> Result<String> {
        let problems = kind.check(&record);
        if !problems.is_empty() {
            return Err(misshapen(kind, &problems));
        }
        let judge = |state: &State, position: usize| {
            let catalog = Catalog::of(state);
            let entry = catalog.of_kind(kind).nth(position)?;
            Some((entry.handle(), entry.record.clone(), rules::breaches(&catalog, entry)))
        };
        let (previous, tolerated) =
            position.and_then(|at| judge(&self.state, at)).map(|(_, old, its)| (old, its)).unzip();
        let at = position.unwrap_or_else(|| self.state.records(kind).len());
        self.state.put(kind, position, record);
        let (handle, record, breaches) = judge(&self.state, at).ok_or_else(|| Error::internal("a record is lost"))?;
        if let Some(breach) = breaches.into_iter().find(|it| !tolerated.iter().flatten().any(|known| known == it)) {
            return Err(refusal(breach.message, breach.next_step));
        }
        self.marks.note_all(&record);
        if kind.is_filed() {
            self.filing = Some(Filing { kind, id: handle.clone(), record, previous });
        }
        Ok(handle)
    }

    /// The ids of the records that `names` mean, each once.
    fn resolve(&self, kind: Option<Kind>, names: &[String]) -> Result<Vec<String>> {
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

/// `text` without the space around it, unless nothing is left.
fn filled(flag: &str, text: &str) -> Result<Filled> {
    Filled::try_from(text.trim().to_owned()).map_err(|cause| unusable(flag, &cause))
}

/// Trimmed text, with blank text as none.
fn said(text: Option<&str>) -> Option<String> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(String::from)
}

fn unusable(flag: &str, cause: &str) -> Error {
    Error::new(Code::InputInvalid, format!("--{flag}: {cause}"), "correct it, then run the command again")
}

fn misshapen(kind: Kind, problems: &[Problem]) -> Error {
    let names: Vec<String> = kind.fields().into_iter().map(|field| field.name).collect();
    let next_step = format!("its fields are {}; `project-state journey add {kind} --help` has more", names.join(", "));
    Error::new(Code::InputInvalid, crate::first_of(problems), next_step)
}

fn refusal(message: impl Into<String>, next_step: impl Into<String>) -> Error {
    Error::new(Code::ContractBreach, message, next_step)
}

/// Refuses unless `holds`.
fn require(holds: bool, message: impl Into<String>, next_step: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(message, next_step)) }
}
