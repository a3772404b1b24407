//! Where beads keeps its files, and what its settings say.

use std::collections::HashMap;

use project_state_base::{JsonBounds, Result};
use serde::Deserialize;

use crate::ledger::Database;
use crate::model::{Class, Finding};
use crate::pattern::{Files, Pattern};
use crate::source::Source;
use crate::yaml::{Document, Node, Record};

const USUAL_FOLDER: &str = ".beads";
/// In a worktree, this holds the path of the real folder, from the project root.
const REDIRECT: &str = ".beads/redirect";

/// The `.beads` folder that is in use.
pub(super) struct Folder {
    path: String,
    /// The name that `metadata.json` gives the export.
    named_export: Option<String>,
}

#[derive(Deserialize)]
struct Metadata {
    jsonl_export: Option<String>,
}

impl Folder {
    pub(super) fn find<'a>(side_file: impl Fn(&str) -> Option<&'a Source>) -> Self {
        let redirect = side_file(REDIRECT).and_then(|file| file.input().text().ok()).unwrap_or_default();
        let target = redirect.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
        let path = target.map_or(USUAL_FOLDER, |it| it.trim_start_matches("./").trim_end_matches('/')).to_owned();
        let metadata = side_file(&format!("{path}/metadata.json"));
        let metadata = metadata.and_then(|file| file.input().json_object::<Metadata>(JsonBounds::FILE).ok());
        Self { path, named_export: metadata.and_then(|it| it.jsonl_export).filter(|name| !name.contains('/')) }
    }

    pub(super) fn side_files(&self) -> Vec<String> {
        vec![REDIRECT.into(), self.file("metadata.json"), self.config()]
    }

    pub(super) fn config(&self) -> String {
        self.file("config.yaml")
    }

    /// The paths that the export can have. The first that exists is read.
    pub(super) fn exports(&self) -> Vec<String> {
        let names = [Some("issues.jsonl"), self.named_export.as_deref(), Some("beads.jsonl")];
        names.into_iter().flatten().map(|name| self.file(name)).collect()
    }

    pub(super) fn database(&self) -> Database {
        let files = ["*.{db,db-wal}", "*dolt", "*dolt/**/*", "*dolt/**/.dolt/noms/*"];
        let why_missing = match self.path.as_str() {
            USUAL_FOLDER => "beads keeps its items in a database and has not exported them, so none can be read".into(),
            other => format!("{REDIRECT} leads to {other}, where beads has exported nothing"),
        };
        Database {
            files: files.iter().map(|glob| Pattern::under(&self.path, glob)).collect(),
            export: self.file("issues.jsonl"),
            why_missing,
            next_step: "run `bd export -o .beads/issues.jsonl`, and `bd config set export.auto true` to keep it current",
        }
    }

    fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.path)
    }
}

/// The folders that `bd` takes from the `main` checkout: all, unless the `worktree` has a redirect or a database of its own.
pub(super) fn shared(worktree: &dyn Files, main: &dyn Files) -> Vec<String> {
    let names_in = |files: &dyn Files| -> Vec<String> {
        files.list(USUAL_FOLDER).unwrap_or_default().into_iter().map(|entry| entry.name).collect()
    };
    let leads_to_data = |name: &String| name == "redirect" || name.ends_with("dolt") || name.ends_with(".db");
    let is_of_bd = |name: &String| leads_to_data(name) || name == "metadata.json" || name == "config.yaml";
    let (own, mains) = (names_in(worktree), names_in(main));
    // An export with nothing of `bd` beside it is a tracked file like any other, of which each branch has its own.
    let is_shared = if own.is_empty() { !mains.is_empty() } else { mains.iter().any(is_of_bd) };
    if !is_shared || own.iter().any(leads_to_data) {
        return Vec::new();
    }
    let redirect = main.peek(REDIRECT).map(|bytes| Source::new(REDIRECT, bytes));
    vec![USUAL_FOLDER.into(), Folder::find(|path| redirect.as_ref().filter(|_| path == REDIRECT)).path]
}

/// The category of each custom status, both in lower case, from `status.custom` in the config.
/// A config that does not parse is a finding, and defines none.
pub(super) fn custom_statuses(config: &Source, findings: &mut Vec<Finding>) -> HashMap<String, String> {
    let read = |root: Record<'_>| -> Result<Vec<String>> {
        let setting = root.node.get("status.custom").or_else(|| root.node.get("status")?.get("custom"));
        let values = setting.into_iter().flat_map(|setting| [setting].into_iter().chain(setting.children()));
        Ok(values.filter_map(Node::spelling).map(|list| list.to_lowercase()).collect())
    };
    let lists = Document::read(config, read).map(|(lists, _)| lists).unwrap_or_else(|error| {
        findings.push(Finding::of_error(Class::WrongShape, config.path(), &error, "so no custom status is known"));
        Vec::new()
    });
    let pairs = lists.iter().flat_map(|list| list.split(',')).filter_map(|status| status.split_once(':'));
    pairs.map(|(name, category)| (name.trim().to_owned(), category.trim().to_owned())).collect()
}
