//! The settings that say which ledgers a project is read with.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::paths;
use crate::source::Sources;
use crate::yaml::from_yaml;

/// `ledgers:` and `checklists:` of the settings file.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct Choice {
    /// The kinds of plan and other ledgers to read [default: those that are found]
    ledgers: Option<Names>,
    /// Markdown files to read as plans, by path or glob
    checklists: Option<Names>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a list of names, as in `[a, b]`")]
enum Names {
    List(Vec<String>),
    /// The names in one string, with commas between them.
    Line(String),
}

impl Names {
    fn each(&self) -> Vec<&str> {
        match self {
            Self::List(names) => names.iter().map(|name| name.trim()).collect(),
            Self::Line(names) => names.split(',').map(str::trim).collect(),
        }
    }
}

/// Whether two names differ only in case and separators: `spec-kit` and `Task Master` are `speckit` and `taskmaster`.
pub(crate) fn is_same_name(a: &str, b: &str) -> bool {
    normalised_name(a) == normalised_name(b)
}

/// `name` in lower case, without spaces, hyphens or underscores.
pub(crate) fn normalised_name(name: &str) -> String {
    name.to_lowercase().replace(['-', '_', ' '], "")
}

impl Choice {
    /// The settings file's two spellings, the one that wins first.
    pub const FILES: [&str; 2] = [".project-state.yaml", ".project-state.yml"];

    /// A file that does not parse chooses nothing here; opening the project has refused it.
    pub(crate) fn of(side_files: &Sources) -> Self {
        let file = Self::FILES.iter().find_map(|path| side_files.get(path));
        file.and_then(|file| from_yaml::<Option<Self>>(file).ok()?).unwrap_or_default()
    }

    /// The names under `ledgers:`, if there is such a key.
    pub(crate) fn ledgers(&self) -> Option<Vec<&str>> {
        self.ledgers.as_ref().map(Names::each)
    }

    pub(crate) fn checklists(&self) -> Vec<String> {
        self.checklists.iter().flat_map(Names::each).filter_map(paths::inside).collect()
    }

    /// The first fault in these settings and its next step, given the `known` names of ledgers.
    pub fn fault(&self, known: &[&str]) -> Option<(String, String)> {
        let is_unknown = |name: &&str| !known.iter().any(|known| is_same_name(known, name));
        let unknown = self.ledgers().into_iter().flatten().find(is_unknown).map(|name| {
            (
                format!("`ledgers` names `{name}`, which is no kind of ledger"),
                format!("choose among {}", known.join(", ")),
            )
        });
        let outside = self.checklists.iter().flat_map(Names::each).find(|path| paths::inside(path).is_none());
        unknown.or(outside.map(|path| {
            (format!("`checklists` names `{path}`, which is not in the project"), "give its path from the root".into())
        }))
    }
}
