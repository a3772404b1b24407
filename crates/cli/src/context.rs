//! What a command has to work with.

use std::path::Path;

use project_state_actors::{Pipeline, Stage};
use project_state_base::{Code, Input, JsonBounds, Result, limits};
use project_state_coordination::{Caller, Purpose, Workplace};
use project_state_journey::JourneyService;
use project_state_projector::View;
use project_state_projector::query::FocusRequest;
use project_state_workspace::Project;
use serde::de::DeserializeOwned;
use tokio::runtime::Runtime;

use crate::console::Console;
use crate::input;

/// A pack of this many tokens fills about three of a tool's pages.
const PACK_CEILING_OF_TOOLS: usize = 18_000;

/// Who has asked.
pub(crate) enum FrontEnd {
    CommandLine(Console),
    /// Its standard input is the protocol's, so any JSON for the command came with the call.
    Tool {
        json: Option<String>,
    },
}

/// One command's project, actors and trace. Commands block: the actors run while one waits for them.
pub(crate) struct Context<'a> {
    pub(crate) project: &'a Project,
    pub(crate) pipeline: &'a Pipeline,
    pub(crate) call: &'a Stage,
    pub(crate) front_end: FrontEnd,
    pub(crate) runtime: &'a Runtime,
}

impl Context<'_> {
    pub(crate) fn wait<T>(&self, asking: impl Future<Output = T>) -> T {
        self.runtime.block_on(asking)
    }

    /// The projection of the ledgers as they are now, if there are any.
    pub(crate) fn view(&self) -> Result<Option<View>> {
        self.wait(self.pipeline.current(self.call))
    }

    /// Does `work` on the coordination store, which is open only meanwhile.
    pub(crate) fn coordinate<T>(&self, purpose: Purpose, work: impl Fn(&Workplace<'_>) -> Result<T>) -> Result<T> {
        // The client chose the server's folder, so even a read may be of the wrong store.
        if let Some(warning) = self.is_tool().then(|| self.project.private_store_warning()).flatten() {
            self.call.notices.add(warning.code, warning.message);
        }
        self.as_caller(|caller| caller.enter(purpose, work))
    }

    pub(crate) fn as_caller<T>(&self, work: impl FnOnce(&Caller<'_>) -> Result<T>) -> Result<T> {
        let stage = self.call.stage("coordinate");
        let read_plan = &|| self.wait(self.pipeline.current(&stage));
        let outcome =
            work(&Caller { project: self.project, notices: &stage.notices, trace_id: stage.trace_id, read_plan });
        stage.finish(outcome)
    }

    pub(crate) fn journey<T>(&self, work: impl FnOnce(JourneyService<'_>) -> Result<T>) -> Result<T> {
        let stage = self.call.stage("journey");
        stage.finish(work(JourneyService { root: &self.project.root, notices: &self.call.notices }))
    }

    pub(crate) fn is_tool(&self) -> bool {
        matches!(self.front_end, FrontEnd::Tool { .. })
    }

    /// The most tokens that a focus pack may have, unless the caller says otherwise.
    pub(crate) fn pack_ceiling(&self) -> usize {
        if self.is_tool() { PACK_CEILING_OF_TOOLS } else { FocusRequest::DEFAULT_CEILING }
    }

    /// The object in the file `path`, on standard input for `-`, or in the tool's call.
    pub(crate) fn json_object<T: DeserializeOwned>(&self, path: &Path) -> Result<T> {
        let (name, bytes) = match &self.front_end {
            FrontEnd::CommandLine(_) => input::read(path, limits::ARGUMENT_BYTES)?,
            FrontEnd::Tool { json } => ("the arguments".into(), json.as_deref().unwrap_or("{}").into()),
        };
        Input { name: &name, bytes: &bytes, code: Code::InputInvalid }.json_object(JsonBounds::ARGUMENT)
    }

    /// Whether there is JSON that no flag had to ask for.
    pub(crate) fn has_json(&self) -> bool {
        matches!(self.front_end, FrontEnd::Tool { json: Some(_) })
    }

    /// Takes our progress line off the terminal, for another program to write there.
    pub(crate) fn give_up_the_terminal(&self) {
        if let FrontEnd::CommandLine(console) = self.front_end {
            console.progress.end();
        }
    }
}
