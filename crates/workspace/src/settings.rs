//! Settings: `PROJECT_STATE_*` variables, then `.project-state.yaml`, then defaults.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use project_state_base::checked::slug;
use project_state_base::{Code, Error, Notice, Place, Result, checked_text};
use project_state_ledgers::{Catalog, Choice, Source, from_yaml};
use project_state_postgres::Address;
use project_state_projector::query::Ignore;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::checkout::read_file;

pub(crate) const FILE: &str = Choice::FILES[0];
pub(crate) const OTHER_SPELLING: &str = Choice::FILES[1];
/// The variable that names a folder or a database as the coordination store.
pub const STORE_VARIABLE: &str = "PROJECT_STATE_STORE";

checked_text! {
    /// What a project is called in a database that holds many.
    ProjectName = slug;
}

/// A project's settings.
#[derive(Debug, Clone)]
pub struct Settings {
    /// How often `watch` looks when no file event arrives.
    pub freshness_window: Duration,
    /// A reconcile that takes longer is reported.
    pub slow_reconcile: Duration,
    pub(crate) keep_generations: usize,
    /// The project's name in a database.
    pub project: Option<ProjectName>,
    /// The folder of the coordination store.
    pub store: Option<String>,
    /// The branch where work ends up.
    pub trunk: Option<String>,
    /// After this many attempts that came to nothing, a task waits for a person.
    pub max_attempts: u32,
    /// What `land` runs.
    pub commands: Commands,
    /// Whether `land` squashes a task's commits, instead of merging them.
    pub squashes: bool,
    /// The folder for our own worktrees.
    pub worktrees: Option<String>,
    /// The files that need no test.
    pub affected_ignore: Ignore,
}

/// The commands in the settings. Only `land` and `run` run them, and only as the trunk has them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Commands {
    /// Proves a tree.
    pub test: Option<UserCommand>,
    /// Runs before the test.
    pub setup: Option<UserCommand>,
    /// Runs for each task that has landed.
    pub on_land: Option<UserCommand>,
}

/// A command as users write it.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a command for the shell, or a list of a program and its arguments")]
pub enum UserCommand {
    /// For `sh -c`.
    Script(String),
    /// A program and its arguments.
    Words(Vec<String>),
    /// YAML reads the programs `true` and `false` like this.
    Truth(bool),
}

impl UserCommand {
    /// The program and its arguments; none for a blank command.
    pub fn words(&self) -> Option<Vec<String>> {
        match self {
            Self::Script(script) => (!script.trim().is_empty()).then(|| vec!["sh".into(), "-c".into(), script.clone()]),
            Self::Words(words) => (!words.is_empty()).then(|| words.clone()),
            Self::Truth(truth) => Some(vec![truth.to_string()]),
        }
    }
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum MergeStyle {
    Merge,
    Squash,
}

/// The settings file. The manual's table of its keys is made from these comments.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(expecting = "a map of settings")]
pub struct Written {
    /// The command that work must pass in order to land: a script for `sh -c`, or a list of a program and its arguments
    /// [default: the command that tests all packages]
    test: Option<UserCommand>,
    /// A command that runs before each test and each agent in one of our worktrees, such as `npm ci`
    setup: Option<UserCommand>,
    /// A command that runs for each task that has landed, with its URI in `PROJECT_STATE_TASK`
    on_land: Option<UserCommand>,
    /// `merge`, or `squash` for a linear history [default: merge]
    merge: Option<MergeStyle>,
    /// The folder for our worktrees [default: `REPOSITORY.worktrees`, beside the repository]
    worktrees: Option<String>,
    /// The branch where work ends up, such as `main` or `origin/main` [default: the main worktree's] [env: PROJECT_STATE_TRUNK]
    trunk: Option<String>,
    /// After so many attempts that came to nothing, a task waits for a person; 0 for no limit [default: 3]
    /// [env: PROJECT_STATE_MAX_ATTEMPTS]
    max_attempts: Option<u32>,
    /// The project's name in a database [env: PROJECT_STATE_PROJECT]
    #[schemars(with = "Option<String>")]
    project: Option<ProjectName>,
    /// The folder where all agents keep tasks, claims and checkpoints [default: in git's folder] [env: PROJECT_STATE_STORE]
    store: Option<String>,
    /// Files, folders and globs whose changes need no test
    affected_ignore: Option<Vec<String>>,
    /// Whether prose and plans need no test [default: true]
    affected_ignore_defaults: Option<bool>,
    /// How often, in seconds, `watch` hashes the files when no event arrives. Age alone never makes a projection stale
    /// [default: 60] [env: PROJECT_STATE_FRESHNESS_WINDOW_S]
    freshness_window_s: Option<f64>,
    /// A reconcile that takes more seconds is reported as an observation [default: 5] [env: PROJECT_STATE_SLOW_RECONCILE_S]
    slow_reconcile_s: Option<f64>,
    /// How many promoted runs are kept, beside the newest three runs [default: 20] [env: PROJECT_STATE_KEEP_GENERATIONS]
    keep_generations: Option<usize>,
    #[serde(flatten)]
    choice: Choice,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// Without one of these, work would land untested or on another branch, or be handed out twice.
const NOT_TO_BE_MISSED: [&str; 5] = ["test", "setup", "trunk", "store", "project"];

impl Settings {
    pub(crate) fn load(root: &Path, catalog: &Catalog) -> Result<(Self, Vec<Notice>)> {
        let path = if root.join(OTHER_SPELLING).exists() && !root.join(FILE).exists() { OTHER_SPELLING } else { FILE };
        Self::parse(path, read_file(root, path), catalog)
    }

