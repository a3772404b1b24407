//! A Markdown file as lines, with its headings and the lines that only quote something.

use std::ops::Range;
use std::sync::Arc;

use project_state_base::{Code, Error, Place, Result, limits};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::formats::text::with_unix_line_ends;
use crate::model::{Class, Finding, Origin};
use crate::source::Source;

/// What opens and closes front matter.
const RULE: &str = "---";

pub(super) struct Page {
    pub(super) path: Arc<str>,
    /// The file's text, with `\n` for every kind of line end.
    text: String,
    /// The offset of each line, and then that of a line after the last.
    starts: Vec<usize>,
    /// For each line, whether it is in a code fence or an HTML comment.
    quoted: Vec<bool>,
    /// The lines between the two `---` at the top.
    pub(super) front_matter: Option<Range<usize>>,
    body_start: usize,
    pub(super) headings: Vec<Heading>,
    /// The lines of each code fence, with its markers.
    pub(super) fences: Vec<Range<usize>>,
}

pub(super) struct Heading {
    /// Its line, from 0, as every line number of a page is.
    pub(super) line: usize,
    pub(super) level: usize,
    /// Its text, without markup.
    pub(super) text: String,
}

impl Page {
    /// Decodes `file`. None if it is in the middle of a merge, where any item may be there twice.
    pub(super) fn read(file: &Source, findings: &mut Vec<Finding>) -> Result<Option<Self>> {
        let text = file.input().lossy_text()?;
        let is_lossy = text.contains(char::REPLACEMENT_CHARACTER) && str::from_utf8(file.input().bytes).is_err();
        let text = with_unix_line_ends(&text);
        let mut lines = text.split('\n').take_while(|_| text.len() > limits::TEXT_BYTES);
        if let Some(line) = lines.position(|line| line.len() > limits::TEXT_BYTES) {
            let error = Error::new(Code::LedgerInvalid, limits::too_long(), "shorten that line");
            return Err(error.at(Place::line(file.path(), line + 1)));
        }
        let page = Self::of(file.path(), text);
        if let Some((line, _)) = page.prose(0..page.len()).find(|(_, text)| text.starts_with("<<<<<<<")) {
            let message = "it holds merge-conflict markers, so nothing is read from it; finish the merge, keeping what each side closed";
            findings.push(page.finding(Class::MergeConflict, line, message));
            return Ok(None);
        }
        let garbled = if is_lossy { page.text.find(char::REPLACEMENT_CHARACTER) } else { page.text.find('\0') };
        if let Some(offset) = garbled {
            let message = "it is not valid UTF-8 or UTF-16 text, so some of it is lost; save it as UTF-8";
            findings.push(page.finding(Class::WrongShape, page.line_at(offset), message));
        }
        Ok(Some(page))
    }

    pub(super) fn of(path: &str, text: String) -> Self {
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
        let starts = Vec::from_iter([0].into_iter().chain(ends.map(|end| end + 1)));
        let quoted = vec![false; starts.len() - 1];
        let mut page = Self {
            path: path.into(),
            text,
            starts,
            quoted,
            front_matter: None,
            body_start: 0,
            headings: Vec::new(),
            fences: Vec::new(),
        };
        page.find_front_matter();
        page.find_blocks();
        page
    }

    /// The line after the `---` at the top.
    fn front_matter_start(&self) -> Option<usize> {
        let first = (0..self.len()).find(|line| !self.line(*line).trim().is_empty())?;
        matches!(self.line(first).strip_prefix(RULE)?.trim(), "" | "yaml" | "yml").then_some(first + 1)
    }

    fn find_front_matter(&mut self) {
        let Some(start) = self.front_matter_start() else { return };
        let Some(end) = (start..self.len()).find(|line| self.line(*line).starts_with(RULE)) else { return };
        let has_key =
            |line| self.line(line).split_once(':').is_some_and(|(key, _)| !key.trim_end().contains([' ', '*']));
        if !(start..end).any(has_key) {
            return;
        }
        self.front_matter = Some(start..end);
        self.body_start = end + 1;
        // As in `---## Description`. Blanks keep the rest of the line where it is.
        if !self.line(end).trim_start_matches('-').trim().is_empty() {
            self.text.replace_range(self.starts[end]..self.starts[end] + RULE.len(), &" ".repeat(RULE.len()));
            self.body_start = end;
        }
    }

    /// Has a space for each non-breaking one, as text that is pasted from a web page has between its words.
    pub(super) fn with_plain_spaces(self) -> Self {
        if self.text.contains('\u{a0}') { Self::of(&self.path, self.text.replace('\u{a0}', " ")) } else { self }
    }

