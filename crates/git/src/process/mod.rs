//! Runs a process: in a folder, within a time limit, and so that nothing of it outlives us.

mod group;
mod signals;
#[cfg(test)]
mod tests;

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::ops::ControlFlow;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::Signal;

use self::group::{Group, Members, has_exited};
use self::signals::Relay;
pub use self::signals::{Request, halt_jobs, take_over_signals};

/// A process's children can hold its pipes open, so the end of its output does not show that it has exited.
const LOOK_FOR_EXIT_EVERY: Duration = Duration::from_millis(50);
const SHORTEST_PAUSE: Duration = Duration::from_micros(20);
/// How long the children of a process that has exited may go on printing before they are asked to end.
const LINGER: Duration = Duration::from_secs(2);
const WANTED_THE_TERMINAL: &str = "it tried to use the terminal, as a prompt does, and it runs without one";
/// How much of the output is kept when it is shown.
const TAIL_BYTES: usize = 16 << 10;
const LOG_BYTES: usize = 16 << 20;
const CHUNK_BYTES: usize = 64 << 10;

/// How long a job goes on at most after we were killed.
pub const AFTERLIFE: Duration = Group::GRACE;

/// A process to run. Its standard input has only what it is given, so it never waits on a prompt.
#[derive(Debug)]
pub struct Job {
    command: Command,
    input: Vec<u8>,
    time_limit: Option<Duration>,
    has_own_group: bool,
    is_shown: bool,
    log: Option<File>,
    is_relayed: bool,
}

/// A process that works while its caller does something else. Dropping it kills it.
#[derive(Debug)]
pub struct Running {
    child: Child,
    group: Option<Group>,
    relay: Option<Relay>,
    /// Standard output, and standard error if that has a pipe of its own.
    streams: Vec<Stream>,
    time_limit: Option<Duration>,
}

#[derive(Debug)]
struct Stream {
    /// None once it has ended.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    /// What its watcher has yet to get, if it has one.
    unseen: Option<Vec<u8>>,
    is_shown: bool,
    /// Where it is shown instead of standard error, and how much more that may take.
    log: Option<(File, usize)>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        if let Some((log, 0)) = &mut self.log {
            let _ = log.write_all(b"\n[cut here; this is the end]\n").and_then(|()| log.write_all(&self.bytes));
        }
    }
}

type Watcher<'a> = &'a mut dyn FnMut(&[u8]) -> ControlFlow<()>;

/// Why we have stopped waiting for a process.
enum Waited {
    Exited,
    TimedOut(Duration),
    StoppedByTerminal,
}

/// A process that has ended.
#[derive(Debug)]
pub struct Finished {
    /// How.
    pub end: End,
    /// What it printed; if that was shown, the end of both of its streams.
    pub stdout: Vec<u8>,
    /// What it said on standard error, unless that was shown.
    pub stderr: Vec<u8>,
}

/// How a process ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// By itself, or by somebody else's signal.
    Exited(ExitStatus),
    /// We stopped it at this limit.
    TimedOut(Duration),
}

