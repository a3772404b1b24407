//! `label.json`: which project a store's folder is for, and how it relates to the stores around it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use project_state_base::{Result, canonical};
use project_state_storage::disk::{Access, Folder};
use serde::{Deserialize, Serialize};

const FILE: &str = "label.json";
const LOCK: &str = ".label.lock";
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// Other stores are listed by their names in `Neighbour`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Label {
    /// The project's root, from the top of its repository.
    pub(super) project: PathBuf,
    /// The subfolders that commands have written from.
    pub(super) written_from: BTreeSet<PathBuf>,
    /// The stores that were left behind when this one was begun.
    pub(super) predecessors: BTreeSet<String>,
    /// The stores that a user has said are not this project's.
    pub(super) ignored: BTreeSet<String>,
}

impl Label {
    /// One that cannot be read is as none, which only brings back a warning.
    pub(super) fn of(folder: &Folder) -> Option<Self> {
        serde_json::from_slice(&folder.read(FILE).ok()??).ok()
    }

    /// Applies `change` to the label of `folder`, or to `first` if it has none.
    pub(super) fn update(folder: &Folder, first: impl FnOnce() -> Self, change: impl Fn(&mut Self)) -> Result<()> {
        let changed = |mut label: Self| {
            change(&mut label);
            label
        };
        if Self::of(folder).is_some_and(|label| changed(label.clone()) == label) {
            return Ok(());
        }
        let _lock = folder.lock(LOCK, LOCK_WAIT)?;
        let label = changed(Self::of(folder).unwrap_or_else(first));
        folder.replace(FILE, canonical::to_string(&label)?.as_bytes(), Access::Shared)
    }
}
