//! What can be read from a journey. Everything here is a pure function of one or more states.

mod burndown;
mod diff;
pub(crate) mod export;
mod gate;
mod records;
mod summary;

pub use self::burndown::{Burndown, Tally};
pub use self::diff::RevisionDiff;
pub use self::gate::Assessment;
pub use self::records::{AllRecords, HistoryEvent, JourneyHistory, RecordList, RecordView, Why};
pub use self::summary::Summary;
