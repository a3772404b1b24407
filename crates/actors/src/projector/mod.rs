//! The projector: the actor that turns ledgers into runs, and answers from them.

mod answer;
mod build;
mod history;
mod reconcile;
mod views;

use std::ops::ControlFlow;
use std::sync::Arc;

use kameo::actor::ActorRef;
use project_state_base::{Error, Provenance, Result};
use project_state_projector::observations::{Observation, Report};
use project_state_projector::require_map;
use project_state_promoter::Latest;
use project_state_storage::seal::Sealed;

pub(crate) use self::answer::{Draw, Look};
pub(crate) use self::history::{AskAt, Compare};
use crate::Project;
use crate::bus::BusHandle;
use crate::call::Call;
use crate::promoter::Promoter;
use crate::reader::{Hashing, Reader};
use crate::stateless::stateless_actor;

pub(crate) struct Projector {
    pub(crate) project: Arc<Project>,
    pub(crate) reader: ActorRef<Reader>,
    pub(crate) promoter: ActorRef<Promoter>,
    pub(crate) bus: BusHandle,
}

stateless_actor!(Projector);

/// What was found on disk, before anything is made of it.
struct Sighting {
    provenance: Provenance,
    latest: Result<Latest>,
}

/// The ledgers and `latest.json`, side by side.
struct Survey {
    provenance: Provenance,
    latest: Latest,
}

impl Survey {
    /// `latest.json` if it is fresh, or else the survey again.
    fn fresh(self) -> ControlFlow<Sealed, Self> {
        let Self { provenance, latest } = self;
        latest.into_fresh(&provenance).map_continue(|latest| Self { provenance, latest })
    }

    fn staleness(&self) -> Error {
        self.latest.staleness(&self.provenance)
    }
}

impl Projector {
    /// The hashes of the ledgers, and meanwhile the judgement of `latest.json`.
    async fn look(&self, call: &Call, ledgers: Hashing) -> Result<Sighting> {
        let latest = self.judge_latest(call);
        Ok(Sighting { provenance: ledgers.finish().await?, latest })
    }

    fn judge_latest(&self, call: &Call) -> Result<Latest> {
        call.stage("verify").finish(self.project.store.latest())
    }

    /// Fails on a missing map, and on tampering unless this is the command that recovers from it.
    async fn survey(&self, call: &Call, Sighting { provenance, latest }: Sighting, recovers: bool) -> Result<Survey> {
        if let Err(missing) = require_map(&provenance) {
            // A folder that nothing marks as a project is not ours to write in.
            let observation = Observation::missing_map(&missing);
            return Err(if self.project.is_marked { self.report(call, observation, missing).await } else { missing });
        }
        let latest = latest?;
        match &latest {
            Latest::Tampered(tampering) if !recovers => {
                let error = tampering.error.clone();
                return Err(self.report(call, Observation::hmac_failure(&error), error).await);
            }
            Latest::Foreign(foreign) => call.notify(foreign.code, foreign.in_full()),
            _ => {}
        }
        Ok(Survey { provenance, latest })
    }

    async fn report(&self, call: &Call, observation: Observation, error: Error) -> Error {
        self.bus.publish(call, Report::of_incident(observation)).await;
        error
    }
}