    /// Takes all that follows an opening `---` for front matter, if nothing closes it.
    pub(super) fn with_unclosed_front_matter(mut self) -> Self {
        if let Some(start) = self.front_matter_start().filter(|_| self.front_matter.is_none()) {
            self.front_matter = Some(start..self.len());
            self.body_start = self.len();
            self.headings.clear();
        }
        self
    }

    fn find_blocks(&mut self) {
        let start = self.starts[self.body().start].min(self.text.len());
        let (mut headings, mut fences, mut comments) = (Vec::new(), Vec::new(), Vec::new());
        let mut heading: Option<Heading> = None;
        for (event, range) in Parser::new(&self.text[start..]).into_offset_iter() {
            let lines = || self.line_at(start + range.start)..self.line_at(start + range.end.saturating_sub(1)) + 1;
            let source = &self.text[start + range.start..start + range.end];
            match event {
                // A rule that is typed straight under a bold remark or a paragraph is not meant as an underline.
                Event::Start(Tag::Heading { level, .. }) if lines().len() <= 2 && !source.starts_with("**") => {
                    heading = Some(Heading { line: lines().start, level: level as usize, text: String::new() });
                }
                Event::Text(text) | Event::Code(text) => heading.iter_mut().for_each(|it| it.text += &text),
                Event::End(TagEnd::Heading(_)) => headings.extend(heading.take()),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => fences.push(lines()),
                Event::Start(Tag::HtmlBlock) if source.trim_start().starts_with("<!--") => comments.push(lines()),
                _ => {}
            }
        }
        fences.iter().chain(&comments).for_each(|lines| self.quoted[lines.clone()].fill(true));
        self.headings = headings;
        self.fences = fences;
    }

    pub(super) fn len(&self) -> usize {
        self.quoted.len()
    }

    /// The lines after the front matter.
    pub(super) fn body(&self) -> Range<usize> {
        self.body_start..self.len()
    }

    pub(super) fn line(&self, line: usize) -> &str {
        self.lines(line..line + 1)
    }

    /// The text of `lines`, without the last line end.
    pub(super) fn lines(&self, lines: Range<usize>) -> &str {
        if lines.is_empty() { "" } else { &self.text[self.starts[lines.start]..self.starts[lines.end] - 1] }
    }

    pub(super) fn is_quoted(&self, line: usize) -> bool {
        self.quoted[line]
    }

    /// The `lines` outside code fences and comments, each with its number.
    pub(super) fn prose(&self, lines: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        lines.filter(|line| !self.quoted[*line]).map(|line| (line, self.line(line)))
    }

    /// The lines under the first heading that starts with one of `names`, up to the next that `ends` them.
    pub(super) fn section_until(
        &self,
        names: &[&str],
        ends: impl Fn(&Heading, &Heading) -> bool,
    ) -> Option<Range<usize>> {
        let at = self.headings.iter().position(|heading| heading.level > 1 && heading.is_one_of(names))?;
        let heading = &self.headings[at];
        let end = self.headings[at + 1..].iter().find(|later| ends(heading, later));
        let height = if self.line(heading.line).contains('#') { 1 } else { 2 };
        Some(heading.line + height..end.map_or(self.len(), |end| end.line))
    }

    /// The lines under the first heading that is one of `names`, with its subsections.
    pub(super) fn section(&self, names: &[&str]) -> Option<Range<usize>> {
        self.section_until(names, |heading, later| later.level <= heading.level)
    }

    /// The first heading, if it is of the top level.
    pub(super) fn title(&self) -> Option<&Heading> {
        self.headings.first().filter(|heading| heading.level == 1)
    }

    pub(super) fn origin(&self, line: usize) -> Origin {
        Origin { path: self.path.clone(), line: Some(line + 1), jsonpointer: None }
    }

    pub(super) fn finding(&self, class: Class, line: usize, message: impl Into<String>) -> Finding {
        Finding::in_file(class, self.origin(line), message)
    }

    fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }
}

impl Heading {
    /// Its words in lower case, without the number or the emoji before them.
    pub(super) fn words(&self) -> String {
        self.text.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase()
    }

    /// Whether it is one of `names`, perhaps with a remark in brackets.
    pub(super) fn is_one_of(&self, names: &[&str]) -> bool {
        names.contains(&self.words().split('(').next().unwrap_or_default().trim_end_matches([' ', ':']))
    }
}
