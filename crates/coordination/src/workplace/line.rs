//! One line of git's history, such as the trunk's, and which done work it has.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use project_state_base::{Digest, Result};
use project_state_git::{Blob, Change, Commit, Git, Step};
use project_state_storage::cache::{Cache, CacheKind};
use serde::{Deserialize, Serialize};

use crate::board::presence::{Presence, Version, presence};
use crate::model::{FileChange, Id};

const VERDICTS: CacheKind = CacheKind { name: "landed", capacity: 8 };
/// A larger file is known only by its exact content.
const MOST_BYTES_COMPARED: u64 = 4 << 20;

/// What the journal says of one claim's done work.
pub(super) struct Footprint {
    /// The work cannot have been in the history of this commit.
    pub(super) since: Option<Commit>,
    /// What the message of a commit has that `land` made for it.
    pub(super) trailer: String,
    /// The commit that holds all of it, if one does.
    pub(super) commit: Option<Commit>,
    /// None if that is unknown.
    pub(super) changes: Option<Vec<FileChange>>,
}

/// What has been found out about one tip. It is true for good, since neither a commit nor a finish changes.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Verdicts {
    pub(super) presences: BTreeMap<Id, Presence>,
    pub(super) were_closed: BTreeMap<Id, bool>,
}

pub(super) struct Line {
    tip: Commit,
    git: Git,
    /// Newest first, and only as far back as has been needed.
    steps: Vec<Step>,
    /// For each file, the places of the steps that changed it, and of the change in each.
    by_path: HashMap<String, Vec<(usize, usize)>>,
    pub(super) verdicts: Verdicts,
    cache: Option<(Cache, Verdicts)>,
}

impl Line {
    pub(super) fn to(tip: Commit, git: Git, cache: Option<Cache>) -> Self {
        let known = cache.as_ref().and_then(|cache| cache.get(VERDICTS, Digest::of(tip.as_str())));
        let verdicts: Verdicts = known.unwrap_or_default();
        let cache = cache.map(|cache| (cache, verdicts.clone()));
        Self { tip, git, steps: Vec::new(), by_path: HashMap::new(), verdicts, cache }
    }

    pub(super) fn presence_of(&mut self, work: &Footprint) -> Result<Presence> {
        let is_merged = |line: &Self| work.commit.as_ref().map(|it| line.git.is_ancestor(it, &line.tip)).transpose();
        let Some(changes) = &work.changes else { return Ok(Presence::Unknown) };
        let count = if changes.is_empty() { 0 } else { self.reach(work.since.as_ref())? };
        let versions = Vec::from_iter(changes.iter().map(|change| self.versions(&change.path, count)));

        // Each round tells which contents it would have liked to read, so that one git reads them all.
        let (mut known, hasher) = (HashMap::<String, Option<HashSet<u64>>>::new(), RandomState::new());
        loop {
            let (wanted, merged) = (RefCell::new(HashSet::new()), RefCell::new(None));
            let lines = |id: &str| {
                known.get(id).cloned().unwrap_or_else(|| (wanted.borrow_mut().insert(id.to_owned()), None).1)
            };
            let ask_if_merged = || {
                wanted.borrow().is_empty()
                    && matches!(merged.borrow_mut().get_or_insert_with(|| is_merged(self)), Ok(Some(true)))
            };
            let verdict = presence(changes, &versions, &lines, &ask_if_merged);
            merged.into_inner().transpose()?;
            let wanted = wanted.into_inner();
            if wanted.is_empty() {
                return Ok(match (self.has_landing(&work.trailer, count), verdict) {
                    (Some(false), _) => Presence::Reverted,
                    (Some(true), Presence::Absent | Presence::Otherwise | Presence::Unknown) => Presence::Present,
                    _ => verdict,
                });
            }
            let blobs = Vec::from_iter(wanted.iter().filter_map(|id| Blob::parse(id)));
            let contents = self.git.read_blobs(&Vec::from_iter(&blobs), MOST_BYTES_COMPARED)?;
            for id in wanted {
                let text = Blob::parse(&id).and_then(|blob| contents.get(&blob)).filter(|bytes| !bytes.contains(&0));
                known.insert(id, text.map(|text| hashed_lines(text, &hasher)));
            }
        }
    }

