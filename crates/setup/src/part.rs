//! Our parts of the user's files.

use std::path::Path;

use project_state_base::{Code, Error, Place, Result, limits};
use project_state_storage::disk;

/// The name of our binary, and of our server in a client's settings.
pub(crate) const NAME: &str = "project-state";

/// A file's text, or None if there is no such file.
pub(crate) type Text = Option<String>;

pub(crate) struct File<'a> {
    pub(crate) root: &'a Path,
    pub(crate) path: &'static str,
    pub(crate) text: Option<&'a str>,
}

/// One thing that we put into one file. What is left as it is, and why, goes into `remarks`.
pub(crate) trait Part: Sync {
    /// The file's path in the project at `root`.
    fn path(&self, root: &Path) -> &'static str;

    /// Where in its file it goes, if another client's part has the same place in another file.
    fn slot(&self) -> Option<&'static str> {
        None
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text>;

    fn without_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text>;
}

/// How much of a part a project has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Missing,
    /// As an earlier release wrote it.
    Outdated,
    Current,
    /// The user has edited it, or has something else in its place.
    UsersOwn,
}

pub(crate) fn presence(part: &dyn Part, root: &Path, remarks: &mut Vec<String>) -> Result<Presence> {
    let path = part.path(root);
    let text = read(root, path)?;
    let file = File { root, path, text: text.as_deref() };
    let is_complete = part.with_ours(&file, remarks)? == text;
    let is_removable = part.without_ours(&file, &mut Vec::new())? != text;
    Ok(match (is_complete, is_removable) {
        (false, false) => Presence::Missing,
        (false, true) => Presence::Outdated,
        (true, true) => Presence::Current,
        (true, false) => Presence::UsersOwn,
    })
}

pub(crate) fn read(root: &Path, path: &str) -> Result<Text> {
    let most_bytes = if path.ends_with(".md") { limits::FILE_BYTES } else { limits::CLIENT_SETTINGS_BYTES };
    let bytes = disk::open(&root.join(path), most_bytes).and_then(|file| file.map(disk::read_to_end).transpose());
    let bytes = bytes.map_err(|cause| unusable(path, format!("cannot read it: {cause}")))?;
    bytes.map(String::from_utf8).transpose().map_err(|_| unusable(path, "it is not UTF-8 text"))
}

pub(crate) fn is_same_file(root: &Path, a: &str, b: &str) -> bool {
    disk::is_same_file(&root.join(a), &root.join(b))
}

pub(crate) fn unusable(path: &str, cause: impl Into<String>) -> Error {
    Error::new(Code::InputInvalid, cause, "correct the file, then run the command again; nothing was changed")
        .at(Place::file(path))
}

pub(crate) fn own_server_stays(path: &str) -> String {
    format!("{path} has a `{NAME}` server of your own, which stays")
}
