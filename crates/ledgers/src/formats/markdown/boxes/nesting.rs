//! From a page's lines to its boxes and the headings that hold them, as a tree in file order.

use project_state_base::{Code, Error, Result, limits};

use super::Dialect;
use super::ids::is_phase;
use super::item::{Item, with_ancestors};
use super::line::{BoxLine, Label, after_marker, indent, is_task_id};
use crate::formats::markdown::page::{Heading, Page};

/// The items, as yet without ids.
pub(super) fn nest(page: &Page, dialect: Dialect) -> Result<Vec<Item<'_>>> {
    let mut builder = Builder { page, dialect, items: Vec::new(), headings: Vec::new(), boxes: Vec::new() };
    let mut headings = page.headings.iter().peekable();
    for line in 0..page.len() {
        builder.take(line, headings.next_if(|heading| heading.line == line));
        if builder.items.len() > limits::ENTITIES {
            return Err(Error::new(Code::LedgerInvalid, limits::too_many_entities(), "split the file"));
        }
    }
    Ok(builder.items)
}

/// A heading above the current line. It becomes an item with its first box.
struct OpenHeading<'a> {
    heading: &'a Heading,
    item: Option<usize>,
}

struct Builder<'a> {
    page: &'a Page,
    dialect: Dialect,
    items: Vec<Item<'a>>,
    headings: Vec<OpenHeading<'a>>,
    /// The boxes that the current line can belong to, each with its depth, outermost first.
    boxes: Vec<(isize, usize)>,
}

impl<'a> Builder<'a> {
    fn take(&mut self, line: usize, heading: Option<&'a Heading>) {
        let text = self.page.line(line);
        let is_in_legend = self.headings.last().is_some_and(|it| it.heading.is_one_of(&["legend", "status legend"]));
        let can_be_box = self.dialect == Dialect::OpenSpec || !self.page.is_quoted(line) && !is_in_legend;
        // A box in a heading holds all that is under that heading.
        let depth = heading.map_or(indent(text) as isize, |heading| heading.level as isize - 7);
        match (BoxLine::parse(text, self.dialect).filter(|_| can_be_box), heading) {
            (Some(found), _) => self.add_box(line, depth, found),
            (None, Some(heading)) => {
                self.leave_boxes(depth);
                self.headings.retain(|open| open.heading.level < heading.level);
                if self.boxes.is_empty() && self.page.title().is_none_or(|title| title.line != line) {
                    self.headings.push(OpenHeading { heading, item: None });
                }
            }
            (None, None) => self.add_text(line, depth, text),
        }
    }

    fn leave_boxes(&mut self, depth: isize) {
        while self.boxes.pop_if(|(open, _)| *open >= depth).is_some() {}
    }

    fn add_box(&mut self, line: usize, depth: isize, BoxLine { mark, state, label }: BoxLine<'a>) {
        self.leave_boxes(depth);
        let parent = self.numbered_parent(&label).or(self.boxes.last().map(|(_, item)| *item)).or_else(|| self.group());
        self.boxes.push((depth, self.items.len()));
        self.items.push(Item { mark: Some(mark), state, is_work: true, ..Item::new(line, parent, label) });
    }

    /// Kiro's subtasks may be unindented, so `1.2` belongs to the `1` that the last box is in.
    fn numbered_parent(&self, label: &Label<'_>) -> Option<usize> {
        let (above, _) = label.number.filter(|_| self.dialect == Dialect::Kiro)?.rsplit_once('.')?;
        let last = self.items.len().checked_sub(1)?;
        with_ancestors(&self.items, last).find(|item| self.items[*item].label.number == Some(above))
    }

    /// The heading that a box here belongs to.
    fn group(&mut self) -> Option<usize> {
        let number = |open: &OpenHeading<'a>| Label::parse(&open.heading.text, self.dialect).number;
        let last = self.headings.len().checked_sub(1)?;
        let group = match self.dialect {
            Dialect::OpenSpec | Dialect::Checklist => last,
            Dialect::Kiro => self.headings.iter().rposition(|open| number(open).is_some())?,
            Dialect::SpecKit => {
                let phase = self.headings.iter().rposition(|open| is_phase(&open.heading.text));
                let outermost = usize::from(self.headings[0].heading.is_one_of(&["tasks", "task list"]));
                phase.unwrap_or(outermost.min(last))
            }
        };
        let is_under_task = group < last && number(&self.headings[last]).is_some_and(is_task_id);
        let group = self.item_of(group, None);
        Some(if is_under_task { self.item_of(last, Some(group)) } else { group })
    }

    fn item_of(&mut self, open: usize, parent: Option<usize>) -> usize {
        let OpenHeading { heading, item } = &mut self.headings[open];
        *item.get_or_insert_with(|| {
            let is_introduction = |text: &&str| !text.starts_with('#') && BoxLine::parse(text, self.dialect).is_none();
            let lines = self.page.prose(heading.line + 1..self.page.len()).map(|(_, text)| text);
            let details = lines.take_while(is_introduction).filter(|it| it.contains(char::is_alphanumeric)).collect();
            let label = Label::parse(&heading.text, self.dialect);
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
        if let Some((_, item)) = self.boxes.last() {
            self.items[*item].details.push(text);
        }
    }
}
