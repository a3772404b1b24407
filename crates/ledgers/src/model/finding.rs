//! Problems met while projecting. They never stop the projection.

use std::fmt;
use std::sync::Arc;

use project_state_base::text::clipped;
use project_state_base::{Code, Error, Place, Result, limits};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How much a finding matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It closes the gate.
    Blocking,
    /// It is worth fixing.
    Warning,
}

/// The kind of a finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// A ledger refers to a file that does not exist.
    MissingFile,
    /// A URI or name matches nothing.
    UnresolvedReference,
    /// A tracker's file is in the middle of a merge, so any item may be as only one side has it.
    MergeConflict,
    /// Nothing can be read from a file of a plan, so its work is not known.
    UnreadablePlan,
    /// Entities need each other first.
    CircularDependency,
    /// An id, or a whole ledger, is there twice.
    RepeatedId,
    /// A row of the integration ledger names no component.
    UnknownComponent,
    /// A status, stage, modifier or entry point is not in its vocabulary, or a key is nearly one that is read.
    UnknownWord,
    /// A node is not of the shape that its place calls for.
    WrongShape,
    /// A frozen interaction is neither bound nor visual-only.
    UnboundInteraction,
    /// A former URI is in use again, or was renamed to two things.
    AmbiguousRename,
    /// `active.yaml` does not parse.
    UnreadableObservations,
    /// A source or test path is a glob that does not parse.
    InvalidPattern,
    /// A package's manifest cannot be read, or names a member that is not there.
    BrokenManifest,
    /// The manifests have a dependency that the contract map lacks.
    UnmappedDependency,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

const LONGEST_MESSAGE: usize = 4000;

/// Where in a ledger something is written.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// The file, from the project root.
    pub path: Arc<str>,
    /// The line, from 1, where it is known.
    pub line: Option<usize>,
    /// The RFC 6901 pointer; null in Markdown.
    pub jsonpointer: Option<Arc<str>>,
}

impl Origin {
    /// A whole file.
    pub fn file(path: &str) -> Self {
        Self { path: path.into(), line: None, jsonpointer: None }
    }

    /// The node at `pointer` in the same file, which starts at `line`.
    pub(crate) fn node(&self, line: Option<usize>, pointer: &str) -> Self {
        Self { path: self.path.clone(), line, jsonpointer: Some(pointer.into()) }
    }
}

impl From<&Origin> for Place {
    fn from(origin: &Origin) -> Self {
        Self { path: origin.path.to_string(), line: origin.line, column: None }
    }
}

/// One problem in the ledgers. Findings sort with the most serious first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// Its kind.
    pub class: Class,
    /// Where it is written.
    pub place: Origin,
    /// The URI of the entity that it is on; else the name or file at fault.
    pub subject: String,
    /// What is wrong.
    pub message: String,
}

impl Finding {
    /// A finding with the usual severity of its class.
    pub fn new(class: Class, subject: impl fmt::Display, place: Origin, message: String) -> Self {
        let severity = match class {
            Class::MissingFile | Class::UnresolvedReference | Class::MergeConflict => Severity::Blocking,
            _ => Severity::Warning,
        };
        Self {
            severity,
            class,
            place,
            subject: clipped(&subject.to_string(), 2 * limits::URI_BYTES),
            message: clipped(&message, LONGEST_MESSAGE),
        }
    }

    /// A finding whose subject is the file that it is in.
    pub(crate) fn in_file(class: Class, place: Origin, message: impl Into<String>) -> Self {
        Self::new(class, place.path.clone(), place, message.into())
    }

    /// The finding for a file that does not parse, with the `consequence` of that.
    pub(crate) fn of_error(class: Class, path: &str, error: &Error, consequence: &str) -> Self {
        let place = Origin { line: error.place.as_ref().and_then(|place| place.line), ..Origin::file(path) };
        Self::in_file(class, place, format!("{}; {consequence}", error.message))
    }

    /// Refuses a file that has given more `findings` than the limit.
    pub(crate) fn require_few(findings: &[Self]) -> Result<()> {
        let Some(first) = findings.first().filter(|_| findings.len() > limits::FINDINGS) else { return Ok(()) };
        let message =
            format!("more than the limit of {} parts are faulty; the first: {}", limits::FINDINGS, first.message);
        Err(Error::new(Code::LedgerInvalid, message, "restore the file, or write it again").at((&first.place).into()))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", Place::from(&self.place), self.message)
    }
}
