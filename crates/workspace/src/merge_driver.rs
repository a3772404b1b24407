//! The merge driver's place in a clone's own configuration.

use project_state_base::{Code, Error, Result};
use project_state_git::{Git, Repository};
use project_state_ledgers::Role;
use project_state_storage::disk::{self, UserFile};

use crate::project::Project;

const KEY: &str = "merge.project-state.driver";
/// Git's own merge takes over where ours finds a real conflict, or is not installed.
const COMMAND: &str =
    "project-state merge-driver %O %A %B 2>/dev/null || git merge-file -L ours -L base -L theirs %A %O %B";
const ATTRIBUTE: &str = " merge=project-state";
const ATTRIBUTES: &str = "info/attributes";

/// Puts the driver into the clone around `project`, or takes it out. Says what that changes, or would.
pub fn set_up(project: &Project, uninstall: bool, dry_run: bool) -> Result<Option<String>> {
    let Some((git, repository)) = Git::at(&project.root).zip(Repository::around(&project.root)) else {
        return Ok(None);
    };
    let files = project.ledger_files();
    let is_checklist = |path: &String| files.layout.ledger_of(path).is_some_and(|it| it.role() == Role::Checklist);
    let checklists = files.find().map(|found| found.files).unwrap_or_default().into_iter().filter(is_checklist);
    // Quoted as git quotes them, with each sign of a glob standing for any one character.
    let pattern = |path: String| {
        format!("{:?}", format!("/{}", repository.project.join(path).display()).replace(['*', '[', '\\'], "?"))
    };
    let wanted = ["tasks.md", "tasks.json", "prd.json"]
        .map(String::from)
        .into_iter()
        .chain(checklists.map(pattern))
        .map(|it| it + ATTRIBUTE);

    let before = disk::read(&repository.common_dir.join(ATTRIBUTES))
        .map_err(|cause| {
            Error::new(
                Code::InputInvalid,
                format!("cannot read git's {ATTRIBUTES}: {cause}"),
                "make it a file that you can read",
            )
        })?
        .unwrap_or_default();
    let mut lines = Vec::from_iter(before.split_inclusive(|byte| *byte == b'\n').map(Vec::from));
    lines.retain(|line| !uninstall || !line.trim_ascii_end().ends_with(ATTRIBUTE.as_bytes()));
    let missing = Vec::from_iter(
        wanted.filter(|it| !uninstall && lines.iter().all(|line| line.trim_ascii_end() != it.as_bytes())),
    );
    // Before the user's own lines, which then overrule ours.
    let after = [Vec::from_iter(missing.into_iter().map(|line| Vec::from(line + "\n"))), lines].concat().concat();
    let command = (!uninstall).then_some(COMMAND);
    let is_set = git.setting(KEY)?.as_deref() == command;
    if after == before && is_set {
        return Ok(None);
    }
    if !dry_run {
        let file = UserFile::at(&repository.common_dir, ATTRIBUTES)?;
        (!is_set).then(|| git.set(KEY, command)).transpose()?;
        if after.is_empty() { file.remove()? } else { file.write(&after)? }
    }
    let verb = [["has", "no longer has"], ["would get", "would lose"]][usize::from(dry_run)][usize::from(uninstall)];
    Ok(Some(format!("this clone {verb} a merge driver, with which ticks in a plan do not conflict")))
}
