//! What the journey's commands reply.

use project_state_journey::{
    AllRecords, Assessment, Burndown, Exported, JourneyHistory, Json, Merged, Object, Receipt, RecordList, RecordView,
    Repaired, RevisionDiff, Summary, Validation, Verification, Why,
};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Reply {
    Receipt(Receipt),
    Summary(Box<Summary>),
    /// `project.json`, which has a schema of its own.
    #[schemars(skip)]
    State(Json),
    Validation(Box<Validation>),
    Assessment(Assessment),
    Records(RecordList),
    Record(RecordView),
    Why(Box<Why>),
    History(JourneyHistory),
    Diff(RevisionDiff),
    Burndown(Burndown),
    Exported(Exported),
    Verification(Verification),
    AllRecords(AllRecords),
    /// An example of what `add` takes for a kind.
    #[schemars(skip)]
    Template(Object),
    Merged(Merged),
    Repaired(Repaired),
}
