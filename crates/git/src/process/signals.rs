//! Passes our SIGHUP, SIGINT and SIGTERM on to jobs, which a terminal does not reach in their own groups.
//!
//! Reading or restoring a signal's action takes `unsafe`, so a shell does both for us. A handler therefore stays for
//! good, and when no job is running it ends us at once, as the signal would have.

use std::future::poll_fn;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::Signal;
use tokio::signal::unix::{self, SignalKind};
use tokio::time::{sleep, timeout};

use super::group::{Group, Members};

/// How long jobs have to clean up.
const GRACE: Duration = Duration::from_secs(30);
/// One request can arrive twice, as when `timeout` signals first its child and then its whole group.
pub(super) const ECHO: Duration = Duration::from_millis(500);
const RELAYED: [NamedSignal; 3] = [
    NamedSignal { name: "HUP", signal: Signal::HUP },
    NamedSignal { name: "INT", signal: Signal::INT },
    NamedSignal { name: "TERM", signal: Signal::TERM },
];

/// Held while a job starts and while we end, so that no job misses a signal.
static STATE: Mutex<State> =
    Mutex::new(State { is_listening: false, jobs: Vec::new(), caught: None, is_halted: false });
static ARE_TAKEN_OVER: AtomicBool = AtomicBool::new(false);

struct State {
    is_listening: bool,
    jobs: Vec<Members>,
    caught: Option<NamedSignal>,
    /// Whether we are about to exit, and no job is to start or to give a result any more.
    is_halted: bool,
}

/// What a signal asks of a command that handles them itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    /// Ctrl-C.
    Interrupt,
    /// SIGTERM or SIGHUP.
    Terminate,
}

/// From now on our signals go to `handle`, and neither end us nor reach any job.
pub fn take_over_signals(handle: impl Fn(Request) + Send + 'static) -> io::Result<()> {
    state().is_listening = true;
    ARE_TAKEN_OVER.store(true, Ordering::Relaxed);
    listen(async move |mut listeners| {
        loop {
            let is_interrupt = listeners.next().await.signal == Signal::INT;
            handle(if is_interrupt { Request::Interrupt } else { Request::Terminate });
        }
    })
}

pub(super) fn are_taken_over() -> bool {
    ARE_TAKEN_OVER.load(Ordering::Relaxed)
}

/// Ends the jobs that are shown or logged, just before we exit. Whoever waits for one waits for good, so that nobody
/// takes its end for its result.
pub fn halt_jobs() {
    let signal_all = |signal| {
        let mut state = state();
        state.is_halted = true;
        state.jobs.iter().for_each(|members| members.signal(signal));
    };
    signal_all(Signal::TERM);
    let asked = Instant::now();
    while !state().jobs.is_empty() && asked.elapsed() < Group::GRACE {
        thread::sleep(Duration::from_millis(10));
    }
    signal_all(Signal::KILL);
}

fn wait_for_our_end(state: MutexGuard<'_, State>) -> ! {
    drop(state);
    loop {
        thread::park();
    }
}

#[derive(Clone, Copy)]
pub(super) struct NamedSignal {
    pub(super) name: &'static str,
    pub(super) signal: Signal,
}

/// A job gets our signals for as long as this lives. If one came, dropping this ends us instead of returning, so that
/// nobody takes the end of an interrupted job for its result.
#[derive(Debug)]
pub(super) struct Relay(Members);

struct Listeners(Vec<(NamedSignal, unix::Signal)>);

impl Relay {
    /// Starts `command`, which joins `group`.
    pub(super) fn start(group: &Group, command: &mut Command) -> io::Result<(Child, Self)> {
        let mut state = state();
        if state.is_halted {
            wait_for_our_end(state);
        }
        if !state.is_listening {
            listen(relay)?;
            state.is_listening = true;
        }
        let child = command.spawn()?;
        let members = group.members(&child);
        state.jobs.push(members);
        Ok((child, Self(members)))
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        let mut state = state();
        state.jobs.retain(|members| *members != self.0);
        match state.caught {
            // The last job to finish ends us.
            Some(caught) if state.jobs.is_empty() => caught.end_us(),
            None if !state.is_halted => {}
            _ => wait_for_our_end(state),
        }
    }
}

impl NamedSignal {
    /// Our parent must see a death by this signal: a shell's loop goes on after a mere exit code. `exec` keeps our
    /// process id and removes the handler.
    fn end_us(self) -> ! {
        let _ = Command::new("/bin/sh").args(["-c", &format!("kill -s {} $$", self.name)]).env_clear().exec();
        process::exit(128 + self.signal.as_raw())
    }
}

impl Listeners {
    async fn next(&mut self) -> NamedSignal {
        poll_fn(|context| {
            let mut listeners = self.0.iter_mut();
            let caught = listeners.find_map(|(named, stream)| stream.poll_recv(context).is_ready().then_some(*named));
            caught.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal that we were started to ignore, as by `nohup`, stays ignored. A shell cannot trap such a one.
pub(super) fn not_ignored() -> io::Result<Vec<NamedSignal>> {
    let script = RELAYED.map(|NamedSignal { name, .. }| format!("trap 'echo {name}' {name}; kill -s {name} $$"));
    let trapped = Command::new("/bin/sh").args(["-c", &script.join("; ")]).env_clear().output()?.stdout;
    let trapped = String::from_utf8_lossy(&trapped);
    Ok(RELAYED.into_iter().filter(|named| trapped.contains(named.name)).collect())
}

/// On a thread of its own, since the one that waits for a job can be stuck writing to our standard error.
fn listen(serve: impl AsyncFnOnce(Listeners) + Send + 'static) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listeners = {
        let _entered = runtime.enter();
        let listener = |named: NamedSignal| Ok((named, unix::signal(SignalKind::from_raw(named.signal.as_raw()))?));
        Listeners(not_ignored()?.into_iter().map(listener).collect::<io::Result<_>>()?)
    };
    thread::Builder::new().spawn(move || runtime.block_on(serve(listeners))).map(drop)
}

async fn relay(mut listeners: Listeners) {
    let caught = listeners.next().await;
    {
        let mut state = state();
        if state.jobs.is_empty() {
            caught.end_us();
        }
        state.caught = Some(caught);
        state.jobs.iter().for_each(|members| members.signal(caught.signal));
    }
    sleep(ECHO).await;
    while timeout(Duration::ZERO, listeners.next()).await.is_ok() {}
    let _ = timeout(GRACE, listeners.next()).await;
    let state = state();
    state.jobs.iter().for_each(|members| members.signal(Signal::KILL));
    caught.end_us();
}
