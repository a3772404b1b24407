//! The number of assumptions with each status, now and at earlier revisions.

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use super::RecordView;
use crate::catalog::Catalog;
use crate::kinds::Kind;
use crate::rules;
use crate::shape::learning::{Assumption, AssumptionStatus};
use crate::state::State;

/// Snapshots grow with the journey, so a long one is sampled.
const MOST_SAMPLES: u64 = 50;

/// The assumption burn-down.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Burndown {
    /// The counts now.
    #[serde(flatten)]
    pub now: Tally,
    /// Every assumption, the riskiest first.
    pub assumptions: Vec<RecordView>,
    /// The counts at each revision that changed them.
    pub series: Vec<Tally>,
    /// The series looks at one revision in this many.
    pub series_step: u64,
}

/// How many assumptions had each status at a revision.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[allow(missing_docs, reason = "each count is named for its status")]
pub struct Tally {
    pub revision: u64,
    pub open_high_risk: usize,
    pub open_low_risk: usize,
    pub testing: usize,
    pub resolved: usize,
    pub falsified: usize,
}

impl Tally {
    fn of(catalog: &Catalog<'_>, revision: u64) -> Self {
        let assumptions = rules::counted_assumptions(catalog);
        let count = |status| assumptions.iter().filter(|it| it.status == status).count();
        Self {
            revision,
            open_high_risk: count(AssumptionStatus::OpenHighRisk),
            open_low_risk: count(AssumptionStatus::OpenLowRisk),
            testing: count(AssumptionStatus::Testing),
            resolved: count(AssumptionStatus::Resolved),
            falsified: count(AssumptionStatus::Falsified),
        }
    }
}

impl Burndown {
    /// `snapshot` gives an earlier revision, if it can be read.
    pub(crate) fn of(catalog: &Catalog<'_>, snapshot: impl Fn(u64) -> Option<State>) -> Result<Self> {
        let now = Tally::of(catalog, catalog.state.revision()?);
        let series_step = now.revision.div_ceil(MOST_SAMPLES);
        let sampled = (1..now.revision).step_by(series_step.try_into().unwrap_or(usize::MAX));
        let earlier = sampled.filter_map(|revision| Some(Tally::of(&Catalog::of(&snapshot(revision)?), revision)));
        let mut series: Vec<Tally> = earlier.chain([now]).collect();
        series.dedup_by(|later, earlier| Tally { revision: earlier.revision, ..*later } == *earlier);

        let mut entries: Vec<_> = catalog.of_kind(Kind::Assumption).collect();
        entries.sort_by_cached_key(|entry| {
            (rules::has_left_the_counts(catalog, *entry), entry.read::<Assumption>().map(|it| it.status))
        });
        let assumptions = entries.into_iter().map(|entry| RecordView::of(catalog, entry)).collect();
        Ok(Self { now, assumptions, series, series_step })
    }
}
