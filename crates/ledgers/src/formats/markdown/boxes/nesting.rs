//! From a page's lines to its boxes and the headings that hold them, as a tree in file order.

use project_state_base::{Code, Error, Result, limits};

use super::dialect::{Grouping, Rules};
use super::heading_tasks::HeadingTasks;
use super::ids::is_phase;
use super::item::{Item, with_ancestors};
use super::line::{BoxLine, Label, after_marker, indent, is_task_id};
use crate::formats::markdown::page::{Heading, Page};

/// The items, as yet without ids.
pub(super) fn nest<'a>(page: &'a Page, rules: &'static Rules) -> Result<Vec<Item<'a>>> {
    let tasks = HeadingTasks::of(page, rules);
    let mut builder =
        Builder { page, rules, items: Vec::new(), headings: Vec::new(), boxes: Vec::new(), last_box: None };
    let mut headings = page.headings.iter().peekable();
    let mut taken = 0;
    for line in 0..page.len() {
        let heading = headings.next_if(|heading| heading.line == line);
        match heading.zip(tasks.by_line.get(&line)) {
            _ if line < taken || tasks.index.lines.contains(&line) => {}
            Some((heading, task)) => {
                builder.leave_section(heading);
                builder.boxes.clear();
                let parent = builder.group();
                builder.items.push(Item { parent, headings: builder.above(), ..task.item(page, rules, &tasks.index) });
                taken = task.lines().end;
            }
            None => builder.take(line, heading),
        }
        if builder.items.len() > limits::ENTITIES {
            return Err(Error::new(Code::LedgerInvalid, limits::too_many_entities(), "split the file"));
        }
    }
    Ok(builder.items)
}

/// A heading above the current line. It becomes an item with its first box.
struct OpenHeading<'a> {
    heading: &'a Heading,
    number: Option<&'a str>,
    is_phase: bool,
    /// Whether it only says that the tasks follow.
    is_over_all: bool,
    is_legend: bool,
    item: Option<usize>,
}

impl<'a> OpenHeading<'a> {
    fn of(heading: &'a Heading, rules: &Rules) -> Self {
        Self {
            heading,
            number: Label::parse(&heading.text, rules).number,
            is_phase: is_phase(&heading.text),
            is_over_all: heading.is_one_of(&["tasks", "task list"]),
            is_legend: heading.is_one_of(&["legend", "status legend"]),
            item: None,
        }
    }
}

struct Builder<'a> {
    page: &'a Page,
    rules: &'static Rules,
    items: Vec<Item<'a>>,
    headings: Vec<OpenHeading<'a>>,
    /// The boxes that the current line can belong to, each with its depth, outermost first.
    boxes: Vec<(isize, usize)>,
    /// The last box since the last heading.
    last_box: Option<usize>,
}

impl<'a> Builder<'a> {
    fn take(&mut self, line: usize, heading: Option<&'a Heading>) {
        let text = self.page.line(line);
        let is_in_legend = self.headings.last().is_some_and(|open| open.is_legend);
        let can_be_box = self.rules.counts_lines || !self.page.is_quoted(line) && !is_in_legend;
        // A box in a heading holds all that is under that heading.
        let depth = heading.map_or(indent(text) as isize, |heading| heading.level as isize - 7);
        match (BoxLine::parse(text, self.rules).filter(|_| can_be_box), heading) {
            (Some(found), _) => self.add_box(line, depth, found),
            (None, Some(heading)) => {
                self.leave_boxes(depth);
                self.leave_section(heading);
                if self.boxes.is_empty() && self.page.title().is_none_or(|title| title.line != line) {
                    self.headings.push(OpenHeading::of(heading, self.rules));
                }
            }
            (None, None) => self.add_text(line, depth, text),
        }
    }

    fn leave_section(&mut self, next: &Heading) {
        self.headings.retain(|open| open.heading.level < next.level);
        self.last_box = None;
    }

