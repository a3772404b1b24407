//! The commands of a participation session.

use clap::{ArgGroup, Subcommand};
use project_state_journey::words::{
    Activity, AdaptationSource, ContributionKind, Disposition, FacilitatorLevel, GuidanceRequest, Involvement, Phase,
};
use project_state_journey::{Change, Control, SessionOptions, Step};

use super::word;

#[derive(Debug, Clone, Subcommand)]
#[command(defer = true)]
pub(super) enum ParticipationCommand {
    /// Begin a session in which the user takes part; only one is live at a time
    #[command(name = "participate-start")]
    #[command(
        after_help = "Example: project-state journey participate-start --activity BRAINSTORMING --mode COLLABORATE"
    )]
    Start {
        /// What it is for
        #[arg(long, ignore_case = true, value_parser = word::<Activity>())]
        activity: Activity,
        /// How the user takes part
        #[arg(long, default_value = "OBSERVE", ignore_case = true, value_parser = word::<Involvement>())]
        mode: Involvement,
        /// How much help they get
        #[arg(long, default_value = "NOVICE_ASSISTED", ignore_case = true, value_parser = word::<FacilitatorLevel>())]
        facilitator_level: FacilitatorLevel,
        /// The sealed council round that it runs beside
        #[arg(long, value_name = "ID")]
        round_id: Option<String>,
        /// How far that round has come
        #[arg(long, default_value = "NONE", ignore_case = true, value_parser = word::<Phase>())]
        sealed_phase: Phase,
    },
    /// Change how the user takes part, or how much help they get
    #[command(name = "participate-mode", group = ArgGroup::new("setting").required(true))]
    #[command(
        after_help = "Example: project-state journey participate-mode --session-id PS-001 --facilitator-level GUIDED"
    )]
    Mode {
        /// The session
        #[arg(long, value_name = "ID")]
        session_id: String,
        /// How the user takes part
        #[arg(long, group = "setting", ignore_case = true, value_parser = word::<Involvement>())]
        mode: Option<Involvement>,
        /// How much help they get
        #[arg(long, group = "setting", ignore_case = true, value_parser = word::<FacilitatorLevel>())]
        facilitator_level: Option<FacilitatorLevel>,
        /// Why the level changes
        #[arg(long, value_name = "TEXT", conflicts_with = "mode")]
        change_reason: Option<String>,
        /// Who wanted it
        #[arg(long, default_value = "USER_REQUEST", ignore_case = true, value_parser = word::<AdaptationSource>())]
        change_source: AdaptationSource,
    },
    /// Open a prompt that asks for one thing
    #[command(name = "participate-prompt")]
    #[command(
        after_help = "Example: project-state journey participate-prompt --session-id PS-001 --prompt \"Who waits longest?\""
    )]
    Prompt {
        /// The session
        #[arg(long, value_name = "ID")]
        session_id: String,
        /// What is asked
        #[arg(long)]
        prompt: String,
        /// Why it is asked
        #[arg(long)]
        purpose: Option<String>,
        /// How to think about it
        #[arg(long)]
        mindset: Option<String>,
        /// An answer that shows the idea
        #[arg(long)]
        example: Option<String>,
    },
    /// Record what the user contributed; it answers the open prompt
    #[command(name = "participate-add")]
    #[command(
        after_help = "Example: project-state journey participate-add --session-id PS-001 --kind IDEA --content \"A standby list\""
    )]
    Add {
        /// The session
        #[arg(long, value_name = "ID")]
        session_id: String,
        /// What it is
        #[arg(long, ignore_case = true, value_parser = word::<ContributionKind>())]
        kind: ContributionKind,
        /// Their words
        #[arg(long)]
        content: String,
        /// How it changes the board, if it does
        #[arg(long, value_name = "TEXT")]
        board_change: Option<String>,
        /// When the sealed round may see it [default: the session's]
        #[arg(long, ignore_case = true, value_parser = word::<Disposition>())]
        sealed_disposition: Option<Disposition>,
    },
    /// Record help that was given with the open prompt, which stays open
    #[command(name = "participate-guide")]
    #[command(
        after_help = "Example: project-state journey participate-guide --session-id PS-001 --request WHY --response \"To find the edges\""
    )]
    Guide {
        /// The session
        #[arg(long, value_name = "ID")]
        session_id: String,
        /// What the user asked for
        #[arg(long, ignore_case = true, value_parser = word::<GuidanceRequest>())]
        request: GuidanceRequest,
        /// What they were told
        #[arg(long)]
        response: String,
        /// The term, for DEFINE
        #[arg(long)]
        term: Option<String>,
        /// Why the pace changes [default: the response]
        #[arg(long, value_name = "TEXT")]
        adaptation_reason: Option<String>,
        /// Who wanted it
        #[arg(long, default_value = "USER_REQUEST", ignore_case = true, value_parser = word::<AdaptationSource>())]
        adaptation_source: AdaptationSource,
    },
    /// Skip a prompt, undo a contribution, or pause, resume or end the session
    #[command(name = "participate-action")]
    #[command(after_help = "Example: project-state journey participate-action --session-id PS-001 --action UNDO")]
    Action {
        /// The session
        #[arg(long, value_name = "ID")]
        session_id: String,
        /// What to do
        #[arg(long, ignore_case = true, value_parser = word::<Control>())]
        action: Control,
        /// What to undo [default: the latest that is active]
        #[arg(long, value_name = "ID")]
        contribution_id: Option<String>,
        /// The words to put in its place
        #[arg(long, value_name = "TEXT")]
        replacement: Option<String>,
    },
}

impl ParticipationCommand {
    pub(super) fn change(self) -> Change {
        let (session_id, step) = match self {
            Self::Start { activity, mode, facilitator_level, round_id, sealed_phase } => {
                return Change::StartSession(SessionOptions {
                    activity,
                    mode,
                    facilitator_level,
                    round_id,
                    sealed_phase,
                });
            }
            Self::Mode {
                session_id, facilitator_level: Some(facilitator_level), change_reason, change_source, ..
            } => (session_id, Step::Level { facilitator_level, change_reason, change_source }),
            // The group has made sure of one of the two.
            Self::Mode { session_id, mode, .. } => {
                (session_id, Step::Mode { mode: mode.unwrap_or(Involvement::Observe) })
            }
            Self::Prompt { session_id, prompt, purpose, mindset, example } => {
                (session_id, Step::Prompt { prompt, purpose, mindset, example })
            }
            Self::Add { session_id, kind, content, board_change, sealed_disposition } => {
                (session_id, Step::Add { kind, content, board_change, sealed_disposition })
            }
            Self::Guide { session_id, request, response, term, adaptation_reason, adaptation_source } => {
                (session_id, Step::Guide { request, response, term, adaptation_reason, adaptation_source })
            }
            Self::Action { session_id, action, contribution_id, replacement } => {
                (session_id, Step::Control { action, contribution_id, replacement })
            }
        };
        Change::Participate { session_id, step }
    }
}
