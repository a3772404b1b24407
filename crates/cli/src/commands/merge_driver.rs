//! `merge-driver`

use std::fs;
use std::path::PathBuf;

use clap::Args;
use project_state_base::{Code, Error, Result};
use project_state_ledgers::marks::{Marks, merge};

use crate::command::{Program, Table};
use crate::console::unwritable;
use crate::format::Format;
use crate::launch::Launch;

/// Merge a plan's file for git, so that ticks and statuses do not conflict
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state merge-driver base.md ours.md theirs.md")]
pub(crate) struct MergeDriver {
    /// The common ancestor's version
    base: PathBuf,
    /// Our version, which takes the result; on a conflict it is left as it is
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
}

impl Program for MergeDriver {
    fn run(&self, _: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        let refusal = |cause: String| Error::new(Code::InputInvalid, cause, "merge it by hand");
        let read = |path: &PathBuf| {
            fs::read_to_string(path).map_err(|cause| refusal(format!("cannot read {}: {cause}", path.display())))
        };
        let merged = merge(&read(&self.base)?, &read(&self.ours)?, &read(&self.theirs)?, Marks::Both);
        let merged = merged.ok_or_else(|| refusal("both sides have changed the same lines".into()))?;
        fs::write(&self.ours, merged).map_err(unwritable(&self.ours))
    }
}
