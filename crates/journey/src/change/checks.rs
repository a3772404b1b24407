//! Checks of a command's arguments, and the errors that refuse a mutation.

use project_state_base::{Code, Error, Result};

use crate::json::Object;
use crate::kinds::Kind;
use crate::lists::some_of;
use crate::shape::Problem;
use crate::shape::values::Filled;

/// An error lists this many faults.
const MOST_FAULTS: usize = 100;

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

/// One error for each of `problems`.
pub(super) fn invalid_fields(kind: Kind, problems: &[Problem]) -> Vec<Error> {
    if problems.is_empty() {
        return Vec::new();
    }
    let names: Vec<String> = kind.fields().into_iter().map(|field| field.name).collect();
    let next_step = format!(
        "its fields are {}; `project-state journey add {kind} --template` prints an example, and --help has more",
        names.join(", ")
    );
    problems.iter().map(|problem| Error::new(Code::InputInvalid, problem.to_string(), &next_step)).collect()
}

/// One warning for all the fields of `record` that are still as `add --template` printed them.
pub(super) fn unfilled_template(kind: Kind, record: &Object) -> Option<String> {
    let fields = Vec::from_iter(kind.unfilled_fields(record).iter().map(|path| format!("`{path}`")));
    (!fields.is_empty()).then(|| {
        let fields = some_of(&fields, MOST_FAULTS);
        format!("the template's placeholder was stored in {fields}; retire this record, and add it in your own words")
    })
}

/// Refuses if there are `faults`.
pub(super) fn require_none(faults: Vec<Error>) -> Result<()> {
    if faults.is_empty() { Ok(()) } else { Err(together(faults)) }
}

/// All of `faults` in one error, which has the code of the first.
pub(super) fn together(faults: Vec<Error>) -> Error {
    let first = match faults.as_slice() {
        [] => return Error::internal("a refusal has no cause"),
        [only] => return only.clone(),
        [first, ..] => first,
    };
    let (mut messages, mut next_steps) = (Vec::new(), Vec::new());
    for (fault, number) in faults.iter().take(MOST_FAULTS).zip(1..) {
        messages.push(format!("({number}) {}", fault.message));
        if !next_steps.contains(&fault.next_step.as_str()) {
            next_steps.push(&fault.next_step);
        }
    }
    let shown = if faults.len() > MOST_FAULTS { format!(", of which the first {MOST_FAULTS}") } else { String::new() };
    Error::new(first.code, format!("{} faults{shown}: {}", faults.len(), messages.join("; ")), next_steps.join("; "))
}

pub(super) fn refusal(message: impl Into<String>, next_step: impl Into<String>) -> Error {
    Error::new(Code::ContractBreach, message, next_step)
}

/// Refuses unless `holds`.
pub(super) fn require(holds: bool, message: impl Into<String>, next_step: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(refusal(message, next_step)) }
}
