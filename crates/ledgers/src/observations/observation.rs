//! A problem that project-state itself reports, and its line in `events.jsonl`.

use std::fmt::Display;
use std::time::Duration;

use project_state_base::{Digest, Error, Timestamp};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Class, Finding, Severity};

const SUBJECT: &str = "project-state";
/// With these two limits, an event stays under the 4 KB that other writers rely on for atomic appends.
const LONGEST_MESSAGE: usize = 800;
const LONGEST_NAME: usize = 300;

const CYCLE: &str = "circular-dependency";
const MISSING_FILE: &str = "missing-file";
const UNRESOLVED: &str = "unresolved-reference";
const SLOW: &str = "slow-reconcile";
const HMAC_FAILURE: &str = "hmac-failure";
pub(super) const MORE_FINDINGS: &str = "more-findings";
const FINGERPRINTS: [&str; 6] = [CYCLE, MISSING_FILE, UNRESOLVED, SLOW, HMAC_FAILURE, MORE_FINDINGS];

/// One problem, as the observer records it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Observation {
    /// Its category in the shared vocabulary.
    pub category: &'static str,
    /// Its severity.
    pub severity: &'static str,
    /// Stays the same for as long as the problem does.
    pub dedup_key: String,
    /// What is wrong.
    pub what_happened: String,
    related: Vec<String>,
    suggested_fix: &'static str,
    /// Set if the problem is already dealt with.
    pub(super) resolution: Option<&'static str>,
}

impl Observation {
    /// The contract map does not exist.
    pub fn missing_map(error: &Error) -> Self {
        let fix = "restore the contract map";
        Self::new("schema_mismatch", "blocking", format_args!("{MISSING_FILE}-contract-map"), error, fix)
    }

    /// `latest.json` did not verify.
    pub fn hmac_failure(what_happened: impl Display) -> Self {
        let fix = "run `project-state reconcile --force --promote`";
        Self::new("schema_mismatch", "blocking", HMAC_FAILURE, what_happened, fix)
    }

    /// Projecting took `latency`, which is more than `limit`.
    pub fn slow(latency: Duration, limit: Duration) -> Self {
        let (latency, limit) = (latency.as_secs_f64(), limit.as_secs_f64());
        let message = format!("reconcile took {latency:.3} s, more than the limit of {limit} s");
        Self::new("external_tool_slow", "degraded", SLOW, message, "check the machine's load and the ledgers' size")
    }

    /// Records the problem as already dealt with.
    #[must_use]
    pub fn resolved(self, resolution: &'static str) -> Self {
        Self { resolution: Some(resolution), ..self }
    }

    /// The observation as the event at position `number` in its batch.
    pub(super) fn event<'a>(&'a self, reporter: &Reporter, number: u64) -> Event<'a> {
        Event {
            schema: "observation-event.v1",
            event_id: format!("ev-{:.10}", Digest::of(format!("{:?}{number}", reporter.entropy)).short()),
            ts: reporter.now,
            session_id: clipped_line(&reporter.session_id, LONGEST_NAME),
            observed_by: SUBJECT,
            subject: Subject { kind: "skill", id: SUBJECT, version_hash: None },
            category: self.category,
            severity: self.severity,
            dedup_key: &self.dedup_key,
            what_happened: &self.what_happened,
            related: &self.related,
            root_cause_hypothesis: None,
            suggested_fix: self.suggested_fix,
            resolution: self.resolution,
        }
    }

    pub(super) fn of(finding: &Finding) -> Option<Self> {
        let (category, name, fix) = match finding.class {
            Class::CircularDependency => ("schema_mismatch", CYCLE, "remove one dependency of the cycle"),
            Class::MissingFile => ("schema_mismatch", MISSING_FILE, "restore the file, or remove the reference"),
            Class::UnresolvedReference => ("flow_gap", UNRESOLVED, "declare the target, or correct the reference"),
            _ => return None,
        };
        let severity = if finding.severity == Severity::Blocking { "blocking" } else { "warning" };
        // A hash, because keys are lower-cased and cut short; and not of the line, which moves.
        let identity = Digest::of(format!("{}\n{}", finding.subject, finding.message)).short();
        let observation = Self::new(category, severity, format_args!("{name}-{identity}"), finding, fix);
        Some(Self { related: vec![clipped_line(&finding.subject, LONGEST_NAME)], ..observation })
    }

    pub(super) fn new(
        category: &'static str,
        severity: &'static str,
        fingerprint: impl Display,
        what_happened: impl Display,
        suggested_fix: &'static str,
    ) -> Self {
        Self {
            category,
            severity,
            dedup_key: format!("{category}:{SUBJECT}:{fingerprint}"),
            what_happened: clipped_line(&what_happened.to_string(), LONGEST_MESSAGE),
            related: Vec::new(),
            suggested_fix,
            resolution: None,
        }
    }
}

fn clipped_line(text: &str, longest: usize) -> String {
    let kept = &text[..text.floor_char_boundary(longest)];
    kept.replace(char::is_control, " ") + if kept.len() < text.len() { "…" } else { "" }
}

pub(super) fn is_ours(dedup_key: &str) -> bool {
    let fingerprint = dedup_key.split_once(':').and_then(|(_, rest)| rest.strip_prefix(SUBJECT)?.strip_prefix(':'));
    fingerprint.is_some_and(|fingerprint| FINGERPRINTS.iter().any(|ours| fingerprint.starts_with(ours)))
}

/// Who records a report, and when.
#[derive(Debug)]
pub struct Reporter {
    /// The time.
    pub now: Timestamp,
    /// The agent session.
    pub session_id: String,
    /// The name of the project's folder.
    pub project_id: String,
    /// Random bytes, from which the events' ids are made.
    pub entropy: [u8; 16],
}

/// One line of `events.jsonl`.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Event<'a> {
    schema: &'static str,
    pub(super) event_id: String,
    pub(super) ts: Timestamp,
    pub(super) session_id: String,
    pub(super) observed_by: &'static str,
    pub(super) subject: Subject,
    pub(super) category: &'static str,
    pub(super) severity: &'static str,
    pub(super) dedup_key: &'a str,
    pub(super) what_happened: &'a str,
    pub(super) related: &'a [String],
    root_cause_hypothesis: Option<&'a str>,
    pub(super) suggested_fix: &'static str,
    #[serde(skip)]
    pub(super) resolution: Option<&'static str>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Subject {
    #[serde(rename = "type")]
    kind: &'static str,
    id: &'static str,
    version_hash: Option<&'static str>,
}
