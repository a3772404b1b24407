//! Keeps from serde_yaml what would make it hang, run out of memory or misread.
//!
//! serde_yaml loads all of a file's events before it hands out a value, takes quadratic time on
//! nested brackets, and gives an alias the wrong value once an anchor's name is used twice. A file
//! with a sign of any of these first goes through granit-parser, which streams its events.

use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Marker, Parser, ScanError, Span};
use project_state_base::limits::{self, too_deep, too_many_aliases, too_many_values};

use super::prescan;

/// Fails with the place and cause of the first fault.
pub(super) fn check(text: &str) -> Result<(), (Marker, String)> {
    let may_be_costly = prescan::may_nest_brackets_too_deep(text) || prescan::may_have_too_many_values(text);
    if !may_be_costly && prescan::anchor_names(text).next().is_none() {
        return Ok(());
    }
    // serde_yaml also ends a line at these, as YAML 1.1 does.
    let text = text.replace(['\u{85}', '\u{2028}', '\u{2029}'], "\n");
    let mut tally = Tally::default();
    for event in events(&text) {
        match event {
            Ok((event, span)) => tally.take(&event).map_err(|fault| (span.start, fault))?,
            Err(error) if *error.kind() == ErrorKind::RecursionLimitExceeded => {
                return Err((*error.marker(), too_deep(limits::DEPTH)));
            }
            // serde_yaml reads a few things that YAML 1.2 forbids, so where it safely can, it judges the syntax.
            Err(_) if !may_be_costly && has_harmless_anchors(&text) => break,
            Err(error) => return Err((*error.marker(), format!("invalid YAML: {}", error.info()))),
        }
    }
    Ok(())
}

/// The events of `text`, up to its first syntax error, by rules as near to serde_yaml's as can be set.
pub(super) fn events(text: &str) -> impl Iterator<Item = Result<(Event<'_>, Span), ScanError>> {
    let options = granit_parser::options! {
        emit_anchor_events: true,
        emit_comments: false,
        bom_inside_document_as_content: true,
        block_scalar_indent_at_least_one: true,
        flow_nesting_limit: limits::DEPTH,
    };
    Parser::new_from_str_with_options(text, options)
}

/// The tree's builder bounds what aliases add, but cannot see the length of a number or a tag that they repeat.
fn has_harmless_anchors(text: &str) -> bool {
    const LONG_WORD: usize = 1024;
    let mut names = HashSet::default();
    prescan::anchor_names(text).all(|name| names.insert(name))
        && names.len() <= limits::ANCHORS
        && text.split_ascii_whitespace().all(|word| word.len() < LONG_WORD)
}

/// Keys and values, and the bytes of their text.
#[derive(Clone, Copy, Default)]
struct Size {
    values: usize,
    bytes: usize,
}

/// Adds up the size that a document has once its aliases are expanded.
#[derive(Default)]
struct Tally {
    total: Size,
    aliased: Size,
    /// The anchor of each node that has not ended, and the total before that node.
    open: Vec<(Option<usize>, Size)>,
    anchored: HashMap<usize, Size>,
    names: HashSet<String>,
}

impl Tally {
    fn take(&mut self, event: &Event<'_>) -> Result<(), String> {
        match event {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => self.start(event),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(),
            Event::Scalar { value, .. } => {
                self.start(event);
                self.total.bytes += value.len();
                self.end();
            }
            Event::Anchor { name, .. } => self.define(name)?,
            Event::Alias { anchor_id, .. } => self.expand(*anchor_id)?,
            _ => {}
        }
        // The top level is no key or value.
        if self.total.values > limits::VALUES + 1 { Err(too_many_values(limits::VALUES)) } else { Ok(()) }
    }

    fn start(&mut self, node: &Event<'_>) {
        self.open.push((node.anchor_id(), self.total));
        self.total.values += 1;
        self.total.bytes += node.tag().map_or(0, |tag| tag.suffix().len());
    }

    fn end(&mut self) {
        if let Some((Some(anchor), before)) = self.open.pop() {
            let size = Size { values: self.total.values - before.values, bytes: self.total.bytes - before.bytes };
            self.anchored.insert(anchor, size);
        }
    }

    fn define(&mut self, written: &str) -> Result<(), String> {
        // serde_yaml ends a name at any of these, and refuses one with other punctuation.
        let name = written.split(['?', ':', '%', '@', '`']).next().unwrap_or_default();
        if !self.names.insert(name.into()) {
            return Err(format!("the anchor `&{name}` is defined twice"));
        }
        if self.names.len() > limits::ANCHORS {
            return Err(format!("it has more than the limit of {} anchors", limits::ANCHORS));
        }
        Ok(())
    }

    fn expand(&mut self, anchor: usize) -> Result<(), String> {
        let size = *self.anchored.get(&anchor).ok_or("this alias is inside its own anchor")?;
        self.total.values += size.values;
        self.total.bytes += size.bytes;
        // The alias itself is written, not added.
        self.aliased.values += size.values - 1;
        self.aliased.bytes += size.bytes;
        let is_too_much = self.aliased.values > limits::ALIASED_VALUES || self.aliased.bytes > limits::ALIASED_BYTES;
        if is_too_much { Err(too_many_aliases()) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(text: &str) -> Option<String> {
        check(text).err().map(|(_, cause)| cause)
    }

    #[test]
    fn no_disguised_bracket_hides_deep_nesting() {
        let disguises = [r#"["]","#, "[']',", r#"[a"b, "]","#, r#"["\"]","#, "[ #]\n", r#"["[]]","#, "['a'']',"];
        for level in disguises.into_iter().chain(["[", "[!<]> a,", "{a: ", " #\u{2028}["]) {
            assert_ne!(fault(&level.repeat(limits::DEPTH)), Some(too_deep(limits::DEPTH)), "{level}");
            assert_eq!(fault(&level.repeat(limits::DEPTH + 1)), Some(too_deep(limits::DEPTH)), "{level}");
        }
    }

    #[test]
    fn an_ordinary_file_needs_no_second_pass() {
        let entry =
            "- {id: unit-01, paths: [\"lib/a/\", 'b.py'], day: 2026-03-02} # R&D [1]\n- True to C++ & 0x1F too\n";
        let text = entry.repeat(1000);
        assert!(!prescan::may_nest_brackets_too_deep(&text) && !prescan::may_have_too_many_values(&text));
        assert!(!prescan::may_have_odd_spellings(&text) && prescan::anchor_names(&text).next().is_none());
    }

    #[test]
    fn anchors_and_values_are_counted() {
        let anchors = |count: usize| (0..count).map(|number| format!("- &{number}\n")).collect::<String>();
        assert_eq!(fault(&anchors(limits::ANCHORS)), None);
        assert!(fault(&anchors(limits::ANCHORS + 1)).unwrap().contains("anchors"));
        assert!(prescan::may_have_too_many_values(&format!("{{{}a}}", "a,".repeat(limits::VALUES / 2))));
        let with_room_for = |values: usize| {
            let mut tally = Tally { total: Size { values: limits::VALUES - values, bytes: 0 }, ..Tally::default() };
            events("{a: &l [b], c: *l}").try_for_each(|event| tally.take(&event.unwrap().0))
        };
        assert_eq!([with_room_for(6), with_room_for(5)], [Ok(()), Err(too_many_values(limits::VALUES))]);
    }
}
