//! The arguments of `task` and `claim`.

use clap::{Args, Subcommand};
use project_state_coordination::model::{
    Agent, BranchName, IdPrefix, Intent, NoteText, Sentence, TaskId, TaskStatus, Ttl,
};
use project_state_coordination::{ClaimAction, ClaimChange, Request, TakeWork, Target, TaskDraft};

use super::query::FilterArgs;

#[derive(Debug, Subcommand)]
pub(crate) enum TaskCommand {
    /// Add a task
    #[command(after_help = "Example: project-state task add 'Test refunds' --id refund-test --intent test")]
    Add {
        /// What is to be done
        text: Sentence,
        /// Its id [default: t-1, t-2, …]
        #[arg(long)]
        id: Option<TaskId>,
        /// implement, review, test, docs or investigate
        #[arg(long, aliases = ["intent-hint", "intent-type"])]
        intent: Option<Intent>,
        /// Task ids, URIs or free labels, with commas between them; may be repeated
        #[arg(long, value_name = "LABELS", value_delimiter = ',')]
        blocked_by: Option<Vec<String>>,
        /// The branch that lists it
        #[arg(long, value_name = "NAME", default_value = "main")]
        branch: BranchName,
    },
    /// Mark a task as done
    #[command(after_help = "Example: project-state task done refund-test")]
    Done(NamedTask),
    /// Mark a task as no longer wanted
    #[command(after_help = "Example: project-state task drop refund-test")]
    Drop(NamedTask),
    /// Open a done or dropped task again
    #[command(after_help = "Example: project-state task reopen refund-test")]
    Reopen(NamedTask),
    /// List tasks in the order in which they were added
    #[command(after_help = "Example: project-state task list --status open")]
    List {
        /// open, done or dropped
        #[arg(long)]
        status: Option<TaskStatus>,
        /// Only main's and this branch's
        #[arg(long, value_name = "NAME")]
        branch: Option<BranchName>,
    },
}

#[derive(Debug, Args)]
pub(crate) struct NamedTask {
    /// The task
    id: TaskId,
}

impl TaskCommand {
    pub(super) fn message(self) -> Request {
        match self {
            Self::Add { text, id, intent, blocked_by, branch } => {
                Request::AddTask { draft: TaskDraft { id, intent_hint: intent, blocked_by, ..text.into() }, branch }
            }
            Self::Done(NamedTask { id }) => Request::MarkTask { id, status: TaskStatus::Done },
            Self::Drop(NamedTask { id }) => Request::MarkTask { id, status: TaskStatus::Dropped },
            Self::Reopen(NamedTask { id }) => Request::MarkTask { id, status: TaskStatus::Open },
            Self::List { status, branch } => Request::ListTasks { status, branch },
        }
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum ClaimCommand {
    /// Choose and claim the next free work, and print its work order
    #[command(after_help = "Example: project-state claim next --agent night-shift")]
    Next {
        #[command(flatten)]
        terms: TermsArgs,
        #[command(flatten)]
        filter: FilterArgs,
        /// Return your live claim, if you have one, instead of making another
        #[arg(long)]
        resume: bool,
    },
    /// Claim a named task or entity; of several who try at once, one wins
    #[command(after_help = "Example: project-state claim create --agent night-shift --task-id refund-test")]
    Create {
        #[command(flatten)]
        terms: TermsArgs,
        /// The task to hold
        #[arg(long, value_name = "ID")]
        task_id: Option<TaskId>,
        /// The entity to hold
        #[arg(long)]
        uri: Option<String>,
        /// What you are doing; alone, it informs others but excludes nobody
        #[arg(long, value_name = "TEXT", required_unless_present_any = ["task_id", "uri"])]
        scope: Option<Sentence>,
    },
    /// Make a claim last from now
    #[command(after_help = "Example: project-state claim renew 7be41d0 --ttl 0.5")]
    Renew {
        /// The claim [default: your one live claim from this worktree]
        id: Option<IdPrefix>,
        #[command(flatten)]
        lease: Lease,
        #[command(flatten)]
        speaker: SpeakerArgs,
    },
    /// End a claim: prove the work, record it, and close its item
    #[command(after_help = "Example: project-state claim done 7be41d0 --close -- cargo test")]
    Done {
        #[command(flatten)]
        ending: EndingArgs,
        /// Close the item in the ledger that declares it, in this checkout
        #[arg(long)]
        close: bool,
        /// Run this first, without a shell; if it fails, the claim stays live
        #[arg(last = true, value_name = "COMMAND")]
        command: Vec<String>,
    },
    /// End a claim, and leave its work to others
    #[command(after_help = "Example: project-state claim abandon 7be41d0 --note 'Blocked on the schema'")]
    Abandon(EndingArgs),
    /// List the live claims, newest first
    #[command(after_help = "Example: project-state claim list --all")]
    List {
        /// Also those that have expired or ended
        #[arg(long)]
        all: bool,
    },
}

#[derive(Debug, Args)]
pub(crate) struct TermsArgs {
    /// Who claims [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// implement, review, test, docs or investigate; `next` takes only work of this kind [default: the task's]
    #[arg(long, alias = "intent-type")]
    intent: Option<Intent>,
    /// The branch that you write checkpoints to; `next` offers its tasks beside main's
    #[arg(long, value_name = "NAME", default_value = "main")]
    branch: BranchName,
    #[command(flatten)]
    lease: Lease,
}

#[derive(Debug, Args)]
pub(crate) struct Lease {
    /// How long until others may take the work over; fractions are allowed
    #[arg(long, value_name = "HOURS", default_value = "4", allow_negative_numbers = true)]
    ttl: Ttl,
}

#[derive(Debug, Args)]
pub(crate) struct SpeakerArgs {
    /// Who is speaking [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, value_name = "NAME")]
    agent: Option<Agent>,
    /// What the next agent should know
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<NoteText>,
}

#[derive(Debug, Args)]
pub(crate) struct EndingArgs {
    /// The claim [default: your one live claim from this worktree]
    id: Option<IdPrefix>,
    #[command(flatten)]
    speaker: SpeakerArgs,
    /// End it even if it is another agent's
    #[arg(long)]
    force: bool,
}

impl TermsArgs {
    fn request(self, target: Target) -> Request {
        let mut request = TakeWork::new(target, self.branch, self.lease.ttl);
        request.agent = self.agent;
        request.intent = self.intent;
        Request::TakeWork(request.into())
    }
}

impl SpeakerArgs {
    fn request(self, id: Option<IdPrefix>, action: ClaimAction, force: bool) -> Request {
        let mut change = ClaimChange::new(id, action);
        change.agent = self.agent;
        change.note = self.note;
        change.force = force;
        Request::ChangeClaim(change.into())
    }
}

impl ClaimCommand {
    pub(super) fn runs_a_check(&self) -> bool {
        matches!(self, Self::Done { command, .. } if !command.is_empty())
    }

    pub(super) fn message(self) -> Request {
        match self {
            Self::Next { terms, filter, resume } => terms.request(Target::Next { filter: filter.filter(), resume }),
            Self::Create { terms, task_id, uri, scope } => terms.request(Target::Named { scope, task_id, uri }),
            Self::Renew { id, lease, speaker } => speaker.request(id, ClaimAction::Renew(lease.ttl), false),
            Self::Done { ending: EndingArgs { id, speaker, force }, close, command } => {
                speaker.request(id, ClaimAction::Finish { close, check: command }, force)
            }
            Self::Abandon(EndingArgs { id, speaker, force }) => speaker.request(id, ClaimAction::Abandon, force),
            Self::List { all } => Request::ListClaims { all },
        }
    }
}
