//! One box or heading of a plan.

use super::line::{Label, State, is_task_id};
use crate::formats::markdown::page::Heading;
use crate::model::{Meaning, Remark};

/// A box, a heading that has boxes under it, or a heading that is a task. A parent comes before its children.
pub(super) struct Item<'a> {
    /// Unique in its file.
    pub(super) id: String,
    pub(super) line: usize,
    /// The position of its parent; none directly under the feature.
    pub(super) parent: Option<usize>,
    /// The character in its box; none for a heading.
    pub(super) mark: Option<char>,
    /// Its box's state. An item that is not work takes the state of the boxes under it.
    pub(super) state: State,
    pub(super) label: Label<'a>,
    /// The rest of a sentence that is wrapped over several lines.
    pub(super) wrapped: Vec<&'a str>,
    /// The other lines that belong to it, by their numbers.
    pub(super) details: Vec<usize>,
    /// The lines after those, up to the next box or heading. They are not indented, so they may be about more than it.
    pub(super) sequel: Vec<usize>,
    /// The headings above it, outermost first.
    pub(super) headings: Vec<&'a Heading>,
    pub(super) is_work: bool,
    /// Whether it writes a test that has to fail until a later box is done.
    pub(super) is_test_first: bool,
    /// Whether a sentence says that it runs in parallel with the task before it.
    pub(super) is_beside_previous: bool,
    /// What keeps it from being offered.
    pub(super) remark: Option<Remark>,
}

/// How many of the boxes that must be done are in each state.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) all: usize,
    done: usize,
    begun: usize,
}

impl Tally {
    pub(super) fn of<'a>(items: impl IntoIterator<Item = &'a Item<'a>>) -> Self {
        let mut tally = Self::default();
        for item in items.into_iter().filter(|item| item.is_work && !item.label.is_optional && !item.is_set_aside()) {
            let [done, begun] = [State::Done, State::Begun].map(|state| usize::from(item.state == state));
            tally.add(Self { all: 1, done, begun });
        }
        tally
    }

    pub(super) fn add(&mut self, other: Self) {
        self.all += other.all;
        self.done += other.done;
        self.begun += other.begun;
    }

    pub(super) fn state(self) -> State {
        match self.done + self.begun {
            0 => State::Open,
            _ if self.done == self.all => State::Done,
            _ => State::Begun,
        }
    }
}

impl<'a> Item<'a> {
    pub(super) fn new(line: usize, parent: Option<usize>, label: Label<'a>) -> Self {
        Self {
            id: String::new(),
            line,
            parent,
            mark: None,
            state: State::Open,
            label,
            wrapped: Vec::new(),
            details: Vec::new(),
            sequel: Vec::new(),
            headings: Vec::new(),
            is_work: false,
            is_test_first: false,
            is_beside_previous: false,
            remark: None,
        }
    }

    /// Whether it is still to be done.
    pub(super) fn is_open(&self) -> bool {
        self.state != State::Done && !self.is_set_aside()
    }

    pub(super) fn is_set_aside(&self) -> bool {
        self.remark.as_ref().is_some_and(|remark| matches!(remark.meaning, Meaning::SetAside | Meaning::Condition))
    }

    /// Whether it is a heading such as `T-002: Fares`, whose boxes are the steps of one task.
    pub(super) fn heads_a_task(&self) -> bool {
        self.mark.is_none() && self.label.number.is_some_and(is_task_id)
    }

    /// Its whole first sentence.
    pub(super) fn text(&self) -> String {
        Vec::from_iter([self.label.text.as_str()].into_iter().chain(self.wrapped.iter().copied())).join(" ")
    }
}

/// `position`, then its parent, and so on up to the outermost item.
pub(super) fn with_ancestors(items: &[Item<'_>], position: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(position), |item| items[*item].parent)
}
