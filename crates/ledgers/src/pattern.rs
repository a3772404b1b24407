//! Patterns of paths from the project root, and the search for the files that they match.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use globset::{Glob, GlobMatcher};
use project_state_base::Result;

use crate::paths::{GLOB_MARKS, join};

/// A glob such as `specs/*/tasks.md` or `plans/**/*.{md,txt}`.
///
/// It is matched one folder at a time, so a search lists only the folders that can hold a match.
#[derive(Debug)]
pub struct Pattern {
    text: String,
    segments: Vec<Segment>,
    is_in_source_tree: bool,
    /// Whether a `**` stands for a folder, given its path. Without this it stands for any.
    enters: Option<fn(&str) -> bool>,
}

/// What package managers and compilers fill with thousands of folders.
const BUILT: [&str; 2] = ["node_modules", "target"];

#[derive(Debug)]
enum Segment {
    Name(String),
    /// A `*` and then this plain text, which is most globs and needs no matcher.
    Ending(String),
    /// Compiled on first use, since most projects lack most formats' folders.
    Glob(String, OnceLock<Option<GlobMatcher>>),
    /// `**`
    AnyFolders,
}

/// One name in a folder.
#[derive(Debug)]
pub struct FolderEntry {
    /// The name.
    pub name: String,
    /// Whether it is a folder, and not a link to one.
    pub is_folder: bool,
}

/// A project's files, by their paths from its root.
pub trait Files {
    /// The entries of `folder`; none if there is no such folder.
    fn list(&self, folder: &str) -> Result<Vec<FolderEntry>>;

    /// The content of the file at `path`, if there is one that can be read. It is not hashed.
    fn peek(&self, path: &str) -> Option<Vec<u8>>;
}

/// What a search found, by paths from the project root.
#[derive(Debug, Default)]
pub struct Found {
    /// The files that match.
    pub files: BTreeSet<String>,
    /// The folders that were listed, or would have been if they existed.
    pub folders: BTreeSet<String>,
}

impl Segment {
    fn accepts(&self, name: &str) -> bool {
        match self {
            Self::Name(own) => own == name,
            // Editors keep their locks and swap files under hidden names.
            _ if name.starts_with('.') && !matches!(self, Self::Glob(glob, _) if glob.starts_with('.')) => false,
            Self::AnyFolders => true,
            Self::Ending(ending) => name.ends_with(ending),
            Self::Glob(glob, matcher) => {
                let compile = || Glob::new(glob).ok().map(|glob| glob.compile_matcher());
                matcher.get_or_init(compile).as_ref().is_some_and(|matcher| matcher.is_match(name))
            }
        }
    }
}

impl Pattern {
    /// The files that `glob` matches. A hidden name is matched only by a part that starts with its dot.
    pub fn glob(glob: &str) -> Self {
        let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.');
        let segment = |part: &str| match part.strip_prefix('*') {
            Some("*") => Segment::AnyFolders,
            Some(ending) if is_plain(ending) => Segment::Ending(ending.into()),
            _ if part.contains(GLOB_MARKS) => Segment::Glob(part.into(), OnceLock::new()),
            _ => Segment::Name(part.into()),
        };
        Self::of(glob.into(), glob.split('/').map(segment).collect())
    }

    fn of(text: String, segments: Vec<Segment>) -> Self {
        Self { text, segments, is_in_source_tree: false, enters: None }
    }

    /// The one file at `path`, whatever characters that has.
    pub fn path(path: &str) -> Self {
        Self::of(path.into(), path.split('/').map(|name| Segment::Name(name.into())).collect())
    }

    /// The files that `glob` matches in the one folder at `path`.
    pub fn under(path: &str, glob: &str) -> Self {
        let segments = Self::path(path).segments.into_iter().chain(Self::glob(glob).segments).collect();
        Self::of(join(path, glob), segments)
    }

