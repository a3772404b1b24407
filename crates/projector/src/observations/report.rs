//! What project-state itself reports, and the lines that this adds to `events.jsonl`.

use std::collections::HashSet;
use std::fmt::Display;
use std::time::Duration;

use project_state_events::{Digest, Error, Result, Timestamp, canonical};
use schemars::JsonSchema;
use serde::Serialize;

use super::aggregate::Active;
use crate::Source;
use crate::model::{Class, Finding, Severity};

const SUBJECT: &str = "project-state";
/// One broken ledger can hold thousands of findings. The rest are counted.
const MOST_PER_RUN: usize = 50;
/// With these, an event stays under the 4 KB that other writers rely on for atomic appends.
const LONGEST_MESSAGE: usize = 800;
const LONGEST_NAME: usize = 300;

const CYCLE: &str = "circular-dependency";
const MISSING_FILE: &str = "missing-file";
const UNRESOLVED: &str = "unresolved-reference";
const SLOW: &str = "slow-reconcile";
const HMAC_FAILURE: &str = "hmac-failure";
const FLOOD: &str = "more-findings";
const FINGERPRINTS: [&str; 6] = [CYCLE, MISSING_FILE, UNRESOLVED, SLOW, HMAC_FAILURE, FLOOD];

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

    fn of(finding: &Finding) -> Option<Self> {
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
        Some(Self { related: vec![clipped(&finding.subject, LONGEST_NAME)], ..observation })
    }

    fn new(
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
            what_happened: clipped(&what_happened.to_string(), LONGEST_MESSAGE),
            related: Vec::new(),
            suggested_fix,
            resolution: None,
        }
    }
}

fn clipped(text: &str, longest: usize) -> String {
    let kept = &text[..text.floor_char_boundary(longest)];
    kept.replace(char::is_control, " ") + if kept.len() < text.len() { "…" } else { "" }
}

pub(super) fn is_ours(dedup_key: &str) -> bool {
    let fingerprint = dedup_key.split_once(':').and_then(|(_, rest)| rest.strip_prefix(SUBJECT)?.strip_prefix(':'));
    fingerprint.is_some_and(|fingerprint| FINGERPRINTS.iter().any(|ours| fingerprint.starts_with(ours)))
}

/// Observations that are recorded together.
#[derive(Debug, Clone)]
pub struct Report {
    observations: Vec<Observation>,
    /// For a run: the key of every problem that it has, reported or only counted.
    standing: Option<HashSet<String>>,
}

impl Report {
    /// All that is wrong with one run. Any other open observation of ours is thereby resolved.
    pub fn of_run(findings: &[Finding], others: impl IntoIterator<Item = Observation>) -> Self {
        let mut findings: Vec<&Finding> = findings.iter().collect();
        findings.sort();
        let mut standing = HashSet::new();
        let found = findings.into_iter().filter_map(Observation::of);
        let mut observations: Vec<_> = found.filter(|each| standing.insert(each.dedup_key.clone())).collect();

        let rest = observations.split_off(observations.len().min(MOST_PER_RUN));
        if let Some(worst) = rest.first() {
            let message = format!("{} more findings are not recorded one by one", rest.len());
            let fix = "list them with `project-state query findings`";
            observations.push(Observation::new(worst.category, worst.severity, FLOOD, message, fix));
        }
        observations.extend(others);
        standing.extend(observations.iter().map(|each| each.dedup_key.clone()));
        Self { observations, standing: Some(standing) }
    }

    /// One problem that stopped a command. It says nothing about any other.
    pub fn of_incident(observation: Observation) -> Self {
        Self { observations: vec![observation], standing: None }
    }

    /// What is reported.
    pub fn observations(&self) -> &[Observation] {
        &self.observations
    }

    /// Whether recording this would tell anyone anything. An incident that is still open does
    /// not, and recording it again would wake whoever watches the file, for ever.
    pub fn is_news(&self, active: Option<&Source>) -> bool {
        let open = || Active::parse(active).map(|active| active.our_open_keys()).unwrap_or_default();
        match &self.standing {
            Some(_) => !self.observations.is_empty() || !open().is_empty(),
            None => self.observations.iter().any(|each| !open().contains(&each.dedup_key)),
        }
    }

    /// Gives each observation its time, session and id.
    pub fn stamp<'a>(&'a self, reporter: &'a Reporter) -> Batch<'a> {
        let event = |(observation, number): (&'a Observation, u64)| Event {
            schema: "observation-event.v1",
            event_id: format!("ev-{:.10}", Digest::of(format!("{:?}{number}", reporter.entropy)).short()),
            ts: reporter.now,
            session_id: clipped(&reporter.session_id, LONGEST_NAME),
            observed_by: SUBJECT,
            subject: Subject { kind: "skill", id: SUBJECT, version_hash: None },
            category: observation.category,
            severity: observation.severity,
            dedup_key: &observation.dedup_key,
            what_happened: &observation.what_happened,
            related: &observation.related,
            root_cause_hypothesis: None,
            suggested_fix: observation.suggested_fix,
            resolution: observation.resolution,
        };
        Batch { report: self, reporter, events: self.observations.iter().zip(0..).map(event).collect() }
    }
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

/// A report that is ready to be written.
#[derive(Debug)]
pub struct Batch<'a> {
    report: &'a Report,
    reporter: &'a Reporter,
    events: Vec<Event<'a>>,
}

impl Batch<'_> {
    /// The lines for `events.jsonl`, each with its newline.
    pub fn event_lines(&self) -> Result<Vec<String>> {
        self.events.iter().map(|event| Ok(canonical::to_string(event)? + "\n")).collect()
    }

    /// The next content of `active.yaml`. Fails if the present one does not parse, so that it is
    /// never overwritten.
    pub fn merged_into(&self, active: Option<&Source>) -> Result<String> {
        let mut active = Active::parse(active)?;
        if let Some(standing) = &self.report.standing {
            for gone in active.our_open_keys().difference(standing) {
                active.resolve(gone);
            }
        }
        for event in &self.events {
            active.record(event)?;
        }
        active.into_yaml(self.reporter)
    }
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
