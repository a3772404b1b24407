//! `journey`

mod fields;
mod hook;
mod participation;
mod process;
mod records;
mod reply;
mod text;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use project_state_base::{Error, Result};
use project_state_journey::{Change, JourneyService, Sensitive, Vocabulary};
use serde_json::{Map, Value};

pub(crate) use self::hook::Hook;
use self::participation::ParticipationCommand;
use self::process::ProcessCommand;
use self::records::RecordCommand;
use self::reply::Reply;
pub(super) use self::text::{gate, position};
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;

/// The ops of the tool that only reads, and of the one that writes.
pub(crate) const READS: &[&str] =
    &["show", "list", "get", "why", "history", "diff", "burndown", "gate", "validate", "verify"];
pub(crate) const WRITES: &[&str] = &[
    "init",
    "add",
    "update",
    "supersede",
    "retire",
    "assumption",
    "add-evidence",
    "add-assumption",
    "set",
    "orient",
    "view",
    "mode",
    "memory",
    "gate",
    "override",
    "record-artifact",
    "export",
    "merge",
    "repair",
    "participate-start",
    "participate-mode",
    "participate-prompt",
    "participate-add",
    "participate-guide",
    "participate-action",
];

/// The end of `journey --help`.
const FIRST_STEPS: &str = "\
To record a first interview, each after `project-state journey`:
  init --name NAME --prompt \"the challenge\"
  add study --template > study.json
  add study --file study.json    (once you have filled it in)
  add participant --study-id STUDY-001 --participant-type HUMAN --consent-status consented
  add-evidence --claim \"what you heard\" --provenance HUMAN_INTERVIEW --confidence 0.7 --strength 3 \\
      --source-ref \"your notes\" --study-id STUDY-001 --participant-id P-001

Example: project-state journey show";

/// The design record: why this is being built, on what evidence, and what is only assumed
#[derive(Debug, Args)]
#[command(after_help = FIRST_STEPS)]
pub(crate) struct Journey {
    #[command(subcommand)]
    command: JourneyCommand,
    #[arg(from_global)]
    allow_sensitive: bool,
}

#[derive(Debug, Clone, Subcommand)]
#[command(defer = true)]
enum JourneyCommand {
    /// Begin a journey in .design-council/
    #[command(
        after_help = "Example: project-state journey init --name Ferry --prompt \"Islanders miss the last boat\""
    )]
    Init {
        /// What the project is called
        #[arg(long)]
        name: String,
        /// The challenge, in the words in which it was first put
        #[arg(long)]
        prompt: String,
        /// The solution that came with it, if one did
        #[arg(long, value_name = "TEXT")]
        proposed_solution: Option<String>,
        /// An id such as DC-FERRY-01 [default: a random one]
        #[arg(long, value_name = "ID")]
        project_id: Option<String>,
    },
    /// Where the journey stands; with --json, the whole state
    #[command(after_help = "Example: project-state journey show --revision 12")]
    Show {
        /// As it was at this revision
        #[arg(long, value_name = "N")]
        revision: Option<u64>,
    },
    #[command(flatten)]
    Process(ProcessCommand),
    #[command(flatten)]
    Records(RecordCommand),
    #[command(flatten)]
    Participation(ParticipationCommand),
    /// Advice on whether enough is known to build; it stops nothing
    #[command(after_help = "Example: project-state journey gate --apply --format text")]
    Gate {
        /// Store the advice
        #[arg(long)]
        apply: bool,
    },
    /// Go ahead whatever the gate says, and record the debts that this takes on
    #[command(after_help = "Example: project-state journey override --note \"The season opens in May\"")]
    Override {
        /// Why
        #[arg(long)]
        note: String,
    },
    /// Record a drawn map, once its manifest is checked against its files
    #[command(
        after_help = "Example: project-state journey record-artifact --manifest .design-council/artifacts/VA-001/manifest.json"
    )]
    RecordArtifact {
        /// The artifact's manifest.json
        #[arg(long, value_name = "FILE")]
        manifest: PathBuf,
    },
    /// Every mutation, oldest first
    #[command(after_help = "Example: project-state journey history --limit 10")]
    History {
        /// Only the newest N
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// What differs between two revisions
    #[command(after_help = "Example: project-state journey diff 12 20")]
    Diff {
        /// A revision
        a: u64,
        /// Another [default: the current one]
        b: Option<u64>,
    },
    /// What a record rests on, what replaced it, and on what evidence
    #[command(after_help = "Example: project-state journey why POV-001")]
    Why {
        /// The record
        id: String,
    },
    /// The assumptions by status, now and over time
    #[command(after_help = "Example: project-state journey burndown")]
    Burndown,
    /// Write the journey as Markdown and JSON into exports/, without internal studies
    #[command(after_help = "Example: project-state journey export")]
    Export,
    /// Check project.json against the format, and list the rules that it breaks
    #[command(after_help = "Example: project-state journey validate --format text")]
    Validate,
    /// Find snapshots and filed records that were edited or lost
    #[command(after_help = "Example: project-state journey verify")]
    Verify,
    /// Resolve a git conflict in the journey: keep our side, and replay the other's revisions with fresh ids
    #[command(after_help = "Run it when git merge, rebase, cherry-pick or stash pop has stopped at a conflict. \
        Without one, it takes in snapshots that are ahead of project.json.\n\n\
        Example: project-state journey merge && git add .design-council")]
    Merge {
        /// Take every revision that this branch or commit has and we lack
        #[arg(long, value_name = "COMMIT")]
        from: Option<String>,
        /// Their revisions not to take, such as those that a refusal named
        #[arg(long, value_name = "N,N", value_delimiter = ',')]
        leave_out: Vec<u64>,
    },
    /// Make the snapshots agree with project.json; what is in the way is kept in side-history/
    #[command(after_help = "Example: project-state journey repair")]
    Repair,
}

