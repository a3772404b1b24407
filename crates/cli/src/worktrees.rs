//! A pipeline for each worktree that a hook or a tool call names. A client starts hooks and servers in
//! the folder where it was launched, although its agent may have moved to a worktree since.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use project_state_actors::Pipeline;
use project_state_base::Result;
use project_state_workspace::Project;

use crate::launch::Launch;

pub(crate) struct Worktrees<'a> {
    launch: &'a Launch,
    launched: Pipeline,
    /// By the project's root in each.
    others: HashMap<PathBuf, Pipeline>,
}

impl<'a> Worktrees<'a> {
    pub(crate) fn new(launch: &'a Launch, launched: Pipeline) -> Self {
        Self { launch, launched, others: HashMap::new() }
    }

    /// For the worktree around `folder`, which must be of the same repository; or else for the launch folder.
    pub(crate) fn pipeline(&mut self, folder: Option<&Path>) -> Result<&Pipeline> {
        let project = &self.launched.project;
        let root = folder.map(|folder| project.root_in_worktree(folder)).transpose()?;
        let Some(root) = root.filter(|root| *root != project.root) else { return Ok(&self.launched) };
        self.others.retain(|root, _| root.is_dir());
        Ok(match self.others.entry(root) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let opened = Project::open(Some(new.key()), new.key())?;
                new.insert(self.launch.start(opened))
            }
        })
    }

    /// The same for a hook. An agent may go anywhere, so a folder outside the repository is no fault.
    pub(crate) fn pipeline_for_hook(&mut self, folder: Option<&Path>) -> Result<&Pipeline> {
        self.pipeline(folder.filter(|folder| self.launched.project.root_in_worktree(folder).is_ok()))
    }
}
