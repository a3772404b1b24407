//! An index of every record by id, with the history events that closed records.

use std::collections::{BTreeMap, HashMap};

use project_state_base::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ids;
use crate::json::Json;
use crate::kinds::Kind;
use crate::shape::learning::Assumption;
use crate::shape::{self, Vocabulary};
use crate::state::State;

pub(crate) struct Catalog<'a> {
    pub(crate) state: &'a State,
    pub(crate) entries: Vec<Entry<'a>>,
    by_id: HashMap<&'a str, Vec<usize>>,
    /// Where in the history a record was superseded or retired, by the record's kind and handle.
    closings: BTreeMap<(Kind, &'a str), usize>,
}

/// One record, and where it is.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) kind: Kind,
    pub(crate) position: usize,
    pub(crate) id: Option<&'a str>,
    pub(crate) record: &'a Json,
}

/// Why a record is no longer current.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Closure {
    /// What replaced it; null if nothing did.
    pub superseded_by: Option<String>,
    /// The records that made it so.
    pub changed_because: Vec<String>,
    /// Why it was retired.
    pub reason: Option<String>,
}

impl<'a> Entry<'a> {
    /// Its id, or for a record without one its place, as `stakeholder:1`.
    pub(crate) fn handle(&self) -> String {
        self.id.map_or_else(|| self.place(), String::from)
    }

    pub(crate) fn place(&self) -> String {
        format!("{}:{}", self.kind, self.position + 1)
    }

    pub(crate) fn read<T: DeserializeOwned>(&self) -> Option<T> {
        shape::read(self.record).ok()
    }

    pub(crate) fn status(&self) -> Option<&'a str> {
        self.record.text("status")
    }

    /// The record's main fields on one line.
    pub(crate) fn headline(&self) -> String {
        let named = self.kind.row().headline.iter().filter_map(|field| self.record.get(field));
        let is_prose =
            |(key, value): &(&str, &Json)| !ids::is_id_key(key) && *key != "status" && value.as_text().is_some();
        let fallback = self.record.members().find(is_prose).map_or(self.record, |(_, value)| value);
        let parts: Vec<String> = named.map(Json::plain).collect();
        if parts.is_empty() { fallback.plain() } else { parts.join(" · ") }
    }
}

impl<'a> Catalog<'a> {
    pub(crate) fn of(state: &'a State) -> Self {
        let (mut entries, mut by_id) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for &kind in Kind::ALL {
            let own_key = match kind {
                Kind::Artifact => "artifact_id",
                Kind::CouncilRound => "round_id",
                _ => "id",
            };
            for (position, record) in state.records(kind).into_iter().enumerate() {
                let id = record.text("id").or(record.text(own_key));
                if let Some(id) = id {
                    by_id.entry(id).or_default().push(entries.len());
                }
                entries.push(Entry { kind, position, id, record });
            }
        }
        let closing = |(index, event): (usize, &'a Json)| {
            let action = event.text("action")?;
            let noun = action.strip_suffix("_SUPERSEDED").or(action.strip_suffix("_RETIRED"))?;
            let kind = Kind::ALL.iter().copied().find(|kind| kind.action("").strip_suffix('_') == Some(noun))?;
            Some(((kind, event.get("details")?.text(&kind.id_key())?), index))
        };
        Self { state, entries, by_id, closings: state.events().iter().enumerate().filter_map(closing).collect() }
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> impl Iterator<Item = Entry<'a>> {
        self.entries.iter().copied().filter(move |entry| entry.kind == kind)
    }

    /// The records with exactly this id.
    pub(crate) fn with_id(&self, id: &str) -> impl Iterator<Item = Entry<'a>> {
        self.by_id.get(id).into_iter().flatten().map(|&index| self.entries[index])
    }

    pub(crate) fn get(&self, kind: Kind, id: &str) -> Option<Entry<'a>> {
        self.with_id(id).find(|entry| entry.kind == kind)
    }

    /// The record `id` of `kind`, if it can be read as a `T`.
    pub(crate) fn read<T: DeserializeOwned>(&self, kind: Kind, id: &str) -> Option<T> {
        self.get(kind, id)?.read()
    }

    /// The one record that a user means by `name`: its id in any letter case and with any
    /// padding, or its place.
    pub(crate) fn find(&self, name: &str) -> Result<Entry<'a>> {
        let mut found: Vec<Entry<'a>> = self.with_id(name).collect();
        if found.is_empty() {
            let upper = name.trim().to_uppercase();
            let parts = ids::split(&upper);
            let is_meant =
                |it: &Entry<'_>| parts.is_some() && it.id.and_then(ids::split) == parts || it.place() == name;
            found.extend(self.entries.iter().copied().filter(is_meant));
        }
        match found.as_slice() {
            [only] => Ok(*only),
            [] => {
                let next_step = "`project-state journey list` shows the ids";
                Err(Error::new(Code::NotFound, format!("the journey has no record `{name}`"), next_step))
            }
            several => {
                let places: Vec<String> = several.iter().map(Entry::place).collect();
                let next_step = format!("name one by its place: {}", places.join(" or "));
                Err(Error::new(Code::IdAmbiguous, format!("{} records have the id {name}", places.len()), next_step))
            }
        }
    }

    /// Like [`Self::find`], for a record that must be of `kind`.
    pub(crate) fn find_a(&self, kind: Kind, name: &str) -> Result<Entry<'a>> {
        // A study and an internal study may share an id.
        let same_kind: Vec<_> = self.with_id(name).filter(|entry| entry.kind == kind).collect();
        if let [only] = same_kind.as_slice() {
            return Ok(*only);
        }
        match self.find(name)? {
            entry if entry.kind == kind => Ok(entry),
            other => {
                let message = format!("{name} is a record of the kind {}, not {kind}", other.kind);
                Err(Error::new(Code::NotFound, message, format!("`project-state journey list {kind}` shows the ids")))
            }
        }
    }

    /// The index of the history event that superseded or retired `entry`.
    pub(crate) fn closed_at(&self, entry: Entry<'_>) -> Option<usize> {
        self.closings.get(&(entry.kind, entry.handle().as_str())).copied()
    }

    /// Why `entry` was closed, from its own fields where its kind has them, and from the history.
    pub(crate) fn closure(&self, entry: Entry<'_>) -> Option<Closure> {
        let event = self.closed_at(entry).and_then(|index| self.state.events().get(index)?.get("details"));
        let field = |key| {
            [Some(entry.record), event].into_iter().flatten().filter_map(|it| it.get(key)).find(|it| !it.is_blank())
        };
        let superseded_by = field("superseded_by").map(Json::plain);
        (event.is_some() || superseded_by.is_some() || entry.status().is_some_and(is_closing_status)).then(|| Closure {
            superseded_by,
            changed_because: field("changed_because").map_or(&[][..], Json::items).iter().map(Json::plain).collect(),
            reason: field("retired_reason").or(event.and_then(|it| it.get("reason"))).map(Json::plain),
        })
    }

    /// The handles of the assumptions that fail to deserialize, so that their risk is unknown.
    pub(crate) fn unreadable_assumptions(&self) -> Vec<String> {
        let suspects = self.of_kind(Kind::Assumption).filter(|_| !self.state.format_errors.is_empty());
        suspects.filter(|entry| entry.read::<Assumption>().is_none()).map(|entry| entry.handle()).collect()
    }
}

pub(crate) fn is_closing_status(status: &str) -> bool {
    ["superseded", "retired", "withdrawn"].iter().any(|closing| status.eq_ignore_ascii_case(closing))
}
