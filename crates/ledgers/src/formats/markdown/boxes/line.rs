//! One line with a box: its mark, its number, its tags and its text.

use super::dialect::{Rules, Tags};
use crate::formats::vocabulary::TICKS;

const LONGEST_TAG: usize = 24;
const LONGEST_NUMBER: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Open,
    Begun,
    Done,
}

#[derive(Debug)]
pub(super) struct BoxLine<'a> {
    /// The character between the brackets; a space if there is none.
    pub(super) mark: char,
    pub(super) state: State,
    pub(super) label: Label<'a>,
}

/// What follows a box, or what a heading says.
#[derive(Debug, Default)]
pub(super) struct Label<'a> {
    pub(super) number: Option<&'a str>,
    pub(super) is_parallel: bool,
    pub(super) is_optional: bool,
    /// The tags in brackets, such as `US1`.
    pub(super) tags: Vec<&'a str>,
    pub(super) text: String,
}

/// The width of the blanks that `line` starts with.
pub(super) fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// What follows the list marker that `line` starts with.
pub(super) fn after_marker(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    match line.len() - rest.len() {
        0 => rest.strip_prefix(['-', '*', '+']),
        1..=9 => rest.strip_prefix(['.', ')']),
        _ => None,
    }
}

impl<'a> BoxLine<'a> {
    /// OpenSpec counts by a rule of its own, which is followed to the letter. The others leave out legends, and take
    /// a box in a heading, and one whose brackets a formatter has escaped.
    pub(super) fn parse(line: &'a str, rules: &Rules) -> Option<Self> {
        let is_strict = rules.counts_lines;
        let heading = Some(line.trim_start_matches('#')).filter(|_| line.starts_with('#') && !is_strict);
        let start = heading.map_or_else(|| after_marker(line), |it| after_marker(it).or(Some(it)))?.trim_start();
        let start = if is_strict { start } else { start.trim_start_matches('\\') };
        let (inside, rest) = start.strip_prefix('[')?.split_once(']')?;
        let inside = if is_strict { inside } else { inside.trim_end_matches(['\\', '\u{fe0f}']) };
        let mut marks = inside.trim().chars();
        let mark = marks.next().unwrap_or(' ');
        let is_link = rest.starts_with(['(', '[']) && (mark != ' ' || inside.is_empty());
        let is_legend = mark.is_alphanumeric() && !matches!(mark, 'x' | 'X') || rest.trim_start().starts_with("= ");
        // `- [x][P] T001` is a box, though Markdown could make a link of it.
        let is_tagged = rules.tags == Tags::Square && rest.starts_with("[P]");
        if marks.next().is_some() || is_link && !is_tagged || is_legend && !is_strict {
            return None;
        }
        let state = match mark {
            'x' | 'X' => State::Done,
            _ if TICKS.contains(mark) && !is_strict => State::Done,
            _ if rules.begun == Some(mark) => State::Begun,
            _ => State::Open,
        };
        let starred = rest.trim_start_matches('\\').strip_prefix('*').filter(|it| !it.starts_with('*'));
        let starred = starred.filter(|_| rules.tags == Tags::Round);
        let mut label = Label::parse(starred.unwrap_or(rest), rules);
        label.is_optional |= starred.is_some();
        Some(Self { mark, state, label })
    }
}

impl<'a> Label<'a> {
    pub(super) fn parse(text: &'a str, rules: &Rules) -> Self {
        // What is struck through keeps its number.
        if let Some(struck) =
            text.trim_start().strip_prefix("~~").filter(|rest| rest.contains("~~") && !rest.starts_with('~'))
        {
            let label = Self::parse_plain(struck, rules);
            return Self { text: format!("~~{}", label.text), ..label };
        }
        Self::parse_plain(text, rules)
    }

    fn parse_plain(text: &'a str, rules: &Rules) -> Self {
        let mut label = Self::default();
        let mut rest = label.take_tags(text, rules);
        let mut is_bold_open = false;
        if let Some((number, after)) = split_number(rest) {
            label.number = Some(number);
            let is_bold = rest.starts_with("**");
            let closing = &after[..after.len() - after.trim_start_matches(['*', '_', '`', ']', '.', ':', ')']).len()];
            is_bold_open = is_bold && !closing.contains("**");
            label.is_optional =
                rules.tags == Tags::Round && closing.matches('*').count() % 2 == 1 && !rest.starts_with('*');
            rest = label.take_tags(&after[closing.len()..], rules);
            rest = ["- ", "– ", "— "].iter().find_map(|dash| rest.strip_prefix(dash)).unwrap_or(rest);
        }
        if let Some(before) = rest.trim_end().strip_suffix("(P)").filter(|_| rules.tags == Tags::Round) {
            label.is_parallel = true;
            rest = before;
        }
        label.text = if is_bold_open { rest.trim().replacen("**", "", 1) } else { rest.trim().into() };
        label
    }

    /// Takes the tags that `text` starts with, and gives the rest.
    fn take_tags(&mut self, text: &'a str, rules: &Rules) -> &'a str {
        let mut rest = text.trim_start();
        while let Some((tag, after)) = split_tag(rest, rules) {
            match tag {
                "P" => self.is_parallel = true,
                _ => self.tags.extend(tag.split(',').map(str::trim)),
            }
            rest = after.trim_start();
        }
        rest
    }
}

fn split_tag<'t>(text: &'t str, rules: &Rules) -> Option<(&'t str, &'t str)> {
    match rules.tags {
        Tags::Round => text.strip_prefix("(P)").map(|rest| ("P", rest)),
        Tags::Square => {
            let wrapper = ["**", "`", "\\"].into_iter().find(|it| text.starts_with(it)).unwrap_or_default();
            let (tag, rest) = text[wrapper.len()..].strip_prefix('[')?.split_once(']')?;
            let rest = if wrapper == "\\" { rest } else { rest.strip_prefix(wrapper)? };
            let tag = tag.trim_end_matches('\\');
            (tag.len() <= LONGEST_TAG && !rest.starts_with('(') && !is_task_id(tag)).then_some((tag, rest))
        }
        Tags::None => None,
    }
}

