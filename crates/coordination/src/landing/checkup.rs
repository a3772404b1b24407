//! What `doctor` says of the settings that `land` uses. It runs none of their commands.

use std::path::Path;
use std::time::Duration;

use project_state_base::{Checkup, Code, Error, Result};
use project_state_git::process::{End, Job};
use project_state_git::{Git, Snapshot};
use project_state_storage::disk::Folder;
use project_state_workspace::Project;
use project_state_workspace::committed::settings_in;
use project_state_workspace::settings::{Commands, UserCommand};

use super::yard::BENCH;
use crate::board::Facts;
use crate::workplace::{BenchSite, Caller, Purpose, Tip};

const LOOKUP_TIME_LIMIT: Duration = Duration::from_secs(5);

/// What would keep `land` from working. A project whose settings do not mention landing has nothing to check.
pub fn examine(caller: &Caller<'_>) -> Checkup {
    // A store or a trunk that cannot be used is reported by the store's check.
    let found =
        caller.enter(Purpose::Upkeep, |here| Ok((here.trunk.find(&here.worktree)?.cloned(), here.is_on_trunk())));
    let (project, mut checkup) = (caller.project, Checkup::default());
    match (found, Git::at(&project.root)) {
        (Ok((Some(tip), is_on_trunk)), Some(git)) => {
            let failure = examine_with(project, &git, &tip, is_on_trunk, &mut checkup).err();
            checkup.problems.extend(failure);
        }
        (Ok(_), _) if project.settings.commands != Commands::default() => {
            let message = "the settings have commands for `land`, and there is no trunk";
            checkup.problems.push(Error::new(Code::CannotLand, message, "commit the project to a git branch"));
        }
        _ => {}
    }
    checkup
}

fn examine_with(project: &Project, git: &Git, tip: &Tip, is_on_trunk: bool, checkup: &mut Checkup) -> Result<()> {
    let (trunk, own) = (&tip.name, &project.settings);
    let theirs = settings_in(project, git, &tip.commit)
        .map_err(|error| Error::new(error.code, format!("the settings on {trunk}: {error}"), error.next_step))?;
    let has_commands = theirs.commands != Commands::default();
    if (&own.commands, own.squashes) != (&theirs.commands, theirs.squashes) {
        let message =
            format!("`test`, `setup`, `on_land` or `merge` is not as {trunk} has it, where `land` reads them");
        let difference = Error::new(Code::SettingInvalid, message, format!("commit the settings to {trunk}"));
        // Another branch may only be behind the trunk, or be the work that changes them.
        if is_on_trunk || !has_commands { &mut checkup.problems } else { &mut checkup.notes }.push(difference);
    }

    let Commands { test, setup, on_land, .. } = &theirs.commands;
    for (key, command) in [("setup", setup), ("test", test), ("on_land", on_land)] {
        let Some(program) = command.as_ref().and_then(program_of) else { continue };
        // Our worktree has only what is committed. `on_land` runs in the user's own checkout.
        let is_there = if program.contains('/') && Path::new(&program).is_relative() && key != "on_land" {
            git.file(&Snapshot::Commit(tip.commit.clone()), &program)?.is_some()
        } else {
            is_known_to_the_shell(&program, &project.root)
        };
        if !is_there {
            let message = format!("`{key}` runs `{program}`, which is neither on PATH nor committed to {trunk}");
            let missing = Error::new(Code::SettingInvalid, message, "install or commit it, or correct the setting");
            let may_be_set_up = key == "test" && setup.is_some();
            if may_be_set_up { &mut checkup.notes } else { &mut checkup.problems }.push(missing);
        }
    }

    if has_commands || own.worktrees.is_some() { require_room(&BenchSite::called(BENCH, project)?) } else { Ok(()) }
}

/// None for a script that begins with anything but a plain word, since only running that would tell.
fn program_of(command: &UserCommand) -> Option<String> {
    let UserCommand::Script(script) = command else { return command.words()?.into_iter().next() };
    let is_plain = |word: &&str| word.chars().all(|sign| sign.is_alphanumeric() || "-_./+".contains(sign));
    script.split_whitespace().next().filter(is_plain).map(String::from)
}

/// The program that `script` begins with, if that is to be on PATH and is not.
pub(crate) fn missing_program(script: &str, folder: &Path) -> Option<String> {
    let program = program_of(&UserCommand::Script(script.into()))?;
    (!program.contains('/') && !is_known_to_the_shell(&program, folder)).then_some(program)
}

/// The shell also knows its own words, such as `if` and `cd`.
fn is_known_to_the_shell(program: &str, folder: &Path) -> bool {
    let lookup = Job::new("sh", ["-c", r#"command -v -- "$0""#, program], folder).time_limit(LOOKUP_TIME_LIMIT);
    !lookup.run().is_ok_and(|finished| matches!(finished.end, End::Exited(status) if !status.success()))
}

pub(crate) fn require_room(site: &BenchSite) -> Result<()> {
    let BenchSite { top, repository, .. } = site;
    let refusal = |cause: &str, next_step: &str| {
        Err(Error::new(Code::SettingInvalid, format!("our worktree {} {cause}", top.display()), next_step))
    };
    site.is_ours()?;
    let existing = top.ancestors().skip(1).find_map(|folder| Some((folder, folder.canonicalize().ok()?)));
    let Some((written, real)) = existing else { return Ok(()) };
    if !real.is_dir() || Folder::new(&real, "land-check").try_creating().is_err() {
        let cause = format!("cannot be made, since {} is no folder that can be written to", real.display());
        return refusal(&cause, "name another folder with `worktrees:` in the settings");
    }
    let main = repository.main_checkout().and_then(|root| Git::at(&root));
    if let Some(main) = main.filter(|main| real.starts_with(main.top()) && !real.starts_with(&repository.common_dir)) {
        let inside = real.join(top.strip_prefix(written).unwrap_or(top));
        if !main.ignores(&inside.to_string_lossy())? {
            let next_step = "add its folder to .gitignore, or name one outside with `worktrees:` in the settings";
            return refusal("is inside the repository, where `git add` would take it", next_step);
        }
    }
    Ok(())
}
