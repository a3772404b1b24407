//! The arguments of `task` and `claim`.

use clap::{Args, Subcommand};
use project_state_coordination::model::{Agent, BranchName, IdPrefix, Intent, Sentence, TaskId, TaskStatus, Ttl};
use project_state_coordination::{ClaimRequest, Request, TaskDraft, Terms};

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
    /// Choose and claim the next free task, or else the next buildable entity
    #[command(after_help = "Example: project-state claim next --agent night-shift")]
    Next(TermsArgs),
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
        /// The claim
        id: IdPrefix,
        #[command(flatten)]
        lease: Lease,
    },
    /// End a claim, and mark its task as done
    #[command(after_help = "Example: project-state claim done 7be41d0")]
    Done {
        /// The claim
        id: IdPrefix,
    },
    /// End a claim, and leave its work to others
    #[command(after_help = "Example: project-state claim abandon 7be41d0")]
    Abandon {
        /// The claim
        id: IdPrefix,
    },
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
    /// Who claims
    #[arg(long, value_name = "NAME")]
    agent: Agent,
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

impl From<TermsArgs> for Terms {
    fn from(TermsArgs { agent, intent, branch, lease }: TermsArgs) -> Self {
        Self { agent, intent, branch, ttl: lease.ttl }
    }
}

impl ClaimCommand {
    pub(super) fn message(self) -> Request {
        match self {
            Self::Next(terms) => Request::ClaimNext(terms.into()),
            Self::Create { terms, task_id, uri, scope } => {
                Request::CreateClaim(ClaimRequest { terms: terms.into(), scope, task_id, uri })
            }
            Self::Renew { id, lease } => Request::RenewClaim { id, ttl: lease.ttl },
            Self::Done { id } => Request::FinishClaim { id },
            Self::Abandon { id } => Request::AbandonClaim { id },
            Self::List { all } => Request::ListClaims { all },
        }
    }
}
