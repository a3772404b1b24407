//! Ledgers that are exports of another tool's database, and so can be missing or behind it.
//!
//! This rests on files' times, which is why it stays out of the projection.

use std::fs;
use std::time::{Duration, SystemTime};

use project_state_base::{Code, Error, Place};
use project_state_ledgers::{Found, Part};

use crate::ledger_files::Tree;
use crate::project::Project;

/// A tool writes to its database once more just after it has exported.
const SLACK: Duration = Duration::from_secs(1);

/// `LEDGER_MISSING` for each tool that is in use and has no export, and `EXPORT_BEHIND` for each
/// whose database was written after its export.
pub fn export_problems(project: &Project) -> Vec<Error> {
    let files = project.ledger_files();
    let ledgers = files.find().unwrap_or_default().files;
    let modified = |path: &String| fs::metadata(project.root.join(path)).and_then(|it| it.modified()).ok();
    let problem = |part: &Part| {
        let database = part.database()?;
        let mut found = Found::default();
        for pattern in &database.files {
            pattern.find(&|folder| Ok(project.root.list(folder).unwrap_or_default()), &mut found).ok()?;
        }
        let written: Option<SystemTime> = found.files.iter().filter_map(modified).max();
        let exported = ledgers.iter().filter(|path| part.declares_in(path)).filter_map(modified).max();
        let is_in_use = written.is_some() || files.side_files.iter().any(|file| part.has_side_file(file.path()));
        let (code, message) = match exported {
            None if is_in_use => (Code::LedgerMissing, database.why_missing.as_str()),
            Some(exported) if written?.duration_since(exported).is_ok_and(|later| later > SLACK) => {
                (Code::ExportBehind, "the database is newer than this export, so answers may be out of date")
            }
            _ => return None,
        };
        Some(Error::new(code, message, database.next_step).at(Place::file(&database.export)))
    };
    files.layout.parts().iter().filter_map(problem).collect()
}
