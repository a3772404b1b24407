//! A run on a terminal: a panel that is redrawn in place, under the events that are worth keeping.
//!
//! The `scene` is what the news add up to, the `panel`, the `record` and the `ending` are text, and only the
//! `screen` does I/O.

mod ending;
mod panel;
mod record;
mod scene;
mod screen;
mod words;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, thread};

use project_state_base::Timestamp;
use project_state_coordination::running::{News, Summary};

use self::scene::Scene;
use self::screen::Screen;

/// How soon the clocks and a new size show while there is no news.
const TICK: Duration = Duration::from_millis(500);
/// However much the agents say, the panel is drawn no more often.
const SHORTEST_FRAME: Duration = Duration::from_millis(100);

/// Whether standard output can show it.
pub(super) fn is_possible() -> bool {
    io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Shows `news` until its sender is gone, and then takes the panel away. A run goes on without its terminal, so a
/// failure to draw is ignored.
pub(super) fn show(news: &Receiver<News>) {
    let (mut scene, mut screen) = (Scene::new(Timestamp::now()), Screen::of_standard_output());
    loop {
        let first = news.recv_timeout(TICK);
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            let _ = screen.draw(&[], Vec::new());
            return;
        }
        let (now, size) = (Timestamp::now(), screen.size());
        let mut kept = Vec::new();
        for news in first.into_iter().chain(news.try_iter()) {
            kept.extend(record::lines(&news, now.seconds_since(scene.begun), size.columns));
            scene.take_in(news, now);
        }
        let _ = screen.draw(&kept, panel::lines(&scene, size, now));
        thread::sleep(SHORTEST_FRAME);
    }
}

/// What takes the panel's place.
pub(super) fn summary(summary: &Summary) -> String {
    screen::as_wanted(&ending::lines(summary, Screen::of_standard_output().size().columns).join("\n"))
}

#[cfg(test)]
mod tests;