    /// The same, but its `**` stands only for the folders whose paths `enters` accepts.
    pub(crate) fn entering(self, enters: fn(&str) -> bool) -> Self {
        Self { enters: Some(enters), ..self }
    }

    /// The paths of its matches. A folder that cannot be listed has none.
    pub fn matches_in(&self, files: &dyn Files) -> BTreeSet<String> {
        let mut found = Found::default();
        self.find(&|folder| Ok(files.list(folder).unwrap_or_default()), &mut found)
            .map(|()| found.files)
            .unwrap_or_default()
    }

    /// Like [`Self::glob`], but a search looks into `node_modules` or `target` only where the glob names it. To spare
    /// listing each folder, it gives the paths that would match, without checking that a file is there.
    pub(crate) fn in_source_tree(glob: &str) -> Self {
        Self { is_in_source_tree: true, ..Self::glob(glob) }
    }

    /// Its path, if it can match only one.
    pub(crate) fn as_path(&self) -> Option<&str> {
        self.segments.iter().all(|segment| matches!(segment, Segment::Name(_))).then_some(&self.text)
    }

    /// The same, under a name that is easier to read than its glob.
    pub(crate) fn shown_as(self, text: String) -> Self {
        Self { text, ..self }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        // Each of thousands of files is tried against every format, so the usual pattern is spared the search.
        if matches!(self.segments.first(), Some(Segment::Name(first)) if !path.starts_with(first)) {
            return false;
        }
        let mut names = path.split('/');
        for segment in &self.segments {
            if matches!(segment, Segment::AnyFolders) {
                let name = path.rsplit('/').next().unwrap_or_default();
                return self.segments.last().is_some_and(|last| last.accepts(name))
                    && self.positions_after(path).contains(&self.segments.len());
            }
            if !names.next().is_some_and(|name| segment.accepts(name)) {
                return false;
            }
        }
        names.next().is_none()
    }

    /// Whether a folder at `path` could hold a match, at any depth.
    pub(crate) fn passes_through(&self, path: &str) -> bool {
        self.positions_after(path).iter().any(|position| *position < self.segments.len())
    }

    /// Adds its matches to `found`. `list` gives nothing for a folder that does not exist.
    pub fn find(&self, list: &impl Fn(&str) -> Result<Vec<FolderEntry>>, found: &mut Found) -> Result<()> {
        let mut pending = vec![(String::new(), 0)];
        while let Some((folder, position)) = pending.pop() {
            let Some(segment) = self.segments.get(position) else { continue };
            let is_last = position + 1 == self.segments.len();
            // An empty first name is the root of a full path.
            let inside = |name: &str| if position == 0 && name.is_empty() { "/".into() } else { join(&folder, name) };
            let is_built = |name: &str| self.is_in_source_tree && BUILT.contains(&name) && !self.names(name);
            let own_name = folder.rsplit('/').next().unwrap_or_default();
            found.folders.insert(folder.clone());
            match segment {
                // A member can be called `target`, so its own manifest is still tried.
                Segment::Name(name) if is_last && self.is_in_source_tree => _ = found.files.insert(inside(name)),
                Segment::AnyFolders if is_built(own_name) => pending.push((folder, position + 1)),
                _ if is_built(own_name) => {}
                Segment::Name(name) if !is_last => pending.push((inside(name), position + 1)),
                Segment::AnyFolders => {
                    let entries = list(&folder)?;
                    let folders = entries.iter().filter(|entry| entry.is_folder && segment.accepts(&entry.name));
                    let folders = folders.map(|entry| inside(&entry.name)).filter(|path| self.may_enter(path));
                    pending.extend(folders.map(|path| (path, position)));
                    // This spares listing each folder once more, only to find nothing.
                    let can_match = |next: &Segment| {
                        matches!(next, Segment::AnyFolders) || entries.iter().any(|entry| next.accepts(&entry.name))
                    };
                    if self.is_in_source_tree || self.segments.get(position + 1).is_some_and(can_match) {
                        pending.push((folder, position + 1));
                    }
                }
                _ => {
                    let entries = list(&folder)?.into_iter().filter(|entry| segment.accepts(&entry.name));
                    let paths = entries.map(|entry| inside(&entry.name));
                    if is_last {
                        found.files.extend(paths);
                    } else {
                        pending.extend(paths.map(|path| (path, position + 1)));
                    }
                }
            }
        }
        Ok(())
    }

