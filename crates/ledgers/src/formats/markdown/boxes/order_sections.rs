//! What the sections about order state, such as "Dependencies": in sentences, in tables, and in diagrams.

use super::line::BoxLine;
use super::statements::{self, Name, Statement};
use super::{Dialect, ids};
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::vocabulary::{
    self, BEFORE_OTHERS, CHOICES, DEPENDENCY_LABELS, NEEDS, NEGATIONS, ORDER_HEADINGS, SIDE_BY_SIDE,
};

/// A level of a diagram counts for so many names.
const WIDEST_LEVEL: usize = 32;

/// Each statement, with its line.
pub(super) fn in_sections(page: &Page) -> Vec<(usize, Statement)> {
    let (mut table, mut diagram, mut found) = (Table::default(), Diagram::default(), Vec::new());
    for line in lines_about_order(page) {
        let text = page.line(line).trim();
        let mut stated = Vec::new();
        match text.strip_prefix('|').filter(|_| !page.is_quoted(line)) {
            Some(row) => stated.extend(table.take(row)),
            None => {
                table = Table::default();
                stated.extend(statements::in_line(text));
            }
        }
        if page.is_quoted(line) && !text.starts_with("```") {
            stated.extend(diagram.take(text));
        } else {
            diagram = Diagram::default();
        }
        found.extend(stated.into_iter().map(|statement| (line, statement)));
    }
    found
}

/// The numbers in each sentence such as "Tasks 1 and 2 can run in parallel".
pub(super) fn side_by_side(page: &Page) -> impl Iterator<Item = Vec<&str>> {
    lines_about_order(page).flat_map(|line| page.line(line).split(". ")).filter_map(|sentence| {
        let words = sentence.split([' ', ',', ':', '*']).map(|word| word.trim_matches(['.', '-', '(', ')']));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let (first, rest) = words.split_first()?;
        let is_number = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
        let (subject, said) = rest.split_at(rest.iter().take_while(|word| is_number(word) || **word == "and").count());
        let after = &said[said.iter().position(|word| vocabulary::has(SIDE_BY_SIDE, word))? + 1..];
        let is_about_others =
            matches!(after, [link, next, ..] if vocabulary::has(BEFORE_OTHERS, link) && *next != "each");
        let is_in_doubt = said.iter().any(|word| vocabulary::has(NEGATIONS, word) || vocabulary::has(CHOICES, word));
        (first.eq_ignore_ascii_case("tasks") && !is_about_others && !is_in_doubt)
            .then(|| subject.iter().copied().filter(is_number).collect())
    })
}

/// The lines under the headings about order, apart from headings and boxes.
fn lines_about_order(page: &Page) -> impl Iterator<Item = usize> {
    let mut headings = page.headings.iter().peekable();
    let mut section_level = None;
    page.body().filter(move |&line| match headings.next_if(|heading| heading.line == line) {
        Some(heading) => {
            let still_open = section_level.filter(|level| heading.level > *level);
            section_level = still_open.or(is_about_order(heading).then_some(heading.level));
            false
        }
        None => section_level.is_some() && BoxLine::parse(page.line(line), Dialect::Checklist.rules()).is_none(),
    })
}

/// "Phase Dependencies" is, and "Phase 2: Update dependencies" is not.
fn is_about_order(heading: &Heading) -> bool {
    let words = heading.words();
    vocabulary::is_any_in(ORDER_HEADINGS, &words) && (!ids::is_phase(&words) || words.starts_with("phase depend"))
}

#[derive(Default)]
enum Table {
    #[default]
    NotBegun,
    /// The position of its column of what is needed.
    OfNeeds(usize),
    Other,
}

impl Table {
    fn take(&mut self, row: &str) -> Option<Statement> {
        let cells: Vec<&str> = row.split('|').collect();
        match *self {
            Self::NotBegun => {
                *self = cells.iter().position(|cell| heads_needs(cell)).map_or(Self::Other, Self::OfNeeds);
                None
            }
            Self::OfNeeds(column) => {
                let needs = cells.get(column)?;
                let later = cells[..column].iter().find_map(|cell| statements::names_in(cell).into_iter().next())?;
                statements::in_cell(needs, &[later])
            }
            Self::Other => None,
        }
    }
}

fn heads_needs(cell: &str) -> bool {
    let cell = cell.trim_matches([' ', '*']).to_lowercase();
    let mut labels = vocabulary::each(DEPENDENCY_LABELS).chain(vocabulary::each(NEEDS));
    cell.ends_with("after") || labels.any(|label| cell.starts_with(label))
}

/// A drawing whose levels are joined by arrows that point down.
#[derive(Default)]
struct Diagram {
    above: Vec<Name>,
    has_arrow: bool,
    /// Whether a line runs across since the level above, and so joins all its columns.
    has_bar: bool,
}

impl Diagram {
    fn take(&mut self, row: &str) -> Vec<Statement> {
        let names = statements::subjects_in(row);
        if names.is_empty() {
            self.has_arrow |= row.contains(['▼', '↓']) || row.split_whitespace().any(|word| word == "v");
            self.has_bar |= row.contains("──") || row.contains("--");
            return Vec::new();
        }
        let before = std::mem::take(self);
        // The branches of a tree are side by side, though they are written one below the other.
        if row.contains(['├', '└']) {
            return Vec::new();
        }
        self.above.clone_from(&names);
        if !before.has_arrow {
            self.above.extend(before.above.into_iter().take(WIDEST_LEVEL).filter(|_| !before.has_bar));
            return Vec::new();
        }
        let statement = |later, earlier| Statement { later, earlier, is_complete: false };
        if before.has_bar || before.above.len() == 1 {
            vec![statement(names, before.above)]
        } else if before.above.len() == names.len() {
            names.into_iter().zip(before.above).map(|(later, earlier)| statement(vec![later], vec![earlier])).collect()
        } else {
            Vec::new()
        }
    }
}
