//! Writes `.process-observations/` as a second writer beside the other tools.

use std::env;
use std::path::Path;
use std::time::Duration;

use project_state_base::{Code, Error, Result, Timestamp, random_bytes};
use project_state_ledgers::observations::{Batch, FOLDER, Reporter};
use project_state_storage::disk::{self, Access, Folder};

use super::publication::{Permit, Publication};
use crate::ledger_files::read_observations;
use crate::project::Project;

const ACTIVE: &str = "active.yaml";
const EVENTS: &str = "events.jsonl";
pub(crate) const WRITE_LOCK: &str = ".write.lock";
const LOCK_WAIT: Duration = Duration::from_secs(1);

pub(crate) fn record(project: &Project, Publication { report, permit }: &Publication) -> Result<usize> {
    // A healthy project gets no folder and no lock file.
    if !report.is_news(read_observations(&project.root).unwrap_or_default().as_ref()) {
        return Ok(0);
    }
    let folder = project.folder(FOLDER);
    if folder.is_unused()? {
        folder.hide_from_git()?;
    }
    let reporter = Reporter {
        now: Timestamp::now(),
        session_id: session_id(),
        project_id: project.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        entropy: random_bytes()?,
    };
    let batch = report.stamp(&reporter);
    // The two files are independent: a failure in one does not cancel the other.
    let appended = batch.event_lines()?.iter().try_for_each(|line| folder.append(EVENTS, line.as_bytes()));
    let merged = merge(project, &folder, &batch, permit);
    merged.and(appended).map(|()| report.observations().len())
}

fn merge(project: &Project, folder: &Folder, batch: &Batch<'_>, permit: &Permit) -> Result<()> {
    let _lock = folder.lock(WRITE_LOCK, LOCK_WAIT)?;
    let merged = batch.merged_into(read_observations(&project.root)?.as_ref())?;
    let staged = folder.stage(ACTIVE, merged.as_bytes(), Access::Private)?;
    if !permit.take() {
        return Err(Error::new(Code::ObserverFailed, "the write came too late and was abandoned", "check the disk"));
    }
    staged.commit()
}

/// As the other writers find it, except that we create no session file outside the project.
fn session_id() -> String {
    let from_file = || {
        let file = disk::read(&Path::new(&env::var_os("XDG_RUNTIME_DIR")?).join("claude/session")).ok()??;
        String::from_utf8(file).ok()
    };
    let named = ["CLAUDE_SESSION_ID", "FORGE_SESSION_ID"].into_iter().filter_map(|name| env::var(name).ok());
    let found = named.chain(from_file()).map(|id| id.trim().to_owned()).find(|id| !id.is_empty());
    found.unwrap_or_else(|| format!("ppid-{}", disk::parent_process_id()))
}
