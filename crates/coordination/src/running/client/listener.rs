//! Follows a client's output: what it is doing, what it cost, and why it failed.

use std::time::Duration;

use project_state_base::Timestamp;
use project_state_base::text::{clipped, on_one_line};
use serde_json::Value;

use crate::model::Cost;

/// Picks the events that have all of these values, each at its JSON pointer.
pub(super) type Pattern = &'static [(&'static str, &'static str)];

/// How a client's lines of JSON are read. Every other text in it is a JSON pointer.
#[derive(Debug)]
pub(super) struct Dialect {
    /// Events that show the model at work, with the parts to show. Any failure before one has been overcome.
    pub(super) activity: &'static [(Pattern, &'static [&'static str])],
    /// Events that also overcome a failure, but have nothing to show.
    pub(super) success: &'static [Pattern],
    pub(super) failures: &'static [FailureEvent],
    pub(super) cost: Option<CostEvent>,
    /// The event that says when a rate limit ends, in seconds since 1970.
    pub(super) limit_ends: Option<(Pattern, &'static str)>,
    /// Exit codes that stand for an HTTP status.
    pub(super) exit_codes: &'static [(i32, u64)],
}

#[derive(Debug)]
pub(super) struct FailureEvent {
    pub(super) pattern: Pattern,
    /// The first of these that is there.
    pub(super) message: &'static [&'static str],
    pub(super) http_status: Option<&'static str>,
    pub(super) retry_seconds: Option<&'static str>,
}

#[derive(Debug)]
pub(super) enum CostEvent {
    SoFar(Pattern, &'static str),
    OfOneStep(Pattern, &'static str),
}

/// What a client said of its own run.
#[derive(Debug, Default, PartialEq, Eq)]
pub(in crate::running) struct Account {
    pub(in crate::running) cost: Option<Cost>,
    pub(in crate::running) trouble: Option<Trouble>,
}

#[derive(Debug, PartialEq, Eq)]
pub(in crate::running) enum Trouble {
    /// It failed, whatever its exit status says.
    Failed(String),
    /// It cannot work on any task, as when it is not signed in.
    Unusable(String),
    /// It may go on after so long, if it said.
    RateLimited(Option<Duration>),
}

/// Follows one attempt's output. It keeps a few short texts, however much is printed.
#[derive(Default)]
pub(in crate::running) struct Listener {
    /// None for a command of the user's, whose lines are shown and not judged.
    dialect: Option<&'static Dialect>,
    has_begun: bool,
    /// Of the plain lines since its last event, the one that best says why it stopped.
    complaint: Option<String>,
    /// The last one, unless work went on after it.
    failure: Option<Failure>,
    limit_ends: Option<Timestamp>,
    cost: Option<Cost>,
}

struct Failure {
    message: String,
    http_status: Option<u64>,
    retry_after: Option<Duration>,
}

const LONGEST_TEXT: usize = 500;

/// For errors without an HTTP status. They are looked for in a failed run's last error, and nowhere else.
const UNUSABLE_WORDS: [&str; 12] = [
    "not logged in",
    "/login",
    "log in again",
    "sign in again",
    "authenticat",
    "api key",
    "401 unauthorized",
    "403 forbidden",
    "404 not found",
    "credit balance",
    "billing",
    "model not found",
];
const LIMIT_WORDS: [&str; 6] =
    ["rate limit", "rate_limit", "usage limit", "hit your limit", "too many requests", "quota"];

impl Listener {
    pub(super) fn of(dialect: &'static Dialect) -> Self {
        Self { dialect: Some(dialect), ..Self::default() }
    }

    /// Takes one line of either stream, and gives what to show as the agent's activity, if the line says anything.
    pub(in crate::running) fn hear(&mut self, line: &str) -> Option<String> {
        let Some(dialect) = self.dialect else {
            return Some(on_one_line(line)).filter(|line| !line.is_empty());
        };
        match serde_json::from_str::<Value>(line) {
            Ok(event) if event["type"].is_string() => {
                self.has_begun = true;
                self.complaint = None;
                self.count(dialect, &event);
                self.follow(dialect, &event)
            }
            _ => {
                self.note_complaint(line);
                None
            }
        }
    }

    /// The first line that calls itself an error, or else the last that is not indented, as a stack's lines are.
    fn note_complaint(&mut self, line: &str) {
        let is_error =
            |line: &String| ["Error", "error", "Unknown argument"].iter().any(|start| line.starts_with(start));
        let is_remark = line.starts_with(|c: char| !c.is_whitespace());
        if is_remark && !self.complaint.as_ref().is_some_and(is_error) {
            self.complaint = Some(shortened(line));
        }
    }

    fn count(&mut self, dialect: &Dialect, event: &Value) {
        let number = |pattern, pointer| event.pointer(pointer).filter(|_| fits(event, pattern)).and_then(Value::as_f64);
        let cost = match dialect.cost {
            Some(CostEvent::SoFar(pattern, pointer)) => number(pattern, pointer).map(Cost::from),
            Some(CostEvent::OfOneStep(pattern, pointer)) => {
                number(pattern, pointer).map(|dollars| self.cost.unwrap_or_default() + Cost::from(dollars))
            }
            None => None,
        };
        self.cost = cost.or(self.cost);
        if let Some(seconds) = dialect.limit_ends.and_then(|(pattern, pointer)| number(pattern, pointer)) {
            self.limit_ends = Some(Timestamp::EPOCH.plus_seconds(i64::from(seconds as u32)));
        }
    }

    fn follow(&mut self, dialect: &Dialect, event: &Value) -> Option<String> {
        let text = |pointer: &&str| event.pointer(pointer)?.as_str().filter(|text| !text.trim().is_empty());
        if let Some(kind) = dialect.failures.iter().find(|kind| fits(event, kind.pattern)) {
            let message = shortened(kind.message.iter().find_map(text).unwrap_or("it gave no reason"));
            let whole_number = |pointer: Option<&str>| {
                let value = event.pointer(pointer?)?;
                value.as_u64().or_else(|| value.as_str()?.parse().ok())
            };
            self.failure = Some(Failure {
                message: message.clone(),
                http_status: whole_number(kind.http_status),
                retry_after: whole_number(kind.retry_seconds).map(Duration::from_secs),
            });
            return Some(message);
        }
        let activity = dialect.activity.iter().find(|(pattern, _)| fits(event, pattern));
        if activity.is_some() || dialect.success.iter().any(|pattern| fits(event, pattern)) {
            self.failure = None;
        }
        let parts: Vec<&str> = activity?.1.iter().filter_map(text).collect();
        (!parts.is_empty()).then(|| shortened(&parts.join(" ")))
    }

    /// `exit_code` is none if a signal or a limit ended the process.
    pub(in crate::running) fn account(self, exit_code: Option<i32>) -> Account {
        Account { cost: self.cost, trouble: self.trouble(exit_code, Timestamp::now()) }
    }

    fn trouble(self, exit_code: Option<i32>, now: Timestamp) -> Option<Trouble> {
        let dialect = self.dialect?;
        if !self.has_begun {
            // It never got to the task: it is not signed in, or it refuses a flag, its settings or the folder.
            let code = exit_code.filter(|&code| code != 0)?;
            let complaint = self.complaint.unwrap_or_else(|| format!("it exited with {code} and said nothing"));
            let is_limited = mentions(&complaint, &LIMIT_WORDS);
            return Some(if is_limited { Trouble::RateLimited(None) } else { Trouble::Unusable(complaint) });
        }
        let last_words = self.complaint.filter(|_| exit_code.is_some_and(|code| code != 0));
        let Failure { message, http_status, retry_after } =
            self.failure.or(last_words.map(|message| Failure { message, http_status: None, retry_after: None }))?;
        let from_exit_code = dialect.exit_codes.iter().find(|&&(code, _)| Some(code) == exit_code);
        let until_it_ends = self.limit_ends.and_then(|end| u64::try_from(end.seconds_since(now)).ok());
        let limited = Trouble::RateLimited(retry_after.or(until_it_ends.map(Duration::from_secs)));
        match http_status.or(from_exit_code.map(|&(_, status)| status)) {
            Some(429 | 529) => Some(limited),
            Some(401..=404) => Some(Trouble::Unusable(message)),
            _ if mentions(&message, &UNUSABLE_WORDS) => Some(Trouble::Unusable(message)),
            _ if mentions(&message, &LIMIT_WORDS) => Some(limited),
            // Whatever ended the process is the better reason.
            _ => exit_code.map(|_| Trouble::Failed(message)),
        }
    }
}

fn fits(event: &Value, pattern: Pattern) -> bool {
    pattern.iter().all(|&(pointer, wanted)| match event.pointer(pointer) {
        Some(Value::String(text)) => text == wanted,
        Some(Value::Bool(flag)) => wanted.parse() == Ok(*flag),
        _ => false,
    })
}

fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

fn shortened(text: &str) -> String {
    on_one_line(&clipped(text, LONGEST_TEXT))
}
