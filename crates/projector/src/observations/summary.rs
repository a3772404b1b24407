//! What `active.yaml` adds to a projection.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use project_state_events::{Error, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::WEEK_SECONDS;
use crate::Source;
use crate::model::{Class, Finding, Kind, Origin, Projection, Uri};
use crate::yaml::{Document, Node, Record};

const HOT_SUBJECTS: usize = 10;

/// What the tools around the project have reported.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ObservationsSummary {
    /// The week up to `active.yaml`'s own `generated_at`.
    pub last_7_days: LastSevenDays,
    /// How many blocking observations are not resolved, of any age.
    pub unresolved_blocking: usize,
}

/// Events of the observations that were last seen within a week.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LastSevenDays {
    /// The number of events in each category.
    pub by_category: BTreeMap<String, u64>,
    /// The ten subjects with the most events.
    pub hot_subjects: Vec<HotSubject>,
}

/// Something that was reported on often.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct HotSubject {
    /// Its id.
    pub subject: String,
    /// The number of events.
    pub count: u64,
    /// The newest of them.
    pub last_seen: Timestamp,
}

/// An observation that is not resolved.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct OpenObservation {
    /// Its key in `active.yaml`.
    pub dedup_key: String,
    /// The entities that its subject and its `related` list name.
    pub about: Vec<Uri>,
    /// Its category.
    pub category: String,
    /// Its severity.
    pub severity: String,
    /// What was reported.
    pub what_happened: Option<String>,
    /// What its reporter suggests.
    pub suggested_fix: Option<String>,
    /// How often it was reported.
    pub count: u64,
    /// When it was last reported.
    pub last_seen: Option<Timestamp>,
}

struct Entry {
    observation: OpenObservation,
    subject: String,
    related: Vec<String>,
    is_resolved: bool,
    /// The times of its newest events.
    tail: Vec<Timestamp>,
}

pub(crate) fn summarise(active: &Source, projection: &mut Projection) {
    let read = |root: Record<'_>| {
        super::aggregate::require_known(root.text("schema").as_deref())?;
        let entries = root.named("observations", &["dedup_key"]).into_iter();
        let entries = entries.filter_map(|(key, record)| Some(Entry::read(&key, &record.into_map()?)));
        Ok((time(&root, "generated_at"), entries.collect::<Vec<_>>()))
    };
    let ((generated_at, mut entries), findings) = match Document::read(active, read) {
        Ok(read) => read,
        Err(error) => return projection.findings.push(unreadable(active, &error)),
    };
    projection.findings.extend(findings);

    // Never the clock: the same bytes must give the same projection on any day.
    let newest = generated_at.or_else(|| entries.iter().filter_map(|entry| entry.observation.last_seen).max());
    let last_7_days = newest.map(|newest| last_week(&entries, newest)).unwrap_or_default();
    entries.retain(|entry| !entry.is_resolved);
    let unresolved_blocking = entries.iter().filter(|entry| entry.observation.severity == "blocking").count();
    projection.observations_summary = ObservationsSummary { last_7_days, unresolved_blocking };

    entries.sort_by_cached_key(|entry| (entry.observation.last_seen, entry.observation.dedup_key.clone()));
    for Entry { mut observation, subject, related, .. } in entries {
        let mut about: Vec<usize> = related.iter().chain([&subject]).flat_map(|n| named(projection, n)).collect();
        about.sort_unstable();
        about.dedup();
        for position in about {
            let entity = &mut projection.entities[position];
            entity.last_observation_severity = Some(observation.severity.clone());
            observation.about.push(entity.uri.clone());
        }
        if !observation.about.is_empty() {
            projection.observations.push(observation);
        }
    }
}

fn unreadable(active: &Source, error: &Error) -> Finding {
    let place = Origin { line: error.place.as_ref().and_then(|place| place.line), ..Origin::file(active.path()) };
    let message = format!("{}; no observation is read or written until it is mended", error.message);
    Finding::new(Class::UnreadableObservations, active.path(), place, message)
}

