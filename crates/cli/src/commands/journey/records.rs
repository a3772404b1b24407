//! The commands about records.

use clap::Subcommand;
use project_state_base::Result;
use project_state_journey::words::{AssumptionStatus, Level, Provenance};
use project_state_journey::{Change, Draft, JourneyService, Kind};

use super::fields::{AddArgs, UpdateFields};
use super::reply::Reply;
use super::word;
use crate::context::Context;

#[derive(Debug, Clone, Subcommand)]
#[command(defer = true)]
pub(super) enum RecordCommand {
    /// Add a record of any kind, from flags or from JSON on standard input; `add KIND --template` prints an example
    #[command(after_help = "Example: project-state journey add need --statement \"Know before driving to the pier\"")]
    Add(AddArgs),
    /// Add a piece of evidence
    #[command(
        after_help = "Example: project-state journey add-evidence --claim \"Vans fill the deck\" --provenance USER_PROVIDED --confidence 0.5 --strength 0"
    )]
    AddEvidence {
        /// What it shows
        #[arg(long)]
        claim: String,
        /// Where it comes from
        #[arg(long, ignore_case = true, value_parser = word::<Provenance>())]
        provenance: Provenance,
        /// From 0 to 1
        #[arg(long, allow_negative_numbers = true)]
        confidence: f64,
        /// Up to 5 for people and authoritative research, 2 for an inference from research, and 0 for the rest
        #[arg(long, allow_negative_numbers = true)]
        strength: i64,
        /// Where it can be looked up, which people and authoritative research need; repeat for more
        #[arg(long, value_name = "TEXT")]
        source_ref: Vec<String>,
        /// Whom or what it holds for
        #[arg(long, value_name = "TEXT")]
        scope: Option<String>,
        /// The study, from `journey add study`; an interview needs one
        #[arg(long, value_name = "ID")]
        study_id: Option<String>,
        /// The participant, from `journey add participant`; human evidence needs one
        #[arg(long, value_name = "ID")]
        participant_id: Option<String>,
        /// Their own words; needs --consent-allows-quote
        #[arg(long, value_name = "TEXT")]
        excerpt: Option<String>,
        /// They agreed to be quoted
        #[arg(long)]
        consent_allows_quote: bool,
    },
    /// Add an assumption
    #[command(
        after_help = "Example: project-state journey add-assumption --statement \"People plan a day ahead\" --risk HIGH --importance HIGH"
    )]
    AddAssumption {
        /// What is taken to be true
        #[arg(long)]
        statement: String,
        /// How likely it is to be wrong
        #[arg(long, ignore_case = true, value_parser = word::<Level>())]
        risk: Level,
        /// How much rests on it
        #[arg(long, ignore_case = true, value_parser = word::<Level>())]
        importance: Level,
        /// [default: OPEN_HIGH_RISK for a HIGH risk, else OPEN_LOW_RISK]
        #[arg(long, ignore_case = true, value_parser = word::<AssumptionStatus>())]
        status: Option<AssumptionStatus>,
    },
    /// Change an assumption's status; RESOLVED and FALSIFIED need evidence or an experiment
    #[command(after_help = "Example: project-state journey assumption A-001 --status FALSIFIED --evidence-id E-004")]
    Assumption {
        /// The assumption
        id: String,
        /// Its new status
        #[arg(long, ignore_case = true, value_parser = word::<AssumptionStatus>())]
        status: AssumptionStatus,
        /// Evidence to link
        #[arg(long, value_name = "ID", num_args = 1..)]
        evidence_id: Vec<String>,
        /// Experiments to link
        #[arg(long, value_name = "ID", num_args = 1..)]
        experiment_id: Vec<String>,
        /// What was learned
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Revise a record's judgements, add to its lists or fill an empty field; its words never change
    #[command(after_help = "Example: project-state journey update IDEA-002 --status selected")]
    Update {
        /// The record
        id: String,
        #[command(flatten)]
        fields: UpdateFields,
    },
    /// Put a newer record in the place of an older one, which stays
    #[command(after_help = "Example: project-state journey supersede POV-001 --by POV-002 --because EXP-001 E-004")]
    Supersede {
        /// The older record
        id: String,
        /// The newer one, of the same kind
        #[arg(long, value_name = "ID")]
        by: String,
        /// The records that changed your mind. Without evidence or an experiment among them, a HIGH risk stays open
        #[arg(long, value_name = "ID", num_args = 1.., required = true)]
        because: Vec<String>,
    },
    /// Take a record out of play; it stays, with the reason
    #[command(after_help = "Example: project-state journey retire IDEA-001 --reason \"The pier has no signal\"")]
    Retire {
        /// The record
        id: String,
        /// Why
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// The records of one kind or of all, superseded and retired ones too
    #[command(after_help = "Example: project-state journey list assumptions --status TESTING")]
    List {
        /// A kind that `add` takes; or artifact, session, prompt, contribution, guidance or adaptation [default: all]
        kind: Option<Kind>,
        /// Only those with this status
        #[arg(long)]
        status: Option<String>,
    },
    /// One record in full
    #[command(after_help = "Example: project-state journey get E-002")]
    Get {
        /// The record
        id: String,
    },
}

impl RecordCommand {
    pub(super) fn serve(
        self,
        journey: &JourneyService<'_>,
        context: &Context<'_>,
        store: impl FnOnce(Change) -> Result<Reply>,
    ) -> Result<Reply> {
        store(match self {
            Self::List { kind: Some(kind), status } => {
                return journey.list(kind, status.as_deref()).map(Reply::Records);
            }
            Self::List { kind: None, status } => return journey.list_all(status.as_deref()).map(Reply::AllRecords),
            Self::Get { id } => return journey.get(&id).map(Reply::Record),
            Self::Add(AddArgs { kind, wants_template: true, .. }) => {
                return journey.template(kind).map(Reply::Template);
            }
            Self::Add(AddArgs { kind, given, .. }) => Change::Add { kind, draft: given.draft(context)? },
            Self::AddEvidence {
                claim,
                provenance,
                confidence,
                strength,
                source_ref,
                scope,
                study_id,
                participant_id,
                excerpt,
                consent_allows_quote,
            } => {
                let fields = [
                    ("claim", Some(claim)),
                    ("provenance", Some(provenance.to_string())),
                    ("confidence", Some(confidence.to_string())),
                    ("evidence_strength", Some(strength.to_string())),
                    ("scope", scope),
                    ("study_id", study_id),
                    ("participant_id", participant_id),
                    ("excerpt", excerpt),
                    ("consent_allows_quote", consent_allows_quote.then(|| true.to_string())),
                ];
                add(
                    Kind::Evidence,
                    fields.into_iter().chain(source_ref.into_iter().map(|it| ("source_refs", Some(it)))),
                )
            }
            Self::AddAssumption { statement, risk, importance, status } => add(
                Kind::Assumption,
                [
                    ("statement", Some(statement)),
                    ("risk", Some(risk.to_string())),
                    ("importance", Some(importance.to_string())),
                    ("status", status.map(|status| status.to_string())),
                ],
            ),
            Self::Assumption { id, status, evidence_id, experiment_id, note } => {
                Change::Assumption { id, status, evidence_ids: evidence_id, experiment_ids: experiment_id, note }
            }
            Self::Update { id, fields: UpdateFields(given) } => Change::Update { id, draft: given.draft(context)? },
            Self::Supersede { id, by, because } => Change::Supersede { id, by, because },
            Self::Retire { id, reason } => Change::Retire { id, reason },
        })
    }
}

fn add(kind: Kind, fields: impl IntoIterator<Item = (&'static str, Option<String>)>) -> Change {
    let flags = fields.into_iter().filter_map(|(name, value)| Some((name.into(), value?))).collect();
    Change::Add { kind, draft: Draft { flags, ..Draft::default() } }
}
