//! Which of one project's files belong to which ledger format.

use project_state_base::{Code, Digest, Error, Place, Provenance, Result, SourceHash, limits};

use crate::choice::Choice;
use crate::ledger::{Database, Ledger, Role};
use crate::links::Links;
use crate::observations::ACTIVE_PATH;
use crate::pattern::{FolderEntry, Found, Pattern};
use crate::source::{Source, Sources, provenance};

/// A ledger with more files than this is one entry in the journal, even if it lists each elsewhere.
const MOST_FILES_JOURNALLED: usize = 32;

/// The paths that each format owns in one project.
pub struct Layout {
    pub(crate) parts: Vec<Part>,
    /// The formats that the project is not read with.
    pub(crate) unused: Vec<Part>,
    /// Whether `ledgers:` has left those out.
    pub is_chosen_by_settings: bool,
}

/// One format's paths.
pub struct Part {
    pub(crate) ledger: &'static dyn Ledger,
    pub(crate) files: Vec<Pattern>,
    pub(crate) links: Links,
    side_files: Vec<Pattern>,
    database: Option<Database>,
}

/// The hashes of a project's sources, as they are recorded.
#[derive(Debug, Clone)]
pub struct Inventory {
    /// What a projection of them depends on.
    pub provenance: Provenance,
    /// The same for the journal, where any ledger of many files is one entry.
    pub summary: Vec<SourceHash>,
    /// Whether there is any ledger. Observations do not count, since any tool can leave them.
    pub has_ledgers: bool,
    /// Whether there is any but decision records and manifests.
    pub has_plan: bool,
    /// Whether any is an export of a database, and so can be behind that.
    pub has_export: bool,
    has_enough: bool,
}

impl Inventory {
    /// One hash for the ledgers alone, which reporting a problem with them does not change.
    pub fn ledgers_digest(&self) -> Digest {
        provenance(self.summary.iter().filter(|source| source.path != ACTIVE_PATH).cloned()).digest()
    }

    /// Succeeds if these are enough for a projection.
    pub fn require_enough(&self) -> Result<()> {
        require_ledger(self.has_enough)
    }

    /// Succeeds if these have a plan, and so can say whether work may go on.
    pub fn require_plan(&self) -> Result<()> {
        require_ledger(self.has_plan)
    }
}

fn require_ledger(is_met: bool) -> Result<()> {
    if is_met {
        return Ok(());
    }
    let next_step = "keep a plan in one of those, list a Markdown file of boxes under `checklists:` in \
                         .project-state.yaml, or name the project's folder with --project-root";
    let missing = Error::new(Code::LedgerMissing, "the contract map does not exist", next_step);
    Err(missing.at(Place::file("progress/contract-map.yaml")))
}

impl Part {
    /// The store that its files are an export of.
    pub fn database(&self) -> Option<&Database> {
        self.database.as_ref()
    }

    /// The files that it declares things in.
    pub fn files(&self) -> &[Pattern] {
        &self.files
    }

    /// Whether the file at `path` is one that it declares things in.
    pub fn declares_in(&self, path: &str) -> bool {
        self.files.iter().any(|pattern| pattern.matches(path)) || self.links.has(path)
    }

    /// Whether the file at `path` is one of its side files, and no more than that.
    pub fn has_side_file(&self, path: &str) -> bool {
        self.side_files.iter().any(|side_file| side_file.as_str() == path) && !self.declares_in(path)
    }

    /// The one entry that stands for all of `files`, which are sorted.
    pub(crate) fn combined(&self, files: &[SourceHash]) -> SourceHash {
        // Each ecosystem has its own manifests, so the first pattern may be of one that the project does not use.
        let is_in_use =
            |pattern: &&Pattern| !self.ledger.has_links() || files.iter().any(|it| pattern.matches(&it.path));
        let path = self.files.iter().find(is_in_use).map_or(self.ledger.name(), Pattern::as_str).into();
        SourceHash { path, hash: Provenance { generated_by: String::new(), sources: files.to_vec() }.digest() }
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.files.iter().chain(&self.side_files).chain(&self.links.globs)
    }
}

impl Layout {
    pub(crate) fn new(ledgers: &[&'static dyn Ledger], side_files: &Sources) -> Self {
        let part = |ledger: &&'static dyn Ledger| Part {
            ledger: *ledger,
            files: ledger.files(side_files),
            links: Links::default(),
            side_files: ledger.side_files(side_files).iter().map(|path| Pattern::path(path)).collect(),
            database: ledger.database(side_files),
        };
        Self { parts: ledgers.iter().map(part).collect(), unused: Vec::new(), is_chosen_by_settings: false }
    }

