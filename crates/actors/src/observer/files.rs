//! Writes `.process-observations/` as a second writer beside the other tools.

use std::env;
use std::path::Path;
use std::time::Duration;

use project_state_base::{Code, Error, Result, Timestamp, random_bytes};
use project_state_ledgers::observations::{Batch, FOLDER, Reporter, WRITE_LOCK};
use project_state_storage::disk::{self, Access, Folder, Lock, Staged};
use project_state_workspace::{Project, read_observations};

use super::publication::Publication;

const ACTIVE: &str = "active.yaml";
const EVENTS: &str = "events.jsonl";
const LOCK_WAIT: Duration = Duration::from_secs(1);

pub(crate) fn record(project: &Project, Publication { report, permit }: &Publication) -> Result<usize> {
    let now = Timestamp::now();
    // A healthy project gets no folder and no lock file.
    if !report.is_worth_recording(read_observations(&project.root).unwrap_or_default().as_ref(), now) {
        return Ok(0);
    }
    let folder = project.folder(FOLDER);
    if folder.is_unused()? {
        folder.hide_from_git()?;
    }
    let reporter = Reporter {
        now,
        session_id: session_id(),
        project_id: project.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        entropy: random_bytes()?,
    };
    let batch = report.stamp(&reporter);
    let (lines, staged) = (batch.event_lines()?, stage_active(project, &folder, &batch));
    if !permit.take() {
        return Err(Error::new(Code::ObserverFailed, "the write came too late and was abandoned", "check the disk"));
    }
    // The two files are independent: a failure in one does not cancel the other. The publisher is about to read
    // `active.yaml`, so that goes first.
    let merged = staged.and_then(|(_lock, staged)| staged.commit());
    let appended = lines.iter().try_for_each(|line| folder.append(EVENTS, line.as_bytes()));
    merged.and(appended).map(|()| report.observations().len())
}

/// The next `active.yaml`, and the lock to hold until it is in place.
fn stage_active<'a>(project: &Project, folder: &'a Folder, batch: &Batch<'_>) -> Result<(Lock, Staged<'a>)> {
    let lock = folder.lock(WRITE_LOCK, LOCK_WAIT)?;
    let merged = batch.merged_into(read_observations(&project.root)?.as_ref())?;
    Ok((lock, folder.stage(ACTIVE, merged.as_bytes(), Access::Private)?))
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
