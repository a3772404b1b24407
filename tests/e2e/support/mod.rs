//! A project in a temporary folder, and ways to run the binary on it.

mod faults;
mod outcome;
mod server;
mod transcript;

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use project_state_base::Timestamp;
use project_state_ledgers::{Source, from_yaml};
use project_state_storage::disk::{Folder, Lock};
use project_state_storage::key::Key;
use project_state_storage::seal::Content;
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) use self::faults::Fault;
pub(crate) use self::outcome::Outcome;
pub(crate) use self::server::{Server, sql};
pub(crate) use self::transcript::assert_transcript;

pub(crate) const MAP: &str = "progress/contract-map.yaml";
pub(crate) const LEDGER: &str = "progress/integration-ledger.md";
pub(crate) const LATEST: &str = ".project-state/latest.json";
pub(crate) const JOURNAL: &str = ".project-state/journal.db";
pub(crate) const ACTIVE: &str = ".process-observations/active.yaml";
pub(crate) const BEADS: &str = ".beads/issues.jsonl";
pub(crate) const TASK_MASTER: &str = ".taskmaster/tasks/tasks.json";
pub(crate) const SETTINGS: &str = ".project-state.yaml";
pub(crate) const CLAIM: &str = "6f1c2d3e-4a5b-4c6d-8e7f-90a1b2c3d4e5";

pub(crate) const HEALTHY: &str = "components:\n- {id: a}\n- {id: b, dependencies: [a], entry_point: cli}\n";
pub(crate) const BROKEN: &str = "components:\n- {id: a}\n- {id: b, dependencies: [ghost], entry_point: cli}\n";

pub(crate) fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Polls until `condition` holds. The limit only stops a broken test from hanging.
#[track_caller]
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
        thread::sleep(Duration::from_millis(5));
    }
}

/// How often a heavy test repeats its work: `full` with `PROJECT_STATE_TEST_ROUNDS=full`, and otherwise `usual`.
pub(crate) fn rounds(usual: usize, full: usize) -> usize {
    match std::env::var_os("PROJECT_STATE_TEST_ROUNDS") {
        None => usual,
        Some(setting) if setting == "full" => full,
        Some(setting) => panic!("PROJECT_STATE_TEST_ROUNDS is {setting:?}; set it to `full`, or leave it unset"),
    }
}

/// Runs `work` on 16 threads, each of which starts real processes.
pub(crate) fn at_once<T: Send>(work: impl Fn(usize) -> T + Sync) -> Vec<thread::Result<T>> {
    thread::scope(|scope| {
        let work = &work;
        let workers: Vec<_> = (0..16).map(|worker| scope.spawn(move || work(worker))).collect();
        workers.into_iter().map(|worker| worker.join()).collect()
    })
}

pub(crate) fn short_id(reply: &Value) -> String {
    reply["id"].as_str().unwrap()[..7].into()
}

