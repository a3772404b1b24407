//! The commands about the design process: starting point, view, mode, frame and council memory.

use clap::{ArgGroup, Subcommand};
use project_state_journey::words::{
    Archetype, Basis, Degree, Depth, Member, MemoryKind, Mode, Reversibility, StartingPoint, View,
};
use project_state_journey::{Change, Framing, MemoryNote, Orientation};

use super::word;

#[derive(Debug, Clone, Subcommand)]
#[command(defer = true)]
pub(super) enum ProcessCommand {
    /// Say how far the work had come when the journey began; the mode stays
    #[command(after_help = "Example: project-state journey orient --starting-point CONCEPT --basis USER_DECLARED")]
    Orient {
        /// How far
        #[arg(long, ignore_case = true, value_parser = word::<StartingPoint>())]
        starting_point: StartingPoint,
        /// Who says so
        #[arg(long, ignore_case = true, value_parser = word::<Basis>())]
        basis: Basis,
        /// The decision in focus [default: as it is]
        #[arg(long, value_name = "TEXT")]
        current_decision: Option<String>,
        /// No decision is in focus any more
        #[arg(long, conflicts_with = "current_decision")]
        clear_current_decision: bool,
    },
    /// Choose how much of the process the user is shown
    #[command(after_help = "Example: project-state journey view --mode COMPACT")]
    View {
        /// The view
        #[arg(long, ignore_case = true, value_parser = word::<View>())]
        mode: View,
    },
    /// Move to another mode; going back begins a new cycle
    #[command(after_help = "Example: project-state journey mode --to DEFINE --reason \"Five interviews agree\"")]
    Mode {
        /// The mode
        #[arg(long, ignore_case = true, value_parser = word::<Mode>())]
        to: Mode,
        /// Why
        #[arg(long)]
        reason: String,
        /// What shows it; repeat for more
        #[arg(long, value_name = "ID")]
        evidence_id: Vec<String>,
    },
    /// Set the problem frame, the outcome or the classification; the history keeps the old values
    #[command(
        after_help = "Example: project-state journey set --frame \"Nobody knows if there is room\" --because E-002"
    )]
    #[command(group = ArgGroup::new("value").required(true).multiple(true))]
    Set {
        /// The problem as it is now understood
        #[arg(long, group = "value", value_name = "TEXT")]
        frame: Option<String>,
        /// What success is
        #[arg(long, group = "value", value_name = "TEXT")]
        outcome: Option<String>,
        /// What is being designed; repeat for more. They replace the old ones
        #[arg(long, group = "value", ignore_case = true, value_parser = word::<Archetype>())]
        archetype: Vec<Archetype>,
        /// How tangled the problem is
        #[arg(long, group = "value", ignore_case = true, value_parser = word::<Degree>())]
        complexity: Option<Degree>,
        /// How hard the work is to undo
        #[arg(long, group = "value", ignore_case = true, value_parser = word::<Reversibility>())]
        reversibility: Option<Reversibility>,
        /// What a mistake costs
        #[arg(long, group = "value", ignore_case = true, value_parser = word::<Degree>())]
        consequence_of_error: Option<Degree>,
        /// The risk of settling on a solution too soon
        #[arg(long, group = "value", ignore_case = true, value_parser = word::<Degree>())]
        solution_lock_in_risk: Option<Degree>,
        /// How thorough the process is
        #[arg(long, group = "value", ignore_case = true, value_parser = word::<Depth>())]
        operating_depth: Option<Depth>,
        /// The records that led to it
        #[arg(long, value_name = "ID", num_args = 1..)]
        because: Vec<String>,
    },
    /// Add to a council member's memory of the project
    #[command(
        after_help = "Example: project-state journey memory --member mei-tanaka --kind positions --statement \"Ask the crew\""
    )]
    Memory {
        /// The member
        #[arg(long, ignore_case = true, value_parser = word::<Member>())]
        member: Member,
        /// The list to add to
        #[arg(long, ignore_case = true, value_parser = word::<MemoryKind>())]
        kind: MemoryKind,
        /// What to remember
        #[arg(long)]
        statement: String,
        /// From 0 to 1
        #[arg(long, allow_negative_numbers = true)]
        confidence: Option<f64>,
        /// What supports it; repeat for more
        #[arg(long, value_name = "ID")]
        evidence_id: Vec<String>,
        /// What changed their mind; repeat for more
        #[arg(long, value_name = "ID")]
        changed_because: Vec<String>,
    },
}

impl ProcessCommand {
    pub(super) fn change(self) -> Change {
        match self {
            Self::Orient { starting_point, basis, current_decision, clear_current_decision } => {
                let current_decision = if clear_current_decision { Some(None) } else { current_decision.map(Some) };
                Change::Orient(Orientation { starting_point, basis, current_decision })
            }
            Self::View { mode } => Change::View { mode },
            Self::Mode { to, reason, evidence_id } => Change::Mode { to, reason, evidence_ids: evidence_id },
            Self::Set {
                frame,
                outcome,
                archetype,
                complexity,
                reversibility,
                consequence_of_error,
                solution_lock_in_risk,
                operating_depth,
                because,
            } => Change::Set(Framing {
                frame,
                outcome,
                archetypes: archetype,
                complexity,
                reversibility,
                consequence_of_error,
                solution_lock_in_risk,
                operating_depth,
                because,
            }),
            Self::Memory { member, kind, statement, confidence, evidence_id, changed_because } => {
                Change::Memory(MemoryNote {
                    member,
                    kind,
                    statement,
                    confidence,
                    evidence_ids: evidence_id,
                    changed_because,
                })
            }
        }
    }
}
