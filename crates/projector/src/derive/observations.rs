//! What `active.yaml` adds to a projection.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use project_state_base::Timestamp;
use project_state_ledgers::observations::{Reported, ReportedEntry, WEEK_SECONDS};

use crate::model::{HotSubject, Kind, LastSevenDays, ObservationsSummary, OpenObservation, Projection, Uri};

const HOT_SUBJECTS: usize = 10;

pub(crate) fn summarise(reported: Reported, projection: &mut Projection) {
    let Reported { generated_at, mut entries, findings, .. } = reported;
    projection.findings.extend(findings);

    // Never the clock: the same bytes must give the same projection on any day.
    let newest = generated_at.or_else(|| entries.iter().filter_map(|entry| entry.last_seen).max());
    let last_7_days = newest.map(|newest| last_week(&entries, newest)).unwrap_or_default();
    entries.retain(|entry| !entry.is_resolved);
    let unresolved_blocking = entries.iter().filter(|entry| entry.severity == "blocking").count();
    projection.observations_summary = ObservationsSummary { last_7_days, unresolved_blocking };

    entries.sort_by_cached_key(|entry| (entry.last_seen, entry.dedup_key.clone()));
    for entry in entries {
        let ReportedEntry { dedup_key, category, severity, what_happened, suggested_fix, count, last_seen, .. } = entry;
        let mut observation = OpenObservation {
            dedup_key,
            about: Vec::new(),
            category,
            severity,
            what_happened,
            suggested_fix,
            count,
            last_seen,
        };
        let mut about: Vec<usize> =
            entry.related.iter().chain([&entry.subject]).flat_map(|n| named(projection, n)).collect();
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

/// The file's own `count_last_7d` never falls and stops at ten, so it is of no use. The tail
/// gives the exact number if it reaches back past `since`; otherwise `count` is the bound.
fn events_since(entry: &ReportedEntry, since: Timestamp) -> u64 {
    let recent = entry.newest_events.iter().filter(|time| **time >= since).count();
    if recent < entry.newest_events.len() { recent.max(1) as u64 } else { entry.count }
}

fn last_week(entries: &[ReportedEntry], newest: Timestamp) -> LastSevenDays {
    let since = newest.plus_seconds(-WEEK_SECONDS);
    let mut by_category: BTreeMap<String, u64> = BTreeMap::new();
    let mut by_subject: BTreeMap<&str, HotSubject> = BTreeMap::new();
    for entry in entries {
        let Some(last_seen) = entry.last_seen.filter(|seen| *seen >= since) else { continue };
        let events = events_since(entry, since);
        let total = by_category.entry(entry.category.clone()).or_default();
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
