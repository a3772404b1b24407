//! The code's packages: which one holds a file, what a change to it reaches, and how to test that.

mod commands;
mod index;
mod reach;

use std::collections::BTreeSet;

use project_state_ledgers::paths::normal;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::commands::Commands;
pub(crate) use self::commands::{for_unread_root, in_folder, in_turn};
pub use self::index::Packages;
pub(crate) use self::index::folders_around;
pub(crate) use self::reach::{Part, Reach, Uses};
use crate::View;
use crate::graph::Topology;
use crate::model::Uri;

/// The code that some files are in.
#[derive(Debug, Serialize, JsonSchema)]
pub struct TouchedCode {
    /// The packages that hold the files.
    pub packages: Vec<Uri>,
    /// The other packages that a change to those can break.
    pub dependents: Vec<Uri>,
    /// What tests them all.
    pub commands: Commands,
    /// The files that it was worked out from.
    #[serde(skip)]
    pub files: Vec<String>,
}

/// Whether the project has a contract map, which then decides what a change affects.
pub(crate) fn is_mapped(topology: &Topology) -> bool {
    topology.nodes().any(|node| node.is_work && node.is_code())
}

impl Packages {
    /// The code that `files` are in, which may be folders or globs too. None if they are in no package.
    pub fn touched_by(&self, view: &View, files: &[String]) -> Option<TouchedCode> {
        let own: BTreeSet<usize> = files.iter().flat_map(|file| self.touching(&normal(file))).collect();
        (!own.is_empty()).then(|| {
            let reach = Uses::declared(self, view.topology()).reach(own.iter().copied().map(Part::Code));
            let reached: BTreeSet<usize> = reach.packages().into_keys().collect();
            TouchedCode {
                dependents: view.topology().uris(reached.difference(&own).copied()),
                commands: self.commands_for(&reached),
                packages: view.topology().uris(own),
                files: files.to_vec(),
            }
        })
    }
}
