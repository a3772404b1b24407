//! Whether done work is in a line of history, judged by the files and not by the commits. So a merge, a squash, a
//! rebase and a cherry-pick all count, and a revert undoes any of them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::model::FileChange;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Presence {
    /// The work changed no file outside the plan.
    Empty,
    /// None of its files has changed.
    Absent,
    /// Its files have changed, but not as the work changed them.
    Otherwise,
    /// Some of it has arrived, or its record does not say what it is.
    Unknown,
    Present,
    /// It arrived, and later work that is no revert has taken all of it out again.
    Superseded,
    Reverted,
}

impl Presence {
    pub(crate) fn is_lacking(self) -> bool {
        matches!(self, Self::Absent | Self::Otherwise)
    }

    pub(crate) fn has_arrived(self) -> bool {
        matches!(self, Self::Present | Self::Superseded)
    }
}

/// One commit's change to one of the work's files.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) before: Option<&'a str>,
    pub(crate) after: Option<&'a str>,
    /// Whether its message speaks of a revert.
    pub(crate) is_revert: bool,
    /// Whether it removes the file, and gives another file its content.
    pub(crate) is_move: bool,
}

/// The hashes of the lines of the content with an id; none if it is unknown or no text.
pub(crate) type Lines<'a> = &'a dyn Fn(&str) -> Option<HashSet<u64>>;

/// `versions` has, for each of `changes`, what became of its file since the claim, oldest first. `is_merged` tells
/// whether the work's own commit is in the history, which settles a file that was changed in a conflict.
pub(crate) fn presence(
    changes: &[FileChange],
    versions: &[Vec<Version<'_>>],
    lines: Lines<'_>,
    is_merged: &dyn Fn() -> bool,
) -> Presence {
    if changes.is_empty() {
        return Presence::Empty;
    }
    let fates = Vec::from_iter(changes.iter().zip(versions).map(|(change, versions)| fate(change, versions, lines)));
    let all = |wanted: &[Fate]| fates.iter().all(|fate| wanted.contains(fate));
    match () {
        _ if all(&[Fate::Untouched]) => Presence::Absent,
        _ if all(&[Fate::Reverted, Fate::Removed]) && fates.contains(&Fate::Reverted) => Presence::Reverted,
        _ if all(&[Fate::Removed]) => Presence::Superseded,
        _ if all(&[Fate::Arrived, Fate::Removed]) => Presence::Present,
        _ if all(&[Fate::Untouched, Fate::Missing]) && !is_merged() => Presence::Otherwise,
        _ if all(&[Fate::Arrived, Fate::Removed, Fate::Partial]) && is_merged() => Presence::Present,
        _ => Presence::Unknown,
    }
}

/// What became of the change to one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fate {
    Untouched,
    /// Only others have changed the file.
    Missing,
    Partial,
    Arrived,
    Removed,
    Reverted,
}

fn fate(change: &FileChange, versions: &[Version<'_>], lines: Lines<'_>) -> Fate {
    let (before, after) = (change.before.as_deref(), change.after.as_deref());
    let lines_of = |blob: Option<&str>| blob.map_or(Some(HashSet::new()), lines);
    // How many of the lines that the work added or removed are as it left them in `blob`, and of how many.
    let share_in = |blob: Option<&str>| {
        let (before, after, own) = (lines_of(before), lines_of(after), lines_of(blob));
        let (before, after, own) = (before?, after?, own?);
        let changed = Vec::from_iter(before.symmetric_difference(&after));
        let kept = changed.iter().filter(|line| after.contains(line) == own.contains(line)).count();
        Some((kept, changed.len())).filter(|_| !changed.is_empty())
    };
    let has_it = |it: &Version<'_>| it.after == after || share_in(it.after).is_some_and(|(kept, all)| kept == all);

    // The exact content is looked for first, since that needs no file to be read.
    let exact = versions.iter().position(|it| it.after == after);
    let Some(arrival) = exact.or_else(|| versions.iter().position(has_it)) else {
        // Any rival change to a line removes it too, so only lines that were added show that some of it has come.
        let has_some = |it: &Version<'_>| match (lines_of(before), lines_of(after), lines_of(it.after)) {
            (Some(before), Some(after), Some(own)) => after.difference(&before).any(|line| own.contains(line)),
            _ => false,
        };
        return match versions {
            [] => Fate::Untouched,
            // A file that the work made is there, so the work may have been amended.
            _ if before.is_none() || versions.iter().any(has_some) => Fate::Partial,
            _ => Fate::Missing,
        };
    };
    let without_it = [before, versions[arrival].before];
    versions[arrival + 1..].iter().fold(Fate::Arrived, |fate, it| match fate {
        Fate::Arrived if it.is_revert && without_it.contains(&it.after) => Fate::Reverted,
        Fate::Arrived if it.is_revert && share_in(it.before) > share_in(it.after) && is_undone(share_in(it.after)) => {
            Fate::Reverted
        }
        Fate::Arrived if it.after == before && !it.is_move => Fate::Removed,
        Fate::Arrived => fate,
        _ if has_it(it) => Fate::Arrived,
        _ => fate,
    })
}

/// A few lines may stay, where other work has written the same ones.
fn is_undone(share: Option<(usize, usize)>) -> bool {
    share.is_some_and(|(kept, all)| 2 * kept < all)
}
