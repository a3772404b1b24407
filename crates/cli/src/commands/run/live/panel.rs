//! The lines that are redrawn: the agents, the queue, what needs a person, and the progress.

use anstyle::Style;
use console::{Alignment, measure_text_width, pad_str, truncate_str};
use project_state_base::Timestamp;
use project_state_base::text::first_few;

use super::scene::{Scene, Seat, Standstill, Test, Work};
use super::words::{BUSY, FAINT, GOOD, HEED, clock, counted, id, styled};
use crate::text::affixed;

const QUIET_AFTER_SECONDS: i64 = 60;
const MOST_REQUESTS: usize = 2;
const WIDEST_BAR: usize = 60;
const NEEDS_YOU: &str = "needs you";

#[derive(Debug, Clone, Copy)]
pub(super) struct Size {
    pub(super) rows: usize,
    pub(super) columns: usize,
}

/// No line wraps, and a quarter of the rows is left for what scrolls above.
pub(super) fn lines(scene: &Scene, size: Size, now: Timestamp) -> Vec<String> {
    let Some(trunk) = &scene.trunk else { return Vec::new() };
    // Some terminals wrap as soon as their last column is written.
    let (height, width) = (size.rows * 3 / 4, size.columns.saturating_sub(1));
    let margin = scene.seats.iter().map(|seat| measure_text_width(&seat.agent)).fold(NEEDS_YOU.len(), usize::max);
    let panel = Panel { scene, now, width, margin };

    let mut foot = vec![panel.queue()];
    foot.extend(panel.standstill());
    foot.extend(panel.requests());
    foot.push(panel.progress(trunk));
    // A press of Enter pushes the first line out of our reach, so that one is blank.
    let mut lines = vec![String::new()];
    lines.extend(panel.agents(height.saturating_sub(foot.len() + 1)));
    lines.extend(foot);
    let fitting = &lines[lines.len().saturating_sub(height)..];
    fitting.iter().map(|line| truncate_str(line.trim_end(), width, "…").into()).collect()
}

struct Panel<'a> {
    scene: &'a Scene,
    now: Timestamp,
    width: usize,
    /// The width of the first column.
    margin: usize,
}

impl Panel<'_> {
    fn row(&self, style: Style, heading: &str, text: &str) -> String {
        format!("{}  {text}", styled(style, pad_str(heading, self.margin, Alignment::Left, None)))
    }

    /// Where not all fit, those that have been at their task longest, since a stall would be among them.
    fn agents(&self, rows: usize) -> Vec<String> {
        let seats = &self.scene.seats;
        if seats.len() <= rows {
            return seats.iter().map(|seat| self.agent(seat)).collect();
        }
        let mut working: Vec<&Seat> = seats.iter().filter(|seat| seat.work.is_some()).collect();
        working.sort_by_key(|seat| seat.work.as_ref().map(|work| work.started));
        let (shown, hidden) = working.split_at(working.len().min(rows.saturating_sub(1)));
        let rest = [(hidden.len(), "more at work"), (seats.len() - working.len(), "idle")];
        let rest: Vec<String> =
            rest.iter().filter(|(count, _)| *count > 0).map(|(count, state)| format!("{count} {state}")).collect();
        let rest = self.row(FAINT, "…", &styled(FAINT, rest.join(", ")));
        shown.iter().map(|seat| self.agent(seat)).chain([rest]).collect()
    }

    fn agent(&self, Seat { agent, work }: &Seat) -> String {
        let Some(work) = work else { return self.row(FAINT, agent, &styled(FAINT, "idle")) };
        // As wide as the clock of the whole run, so that the columns line up.
        let clock_width = self.clock_since(self.scene.begun).len();
        let task_width = (self.width.saturating_sub(self.margin + clock_width + 6) / 2).min(56);
        let task = pad_str(&work.label, task_width, Alignment::Left, Some("…"));
        let time = styled(FAINT, format!("{:>clock_width$}", self.clock_since(work.started)));
        self.row(BUSY, agent, &format!("{task}  {time}  {}", self.activity(work)))
    }

    fn activity(&self, work: &Work) -> String {
        let mut parts = Vec::new();
        if work.attempt > 1 {
            parts.push(styled(HEED, format!("attempt {}", work.attempt)));
        }
        if self.now.seconds_since(work.last_heard) >= QUIET_AFTER_SECONDS {
            parts.push(styled(HEED, format!("quiet for {}", self.clock_since(work.last_heard))));
        }
        if !work.said.is_empty() {
            parts.push(styled(FAINT, &work.said));
        }
        parts.join(" · ")
    }

    fn queue(&self) -> String {
        let ids: Vec<String> = self.scene.queue.iter().map(|task| id(task)).collect();
        let test = self.scene.test.as_ref().map(|Test { tasks, started }| {
            let subject = if *tasks == 0 { "the trunk alone".into() } else { counted(*tasks, "task") };
            format!("testing {subject} {}", styled(FAINT, self.clock_since(*started)))
        });
        let parts: Vec<String> = test.into_iter().chain((!ids.is_empty()).then(|| first_few(&ids))).collect();
        if parts.is_empty() {
            self.row(FAINT, "queue", &styled(FAINT, "nothing waits to land"))
        } else {
            self.row(BUSY, "queue", &parts.join(" · "))
        }
    }

    fn standstill(&self) -> Option<String> {
        Some(match self.scene.standstill.as_ref()? {
            Standstill::Waiting(cause) => self.row(HEED, "waiting", cause),
            Standstill::Stopping(cause) => {
                self.row(HEED, "stopping", &format!("{cause} {}", styled(FAINT, "(a second Ctrl-C ends the agents)")))
            }
            Standstill::Paused(until) if *until <= self.now => return None,
            Standstill::Paused(until) => {
                self.row(HEED, "paused", &format!("by a rate limit, for {}", clock(until.seconds_since(self.now))))
            }
        })
    }

    fn requests(&self) -> Vec<String> {
        let (shown, hidden) = self.scene.requests.split_at(self.scene.requests.len().min(MOST_REQUESTS));
        let mut lines = Vec::new();
        for request in shown {
            lines.push(self.row(HEED.bold(), NEEDS_YOU, &request.text));
            let command = self.row(HEED, "", &styled(HEED, &request.command));
            // Half a command is of no use.
            let fits = measure_text_width(&command) <= self.width;
            lines.push(if fits { command } else { self.row(HEED, "", "`project-state standup` has the command") });
        }
        if !hidden.is_empty() {
            lines.push(self.row(HEED, "", &format!("and {} more: `project-state standup`", hidden.len())));
        }
        lines
    }

    fn progress(&self, trunk: &str) -> String {
        let Scene { finished, total, cost, begun, .. } = *self.scene;
        let finished = finished.min(total);
        let figures =
            format!("{finished} of {total} on {trunk} · {}{}", self.clock_since(begun), affixed(cost, " · ", ""));
        let room = self.width.saturating_sub(self.margin + measure_text_width(&figures) + 4);
        let length = room.min(self.width * 2 / 5).min(WIDEST_BAR);
        let filled = (length * finished).checked_div(total).unwrap_or(0);
        let bar = styled(GOOD, "━".repeat(filled)) + &styled(FAINT, "─".repeat(length - filled));
        self.row(GOOD, "progress", &format!("{bar}  {figures}"))
    }

    fn clock_since(&self, then: Timestamp) -> String {
        clock(self.now.seconds_since(then))
    }
}
