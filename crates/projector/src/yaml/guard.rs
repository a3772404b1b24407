//! Refuses what serde_yaml would misread, or choke on before any limit of ours could apply.
//!
//! It loads a whole file before it hands out a value, takes quadratic time on nested brackets,
//! and gives an alias the wrong value once an anchor's name is used twice. A parser that streams
//! finds those first. That costs a second pass, which only a file that could have them pays for.

use std::collections::{HashMap, HashSet};
use std::ops::AddAssign;

use granit_parser::{ErrorKind, Event, Marker, Options, Parser};
use project_state_events::limits::{self, too_deep};

/// The first such fault in `text`, with its line and column.
pub(super) fn first_fault(text: &str) -> Option<((usize, usize), String)> {
    if !may_have_anchors(text) && !may_nest_blocks(text) && !may_nest_brackets(text) {
        return None;
    }
    let mut options = Options::default();
    options.emit_anchor_events = true;
    let (mut tally, place) = (Tally::default(), |at: &Marker| (at.line(), at.col() + 1));
    Parser::new_from_str_with_options(text, options).find_map(|parsed| match parsed {
        Ok((event, span)) => tally.count(event).err().map(|fault| (place(&span.start), fault)),
        Err(error) if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) => {
            Some((place(error.marker()), too_deep(limits::DEPTH)))
        }
        // Syntax is serde_yaml's to judge.
        Err(_) => None,
    })
}

fn may_have_anchors(text: &str) -> bool {
    let is_anchor = |(at, _): (usize, &str)| {
        !text[..at].ends_with(char::is_alphanumeric) && !text[at + 1..].starts_with([' ', '&'])
    };
    text.match_indices('&').any(is_anchor)
}

/// Each level of blocks but every other takes a column.
fn may_nest_blocks(text: &str) -> bool {
    let is_margin = |start: &[u8]| start.iter().all(|byte| matches!(byte, b' ' | b'-' | b'?' | b':'));
    text.lines().any(|line| line.as_bytes().get(..limits::DEPTH / 2).is_some_and(is_margin))
}

/// Counts brackets, and answers yes wherever one might be inside a string, a comment or a tag.
fn may_nest_brackets(text: &str) -> bool {
    let (bytes, mut depth, mut quote) = (text.as_bytes(), 0_usize, None);
    for (at, &byte) in bytes.iter().enumerate() {
        let before = &bytes[..at];
        match (byte, quote) {
            (b'[' | b'{', None) if depth < limits::DEPTH => depth += 1,
            _ if depth == 0 => {}
            (b']' | b'}', None) => depth -= 1,
            (b'[' | b'{' | b']' | b'}', _) | (b'\\', Some(_)) => return true,
            (b'"' | b'\'', None) => match (before.trim_ascii_end(), before) {
                ([.., b'[' | b'{' | b','] | [.., b'"', b':'], _) | (_, [.., b':', b' ']) => quote = Some(byte),
                _ => return true,
            },
            (b'#' | b'!', None) if !before.last().is_some_and(u8::is_ascii_alphanumeric) => return true,
            _ => quote = quote.filter(|quote| *quote != byte),
        }
    }
    false
}

#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

impl AddAssign for Size {
    fn add_assign(&mut self, more: Self) {
        (self.values, self.bytes) = (self.values + more.values, self.bytes + more.bytes);
    }
}

#[derive(Default)]
struct Tally {
    names: HashSet<String>,
    anchored: HashMap<usize, Size>,
    /// Each open list or map: its anchor, and its size so far.
    open: Vec<(usize, Size)>,
    aliased: Size,
}

impl Tally {
    fn count(&mut self, event: Event<'_>) -> Result<(), String> {
        const NO_ANCHOR: usize = 0;
        let (anchor, size) = match event {
            Event::Anchor { name, .. } if !self.names.insert(name.to_string()) => {
                return Err(format!("the anchor `&{name}` is defined twice"));
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                self.open.push((anchor_id, Size { values: 1, bytes: 0 }));
                return if self.open.len() > limits::DEPTH { Err(too_deep(limits::DEPTH)) } else { Ok(()) };
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.open.pop().unwrap_or_default(),
            Event::Scalar { value, anchor_id, .. } => (anchor_id, Size { values: 1, bytes: value.len() }),
            Event::Alias { anchor_id, .. } => {
                let size = *self.anchored.get(&anchor_id).ok_or("this alias is inside its own anchor")?;
                self.aliased += size;
                if self.aliased.values > limits::ALIASED_VALUES || self.aliased.bytes > limits::ALIASED_BYTES {
                    return Err(too_many_aliases());
                }
                (NO_ANCHOR, size)
            }
            _ => return Ok(()),
        };
        if anchor != NO_ANCHOR {
            self.anchored.insert(anchor, size);
        }
        self.open.last_mut().into_iter().for_each(|(_, whole)| *whole += size);
        Ok(())
    }
}

pub(super) fn too_many_aliases() -> String {
    let (values, mebibytes) = (limits::ALIASED_VALUES, limits::ALIASED_BYTES >> 20);
    format!("its aliases expand past the limit of {values} values or {mebibytes} MiB")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_ledgers_need_no_second_pass() {
        let text = "a: [\"x\", 'y']\nb: {\"c\": [skeleton://d#e], f: \"R&D & more\"}\ng: it's [fine] # really\n";
        assert!(!may_have_anchors(text) && !may_nest_blocks(text) && !may_nest_brackets(text));
    }

    #[test]
    fn no_disguised_bracket_hides_deep_nesting() {
        for level in [r#"["]","#, "[']',", r#"[a"b, "]","#, r#"["\"]","#, "[ #]\n", r#"["[]]","#, "['a'']',", "["] {
            assert!(may_nest_brackets(&level.repeat(limits::DEPTH + 1)), "{level}");
        }
    }
}