impl Job {
    /// `program`, without a shell, in `folder`. It gets a process group of its own, which ends when it does or we do.
    pub fn new(program: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>, folder: &Path) -> Self {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder);
        // Some programs take `PWD` for their folder, and would work in the checkout that we were started from.
        command.envs(std::path::absolute(folder).map(|folder| ("PWD", folder)));
        Self {
            command,
            input: Vec::new(),
            time_limit: None,
            has_own_group: true,
            is_shown: false,
            log: None,
            is_relayed: false,
        }
    }

    /// Sets a variable for it.
    #[must_use]
    pub fn variable(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Hides one of our variables from it.
    #[must_use]
    pub fn without_variable(mut self, name: &str) -> Self {
        self.command.env_remove(name);
        self
    }

    /// Gives it these bytes as its standard input.
    #[must_use]
    pub fn input(self, input: Vec<u8>) -> Self {
        Self { input, ..self }
    }

    /// Stops it once it has been waited for so long.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// Saves the cost of a group, for a brief program that leaves no children. It gets the terminal's signals with us.
    #[must_use]
    pub fn in_our_group(self) -> Self {
        Self { has_own_group: false, ..self }
    }

    /// Lets it finish even if we and our group are killed, for a brief program that must not stop half-way.
    #[must_use]
    pub fn seen_through(mut self) -> Self {
        self.command.process_group(0);
        self.in_our_group()
    }

    /// Copies all that it prints to our standard error as it comes, and keeps only the end.
    ///
    /// If it has its own group, it also gets our SIGHUP, SIGINT and SIGTERM, and time to clean up. We then end by that
    /// signal, and never return its result. From then on those signals always end us, so this is not for a command
    /// that handles them itself.
    #[must_use]
    pub fn shown(self) -> Self {
        Self { is_shown: true, is_relayed: true, ..self }
    }

    /// Like [`Self::shown`], but into `log`, which gets the first 16 MiB and the end.
    #[must_use]
    pub fn logged(self, log: File) -> Self {
        Self { log: Some(log), ..self.shown() }
    }

    /// Runs it to its end.
    pub fn run(self) -> io::Result<Finished> {
        self.start()?.wait()
    }

    /// Runs it into `log` like [`Self::logged`], without our signals. `watcher` gets its output as that comes, and
    /// nothing many times a second. It may have it stopped, which then counts as [`End::TimedOut`].
    pub fn watch(self, log: File, mut watcher: impl FnMut(&[u8]) -> ControlFlow<()>) -> io::Result<Finished> {
        let mut running = Self { is_relayed: false, ..self.logged(log) }.start()?;
        running.streams.iter_mut().for_each(|stream| stream.unseen = Some(Vec::new()));
        running.wait_with(&mut watcher)
    }

    /// Starts it, and does not wait.
    pub fn start(self) -> io::Result<Running> {
        let Self { mut command, input, time_limit, has_own_group, is_shown, mut log, is_relayed } = self;
        let mut streams = Vec::new();
        let mut stream = || {
            let (reader, writer) = io::pipe()?;
            streams.push(Stream {
                pipe: Some(reader),
                bytes: Vec::new(),
                unseen: None,
                is_shown,
                log: log.take().map(|log| (log, LOG_BYTES)),
            });
            io::Result::Ok(writer)
        };
        let stdout = stream()?;
        // One pipe keeps the lines of both in the order in which they were written.
        let stderr = if is_shown { stdout.try_clone()? } else { stream()? };
        let group = has_own_group.then(Group::new).transpose()?;
        if let Some(group) = &group {
            command.process_group(group.id());
        } else if signals::are_taken_over() {
            // A Ctrl-C that we survive must not end it.
            command.process_group(0);
        }
        let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
        command.stdin(stdin).stdout(stdout).stderr(stderr);
        let (child, relay) = match &group {
            Some(group) if is_relayed => {
                let (child, relay) = Relay::start(group, &mut command)?;
                (child, Some(relay))
            }
            _ => (command.spawn()?, None),
        };
        let mut running = Running { child, group, relay, streams, time_limit };
        if let Some(mut pipe) = running.child.stdin.take() {
            // It may print before it reads, or never read at all. The write ends when the process does.
            thread::Builder::new().spawn(move || pipe.write_all(&input))?;
        }
        Ok(running)
    }
}

impl Running {
    /// Waits for its end, and then ends what it has left behind in its group. One that the terminal stops, since it is
    /// in the background there, is ended too, and gives an error.
    pub fn wait(self) -> io::Result<Finished> {
        self.wait_with(&mut |_| ControlFlow::Continue(()))
    }

    fn wait_with(mut self, watcher: Watcher<'_>) -> io::Result<Finished> {
        let waited = self.wait_for_exit(watcher)?;
        if let Some(members) = self.members() {
            let is_over = matches!(waited, Waited::Exited) && self.is_over_within(LINGER, watcher)?;
            if !is_over {
                members.signal(Signal::TERM);
                self.is_over_within(Group::GRACE, watcher)?;
            }
            members.signal(Signal::KILL);
        }
        // Bounded, since a child that has left the group can go on writing.
        let draining = Instant::now();
        while self.read(Duration::ZERO)? && draining.elapsed() < Group::GRACE {
            let _ = self.show_to(watcher);
        }
        let status = self.kill();
        let end = match waited {
            Waited::Exited => End::Exited(status?),
            Waited::TimedOut(limit) => End::TimedOut(limit),
            Waited::StoppedByTerminal => return Err(io::Error::other(WANTED_THE_TERMINAL)),
        };
        let mut printed = self
            .streams
            .drain(..)
            .map(|mut stream| if stream.is_shown { stream.bytes.clone() } else { std::mem::take(&mut stream.bytes) });
        Ok(Finished { end, stdout: printed.next().unwrap_or_default(), stderr: printed.next().unwrap_or_default() })
    }

