//! File events, narrowed to those that can call for a new cycle.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use project_state_base::{Code, Error, Result};
use project_state_projector::observations::ACTIVE_PATH;
use project_state_projector::{is_source, source_folders};
use project_state_promoter::TransitionRequest;
use tokio::sync::watch;

use crate::Project;

/// How many relevant events there have been. A counter cannot overflow as a queue would.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Seen {
    observations: u64,
    others: u64,
}

pub(super) struct Changes {
    watcher: RecommendedWatcher,
    root: PathBuf,
    /// From the root, parents first.
    folders: BTreeSet<PathBuf>,
    seen: watch::Receiver<Seen>,
    handled: Seen,
}

impl Changes {
    pub(super) fn start(project: &Project) -> Result<Self> {
        let files = project.store.deciding_files().map(PathBuf::from);
        // Folders rather than files, which are replaced by renaming; and their parents too, since
        // a folder can appear later.
        let holders = source_folders().into_iter().chain([TransitionRequest::FOLDER]).map(Path::new);
        let holders = holders.chain(files.iter().filter_map(|file| file.parent()));
        let folders: BTreeSet<PathBuf> = holders.flat_map(Path::ancestors).map(Path::to_owned).collect();

        let (sender, seen) = watch::channel(Seen::default());
        let (root, watched) = (project.root.clone(), folders.clone());
        let matters = move |path: &Path| {
            let is_request = path.parent() == Some(Path::new(TransitionRequest::FOLDER));
            watched.contains(path)
                || files.iter().any(|file| file == path)
                || is_request
                || path.to_str().is_some_and(is_source)
        };
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => {
                for path in event.paths.iter().filter_map(|path| path.strip_prefix(&root).ok()) {
                    if path == Path::new(ACTIVE_PATH) {
                        sender.send_modify(|seen| seen.observations += 1);
                    } else if matters(path) {
                        sender.send_modify(|seen| seen.others += 1);
                    }
                }
            }
            // Events were lost, so anything may have happened.
            _ => sender.send_modify(|seen| seen.others += 1),
        });
        let watcher = watcher.map_err(failed)?;
        let mut changes = Self { watcher, root: project.root.clone(), folders, seen, handled: Seen::default() };
        changes.follow_folders().map(|()| changes)
    }

    /// Watches every folder of interest that exists now. Watching one twice is harmless.
    pub(super) fn follow_folders(&mut self) -> Result<()> {
        for folder in &self.folders {
            let folder: PathBuf = self.root.join(folder).components().collect();
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                // One that appears a moment later is an event in its parent.
                Err(cause) if !is_absent(&cause) || folder == self.root => return Err(failed(cause)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Waits for a change that has not been waited for yet.
    pub(super) async fn next(&mut self, heed_observations: bool) -> Result<()> {
        let handled = self.handled;
        let is_new = |seen: &Seen| if heed_observations { *seen != handled } else { seen.others != handled.others };
        self.handled = *self.seen.wait_for(is_new).await.map_err(failed)?;
        self.follow_folders()
    }
}

fn is_absent(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::Io(cause) => matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        kind => matches!(kind, notify::ErrorKind::PathNotFound),
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    let next_step = "check that the project still exists, and the system's limit on watched folders";
    Error::new(Code::WatchFailed, format!("cannot watch the project: {cause}"), next_step)
}
