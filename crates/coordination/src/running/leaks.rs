//! Files of secrets in an agent's work. Nobody has looked at what we commit for it.

use project_state_base::Result;
use project_state_base::secrets::kind_in;
use project_state_git::{Bench, Change, Commit};

const LARGEST_FILE: u64 = 1 << 20;

/// Removes each `.env` with a secret that the `changes` since `base` add, and gives their names. If there is one, the
/// other changes are no longer committed, so that no ref comes to keep it.
pub(super) fn purge_secrets(bench: &Bench, base: &Commit, changes: &[Change]) -> Result<Vec<String>> {
    let added = changes.iter().filter(|change| change.before.is_none() && is_for_secrets(&change.path));
    let added = Vec::from_iter(added.filter_map(|change| Some((&change.path, change.after.as_ref()?))));
    let contents = bench.git.read_blobs(&Vec::from_iter(added.iter().map(|(_, blob)| *blob)), LARGEST_FILE)?;
    let has_secret = |blob| contents.get(blob).is_some_and(|bytes| kind_in(&String::from_utf8_lossy(bytes)).is_some());
    let leaks = Vec::from_iter(added.into_iter().filter(|(_, blob)| has_secret(*blob)).map(|(path, _)| path.clone()));
    if !leaks.is_empty() {
        bench.purge(&leaks, base)?;
    }
    Ok(leaks)
}

/// `.env.example` and `.env.test` are meant to be shared.
fn is_for_secrets(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    name == ".env" || name.starts_with(".env.") && name.ends_with(".local") || name == ".env.production"
}