    fn members(&self) -> Option<Members> {
        self.group.as_ref().map(|group| group.members(&self.child))
    }

    fn show_to(&mut self, watcher: Watcher<'_>) -> ControlFlow<()> {
        let unseen = self.streams.first_mut().and_then(|stream| stream.unseen.as_mut());
        unseen.map_or(ControlFlow::Continue(()), |unseen| watcher(&std::mem::take(unseen)))
    }

    fn wait_for_exit(&mut self, watcher: Watcher<'_>) -> io::Result<Waited> {
        self.read_until(|running, elapsed| {
            let is_unwanted = running.show_to(watcher).is_break();
            Ok(if has_exited(&running.child)? {
                Some(Waited::Exited)
            } else if is_unwanted {
                Some(Waited::TimedOut(elapsed))
            } else if running.members().is_some_and(Members::are_stopped_by_terminal) {
                Some(Waited::StoppedByTerminal)
            } else {
                running.time_limit.filter(|limit| elapsed > *limit).map(Waited::TimedOut)
            })
        })
    }

    /// Waits until it has exited and nothing holds its pipes, and says whether that came within `limit`.
    fn is_over_within(&mut self, limit: Duration, watcher: Watcher<'_>) -> io::Result<bool> {
        self.read_until(|running, elapsed| {
            let _ = running.show_to(watcher);
            let is_over = !running.has_open_pipe() && has_exited(&running.child)?;
            Ok((is_over || elapsed > limit).then_some(is_over))
        })
    }

    /// Takes its output until `outcome`, which is told how long that has gone on, gives one.
    fn read_until<T>(
        &mut self,
        mut outcome: impl FnMut(&mut Self, Duration) -> io::Result<Option<T>>,
    ) -> io::Result<T> {
        let (started, mut pause) = (Instant::now(), SHORTEST_PAUSE);
        loop {
            if let Some(outcome) = outcome(self, started.elapsed())? {
                return Ok(outcome);
            }
            if self.has_open_pipe() {
                self.read(LOOK_FOR_EXIT_EVERY)?;
            } else {
                // Nearly always it has closed its pipes by exiting, and is gone in a moment.
                thread::sleep(pause);
                pause = LOOK_FOR_EXIT_EVERY.min(pause * 2);
            }
        }
    }

    fn has_open_pipe(&self) -> bool {
        self.streams.iter().any(|stream| stream.pipe.is_some())
    }

    /// Reads once from each stream that is ready within `wait`, and says whether any was.
    fn read(&mut self, wait: Duration) -> io::Result<bool> {
        let pipes = self.streams.iter().filter_map(|stream| stream.pipe.as_ref());
        let mut polled: Vec<PollFd<'_>> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        rustix::io::retry_on_intr(|| poll(&mut polled, wait.try_into().ok().as_ref()))?;
        let ready: Vec<bool> = polled.iter().map(|pipe| !pipe.revents().is_empty()).collect();
        let open = self.streams.iter_mut().filter(|stream| stream.pipe.is_some());
        open.zip(&ready).filter(|(_, is_ready)| **is_ready).try_for_each(|(stream, _)| stream.read())?;
        Ok(ready.contains(&true))
    }

    fn kill(&mut self) -> io::Result<ExitStatus> {
        if let Some(members) = self.members() {
            members.signal(Signal::KILL);
        }
        // The relay may end us, so it goes after the kill. It signals by id, so it goes before either wait.
        self.relay = None;
        self.group = None;
        // A program that runs as another user cannot be killed, and may be waited for only if it has exited.
        match self.child.try_wait()? {
            Some(status) => Ok(status),
            None => self.child.kill().and_then(|()| self.child.wait()),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

impl Stream {
    fn read(&mut self) -> io::Result<()> {
        let mut chunk = [0; CHUNK_BYTES];
        let length = self.pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut chunk))?;
        self.bytes.extend_from_slice(&chunk[..length]);
        self.unseen.iter_mut().for_each(|unseen| unseen.extend_from_slice(&chunk[..length]));
        if length == 0 {
            self.pipe = None;
        } else if self.is_shown {
            // The process must not fail because nobody is reading our standard error, or because a disk is full.
            let _ = match &mut self.log {
                Some((log, room)) => {
                    log.write_all(&chunk[..length.min(std::mem::replace(room, room.saturating_sub(length)))])
                }
                None => io::stderr().write_all(&chunk[..length]),
            };
            self.bytes.drain(..self.bytes.len().saturating_sub(TAIL_BYTES));
        }
        Ok(())
    }
}
