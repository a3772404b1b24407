//! The events that stay on the screen, above the panel. They are wrapped, not cut, to be read in full.

use anstyle::Style;
use console::measure_text_width;
use project_state_base::text::first_few;
use project_state_coordination::landing::Settled;
use project_state_coordination::model::{AgentRun, Landing, RunOutcome};
use project_state_coordination::running::News;

use super::words::{BAD, BUSY, FAINT, GOOD, HEED, clock, counted, id, label, plain, styled};
use crate::text::affixed;

const VERB_WIDTH: usize = "interrupted".len();

/// Its texts are safe to print.
pub(super) struct Entry {
    style: Style,
    verb: &'static str,
    subject: String,
    /// Each on a line of its own, under the subject.
    details: Vec<String>,
    /// For a person to copy, and so never broken into lines.
    pub(super) command: Option<String>,
}

impl Entry {
    pub(super) fn new(style: Style, verb: &'static str, subject: String, details: Vec<String>) -> Self {
        Self { style, verb, subject, details, command: None }
    }

    pub(super) fn lines(&self, time: &str, columns: usize) -> Vec<String> {
        let (time, verb) = (format!("{time:>5}"), format!("{:>VERB_WIDTH$}", self.verb));
        let indent = time.len() + VERB_WIDTH + 4;
        let room = columns.saturating_sub(indent + 1);
        let mut texts = [&self.subject].into_iter().chain(&self.details).flat_map(|text| wrapped(text, room));
        let first =
            format!("{} {} {}", styled(FAINT, &time), styled(self.style, verb), texts.next().unwrap_or_default());
        let rest = texts.chain(self.command.iter().map(|command| styled(HEED, command)));
        [first].into_iter().chain(rest.map(|text| format!("{:indent$}{text}", ""))).collect()
    }
}

/// A longer word, such as a path, is left for the terminal to wrap, so that it can be copied in one piece.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        let length = measure_text_width(word);
        match lines.last_mut() {
            Some(line) if measure_text_width(line) + length < width || length > width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// None for news that the panel shows well enough.
pub(super) fn lines(news: &News, seconds_into_the_run: i64, columns: usize) -> Vec<String> {
    entry(news).map(|entry| entry.lines(&clock(seconds_into_the_run), columns)).unwrap_or_default()
}

fn entry(news: &News) -> Option<Entry> {
    let simple = |style, verb, subject: &str| Some(Entry::new(style, verb, plain(subject), Vec::new()));
    match news {
        News::Begun { trunk, scope, agents, report } => {
            let agents = counted(agents.len(), "agent");
            let subject = format!("{agents}{}, landing on {trunk}", affixed(scope.as_ref(), " on ", ""));
            Some(Entry::new(BUSY, "started", plain(&subject), vec![plain(&format!("report: {report}"))]))
        }
        News::Started { task, title, resumed: true, .. } => simple(BUSY, "resumed", &label(task, title.as_deref())),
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
    Some(Entry::new(style, verb, subject, run.detail.iter().chain(&log).map(|detail| plain(detail)).collect()))
}

fn of_landing(Settled { task, title, landing }: &Settled) -> Entry {
    let mut subject = label(task, title.as_deref());
    let (style, verb, details) = match landing {
        Landing::Landed { commit, .. } => {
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
        Landing::Stalled { cause } => (HEED, "waits", vec![plain(cause)]),
        Landing::BuiltOn { other } => (HEED, "waits", vec![format!("it contains the work on {}", id(other))]),
        Landing::Approved => (GOOD, "approved", Vec::new()),
    };
    Entry::new(style, verb, subject, details)
}
