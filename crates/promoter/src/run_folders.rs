//! The folders under `runs/`, where other programs keep runs too.
//!
//! A folder of ours is made and removed under a temporary name. So whatever a crash leaves shows whose it is.

use std::io::{Read, Seek, SeekFrom};

use project_state_base::{Result, RunId};
use project_state_storage::disk::{self, Access};

use crate::RunStore;
use crate::store::RUN_FILE;

const TEMPORARY_ENDING: &str = ".project-state.tmp";
/// A projection ends with its signature, in which only we write this key.
const OUR_MARK: &str = "\"key_fingerprint\":";
const SIGNATURE_BYTES: u64 = 1024;

impl RunStore {
    /// The names under `runs/`, which change with every build. None if they cannot be listed.
    pub fn run_names(&self) -> Vec<String> {
        self.runs_folder().list().unwrap_or_default()
    }

    pub(crate) fn write_run(&self, id: RunId, projection: &[u8]) -> Result<()> {
        let temporary = temporary_name(id);
        self.runs_folder().child(&temporary).replace(RUN_FILE, projection, Access::Shared)?;
        self.runs_folder().rename_child(&temporary, &id.to_string())
    }

    pub(crate) fn discard_run(&self, id: RunId) {
        let temporary = temporary_name(id);
        // A folder that stays does no harm, and the next build tries again.
        let _ = self.runs_folder().rename_child(&id.to_string(), &temporary);
        let _ = self.runs_folder().remove_child(&temporary);
    }

    /// Removes what a crash of ours left: temporary folders, and runs that are not kept.
    /// The caller holds the build lock, so no run is being written.
    pub(crate) fn sweep_runs(&self, is_kept: impl Fn(RunId) -> bool) -> Result<()> {
        for name in self.runs_folder().list()? {
            if name.ends_with(TEMPORARY_ENDING) {
                let _ = self.runs_folder().remove_child(&name);
            } else if let Ok(id) = name.parse()
                && !is_kept(id)
                && self.is_our_run(id)
            {
                self.discard_run(id);
            }
        }
        Ok(())
    }

    /// False if the folder does not show whose it is.
    fn is_our_run(&self, id: RunId) -> bool {
        match self.run_folder(id).list().unwrap_or_default().as_slice() {
            [only] if only == RUN_FILE => self.end_of_run(id).is_some_and(|end| end.contains(OUR_MARK)),
            // Earlier releases wrote the file in place, under a temporary name.
            [only] => only.ends_with(TEMPORARY_ENDING),
            _ => false,
        }
    }

    /// Only the end, since another program's runs may be many and large, and each build meets them all.
    fn end_of_run(&self, id: RunId) -> Option<String> {
        let mut file = disk::open(&self.run_folder(id).path(RUN_FILE), u64::MAX).ok()??;
        let start = file.metadata().ok()?.len().saturating_sub(SIGNATURE_BYTES);
        file.seek(SeekFrom::Start(start)).ok()?;
        let mut end = Vec::new();
        file.read_to_end(&mut end).ok()?;
        Some(String::from_utf8_lossy(&end).into_owned())
    }
}

fn temporary_name(id: RunId) -> String {
    format!(".{id}{TEMPORARY_ENDING}")
}
