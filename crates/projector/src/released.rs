//! The paths that this crate has released for what now lives in `project-state-ledgers`.
#![allow(missing_docs, reason = "each item is documented where it lives")]

use project_state_base::{Provenance, Result};
use project_state_ledgers::observations::Reported;
use project_state_ledgers::{Catalog, Layout};
pub use project_state_ledgers::{Parsed, ParsedLedgers, Source, Sources, from_yaml, provenance, to_yaml};

use crate::draft::Draft;
use crate::model::Projection;

pub mod caller {
    use project_state_ledgers::Source;
    pub use project_state_ledgers::caller::INPUTS_PATH;

    pub fn paths_behind(inputs: &Source, view: &crate::View) -> Vec<String> {
        project_state_ledgers::caller::paths_behind(inputs, &view.sources().unwrap_or_default())
    }
}

pub mod claim {
    pub use project_state_ledgers::claim::{FOLDER, LedgerClaim as Claim, PINNED_LEDGER, file_name};
}

pub mod observations {
    pub use project_state_ledgers::observations::{ACTIVE_PATH, Batch, Event, FOLDER, Observation, Report, Reporter};

    pub use crate::model::{HotSubject, LastSevenDays, ObservationsSummary, OpenObservation};
}

#[doc(hidden)]
impl Draft {
    pub fn project(sources: &Sources, earlier: &dyn ParsedLedgers) -> Result<Self> {
        let catalog = Catalog::standard();
        Self::link(catalog.layout(sources).parse(sources, earlier)?, &catalog)
    }

    pub fn finish(self, active: Option<&Source>) -> Projection {
        self.with_observations(active.map(Reported::read))
    }
}

fn default_layout() -> Layout {
    Catalog::standard().layout(&Sources::default())
}

pub fn source_folders() -> Vec<&'static str> {
    vec![
        ".beads",
        ".design-ledger/entity-lifecycle",
        ".design-ledger/skeletons",
        observations::FOLDER,
        ".taskmaster/tasks",
        ".wiring",
        "progress",
    ]
}

pub fn is_source(path: &str) -> bool {
    default_layout().is_source(path)
}

pub fn most_bytes(path: &str) -> u64 {
    default_layout().most_bytes(path)
}

pub fn describes_nothing(ledgers: &Provenance) -> bool {
    !default_layout().inventory(ledgers.sources.clone()).has_ledgers
}

pub fn require_map(ledgers: &Provenance) -> Result<()> {
    default_layout().inventory(ledgers.sources.clone()).require_enough()
}

/// Parses the file, since that is when its limits are checked.
pub fn require_within_limits(path: &str, bytes: &[u8]) -> Result<()> {
    match default_layout().parse_file(&Source::new(path, bytes)) {
        Err(error) if error.message.contains("the limit of") => Err(error),
        _ => Ok(()),
    }
}
