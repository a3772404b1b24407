//! Finds the sides to merge: those of a conflict in git, a commit that the user names, or snapshots that are ahead.

use project_state_base::{Code, Error, Place, Result};
use project_state_git::Snapshot;

use super::side::Side;
use crate::state::PATH;
use crate::store::conflicts::conflict_line;
use crate::store::folder::{JourneyStore, ProjectFile};
use crate::store::git::Incoming;
use crate::store::seals;

pub(super) struct MergeInputs<'a> {
    pub(super) ours: Side<'a>,
    pub(super) theirs: Side<'a>,
    /// The base of the merge. Its revisions are not taken, such as the commits before a picked one.
    pub(super) base: Option<Side<'a>>,
    /// Whether their side is only snapshots, without seals that say where it began.
    pub(super) is_only_snapshots: bool,
}

fn nothing_to_merge(message: impl Into<String>, next_step: &str) -> Error {
    Error::new(Code::NotFound, message, next_step)
}

impl<'a> JourneyStore<'a> {
    pub(super) fn sides(&'a self, from: Option<&str>, unmerged: &[String]) -> Result<MergeInputs<'a>> {
        let named = |name: &str| {
            let unknown = || nothing_to_merge(format!("git knows no commit `{name}`"), "name a branch or a commit");
            self.git.commit(name)?.map(Snapshot::Commit).ok_or_else(unknown)
        };
        let from = from.map(named).transpose()?;
        if !unmerged.is_empty() {
            let named = from.map(|commit| Incoming { trees: vec![commit], base: None });
            return self.sides_in_conflict(named.map_or_else(|| self.git.incoming(unmerged), Ok)?);
        }
        if conflict_line(&self.bytes()?).is_some() {
            let next_step = "`git checkout --merge -- .design-council` brings back a conflict that was marked resolved";
            let error = nothing_to_merge("it has conflict markers, but git reports no conflict", next_step);
            return Err(error.at(Place::file(PATH)));
        }
        let ours = self.side_on_disk(self.read_project_file()?)?;
        let is_only_snapshots = from.is_none();
        let theirs = match from {
            Some(commit) => Side::in_git(self, vec![commit])?
                .ok_or_else(|| nothing_to_merge("that commit has no journey", "name a commit that has one"))?,
            None => self.snapshots_ahead(ours.newest)?,
        };
        Ok(MergeInputs { ours, theirs, base: None, is_only_snapshots })
    }

    fn sides_in_conflict(&'a self, incoming: Incoming) -> Result<MergeInputs<'a>> {
        if self.git.commit("REVERT_HEAD")?.is_some() {
            let next_step =
                "keep the journey with `git checkout HEAD -- .design-council`, and retire the records instead";
            return Err(Error::new(
                Code::JourneyConflict,
                "a revert would take revisions out of the history",
                next_step,
            ));
        }
        let in_git =
            |stage: u8, trees: Vec<Snapshot>| Side::in_git(self, [vec![Snapshot::Stage(stage)], trees].concat());
        let (Some(ours), Some(theirs)) = (in_git(2, vec![Snapshot::Head])?, in_git(3, incoming.trees)?) else {
            let next_step =
                "if both branches have a journey, name the other with --from; otherwise resolve it with git";
            return Err(nothing_to_merge("git has this file for only one side", next_step).at(Place::file(PATH)));
        };
        // Where there are several merge bases, the index has a blend of them, which need not parse.
        let base = Side::in_git(self, vec![incoming.base.unwrap_or(Snapshot::Stage(1))]).ok().flatten();
        let ours = match self.written_since(&ours, &theirs)? {
            Some(file) => self.side_on_disk(file)?,
            None => ours,
        };
        Ok(MergeInputs { ours, theirs, base, is_only_snapshots: false })
    }

    /// `project.json`, if a command has written it since git stopped. What that stored must not be written over.
    fn written_since(&self, ours: &Side<'_>, theirs: &Side<'_>) -> Result<Option<ProjectFile>> {
        let Ok(file) = self.read_project_file() else { return Ok(None) };
        let Ok(revision) = file.state.revision() else { return Ok(None) };
        let has_snapshot =
            self.snapshot_slot(revision).read()?.is_some_and(|it| seals::hash(&it) == seals::hash(&file.bytes));
        if !has_snapshot || [ours, theirs].iter().any(|side| side.file.state.document() == file.state.document()) {
            return Ok(None);
        }
        if file.state.events().starts_with(ours.file.state.events()) {
            return Ok(Some(file));
        }
        let next_step = "run `git add .design-council`, then `project-state journey merge --from HEAD`";
        let error = Error::new(Code::JourneyConflict, "it has new revisions on top of their side", next_step);
        Err(error.at(Place::file(PATH)))
    }

    fn side_on_disk(&'a self, file: ProjectFile) -> Result<Side<'a>> {
        Side::on_disk(self, file, self.folder.read(seals::FILE)?.unwrap_or_default())
    }

    fn snapshots_ahead(&'a self, revision: u64) -> Result<Side<'a>> {
        let newest = self.snapshots()?.into_iter().rfind(|newest| *newest > revision);
        let Some(bytes) = newest.map(|newest| self.snapshot_slot(newest).read()).transpose()?.flatten() else {
            let next_step = "run it while git is stopped at a conflict in the journey, or name a branch with --from";
            return Err(nothing_to_merge(
                "git reports no conflict in the journey, and no snapshot is ahead",
                next_step,
            ));
        };
        Side::on_disk(self, ProjectFile::of(bytes)?, Vec::new())
    }
}
