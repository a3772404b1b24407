//! What a feature's own document says: its title, what it is for, and its numbered acceptance criteria.

use std::collections::HashMap;

use project_state_base::text::clipped;

use super::feature_order::{Named, named_in};
use crate::formats::markdown::page::Page;
use crate::formats::text::first_digits;
use crate::formats::vocabulary::{self, CONSTRAINTS};
use crate::source::Source;

const GOAL_HEADINGS: [&str; 8] =
    ["why", "introduction", "overview", "summary", "goal", "purpose", "problem", "problem statement"];
/// The start of a title that only says what kind of document this is.
const KINDS: [&str; 7] =
    ["feature specification", "specification", "requirements", "proposal", "change", "bugfix", "spec"];
const LONGEST_TEXT: usize = 1500;

pub(in crate::formats::markdown) struct Goal {
    pub(super) path: String,
    pub(super) title: Option<String>,
    pub(super) text: String,
    /// The acceptance criteria by number: `2.1` is the first criterion of `Requirement 2`.
    pub(super) criteria: HashMap<String, String>,
    pub(super) constraints: String,
    /// What may be other features that it needs.
    pub(super) needs: Vec<Named>,
}

/// The document that says how a feature is to be built.
pub(in crate::formats::markdown) struct Design {
    pub(super) path: String,
    pub(super) constraints: String,
}

impl Design {
    pub(in crate::formats::markdown) fn of(file: &Source) -> Self {
        let page = Page::read(file, &mut Vec::new()).ok().flatten();
        Self { path: file.path().into(), constraints: page.as_ref().map(constraints).unwrap_or_default() }
    }
}

impl Goal {
    /// The document only adds to a work order, so one that cannot be read says nothing.
    pub(in crate::formats::markdown) fn of(file: &Source) -> Option<Self> {
        let page = Page::read(file, &mut Vec::new()).ok()??.with_plain_spaces();
        let title = page.title().and_then(|heading| {
            let (kind, rest) = heading.text.split_once(':').unwrap_or((&heading.text, ""));
            let is_kind = KINDS.iter().any(|known| kind.to_lowercase().trim_end_matches(" document") == *known);
            Some(if is_kind { rest.trim() } else { &heading.text }.to_owned()).filter(|title| !title.is_empty())
        });
        let text = clipped(purpose(&page).unwrap_or_default(), LONGEST_TEXT);
        let (constraints, needs) = (constraints(&page), named_in(&page, page.len()));
        Some(Self { path: file.path().into(), title, text, criteria: criteria(&page), constraints, needs })
    }
}

/// What a page says that all its tasks must keep to.
pub(super) fn constraints(page: &Page) -> String {
    let section = |name| page.section(&[name]).map(|lines| format!("{name}:\n{}", page.lines(lines).trim()));
    let lines = page.prose(page.body()).map(|(_, text)| text).filter(|text| text.starts_with("**"));
    let lines = lines.filter(|text| vocabulary::labelled(CONSTRAINTS, text).is_some_and(|value| !value.is_empty()));
    let all: Vec<String> = lines.map(String::from).chain(vocabulary::each(CONSTRAINTS).filter_map(section)).collect();
    clipped(all.join("\n\n").trim_start_matches("constraints:\n"), LONGEST_TEXT)
}

/// The text between the title of a plan and its first heading or task, which is at the line `first_item`.
pub(super) fn head(page: &Page, first_item: usize) -> String {
    let start = page.title().map_or(page.body().start, |title| title.line + 1);
    let next = page.headings.iter().map(|heading| heading.line).find(|line| *line >= start);
    let lines = page.prose(start..next.unwrap_or(first_item).min(first_item)).map(|(_, text)| text);
    // A quotation there tells one tool's agents how to go through the whole file.
    let lines: Vec<&str> =
        lines.filter(|text| text.contains(char::is_alphanumeric) && !text.starts_with('>')).collect();
    let goal = page.section_until(&GOAL_HEADINGS, |_, _| true).filter(|lines| lines.end <= first_item);
    clipped(format!("{}\n{}", lines.join("\n"), page.lines(goal.unwrap_or_default())).trim(), LONGEST_TEXT)
}

fn purpose(page: &Page) -> Option<&str> {
    let section = page.section_until(&GOAL_HEADINGS, |_, _| true).map(|lines| page.lines(lines).trim());
    let lines = || page.prose(page.body()).map(|(_, text)| text.trim());
    // spec-kit keeps the words that the feature was asked for in.
    let request = || {
        let input = lines().find_map(|text| text.strip_prefix("**Input**:"))?.trim_start();
        Some(input.strip_prefix("User description:").unwrap_or(input).trim()).filter(|text| !text.is_empty())
    };
    let first_paragraph = || {
        let (start, _) = page.prose(page.body()).find(|(_, text)| text.starts_with(char::is_alphanumeric))?;
        let end = (start..page.len()).find(|line| page.line(*line).trim().is_empty()).unwrap_or(page.len());
        Some(page.lines(start..end))
    };
    section.filter(|text| !text.is_empty()).or_else(request).or_else(first_paragraph)
}

fn criteria(page: &Page) -> HashMap<String, String> {
    let mut criteria = HashMap::new();
    let mut headings = page.headings.iter().peekable();
    let mut requirement = None;
    for (line, text) in page.prose(page.body()) {
        while let Some(heading) = headings.next_if(|heading| heading.line <= line) {
            if heading.level <= 3 {
                requirement = first_digits(&heading.text);
            }
        }
        let item = text.split_once(". ").filter(|(number, _)| number.parse::<u16>().is_ok());
        if let Some((requirement, (number, criterion))) = requirement.zip(item) {
            criteria
                .entry(format!("{requirement}.{number}"))
                .or_insert_with(|| clipped(criterion.trim(), LONGEST_TEXT));
        }
    }
    criteria
}
