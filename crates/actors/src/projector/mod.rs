//! The projector: the actor that turns ledgers into runs, and answers from them.

mod answer;
mod build;
mod reconcile;

use std::sync::Arc;

use kameo::Actor;
use kameo::actor::ActorRef;
use project_state_events::pipeline::Provenance;
use project_state_events::seal::Sealed;
use project_state_events::{Error, Result};
use project_state_projector::observations::{Observation, Report};
use project_state_projector::{Sources, require_map};
use project_state_promoter::Latest;

pub(crate) use self::answer::{Current, Look};
use crate::Project;
use crate::bus::BusHandle;
use crate::call::Call;
use crate::promoter::Promoter;
use crate::reader::Reader;

#[derive(Actor)]
pub(crate) struct Projector {
    pub(crate) project: Arc<Project>,
    pub(crate) reader: ActorRef<Reader>,
    pub(crate) promoter: ActorRef<Promoter>,
    pub(crate) bus: BusHandle,
}

/// The ledgers and `latest.json`, side by side.
struct Survey {
    sources: Arc<Sources>,
    provenance: Provenance,
    latest: Latest,
}

impl Survey {
    fn fresh(&self) -> Option<&Sealed> {
        match &self.latest {
            Latest::Trusted(sealed) if sealed.header().provenance() == self.provenance => Some(sealed),
            _ => None,
        }
    }
}

impl Projector {
    /// Fails on a missing map, and on tampering unless this is the command that recovers from it.
    async fn survey(
        &self,
        call: &Call,
        sources: Arc<Sources>,
        earlier: Option<Latest>,
        recovers: bool,
    ) -> Result<Survey> {
        if let Err(missing) = require_map(&sources) {
            // A folder that nothing marks as a project is not ours to write in.
            let observation = Observation::missing_map(&missing);
            return Err(if self.project.is_marked { self.report(call, observation, missing).await } else { missing });
        }
        let stage = call.stage("verify");
        let latest = stage.finish(self.project.store.latest_since(earlier))?;
        match &latest {
            Latest::Tampered(tampering) if !recovers => {
                let error = tampering.error.clone();
                return Err(self.report(call, Observation::hmac_failure(&error), error).await);
            }
            Latest::Foreign(foreign) => call.notify(foreign.code, foreign.in_full()),
            _ => {}
        }
        Ok(Survey { provenance: sources.provenance(), sources, latest })
    }

    async fn report(&self, call: &Call, observation: Observation, error: Error) -> Error {
        self.bus.publish(call, Report::of_incident(observation)).await;
        error
    }
}
