//! A process group that cannot outlive us.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};

/// Its leader is a shell that reads a pipe which only we hold. However we end, even by SIGKILL, which no handler
/// would see, the pipe closes and the shell ends the group. Dropping it kills the group at once.
#[derive(Debug)]
pub(super) struct Group {
    leader: Child,
}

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

    pub(super) fn ask_to_end(&self) {
        self.signal(Signal::TERM);
    }

    /// The leader is not waited for until the group is dropped, so its id cannot have gone to another process.
    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(&self.leader), signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        let _ = self.leader.wait();
    }
}