/// The value at `key` in each item of `list`.
pub(crate) fn each(list: &Value, key: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// The two messages with which an MCP client starts.
pub(crate) fn mcp_opening() -> [Value; 2] {
    let hello =
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    [
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
    ]
}

pub(crate) fn mcp_call(id: u32, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

pub(crate) struct Project {
    pub(crate) root: PathBuf,
    /// Holds `root`, and has room for what must lie outside it.
    pub(crate) scratch: Arc<TempDir>,
    variables: Vec<(&'static str, String)>,
}

impl Project {
    pub(crate) fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("the projèct");
        fs::create_dir(&root).unwrap();
        // So that the tests of coordination can be run on a database too.
        let store = std::env::var("PROJECT_STATE_TEST_STORE").ok().into_iter();
        let name = format!("test-{}", fastrand::u64(..));
        let variables = store.flat_map(|url| [("PROJECT_STATE_STORE", url), ("PROJECT_STATE_PROJECT", name.clone())]);
        Self { root, scratch: scratch.into(), variables: variables.collect() }
    }

    pub(crate) fn with_store(self, store: &str) -> Self {
        Self { variables: vec![("PROJECT_STATE_STORE", store.into())], ..self }
    }

    pub(crate) fn with_map(map: &str) -> Self {
        let project = Self::empty();
        project.write(MAP, map);
        project
    }

    /// A healthy project at generation 1.
    pub(crate) fn promoted() -> Self {
        let project = Self::with_map(HEALTHY);
        project.json("reconcile --promote");
        project
    }

    pub(crate) fn copy_of(folder: &Path) -> Self {
        let project = Self::empty();
        // Python leaves those where somebody has run the example's tests.
        for (path, bytes) in
            files_under(folder).into_iter().filter(|(path, _)| !path.iter().any(|it| it == "__pycache__"))
        {
            project.write(path, bytes);
        }
        project
    }

    pub(crate) fn example() -> Self {
        let project = Self::copy_of(&repository().join("examples/ferry-booking"));
        // Left there by whoever tried the README's first command.
        let _ = fs::remove_dir_all(project.path(".project-state"));
        project
    }

    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// Replaces a file by renaming, as the ledgers' own writers do.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let temporary = tempfile::NamedTempFile::new_in(path.parent().unwrap()).unwrap();
        fs::write(&temporary, content).unwrap();
        temporary.persist(path).unwrap();
    }

    pub(crate) fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub(crate) fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "no `{from}` in {path}");
        self.write(path, text.replacen(from, to, 1));
    }

    pub(crate) fn remove(&self, path: impl AsRef<Path>) {
        let path = self.path(path);
        if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
    }

    pub(crate) fn parsed(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub(crate) fn make_fifo(&self, path: &str) {
        assert!(Command::new("mkfifo").arg(self.path(path)).status().unwrap().success());
    }

    pub(crate) fn yaml(&self, path: &str) -> Value {
        from_yaml(&Source::new(path, self.read(path))).unwrap()
    }

    /// `latest.json`, checked against its schema.
    pub(crate) fn latest(&self) -> Value {
        crate::schemas::parse("project-state", &self.read(LATEST))
    }

    /// Signs `latest.json` again after `edit`, with the key in the file `key`, as another program would have.
    pub(crate) fn reseal(&self, key: &str, generation: u64, time: Timestamp, edit: impl FnOnce(&mut Value)) {
        let mut projection = self.parsed(LATEST);
        let envelope = ["projection_id", "projection_generation", "generated_at", "signature"];
        projection.as_object_mut().unwrap().retain(|name, _| !envelope.contains(&name.as_str()));
        edit(&mut projection);
        let key = Key::new(key, self.read(key).as_bytes()).unwrap();
        let sealed = Content::of(&projection).unwrap().seal(generation, time, &key).unwrap();
        self.write(LATEST, sealed.text().unwrap().as_bytes());
    }

    pub(crate) fn generation(&self) -> u64 {
        self.latest()["projection_generation"].as_u64().unwrap()
    }

    /// The journal's events that pass `filter`.
    pub(crate) fn events(&self, filter: &str) -> Vec<Value> {
        let outcome = self.run(&format!("log --json {filter}")).exits(0);
        outcome.stdout.lines().map(|line| crate::schemas::parse("journal-event", line)).collect()
    }

    /// Our observations, each as `category severity status`.
    pub(crate) fn observations(&self) -> Vec<String> {
        let active = self.yaml(ACTIVE);
        let ours =
            active["observations"].as_object().unwrap().values().filter(|e| e["subject"]["id"] == "project-state");
        ours.map(|entry| ["category", "severity", "status"].map(|key| entry[key].as_str().unwrap()).join(" ")).collect()
    }

    pub(crate) fn files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        files_under(&self.root)
    }

    pub(crate) fn hold_lock(&self, path: &str) -> Lock {
        let (folder, name) = path.rsplit_once('/').unwrap();
        Folder::new(&self.root, folder).lock(name, Duration::from_secs(60)).unwrap()
    }

    /// Issues [`CLAIM`], and gives the path of its file.
    pub(crate) fn issue_claim(&self) -> String {
        let path = format!(".ledger/claims/{CLAIM}.claim.yaml");
        self.write(LEDGER, "| WP-1 | a | PLANNED | 0 | — |\n");
        let terms = "expected_generations:\n  a: 0\nlease_until: '2999-01-01T00:00:00Z'\nrevoked: false\nstale: false";
        self.write(&path, format!("claim_uuid: {CLAIM}\n{terms}\nwp: WP-2\n"));
        path
    }

    /// The binary with `arguments`, split at spaces, in the project and with no variable but `PATH` and the store's.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_project-state"));
        command.args(arguments.split_whitespace()).current_dir(&self.root).env_clear();
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.envs(self.variables.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs `arguments` and then `text`, as one more argument.
    pub(crate) fn run_with_text(&self, arguments: &str, text: &str) -> Outcome {
        Outcome::of(self.command(arguments).arg(text))
    }

    /// The reply of a command that must succeed, checked against its schema.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        self.run(arguments).exits(0).json()
    }

    pub(crate) fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).and_then(|()| file.rewind()).unwrap();
        Outcome::of(self.command(arguments).stdin(file))
    }

    /// Makes a checkpoint, and gives its short id.
    #[track_caller]
    pub(crate) fn checkpoint(&self, flags: &str, draft: Value) -> String {
        short_id(&self.pipe(&format!("checkpoint create --json {flags}"), draft.to_string()).exits(0).json())
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub(crate) fn text(&self, arguments: &str) -> String {
        self.run(arguments).exits(0).stdout
    }

    /// Runs git in the project, whatever the user's own settings.
    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) -> String {
        let output = self.try_git(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Like [`Self::git`], for a command that may fail.
    pub(crate) fn try_git(&self, arguments: &str) -> std::process::Output {
        self.git_command().args(arguments.split_whitespace()).output().unwrap()
    }

    pub(crate) fn git_command(&self) -> Command {
        let mut git = Command::new("git");
        git.args("-c user.name=test -c user.email=test@example.invalid -c init.defaultBranch=trunk".split(' '));
        git.env_clear().env("GIT_CONFIG_NOSYSTEM", "1").envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_EDITOR", "true").current_dir(&self.root);
        git
    }

    pub(crate) fn commit_all(&self, message: &str) {
        self.git("add --all");
        self.git(&format!("commit --allow-empty -m {message}"));
    }

    /// A repository with one commit.
    pub(crate) fn in_git(self) -> Self {
        self.git("init");
        self.commit_all("first");
        self
    }

    /// Another checkout, at `path` from this one.
    pub(crate) fn at(&self, path: &str) -> Self {
        let root = self.path(path).canonicalize().unwrap();
        Self { root, scratch: self.scratch.clone(), variables: self.variables.clone() }
    }

    pub(crate) fn buildable(&self) -> Vec<Value> {
        each(&self.json("query next_buildable")["next_buildable"], "uri")
    }

    pub(crate) fn task_texts(&self) -> Vec<Value> {
        each(&self.json("task list --json")["tasks"], "text")
    }

    /// `latest.json` is fresh and everything verifies.
    #[track_caller]
    pub(crate) fn assert_sound(&self) {
        assert_eq!(self.json("verify")["latest"], "fresh");
    }

    pub(crate) fn open(&self, path: &str) -> File {
        File::options().write(true).open(self.path(path)).unwrap()
    }
}

/// Every file under `folder`, sorted, by its path from there.
pub(crate) fn files_under(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            files.push((path.strip_prefix(folder).unwrap().to_owned(), fs::read(&path).unwrap()));
        }
    }
    files.sort();
    files
}