    pub(crate) fn parse(path: &str, file: Result<Option<Source>>, catalog: &Catalog) -> Result<(Self, Vec<Notice>)> {
        let written = file
            .and_then(|file| file.map(|file| from_yaml::<Option<Written>>(&file)).transpose())
            .map_err(|error| Error { code: Code::SettingInvalid, ..error })?
            .flatten()
            .unwrap_or_default();
        if let Some((cause, next_step)) = written.choice.fault(&catalog.setting_names()) {
            return Err(Error::new(Code::SettingInvalid, cause, next_step).at(Place::file(path)));
        }
        for key in written.unknown.keys() {
            if let Some(meant) = NOT_TO_BE_MISSED.iter().find(|it| strsim::osa_distance(it, &key.to_lowercase()) <= 1) {
                let error =
                    Error::new(Code::SettingInvalid, format!("`{key}` is not a setting"), format!("write `{meant}`"));
                return Err(error.at(Place::file(path)));
            }
        }
        let seconds = |seconds| Duration::try_from_secs_f64(seconds).ok();
        let store = written.store.as_deref().map(str::trim).filter(|store| !store.is_empty());
        let is_address = store.is_some_and(Address::is_meant);
        let ignore =
            Ignore::new(written.affected_ignore.unwrap_or_default(), written.affected_ignore_defaults != Some(false));
        let not_a_glob = |cause| {
            Error::new(
                Code::SettingInvalid,
                format!("`affected_ignore`: {cause}"),
                "write it as a file, a folder or a glob",
            )
        };
        let settings = Self {
            affected_ignore: ignore.map_err(|cause| not_a_glob(cause).at(Place::file(path)))?,
            store: store.filter(|_| !is_address).map(with_home),
            freshness_window: setting(path, "freshness_window_s", written.freshness_window_s.unwrap_or(60.0), seconds)?,
            slow_reconcile: setting(path, "slow_reconcile_s", written.slow_reconcile_s.unwrap_or(5.0), seconds)?,
            keep_generations: setting(path, "keep_generations", written.keep_generations.unwrap_or(20), Some)?,
            trunk: variable("PROJECT_STATE_TRUNK")
                .map(|name| name.to_string_lossy().into_owned())
                .into_iter()
                .chain(written.trunk)
                .find(|name| !name.trim().is_empty()),
            // None at all would park every task before anybody had tried it.
            max_attempts: setting(path, "max_attempts", written.max_attempts.unwrap_or(3), |most| {
                Some(if most == 0 { u32::MAX } else { most })
            })?,
            commands: Commands { test: written.test, setup: written.setup, on_land: written.on_land },
            squashes: written.merge == Some(MergeStyle::Squash),
            worktrees: written.worktrees.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(with_home),
            project: name_in("PROJECT_STATE_PROJECT")?.or(written.project),
        };
        let ignored = |what: String| Notice::new(Code::SettingUnknown, format!("{path}: {what}"));
        let unknown = written.unknown.keys().map(|key| format!("`{key}` is not a setting and is ignored"));
        let address = is_address.then(|| {
            format!("`store` is ignored; an address does not belong in a committed file, so set {STORE_VARIABLE}")
        });
        Ok((settings, unknown.chain(address).map(ignored).collect()))
    }
}

/// `path` with the home folder in place of a leading `~/`, since no shell has read it.
fn with_home(path: &str) -> String {
    let expanded = path.strip_prefix("~/").zip(env::home_dir()).map(|(rest, home)| home.join(rest));
    expanded.map_or_else(|| path.into(), |path| path.to_string_lossy().into_owned())
}

/// A variable that `init` has clients pass on. If it is unset, a client may hand over its own reference to
/// it, which would otherwise name a store that nobody else uses.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| *value != *format!("${{env:{name}}}") && *value != *format!("${name}"))
}

/// The name in an environment variable, if that is set.
pub fn name_in<T: FromStr<Err = String>>(variable: &str) -> Result<Option<T>> {
    let invalid = |cause| Error::new(Code::SettingInvalid, format!("`{variable}`: {cause}"), "choose another name");
    let name = self::variable(variable).filter(|name| !name.is_empty());
    name.map(|name| name.to_string_lossy().parse().map_err(invalid)).transpose()
}

fn setting<N: FromStr, T>(path: &str, key: &str, fallback: N, convert: impl Fn(N) -> Option<T>) -> Result<T> {
    let variable = format!("PROJECT_STATE_{}", key.to_uppercase());
    let invalid = |name: &str| {
        Error::new(Code::SettingInvalid, format!("`{name}` is not a usable number"), "set it to a number from 0 up")
    };
    match env::var(&variable).ok().filter(|value| !value.is_empty()) {
        Some(value) => value.trim().parse().ok().and_then(convert).ok_or_else(|| invalid(&variable)),
        None => convert(fallback).ok_or_else(|| invalid(key).at(Place::file(path))),
    }
}
