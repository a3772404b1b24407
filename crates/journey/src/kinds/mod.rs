//! The table of kinds. `add`, `update`, `list`, `supersede` and the rest know records only through it.

mod defaults;
mod faults;
mod outline;
mod row;
mod table;
mod template;

use std::fmt;
use std::str::FromStr;

use project_state_base::{UnknownWord, same_word};
use schemars::Schema;

pub(crate) use self::outline::{CLOSING_FIELDS, Outline, TIMES};
pub use self::outline::{Field, FieldType};
pub(crate) use self::row::{Form, Location};
pub use self::table::Kind;
use crate::json::Json;
use crate::shape::{Problem, Vocabulary};

impl Kind {
    /// The kinds that `add` writes.
    pub fn addable() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|kind| kind.row().written_by.is_none())
    }

    /// The fields that `add` takes, required ones first.
    pub fn fields(self) -> Vec<Field> {
        self.outline().fields(self)
    }

    /// Whether it takes fields beside those.
    pub fn is_open(self) -> bool {
        matches!(self.row().form, Form::Open(_))
    }

    /// The JSON Schema of a record that is filed on its own.
    pub fn file_schema(self) -> Option<Schema> {
        match self.row().form {
            Form::Closed { schema, .. } if self.is_filed() => Some(schema()),
            _ => None,
        }
    }

    /// Whether its records are files of their own.
    pub(crate) fn is_filed(self) -> bool {
        matches!(self.row().location, Location::Files(_) | Location::Folders(_))
    }

    /// Whether its records are a list of their own in `project.json`.
    pub(crate) fn is_listed(self) -> bool {
        matches!(self.row().location, Location::Document(_))
    }

    /// Whether its content must stay out of the history and of exports.
    pub(crate) fn is_private(self) -> bool {
        matches!(self, Self::InternalStudy | Self::DisclosureReview)
    }

    /// The name of its list or folder, which is accepted in place of its own.
    pub fn plural(self) -> &'static str {
        let (Location::Document(name) | Location::Session(name) | Location::Files(name) | Location::Folders(name)) =
            self.row().location;
        name.rsplit('/').next().unwrap_or(name)
    }

    /// Its name in a sentence.
    pub(crate) fn noun(self) -> String {
        self.to_string().replace('-', " ")
    }

    /// The key under which a history event names a record of this kind.
    pub(crate) fn id_key(self) -> String {
        format!("{self}_id").replace('-', "_")
    }

    /// The history action for doing `verb` to a record of this kind.
    pub(crate) fn action(self, verb: &str) -> String {
        format!("{self}_{verb}").replace('-', "_").to_uppercase()
    }

    pub(crate) fn outline(self) -> Outline {
        Outline::of(self.row().form)
    }

    /// What is wrong with the shape of `record`.
    pub(crate) fn check(self, record: &Json) -> Vec<Problem> {
        match (self.row().form, record) {
            (Form::Closed { check, .. }, _) => check(record),
            (Form::Open(_), Json::Object(_)) | (Form::Text, Json::Text(_)) => Vec::new(),
            (Form::Open(_), _) => vec![Problem::new("", "it must be an object")],
            (Form::Text, _) => vec![Problem::new("", "it must be a string")],
        }
    }
}

impl FromStr for Kind {
    type Err = UnknownWord;

    fn from_str(text: &str) -> Result<Self, UnknownWord> {
        let is_named =
            |kind: &Self| [kind.as_str(), kind.plural(), &format!("{kind}s")].iter().any(|name| same_word(text, name));
        let unknown = || UnknownWord { expected: Self::ALL.iter().map(|kind| kind.as_str()).collect() };
        Self::ALL.iter().copied().find(is_named).ok_or_else(unknown)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
