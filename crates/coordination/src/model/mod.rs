//! What is stored, and the checked values that it is made of.

mod attempt;
mod checkpoint;
mod event;
mod saved;
mod since;
mod values;
mod work;

pub use self::attempt::{Attempt, ClaimUpdate, Evidence};
pub use self::checkpoint::{Artifact, Checkpoint, Context, Disposition, GitHead, Headline, Note, NoteKind};
pub use self::event::Event;
pub(crate) use self::event::Statuses;
pub(crate) use self::saved::{Content, List, as_list};
pub use self::saved::{ListChange, ListEntry, ListName, ListVersion, SavedCheckpoint};
pub use self::since::Since;
pub use self::values::{Agent, BranchName, Id, IdPrefix, Message, NoteText, Sentence, TaskId, Ttl};
pub use self::work::{Claim, ClaimProgress, ClaimStatus, ClaimedEntity, Finish, Intent, Task, TaskStatus};
