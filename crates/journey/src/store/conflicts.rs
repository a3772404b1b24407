//! Git's conflict markers in the journey's files.

use project_state_base::{Code, Error, Place};

use crate::state::PATH;

pub(super) const MERGE_IT: &str = "run `project-state journey merge`, which keeps the records of both sides";

/// The line of git's first conflict marker, which no JSON text can have at the start of a line.
pub(super) fn conflict_line(bytes: &[u8]) -> Option<usize> {
    bytes.split(|byte| *byte == b'\n').position(|line| line.starts_with(b"<<<<<<<")).map(|index| index + 1)
}

/// `error`, or a better one if `bytes` did not parse because git left a conflict in them.
pub(super) fn or_conflict(error: Error, bytes: &[u8]) -> Error {
    let conflict = |line| Error::caused_by(Code::JourneyInvalid, LeftInConflict, MERGE_IT).at(Place::at(PATH, line, 1));
    conflict_line(bytes).map_or(error, conflict)
}

/// The cause of an error that a merge mends, and an edit by hand would not.
#[derive(Debug)]
pub(crate) struct LeftInConflict;

impl std::fmt::Display for LeftInConflict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("git left a conflict here")
    }
}

impl std::error::Error for LeftInConflict {}
