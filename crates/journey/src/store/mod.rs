//! `.design-council/` on disk. `folder` declares the store, and the other modules add to its methods.

mod commit;
mod conflicts;
mod filed;
mod folder;
mod git;
mod kept;
mod merge;
mod recovery;
mod seals;
mod verify;

pub(crate) use self::conflicts::LeftInConflict;
pub use self::folder::FOLDER;
pub(crate) use self::folder::JourneyStore;
pub use self::merge::Merged;
pub use self::recovery::Repaired;
pub use self::verify::Verification;
