//! What a writer does after losing a race: it steps back for a random while.

use std::thread;
use std::time::{Duration, Instant};

use project_state_base::{Code, Error, Result};

/// Each lost race means that another writer got through, so this bounds only starvation.
const GIVE_UP_AFTER: Duration = Duration::from_secs(120);
const FIRST_PAUSE: Duration = Duration::from_millis(8);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Race {
    started: Instant,
    longest_pause: Duration,
}

impl Race {
    pub(super) fn start() -> Self {
        Self { started: Instant::now(), longest_pause: FIRST_PAUSE }
    }

    pub(super) fn step_back(&mut self) -> Result<()> {
        if self.started.elapsed() > GIVE_UP_AFTER {
            let message = "other writers keep getting to the journal first";
            return Err(Error::new(Code::Busy, message, "try again in a moment"));
        }
        thread::sleep(self.longest_pause.mul_f64(fastrand::f64()));
        self.longest_pause = LONGEST_PAUSE.min(self.longest_pause * 2);
        Ok(())
    }
}
