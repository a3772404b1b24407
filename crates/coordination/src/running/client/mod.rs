//! The program that works on a task: how it is started, and what its output says.

mod allowed;
mod equipment;
mod listener;
mod presets;
#[cfg(test)]
mod tests;

use std::env;
use std::path::Path;

use project_state_base::{Code, Error, Result};
use project_state_storage::disk::{Access, Folder, is_on_path};

use self::equipment::Needs;
pub(super) use self::listener::{Account, Listener, Trouble};
use self::presets::Preset;
use crate::model::Cost;

/// What `run` starts for each attempt.
#[derive(Debug, Clone)]
pub enum Client {
    /// This program with these arguments. It gets the work order on standard input.
    Command(Vec<String>),
    /// A client that we know, with the user's flags after ours.
    Preset(&'static Preset, Vec<String>),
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

impl Client {
    /// The names that [`Client::preset`] knows.
    pub const PRESETS: [&'static str; presets::TABLE.len()] = presets::names();

    /// The client of that name, if we know it.
    pub fn preset(name: &str, more_flags: Vec<String>) -> Option<Self> {
        presets::TABLE.iter().find(|preset| preset.name == name).map(|preset| Self::Preset(preset, more_flags))
    }

    /// The same with its program found from `folder`, since each agent works in another. Fails if there is none.
    pub(super) fn found_from(&self, folder: &Path) -> Result<Self> {
        let missing = |program: &str, next_step: &str| {
            Error::new(Code::AgentUnusable, format!("the agent `{program}` was not found"), next_step)
        };
        let words = match self {
            Self::Preset(preset, _) if is_on_path(preset.program) => return Ok(self.clone()),
            Self::Preset(preset, _) => return Err(missing(preset.program, preset.how_to_install)),
            Self::Command(words) => words,
        };
        let (program, arguments) = words.split_first().ok_or_else(|| Error::internal("an agent without a program"))?;
        let path = program.contains('/').then(|| folder.join(program));
        if !path.as_ref().map_or_else(|| is_on_path(program), |path| path.is_file()) {
            return Err(missing(program, "install it, or give its path after `--`"));
        }
        let program = path.map_or_else(|| program.clone(), |path| path.to_string_lossy().into_owned());
        Ok(Self::Command([program].into_iter().chain(arguments.iter().cloned()).collect()))
    }

    /// It writes nothing unless `assignment.scratch` exists, which it does not for `--dry-run`.
    pub(super) fn invocation(&self, assignment: &Assignment<'_>) -> Result<Invocation> {
        let input = assignment.order.into();
        let (preset, more_flags) = match self {
            Self::Command(words) => return Ok(Invocation { words: words.clone(), variables: Vec::new(), input }),
            Self::Preset(preset, more_flags) => (preset, more_flags),
        };
        let our_program =
            env::current_exe().map_err(|cause| Error::internal(format!("our own program was not found: {cause}")))?;
        let folder = Folder::new(assignment.scratch, preset.name);
        let equipment = (preset.equipment)(&Needs {
            server_program: &our_program.to_string_lossy(),
            root: &assignment.root.to_string_lossy(),
            server_variables: &server_variables(assignment),
            tests: &allowed::commands_in(assignment.tests),
            file: &folder.path(SERVER_FILE).to_string_lossy(),
            budget: assignment.budget,
        });
        if let Some(content) = equipment.file.filter(|_| assignment.scratch.is_dir()) {
            folder.replace(SERVER_FILE, content.to_string().as_bytes(), Access::Private)?;
        }
        Ok(Invocation { words: preset.words(equipment.flags, more_flags), variables: equipment.variables, input })
    }

    pub(super) fn listener(&self) -> Listener {
        match self {
            Self::Command(_) => Listener::default(),
            Self::Preset(preset, _) => Listener::of(&preset.dialect),
        }
    }

    /// Whether its attempts have a cost that `--max-cost` could add up.
    pub(super) fn reports_cost(&self) -> bool {
        matches!(self, Self::Preset(preset, _) if preset.dialect.cost.is_some())
    }
}

const SERVER_FILE: &str = "mcp.json";

/// The names of the variables that lead our server to this run's store and claim, libpq's among them.
fn server_variables(assignment: &Assignment<'_>) -> Vec<String> {
    let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(|name| {
        let is_plain = name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
        is_plain && (name.starts_with("PROJECT_STATE_") || name.starts_with("PG"))
    });
    let mut names: Vec<String> = assignment.variables.iter().map(|&(name, _)| name.into()).chain(inherited).collect();
    names.sort();
    names.dedup();
    names
}
