//! Checks of a command's arguments, and the errors that refuse a mutation.

use project_state_base::{Code, Error, Result};

use crate::kinds::Kind;
use crate::lists::first_of;
use crate::shape::Problem;
use crate::shape::values::Filled;

/// `text` without the space around it, unless nothing is left.
pub(super) fn required_text(flag: &str, text: &str) -> Result<Filled> {
    Filled::try_from(text.trim().to_owned()).map_err(|cause| invalid_flag(flag, &cause))
}

/// Trimmed text, with blank text as none.
pub(super) fn non_blank(text: Option<&str>) -> Option<String> {
    text.map(str::trim).filter(|text| !text.is_empty()).map(String::from)
}

pub(super) fn invalid_flag(flag: &str, cause: &str) -> Error {
    Error::new(Code::InputInvalid, format!("--{flag}: {cause}"), "correct it, then run the command again")
}

pub(super) fn invalid_record(kind: Kind, problems: &[Problem]) -> Error {
    let names: Vec<String> = kind.fields().into_iter().map(|field| field.name).collect();
    let next_step = format!("its fields are {}; `project-state journey add {kind} --help` has more", names.join(", "));
    Error::new(Code::InputInvalid, first_of(problems), next_step)
}

pub(super) fn refusal(message: impl Into<String>, next_step: impl Into<String>) -> Error {
    Error::new(Code::ContractBreach, message, next_step)
}

/// Refuses unless `holds`.
pub(super) fn require(holds: bool, message: impl Into<String>, next_step: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(message, next_step)) }
}
