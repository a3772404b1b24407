//! A process group that cannot outlive us.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, WaitIdStatus, kill_process_group, waitid};

/// Its leader is a shell that reads a pipe which only we hold. However we end, even by SIGKILL, which no handler
/// would see, the pipe closes and the shell ends the group. Dropping it kills the group at once.
#[derive(Debug)]
pub(super) struct Group {
    leader: Child,
}

/// Where a job's processes are: in its [`Group`], or in one that the program leads itself, as `timeout` does.
///
/// Neither leader may have been waited for, or its id could have gone to another process.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Members([Pid; 2]);

impl Group {
    /// How long processes have between being asked to end and being killed.
    pub(super) const GRACE: Duration = Duration::from_secs(2);

    pub(super) fn new() -> io::Result<Self> {
        let grace = Self::GRACE.as_secs();
        let script = format!("trap '' HUP INT TERM; echo; read -r _; kill -s TERM 0; sleep {grace}; kill -s KILL 0");
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", &script]).current_dir("/").process_group(0);
        let mut group =
            Self { leader: shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()? };
        // Until it has set its trap, a signal to the group would end it too.
        group.leader.stdout.take().map_or(Ok(()), |mut ready| ready.read_exact(&mut [0]))?;
        Ok(group)
    }

    pub(super) fn id(&self) -> i32 {
        self.leader.id().cast_signed()
    }

    pub(super) fn members(&self, program: &Child) -> Members {
        Members([&self.leader, program].map(Pid::from_child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.leader), Signal::KILL);
        let _ = self.leader.wait();
    }
}

impl Members {
    pub(super) fn signal(self, signal: Signal) {
        for leader in self.0 {
            let _ = kill_process_group(leader, signal);
            // A stopped process handles no signal.
            let _ = kill_process_group(leader, Signal::CONT);
        }
    }

    /// When a process in the background uses the terminal, its whole group is stopped, and so the leader shows it.
    pub(super) fn are_stopped_by_terminal(self) -> bool {
        let stops = self.0.into_iter().filter_map(|leader| peek(leader, WaitIdOptions::STOPPED).ok().flatten());
        let mut signals = stops.filter_map(|stop| stop.stopping_signal().and_then(Signal::from_named_raw));
        signals.any(|signal| matches!(signal, Signal::TTIN | Signal::TTOU))
    }
}

/// Leaves it to be waited for, so that its id stays its own.
pub(super) fn has_exited(program: &Child) -> io::Result<bool> {
    // macOS reports a stop even when it is asked only for an exit.
    Ok(peek(Pid::from_child(program), WaitIdOptions::EXITED)?.is_some_and(|status| !status.stopped()))
}

fn peek(child: Pid, change: WaitIdOptions) -> io::Result<Option<WaitIdStatus>> {
    Ok(waitid(WaitId::Pid(child), change | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT)?)
}
