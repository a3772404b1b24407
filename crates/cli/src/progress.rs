//! One line on a terminal that says what slow work is doing. It is gone before anything else is written.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use project_state_actors::Progress;

const SHOWN_AFTER: Duration = Duration::from_secs(1);
const REDRAWN_EVERY: Duration = Duration::from_millis(100);
const ERASE: &str = "\r\x1b[K";

#[derive(Debug, Default, PartialEq)]
enum State {
    #[default]
    NotYet,
    Shown,
    Ended,
}

/// The line. Its lock keeps a redraw from coming after the line was erased.
#[derive(Debug, Default)]
pub(crate) struct ProgressLine(Mutex<State>);

impl ProgressLine {
    /// Shows `progress` from a thread of its own, since the work may hold the runtime's.
    pub(crate) fn follow(&'static self, progress: Progress) {
        if !io::stderr().is_terminal() || std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
            return;
        }
        let started = Instant::now();
        let _ = std::thread::Builder::new().spawn(move || {
            std::thread::sleep(SHOWN_AFTER);
            while self.redraw(progress.activity(), started.elapsed()) {
                std::thread::sleep(REDRAWN_EVERY);
            }
        });
    }

    fn redraw(&self, activity: Option<&str>, elapsed: Duration) -> bool {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(activity) = activity.filter(|_| *state != State::Ended) {
            *state = State::Shown;
            let _ = write!(io::stderr(), "{ERASE}{activity}… {:.1} s", elapsed.as_secs_f32());
        }
        *state != State::Ended
    }

    /// Erases the line for good.
    pub(crate) fn end(&self) {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if *state == State::Shown {
            let _ = write!(io::stderr(), "{ERASE}");
        }
        *state = State::Ended;
    }
}
