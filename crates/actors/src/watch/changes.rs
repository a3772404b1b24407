//! File events, narrowed to those that can call for a new cycle.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use project_state_base::{Code, Error, Result};
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_ledgers::{Layout, Sources};
use project_state_promoter::TransitionRequest;
use project_state_workspace::Project;
use tokio::sync::watch;

/// How many relevant events there have been. A counter cannot overflow as a queue would.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Seen {
    observations: u64,
    others: u64,
}

pub(super) struct Changes {
    watcher: RecommendedWatcher,
    project: Arc<Project>,
    /// The files beside the ledgers that matter, and the folder of the requests.
    own_paths: Vec<PathBuf>,
    /// Shared with the watcher's thread, and replaced when a side file moves the ledgers.
    layout: watch::Sender<Layout>,
    seen: watch::Receiver<Seen>,
    handled: Seen,
}

impl Changes {
    pub(super) fn start(project: &Arc<Project>) -> Result<Self> {
        let files = project.runs.deciding_files().into_iter().chain([ACTIVE_PATH.into()]);
        let own_paths: Vec<PathBuf> = files.chain([TransitionRequest::FOLDER.into()]).map(PathBuf::from).collect();
        let (layout, current_layout) = watch::channel(project.catalog.layout(&Sources::default()));
        let (sender, seen) = watch::channel(Seen::default());
        let (root, main_root, watched) = (project.root.clone(), project.main_root.clone(), own_paths.clone());
        let matters = move |path: &Path| {
            let layout = current_layout.borrow();
            let is_for_ledgers = |path: &str| {
                layout.is_source(path) || layout.can_hold_ledgers(path) || layout.can_bring_in_a_plan(path)
            };
            watched.iter().any(|own| own.starts_with(path))
                || path.parent() == Some(Path::new(TransitionRequest::FOLDER))
                || path.to_str().is_some_and(is_for_ledgers)
        };
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            Ok(event) if !event.need_rescan() => {
                for path in &event.paths {
                    let in_main = || path.strip_prefix(main_root.as_ref()?).ok();
                    let Some(path) = path.strip_prefix(&root).ok().or_else(in_main) else { continue };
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
        let mut changes = Self { watcher, project: project.clone(), own_paths, layout, seen, handled: Seen::default() };
        changes.follow_folders().map(|()| changes)
    }

    /// Watches every folder of interest that exists now. Watching one twice is harmless.
    pub(super) fn follow_folders(&mut self) -> Result<()> {
        let mut holders = vec![PathBuf::from(TransitionRequest::FOLDER)];
        holders.extend(self.own_paths.iter().filter_map(|path| path.parent()).map(Path::to_owned));
        // The cycle reports ledgers that cannot be found or listed.
        let files = self.project.ledger_files();
        holders.extend(files.find().unwrap_or_default().folders.into_iter().map(PathBuf::from));
        holders.extend(files.layout.linked_folders().map(PathBuf::from));
        holders.extend(files.standby_folders().map(PathBuf::from));
        let borrowed: Vec<PathBuf> = files.tree.borrowed().collect();
        self.layout.send_replace(files.layout);
        // Folders rather than files, which are replaced by renaming; and their parents first, since
        // a folder can appear later.
        let folders: BTreeSet<&Path> = holders.iter().flat_map(|folder| folder.ancestors()).collect();
        let borrowed = borrowed.iter().flat_map(|path| path.ancestors().take(2));
        for folder in folders.into_iter().chain(borrowed) {
            let folder: PathBuf = self.project.root.join(folder).components().collect();
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                // One that appears a moment later is an event in its parent.
                Err(cause) if !is_absent(&cause) || folder == self.project.root => return Err(failed(cause)),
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