fn time(record: &Record<'_>, key: &str) -> Option<Timestamp> {
    let time = record.text(key)?.parse().ok();
    if time.is_none() {
        record.field(key)?.wrong_shape("a timestamp");
    }
    time
}

impl Entry {
    fn read(key: &str, record: &Record<'_>) -> Self {
        let text = |key| record.text(key).map(String::from);
        let subject = record.node.get("subject").map(|subject| subject.get("id").unwrap_or(subject));
        Self {
            observation: OpenObservation {
                dedup_key: key.into(),
                about: Vec::new(),
                category: text("category").map_or_else(|| "unknown".into(), |word| word.to_lowercase()),
                severity: text("severity").map_or_else(|| "degraded".into(), |word| word.to_lowercase()),
                what_happened: text("what_happened"),
                suggested_fix: text("suggested_fix"),
                count: record.number("count").unwrap_or(1),
                last_seen: time(record, "last_seen"),
            },
            subject: subject.and_then(Node::spelling).map_or_else(|| "unknown".into(), String::from),
            related: record.items("related").iter().filter_map(|item| item.node.spelling()).map(String::from).collect(),
            is_resolved: text("status").is_some_and(|status| status.eq_ignore_ascii_case("resolved")),
            tail: record.items("evidence_tail").iter().filter_map(|event| time(event, "ts")).collect(),
        }
    }

    /// The file's own `count_last_7d` never falls and stops at ten, so it is of no use. The tail
    /// gives the exact number if it reaches back past `since`; otherwise `count` is the bound.
    fn events_since(&self, since: Timestamp) -> u64 {
        let recent = self.tail.iter().filter(|time| **time >= since).count();
        if recent < self.tail.len() { recent.max(1) as u64 } else { self.observation.count }
    }
}

fn last_week(entries: &[Entry], newest: Timestamp) -> LastSevenDays {
    let since = newest.plus_seconds(-WEEK_SECONDS);
    let mut by_category: BTreeMap<String, u64> = BTreeMap::new();
    let mut by_subject: BTreeMap<&str, HotSubject> = BTreeMap::new();
    for entry in entries {
        let Some(last_seen) = entry.observation.last_seen.filter(|seen| *seen >= since) else { continue };
        let events = entry.events_since(since);
        let total = by_category.entry(entry.observation.category.clone()).or_default();
        *total = total.saturating_add(events);
        let fresh = || HotSubject { subject: entry.subject.clone(), count: 0, last_seen };
        let hot = by_subject.entry(&entry.subject).or_insert_with(fresh);
        hot.count = hot.count.saturating_add(events);
        hot.last_seen = hot.last_seen.max(last_seen);
    }
    let mut hot_subjects: Vec<_> = by_subject.into_values().collect();
    hot_subjects.sort_by_key(|hot| Reverse((hot.count, hot.last_seen)));
    hot_subjects.truncate(HOT_SUBJECTS);
    LastSevenDays { by_category, hot_subjects }
}

/// The entities that an observer means by `name`: a URI, current or former, a component's id, or
/// a screen element without an event.
fn named(projection: &Projection, name: &str) -> std::ops::Range<usize> {
    let name = name.strip_prefix("uri://").unwrap_or(name);
    let uri = Uri::parse(name).unwrap_or_else(|| Uri::new(Kind::Component, name));
    let uri = projection.renames.get(&uri).unwrap_or(&uri);
    let first_from = |bound: &str| projection.entities.partition_point(|entity| entity.uri.as_str() < bound);
    match projection.entities.binary_search_by(|entity| entity.uri.cmp(uri)) {
        Ok(position) => position..position + 1,
        // `/` follows `.`, so these bounds enclose the element's events.
        Err(_) if uri.kind() == Some(Kind::VisualElement) => {
            first_from(&format!("{uri}."))..first_from(&format!("{uri}/"))
        }
        Err(_) => 0..0,
    }
}
