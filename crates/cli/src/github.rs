//! `query affected --format github`.

use std::fs::OpenOptions;
use std::io::Write;

use project_state_base::{Code, Error, Place, Result};
use project_state_projector::query::Affected;

use crate::console::{Console, Exit};
use crate::text::github_outputs;

/// Prints the outputs, and inside a step of GitHub Actions also sets them.
pub(crate) fn set_outputs(console: Console, affected: &Affected) -> Result<Exit> {
    let outputs = github_outputs(affected);
    if let Some(path) = std::env::var_os("GITHUB_OUTPUT").filter(|path| !path.is_empty()) {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(format!("{outputs}\n").as_bytes())).map_err(|cause| {
            Error::new(Code::OutputFailed, format!("cannot write it: {cause}"), "check GITHUB_OUTPUT")
                .at(Place::file(path.to_string_lossy()))
        })?;
    }
    console.print(outputs).map(|_| Exit::Success)
}
