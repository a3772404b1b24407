//! Sets a repository up for Claude Code and for agents that read `AGENTS.md`.
//!
//! The files are the user's. Each has a pure function from its text to its text with, or without,
//! our part; all are worked out before any is written.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod claude;
mod health;
mod instructions;

use std::path::Path;

use project_state_base::{Code, Error, Place, Result};
use project_state_storage::disk;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::health::examine;

/// What to do.
#[derive(Debug, Clone, Copy, Default)]
pub struct Init {
    /// Take our parts out, instead of putting them in.
    pub uninstall: bool,
    /// Also write a first contract map and ledger, if the project has no ledger.
    pub starter: bool,
    /// Write nothing.
    pub dry_run: bool,
}

/// What was done, or would be.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Installation {
    /// Whether nothing was written.
    pub dry_run: bool,
    /// The files that change. Empty if all is as it should be.
    pub changes: Vec<FileChange>,
    /// What was left as it is, and why.
    pub remarks: Vec<String>,
}

/// One file that changes.
#[derive(Debug, Serialize, JsonSchema)]
pub struct FileChange {
    /// Its path from the project root.
    pub path: &'static str,
    /// `create`, `update` or `remove`.
    pub action: &'static str,
    /// The change as a unified diff.
    pub diff: String,
    #[serde(skip)]
    text: Option<String>,
}

/// A file's text, or None if there is no such file.
type Text = Option<String>;

/// One file that we have a part in.
struct Part {
    path: &'static str,
    with_ours: fn(&File<'_>, &mut Vec<String>) -> Result<Text>,
    without_ours: fn(&File<'_>, &mut Vec<String>) -> Result<Text>,
}

struct File<'a> {
    path: &'static str,
    text: Option<&'a str>,
}

const PARTS: [Part; 4] = [claude::SERVER, claude::HOOKS, instructions::SKILL, instructions::AGENTS];
const STARTER: [(&str, &str); 2] = [
    ("progress/contract-map.yaml", include_str!("../files/contract-map.yaml")),
    ("progress/integration-ledger.md", include_str!("../files/integration-ledger.md")),
];

impl Init {
    /// Carries it out in the project at `root`, which `has_ledgers` or not.
    pub fn run(self, root: &Path, has_ledgers: bool) -> Result<Installation> {
        self.run_with_starter(root, has_ledgers, None)
    }

    /// The same, with `own_map` as the starter in place of the placeholders.
    pub fn run_with_starter(self, root: &Path, has_ledgers: bool, own_map: Option<String>) -> Result<Installation> {
        let (mut changes, mut remarks) = (Vec::new(), Vec::new());
        for part in PARTS {
            let before = read(root, part.path)?;
            let edit = if self.uninstall { part.without_ours } else { part.with_ours };
            let after = edit(&File { path: part.path, text: before.as_deref() }, &mut remarks)?;
            changes.extend(FileChange::between(part.path, before, after));
        }
        if self.starter && has_ledgers {
            remarks.push("the project has ledgers, so no starter is written".into());
        } else if self.starter && own_map.is_some() {
            changes.extend(FileChange::between(STARTER[0].0, None, own_map));
            remarks.push(
                "the map is made from the packages; `affected` now follows it, and no longer the manifests".into(),
            );
        } else if self.starter {
            changes.extend(
                STARTER.into_iter().filter_map(|(path, text)| FileChange::between(path, None, Some(text.into()))),
            );
        }
        let target = |change: &FileChange| disk::UserFile::at(root, change.path);
        let targets = changes.iter().map(target).collect::<Result<Vec<_>>>()?;
        for (change, file) in changes.iter().zip(targets).filter(|_| !self.dry_run) {
            change.text.as_ref().map_or_else(|| file.remove(), |text| file.write(text.as_bytes()))?;
        }
        Ok(Installation { dry_run: self.dry_run, changes, remarks })
    }
}

impl FileChange {
    fn between(path: &'static str, before: Text, after: Text) -> Option<Self> {
        let action = match (&before, &after) {
            _ if before == after => return None,
            (None, _) => "create",
            (_, None) => "remove",
            _ => "update",
        };
        let diff =
            similar::TextDiff::from_lines(before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
        Some(Self { path, action, diff: diff.unified_diff().header(path, path).to_string(), text: after })
    }
}

fn read(root: &Path, path: &str) -> Result<Text> {
    let bytes = disk::read(&root.join(path)).map_err(|cause| unusable(path, format!("cannot read it: {cause}")))?;
    bytes.map(String::from_utf8).transpose().map_err(|_| unusable(path, "it is not UTF-8 text"))
}

fn unusable(path: &str, cause: impl Into<String>) -> Error {
    Error::new(Code::InputInvalid, cause, "correct the file, then run the command again; nothing was changed")
        .at(Place::file(path))
}
