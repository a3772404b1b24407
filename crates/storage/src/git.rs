//! Runs git for reading. It never fetches and never writes, not even the index.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

/// What git prints for `arguments` in `folder`, or `None` if it exits with a failure.
/// Fails if git cannot be run, or has not answered within `time_limit`.
pub fn output(folder: &Path, arguments: &[&str], time_limit: Duration) -> io::Result<Option<Vec<u8>>> {
    let mut command = Command::new("git");
    command.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(arguments).current_dir(folder);
    command.env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    // A git hook that calls us has these set, perhaps for another checkout.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
        command.env_remove(variable);
    }
    let mut child = command.spawn().map_err(|cause| io::Error::other(format!("cannot run git: {cause}")))?;

    let stdout = child.stdout.take();
    let (sender, printed) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.and_then(|mut stdout| stdout.read_to_end(&mut bytes).ok()).map(|_| bytes))
    });
    let Ok(Some(bytes)) = printed.recv_timeout(time_limit) else {
        let _ = child.kill().and_then(|()| child.wait());
        return Err(io::Error::other(format!("git gave no answer within {} s", time_limit.as_secs())));
    };
    Ok(child.wait().is_ok_and(|status| status.success()).then_some(bytes))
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
}
