//! Questions about generations that were promoted earlier. They need no ledger.

use kameo::message::{Context, Message};
use project_state_base::{Code, Result};
use project_state_projector::View;
use project_state_projector::diff::Diff;
use project_state_projector::query::Answer;
use project_state_promoter::Generation;
use project_state_workspace::caches;

use super::Projector;
use crate::call::{Call, Traced};
use crate::messages::Ask;

/// Answer from this generation.
pub(crate) struct AskAt(pub(crate) Ask, pub(crate) u64);

/// Compare two generations.
pub(crate) struct Compare {
    pub(crate) from: Option<u64>,
    pub(crate) to: Option<u64>,
}

impl Message<Traced<AskAt>> for Projector {
    type Reply = Result<Answer>;

    async fn handle(
        &mut self,
        Traced(call, AskAt(ask, generation)): Traced<AskAt>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let stage = call.stage("query");
        stage.record("op", ask.query.op());
        stage.record("answered_from", "history");
        let answer = self.generation(&stage, generation).and_then(|view| ask.answer(&stage, &view));
        stage.finish(answer.map(|answer| Answer { at_generation: Some(generation), ..answer }))
    }
}

impl Message<Traced<Compare>> for Projector {
    type Reply = Result<Diff>;

    async fn handle(
        &mut self,
        Traced(call, Compare { from, to }): Traced<Compare>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let (from, to) = self.project.runs.generation_pair(from, to)?;
        Diff::between((from, &self.generation(&call, from)?), (to, &self.generation(&call, to)?))
    }
}

impl Projector {
    fn generation(&self, call: &Call, generation: u64) -> Result<View> {
        match self.project.runs.generation(generation)? {
            Generation::Sealed(sealed) => caches::view(self.project.runs.cache().as_ref(), *sealed),
            Generation::Intact(text) => {
                let message = format!(
                    "generation {generation} was signed with an earlier key; only its content hash was checked"
                );
                call.notices.add(Code::ProjectionForeign, message);
                View::read(&text)
            }
        }
    }
}
