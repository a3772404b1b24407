//! One box or heading of a plan.

use super::line::{Label, State};

/// A box, or a heading that has boxes under it. A parent comes before its children.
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
    /// The other lines that belong to it.
    pub(super) details: Vec<&'a str>,
    pub(super) is_work: bool,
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
        for item in items.into_iter().filter(|item| item.is_work && !item.label.is_optional) {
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
            is_work: false,
        }
    }

    pub(super) fn is_open(&self) -> bool {
        self.state != State::Done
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
