//! The program that works on a task: how it is started, and what its output says.

use std::path::Path;
use std::time::Duration;

use project_state_base::text::on_one_line;
use project_state_base::{Code, Error, Result};
use project_state_storage::disk::is_on_path;

use crate::model::Cost;

/// What `run` starts for each attempt.
#[derive(Debug, Clone)]
pub enum Client {
    /// This program with these arguments. It gets the work order on standard input.
    Command(Vec<String>),
}

/// What one attempt's process needs to know.
pub(super) struct Assignment<'a> {
    pub(super) order: &'a str,
    /// The project's root in the agent's worktree.
    pub(super) root: &'a Path,
    /// A folder of this agent's own, outside its worktree, for files that its client is to read.
    pub(super) scratch: &'a Path,
    /// The commands that test the work, as they would be typed.
    pub(super) tests: &'a [String],
    /// Our own variables, which the process gets anyway, and which our MCP server needs too.
    pub(super) variables: &'a [(&'static str, String)],
    /// What is left of `--max-cost`.
    pub(super) budget: Option<Cost>,
}

pub(super) struct Invocation {
    pub(super) words: Vec<String>,
    pub(super) variables: Vec<(String, String)>,
    pub(super) input: Vec<u8>,
}

/// Follows one attempt's output.
#[derive(Default)]
pub(super) struct Listener {}

/// What a client said of its own run.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Account {
    pub(super) cost: Option<Cost>,
    pub(super) trouble: Option<Trouble>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Trouble {
    /// It failed, whatever its exit status says.
    Failed(String),
    /// It cannot work on any task, as when it is not signed in.
    Unusable(String),
    /// It may go on after so long, if it said.
    RateLimited(Option<Duration>),
}

impl Client {
    /// The same with its program found from `folder`, since each agent works in another. Fails if there is none.
    pub(super) fn found_from(&self, folder: &Path) -> Result<Self> {
        let Self::Command(words) = self;
        let (program, arguments) = words.split_first().ok_or_else(|| Error::internal("an agent without a program"))?;
        let path = program.contains('/').then(|| folder.join(program));
        if !path.as_ref().map_or_else(|| is_on_path(program), |path| path.is_file()) {
            let message = format!("the agent `{program}` was not found");
            return Err(Error::new(Code::AgentUnusable, message, "install it, or give its path after `--`"));
        }
        let program = path.map_or_else(|| program.clone(), |path| path.to_string_lossy().into_owned());
        Ok(Self::Command([program].into_iter().chain(arguments.iter().cloned()).collect()))
    }

    /// It writes nothing unless `assignment.scratch` exists, which it does not for `--dry-run`.
    pub(super) fn invocation(&self, assignment: &Assignment<'_>) -> Result<Invocation> {
        let Self::Command(words) = self;
        Ok(Invocation { words: words.clone(), variables: Vec::new(), input: assignment.order.into() })
    }

    pub(super) fn listener(&self) -> Listener {
        Listener::default()
    }

    /// Whether its attempts have a cost that `--max-cost` could add up.
    pub(super) fn reports_cost(&self) -> bool {
        false
    }
}

impl Listener {
    /// Takes one line of either stream, and gives what to show as the agent's activity, if the line says anything.
    pub(super) fn hear(&mut self, line: &str) -> Option<String> {
        Some(on_one_line(line)).filter(|line| !line.trim().is_empty())
    }

    /// `exit_code` is none if a signal or a limit ended the process.
    pub(super) fn account(self, _exit_code: Option<i32>) -> Account {
        Account::default()
    }
}
