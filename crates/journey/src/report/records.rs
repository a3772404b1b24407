//! The replies of `get`, `list`, `history` and `why`.

use project_state_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::{Catalog, Closure, Entry};
use crate::json::{Json, Object};
use crate::kinds::Kind;
use crate::shape::document::Event;
use crate::state::State;
use crate::{ids, rules};

/// One record.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct RecordView {
    /// Its id; or its place, as `stakeholder:1`, if it has none.
    pub id: String,
    /// Its kind.
    pub kind: Kind,
    /// Its status, if its kind has one.
    pub status: Option<String>,
    /// What it says, in a line.
    pub headline: String,
    /// Null unless it is superseded or retired.
    pub closed: Option<Closure>,
    /// The record as it is stored.
    pub record: Json,
}

/// The records of one kind, closed ones too.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RecordList {
    /// The kind.
    pub kind: Kind,
    /// Oldest first.
    pub records: Vec<RecordView>,
}

/// The records of every kind, closed ones too.
#[derive(Debug, Serialize, JsonSchema)]
pub struct AllRecords {
    /// By kind, and then oldest first.
    pub records: Vec<RecordView>,
}

/// One mutation.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct HistoryEvent {
    /// The revision that it made.
    pub revision: u64,
    /// When.
    pub at: String,
    /// What was done.
    pub action: String,
    /// To what, and why.
    pub details: Object,
}

/// The newest part of the history.
#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "History")]
pub struct JourneyHistory {
    /// Oldest first.
    pub events: Vec<HistoryEvent>,
    /// How many there are.
    pub total: usize,
}

/// What a record rests on, and what became of it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Why {
    /// The record.
    #[serde(flatten)]
    pub subject: RecordView,
    /// Each replacement in turn, ending with the one that stands.
    pub replacements: Vec<Replacement>,
    /// The records that it replaced.
    pub replaces: Vec<RecordView>,
    /// The records that it links to.
    pub rests_on: Vec<RecordView>,
    /// The records that link to it.
    pub cited_by: Vec<RecordView>,
    /// The events that name it.
    pub events: Vec<HistoryEvent>,
}

/// One step in a chain of supersessions.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Replacement {
    /// The record that took over.
    pub by: RecordView,
    /// The records that were given as the reason.
    pub because: Vec<RecordView>,
}

impl RecordView {
    pub(crate) fn of(catalog: &Catalog<'_>, entry: Entry<'_>) -> Self {
        Self {
            id: entry.handle(),
            kind: entry.kind,
            status: entry.status().map(String::from),
            headline: entry.headline(),
            closed: catalog.closure(entry),
            record: entry.record.clone(),
        }
    }

    /// Every text in the record, with the nearest key above it.
    pub fn texts(&self) -> Vec<(&str, &str)> {
        let mut texts = Vec::new();
        self.record.each_text("", &mut |key, text| texts.push((key, text)));
        texts
    }

    /// The record's status, with its successor or retirement.
    pub fn status_text(&self) -> String {
        match &self.closed {
            // A superseded assumption keeps its status, and may still be counted with it.
            Some(Closure { superseded_by: Some(by), .. }) if self.kind == Kind::Assumption => {
                format!("superseded by {by} ({})", self.status.as_deref().unwrap_or_default())
            }
            Some(Closure { superseded_by: Some(by), .. }) => format!("superseded by {by}"),
            Some(Closure { reason: Some(_), .. }) => "retired".into(),
            _ => self.status.clone().unwrap_or_default(),
        }
    }
}

impl RecordList {
    pub(crate) fn of(catalog: &Catalog<'_>, kind: Kind, status: Option<&str>) -> Self {
        Self { kind, records: with_status(catalog, catalog.of_kind(kind), status) }
    }
}

impl AllRecords {
    pub(crate) fn of(catalog: &Catalog<'_>, status: Option<&str>) -> Self {
        Self { records: with_status(catalog, catalog.entries.iter().copied(), status) }
    }
}

fn with_status<'a>(
    catalog: &Catalog<'_>,
    entries: impl Iterator<Item = Entry<'a>>,
    status: Option<&str>,
) -> Vec<RecordView> {
    let passes = |view: &RecordView| {
        let status_text = view.status_text();
        let mut words = view.status.as_deref().into_iter().chain(status_text.split(' ').next());
        status.is_none_or(|wanted| words.any(|word| project_state_base::same_word(wanted, word)))
    };
    entries.map(|entry| RecordView::of(catalog, entry)).filter(passes).collect()
}

