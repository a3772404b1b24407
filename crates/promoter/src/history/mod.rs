//! The pipeline's state, as a pure fold over its events.

use project_state_base::{ClaimId, Code, Digest, Error, Result, RunId};
use project_state_events::{
    EvidenceKept, LedgersRead, PipelineEvent, Promoted, PromotionRequested, ReconcileFailed, ReconcileRequested,
    RunProjected, RunsPruned,
};
use project_state_storage::journal::Aggregate;
use project_state_storage::key::Fingerprint;
use project_state_storage::seal::Header;
use serde::{Deserialize, Serialize};

/// The newest runs are kept whatever became of them, as another process may be about to use one.
const NEWEST_KEPT: usize = 3;

/// A run that is still on disk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) projected: RunProjected,
    pub(crate) is_promoted: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunHistory {
    /// Oldest first.
    pub(crate) runs: Vec<Run>,
    /// Those that no promotion has overtaken, oldest first.
    requests: Vec<PromotionRequested>,
    pub(crate) last_promotion: Option<Promoted>,
    /// The failures of the ledgers that failed last, until a run is built.
    failures: Vec<ReconcileFailed>,
}

/// What a run must match to be promotable.
#[derive(Debug, Clone)]
pub(crate) struct Present {
    pub(crate) provenance: Digest,
    pub(crate) key: Fingerprint,
    pub(crate) next_generation: u64,
}

/// Which pending request to take.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Selector {
    /// The newest.
    Newest,
    /// The newest under this claim.
    Claim(ClaimId),
    /// The newest for this run.
    Run(RunId),
    /// This very one.
    Request(PromotionRequested),
}

#[derive(Debug, Clone)]
pub(crate) enum Command {
    /// Runs that are no longer `on_disk` are forgotten.
    RecordRun {
        request: ReconcileRequested,
        ledgers: LedgersRead,
        run: RunProjected,
        requested: PromotionRequested,
        on_disk: Vec<RunId>,
        keep_generations: usize,
    },
    RequestPromotion(PromotionRequested),
    RecordFailure(ReconcileFailed),
    RecordPromotion {
        promoted: Promoted,
        evidence: Option<EvidenceKept>,
        keep_generations: usize,
    },
}

impl RunHistory {
    /// One more than the higher of the verified `latest` and the last journalled promotion.
    pub(crate) fn next_generation(&self, latest: Option<&Header>) -> u64 {
        self.promoted_generation().max(latest.map_or(0, |latest| latest.generation)).saturating_add(1)
    }

    /// Whether `latest` got into place without this journal hearing of it.
    pub(crate) fn lacks(&self, latest: &Header) -> bool {
        latest.generation > self.promoted_generation()
    }

    /// The run that `header` is a copy of.
    pub(crate) fn run_of(&self, header: &Header) -> Option<RunId> {
        // Two builds of the same content in one second are the same bytes.
        let same = self.runs.iter().filter(|run| run.projected.signature == header.signature);
        same.max_by_key(|run| run.is_promoted).map(|run| run.projected.run_id)
    }

    pub(crate) fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    /// The newest selected request whose run is promotable; or why there is none.
    pub(crate) fn pending(&self, selector: Selector, present: &Present) -> Result<(&Run, PromotionRequested), String> {
        let selected = self.requests.iter().rev().filter(|request| match selector {
            Selector::Newest => true,
            Selector::Claim(claim) => request.claim_uuid == Some(claim),
            Selector::Run(run) => request.run_id == run,
            Selector::Request(wanted) => **request == wanted,
        });
        let mut first_obstacle = None;
        for (run, request) in selected.filter_map(|request| Some((self.run(request.run_id)?, *request))) {
            match run.obstacle(present) {
                None => return Ok((run, request)),
                Some(obstacle) => {
                    first_obstacle.get_or_insert_with(|| format!("{obstacle} since run {}", request.run_id))
                }
            };
        }
        Err(first_obstacle.unwrap_or_else(|| "no such request is pending".into()))
    }

    pub(crate) fn has_run(&self, id: RunId) -> bool {
        self.run(id).is_some()
    }

