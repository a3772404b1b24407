//! Runs git for reading. It never fetches and never writes, not even the index.

use std::io::{self, PipeReader, Read};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

/// What git prints for `arguments` in `folder`, or `None` if it exits with a failure.
/// Fails if git cannot be run, or has not answered within `time_limit`.
pub fn output(folder: &Path, arguments: &[&str], time_limit: Duration) -> io::Result<Option<Vec<u8>>> {
    Running::start(folder, arguments)?.output(time_limit)
}

/// A git that works while its caller does something else. Dropping it stops it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Running {
    child: Child,
    stdout: PipeReader,
}

impl Running {
    /// Starts git with `arguments` in `folder`.
    pub fn start(folder: &Path, arguments: &[&str]) -> io::Result<Self> {
        let (stdout, writer) = io::pipe()?;
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments).current_dir(folder);
        command.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).stdout(writer).stderr(Stdio::null());
        // A git hook that calls us has these set, perhaps for another checkout.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            command.env_remove(variable);
        }
        let child = command.spawn().map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;
        Ok(Self { child, stdout })
    }

    /// What it prints, or `None` if it exits with a failure. Fails if that takes `time_limit` from now.
    pub fn output(mut self, time_limit: Duration) -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        TimedPipe { pipe: &self.stdout, start: Instant::now(), time_limit }.read_to_end(&mut bytes)?;
        Ok(self.child.wait().is_ok_and(|status| status.success()).then_some(bytes))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Git's output, which can be read until the time is up.
struct TimedPipe<'a> {
    pipe: &'a PipeReader,
    start: Instant,
    time_limit: Duration,
}

impl Read for TimedPipe<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let late = || io::Error::other(format!("git gave no answer within {} s", self.time_limit.as_secs()));
        let left = self.time_limit.checked_sub(self.start.elapsed()).ok_or_else(late)?;
        match poll(&mut [PollFd::new(self.pipe, PollFlags::IN)], left.try_into().ok().as_ref())? {
            0 => Err(late()),
            _ => self.pipe.read(buffer),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_far_larger_than_a_pipe_comes_back_byte_for_byte() {
        let folder = tempfile::tempdir().unwrap();
        let git = |arguments: &[&str]| output(folder.path(), arguments, Duration::from_secs(60)).unwrap();
        let content = b"\xff\0 \n".repeat(1 << 20);
        std::fs::write(folder.path().join("large"), &content).unwrap();
        git(&["init"]).unwrap();
        git(&["add", "large"]).unwrap();

        assert!(git(&["cat-file", "blob", ":large"]) == Some(content));
        assert_eq!(git(&["cat-file", "blob", ":missing"]), None);
    }

    #[test]
    fn a_git_that_is_silent_or_never_ends_fails_at_the_time_limit() {
        let folder = folder_with_fifo();
        let endless = ["-c", "alias.endless=!while echo more; do sleep 0.01; done", "endless"];
        for arguments in [&["hash-object", "fifo"][..], &endless] {
            let failure = output(folder.path(), arguments, Duration::from_millis(200)).unwrap_err();
            assert!(failure.to_string().starts_with("git gave no answer within"), "{failure}");
        }
    }

    #[test]
    fn a_git_that_is_dropped_leaves_no_process() {
        let folder = folder_with_fifo();
        let git = Running::start(folder.path(), &["hash-object", "fifo"]).unwrap();
        let id = git.child.id();
        let exists = || Command::new("sh").arg("-c").arg(format!("kill -0 {id}")).output().unwrap().status.success();
        assert!(exists());

        drop(git);

        assert!(!exists());
    }

    /// Opening the FIFO waits for a writer, and there is none.
    fn folder_with_fifo() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        assert!(Command::new("mkfifo").arg(folder.path().join("fifo")).status().unwrap().success());
        folder
    }
}
