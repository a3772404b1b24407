//! `.process-observations/`: problems that any tool around the project has reported.

mod aggregate;
mod entries;
mod observation;
mod report;

pub use self::entries::{Reported, ReportedEntry};
pub use self::observation::{Event, Observation, Reporter};
pub use self::report::{Batch, Report};

/// The folder, from the project root.
pub const FOLDER: &str = project_state_base::OBSERVATIONS_FOLDER;
/// The aggregate of each observation, from the project root.
pub const ACTIVE_PATH: &str = ".process-observations/active.yaml";
/// The lock that its writers share, in that folder.
pub const WRITE_LOCK: &str = ".write.lock";
/// The period that recent observations are counted over.
pub const WEEK_SECONDS: i64 = 7 * 24 * 60 * 60;
