//! One thing that a file names.

use std::collections::BTreeSet;

use crate::model::Ecosystem;

/// What starts a placeholder or a glob.
const OPEN_MARKS: [char; 6] = ['*', '$', '{', '%', '<', '['];

/// One thing that a file names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    /// A module as it is imported, such as `@sea/fares/tax` or `fares.tax`, or a program that is run.
    Module(Ecosystem, String),
    /// The name of a JavaScript module with a scope, where it is not imported. It may be loaded later, or be a key.
    Scoped(String),
    /// A file or folder, from the folder of the file that names it. The ending may be missing.
    Import(String),
    /// What may be a file or folder, from any folder around the file that names it.
    Path(String),
    /// A folder in which it names anything, as a glob or a placeholder does. It starts where a [`Self::Path`] does.
    AnyIn(String),
    /// A folder above a file that lists folders, from that file's own.
    Listed(String),
    /// A word in a file that starts processes.
    Program(String),
    /// Every file with this ending.
    AnyWithEnding(String),
    /// The value of a setting, which may give a path another name for imports. Both can have a `*`.
    Setting {
        /// The other name.
        key: String,
        /// The path, or a module.
        value: String,
    },
    /// The name of a package that a manifest asks for.
    Dependency(String),
    /// The folder of one, from the manifest's.
    DependencyIn(String),
}

/// All that one file names.
#[derive(Debug, Default)]
pub struct Mentions {
    /// What the file needs, or of a manifest, what the package is built from.
    pub for_code: BTreeSet<Mention>,
    /// What a manifest names for the package's tests and tools.
    pub for_tests: BTreeSet<Mention>,
    /// The name that a manifest gives its package.
    pub name: Option<String>,
    /// The programs that a manifest installs.
    pub programs: Vec<String>,
    /// Whether a manifest's package can have tests.
    pub may_have_tests: bool,
}

impl Mention {
    /// `text` as a path, as far as it is spelled out. A placeholder at its start is taken for a folder around the file.
    pub fn path(text: &str) -> Option<Self> {
        let is_open = |part: &&str| part.contains(OPEN_MARKS);
        let text = text.split('?').next().filter(|text| !text.contains("://"))?;
        let mut parts = text.split('/').filter(|part| !matches!(*part, "" | ".")).skip_while(is_open).peekable();
        let fixed: Vec<&str> = std::iter::from_fn(|| parts.next_if(|part| !is_open(part))).collect();
        if fixed.is_empty() {
            return text.rsplit_once("*.").map(|(_, ending)| Self::AnyWithEnding(ending.into()));
        }
        Some(if parts.next().is_some() { Self::AnyIn(fixed.join("/")) } else { Self::Path(fixed.join("/")) })
    }

    /// `text` as a path from the folder of the file that has it.
    pub(super) fn import(text: &str) -> Option<Self> {
        let file = text.split('?').next().filter(|file| !file.contains(['*', '$', '{']));
        file.map(|file| Self::Import(file.into())).or_else(|| Self::path(text))
    }

    /// The paths among the words of a command.
    pub(super) fn paths_in(command: &str) -> impl Iterator<Item = Self> {
        words(command).filter(|word| word.contains(['/', '.'])).filter_map(Self::path)
    }
}

/// The words of a command, or of a file whose syntax is not known.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || "\"'`=,;:&|()<>".contains(letter))
        .filter(|word| !word.is_empty())
}
