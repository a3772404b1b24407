use std::env;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, ioctl_tiocsctty, kill_process, setsid};
use rustix::pty::{self, OpenptFlags};
use tempfile::TempDir;

use super::*;

const BRIEF: Duration = Duration::from_millis(300);

fn shell(script: &str, folder: &Path) -> Job {
    Job::new("sh", ["-c", script], folder)
}

/// Waits until the process whose id is in the file `pid` is gone, or only waits to be reaped.
fn assert_ends(folder: &Path) {
    let id = fs::read_to_string(folder.join("pid")).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", id.trim()]).output().unwrap().stdout;
    wait_until("it has ended", || state().trim_ascii().first().is_none_or(|state| *state == b'Z'));
}

/// Gives up sooner than an interrupted job's grace runs out.
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(25), "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A process that runs a script as a shown job, and that a test can signal. It has a terminal of its own.
struct Host {
    process: Child,
    folder: TempDir,
}

impl Host {
    const SCRIPT: &str = "HOSTED_SCRIPT";

    fn start(script: &str) -> Self {
        Self::start_after(":", script)
    }

    /// `preparation` runs in the shell that becomes the host.
    fn start_after(preparation: &str, script: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let host = format!("{preparation}; exec \"$0\" --exact process::tests::host --nocapture >/dev/null 2>shown");
        let mut shell = Command::new("sh");
        shell.args(["-c", &host]).arg(env::current_exe().unwrap()).env(Self::SCRIPT, script).current_dir(&folder);
        Self { process: shell.spawn().unwrap(), folder }
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap_or_default()
    }

    fn signal_once_written(&self, name: &str, signal: Signal) {
        wait_until(&format!("`{name}` is written"), || !self.file(name).is_empty());
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    fn end(&mut self) -> ExitStatus {
        wait_until("the host has ended", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap()
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// The program of a [`Host`]. It writes the file `result`, and then stays if there is a file `stay`.
#[test]
fn host() {
    let Ok(script) = env::var(Host::SCRIPT) else { return };
    let emulator = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&emulator).and_then(|()| pty::unlockpt(&emulator)).unwrap();
    let name = pty::ptsname(&emulator, Vec::new()).unwrap();
    let terminal = File::options().read(true).write(true).open(OsStr::from_bytes(name.as_bytes())).unwrap();
    setsid().and_then(|_| ioctl_tiocsctty(&terminal)).unwrap();

    let result = match Job::new("bash", ["-c", &script], ".".as_ref()).shown().run() {
        Ok(Finished { end: End::Exited(status), .. }) => status.to_string(),
        Ok(Finished { end, .. }) => format!("{end:?}"),
        Err(cause) => cause.to_string(),
    };
    fs::write("result", result).unwrap();
    wait_until("it need not stay", || !Path::new("stay").exists());
    // Closing the terminal first would hang up on us.
    std::process::exit(0);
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
    wait_until("it has started", || folder.path().join("pid").exists());
    drop(running);
    assert_ends(folder.path());
}

#[test]
fn what_children_print_after_their_parent_has_exited_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let script = "exec > >(sleep 0.1; cat) 2>&1; echo late; exit 1";
    let finished = Job::new("bash", ["-c", script], folder.path()).run().unwrap();
    assert!(matches!(finished.end, End::Exited(status) if status.code() == Some(1)));
    assert_eq!(finished.stdout, b"late\n");
}

#[test]
fn a_child_that_stays_is_asked_to_end_before_it_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let script = "(trap 'echo cleaned; exit' TERM; sleep 600 & wait) & echo over";
    assert_eq!(shell(script, folder.path()).run().unwrap().stdout, b"over\ncleaned\n");
}

#[test]
fn our_signal_reaches_a_shown_job_and_ends_us_once_that_has_cleaned_up() {
    for signals::NamedSignal { name, signal } in signals::not_ignored().unwrap() {
        let cleanup = format!("trap 'sleep 0.1; echo got {name}; exit 0' {name}");
        let mut host = Host::start(&format!("{cleanup}; sleep 600 >&- 2>&- & echo $! > pid; wait"));
        host.signal_once_written("pid", signal);

        assert_eq!(host.end().signal(), Some(signal.as_raw()));
        assert!(host.file("shown").ends_with(&format!("got {name}\n")), "{}", host.file("shown"));
        assert_eq!(host.file("result"), "");
        assert_ends(host.folder.path());
    }
}

#[test]
fn our_signal_reaches_a_program_that_leads_a_group_itself() {
    let program = r#"setpgrp; $SIG{TERM} = sub { print "cleaned"; exit }; system "echo $$ > pid"; sleep 1 while 1"#;
    let mut host = Host::start(&format!("exec perl -e '{program}'"));
    host.signal_once_written("pid", Signal::TERM);
    assert_eq!(host.end().signal(), Some(Signal::TERM.as_raw()));
    assert!(host.file("shown").ends_with("cleaned"));
}

#[test]
fn a_later_signal_kills_a_job_that_goes_on() {
    let mut host = Host::start("trap 'echo > asked' TERM; echo $$ > pid; while :; do sleep 0.05; done");
    host.signal_once_written("pid", Signal::TERM);
    wait_until("the host has ended", || {
        host.signal_once_written("asked", Signal::TERM);
        thread::sleep(signals::ECHO);
        host.process.try_wait().unwrap().is_some()
    });
    assert_eq!(host.end().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(host.file("result"), "");
    assert_ends(host.folder.path());
}

#[test]
fn a_signal_after_the_job_still_ends_us() {
    let mut host = Host::start("touch stay");
    host.signal_once_written("result", Signal::TERM);
    assert_eq!(host.end().signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn a_signal_that_we_were_started_to_ignore_stays_ignored() {
    let mut host = Host::start_after("trap '' HUP", "kill -s HUP $PPID $$; sleep 0.2");
    assert!(host.end().success());
    assert_eq!(host.file("result"), "exit status: 0");
}

#[test]
fn nothing_of_a_job_stays_when_we_are_killed() {
    let mut host = Host::start("trap '' HUP TERM; sleep 600 & echo $! > pid; wait");
    host.signal_once_written("pid", Signal::KILL);
    host.end();
    assert_ends(host.folder.path());
}

#[test]
fn one_that_uses_the_terminal_is_ended_with_that_cause() {
    for script in ["read x </dev/tty", "stty -echo </dev/tty", "trap : TTIN; sh -c 'read x </dev/tty'; sleep 600"] {
        let mut host = Host::start(&format!("echo $$ > pid; {script}"));
        assert!(host.end().success(), "{script}");
        assert_eq!(host.file("result"), WANTED_THE_TERMINAL, "{script}");
        assert_ends(host.folder.path());
    }
}