    fn may_enter(&self, folder: &str) -> bool {
        self.enters.is_none_or(|enters| enters(folder))
    }

    fn names(&self, name: &str) -> bool {
        self.segments.iter().any(|segment| matches!(segment, Segment::Name(own) if own == name))
    }

    /// How many segments can have been used up by the names of `path`.
    fn positions_after(&self, path: &str) -> Vec<usize> {
        let mut positions = vec![0];
        let mut end = 0;
        for name in path.split('/') {
            let so_far = &path[..end + name.len()];
            end += name.len() + 1;
            let mut next = Vec::new();
            while let Some(position) = positions.pop() {
                match self.segments.get(position) {
                    Some(segment @ Segment::AnyFolders) => {
                        next.extend((segment.accepts(name) && self.may_enter(so_far)).then_some(position));
                        positions.push(position + 1);
                    }
                    Some(segment) if segment.accepts(name) => next.push(position + 1),
                    _ => {}
                }
            }
            next.sort_unstable();
            next.dedup();
            positions = next;
        }
        positions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_path(rng: &mut fastrand::Rng, folders: &[&str], files: &[&str]) -> String {
        let folders = String::from_iter((0..rng.usize(..4)).map(|_| format!("{}/", rng.choice(folders).unwrap())));
        folders + rng.choice(files).unwrap()
    }

    fn list(files: &[String], folder: &str) -> Vec<FolderEntry> {
        let inside = files.iter().filter_map(|file| file.strip_prefix(&join(folder, "")));
        inside
            .map(|rest| FolderEntry { name: rest.split('/').next().unwrap().into(), is_folder: rest.contains('/') })
            .collect()
    }

    #[test]
    fn searching_and_matching_agree_with_a_glob_of_the_whole_path() {
        let mut matched = 0;
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let files = Vec::from_iter((0..30).map(|_| random_path(&mut rng, &["a", "b"], &["x.md", "y.md", "z.txt"])));
            let glob = random_path(&mut rng, &["a", "b", "*", "**"], &["x.md", "*.md", "{y.md,z.txt}"]);
            let oracle = globset::GlobBuilder::new(&glob).literal_separator(true).build().unwrap().compile_matcher();
            let expected = BTreeSet::from_iter(files.iter().filter(|file| oracle.is_match(file)).cloned());

            let pattern = Pattern::glob(&glob);
            let mut found = Found::default();
            pattern.find(&|folder| Ok(list(&files, folder)), &mut found).unwrap();
            assert_eq!(found.files, expected, "{glob}");
            for file in &files {
                assert_eq!(pattern.matches(file), expected.contains(file), "{glob} on {file}");
            }
            for (folder, _) in expected.iter().filter_map(|file| file.rsplit_once('/')) {
                assert!(pattern.passes_through(folder) && found.folders.contains(folder), "{glob} in {folder}");
            }
            matched += expected.len();
        }
        assert!(matched > 200);
    }

    #[test]
    fn only_a_part_with_its_dot_matches_a_hidden_name() {
        assert!(Pattern::glob("a/.*/b").matches("a/.c/b") && !Pattern::glob("a/*/b").matches("a/.c/b"));
        let pattern = Pattern::glob(".plans/**/*.md");
        assert!(pattern.matches(".plans/a/b.md"));
        assert!(!pattern.matches(".plans/a/.#b.md") && !pattern.matches(".plans/.git/b.md"));
    }
}