/// Whether `word` is an id like `T005`, `T011a`, `T3.2`, `T-ERR` or `TASK-5`.
pub(super) fn is_task_id(word: &str) -> bool {
    let is_named = |name: &str| name.len() > 1 && !name.contains(char::is_lowercase) && story_id(word).is_none();
    word.strip_prefix("TASK").or(word.strip_prefix('T')).is_some_and(|rest| {
        !rest.contains([' ', ','])
            && (rest.starts_with(|c: char| c.is_ascii_digit()) || rest.strip_prefix('-').is_some_and(is_named))
    })
}

/// The epic, if any, and the number of a story's id: `US2`, `US-2`, `US2a` or `AUTH-US2`.
pub(super) fn story_id(word: &str) -> Option<(&str, u32)> {
    let (epic, rest) = word.strip_prefix("US").map(|rest| ("", rest)).or_else(|| word.split_once("-US"))?;
    let number = rest.trim_start_matches('-').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    epic.bytes().all(|letter| letter.is_ascii_uppercase()).then_some((epic, number))
}

/// The number that `text` starts with, and what follows it. `3 retries` and `S3 bucket` start with none.
fn split_number(text: &str) -> Option<(&str, &str)> {
    let start = text.trim_start_matches(['*', '_', '`', '[']);
    let length = start.find(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)).unwrap_or(start.len());
    let number = start[..length].trim_end_matches(['.', '-']);
    let after = &start[number.len()..];
    let digits = number.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let is_punctuated = after.trim_start_matches('*').starts_with(['.', ':', ')']) || after.starts_with("**");
    let is_number = match digits.strip_prefix(['-', '.']) {
        _ if is_task_id(number) => true,
        // `SC-006:` and `A.1`, but not `UTF-8`.
        Some(rest) => {
            digits.len() < number.len()
                && rest.starts_with(|c: char| c.is_ascii_digit())
                && (is_punctuated || digits.starts_with('.'))
        }
        None if !digits.starts_with(|c: char| c.is_ascii_digit()) || digits.contains('-') => false,
        // `F1.` is a number, and `P1:` a priority.
        None if digits.len() < number.len() => digits.contains('.') || after.starts_with('.'),
        None => digits.contains('.') || is_punctuated && digits.bytes().all(|it| it.is_ascii_digit()),
    };
    let goes_on = after.starts_with(['–', '%', '/', ',']) || after.starts_with("](");
    (is_number && !goes_on && number.len() <= LONGEST_NUMBER).then_some((number, after))
}

#[cfg(test)]
mod tests {
    use super::super::Dialect::{Checklist, Kiro, OpenSpec, SpecKit};
    use super::*;

    #[test]
    fn a_line_gives_its_state_number_flags_and_text() {
        for (dialect, line, expected) in [
            (SpecKit, "- [ ] T005 [P] [US1, US2] Model a fare", "Open T005 parallel US1 US2: Model a fare"),
            (SpecKit, "* [X] **T3.2** [P1] Test it", "Done T3.2 P1: Test it"),
            (SpecKit, "1. [ ] **T011a: Round** to cents", "Open T011a: Round to cents"),
            (SpecKit, "### [x] [P] [T-ERR] - Errors", "Done T-ERR parallel: Errors"),
            (SpecKit, r"+ \[ \] T001 \[P\] [Docs](a.md)", "Open T001 parallel: [Docs](a.md)"),
            (SpecKit, "- [P] tasks = different files", ""),
            (SpecKit, "- [x] = finished", ""),
            (Kiro, "  - [-] 1.2 Round", "Begun 1.2: Round"),
            (Kiro, "- [ ]* 1.3 (P) Test", "Open 1.3 parallel optional: Test"),
            (Kiro, "- [~] 3.V* Verify (P)", "Open 3.V parallel optional: Verify"),
            (Kiro, "- [ ] F1. 運賃", "Open F1: 運賃"),
            (OpenSpec, "-[ X ]done", "Done: done"),
            (OpenSpec, "3) [1] 2. Counted", "Open 2: Counted"),
            (OpenSpec, "- [A](url)", ""),
            (OpenSpec, "- [WIP] Not counted", ""),
            (Checklist, "- [✔️] 3 retries", "Done: 3 retries"),
            (Checklist, "- [] P1: UTF-8 names", "Open: P1: UTF-8 names"),
            (Checklist, "- [ ] FER-12: Price it", "Open FER-12: Price it"),
        ] {
            let read = BoxLine::parse(line, dialect.rules()).map(|BoxLine { state, label, .. }| {
                let flags =
                    [label.number, label.is_parallel.then_some("parallel"), label.is_optional.then_some("optional")];
                let words = String::from_iter(flags.into_iter().flatten().chain(label.tags).map(|it| format!(" {it}")));
                format!("{state:?}{words}: {}", label.text)
            });
            assert_eq!(read.unwrap_or_default(), expected, "{line}");
        }
    }
}
