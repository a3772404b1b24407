//! Updates `active.yaml` by the rules that its other writers follow, keeping all that they wrote.

use std::cmp::Reverse;
use std::collections::HashSet;

use project_state_base::{Code, Error, Place, Result, Timestamp, is_later_format};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::observation::{self, Event, Reporter};
use super::{ACTIVE_PATH, WEEK_SECONDS};
use crate::source::Source;
use crate::yaml;

const SCHEMA: &str = "process-observation.v1";
const SESSIONS_KEPT: usize = 20;
const EVIDENCE_KEPT: usize = 10;
/// The most resolved entries that are kept, since each build reads and rewrites the whole file.
const RESOLVED_KEPT: usize = 100;

/// The content of `active.yaml`. Other writers' entries are kept as plain JSON.
pub(super) struct Active {
    top_level: Map<String, Value>,
    entries: Map<String, Value>,
}

/// One of our own entries.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Entry {
    count: u64,
    count_last_7d: u64,
    last_seen: Option<Timestamp>,
    severity: String,
    status: String,
    resolution: Value,
    what_happened: String,
    suggested_fix: Option<String>,
    related: Vec<String>,
    sessions: Vec<Value>,
    evidence_tail: Vec<Value>,
    #[serde(flatten)]
    untouched: Map<String, Value>,
}

/// Refuses a file whose `schema` is later than ours.
pub(super) fn require_known(schema: Option<&str>) -> Result<()> {
    match schema.filter(|schema| is_later_format(schema, SCHEMA)) {
        Some(later) => Err(Error::newer(format!("it is in the format {later}")).at(Place::file(ACTIVE_PATH))),
        None => Ok(()),
    }
}

impl Active {
    pub(super) fn parse(source: Option<&Source>) -> Result<Self> {
        let mut top_level = source.map(yaml::open_map).transpose()?.unwrap_or_default();
        require_known(top_level.get("schema").and_then(Value::as_str))?;
        let entries = match top_level.remove("observations") {
            Some(Value::Object(entries)) => entries,
            None | Some(Value::Null) => Map::new(),
            Some(_) => return Err(unusable("`observations` is not a map".into())),
        };
        Ok(Self { top_level, entries })
    }

    pub(super) fn our_open_keys(&self) -> HashSet<String> {
        let is_open = |entry: &Value| entry.is_object() && entry["status"] != "resolved";
        let ours = self.entries.iter().filter(|(key, entry)| observation::is_ours(key) && is_open(entry));
        ours.map(|(key, _)| key.clone()).collect()
    }

    /// Our resolved entries that no summary counts any more, and the oldest of too many.
    pub(super) fn our_outdated_keys(&self, now: Timestamp) -> HashSet<String> {
        let last_seen = |entry: &Value| entry["last_seen"].as_str()?.parse::<Timestamp>().ok();
        let ours =
            self.entries.iter().filter(|(key, entry)| observation::is_ours(key) && entry["status"] == "resolved");
        let mut resolved: Vec<_> = ours.map(|(key, entry)| (last_seen(entry), key)).collect();
        resolved.sort_by_key(|entry| Reverse(*entry));
        let recent = resolved.partition_point(|(seen, _)| *seen >= Some(now.plus_seconds(-WEEK_SECONDS)));
        resolved.into_iter().skip(recent.min(RESOLVED_KEPT)).map(|(_, key)| key.clone()).collect()
    }

    pub(super) fn prune(&mut self, now: Timestamp) {
        let outdated = self.our_outdated_keys(now);
        self.entries.retain(|key, _| !outdated.contains(key));
    }

    pub(super) fn resolve(&mut self, key: &str) {
        if let Some(Value::Object(entry)) = self.entries.get_mut(key) {
            entry.insert("status".into(), "resolved".into());
            entry.insert("resolution".into(), "project-state no longer finds this".into());
        }
    }

    pub(super) fn record(&mut self, event: &Event<'_>) -> Result<()> {
        let key = event.dedup_key;
        let stored = self.entries.remove(key).unwrap_or_else(|| {
            json!({
                "dedup_key": key, "category": event.category, "severity": event.severity, "subject": event.subject,
                "first_seen": event.ts, "promoted_to_task": null, "root_cause_hypothesis": null,
            })
        });
        let mut entry = Entry::deserialize(stored).map_err(|cause| unusable(format!("`{key}`: {cause}")))?;
        entry.repeat(event);
        self.entries.insert(key.into(), serde_json::to_value(entry).map_err(Error::internal)?);
        Ok(())
    }

    pub(super) fn into_yaml(self, reporter: &Reporter) -> Result<String> {
        let Self { mut top_level, entries } = self;
        top_level.entry("schema").or_insert_with(|| SCHEMA.into());
        top_level.entry("project_id").or_insert_with(|| reporter.project_id.as_str().into());
        top_level.insert("generated_at".into(), reporter.now.to_string().into());
        top_level.insert("observations".into(), entries.into());
        yaml::to_yaml(&top_level)
    }
}

impl Entry {
    fn repeat(&mut self, event: &Event<'_>) {
        self.count = self.count.saturating_add(1);
        self.last_seen = Some(event.ts);
        self.what_happened = event.what_happened.into();
        self.suggested_fix = Some(event.suggested_fix.into());
        if severity_rank(event.severity) > severity_rank(&self.severity) {
            self.severity = event.severity.into();
        }
        for name in event.related {
            if !self.related.contains(name) {
                self.related.push(name.clone());
            }
        }
        // Unlike other writers we reopen an entry: we know that the problem is back.
        self.status = if event.resolution.is_some() { "resolved" } else { "open" }.into();
        self.resolution = event.resolution.into();

        let evidence = json!({
            "event_id": event.event_id, "observed_by": event.observed_by, "session_id": event.session_id,
            "severity": event.severity, "ts": event.ts,
        });
        push_bounded(&mut self.sessions, event.session_id.as_str().into(), SESSIONS_KEPT);
        push_bounded(&mut self.evidence_tail, evidence, EVIDENCE_KEPT);

        let since = event.ts.plus_seconds(-WEEK_SECONDS);
        let times = self.evidence_tail.iter().filter_map(|each| each["ts"].as_str()?.parse::<Timestamp>().ok());
        let recent = times.filter(|time| *time >= since).count() as u64;
        self.count_last_7d = self.count_last_7d.max(recent).clamp(1, self.count);
    }
}

fn severity_rank(severity: &str) -> u8 {
    match severity {
        "noisy" => 0,
        "degraded" => 2,
        "blocking" => 3,
        _ => 1,
    }
}

fn push_bounded(list: &mut Vec<Value>, item: Value, kept: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(kept));
}

fn unusable(cause: String) -> Error {
    Error::new(Code::LedgerInvalid, cause, "correct or remove the file").at(Place::file(ACTIVE_PATH))
}
