//! A journey in memory: `project.json` as it was read, and the records that are filed beside it.

use std::collections::BTreeMap;

use project_state_base::{Code, Error, Input, Place, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::ids::HighestIds;
use crate::json::{Json, Object};
use crate::kinds::{Kind, Location, Outline};
use crate::lists::first_of;
use crate::shape::document::{BuildGate, Challenge, Classification, Document, Event, Process, Project};
use crate::shape::values::Whole;
use crate::shape::{self, Problem, Vocabulary};

pub(crate) const PATH: &str = ".design-council/project.json";

#[derive(Debug, Clone)]
pub(crate) struct State {
    /// Always an object.
    document: Json,
    pub(crate) filed: BTreeMap<Kind, Vec<Json>>,
    /// The document's format errors as it was read, before any respelling.
    pub(crate) format_errors: Vec<Problem>,
}

/// A part of the document with a type of its own.
pub(crate) trait Section: Serialize + DeserializeOwned {
    const KEY: &str;
}

macro_rules! sections {
    ($($type:ty = $key:literal),+) => {
        $(impl Section for $type { const KEY: &str = $key; })+
    };
}

sections!(
    Whole<1> = "revision",
    Project = "project",
    Challenge = "challenge",
    Classification = "classification",
    Process = "journey",
    BuildGate = "build_gate",
    Vec<Event> = "history"
);

impl State {
    pub(crate) fn new(document: Object) -> Self {
        Self { document: Json::Object(document), filed: BTreeMap::new(), format_errors: Vec::new() }
    }

    /// Takes any JSON object, unless it is of a later format, and spells it as the format does.
    pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::parse_unchecked(name, bytes).map(Self::respelled)
    }

    /// Like [`Self::parse`], without validating or respelling.
    pub(crate) fn parse_unchecked(name: &str, bytes: &[u8]) -> Result<Self> {
        let input = Input { name, bytes, code: Code::JourneyInvalid };
        let document: Object = input.parse_object(&input.text()?)?;
        let numbers = |version: &str| {
            version.split(['.', '-', '+']).take(3).map(str::parse).collect::<Result<Vec<u64>, _>>().ok()
        };
        match document.text("schema_version") {
            Some(version) if numbers(version) > Some(vec![1, 0, 0]) => {
                let message = format!("it is in format {version}, and this version knows 1.0.0");
                Err(Error::new(Code::NewerFormat, message, "upgrade project-state").at(Place::file(name)))
            }
            _ => Ok(Self::new(document)),
        }
    }

    pub(crate) fn document(&self) -> &Json {
        &self.document
    }

    pub(crate) fn edit(&mut self, edit: impl FnOnce(&mut Object)) {
        if let Json::Object(document) = &mut self.document {
            edit(document);
        }
    }

    pub(crate) fn section<T: Section>(&self) -> Result<T> {
        let section = self.document.get(T::KEY).ok_or_else(|| Problem::new("", "it is missing"));
        section.and_then(shape::read).map_err(|problem| invalid(&[problem.under(T::KEY)]))
    }

    /// Writes the fields of `section` over the stored ones, which keep their order.
    pub(crate) fn store<T: Section>(&mut self, section: &T) {
        let new = Json::of(section);
        self.edit(|document| match document.get_mut(T::KEY) {
            Some(Json::Object(old)) => new.members().for_each(|(key, value)| old.set(key, value)),
            _ => document.set(T::KEY, &new),
        });
    }

    pub(crate) fn revision(&self) -> Result<u64> {
        self.section::<Whole<1>>().map(|revision| revision.0)
    }

    /// The history's events, as raw JSON.
    pub(crate) fn events(&self) -> &[Json] {
        self.list("history")
    }

    fn list(&self, key: &str) -> &[Json] {
        self.document.get(key).map_or(&[], Json::items)
    }

    pub(crate) fn records(&self, kind: Kind) -> Vec<&Json> {
        match kind.row().location {
            Location::Document(key) => self.list(key).iter().collect(),
            Location::Session(key) => {
                self.records(Kind::Session).into_iter().filter_map(|it| it.get(key)).flat_map(Json::items).collect()
            }
            Location::Files(_) | Location::Folders(_) => self.filed.get(&kind).into_iter().flatten().collect(),
        }
    }

    /// The records of `kind` that can be read as a `T`.
    pub(crate) fn all<T: DeserializeOwned>(&self, kind: Kind) -> Vec<T> {
        self.records(kind).into_iter().filter_map(|record| shape::read(record).ok()).collect()
    }

    /// Puts `record` at `position`, or at the end.
    pub(crate) fn put(&mut self, kind: Kind, position: Option<usize>, record: Json) {
        let place = |records: &mut Vec<Json>| match position.and_then(|position| records.get_mut(position)) {
            Some(old) => *old = record,
            None => records.push(record),
        };
        let Location::Document(key) = kind.row().location else { return place(self.filed.entry(kind).or_default()) };
        self.edit(|document| {
            document.set_default(key, &Json::List(Vec::new()));
            if let Some(Json::List(records)) = document.get_mut(key) {
                place(records);
            }
        });
    }

    /// Makes `record` the filed record `id`.
    pub(crate) fn put_filed(&mut self, kind: Kind, id: &str, record: Json) {
        let position = self.records(kind).iter().position(|it| it.text("id") == Some(id));
        self.put(kind, position, record);
    }

    /// Notes every id in the document and the filed records.
    pub(crate) fn note_ids(&self, highest_ids: &mut HighestIds) {
        highest_ids.note_all(&self.document);
        self.filed.values().flatten().for_each(|record| highest_ids.note_all(record));
    }

    pub(crate) fn respelled(mut self) -> Self {
        self.format_errors = self.problems();
        if !self.format_errors.is_empty() {
            self.edit(|document| Outline::of_document().respell_members(document));
        }
        self
    }

    pub(crate) fn require_valid(&self) -> Result<()> {
        let problems = self.problems();
        if problems.is_empty() { Ok(()) } else { Err(invalid(&problems)) }
    }

    /// Every way in which the document departs from the format.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let mut problems = shape::check::<Document>(&self.document);
        if !problems.is_empty() {
            // Reading stops at the first wrong value, so each record is checked separately.
            for &kind in Kind::ALL.iter().filter(|kind| kind.is_listed()) {
                for (index, record) in self.records(kind).into_iter().enumerate() {
                    let found =
                        kind.check(record).into_iter().map(|it| it.under(&format!("{}[{index}]", kind.plural())));
                    let new: Vec<_> = found.filter(|it| problems.iter().all(|known| known.path != it.path)).collect();
                    problems.extend(new);
                }
            }
        }
        problems
    }
}

/// The error for a document with these problems.
pub(crate) fn invalid(problems: &[Problem]) -> Error {
    let next_step = "correct the file by hand; `project-state journey validate` lists every error";
    Error::new(Code::JourneyInvalid, first_of(problems), next_step).at(Place::file(PATH))
}
