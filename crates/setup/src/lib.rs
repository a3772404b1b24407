//! Sets a repository up for the clients that run coding agents.
//!
//! The files are the user's. Each of our parts has a pure function from a file's text to its text with,
//! or without, that part; all are worked out before any file is written.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod blocks;
mod clients;
mod health;
mod hooks;
mod instructions;
mod json_file;
mod part;
mod server;

use std::path::Path;

use project_state_base::Result;
use project_state_storage::disk;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::clients::Client;
pub use self::health::examine;
use self::part::{File, Part, Text};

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

const STARTER: [(&str, &str); 2] = [
    ("progress/contract-map.yaml", include_str!("../files/contract-map.yaml")),
    ("progress/integration-ledger.md", include_str!("../files/integration-ledger.md")),
];

impl Init {
    /// Carries it out for the `named` clients in the project at `root`. With none, it sets up Claude Code, or
    /// uninstalls from all. `own_map` is the starter in place of the placeholders.
    pub fn run(
        self,
        named: &[Client],
        root: &Path,
        has_ledgers: bool,
        own_map: Option<String>,
    ) -> Result<Installation> {
        let (chosen, others): (Vec<_>, Vec<_>) = Client::all().partition(|client| match named {
            [] => *client == Client::DEFAULT || (self.uninstall && client.is_set_up_in(root)),
            named => named.contains(client),
        });
        let mut parts = Vec::new();
        for client in &chosen {
            parts.extend(client.parts(root));
            parts.extend(client.setting().filter(|_| !self.uninstall || client.is_set_up_by_init(root)));
        }
        // All clients read it, so it goes with the last of them.
        if !self.uninstall || !others.iter().any(|client| client.is_set_up_in(root)) {
            parts.push(&instructions::Section);
        }
        let mut remarks = Vec::new();
        let mut changes = self.changes(parts, root, &mut remarks)?;
        if !self.uninstall {
            let newly_set_up = chosen.iter().filter(|client| !client.is_set_up_in(root));
            remarks.extend(newly_set_up.filter_map(|client| client.last_step()).map(String::from));
            remarks.extend(named.is_empty().then(|| suggestion(others, root)).flatten());
        }
        if self.starter {
            changes.extend(starter(has_ledgers, own_map, &mut remarks));
        }
        let target = |change: &FileChange| disk::UserFile::at(root, change.path);
        let targets = changes.iter().map(target).collect::<Result<Vec<_>>>()?;
        for (change, file) in changes.iter().zip(targets).filter(|_| !self.dry_run) {
            match &change.text {
                Some(text) => file.write(text.as_bytes())?,
                None => file.remove()?,
            }
        }
        Ok(Installation { dry_run: self.dry_run, changes, remarks })
    }

    /// A file that has several names is changed once, with the parts of all of them.
    fn changes(self, mut parts: Vec<&dyn Part>, root: &Path, remarks: &mut Vec<String>) -> Result<Vec<FileChange>> {
        let mut changes = Vec::new();
        while let Some(path) = parts.first().map(|first| first.path(root)) {
            let before = part::read(root, path)?;
            let mut parts_of_file = parts.extract_if(.., |other| part::is_same_file(root, other.path(root), path));
            let after = parts_of_file.try_fold(before.clone(), |text, part| {
                let file = File { root, path, text: text.as_deref() };
                if self.uninstall { part.without_ours(&file, remarks) } else { part.with_ours(&file, remarks) }
            })?;
            let blank = || String::from(if path.contains(".json") { "{}\n" } else { "" });
            let after = after.or_else(|| (before.is_some() && clients::is_linked(root, path)).then(blank));
            changes.extend(FileChange::between(path, before, after));
        }
        remarks.dedup();
        Ok(changes)
    }
}

/// The files that `--starter` creates.
fn starter(has_ledgers: bool, own_map: Option<String>, remarks: &mut Vec<String>) -> Vec<FileChange> {
    if has_ledgers {
        remarks.push("the project has ledgers, so no starter is written".into());
        return Vec::new();
    }
    if own_map.is_some() {
        remarks
            .push("the map is made from the packages; `affected` now follows it, and no longer the manifests".into());
        return Vec::from_iter(FileChange::between(STARTER[0].0, None, own_map));
    }
    STARTER.into_iter().filter_map(|(path, text)| FileChange::between(path, None, Some(text.into()))).collect()
}

/// Names those of `clients` that the project seems to use, and is not set up for.
fn suggestion(mut clients: Vec<Client>, root: &Path) -> Option<String> {
    clients.retain(|client| client.has_files_in(root) && !client.is_set_up_in(root));
    let command = clients::init_command(&clients);
    (!clients.is_empty()).then(|| format!("the project has other clients' files too; {command} sets those up"))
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
