//! One start of the program: it opens projects, starts their actors, and gives each command its context.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use project_state_actors::Pipeline;
use project_state_base::{Error, Notice, Result};
use project_state_workspace::Project;
use tokio::runtime::{Builder, Runtime};

use crate::console::Console;
use crate::context::{Context, FrontEnd};
use crate::globals::Globals;

pub(crate) struct Launch {
    pub(crate) console: Console,
    pub(crate) runtime: Runtime,
    /// The first word of the command that was typed.
    command: &'static str,
    globals: Globals,
    shows_progress: bool,
}

impl Launch {
    pub(crate) fn new(command: &'static str, globals: Globals, console: Console, shows_progress: bool) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
        Ok(Self { console, runtime, command, globals, shows_progress })
    }

    /// The actors of the project that the command line names, or else of the one around the working directory.
    pub(crate) fn open(&self) -> Result<Pipeline> {
        self.open_from(Path::new("."))
    }

    /// The same for a caller whose working directory is not ours.
    pub(crate) fn open_from(&self, working_directory: &Path) -> Result<Pipeline> {
        let pipeline = self.start(Project::open(self.globals.project_root.as_deref(), working_directory)?);
        if self.shows_progress {
            self.console.progress.follow(pipeline.progress());
        }
        Ok(pipeline)
    }

    pub(crate) fn start(&self, (mut project, notices): (Project, Vec<Notice>)) -> Pipeline {
        self.console.warn(notices);
        project.allows_sensitive = self.globals.allow_sensitive;
        let _on_the_runtime = self.runtime.enter();
        Pipeline::start(project.with_store(self.globals.store.clone()).with_trunk(self.globals.trunk.clone()))
    }

    /// Does `work` as the command that was typed, and shows its notices.
    pub(crate) fn run<T>(&self, pipeline: &Pipeline, work: impl FnOnce(&Context<'_>) -> Result<T>) -> Result<T> {
        let (outcome, notices) = self.trace(self.command, pipeline, FrontEnd::CommandLine(self.console), work);
        self.console.warn(notices);
        outcome
    }

    /// Does `work` as one traced command. A panic fails only that, so that a server goes on.
    pub(crate) fn trace<T>(
        &self,
        command: &'static str,
        pipeline: &Pipeline,
        front_end: FrontEnd,
        work: impl FnOnce(&Context<'_>) -> Result<T>,
    ) -> (Result<T>, Vec<Notice>) {
        let (call, project) = (pipeline.begin(command), &*pipeline.project);
        let context = Context { project, pipeline, call: &call, front_end, runtime: &self.runtime };
        let outcome = catch_unwind(AssertUnwindSafe(|| project.require_root().and_then(|()| work(&context))));
        let notices = call.notices.take();
        (call.finish(outcome.unwrap_or_else(|_| Err(Error::internal("the command panicked")))), notices)
    }

    /// An observer that is stuck on a disk must not keep the process alive.
    pub(crate) fn end(self) {
        self.runtime.shutdown_background();
    }
}
