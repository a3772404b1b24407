//! The arguments of `checkpoint` and `branch`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use project_state_base::Result;
use project_state_coordination::model::{
    Agent, BranchName, Disposition, IdPrefix, Message, NoteKind, NoteText, Sentence,
};
use project_state_coordination::{CheckpointDraft, CheckpointJson, Request, TaskDraft};

use crate::input::Source;

#[derive(Debug, Subcommand)]
pub(crate) enum CheckpointCommand {
    /// Record a turning point, from flags or from JSON on standard input. What is left out is carried over
    #[command(
        after_help = "Example: project-state checkpoint create -m 'Fares round per leg' --add-decision 'Store pence'"
    )]
    Create(Box<CreateArgs>),
    /// Show a checkpoint with its tasks and notes
    #[command(after_help = "Example: project-state checkpoint show 3f9a1c2")]
    Show {
        /// The checkpoint [default: main's head]
        id: Option<IdPrefix>,
    },
    /// List checkpoints, newest first
    #[command(after_help = "Example: project-state checkpoint list --branch main")]
    List {
        /// Only this branch's own
        #[arg(long, value_name = "NAME")]
        branch: Option<BranchName>,
        /// List at most N [default: all]
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Add a remark to a checkpoint
    #[command(
        after_help = "Example: project-state checkpoint note 3f9a1c2 --text 'First paid booking' --kind milestone"
    )]
    Note {
        /// The checkpoint
        id: IdPrefix,
        /// The remark
        #[arg(long, allow_hyphen_values = true)]
        text: NoteText,
        /// Who makes it
        #[arg(long, default_value = "founder")]
        author: Agent,
        /// note, milestone or noise
        #[arg(long, default_value = "note")]
        kind: NoteKind,
    },
}

#[derive(Debug, Args)]
pub(crate) struct CreateArgs {
    /// Read the checkpoint from this JSON file, or - for standard input [default without --message: -]
    #[arg(long, value_name = "PATH")]
    from_json: Option<PathBuf>,
    /// What happened, in one line
    #[arg(short, long)]
    message: Option<Message>,
    /// What the work is for
    #[arg(long, value_name = "TEXT")]
    objective: Option<String>,
    /// Where it stands
    #[arg(long, value_name = "TEXT")]
    summary: Option<String>,
    /// Add a decision to the parent's; may be repeated
    #[arg(long = "add-decision", value_name = "TEXT")]
    add_decisions: Vec<String>,
    /// Drop a decision from the parent's, by its text; may be repeated
    #[arg(long = "drop-decision", value_name = "TEXT")]
    drop_decisions: Vec<String>,
    /// Add an assumption to the parent's; may be repeated
    #[arg(long = "add-assumption", value_name = "TEXT")]
    add_assumptions: Vec<String>,
    /// Drop an assumption from the parent's, by its text; may be repeated
    #[arg(long = "drop-assumption", value_name = "TEXT")]
    drop_assumptions: Vec<String>,
    /// Add an open question to the parent's; may be repeated
    #[arg(long = "add-open-question", value_name = "TEXT")]
    add_open_questions: Vec<String>,
    /// Drop an open question from the parent's, by its text; may be repeated
    #[arg(long = "drop-open-question", value_name = "TEXT")]
    drop_open_questions: Vec<String>,
    /// A decision; repeat it to give the whole list, which replaces everybody's
    #[arg(long = "decision", value_name = "TEXT")]
    decisions: Option<Vec<String>>,
    /// An assumption; repeat it to give the whole list
    #[arg(long = "assumption", value_name = "TEXT")]
    assumptions: Option<Vec<String>>,
    /// An open question; repeat it to give the whole list
    #[arg(long = "open-question", value_name = "TEXT")]
    open_questions: Option<Vec<String>>,
    /// An entity or a path that it and its new decisions are about; repeat it to give the whole list
    #[arg(long = "entity", value_name = "TEXT")]
    entities: Option<Vec<String>>,
    /// A task, added unless one has this text; may be repeated
    #[arg(long = "task", value_name = "TEXT")]
    tasks: Vec<Sentence>,
    /// Who writes it [default: PROJECT_STATE_AGENT, or the one agent with live claims from this worktree]
    #[arg(long, alias = "agent", value_name = "NAME")]
    author_agent: Option<Agent>,
    /// The branch to write to; a new one starts at main's head
    #[arg(long, value_name = "NAME", default_value = "main")]
    branch: BranchName,
    /// Write only if this is still the branch's head
    #[arg(long, value_name = "ID")]
    parent: Option<IdPrefix>,
}

impl CheckpointCommand {
    pub(super) fn message(self, source: &Source) -> Result<Request> {
        Ok(match self {
            Self::Create(args) => args.request(source)?,
            Self::Show { id } => Request::ShowCheckpoint { id },
            Self::List { branch, limit } => Request::ListCheckpoints { branch, limit: limit.unwrap_or(usize::MAX) },
            Self::Note { id, text, author, kind } => Request::AddNote { checkpoint: id, text, author, kind },
        })
    }
}

impl CreateArgs {
    /// Flags outrank the JSON.
    fn request(self, source: &Source) -> Result<Request> {
        let path = self.from_json.or_else(|| self.message.is_none().then(|| "-".into()));
        let json: CheckpointJson = path.map(|path| source.json_object(&path)).transpose()?.unwrap_or_default();
        let (json, mut edits) = json.split();
        edits.add_decisions.extend(self.add_decisions);
        edits.drop_decisions.extend(self.drop_decisions);
        edits.add_assumptions.extend(self.add_assumptions);
        edits.drop_assumptions.extend(self.drop_assumptions);
        edits.add_open_questions.extend(self.add_open_questions);
        edits.drop_open_questions.extend(self.drop_open_questions);

        let draft = CheckpointDraft {
            message: self.message.or(json.message),
            author_agent: self.author_agent.or(json.author_agent),
            objective: self.objective.or(json.objective),
            summary: self.summary.or(json.summary),
            decisions: self.decisions.or(json.decisions),
            assumptions: self.assumptions.or(json.assumptions),
            open_questions: self.open_questions.or(json.open_questions),
            entities: self.entities.or(json.entities),
            tasks: json.tasks.into_iter().chain(self.tasks.into_iter().map(TaskDraft::from)).collect(),
            ..json
        };
        Ok(Request::SaveCheckpoint {
            draft: draft.into(),
            edits: edits.into(),
            branch: self.branch,
            parent: self.parent,
        })
    }
}

#[derive(Debug, Subcommand)]
pub(crate) enum BranchCommand {
    /// List every branch
    #[command(after_help = "Example: project-state branch list")]
    List,
    /// Take a branch out of the brief; nothing is merged or deleted
    #[command(after_help = "Example: project-state branch close try-postgres --disposition abandoned")]
    Close {
        /// The branch
        name: BranchName,
        /// integrated or abandoned; or active, to undo this
        #[arg(long, default_value = "integrated")]
        disposition: Disposition,
    },
}

impl BranchCommand {
    pub(super) fn message(self) -> Request {
        match self {
            Self::List => Request::ListBranches,
            Self::Close { name, disposition } => Request::MarkBranch { name, disposition },
        }
    }
}
