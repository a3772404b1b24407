//! Runs the binary with `tests/fault_injector.rs` preloaded. Linux only.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::{Outcome, Project, eventually, repository};

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let built = folder.path().join("library.so");
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-Cstrip=symbols", "-o"]).arg(&built);
    assert!(rustc.arg(repository().join("tests/fault_injector.rs")).status().unwrap().success());
    // Renamed into place, since other test processes may be running with the last one.
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fault_injector.so");
    fs::rename(built, &library).unwrap();
    library
});

#[derive(Debug, Clone, Copy)]
pub(crate) struct Fault<'a> {
    /// `fail`, `kill` or `pause`.
    pub(crate) mode: &'a str,
    /// Only calls on paths that contain this count.
    pub(crate) path: &'a str,
    /// Which of them, from 1; or 0 for all.
    pub(crate) at: usize,
}

impl Project {
    /// Also gives the call that went wrong, if there were that many.
    pub(crate) fn run_with(&self, fault: Fault<'_>, arguments: &str) -> (Outcome, Option<String>) {
        let outcome = Outcome::of(&mut self.faulty(fault, arguments));
        let call = fs::read_link(self.marker()).ok().inspect(|_| fs::remove_file(self.marker()).unwrap());
        (outcome, call.map(|call| call.to_string_lossy().into_owned()))
    }

    /// Holds the command at its first write to `path` while `meanwhile` runs.
    pub(crate) fn run_paused_at(&self, path: &str, arguments: &str, meanwhile: impl FnOnce()) -> Outcome {
        let mut command = self.faulty(Fault { mode: "pause", path, at: 1 }, arguments);
        let child = command.spawn().unwrap();
        eventually(|| self.marker().is_symlink());
        meanwhile();
        fs::remove_file(self.marker()).unwrap();
        Outcome::wait(&command, child)
    }

    fn faulty(&self, Fault { mode, path, at }: Fault<'_>, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command.env("LD_PRELOAD", &*LIBRARY).env("FAULT_MARKER", self.marker());
        command.env("FAULT_MODE", mode).env("FAULT_PATH", path).env("FAULT_AT", at.to_string());
        command
    }

    fn marker(&self) -> PathBuf {
        self.scratch.path().join("fault-reached")
    }
}