    /// Searches for the files that declare things, but for those that [`Self::follow_links`] reads. `list` gives the names in a folder, by its path
    /// from the project root, and nothing if there is no such folder.
    pub fn find(&self, list: impl Fn(&str) -> Result<Vec<FolderEntry>>) -> Result<Found> {
        let mut found = Found::default();
        for part in &self.parts {
            if !part.ledger.has_links() {
                part.files.iter().try_for_each(|pattern| pattern.find(&list, &mut found))?;
            }
            let side_folders = part.side_files.iter().filter_map(|path| path.as_str().rsplit_once('/'));
            found.folders.extend(side_folders.map(|(folder, _)| folder.to_owned()));
        }
        Ok(found)
    }

    /// Reads all files of the formats whose files name each other. `read` gives the file at a path, if there is one;
    /// it is told whether the content is needed. `list` is as for [`Self::find`].
    pub fn follow_links(
        &mut self,
        list: impl Fn(&str) -> Result<Vec<FolderEntry>>,
        read: impl Fn(&str, bool) -> Option<Source>,
    ) -> Vec<Source> {
        let linking = self.parts.iter_mut().filter(|part| part.ledger.has_links());
        linking.flat_map(|part| part.links.follow(part.ledger, &part.files, &list, &read)).collect()
    }

    /// The folders in which [`Self::follow_links`] looked, some more than once.
    pub fn linked_folders(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().flat_map(|part| part.links.folders())
    }

    /// Each format's paths, in order of precedence.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The format that reads the file at `path`.
    pub fn ledger_of(&self, path: &str) -> Option<&'static dyn Ledger> {
        self.parts.iter().find(|part| part.declares_in(path)).map(|part| part.ledger)
    }

    /// Whether a change to the file at `path` can change the projection.
    pub fn is_source(&self, path: &str) -> bool {
        path == ACTIVE_PATH
            || Choice::FILES.contains(&path)
            || self.patterns().any(|pattern| pattern.matches(path))
            || self.parts.iter().any(|part| part.links.has(path))
    }

    /// Whether a folder at `path` could hold a ledger, at any depth.
    pub fn can_hold_ledgers(&self, path: &str) -> bool {
        self.patterns().any(|pattern| pattern.passes_through(path))
            || self.parts.iter().any(|it| it.links.has_any_in(path))
    }

    /// The files that would be read if the project's other ledgers were finished or gone. One that appears or changes
    /// can alter what is chosen.
    pub fn standby_patterns(&self) -> impl Iterator<Item = &Pattern> {
        let may_be_chosen =
            |part: &&Part| !self.is_chosen_by_settings && matches!(part.ledger.role(), Role::Plan | Role::Checklist);
        self.unused.iter().filter(may_be_chosen).flat_map(|part| &part.files)
    }

    /// Whether a change to the file or folder at `path` can bring in a plan that is not read now.
    pub fn can_bring_in_a_plan(&self, path: &str) -> bool {
        self.standby_patterns().any(|pattern| pattern.matches(path) || pattern.passes_through(path))
    }

    /// Whether the file at `path` is only a finding if it cannot be read.
    pub fn tolerates_fault_in(&self, path: &str) -> bool {
        self.ledger_of(path).is_some_and(|ledger| ledger.role() != Role::Primary)
    }

    /// The limit on the size of the file at `path`.
    pub fn most_bytes(&self, path: &str) -> u64 {
        match self.ledger_of(path) {
            Some(ledger) => ledger.most_bytes(),
            None if path == ACTIVE_PATH => limits::OBSERVATION_BYTES,
            None => limits::FILE_BYTES,
        }
    }

    /// Groups the hashes of the files that were found. A side file counts only beside its ledger.
    pub fn inventory(&self, hashes: impl IntoIterator<Item = SourceHash>) -> Inventory {
        let mut hashes = provenance(hashes).sources;
        hashes.dedup_by(|a, b| a.path == b.path);
        let mut listed = Vec::from_iter(hashes.iter().find(|file| file.path == ACTIVE_PATH).cloned());
        let mut summary = listed.clone();
        let mut has_ledgers = false;
        let mut has_plan = false;
        let mut has_export = false;
        let mut has_enough = false;
        for part in &self.parts {
            let mut files = Vec::from_iter(hashes.iter().filter(|file| part.declares_in(&file.path)).cloned());
            if files.is_empty() {
                continue;
            }
            has_ledgers = true;
            has_plan |= part.ledger.role() != Role::Descriptive;
            has_export |= part.database.is_some();
            has_enough |= part.ledger.is_enough();
            files.extend(hashes.iter().filter(|file| part.has_side_file(&file.path)).cloned());
            let entries = if part.ledger.lists_each_file() { files } else { vec![part.combined(&files)] };
            if entries.len() > MOST_FILES_JOURNALLED {
                summary.push(part.combined(&entries));
            } else {
                summary.extend_from_slice(&entries);
            }
            listed.extend(entries);
        }
        summary.sort();
        Inventory { provenance: provenance(listed), summary, has_ledgers, has_plan, has_export, has_enough }
    }

    fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.parts.iter().flat_map(Part::patterns)
    }
}
