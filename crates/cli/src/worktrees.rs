//! A pipeline for each worktree that a hook or a tool call names. A client starts hooks and servers in
//! the folder where it was launched, although its agent may have moved to a worktree since.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use project_state_actors::{Pipeline, Project};
use project_state_base::Result;

use crate::console::Console;

pub(crate) struct Worktrees {
    launched: Pipeline,
    /// By the project's root in each.
    others: HashMap<PathBuf, Pipeline>,
    chosen_store: Option<OsString>,
    console: Console,
}

impl Worktrees {
    pub(crate) fn new(launched: Pipeline, chosen_store: Option<OsString>, console: Console) -> Self {
        Self { launched, others: HashMap::new(), chosen_store, console }
    }

    /// For the worktree around `folder`, which must be of the same repository; or else for the launch folder.
    pub(crate) fn pipeline(&mut self, folder: Option<&Path>) -> Result<&Pipeline> {
        let root = folder.map(|folder| self.launched.root_in_other_worktree(folder)).transpose()?;
        let Some(root) = root.flatten() else { return Ok(&self.launched) };
        self.others.retain(|root, _| root.is_dir());
        Ok(match self.others.entry(root) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let (project, notices) = Project::open(Some(new.key()))?;
                self.console.warn(notices);
                new.insert(Pipeline::start(project.with_store(self.chosen_store.clone())))
            }
        })
    }

    /// The same for a hook. An agent may go anywhere, so a folder outside the repository is no fault.
    pub(crate) fn pipeline_for_hook(&mut self, folder: Option<&Path>) -> Result<&Pipeline> {
        self.pipeline(folder.filter(|folder| self.launched.root_in_other_worktree(folder).is_ok()))
    }
}