    fn run(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.projected.run_id == id)
    }

    fn promoted_generation(&self) -> u64 {
        self.last_promotion.as_ref().map_or(0, |promoted| promoted.projection_generation)
    }

    /// `events`, and then the pruning that they make due.
    fn with_pruning(
        &self,
        mut events: Vec<PipelineEvent>,
        keep_generations: usize,
        is_gone: impl Fn(RunId) -> bool,
    ) -> Vec<PipelineEvent> {
        let mut after = self.clone();
        events.iter().for_each(|event| after.evolve(event));
        let mut promoted_seen = 0;
        let mut run_ids = Vec::new();
        for (age, run) in after.runs.iter().rev().enumerate() {
            promoted_seen += usize::from(run.is_promoted);
            let is_kept = age < NEWEST_KEPT || run.is_promoted && promoted_seen <= keep_generations;
            if !is_kept || is_gone(run.projected.run_id) {
                run_ids.insert(0, run.projected.run_id);
            }
        }
        events.extend((!run_ids.is_empty()).then_some(PipelineEvent::RunsPruned(RunsPruned { run_ids })));
        events
    }
}

impl Run {
    fn obstacle(&self, present: &Present) -> Option<&'static str> {
        let run = &self.projected;
        if run.provenance != present.provenance {
            Some("the ledgers have changed")
        } else if run.key_fingerprint != present.key {
            Some("the signing key has changed")
        } else if run.projection_generation != present.next_generation {
            Some("another run has been promoted")
        } else {
            None
        }
    }
}

impl Aggregate for RunHistory {
    const STREAM: &'static str = "pipeline";
    const FOLD_VERSION: u32 = 2;
    type Command = Command;
    type Event = PipelineEvent;

    fn decide(&self, command: &Command) -> Result<Vec<PipelineEvent>> {
        match command {
            Command::RecordRun { request, ledgers, run, requested, on_disk, keep_generations } => {
                let events = vec![
                    PipelineEvent::ReconcileRequested(*request),
                    PipelineEvent::LedgersRead(ledgers.clone()),
                    PipelineEvent::RunProjected(run.clone()),
                    PipelineEvent::PromotionRequested(*requested),
                ];
                Ok(self.with_pruning(events, *keep_generations, |run| !on_disk.contains(&run)))
            }
            Command::RequestPromotion(request) if self.requests.last() == Some(request) => Ok(Vec::new()),
            Command::RequestPromotion(request) => match self.run(request.run_id) {
                Some(_) => Ok(vec![PipelineEvent::PromotionRequested(*request)]),
                None => Err(Error::new(Code::Busy, "the run was pruned by another process", "try again")),
            },
            Command::RecordFailure(failed) => {
                let is_known = self.failures.iter().any(|it| it.ledgers == failed.ledgers && it.code == failed.code);
                Ok(Vec::from_iter((!is_known).then(|| PipelineEvent::ReconcileFailed(failed.clone()))))
            }
            Command::RecordPromotion { promoted, evidence, keep_generations } => {
                if promoted.projection_generation <= self.promoted_generation() {
                    return Err(Error::internal("a promotion would reuse or lower a generation"));
                }
                let evidence = evidence.clone().map(PipelineEvent::EvidenceKept);
                let events = evidence.into_iter().chain([PipelineEvent::Promoted(promoted.clone())]).collect();
                Ok(self.with_pruning(events, *keep_generations, |_| false))
            }
        }
    }

    fn evolve(&mut self, event: &PipelineEvent) {
        match event {
            PipelineEvent::RunProjected(run) => {
                self.runs.push(Run { projected: run.clone(), is_promoted: false });
                self.failures.clear();
            }
            PipelineEvent::ReconcileFailed(failed) => {
                self.failures.retain(|earlier| earlier.ledgers == failed.ledgers);
                self.failures.push(failed.clone());
            }
            PipelineEvent::PromotionRequested(request) => {
                self.requests.retain(|earlier| earlier != request);
                self.requests.push(*request);
            }
            PipelineEvent::Promoted(promoted) => {
                for run in &mut self.runs {
                    run.is_promoted |= promoted.run_id == Some(run.projected.run_id);
                }
                self.last_promotion = Some(promoted.clone());
            }
            PipelineEvent::RunsPruned(pruned) => {
                self.runs.retain(|run| !pruned.run_ids.contains(&run.projected.run_id))
            }
            PipelineEvent::ReconcileRequested(_) | PipelineEvent::LedgersRead(_) | PipelineEvent::EvidenceKept(_) => {}
        }
        let generation = self.promoted_generation();
        let ahead = self.runs.iter().map(|run| &run.projected).filter(|run| run.projection_generation > generation);
        self.requests.retain(|request| ahead.clone().any(|run| run.run_id == request.run_id));
    }
}

#[cfg(test)]
mod tests;
