//! Getting a promotable run: reusing one, or building one.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use project_state_base::{Code, Result};
use project_state_events::{LedgersRead, PromotionRequested};
use project_state_projector::model::Finding;
use project_state_projector::observations::{Observation, Report};
use project_state_projector::{Draft, Index, Sources};
use project_state_promoter::{Builder, Latest, StoredRun};
use project_state_storage::seal::Sealed;

use super::views::{self, Parses};
use super::{Projector, Sighting, Survey};
use crate::Reconcile;
use crate::call::{Call, blocking, undelivered};
use crate::claims::HeldClaim;
use crate::reader::{ReadLedgers, ReadObservations};

const FINDINGS_SHOWN: usize = 10;

pub(super) enum Secured {
    /// `latest.json` needs no run.
    Fresh(Box<Sealed>),
    Run(Box<RequestedRun>),
}

/// A promotable run whose promotion has been asked for.
pub(super) struct RequestedRun {
    pub(super) run: StoredRun,
    pub(super) request_path: Option<String>,
    /// Set if the run is new.
    pub(super) built: Option<Built>,
}

pub(super) struct Built {
    pub(super) index: Index,
    pub(super) observations_emitted: usize,
}

impl Survey {
    /// Stops at `latest.json` if it is all that `job` needs.
    fn settle(self, job: &Reconcile) -> ControlFlow<Sealed, Self> {
        if job.request.force { Continue(self) } else { self.fresh() }
    }
}

impl Projector {
    /// Makes sure that `latest.json` is fresh or that a request for a fresh run is pending.
    pub(super) async fn secure(&self, call: &Call, survey: Survey, job: &Reconcile, wait: Duration) -> Result<Secured> {
        let mut survey = match survey.settle(job) {
            Break(latest) => return Ok(Secured::Fresh(latest.into())),
            Continue(survey) => survey,
        };
        let store = self.project.store.clone();
        let builder = call.stage("lock").finish(blocking(move || store.builder(wait)).await)?;

        // Another process may have done our work since the survey. Building again would report
        // its findings again, and so make its run stale.
        let sources = self.reader.ask(call.with(ReadLedgers)).await.map_err(undelivered)?;
        let mut reusable = None;
        if !job.request.force {
            let provenance = sources.provenance();
            // The runs before `latest.json`: a promotion moves a projection from one to the other.
            reusable = self.project.store.promotable_run(&provenance, survey.latest.header())?;
            survey =
                match self.survey(call, Sighting { provenance, latest: self.judge_latest(call) }, false).await?.fresh()
                {
                    Break(latest) => return Ok(Secured::Fresh(latest.into())),
                    Continue(survey) => survey,
                };
        }

        let claim = HeldClaim::of(&self.project, job);
        let (run, built) = match reusable {
            Some(run) => {
                claim.iter().try_for_each(HeldClaim::check)?;
                let request = PromotionRequested { run_id: run.id, claim_uuid: job.request.claim_uuid };
                builder.request(request, call.trace_id)?;
                (run, None)
            }
            None => {
                self.build(call, &builder, sources, &survey.latest, job).await.map(|(run, built)| (run, Some(built)))?
            }
        };
        let request_path = claim.map(|claim| claim.write_request(&run)).transpose()?;
        Ok(Secured::Run(Box::new(RequestedRun { run, request_path, built })))
    }

    /// The order matters. `active.yaml` is a source and the observer writes it, so it is read
    /// last; that is what makes a run fresh whatever it found.
    async fn build(
        &self,
        call: &Call,
        builder: &Builder,
        sources: Arc<Sources>,
        latest: &Latest,
        job: &Reconcile,
    ) -> Result<(StoredRun, Built)> {
        let cache = builder.cache();
        let draft = project(call, sources, Parses { cache: cache.clone(), may_reuse: !job.request.force }).await?;
        let report = Report::of_run(draft.findings(), self.own_observations(call, latest));
        let observations_emitted = self.bus.publish(call, report).await;
        let active = self.reader.ask(call.with(ReadObservations)).await.map_err(undelivered)?;
        let projection = draft.finish(active.as_ref());
        announce(call, &projection.findings);

        let stage = call.stage("sign");
        let store = || {
            let (content, index) = Index::write(projection)?;
            views::keep(cache.as_ref(), content.id(), &index);
            let (run, projected) = builder.write(&content, latest.header())?;
            stage.record("run_id", run.id.to_string());
            stage.record("projection_id", projected.projection_id.to_string());
            stage.count("bytes", run.sealed.size());
            // The last moment to stop: once journalled, the run can be promoted.
            HeldClaim::of(&self.project, job).iter().try_for_each(HeldClaim::check)?;
            let ledgers = LedgersRead { sources: run.sealed.header().provenance().sources };
            builder.record(job.request, ledgers, projected, call.trace_id).map(|()| (run, index))
        };
        let stored = store();
        stage.finish(stored).map(|(run, index)| (run, Built { index, observations_emitted }))
    }

    fn own_observations(&self, call: &Call, latest: &Latest) -> impl Iterator<Item = Observation> + use<> {
        let (latency, limit) = (call.elapsed(), self.project.settings.slow_reconcile);
        let unverified = match latest {
            Latest::Foreign(why) => Some(Observation::hmac_failure(why).resolved("rebuilt under the current key")),
            Latest::Tampered(tampering) => {
                Some(Observation::hmac_failure(&tampering.error).resolved("rebuilt; the file is kept as evidence"))
            }
            Latest::Missing | Latest::Trusted(_) => None,
        };
        unverified.into_iter().chain((latency > limit).then(|| Observation::slow(latency, limit)))
    }
}

pub(super) async fn project(call: &Call, sources: Arc<Sources>, parses: Parses) -> Result<Draft> {
    let stage = call.stage("project");
    let draft = blocking(move || Draft::project(&sources, &parses)).await;
    if let Ok(draft) = &draft {
        stage.count("entities", draft.entity_count());
        stage.count("findings", draft.findings().len());
    }
    stage.finish(draft)
}

/// Whoever causes a build hears what it found.
pub(super) fn announce(call: &Call, findings: &[Finding]) {
    findings.iter().take(FINDINGS_SHOWN).for_each(|finding| call.notify(Code::Finding, finding));
    if let Some(more) = findings.len().checked_sub(FINDINGS_SHOWN).filter(|more| *more > 0) {
        call.notify(Code::Finding, format!("and {more} more; `project-state query findings` lists them all"));
    }
}