impl JourneyHistory {
    pub(crate) fn of(state: &State, limit: Option<usize>) -> Result<Self> {
        let events = state.section::<Vec<Event>>()?;
        let total = events.len();
        let shown =
            |Event { revision, at, action, details }| HistoryEvent { revision: revision.0, at: at.0, action, details };
        Ok(Self {
            events: events.into_iter().skip(total.saturating_sub(limit.unwrap_or(total))).map(shown).collect(),
            total,
        })
    }
}

impl Why {
    pub(crate) fn of(catalog: &Catalog<'_>, entry: Entry<'_>) -> Result<Self> {
        let view = |entry: Entry<'_>| RecordView::of(catalog, entry);
        let subject = view(entry);
        let id = subject.id.as_str();
        let views = |ids: &mut dyn Iterator<Item = &str>| {
            let mut seen = std::collections::BTreeSet::new();
            ids.filter(|id| seen.insert(*id)).filter_map(|id| catalog.find(id).ok()).map(view).collect::<Vec<_>>()
        };

        let (mut replacements, mut closed) = (Vec::<Replacement>::new(), subject.closed.clone());
        while let Some(Closure { superseded_by: Some(by), changed_because, .. }) = closed
            // A file that was edited by hand can hold a cycle of supersessions.
            && by != id
            && replacements.iter().all(|step| step.by.id != by)
            && let Ok(next) = catalog.find_a(entry.kind, &by)
        {
            closed = catalog.closure(next).filter(|_| next.handle() == by);
            replacements
                .push(Replacement { by: view(next), because: views(&mut changed_because.iter().map(String::as_str)) });
        }

        let mut seen = std::collections::BTreeSet::new();
        let rests_on = (rules::links(entry).into_iter())
            .filter(|(field, to)| !matches!(*field, "superseded_by" | "changed_because") && seen.insert(*to))
            .filter_map(|link| rules::link_target(catalog, entry.kind, link));
        let cites_it = |other: &Entry<'_>| {
            let links = rules::links(*other).into_iter().filter(|(field, to)| *to == id && *field != "superseded_by");
            let mut targets = links.map(|link| rules::link_target(catalog, other.kind, link));
            targets.any(|target| target.is_none_or(|target| target.kind == entry.kind))
        };
        let was_replaced =
            |other: &Entry<'_>| catalog.closure(*other).is_some_and(|it| it.superseded_by.as_deref() == Some(id));
        let names_it = |event: &HistoryEvent| {
            let mut found = false;
            event.details.iter().for_each(|(key, value)| {
                value.each_text(key, &mut |key, text| found |= text == id && ids::is_id_key(key))
            });
            found
        };
        let citing = catalog.entries.iter().copied().filter(|other| other.kind != Kind::Session);
        Ok(Self {
            replacements,
            replaces: catalog.of_kind(entry.kind).filter(was_replaced).map(view).collect(),
            rests_on: rests_on.map(view).collect(),
            cited_by: citing.filter(cites_it).map(view).collect(),
            events: JourneyHistory::of(catalog.state, None)?.events.into_iter().filter(names_it).collect(),
            subject,
        })
    }
}

impl HistoryEvent {
    /// The details on one line.
    pub fn details_text(&self) -> String {
        let change_text = |(field, change): (&str, &Json)| {
            let side = |key| change.get(key).filter(|it| !it.is_blank()).map_or("none".into(), Json::plain);
            format!("{field}: {} → {}", side("from"), side("to"))
        };
        let member_text = |(key, value): (&str, &Json)| match key {
            "changes" => value.members().map(change_text).collect::<Vec<_>>().join("; "),
            "merged_from" => format!("merged from their revision {}", value.get("revision").unwrap_or(value).plain()),
            _ => format!("{key}: {}", value.plain()),
        };
        let members = self.details.iter().filter(|(key, value)| !value.is_blank() && !matches!(*key, "at" | "sha256"));
        members.map(member_text).collect::<Vec<_>>().join("; ")
    }
}
