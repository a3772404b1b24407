//! The contents of files, by their ids.

use std::collections::{BTreeMap, HashMap};

use crate::objects::Commit;
use crate::question::{Git, Result};

/// The id of a file's content.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Blob(String);

impl Blob {
    /// None unless `id` has the form of an id. Git writes zeros for a file that does not exist.
    pub fn parse(id: &str) -> Option<Self> {
        let is_id = id.bytes().all(|byte| byte.is_ascii_hexdigit()) && id.bytes().any(|byte| byte != b'0');
        is_id.then(|| Self(id.into()))
    }

    /// The id in hex.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Git {
    /// Those of `blobs` that this clone has, and that are no larger than `most_bytes`.
    pub fn read_blobs(&self, blobs: &[&Blob], most_bytes: u64) -> Result<HashMap<Blob, Vec<u8>>> {
        let sized = |line: &str| {
            let (id, size) = line.split_once(" blob ")?;
            Some((Blob::parse(id)?, size.parse::<usize>().ok()?))
        };
        let mut contents = HashMap::new();
        if blobs.is_empty() {
            return Ok(contents);
        }
        let sizes = self.start_with(&["cat-file", "--batch-check"], blobs.iter().map(|blob| blob.as_str()))?.text()?;
        let wanted = Vec::from_iter(sizes.lines().filter_map(sized).filter(|(_, size)| *size as u64 <= most_bytes));
        let printed = self.start_with(&["cat-file", "--batch"], wanted.iter().map(|(blob, _)| &blob.0))?.bytes()?;
        let mut rest = &printed[..];
        for (blob, size) in wanted {
            let heading = format!("{} blob {size}\n", blob.0);
            let Some((content, after)) = rest.strip_prefix(heading.as_bytes()).and_then(|it| it.split_at_checked(size))
            else {
                break;
            };
            rest = after.get(1..).unwrap_or_default();
            contents.insert(blob, content.to_vec());
        }
        Ok(contents)
    }

    /// The ids that the regular files at `paths` would get if they were committed. Nothing is stored.
    pub fn blobs_of(&self, paths: &[&str]) -> Result<Vec<Option<Blob>>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.text(&[&["hash-object", "--"], paths].concat())?.lines().map(Blob::parse).collect())
    }

    /// The regular files under the root in `commit`.
    pub fn files_in(&self, commit: &Commit) -> Result<BTreeMap<String, Blob>> {
        let file = |entry: &String| {
            let (facts, path) = entry.split_once('\t').filter(|_| entry.starts_with("100"))?;
            Some((path.to_owned(), Blob::parse(facts.rsplit(' ').next()?)?))
        };
        Ok(self.start(&["ls-tree", "-r", "-z", commit.as_str()])?.entries()?.iter().filter_map(file).collect())
    }
}
