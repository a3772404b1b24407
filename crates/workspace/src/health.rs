//! What `doctor` reports of a project's files.

use project_state_base::{Checkup, Code, Result};
use project_state_ledgers::{LedgerSurvey, observations};
use project_state_projector::{View, health};

use crate::exports::export_problems;
use crate::project::Project;
use crate::survey;

/// The locks that somebody holds.
pub fn locks(project: &Project) -> Checkup {
    let observer = project.folder(observations::FOLDER).held(observations::WRITE_LOCK);
    Checkup::of_notes(project.runs.held_locks().into_iter().chain(observer))
}

/// What is wrong with the ledgers, given what came of projecting them and where they were looked for.
pub fn ledgers(project: &Project, view: &Result<Option<View>>, surveys: &[LedgerSurvey]) -> Result<Checkup> {
    let mut found = match view {
        Ok(view) => health::findings(view.as_ref())?,
        Err(error) => Checkup::of_problems([error.clone()]),
    };
    for problem in export_problems(project).into_iter().filter(|problem| view.as_ref().err() != Some(problem)) {
        if problem.code == Code::ExportBehind {
            found.notes.push(problem);
        } else {
            found.notes.retain(|note| note.code != Code::LedgerMissing);
            found.problems.push(problem);
        }
    }
    let Checkup { problems, notes } = survey::checkup(surveys);
    found.problems.extend(problems);
    // Before the findings, which can be many.
    found.notes.splice(..0, notes.into_iter().chain(survey::suggest_checklists(project)));
    Ok(found)
}

/// The paths that the ledgers declare, and that do not exist.
pub fn paths(project: &Project, view: &View) -> Result<Checkup> {
    health::missing_paths(view, |path| project.root.join(path).exists())
}
