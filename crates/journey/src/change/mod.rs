//! Mutations. Each is a pure function from a state to the next state and one history event.

pub(crate) mod artifact;
mod checks;
mod closing;
mod draft;
mod edit;
mod gate;
mod initial;
pub(crate) mod merge;
mod participation;
mod process;
mod records;

use project_state_base::Result;
use serde::Serialize;

pub use self::draft::Draft;
pub use self::edit::Receipt;
pub(crate) use self::edit::{Edit, Filing};
pub(crate) use self::initial::initial;
pub use self::participation::{Control, SessionOptions, Step};
pub use self::process::{Framing, MemoryNote, Orientation};
pub(crate) use self::records::template;
use crate::kinds::Kind;
use crate::shape::document::{Mode, View};
use crate::shape::learning::AssumptionStatus;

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
    Memory(MemoryNote),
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
    StartSession(SessionOptions),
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

impl Edit {
    pub(crate) fn apply(&mut self, change: &Change) -> Result<Receipt> {
        let event = match change {
            Change::Orient(orientation) => self.orient(orientation),
            Change::View { mode } => self.view(*mode),
            Change::Mode { to, reason, evidence_ids } => self.mode(*to, reason, evidence_ids),
            Change::Set(framing) => self.set(framing),
            Change::Memory(note) => self.add_memory(note),
            Change::Add { kind, draft } => self.add(*kind, draft),
            Change::Update { id, draft } => self.update(id, draft),
            Change::Assumption { id, status, evidence_ids, experiment_ids, note } => {
                self.set_assumption_status(id, *status, evidence_ids, experiment_ids, note.as_deref())
            }
            Change::Supersede { id, by, because } => self.supersede(id, by, because),
            Change::Retire { id, reason } => self.retire(id, reason),
            Change::StartSession(options) => self.start_session(options),
            Change::Participate { session_id, step } => self.participate(session_id, step),
            Change::ApplyGate => self.apply_gate(),
            Change::Override { note } => self.override_gate(note),
        };
        self.finish(event?)
    }
}
