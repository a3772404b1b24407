//! What is stored, and the checked values that it is made of.

mod checkpoint;
mod event;
mod values;
mod work;

pub use self::checkpoint::{Artifact, Checkpoint, Context, Disposition, GitHead, Headline, Note, NoteKind};
pub use self::event::Event;
pub(crate) use self::event::Statuses;
pub use self::values::{Agent, BranchName, Id, IdPrefix, Message, NoteText, ProjectName, Sentence, TaskId, Ttl};
pub use self::work::{Claim, ClaimStatus, ClaimedEntity, Finish, Intent, Task, TaskStatus};
