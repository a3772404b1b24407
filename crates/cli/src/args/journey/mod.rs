//! The commands about the design journey.

mod fields;
mod participation;
mod process;
mod records;

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use project_state_base::Result;
use project_state_journey::{Change, Request, Sensitive, Vocabulary};

use self::participation::ParticipationCommand;
use self::process::ProcessCommand;
use self::records::RecordCommand;
use super::Format;
use crate::input::Source;

/// The end of `journey --help`.
pub(super) const FIRST_STEPS: &str = "\
To record a first interview, each after `project-state journey`:
  init --name NAME --prompt \"the challenge\"
  add study --template > study.json
  add study --file study.json    (once you have filled it in)
  add participant --study-id STUDY-001 --participant-type HUMAN --consent-status consented
  add-evidence --claim \"what you heard\" --provenance HUMAN_INTERVIEW --confidence 0.7 --strength 3 \\
      --source-ref \"your notes\" --study-id STUDY-001 --participant-id P-001

Example: project-state journey show";

#[derive(Debug, Args)]
pub(crate) struct JourneyArgs {
    #[command(subcommand)]
    command: JourneyCommand,
    /// One line of canonical JSON
    #[arg(long, global = true, display_order = 98)]
    json: bool,
    /// Store text even if it looks like a secret, an email address or a phone number
    #[arg(long, global = true, display_order = 99)]
    allow_sensitive: bool,
}

#[derive(Debug, Subcommand)]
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
        /// One line of canonical JSON, or text for people
        #[arg(long, default_value = "json")]
        format: Format,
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
    Validate {
        /// One line of canonical JSON, or text for people
        #[arg(long, default_value = "json")]
        format: Format,
    },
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
    /// Print the reply to a SessionStart hook, or nothing if there is no journey
    #[command(after_help = "Example: echo '{\"cwd\": \".\"}' | project-state journey hook")]
    Hook,
}

impl JourneyArgs {
    pub(crate) fn is_hook(&self) -> bool {
        matches!(self.command, JourneyCommand::Hook)
    }

    /// The request, and how to show its reply.
    pub(crate) fn message(self, source: &Source) -> Result<(Request, Format)> {
        let sensitive = if self.allow_sensitive { Sensitive::Allow } else { Sensitive::Refuse };
        let change = |change: Change| Request::Change(change.into(), sensitive);
        let format = match self.command {
            _ if self.json => Format::Json,
            JourneyCommand::Gate { format, .. } | JourneyCommand::Validate { format } => format,
            _ => Format::Text,
        };
        let request = match self.command {
            JourneyCommand::Init { name, prompt, proposed_solution, project_id } => {
                Request::Init { name, prompt, proposed_solution, project_id, sensitive }
            }
            JourneyCommand::Show { revision } if self.json => Request::State { revision },
            JourneyCommand::Show { revision } => Request::Summary { revision },
            JourneyCommand::Hook => Request::Summary { revision: None },
            JourneyCommand::Process(command) => change(command.change()),
            JourneyCommand::Records(command) => command.message(source, change)?,
            JourneyCommand::Participation(command) => change(command.change()),
            JourneyCommand::Gate { apply: true, .. } => change(Change::ApplyGate),
            JourneyCommand::Gate { apply: false, .. } => Request::Gate,
            JourneyCommand::Override { note } => change(Change::Override { note }),
            JourneyCommand::RecordArtifact { manifest } => Request::RecordArtifact { manifest },
            JourneyCommand::History { limit } => Request::History { limit },
            JourneyCommand::Diff { a, b } => Request::Diff { from: a, to: b },
            JourneyCommand::Why { id } => Request::Why { id },
            JourneyCommand::Burndown => Request::Burndown,
            JourneyCommand::Export => Request::Export,
            JourneyCommand::Validate { .. } => Request::Validate,
            JourneyCommand::Verify => Request::Verify,
            JourneyCommand::Merge { from, leave_out } => Request::Merge { from, leave_out },
            JourneyCommand::Repair => Request::Repair,
        };
        Ok((request, format))
    }
}

/// Takes one of a vocabulary's words, and lists them in the help. Its flag sets `ignore_case`.
fn word<W: Vocabulary + Send + Sync>() -> impl TypedValueParser<Value = W> {
    PossibleValuesParser::new(W::ALL.iter().map(W::to_string)).try_map(|text| {
        W::ALL.iter().copied().find(|word| word.to_string().eq_ignore_ascii_case(&text)).ok_or("no such word")
    })
}
