//! The plan as a commit has it, such as the trunk's tip.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::{Bound, Range};

use project_state_base::{Digest, Error, Result, limits};
use project_state_git::{Blob, Commit, Git, Snapshot};
use project_state_ledgers::model::Status;
use project_state_ledgers::{Files, FolderEntry, GENERATED_BY, Source, Sources};
use project_state_projector::{Draft, Index, View};
use project_state_storage::cache::CacheKind;
use project_state_storage::seal::Excerpts;

use crate::checkout::Tree;
use crate::ledger_files::LedgerFiles;
use crate::project::Project;
use crate::settings::{self, Settings};

/// Enough for the trunk's tip, where a checkout left it, and those of a moment ago.
const PLANS: CacheKind = CacheKind { name: "plan", capacity: 4 };
const CLOSED: CacheKind = CacheKind { name: "closed", capacity: 32 };

/// The names, titles, states and edges of the plan in `commit`, without its texts. None if it has no plan.
pub fn plan_in(project: &Project, git: &Git, commit: &Commit) -> Result<Option<View>> {
    let checkout = project.checkout();
    let ignored: Sources = project.catalog.ignored_files().filter_map(|path| checkout.read(path).ok()?).collect();
    let hashes: String = ignored.iter().map(|file| file.hash().hash.to_string()).collect();
    let origin = Digest::of_pieces([GENERATED_BY, commit.as_str(), &hashes]);
    let read = || index_of(project, Committed { git, files: git.files_in(commit)?, ignored });
    let index = cached(project, PLANS, origin, read)?;
    Ok(index.map(|index| View::new(origin, index, NoTexts)))
}

/// The URI and the title of each item that is closed in one `version` of the ledger at `path`.
pub fn closed_in(project: &Project, git: &Git, path: &str, version: &Blob) -> Result<Vec<(String, Option<String>)>> {
    cached(project, CLOSED, Digest::of_pieces([GENERATED_BY, path, version.as_str()]), || {
        let files = project.ledger_files();
        let bytes = git.read_blobs(&[version], files.layout.most_bytes(path))?.remove(version).unwrap_or_default();
        // A version that was committed broken closed nothing.
        let declared = files.layout.parse_among(&Source::new(path, bytes), &files.side_files).unwrap_or_default();
        let closed = declared
            .entities
            .into_iter()
            .filter(|it| it.progress.as_ref().is_some_and(|it| it.status == Status::Verified));
        Ok(closed.map(|it| (it.entity.uri.to_string(), it.entity.title)).collect())
    })
}

/// The settings as `commit` has them.
pub fn settings_in(project: &Project, git: &Git, commit: &Commit) -> Result<Settings> {
    let read = |path| Ok(git.file(&Snapshot::Commit(commit.clone()), path)?.map(|bytes| Source::new(path, bytes)));
    let (path, file) = match read(settings::FILE) {
        Ok(None) => (settings::OTHER_SPELLING, read(settings::OTHER_SPELLING)),
        file => (settings::FILE, file),
    };
    Ok(Settings::parse(path, file, &project.catalog)?.0)
}

fn cached<T: serde::Serialize + serde::de::DeserializeOwned>(
    project: &Project,
    kind: CacheKind,
    origin: Digest,
    make: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let cache = project.runs.cache();
    let known = cache.as_ref().and_then(|cache| cache.get(kind, origin));
    known.map_or_else(|| make().inspect(|made| cache.iter().for_each(|cache| cache.put(kind, origin, made))), Ok)
}

fn index_of(project: &Project, tree: Committed<'_>) -> Result<Option<Index>> {
    let catalog = project.catalog.of_plans();
    let files = LedgerFiles::locate(tree, &catalog);
    let paths = files.find()?.files;
    let most_bytes = paths.iter().map(|path| files.layout.most_bytes(path)).max().unwrap_or_default();
    let declaring = files.tree.read_all(&Vec::from_iter(paths.iter().map(String::as_str)), most_bytes)?;
    let sources: Sources = declaring.into_iter().chain(files.side_files).chain(files.linked).collect();
    if files.layout.inventory(sources.iter().map(Source::hash)).require_enough().is_err() {
        return Ok(None);
    }
    let projection = Draft::link(files.layout.parse(&sources, &())?, &catalog)?.with_observations(None);
    Ok(Some(Index::without_texts(&projection)))
}

struct Committed<'a> {
    git: &'a Git,
    files: BTreeMap<String, Blob>,
    /// The checkout's side files of a kind that git ignores. They can say where the committed plan is.
    ignored: Sources,
}

impl Committed<'_> {
    fn read_all(&self, paths: &[&str], most_bytes: u64) -> Result<Vec<Source>> {
        let wanted = Vec::from_iter(paths.iter().filter_map(|path| Some((*path, self.files.get(*path)?))));
        let contents = self.git.read_blobs(&Vec::from_iter(wanted.iter().map(|(_, blob)| *blob)), most_bytes)?;
        let source = |(path, blob): (&str, &Blob)| match contents.get(blob) {
            Some(bytes) => Source::new(path, bytes.clone()),
            None => Source::unreadable(path, "it is too large, or this clone lacks it".to_owned()),
        };
        Ok(wanted.into_iter().map(source).collect())
    }
}

impl Files for Committed<'_> {
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let prefix =
            if matches!(folder, "" | ".") { String::new() } else { format!("{}/", folder.trim_end_matches('/')) };
        let from_here = self.files.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded));
        let names = from_here.map_while(|(path, _)| path.strip_prefix(&prefix));
        let names =
            BTreeMap::from_iter(names.map(|it| it.split_once('/').map_or((it, false), |(name, _)| (name, true))));
        Ok(names.into_iter().map(|(name, is_folder)| FolderEntry { name: name.into(), is_folder }).collect())
    }

    fn peek(&self, path: &str) -> Option<Vec<u8>> {
        let blob = self.files.get(path)?;
        self.git.read_blobs(&[blob], limits::FILE_BYTES).ok()?.remove(blob)
    }
}

impl Tree for Committed<'_> {
    fn read(&self, path: &str) -> Result<Option<Source>> {
        Ok(self.read_all(&[path], limits::FILE_BYTES)?.pop().or_else(|| self.ignored.get(path).cloned()))
    }

    fn read_linked(&self, path: &str, _: bool) -> Option<Source> {
        self.read(path).unwrap_or_else(|cause| Some(Source::unreadable(path, cause.to_string())))
    }
}

struct NoTexts;

impl Excerpts for NoTexts {
    fn excerpt(&self, _: &str, _: Option<Range<usize>>) -> Result<Cow<'_, [u8]>> {
        Err(Error::internal("the texts of a committed plan are not kept"))
    }
}