    fn above(&self) -> Vec<&'a Heading> {
        self.headings.iter().map(|open| open.heading).collect()
    }

    fn leave_boxes(&mut self, depth: isize) {
        while self.boxes.pop_if(|(open, _)| *open >= depth).is_some() {}
    }

    fn add_box(&mut self, line: usize, depth: isize, BoxLine { mark, state, label }: BoxLine<'a>) {
        self.leave_boxes(depth);
        let parent = self.numbered_parent(&label).or(self.boxes.last().map(|(_, item)| *item)).or_else(|| self.group());
        self.boxes.push((depth, self.items.len()));
        self.last_box = Some(self.items.len());
        self.items.push(Item {
            mark: Some(mark),
            state,
            is_work: true,
            headings: self.above(),
            ..Item::new(line, parent, label)
        });
    }

    /// Kiro's subtasks may be unindented, so `1.2` belongs to the `1` that the last box is in.
    fn numbered_parent(&self, label: &Label<'_>) -> Option<usize> {
        let (above, _) = label.number.filter(|_| self.rules.has_only_leaves)?.rsplit_once('.')?;
        let last = self.items.len().checked_sub(1)?;
        with_ancestors(&self.items, last).find(|item| self.items[*item].label.number == Some(above))
    }

    /// The heading that a box here belongs to.
    fn group(&mut self) -> Option<usize> {
        let last = self.headings.len().checked_sub(1)?;
        let group = match self.rules.grouping {
            Grouping::Innermost => last,
            Grouping::Numbered => self.headings.iter().rposition(|open| open.number.is_some())?,
            Grouping::Phase => {
                let phase = self.headings.iter().rposition(|open| open.is_phase);
                let outermost = usize::from(self.headings[0].is_over_all);
                phase.unwrap_or(outermost.min(last))
            }
        };
        let is_under_task = group < last && self.headings[last].number.is_some_and(is_task_id);
        let group = self.item_of(group, None);
        Some(if is_under_task { self.item_of(last, Some(group)) } else { group })
    }

    fn item_of(&mut self, open: usize, parent: Option<usize>) -> usize {
        let OpenHeading { heading, item, .. } = &mut self.headings[open];
        *item.get_or_insert_with(|| {
            let details = introduction(self.page, heading, self.rules).collect();
            let label = Label::parse(&heading.text, self.rules);
            self.items.push(Item { details, ..Item::new(heading.line, parent, label) });
            self.items.len() - 1
        })
    }

    fn add_text(&mut self, line: usize, depth: isize, text: &'a str) {
        let is_blank = text.trim().is_empty();
        let opens_a_block = after_marker(text).is_some_and(|rest| rest.starts_with([' ', '\t', '-', '*']))
            || text.trim_start().starts_with(['_', '>', '|', '<'])
            || self.page.is_quoted(line);
        if let Some(item) = self.boxes.last().map(|(_, item)| &mut self.items[*item])
            && !is_blank
            && !opens_a_block
            && item.line + item.wrapped.len() + 1 == line
            && !self.page.line(item.line).starts_with('#')
        {
            item.wrapped.push(text.trim());
            return;
        }
        if !is_blank {
            self.leave_boxes(depth);
        }
        match (self.boxes.last(), self.last_box) {
            (Some((_, item)), _) => self.items[*item].details.push(line),
            (None, Some(item)) => self.items[item].sequel.push(line),
            (None, None) => {}
        }
    }
}

/// The lines of prose between `heading` and the first box or heading under it.
pub(super) fn introduction(page: &Page, heading: &Heading, rules: &Rules) -> impl Iterator<Item = usize> {
    let next = page.headings.get(page.headings.partition_point(|other| other.line <= heading.line));
    let lines = page.prose(heading.line + 1..next.map_or(page.len(), |next| next.line));
    let before_the_next = lines.take_while(|(_, text)| BoxLine::parse(text, rules).is_none());
    before_the_next.filter(|(_, text)| text.contains(char::is_alphanumeric)).map(|(line, _)| line)
}
