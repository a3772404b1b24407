//! What to tell a user about the ledgers that were looked for, found and left out.

use project_state_base::text::first_few;
use project_state_base::{Checkup, Code, Error, Place};
use project_state_ledgers::LedgerSurvey;

use crate::project::Project;
use crate::settings;

/// `missing`, with where each kind of ledger was looked for, and what was found and is not read.
pub fn explain_missing(missing: Error, surveys: &[LedgerSurvey]) -> Error {
    let usual_paths = surveys
        .iter()
        .filter(|it| it.is_read && it.is_suggested)
        .filter_map(|it| it.looked_for.first().map(String::as_str));
    let usual_paths = Vec::from_iter(usual_paths).join(", ");
    let mut message =
        format!("no ledger was found; looked for {}", if usual_paths.is_empty() { "none" } else { &usual_paths });
    let unread = Vec::from_iter(unread(surveys).map(|it| it.name));
    if unread.is_empty() {
        return Error { message, ..missing };
    }
    message += &format!("; found and not read: {}", unread.join(", "));
    let next_step = format!("to work from those, put `ledgers: [{}]` in {}", unread.join(", "), settings::FILE);
    Error { message, next_step, ..missing }
}

/// A problem for each path that the settings ask for in vain, and a note for each plan that is there and is not read.
pub(crate) fn checkup(surveys: &[LedgerSurvey]) -> Checkup {
    let read = Vec::from_iter(surveys.iter().filter(|it| it.is_read && it.files > 0).map(|it| it.name));
    let note = |it: &LedgerSurvey| {
        let message = format!("{} has {} file(s) here, which are not read", it.name, it.files);
        let names = [&read[..], &[it.name]].concat().join(", ");
        Error::new(
            Code::LedgerNotRead,
            message,
            format!("to read them, put `ledgers: [{names}]` in {}", settings::FILE),
        )
    };
    let problem = |path: &String| {
        let message = format!("the settings ask for {path}, and there is no such file");
        Error::new(Code::LedgerMissing, message, "correct `ledgers` or `checklists`").at(Place::file(settings::FILE))
    };
    let problems = surveys.iter().flat_map(|it| &it.missing).map(problem).collect();
    Checkup { problems, notes: unread(surveys).map(note).collect() }
}

/// A note on the files that look like plans, and are read only if the settings list them.
pub fn suggest_checklists(project: &Project) -> Option<Error> {
    let files = project.ledger_files();
    let mut paths = project.catalog.candidates(&files.tree);
    paths.retain(|path| files.layout.ledger_of(path).is_none());
    let next_step = format!(
        "such plans are seldom ticked, so see which is still to be done, and list it in {}: `checklists: [{:?}]`",
        settings::FILE,
        paths.first()?
    );
    Some(Error::new(
        Code::LedgerNotRead,
        format!("these may be plans, and are not read: {}", first_few(&paths)),
        next_step,
    ))
}

fn unread(surveys: &[LedgerSurvey]) -> impl Iterator<Item = &LedgerSurvey> {
    surveys.iter().filter(|it| !it.is_read && it.files > 0 && it.is_suggested)
}
