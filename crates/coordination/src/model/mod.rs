//! What is stored, and the checked values that it is made of.

mod agent_run;
mod attempt;
mod checkpoint;
mod event;
mod landing;
mod saved;
mod since;
mod subject;
mod values;
mod waiting;
mod work;

pub(crate) use self::agent_run::CLAIM_VARIABLE;
pub use self::agent_run::{AgentRun, Cost, RunOutcome};
pub use self::attempt::{Attempt, ClaimUpdate, Evidence, FileChange};
pub use self::checkpoint::{Artifact, Checkpoint, Context, Disposition, GitHead, Headline, Note, NoteKind};
pub use self::event::Event;
pub(crate) use self::event::Statuses;
pub use self::landing::{Landing, SentBack};
pub(crate) use self::saved::{Content, List, as_list};
pub use self::saved::{ListChange, ListEntry, ListName, ListVersion, SavedCheckpoint};
pub use self::since::Since;
pub use self::subject::{ClaimedEntity, Place, Subject};
pub use self::values::{Agent, BranchName, Id, IdPrefix, Message, NoteText, Sentence, TaskId, Ttl};
pub use self::waiting::{Release, Reopening, Wait, Word};
pub use self::work::{Claim, ClaimProgress, ClaimStatus, FailedCheck, Finish, Intent, OtherNote, Task, TaskStatus};
