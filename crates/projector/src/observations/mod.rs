//! `.process-observations/`: problems that any tool around the project has reported.

mod aggregate;
mod report;
mod summary;

pub use self::report::{Batch, Event, Observation, Report, Reporter};
pub(crate) use self::summary::summarise;
pub use self::summary::{HotSubject, LastSevenDays, ObservationsSummary, OpenObservation};

/// The folder, from the project root.
pub const FOLDER: &str = ".process-observations";
/// The aggregate of each observation, from the project root.
pub const ACTIVE_PATH: &str = ".process-observations/active.yaml";

const WEEK_SECONDS: i64 = 7 * 24 * 60 * 60;
