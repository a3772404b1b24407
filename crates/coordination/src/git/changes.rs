//! Which files have changed.

use std::path::Path;

use project_state_base::{Code, Error, Result};

use super::Git;

/// Every file, from `root`, that is uncommitted or was changed by a commit since the checkout left
/// `base`. That includes untracked files, both names of a moved one, and those
/// outside `root`.
pub fn changed_files(root: &Path, base: Option<&str>) -> Result<Vec<String>> {
    let no_repository =
        || Error::new(Code::GitUnavailable, "the project is not in a git repository", "name the files with --files");
    let git = Git::at(root).ok_or_else(no_repository)?;
    let prefix = git.demand(&["rev-parse", "--show-prefix"])?;
    let commit =
        |name: &str| git.ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]);
    let committed = match base {
        None => String::new(),
        Some(base) => {
            let unusable = |cause: &str| {
                Error::new(
                    Code::NotFound,
                    format!("`{base}` {cause}"),
                    "check the name; in CI, fetch it with its history",
                )
            };
            let tip = commit(base)?.ok_or_else(|| unusable("is not a commit here"))?;
            let start =
                git.ask(&["merge-base", &tip, "HEAD"])?.ok_or_else(|| unusable("shares no history with HEAD"))?;
            git.demand(&["diff-tree", "-r", "--name-only", "--no-renames", "--no-relative", "-z", &start, "HEAD"])?
        }
    };
    // Not `git diff`, which would refresh the index and so collide with an agent's `git add`.
    let status = git.demand(&["status", "--porcelain", "-z", "--untracked-files=all", "--no-renames"])?;
    let uncommitted = status.split('\0').filter_map(|entry| entry.get("XY ".len()..));
    let from_root = |path: &str| match path.strip_prefix(&prefix) {
        Some(inside) => inside.to_owned(),
        None => format!("{}{path}", "../".repeat(prefix.matches('/').count())),
    };
    Ok(committed.split('\0').chain(uncommitted).filter(|it| !it.is_empty()).map(from_root).collect())
}
