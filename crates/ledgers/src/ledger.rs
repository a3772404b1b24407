//! The trait that every ledger format implements.

use std::cell::RefCell;
use std::time::Duration;

use project_state_base::{Digest, Input, Result, limits};

use crate::declarations::Declarations;
use crate::model::{Entity, Kind, Uri};
use crate::pattern::{Files, Pattern};
use crate::source::{Source, Sources};

/// One format. Finding the project's root, reading, hashing, `watch`, the hooks, the limits and the
/// cache all work from these answers alone.
pub trait Ledger: Sync {
    /// Its name, in lower-case letters.
    fn name(&self) -> &'static str;

    /// What the setting `ledgers` calls it. Formats that only make sense together share one name.
    fn setting_name(&self) -> &'static str {
        self.name()
    }

    /// When it is read without being named in that setting.
    fn role(&self) -> Role {
        Role::Primary
    }

    /// The paths of the files that declare nothing but change how the others are found or read,
    /// such as a tool's config. One may lead to another, so this is asked again with those that were `found`.
    fn side_files(&self, _found: &Sources) -> Vec<String> {
        Vec::new()
    }

    /// The files that declare things. `side_files` holds those of [`Self::side_files`] that exist.
    fn files(&self, side_files: &Sources) -> Vec<Pattern>;

    /// More of its files, which `file` names, as a workspace names its members. Those may name more again.
    /// This is asked only where the format is read, and for every answer.
    fn linked_files(&self, _file: &Source) -> Vec<Pattern> {
        Vec::new()
    }

    /// Whether it has [`Self::linked_files`].
    fn has_links(&self) -> bool {
        false
    }

    /// False for a linked file that counts only by being there, such as a lockfile, which is then not read.
    fn needs_content(&self, _path: &str) -> bool {
        true
    }

    /// Whether a project needs no other ledger.
    fn is_enough(&self) -> bool;

    /// Whether to point users to it where it is missing or not read.
    fn is_suggested(&self) -> bool {
        true
    }

    /// Whether `file` may have work that is not finished, or else lets the plans beside it be read. This is asked
    /// for every answer where there is such a plan, so it is a glance and no full parse.
    fn has_open_work(&self, _file: Input<'_>) -> bool {
        true
    }

    /// Whether `file` is a plan at all, in a [`Role::Checklist`] format that the settings do not ask for.
    fn is_plan(&self, _file: Input<'_>) -> bool {
        true
    }

    /// The files that could be its plans, but are read only if the settings list them. The likeliest comes first.
    fn candidates(&self, _files: &dyn Files) -> Vec<String> {
        Vec::new()
    }

    /// The side files that its tool keeps out of git. A linked worktree or a commit that lacks one has the main checkout's.
    fn ignored_files(&self) -> &'static [&'static str] {
        &[]
    }

    /// The folders that its tool takes from the `main` checkout when it is run in the linked `worktree`.
    fn shared_folders(&self, _worktree: &dyn Files, _main: &dyn Files) -> Vec<String> {
        Vec::new()
    }

    /// What else is worth reading for `item`, which may be another format's. This is asked only for a work order.
    fn documents(&self, _item: &Entity, _files: &dyn Files) -> Vec<String> {
        Vec::new()
    }

    /// Whether its entities of this kind are offered as work.
    fn is_work(&self, kind: Kind) -> bool;

    /// Adds what `file` declares. In a [`Role::Primary`] format an error refuses the whole project, so a
    /// fault that leaves the rest readable is a finding instead. In any other it leaves out only this file.
    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()>;

    /// Works out what depends on all its files together, from what they declare. This is never cached.
    fn settle(&self, _sources: &Sources, _declarations: &mut Declarations) {}

    /// The file whose being there closes the item of the file at `path`, if that has no mark of its own.
    fn closing_file(&self, _path: &str) -> Option<String> {
        None
    }

    /// How to close `item`; none if the format has no way. `file` declares it, or else is its
    /// [`Self::closing_file`], which is empty if it does not exist.
    fn close(&self, _file: &Source, _item: &Entity, _context: &Context<'_>) -> Result<Option<Closing>> {
        Ok(None)
    }

    /// The path of the lock that the format's own tool takes to write `item`, and the age
    /// at which it takes that lock for abandoned.
    fn lock(&self, _item: &Entity) -> Option<(String, Duration)> {
        None
    }

    /// Where the tool keeps its real data, if the ledger is only an export of that.
    fn database(&self, _side_files: &Sources) -> Option<Database> {
        None
    }

    /// The limit on the size of each of its files.
    fn most_bytes(&self) -> u64 {
        limits::FILE_BYTES
    }

    /// Whether `generated_from` has an entry for each file. Otherwise all share one, whose path is
    /// the first pattern, so that thousands of files add nothing to a projection's header.
    fn lists_each_file(&self) -> bool {
        false
    }

    /// The paths, the usual one first, of which one must exist for this format to declare `uri`.
    fn files_for(&self, _uri: &Uri) -> Vec<String> {
        Vec::new()
    }
}

/// When a format is read in a project whose settings have no `ledgers`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Always. Its files also mark a project's root.
    Primary,
    /// Where there is no contract map, and no tracker with open work.
    Plan,
    /// Where the settings list its files; or like a plan, where there is no other.
    Checklist,
    /// Where there is no contract map. It declares no work.
    Descriptive,
}

/// A tool's own store, which its ledger can be missing from or behind.
#[derive(Debug)]
pub struct Database {
    /// Its files. The newest of them tells when it was last written.
    pub files: Vec<Pattern>,
    /// The usual path of the export.
    pub export: String,
    /// Why there is no export, where the tool is in use and there is none.
    pub why_missing: String,
    /// How to write the export.
    pub next_step: &'static str,
}

/// What it takes to close an item.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Closing {
    /// Replace the file's content with this.
    Edit(Vec<u8>),
    /// Nothing: the file has it as closed.
    AlreadyClosed,
    /// The file has another writer. This says what to ask of it.
    NextStep(String),
    /// Only its own tool may, with this command.
    Run(String),
}

/// The project's other files, for a reader that depends on them.
///
/// Each look is remembered, so that a file's cached parse is dropped when what it looked at changes.
pub struct Context<'a> {
    sources: &'a Sources,
    consulted: RefCell<Vec<Consulted>>,
}

/// A path, and the hash of the file there if there was one.
pub(crate) type Consulted = (String, Option<Digest>);

impl<'a> Context<'a> {
    pub(crate) fn new(sources: &'a Sources) -> Self {
        Self { sources, consulted: RefCell::default() }
    }

    /// The ledger or side file at `path`.
    pub fn file(&self, path: &str) -> Option<&'a Source> {
        let file = self.sources.get(path);
        self.consulted.borrow_mut().push((path.into(), file.map(Source::digest)));
        file
    }

    pub(crate) fn into_consulted(self) -> Vec<Consulted> {
        self.consulted.into_inner()
    }
}
