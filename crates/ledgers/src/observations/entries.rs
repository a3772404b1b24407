//! Reads the entries of `active.yaml`, for a projection to summarise.

use project_state_base::{Error, SourceHash, Timestamp};

use super::aggregate::require_known;
use crate::model::{Class, Finding};
use crate::source::Source;
use crate::yaml::{Document, Node, Record};

/// What `active.yaml` says.
#[derive(Debug)]
pub struct Reported {
    /// The file.
    pub source: SourceHash,
    /// When it was written.
    pub generated_at: Option<Timestamp>,
    /// Its observations, resolved or not.
    pub entries: Vec<ReportedEntry>,
    /// What could not be read.
    pub findings: Vec<Finding>,
}

/// One observation, by any tool.
#[derive(Debug)]
pub struct ReportedEntry {
    /// Its key in the file.
    pub dedup_key: String,
    /// Its category, in lower case.
    pub category: String,
    /// Its severity, in lower case.
    pub severity: String,
    /// What was reported.
    pub what_happened: Option<String>,
    /// What its reporter suggests.
    pub suggested_fix: Option<String>,
    /// How often it was reported.
    pub count: u64,
    /// When it was last reported.
    pub last_seen: Option<Timestamp>,
    /// The id of what it is about.
    pub subject: String,
    /// The names of other things that it is about.
    pub related: Vec<String>,
    /// Whether it is dealt with.
    pub is_resolved: bool,
    /// The times of its newest events.
    pub newest_events: Vec<Timestamp>,
}

impl Reported {
    /// Reads `active`. A file that does not parse is a finding, and has no entries.
    pub fn read(active: &Source) -> Self {
        let read = |root: Record<'_>| {
            require_known(root.text("schema").as_deref())?;
            let entries = root.named("observations", &["dedup_key"]).into_iter();
            let entries = entries.filter_map(|(key, record)| Some(ReportedEntry::read(&key, &record.into_map()?)));
            Ok((time(&root, "generated_at"), entries.collect()))
        };
        let ((generated_at, entries), findings) =
            Document::read(active, read).unwrap_or_else(|error| (Default::default(), vec![unreadable(active, &error)]));
        Self { source: active.hash(), generated_at, entries, findings }
    }
}

impl ReportedEntry {
    fn read(key: &str, record: &Record<'_>) -> Self {
        let text = |key| record.text(key).map(String::from);
        let subject = record.node.get("subject").map(|subject| subject.get("id").unwrap_or(subject));
        Self {
            dedup_key: key.into(),
            category: text("category").map_or_else(|| "unknown".into(), |word| word.to_lowercase()),
            severity: text("severity").map_or_else(|| "degraded".into(), |word| word.to_lowercase()),
            what_happened: text("what_happened"),
            suggested_fix: text("suggested_fix"),
            count: record.number("count").unwrap_or(1),
            last_seen: time(record, "last_seen"),
            subject: subject.and_then(Node::spelling).map_or_else(|| "unknown".into(), String::from),
            related: record.items("related").iter().filter_map(|item| item.node.spelling()).map(String::from).collect(),
            is_resolved: text("status").is_some_and(|status| status.eq_ignore_ascii_case("resolved")),
            newest_events: record.items("evidence_tail").iter().filter_map(|event| time(event, "ts")).collect(),
        }
    }
}

fn unreadable(active: &Source, error: &Error) -> Finding {
    let consequence = "no observation is read or written until it is fixed";
    Finding::of_error(Class::UnreadableObservations, active.path(), error, consequence)
}

fn time(record: &Record<'_>, key: &str) -> Option<Timestamp> {
    let time = record.text(key)?.parse().ok();
    if time.is_none() {
        record.field(key)?.wrong_shape("a timestamp");
    }
    time
}
