//! The columns of the table of kinds, and the builders of its rows.

use schemars::Schema;
use schemars::generate::SchemaSettings;

use crate::json::Json;
use crate::shape::{Problem, Shape, check};

/// The properties of one kind.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub(crate) prefix: &'static str,
    pub(crate) location: Location,
    pub(crate) form: Form,
    /// The fields that say in a line what a record is.
    pub(crate) headline: &'static [&'static str],
    /// The status of a new record, unless it brings one.
    pub(crate) starts_as: Option<&'static str>,
    /// The status of a retired record, if the format has one.
    pub(crate) retires_as: Option<&'static str>,
    /// The fields that `update` may overwrite. Any other can only be filled in or appended to.
    pub(crate) adjustable: &'static [&'static str],
    /// The command that writes it, if `add` does not.
    pub(crate) written_by: Option<&'static str>,
}

/// Where a kind's records are kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Location {
    /// In this list of `project.json`.
    Document(&'static str),
    /// In this list of each participation session.
    Session(&'static str),
    /// Each as `<id>.json` in this folder.
    Files(&'static str),
    /// Each in a folder `<id>` in this folder.
    Folders(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Closed {
        check: fn(&Json) -> Vec<Problem>,
        schema: fn() -> Schema,
    },
    /// Any object. These fields get flags.
    Open(&'static [&'static str]),
    /// A bare string, which is given as the field `text`.
    Text,
}

type Names = &'static [&'static str];

pub(super) const fn row(prefix: &'static str, location: Location, form: Form, headline: Names) -> Row {
    Row {
        prefix,
        location,
        form,
        headline,
        starts_as: None,
        retires_as: None,
        adjustable: &["status"],
        written_by: None,
    }
}

pub(super) const fn closed<T: Shape>(prefix: &'static str, location: Location, headline: Names) -> Row {
    row(prefix, location, Form::Closed { check: check::<T>, schema: schema::<T> }, headline)
}

/// The first of `fields` is the headline.
pub(super) const fn open(prefix: &'static str, list: &'static str, fields: Names) -> Row {
    row(prefix, Location::Document(list), Form::Open(fields), fields.split_at(1).0).retires_as("retired").adjustable(&[
        "status",
        "confidence",
        "priority",
        "owner",
    ])
}

pub(super) const fn in_session(prefix: &'static str, list: &'static str, headline: Names) -> Row {
    row(prefix, Location::Session(list), Form::Open(&[]), headline)
}

pub(super) fn schema<T: Shape>() -> Schema {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>()
}

impl Row {
    pub(super) const fn starts_as(self, status: &'static str) -> Self {
        Self { starts_as: Some(status), ..self }
    }

    pub(super) const fn retires_as(self, status: &'static str) -> Self {
        Self { retires_as: Some(status), ..self }
    }

    pub(super) const fn adjustable(self, adjustable: Names) -> Self {
        Self { adjustable, ..self }
    }

    pub(super) const fn written_by(self, command: &'static str) -> Self {
        Self { written_by: Some(command), ..self }
    }
}
