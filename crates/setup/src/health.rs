//! What `doctor` asks of the agents' files.

use std::path::Path;

use project_state_base::{Checkup, Code, Error, Result};
use project_state_storage::disk;

use crate::{Init, Installation};

/// How far the project at `root` is set up. Not at all is a choice; halfway is a problem.
pub fn examine(root: &Path) -> Checkup {
    rehearse(root).unwrap_or_else(|error| Checkup::of_problems([error]))
}

fn rehearse(root: &Path) -> Result<Checkup> {
    let dry_run = |uninstall| Init { uninstall, dry_run: true, starter: false }.run(root, true);
    let incomplete = |message: String, next_step| Error::new(Code::SetupIncomplete, message, next_step);
    let run_init = "run `project-state init`";
    let Installation { changes, remarks, .. } = dry_run(false)?;
    let mut found = if changes.is_empty() {
        Checkup::of_notes(remarks.into_iter().map(|remark| incomplete(remark, "nothing, if you meant it")))
    } else if dry_run(true)?.changes.is_empty() {
        return Ok(Checkup::of_notes([incomplete("no agent is set up to use project-state".into(), run_init)]));
    } else {
        let files = Vec::from_iter(changes.iter().map(|change| change.path)).join(", ");
        Checkup::of_problems([incomplete(format!("our part is missing or outdated in {files}"), run_init)])
    };
    if !disk::is_on_path("project-state") {
        let message = "the hooks and the MCP entry run `project-state`, which is not on PATH";
        found.problems.push(incomplete(message.into(), "install it, or add its folder to PATH"));
    }
    Ok(found)
}
