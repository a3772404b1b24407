//! The source and test paths that ledgers declare: files, folders and globs.

mod index;
mod literals;
mod prose;

use globset::{Glob, GlobBuilder};

pub use self::index::FileIndex;
pub use self::prose::named_paths;

pub(crate) const GLOB_MARKS: [char; 4] = ['*', '?', '[', '{'];
const BRACKETS: [char; 6] = ['[', ']', '{', '}', '(', ')'];
/// No real path is longer, and the time to compile a glob grows with its length.
const LONGEST_GLOB: usize = 4096;

/// With `/` between its parts, and without `.`, an empty part or a `..` that can be undone.
pub fn normal(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.trim().split(['/', '\\']) {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(last)) if *last != ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// `path` and each folder above it.
pub fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder))
}

/// The folder that `path` is in. The project's root is the empty folder.
pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The last part of `path`.
pub fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// What follows the last dot in the name of `path`.
pub fn ending_of(path: &str) -> &str {
    name_of(path).rsplit_once('.').map_or("", |(_, ending)| ending)
}

/// The last part of [`folder_of`].
pub(crate) fn folder_name(path: &str) -> &str {
    path.rsplit('/').nth(1).unwrap_or_default()
}

/// The path of `name` in `folder`. The project's root is the empty folder.
pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || folder.ends_with('/') { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

/// The [`normal`] form of `path`, unless it is the root or leads out of it.
pub(crate) fn inside(path: &str) -> Option<String> {
    Some(normal(path)).filter(|path| !matches!(path.split('/').next(), Some("" | "..")))
}

/// A file, folder or glob, from the project root.
///
/// Real folders have names such as `[id]` and `{{name}}`, so those stand for themselves as well as for a pattern.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct DeclaredPath(String);

impl DeclaredPath {
    /// The path that a ledger means by `written`.
    pub fn new(written: &str) -> Self {
        // A test may be named within its file, as `test_fares.py::islanders`.
        let mut path = written.split("::").next().unwrap_or_default().to_owned();
        // Where `/` parts the folders, `\[` is an escaped bracket and not the start of a folder.
        if path.contains('/') && path.contains('\\') {
            for bracket in BRACKETS {
                path = path.replace(&format!("\\{bracket}"), &bracket.to_string());
            }
        }
        Self(normal(path.trim_start_matches('/')))
    }

    /// What must exist: the whole path, or of a glob, the folder that it starts in.
    pub fn fixed_part(&self, exists: impl Fn(&str) -> bool) -> &str {
        let mut end = 0;
        for part in self.0.split_inclusive('/') {
            if part.contains(GLOB_MARKS) && !exists(&self.0[..end + part.len()]) {
                break;
            }
            end += part.len();
        }
        &self.0[..end]
    }

    /// Whether it lies below `folder`, which is in its [`normal`] form.
    pub fn is_inside(&self, folder: &str) -> bool {
        folder.is_empty() || self.0.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    }

    /// Why `written` cannot be used as a glob, if it looks like one.
    pub fn fault(written: &str) -> Option<String> {
        // Nearly every path is spared the parsing.
        let can_fail = written.contains(BRACKETS) || written.contains('!') || written.len() > LONGEST_GLOB;
        can_fail.then(|| Self::new(written).glob().err()).flatten()
    }

    fn glob(&self) -> Result<Glob, String> {
        let has_choice = |group: &str| group.split_once(')').is_some_and(|(inside, _)| inside.contains('|'));
        if self.0.len() > LONGEST_GLOB {
            Err(format!("it is longer than {LONGEST_GLOB} bytes"))
        } else if self.0.starts_with('!') {
            Err("`!` excludes nothing here".into())
        } else if self.0.split('(').skip(1).any(has_choice) {
            Err("alternatives are written `{a,b}`, not `(a|b)`".into())
        } else {
            parse(&in_globset_syntax(&self.0)).map_err(|cause| cause.kind().to_string())
        }
    }
}

fn parse(glob: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).empty_alternates(true).build()
}

fn in_globset_syntax(path: &str) -> String {
    let mut glob = String::new();
    let mut rest = path;
    let mut open_braces = 0_usize;
    while let Some(next) = rest.chars().next() {
        if let Some(name) = bracketed_name(rest) {
            glob += &name_or_pattern(name);
            rest = &rest[name.len()..];
            continue;
        }
        // `**.ts` means `**/*.ts`, but globset would keep it to one folder.
        if rest.starts_with("**.") && (glob.is_empty() || glob.ends_with('/')) {
            glob += "**/";
            rest = &rest[1..];
            continue;
        }
        glob.push(next);
        rest = &rest[next.len_utf8()..];
        match next {
            '{' => open_braces += 1,
            '}' => open_braces = open_braces.saturating_sub(1),
            // `{ts, tsx}`
            ',' if open_braces > 0 => rest = rest.trim_start(),
            _ => {}
        }
    }
    glob
}

/// The `[id]`, `[[...slug]]` or `{{name}}` that `text` starts with.
fn bracketed_name(text: &str) -> Option<&str> {
    let (opener, closer) = [('[', ']'), ('{', '}')].into_iter().find(|(opener, _)| text.starts_with(*opener))?;
    let mut depth = 0;
    for (at, next) in text.char_indices().take_while(|(_, next)| !matches!(next, '/' | ',')) {
        depth += i32::from(next == opener) - i32::from(next == closer);
        if depth == 0 {
            return Some(&text[..=at]);
        }
    }
    None
}

/// A glob for `name` itself, and for what it matches as a pattern.
fn name_or_pattern(name: &str) -> String {
    let itself: String = name.chars().flat_map(|next| ['\\', next]).collect();
    // `[user-id]` is a name, though `r-i` is no range. `[z-a]` is a mistake.
    let has_a_word = name.split(|next: char| !next.is_alphabetic()).any(|word| word.chars().count() > 1);
    if has_a_word && parse(name).is_err() { itself } else { format!("{{{itself},{name}}}") }
}
