//! One seat of a run. It takes one turn at a time, when the supervisor says so.

use std::sync::Arc;

use kameo::Actor;
use kameo::message::{Context, Message};
use project_state_base::{Error, Result};
use project_state_coordination::model::Cost;
use project_state_coordination::running::{self, News, Run, Seat, Summary, Tally, Told};
use project_state_workspace::Project;

use crate::call::Traced;
use crate::runtime::blocking;

#[derive(Actor)]
pub(crate) struct Worker {
    pub(crate) project: Arc<Project>,
    pub(crate) run: Arc<Run>,
    /// It is lent to a thread for each turn.
    pub(crate) seat: Arc<std::sync::Mutex<Seat>>,
}

pub(crate) struct TakeTurn {
    pub(crate) budget: Option<Cost>,
    pub(crate) tell: Box<dyn Fn(News) + Send>,
}

/// Asks how things stand on the trunk, which takes a worktree to tell.
pub(crate) struct Summarise(pub(crate) Tally, pub(crate) Option<Error>);

impl Worker {
    async fn in_seat<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Project, &Run, &mut Seat) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (project, run, seat) = (self.project.clone(), self.run.clone(), self.seat.clone());
        blocking(move || work(&project, &run, &mut *seat.lock().map_err(Error::internal)?)).await
    }
}

impl Message<Traced<TakeTurn>> for Worker {
    type Reply = Result<Told>;

    async fn handle(
        &mut self,
        Traced(call, TakeTurn { budget, tell }): Traced<TakeTurn>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.in_seat(move |project, run, seat| {
            let attempt = std::cell::OnceCell::new();
            let tell = |news: News| {
                match &news {
                    News::Started { task, .. } => {
                        attempt.get_or_init(|| call.stage("attempt")).record("task", task.clone())
                    }
                    News::Ended { run, .. } => {
                        attempt.get().into_iter().for_each(|stage| stage.record("outcome", run.outcome.as_str()))
                    }
                    _ => {}
                }
                tell(news);
            };
            call.as_caller(project, |caller| running::take_turn(caller, run, seat, budget, &tell))
        })
        .await
    }
}

impl Message<Traced<Summarise>> for Worker {
    type Reply = Result<Summary>;

    async fn handle(
        &mut self,
        Traced(call, Summarise(tally, stopped)): Traced<Summarise>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        self.in_seat(move |project, run, seat| {
            call.as_caller(project, |caller| running::summarise(caller, run, seat, tally, call.elapsed(), stopped))
        })
        .await
    }
}