impl Command for Journey {
    type Reply = Reply;

    fn run(&self, context: &Context<'_>, format: Format) -> Result<Reply> {
        // A tool gives the summary in either format, since the whole state can be megabytes.
        let wants_whole_state = format == Format::Json && !context.is_tool();
        context.journey(|journey| self.serve(&journey, context, wants_whole_state))
    }

    fn text(&self, reply: &Reply) -> String {
        text::reply(reply)
    }

    fn default_format(&self) -> Format {
        if matches!(self.command, JourneyCommand::Gate { .. } | JourneyCommand::Validate) {
            Format::Json
        } else {
            Format::Text
        }
    }

    fn failure(reply: &Reply) -> Option<Vec<Error>> {
        match reply {
            Reply::Validation(validation) => validation.failure.clone().map(|error| vec![error]),
            Reply::Verification(verification) => (!verification.ok).then(|| verification.problems.clone()),
            _ => None,
        }
    }

    fn take_json(op: &str, arguments: &mut Map<String, Value>) -> Option<Value> {
        ["add", "update"].contains(&op).then(|| arguments.remove("fields")).flatten()
    }
}

impl Journey {
    fn serve(&self, journey: &JourneyService<'_>, context: &Context<'_>, wants_whole_state: bool) -> Result<Reply> {
        let sensitive = if self.allow_sensitive { Sensitive::Allow } else { Sensitive::Refuse };
        let change = |change: Change| journey.change(&change, sensitive).map(Reply::Receipt);
        match self.command.clone() {
            JourneyCommand::Init { name, prompt, proposed_solution, project_id } => {
                journey.init(&name, &prompt, proposed_solution.as_deref(), project_id, sensitive).map(Reply::Receipt)
            }
            JourneyCommand::Show { revision } if wants_whole_state => journey.document_at(revision).map(Reply::State),
            JourneyCommand::Show { revision } => journey.summary_at(revision).map(Box::new).map(Reply::Summary),
            JourneyCommand::Process(command) => change(command.change()),
            JourneyCommand::Records(command) => command.serve(journey, context, change),
            JourneyCommand::Participation(command) => change(command.change()),
            JourneyCommand::Gate { apply: true } => journey.store_assessment().map(Reply::Assessment),
            JourneyCommand::Gate { apply: false } => journey.assess().map(Reply::Assessment),
            JourneyCommand::Override { note } => change(Change::Override { note }),
            JourneyCommand::RecordArtifact { manifest } => journey.record_artifact(&manifest).map(Reply::Receipt),
            JourneyCommand::History { limit } => journey.history(limit).map(Reply::History),
            JourneyCommand::Diff { a, b } => journey.diff(a, b).map(Reply::Diff),
            JourneyCommand::Why { id } => journey.why(&id).map(Box::new).map(Reply::Why),
            JourneyCommand::Burndown => journey.burndown().map(Reply::Burndown),
            JourneyCommand::Export => journey.export().map(Reply::Exported),
            JourneyCommand::Validate => journey.validate().map(Box::new).map(Reply::Validation),
            JourneyCommand::Verify => journey.verify().map(Reply::Verification),
            JourneyCommand::Merge { from, leave_out } => journey.merge(from.as_deref(), &leave_out).map(Reply::Merged),
            JourneyCommand::Repair => journey.repair().map(Reply::Repaired),
        }
    }
}

/// Takes one of a vocabulary's words, and lists them in the help. Its flag sets `ignore_case`.
fn word<W: Vocabulary + Send + Sync>() -> impl TypedValueParser<Value = W> {
    PossibleValuesParser::new(W::ALL.iter().map(W::to_string)).try_map(|text| {
        W::ALL.iter().copied().find(|word| word.to_string().eq_ignore_ascii_case(&text)).ok_or("no such word")
    })
}
