//! What `ROADMAP.md` says of each phase: in the list of boxes, under its heading, and in the table of progress.

use std::collections::BTreeMap;
use std::ops::Range;

use super::names::{Number, id_in};
use crate::formats::markdown::page::Page;
use crate::model::{Meaning, Origin, Remark};

#[derive(Default)]
pub(super) struct Roadmap<'a>(pub(super) BTreeMap<Number, Entry<'a>>);

/// One phase.
pub(super) struct Entry<'a> {
    pub(super) name: String,
    /// Its heading, or else its box.
    pub(super) line: Line<'a>,
    /// The text under its heading.
    pub(super) section: &'a str,
    pub(super) goal: Option<&'a str>,
    pub(super) depends_on: Option<Line<'a>>,
    /// The line that says how many plans it has.
    pub(super) plan_count: Option<Line<'a>>,
    /// The boxes of its plans, each with whether it is ticked.
    pub(super) plans: BTreeMap<Number, (Line<'a>, bool)>,
    /// The line that says that it is complete.
    pub(super) completed: Option<Line<'a>>,
    /// The line that says that it is not to be done.
    pub(super) dropped: Option<Line<'a>>,
    has_box: bool,
    is_shipped: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    page: &'a Page,
    number: usize,
}

/// A heading or a box that starts with `Phase N`.
struct Mention<'a> {
    number: Number,
    name: String,
    line: Line<'a>,
    form: Form,
    is_struck: bool,
    /// Whether it is folded away with a milestone that has shipped.
    is_shipped: bool,
}

enum Form {
    Box { is_ticked: bool },
    Heading { section: Range<usize> },
}

impl<'a> Line<'a> {
    pub(super) fn text(self) -> &'a str {
        self.page.line(self.number)
    }

    /// What follows the label in `**Goal**: words`.
    pub(super) fn value(self) -> &'a str {
        self.text().split_once([':', '：']).unwrap_or_default().1.trim_start_matches('*').trim()
    }

    pub(super) fn origin(self) -> Origin {
        self.page.origin(self.number)
    }

    pub(super) fn remark(self, meaning: Meaning) -> Remark {
        Remark::new(meaning, self.text(), self.origin())
    }
}

impl<'a> Roadmap<'a> {
    pub(super) fn of(page: &'a Page) -> Self {
        let mut mentions = mentions(page);
        // Numbers can start again with a milestone, and then they mean the new phases.
        mentions.sort_by_key(|mention| !mention.is_shipped);
        let mut entries = BTreeMap::<Number, Entry<'a>>::new();
        for mention in mentions {
            let first_word = |name: &str| name.split_whitespace().next().map(str::to_lowercase);
            let is_another = |entry: &Entry<'_>| {
                entry.is_shipped && !mention.is_shipped && first_word(&entry.name) != first_word(&mention.name)
            };
            let known = entries.remove(&mention.number).filter(|entry| !is_another(entry));
            let mut entry = known.unwrap_or_else(|| Entry::new(&mention));
            entry.add(&mention);
            entries.insert(mention.number, entry);
        }
        for (number, status, line) in progress_rows(page) {
            let Some(entry) = entries.get_mut(&number) else { continue };
            if ["deferred", "skipped", "cancelled", "dropped"].iter().any(|word| status.starts_with(word)) {
                entry.dropped = Some(line);
            } else if !entry.has_box && !entry.is_shipped {
                let is_complete = ["complete", "shipped", "done"].iter().any(|word| status.starts_with(word));
                entry.completed = is_complete.then_some(line);
            }
        }
        Self(entries)
    }
}

impl<'a> Entry<'a> {
    fn new(mention: &Mention<'a>) -> Self {
        Self {
            name: mention.name.clone(),
            line: mention.line,
            section: "",
            goal: None,
            depends_on: None,
            plan_count: None,
            plans: BTreeMap::new(),
            completed: mention.is_shipped.then_some(mention.line),
            dropped: None,
            has_box: false,
            is_shipped: mention.is_shipped,
        }
    }

