//! What `doctor` asks of the agents' files.

use std::collections::BTreeSet;
use std::path::Path;

use project_state_base::{Checkup, Code, Error, Result};
use project_state_storage::disk;

use crate::clients::{Client, init_command};
use crate::instructions::Section;
use crate::part::{NAME, Part, Presence, presence};

/// How far the project at `root` is set up. Not at all is a choice; halfway is a problem.
pub fn examine(root: &Path) -> Checkup {
    check_parts(root).unwrap_or_else(|error| Checkup::of_problems([error]))
}

fn check_parts(root: &Path) -> Result<Checkup> {
    let mut clients = Vec::from_iter(Client::all().filter(|client| client.is_set_up_by_init(root)));
    if clients.is_empty() {
        clients.push(Client::DEFAULT);
    }
    let (mut parts, mut remarks) = (Vec::new(), Vec::new());
    for part in
        clients.iter().flat_map(|client| client.parts(root).chain(client.setting())).chain([&Section as &dyn Part])
    {
        parts.push((part.path(root), presence(part, root, &mut remarks)?));
    }
    remarks.dedup();
    let files_where = |wanted: Presence| {
        let paths = BTreeSet::from_iter(parts.iter().filter(|(_, found)| *found == wanted).map(|(path, _)| *path));
        (!paths.is_empty()).then(|| Vec::from_iter(paths).join(", "))
    };
    let (missing, outdated) = (files_where(Presence::Missing), files_where(Presence::Outdated));

    let incomplete = |message: String, next_step: &str| Error::new(Code::SetupIncomplete, message, next_step);
    let run_init = format!("run {}", init_command(&clients));
    if missing.is_some() && outdated.is_none() && files_where(Presence::Current).is_none() {
        return Ok(Checkup::of_notes([incomplete("no agent is set up to use project-state".into(), &run_init)]));
    }
    let mut found = Checkup::of_notes(remarks.into_iter().map(|remark| incomplete(remark, "nothing, if you meant it")));
    // What an earlier release wrote goes on working.
    found.notes.extend(outdated.map(|files| incomplete(format!("our part is outdated in {files}"), &run_init)));
    found.problems.extend(missing.map(|files| incomplete(format!("our part is missing in {files}"), &run_init)));
    if !disk::is_on_path(NAME) {
        let message = "the hooks and the MCP entry run `project-state`, which is not on PATH";
        found.problems.push(incomplete(message.into(), "install it, or add its folder to PATH"));
    }
    Ok(found)
}
