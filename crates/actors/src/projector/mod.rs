//! The projector: the actor that turns ledgers into runs, and answers from them.

mod answer;
mod build;
mod history;

use std::sync::Arc;

use kameo::actor::ActorRef;
use project_state_workspace::Project;

pub(crate) use self::answer::{AskCurrent, Current, Judge, ViewSource};
pub(crate) use self::build::{Build, Built, ProjectInMemory, RunSource};
pub(crate) use self::history::{AskAt, Compare};
use crate::promoter::Promoter;
use crate::stateless::stateless_actor;

pub(crate) struct Projector {
    pub(crate) project: Arc<Project>,
    pub(crate) promoter: ActorRef<Promoter>,
}

stateless_actor!(Projector);
