//! Finds the files that each of many declared paths covers, without trying every glob on every file.

use std::collections::{BTreeSet, HashMap};

use aho_corasick::AhoCorasick;
use globset::{Glob, GlobSet};
use project_state_base::{Code, Error, Result};

use super::{DeclaredPath, GLOB_MARKS, literals, with_folders};

/// Some files, ready to be asked which of them a path covers.
#[derive(Debug)]
pub struct FileIndex<'a> {
    files: &'a BTreeSet<String>,
    /// For each text that one of the globs requires, the files that hold it.
    holders: HashMap<String, Vec<&'a String>>,
}

impl<'a> FileIndex<'a> {
    /// Indexes the [`normal`](super::normal) `files` for `paths`. Any other glob is tried on every file.
    pub fn new<'p>(files: &'a BTreeSet<String>, paths: impl IntoIterator<Item = &'p DeclaredPath>) -> Result<Self> {
        let globs = paths.into_iter().filter_map(usable_glob);
        let texts: BTreeSet<String> = globs.flat_map(|glob| literals::required(glob.glob())).flatten().collect();
        let searcher = AhoCorasick::new(&texts).map_err(Error::internal)?;
        let mut holders = vec![Vec::new(); texts.len()];
        for file in files {
            for found in searcher.find_overlapping_iter(file) {
                let holders = &mut holders[found.pattern().as_usize()];
                if holders.last() != Some(&file) {
                    holders.push(file);
                }
            }
        }
        Ok(Self { files, holders: texts.into_iter().zip(holders).collect() })
    }

    /// The files that `path` covers, some of them more than once. A folder among the files touches all that is in it.
    pub fn covered<'s>(&'s self, path: &'s DeclaredPath) -> Result<impl Iterator<Item = &'a String> + 's> {
        let (files, name) = (self.files, path.0.as_str());
        let is_root = name.is_empty();
        let folder = if is_root { String::new() } else { format!("{name}/") };
        let inside = files.range(folder.clone()..).take_while(move |file| file.starts_with(&folder));
        let inside = inside.filter(move |file| !is_root || !file.starts_with("../") && !file.starts_with('/'));
        let named = with_folders(name).filter_map(|path| files.get(path));

        let glob = usable_glob(path);
        let mut candidates = glob.as_ref().map(|glob| self.candidates(glob)).into_iter().flatten().peekable();
        // Compiling costs far more than matching, so it waits for a file that could match.
        let matcher = GlobSet::new(glob.filter(|_| candidates.peek().is_some())).map_err(|cause| {
            let message = format!("the glob `{name}` cannot be used: {}", cause.kind());
            Error::new(Code::LedgerInvalid, message, "write it as several simpler ones")
        })?;
        Ok(named.chain(inside).chain(candidates.filter(move |file| is_match(&matcher, file))))
    }

    /// For each way through the glob's braces, the files that hold its rarest text.
    fn candidates<'s>(&'s self, glob: &Glob) -> Box<dyn Iterator<Item = &'a String> + 's> {
        let rarest = |texts: &Vec<String>| {
            texts.iter().filter_map(|text| self.holders.get_key_value(text)).min_by_key(|(_, files)| files.len())
        };
        match literals::required(glob.glob()).iter().map(rarest).collect::<Option<HashMap<_, _>>>() {
            Some(holders) => Box::new(holders.into_values().flatten().copied()),
            None => Box::new(self.files.iter()),
        }
    }
}

/// A glob that does not parse has been reported as a finding.
fn usable_glob(path: &DeclaredPath) -> Option<Glob> {
    path.0.contains(GLOB_MARKS).then(|| path.glob().ok()).flatten()
}

fn is_match(matcher: &GlobSet, file: &str) -> bool {
    // A folder between braces may keep its last slash, as in `{src/,lib/}`.
    with_folders(file).any(|path| matcher.is_match(path))
        || file.match_indices('/').any(|(at, _)| matcher.is_match(&file[..=at]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::paths::normal;

    #[test]
    fn the_index_loses_no_file_that_trying_them_all_would_find() {
        let pieces = ["a", "b", "ab", "/", "/", "*", "**", "?", "[ab]", "[!]a]", "{", "}", ",", "{a,b/}", "{,**/a}"];
        let mut rng = fastrand::Rng::with_seed(7);
        let mut spelled = |pieces: &[&str]| (0..rng.usize(1..7)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let files = (0..150).map(|_| spelled(&["a", "b", "/", "/", ",", "[ab]"])).map(|file: String| normal(&file));
        let files: BTreeSet<String> = files.collect();
        let mut paths: Vec<_> = (0..1000).map(|_| DeclaredPath::new(&spelled(&pieces))).collect();
        paths.push(DeclaredPath::new(&"{a,b,}".repeat(5)));

        let (index, unindexed) = (FileIndex::new(&files, &paths).unwrap(), FileIndex::new(&files, []).unwrap());
        let mut matching = 0;
        for path in &paths {
            let [found, expected] = [&index, &unindexed].map(|it| BTreeSet::from_iter(it.covered(path).unwrap()));
            assert_eq!(found, expected, "{path:?}");
            matching += usize::from(usable_glob(path).is_some() && found.len() > 1);
        }
        assert!(matching > 200, "the generator must give globs that match: {matching}");
    }

    #[test]
    fn a_glob_for_each_component_is_tried_only_on_that_components_files() {
        const SIZE: usize = 500;
        let files: BTreeSet<String> = (0..SIZE).map(|n| format!("source/c{n}/module.python")).collect();
        for shape in ["**/cN/*.python", "source/*N/*", "{source,lib}/cN/**", "{source/cN,lib/cN}/*", "s*/[c]N/*"] {
            let paths: Vec<_> = (0..SIZE).map(|n| DeclaredPath::new(&shape.replace('N', &n.to_string()))).collect();
            let index = FileIndex::new(&files, &paths).unwrap();
            let tried: usize = paths.iter().map(|path| index.candidates(&usable_glob(path).unwrap()).count()).sum();
            assert!((SIZE..=3 * SIZE).contains(&tried), "{shape} is tried {tried} times");
        }
    }
}
