//! Ledgers that are exports of another tool's database, and so can be missing or behind it.
//!
//! This rests on files' times, which is why it stays out of the projection.

use std::fs;
use std::time::{Duration, SystemTime};

use project_state_base::{Code, Error, Notices, Place};
use project_state_ledgers::{Part, Pattern};

use crate::project::Project;

/// A tool writes to its database once more just after it has exported.
const SLACK: Duration = Duration::from_secs(1);

/// `LEDGER_MISSING` for each tool that is in use and has no export, and `EXPORT_BEHIND` for each
/// whose database was written after its export.
pub fn export_problems(project: &Project) -> Vec<Error> {
    let files = project.ledger_files();
    let last_written = |patterns: &[Pattern]| -> Option<SystemTime> {
        let modified = |path: String| fs::metadata(files.tree.full_path(&path)).and_then(|file| file.modified()).ok();
        patterns.iter().flat_map(|pattern| pattern.matches_in(&files.tree)).filter_map(modified).max()
    };
    let problem = |part: &Part| {
        let database = part.database()?;
        let (written, exported) = (last_written(&database.files), last_written(part.files()));
        let is_in_use = written.is_some() || files.side_files.iter().any(|file| part.has_side_file(file.path()));
        let (code, message) = match exported {
            None if is_in_use => (Code::LedgerMissing, database.why_missing.as_str()),
            Some(exported) if written?.duration_since(exported).is_ok_and(|later| later > SLACK) => {
                (Code::ExportBehind, "the database is newer than this export, so answers may be out of date")
            }
            _ => return None,
        };
        let next_step = match files.tree.root_of(&database.export) {
            main if main != project.root => format!("in {}, {}", main.display(), database.next_step),
            _ => database.next_step.into(),
        };
        Some(Error::new(code, message, next_step).at(Place::file(&database.export)))
    };
    files.layout.parts().iter().filter_map(problem).collect()
}

/// For a command that offers work or hands it out.
pub fn warn_of_old_exports(project: &Project, notices: &Notices) {
    for problem in export_problems(project).iter().filter(|problem| problem.code == Code::ExportBehind) {
        notices.add(problem.code, problem.in_full());
    }
}
