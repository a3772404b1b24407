//! What a file of code, a tool's settings or a manifest names outside itself: modules, programs and paths.
//!
//! No language is parsed, and nothing is resolved. A mention too many costs a needless test and one too few hides a
//! broken one, so whatever looks like one counts.

mod code;
mod kind;
mod literals;
mod manifests;
mod mention;
mod settings;

pub use self::kind::FileKind;
pub use self::mention::{Mention, Mentions};
use crate::source::Source;

/// What the file at `path` names. One that has no [`FileKind`] names nothing.
pub fn mentions_in(path: &str, bytes: &[u8]) -> Mentions {
    let text = String::from_utf8_lossy(bytes);
    let for_code = match FileKind::of(path) {
        Some(FileKind::Manifest(ecosystem)) => return manifests::read(&Source::new(path, bytes), ecosystem, &text),
        Some(FileKind::Code(ecosystem)) => code::read(ecosystem, &text),
        Some(FileKind::Script) => code::read_script(&text),
        Some(FileKind::Settings) if kind::is_yaml(path) => code::read_script(&text),
        Some(FileKind::Settings) => settings::read(&text),
        None => Vec::new(),
    };
    Mentions { for_code: for_code.into_iter().collect(), ..Mentions::default() }
}
