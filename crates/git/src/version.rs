//! Refuses a git that is too old. Such a git takes some options for names, and gives wrong answers without failing.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::error::GitError;
use crate::process::{Job, Running};

/// The first with `diff-tree --merge-base` and `rev-parse --end-of-options`.
const OLDEST: (u32, u32) = (2, 30);
const TIME_LIMIT: Duration = Duration::from_secs(5);

enum Version {
    Unasked,
    Asked(Running),
    /// None for a git that does not say, whose answers then have to speak for themselves.
    Known(Option<(u32, u32)>),
}

/// There is one `PATH`, so one answer serves the whole process.
static VERSION: Mutex<Version> = Mutex::new(Version::Unasked);

/// Starts asking, so that the answer comes beside that of the first real question.
pub(crate) fn ask(folder: &Path) {
    let mut version = VERSION.lock().unwrap_or_else(PoisonError::into_inner);
    if matches!(*version, Version::Unasked) {
        let asked = Job::new("git", ["--version"], folder).time_limit(TIME_LIMIT).in_our_group().start();
        *version = asked.map_or(Version::Unasked, Version::Asked);
    }
}

pub(crate) fn require_recent() -> Result<(), GitError> {
    let mut version = VERSION.lock().unwrap_or_else(PoisonError::into_inner);
    let known = match std::mem::replace(&mut *version, Version::Unasked) {
        Version::Unasked => return Ok(()),
        Version::Asked(git) => git.wait().ok().and_then(|finished| parse(&String::from_utf8_lossy(&finished.stdout))),
        Version::Known(known) => known,
    };
    *version = Version::Known(known);
    known.filter(|found| *found < OLDEST).map_or(Ok(()), |found| Err(GitError::TooOld { found, needed: OLDEST }))
}

fn parse(printed: &str) -> Option<(u32, u32)> {
    let mut numbers = printed.strip_prefix("git version ")?.split(['.', ' ', '\n']).map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn the_versions_of_vendors_builds_are_read() {
        assert_eq!(parse("git version 2.39.5 (Apple Git-154)\n"), Some((2, 39)));
        assert_eq!(parse("git version 2.9.0.rc1\n"), Some((2, 9)));
        assert_eq!(parse("git version 3.0\n"), Some((3, 0)));
        assert_eq!(parse("hub 2.14"), None);
    }
}
