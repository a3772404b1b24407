//! Files of secrets in an agent's work. Nobody has looked at what we commit for it.

use std::collections::BTreeSet;

use project_state_base::Result;
use project_state_base::secrets::kind_in;
use project_state_git::{Bench, Commit};

/// The message of a commit that only keeps work.
pub(super) const UNFINISHED: &str = "Unfinished work";
const LARGEST_FILE: u64 = 1 << 20;

/// Removes each new `.env` that has had a secret in any commit from `base` to `head`, and gives their names. If there is
/// one, the rest of the work becomes a single commit, so that no ref keeps the secret.
pub(super) fn purge_secrets(bench: &Bench, base: &Commit, head: &Commit) -> Result<Vec<String>> {
    let mut changes =
        Vec::from_iter(bench.git.own_steps(head, Some(base), None)?.into_iter().flat_map(|it| it.changes));
    changes.retain(|change| is_for_secrets(&change.path));
    let is_new = |path: &str| changes.iter().any(|change| change.path == path && change.before.is_none());
    let versions = changes.iter().filter(|change| is_new(&change.path));
    let versions = Vec::from_iter(versions.filter_map(|change| Some((&change.path, change.after.as_ref()?))));
    let contents = bench.git.read_blobs(&Vec::from_iter(versions.iter().map(|(_, blob)| *blob)), LARGEST_FILE)?;
    let has_secret = |blob| contents.get(blob).is_some_and(|bytes| kind_in(&String::from_utf8_lossy(bytes)).is_some());
    let leaks = versions.into_iter().filter(|(_, blob)| has_secret(*blob)).map(|(path, _)| path.clone());
    let leaks = Vec::from_iter(BTreeSet::from_iter(leaks));
    if !leaks.is_empty() {
        bench.purge(&leaks, base)?;
        bench.set_aside(UNFINISHED)?;
    }
    Ok(leaks)
}

/// `.env.example` and `.env.test` are meant to be shared.
fn is_for_secrets(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name == ".env" || name.starts_with(".env.") && name.ends_with(".local") || name == ".env.production"
}
