use std::fs;

use super::*;

const BRIEF: Duration = Duration::from_millis(300);

fn shell(script: &str, folder: &Path) -> Job {
    Job::new("sh", ["-c", script], folder)
}

/// Waits until the process whose id is in the file `pid` is gone, or only waits to be reaped.
fn assert_ends(folder: &Path) {
    let id = fs::read_to_string(folder.join("pid")).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    let started = Instant::now();
    while state().trim_ascii().first().is_some_and(|state| *state != b'Z') {
        assert!(started.elapsed() < Duration::from_secs(30), "it is still running");
        thread::sleep(Duration::from_millis(10));
    }
}

#[test]
fn both_streams_come_back_byte_for_byte_when_each_is_far_larger_than_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let content = b"\xff\0 \n".repeat(1 << 20);
    fs::write(folder.path().join("large"), &content).unwrap();

    let finished = shell("cat large >&2; cat large; exit 3", folder.path()).run().unwrap();

    assert!(matches!(finished.end, End::Exited(status) if status.code() == Some(3)));
    assert!(finished.stdout == content && finished.stderr == content);
}

#[test]
fn one_that_is_silent_endless_or_has_closed_its_pipes_is_stopped_at_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    for script in ["exec sleep 600", "while echo more; do sleep 0.01; done", "exec sleep 600 >&- 2>&-"] {
        for job in [shell(script, folder.path()), shell(script, folder.path()).in_our_group()] {
            assert_eq!(job.time_limit(BRIEF).run().unwrap().end, End::TimedOut(BRIEF), "{script}");
        }
    }
}

#[test]
fn a_child_that_holds_the_pipes_and_ignores_sigterm_ends_with_its_parent() {
    let folder = tempfile::tempdir().unwrap();
    let finished = shell("trap '' TERM; sleep 600 & echo $! > pid; echo over", folder.path()).run().unwrap();
    assert_eq!(finished.stdout, b"over\n");
    assert_ends(folder.path());
}

#[test]
fn one_that_is_dropped_leaves_no_process() {
    let folder = tempfile::tempdir().unwrap();
    let running = shell("sleep 600 & echo $! > new; mv new pid; wait", folder.path()).start().unwrap();
    while !folder.path().join("pid").exists() {
        thread::sleep(Duration::from_millis(5));
    }
    drop(running);
    assert_ends(folder.path());
}
