//! The observations of one command, and what they change in the folder's two files.

use std::collections::HashSet;

use project_state_base::{Result, Timestamp, canonical};

use super::aggregate::Active;
use super::observation::{Event, MORE_FINDINGS, Observation, Reporter};
use crate::model::Finding;
use crate::source::Source;

/// The most findings that a run records one by one, since a broken ledger can hold thousands. The rest are counted.
const MOST_PER_RUN: usize = 50;

/// Observations that are recorded together.
#[derive(Debug, Clone)]
pub struct Report {
    observations: Vec<Observation>,
    /// For a run: the key of every problem that it has, reported or only counted.
    current_keys: Option<HashSet<String>>,
}

impl Report {
    /// All that is wrong with one run. Any other open observation of ours is thereby resolved.
    pub fn of_run(findings: &[Finding], others: impl IntoIterator<Item = Observation>) -> Self {
        let mut findings: Vec<&Finding> = findings.iter().collect();
        findings.sort();
        let mut current_keys = HashSet::new();
        let found = findings.into_iter().filter_map(Observation::of);
        let mut observations: Vec<_> = found.filter(|each| current_keys.insert(each.dedup_key.clone())).collect();

        let rest = observations.split_off(observations.len().min(MOST_PER_RUN));
        if let Some(worst) = rest.first() {
            let message = format!("{} more findings are not recorded one by one", rest.len());
            let fix = "list them with `project-state query findings`";
            observations.push(Observation::new(worst.category, worst.severity, MORE_FINDINGS, message, fix));
        }
        observations.extend(others);
        current_keys.extend(observations.iter().map(|each| each.dedup_key.clone()));
        Self { observations, current_keys: Some(current_keys) }
    }

    /// One problem that stopped a command. It says nothing about any other.
    pub fn of_incident(observation: Observation) -> Self {
        Self { observations: vec![observation], current_keys: None }
    }

    /// What is reported.
    pub fn observations(&self) -> &[Observation] {
        &self.observations
    }

    /// Whether recording this would tell anyone anything. An incident that is still open does
    /// not, and recording it again would wake whoever watches the file, for ever.
    /// A run is also worth recording if that would remove entries that are outdated at `now`.
    pub fn is_worth_recording(&self, active: Option<&Source>, now: Timestamp) -> bool {
        if self.current_keys.is_some() && !self.observations.is_empty() {
            return true;
        }
        let active = Active::parse(active).ok();
        let has_outdated = |active: &Active| !active.our_outdated_keys(now).is_empty();
        self.is_news_to(active.as_ref()) || self.current_keys.is_some() && active.as_ref().is_some_and(has_outdated)
    }

    fn is_news_to(&self, active: Option<&Active>) -> bool {
        let open = active.map(Active::our_open_keys).unwrap_or_default();
        match &self.current_keys {
            Some(_) => !self.observations.is_empty() || !open.is_empty(),
            None => self.observations.iter().any(|each| !open.contains(&each.dedup_key)),
        }
    }

    /// Gives each observation its time, session and id.
    pub fn stamp<'a>(&'a self, reporter: &'a Reporter) -> Batch<'a> {
        let event = |(observation, number): (&'a Observation, u64)| observation.event(reporter, number);
        Batch { report: self, reporter, events: self.observations.iter().zip(0..).map(event).collect() }
    }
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
        if let Some(current_keys) = &self.report.current_keys {
            for gone in active.our_open_keys().difference(current_keys) {
                active.resolve(gone);
            }
        }
        for event in &self.events {
            active.record(event)?;
        }
        active.prune(self.reporter.now);
        active.into_yaml(self.reporter)
    }
}