    fn add(&mut self, mention: &Mention<'a>) {
        if mention.is_struck || mention.number.is_backlog() {
            self.dropped = Some(mention.line);
        }
        match &mention.form {
            Form::Box { is_ticked } => {
                self.has_box = true;
                self.completed = (*is_ticked || mention.is_shipped).then_some(mention.line);
            }
            Form::Heading { section } => {
                let page = mention.line.page;
                let lines = || page.prose(section.clone()).map(|(number, _)| Line { page, number });
                let labelled = |label: &str| {
                    lines().find(|line| {
                        let written = line.text().split_once([':', '：']).unwrap_or_default().0;
                        written.trim_matches(['*', '_', '-', ' ']).eq_ignore_ascii_case(label)
                    })
                };
                (self.name, self.line) = (mention.name.clone(), mention.line);
                self.section = page.lines(section.clone()).trim();
                self.goal = labelled("goal").map(Line::value);
                self.depends_on = labelled("depends on").or_else(|| labelled("dependencies")).or(self.depends_on);
                self.plan_count = labelled("plans");
                self.plans.extend(lines().filter_map(|line| {
                    let (is_ticked, text) = boxed(line.text())?;
                    let name = text.trim_start_matches(['*', '`', '[']).split([' ', ':', '*', '`', ']']).next()?;
                    let number = Number::leading(&id_in(name), 2).filter(|_| name.contains('-'))?;
                    Some((number, (line, is_ticked)))
                }));
            }
        }
    }
}

fn mentions(page: &Page) -> Vec<Mention<'_>> {
    let (mut mentions, mut is_shipped) = (Vec::new(), false);
    for (number, text) in page.prose(page.body()) {
        if text.contains("<summary") {
            let words = text.to_lowercase();
            is_shipped = words.contains('✅')
                || words
                    .split(|c: char| !c.is_alphabetic())
                    .any(|word| ["shipped", "complete", "completed"].contains(&word));
        }
        is_shipped &= !text.contains("</details>");
        let heading = page.headings.binary_search_by_key(&number, |heading| heading.line).ok();
        let (form, words) = match (heading, boxed(text)) {
            (Some(heading), _) => (Form::Heading { section: section_of(page, heading) }, text),
            (None, Some((is_ticked, words))) => (Form::Box { is_ticked }, words),
            (None, None) => continue,
        };
        let (marks, words) = words.split_at(words.find(char::is_alphanumeric).unwrap_or_default());
        if let Some((phase, name)) = phase_in(words) {
            let line = Line { page, number };
            mentions.push(Mention { number: phase, name, line, form, is_struck: marks.contains("~~"), is_shipped });
        }
    }
    mentions
}

fn section_of(page: &Page, heading: usize) -> Range<usize> {
    let own = &page.headings[heading];
    let next =
        page.headings[heading + 1..].iter().find(|later| later.level <= own.level || phase_in(&later.text).is_some());
    own.line + 1..next.map_or(page.len(), |next| next.line)
}

/// The number and the name in `Phase 2.1: Refunds** - words`.
fn phase_in(words: &str) -> Option<(Number, String)> {
    let rest = words.get(..6).filter(|start| start.eq_ignore_ascii_case("phase ")).map(|_| &words[6..])?;
    let (number, rest) = rest.split_at(rest.find([':', '：', ' ', '*', '~']).unwrap_or(rest.len()));
    // `Phase 2 notes` is about a phase, and does not declare one.
    let is_declared = !rest.trim_start().starts_with(char::is_alphanumeric);
    let name = rest.trim_start_matches([':', '：', ' ', '*', '-', '–', '—']).split("**").next()?.split("~~").next()?;
    Some((Number::leading(number.trim_end_matches('.'), 2).filter(|_| is_declared)?, name.trim().into()))
}

/// Whether the box that starts `line` is ticked, and what follows it.
fn boxed(line: &str) -> Option<(bool, &str)> {
    let (mark, words) =
        line.trim_start().strip_prefix(['-', '*', '+'])?.trim_start().strip_prefix('[')?.split_once(']')?;
    (mark.chars().count() <= 1).then(|| (mark.eq_ignore_ascii_case("x"), words.trim_start()))
}

/// The phase and the status, in lower case, of each row in a table with the columns `Phase` and `Status`.
fn progress_rows(page: &Page) -> Vec<(Number, String, Line<'_>)> {
    let (mut rows, mut status_column) = (Vec::new(), None);
    for (number, text) in page.prose(page.body()) {
        let plain = |cell: &str| cell.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let cells: Vec<String> =
            text.trim_start().strip_prefix('|').into_iter().flat_map(|row| row.split('|')).map(plain).collect();
        match cells.first().map(String::as_str) {
            None => status_column = None,
            Some("phase") => status_column = cells.iter().position(|cell| cell == "status"),
            Some(first) => {
                let word = first.trim_start_matches("phase ").split([' ', ':']).next().unwrap_or_default();
                let (phase, status) =
                    (Number::parse(word.trim_end_matches('.')), status_column.and_then(|column| cells.get(column)));
                rows.extend(phase.zip(status).map(|(phase, status)| (phase, status.clone(), Line { page, number })));
            }
        }
    }
    rows
}
