//! From `LedgersRead` to `RunProjected` and `PromotionRequested`.

use std::sync::Arc;

use kameo::message::{Context, Message};
use project_state_base::{Code, Result};
use project_state_events::{LedgersRead, PromotionRequested, RunProjected};
use project_state_ledgers::model::Finding;
use project_state_ledgers::observations::{ACTIVE_PATH, Observation, Report, Reported};
use project_state_projector::model::Projection;
use project_state_projector::{Draft, Index, View};
use project_state_promoter::{Builder, Latest, StoredRun};
use project_state_workspace::{Ledgers, caches, read_observations};

use super::Projector;
use crate::call::{Call, Traced};
use crate::heartbeat;
use crate::messages::Reconcile;
use crate::promoter::{Accepted, Proposal};
use crate::runtime::{blocking, undelivered};

const FINDINGS_SHOWN: usize = 10;

/// Asks for a run to be proposed, under the build lock.
pub(crate) struct Build {
    pub(crate) source: RunSource,
    pub(crate) job: Reconcile,
    pub(crate) builder: Builder,
}

pub(crate) enum RunSource {
    /// The reader's event, with the bytes that it stands for and the projection that they are to replace.
    Ledgers { event: LedgersRead, ledgers: Ledgers, latest: Latest },
    /// A promotable run of the ledgers as they are, which makes building needless.
    Stored(StoredRun),
}

/// A run that the promoter has accepted.
pub(crate) struct Built {
    pub(crate) accepted: Accepted,
    /// Set if the run is new.
    pub(crate) index: Option<Index>,
    pub(crate) observations_emitted: usize,
}

/// Asks for a projection that is stored nowhere.
pub(crate) struct ProjectInMemory(pub(crate) Ledgers);

impl Message<Traced<Build>> for Projector {
    type Reply = Result<Built>;

    async fn handle(&mut self, Traced(call, build): Traced<Build>, _: &mut Context<Self, Self::Reply>) -> Self::Reply {
        let Some(claim) = build.job.claim(&self.project) else { return self.build(&call, build).await };
        tokio::select! {
            built = self.build(&call, build) => built,
            lapse = heartbeat::until_lapsed(&claim, &call, heartbeat::INTERVAL) => Err(lapse),
        }
    }
}

impl Message<Traced<ProjectInMemory>> for Projector {
    type Reply = Result<View>;

    async fn handle(
        &mut self,
        Traced(call, ProjectInMemory(ledgers)): Traced<ProjectInMemory>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let active = ledgers.sources.get(ACTIVE_PATH).map(Reported::read);
        let draft = self.draft(&call, ledgers, caches::ParseCache { cache: None, may_reuse: false }).await?;
        let projection = draft.with_observations(active);
        list_findings(&call, &projection.findings);
        View::of(projection)
    }
}

impl Projector {
    async fn build(&self, call: &Call, build: Build) -> Result<Built> {
        let Build { source, job, builder } = build;
        let (run, new_run, index, observations_emitted) = match source {
            RunSource::Stored(run) => (run, None, None, 0),
            RunSource::Ledgers { event, ledgers, latest } => {
                let parses = caches::ParseCache { cache: builder.cache(), may_reuse: !job.request.force };
                let draft = self.draft(call, ledgers, parses).await?;
                // `active.yaml` is a source and the observer writes it, so it is read after the
                // report. That is what makes a run fresh whatever it found.
                let emitted =
                    call.observe(Report::of_run(draft.findings(), self.own_observations(call, &latest))).await;
                let projection = draft.with_observations(self.reported(call));
                list_findings(call, &projection.findings);
                let (run, projected, index) = sign(call, projection, &builder, &latest)?;
                (run, Some((event, projected)), Some(index), emitted)
            }
        };
        let requested = PromotionRequested { run_id: run.id, claim_uuid: job.request.claim_uuid };
        let proposal = Proposal { new_run, requested, run, job, builder };
        let accepted = self.promoter.ask(call.with(proposal)).await.map_err(undelivered)?;
        Ok(Built { accepted, index, observations_emitted })
    }

    async fn draft(&self, call: &Call, ledgers: Ledgers, parses: caches::ParseCache) -> Result<Draft> {
        let stage = call.stage("project");
        let project = Arc::clone(&self.project);
        let draft = blocking(move || {
            let declarations = ledgers.layout.parse_inventoried(&ledgers.sources, &ledgers.inventory, &parses)?;
            Draft::link(declarations, &project.catalog)
        })
        .await;
        if let Ok(draft) = &draft {
            stage.count("entities", draft.entity_count());
            stage.count("findings", draft.findings().len());
        }
        stage.finish(draft)
    }

    /// What `active.yaml` says now. One that cannot be read counts as not there.
    fn reported(&self, call: &Call) -> Option<Reported> {
        let stage = call.stage("read");
        let active = read_observations(&self.project.root).unwrap_or_else(|error| {
            call.notices.add(Code::ObserverFailed, error);
            None
        });
        stage.count("sources", u8::from(active.is_some()));
        active.as_ref().map(Reported::read)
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

/// Signs `projection` as the generation after `latest`, and writes it under `runs/`.
fn sign(
    call: &Call,
    projection: Projection,
    builder: &Builder,
    latest: &Latest,
) -> Result<(StoredRun, RunProjected, Index)> {
    let stage = call.stage("sign");
    let signed = Index::write(projection).and_then(|(content, index)| {
        caches::keep_index(builder.cache().as_ref(), content.id(), &index);
        let (run, projected) = builder.write(&content, latest.header())?;
        stage.record("run_id", run.id.to_string());
        stage.record("projection_id", projected.projection_id.to_string());
        stage.count("bytes", run.sealed.size());
        Ok((run, projected, index))
    });
    stage.finish(signed)
}

/// Gives the first findings of a build to its caller, as notices.
fn list_findings(call: &Call, findings: &[Finding]) {
    findings.iter().take(FINDINGS_SHOWN).for_each(|finding| call.notices.add(Code::Finding, finding));
    if let Some(more) = findings.len().checked_sub(FINDINGS_SHOWN).filter(|more| *more > 0) {
        call.notices.add(Code::Finding, format!("and {more} more; `project-state query findings` lists them all"));
    }
}
