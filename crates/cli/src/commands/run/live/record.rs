//! The events that stay on the screen, above the panel. They are wrapped by the terminal, and so can be read in full.

use anstyle::Style;
use project_state_base::text::first_few;
use project_state_coordination::landing::Settled;
use project_state_coordination::model::{AgentRun, Landing, RunOutcome};
use project_state_coordination::running::News;

use super::words::{BAD, BUSY, FAINT, GOOD, HEED, clock, counted, id, label, plain, styled};
use crate::text::affixed;

const VERB_WIDTH: usize = "interrupted".len();

/// Its texts are safe to print.
pub(super) struct Entry {
    pub(super) style: Style,
    pub(super) verb: &'static str,
    pub(super) subject: String,
    /// Each on a line of its own, under the subject.
    pub(super) details: Vec<String>,
}

impl Entry {
    pub(super) fn lines(&self, time: &str) -> Vec<String> {
        let (time, verb) = (format!("{time:>5}"), format!("{:>VERB_WIDTH$}", self.verb));
        let first = format!("{} {} {}", styled(FAINT, &time), styled(self.style, verb), self.subject);
        let indent = " ".repeat(time.len() + VERB_WIDTH + 4);
        [first].into_iter().chain(self.details.iter().map(|detail| format!("{indent}{detail}"))).collect()
    }
}

/// None for news that the panel shows well enough.
pub(super) fn lines(news: &News, seconds_into_the_run: i64) -> Vec<String> {
    entry(news).map(|entry| entry.lines(&clock(seconds_into_the_run))).unwrap_or_default()
}

fn entry(news: &News) -> Option<Entry> {
    let simple = |style, verb, subject: &str| Some(Entry { style, verb, subject: plain(subject), details: Vec::new() });
    match news {
        News::Begun { trunk, scope, agents } => {
            let agents = counted(agents.len(), "agent");
            simple(BUSY, "started", &format!("{agents}{}, landing on {trunk}", affixed(scope.as_ref(), " on ", "")))
        }
        News::Ended { task, title, run, .. } => of_attempt(label(task, title.as_deref()), run),
        News::Settled(settled) => Some(of_landing(settled)),
        News::Stopping { cause } => simple(HEED, "stopping", cause),
        News::Warning { code, message } => simple(HEED, "warning", &format!("{message} [{code}]")),
        _ => None,
    }
}

fn of_attempt(subject: String, run: &AgentRun) -> Option<Entry> {
    let (style, verb) = match run.outcome {
        RunOutcome::Done => return None,
        RunOutcome::Failed => (BAD, "failed"),
        RunOutcome::Asked => (HEED, "asked"),
        RunOutcome::Blocked => (HEED, "blocked"),
        RunOutcome::Interrupted => (HEED, "interrupted"),
    };
    let log = (run.outcome == RunOutcome::Failed).then(|| format!("log: {}", run.log));
    Some(Entry { style, verb, subject, details: run.detail.iter().chain(&log).map(|detail| plain(detail)).collect() })
}

fn of_landing(Settled { task, title, landing }: &Settled) -> Entry {
    let mut subject = label(task, title.as_deref());
    let (style, verb, details) = match landing {
        Landing::Landed { commit } => {
            subject = format!("{subject} {}", styled(FAINT, plain(commit.get(..7).unwrap_or(commit))));
            (GOOD, "landed", Vec::new())
        }
        Landing::SentBack(why) => {
            let files = (!why.files.is_empty()).then(|| first_few(&why.files));
            let last_output = why.failed_check.as_ref().and_then(|check| check.output.trim_end().lines().next_back());
            let cause = format!("{}{}", why.cause, affixed(files, ": ", ""));
            (BAD, "sent back", [cause.as_str()].into_iter().chain(last_output).map(plain).collect())
        }
        Landing::Held { cause } => (HEED, "held", vec![plain(cause)]),
        Landing::BuiltOn { other } => (HEED, "waits", vec![format!("it contains the work on {}", id(other))]),
        Landing::Approved => (GOOD, "approved", Vec::new()),
    };
    Entry { style, verb, subject, details }
}
