//! `.design-council/` on disk. `folder` declares the store, and the other modules add to its methods.

mod commit;
mod filed;
mod folder;
mod recovery;
mod seals;
mod verify;

pub use self::folder::FOLDER;
pub(crate) use self::folder::{JourneyStore, no_journey};
pub use self::verify::Verification;