    /// Whether the commit that `land` made with this `trailer` stands, through any reverts and reverts of those. None if
    /// the newest `count` steps have no such commit.
    fn has_landing(&self, trailer: &str, count: usize) -> Option<bool> {
        let mut steps = self.steps.iter().take(count).rev();
        let landing = steps.find(|step| step.text.lines().any(|line| line == trailer))?;
        let (mut last, mut stands) = (&landing.commit, true);
        for step in steps {
            if step.text.contains(&format!("reverts commit {last}")) {
                (last, stands) = (&step.commit, !stands);
            }
        }
        Some(stands)
    }

    /// The contents that the file at `path` has had since `since`, newest first. One that was moved is followed to the
    /// files of that name that came with the move; none stands for a removal without any.
    pub(super) fn contents_of(&mut self, path: &str, since: Option<&Commit>) -> Result<Vec<Option<Blob>>> {
        let (count, name) = (self.reach(since)?, path.rsplit('/').next());
        let contents = self.changes_to(path, count).flat_map(|(step, change)| {
            let is_heir =
                |it: &&Change| change.after.is_none() && it.before.is_none() && it.path.rsplit('/').next() == name;
            let heirs = Vec::from_iter(step.changes.iter().filter(is_heir).map(|heir| heir.after.clone()));
            if heirs.is_empty() { vec![change.after.clone()] } else { heirs }
        });
        Ok(contents.collect())
    }

    /// Reads the steps that came after `since`, and gives their number.
    fn reach(&mut self, since: Option<&Commit>) -> Result<usize> {
        let parents = self.steps.iter().map(|step| step.parent.as_ref());
        if let Some(count) = [Some(&self.tip)].into_iter().chain(parents).position(|commit| commit == since) {
            return Ok(count);
        }
        let count = self.git.count_steps(&self.tip, since)?;
        if count > self.steps.len() {
            // Older work is likely to be asked about next.
            self.steps = self.git.last_steps(&self.tip, count.max(4 * self.steps.len()))?;
            self.by_path.clear();
            for (place, step) in self.steps.iter().enumerate() {
                for (number, change) in step.changes.iter().enumerate() {
                    self.by_path.entry(change.path.clone()).or_default().push((place, number));
                }
            }
        }
        Ok(count)
    }

    /// Those among the newest `count` steps, newest first.
    fn changes_to(&self, path: &str, count: usize) -> impl DoubleEndedIterator<Item = (&Step, &Change)> {
        let places = self.by_path.get(path).into_iter().flatten().filter(move |(place, _)| *place < count);
        places.map(|(place, number)| (&self.steps[*place], &self.steps[*place].changes[*number]))
    }

    fn versions(&self, path: &str, count: usize) -> Vec<Version<'_>> {
        let versions = self.changes_to(path, count).rev().map(|(step, change)| Version {
            before: change.before.as_ref().map(Blob::as_str),
            after: change.after.as_ref().map(Blob::as_str),
            is_revert: step.text.to_lowercase().contains("revert"),
            is_move: change.after.is_none() && step.changes.iter().any(|other| other.after == change.before),
        });
        versions.collect()
    }
}

impl Drop for Line {
    fn drop(&mut self) {
        if let Some((cache, _)) = self.cache.as_ref().filter(|(_, known)| *known != self.verdicts) {
            cache.put(VERDICTS, Digest::of(self.tip.as_str()), &self.verdicts);
        }
    }
}

/// Without their white space, which a formatter may change on the way to the trunk.
fn hashed_lines(text: &[u8], hasher: &RandomState) -> HashSet<u64> {
    let bare = |line: &[u8]| Vec::from_iter(line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()));
    text.split(|byte| *byte == b'\n')
        .map(bare)
        .filter(|line| !line.is_empty())
        .map(|line| hasher.hash_one(line))
        .collect()
}

/// What `steps`, which are newest first, did to each file in all.
pub(crate) fn net_changes(steps: &[Step]) -> BTreeMap<String, Change> {
    let mut changes = BTreeMap::<String, Change>::new();
    for change in steps.iter().flat_map(|step| &step.changes) {
        changes.entry(change.path.clone()).or_insert_with(|| change.clone()).before.clone_from(&change.before);
    }
    changes
}

impl From<Change> for FileChange {
    fn from(Change { path, before, after }: Change) -> Self {
        let [before, after] = [before, after].map(|blob| blob.map(|blob| blob.as_str().into()));
        Self { path, before, after }
    }
}
