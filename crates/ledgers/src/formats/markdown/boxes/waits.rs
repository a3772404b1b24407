//! What each open box waits for only because of its place in the order.

use super::item::{Item, with_ancestors};
use super::needs::Needs;
use super::order::Order;
use super::stated_order::Phases;

/// When several boxes would each wait for more than this many, they wait for one [`Step::Join`] instead.
const MOST_DIRECT_WAITS: usize = 4;

/// A box, or a group of boxes, that another box waits for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Item(usize),
    /// The end of several boxes, by its place in [`Waits::joins`].
    Join(usize),
}

pub(super) struct Waits<'a> {
    items: &'a [Item<'a>],
    /// Boxes that hold nothing up by their place.
    is_non_blocking: Vec<bool>,
    /// For each item, the steps that it waits for.
    pub(super) after: Vec<Vec<Step>>,
    pub(super) joins: Vec<Vec<Step>>,
}

impl<'a> Waits<'a> {
    pub(super) fn of(items: &'a [Item<'a>], order: &Order, needs: &[Needs], phases: &Phases) -> Self {
        let (is_non_blocking, after) = (non_blocking_boxes(items, needs, phases), vec![Vec::new(); items.len()]);
        let mut waits = Self { items, is_non_blocking, after, joins: Vec::new() };
        waits.link(order, Vec::new());
        waits
    }

    /// Makes `order` wait for `before`, and gives what the next thing waits for.
    fn link(&mut self, order: &Order, before: Vec<Step>) -> Vec<Step> {
        match order {
            Order::Box(item) if !self.items[*item].is_open() => before,
            Order::Box(item) if self.is_non_blocking[*item] => {
                let before = self.joined_if_many(before);
                self.after[*item].clone_from(&before);
                before
            }
            Order::Box(item) => {
                // A parent waits for its children anyway.
                let is_child = |step: &Step| matches!(step, Step::Item(it) if self.items[*it].parent == Some(*item));
                self.after[*item] = before.into_iter().filter(|step| !is_child(step)).collect();
                vec![Step::Item(*item)]
            }
            Order::Free(part) => {
                let mut before = before;
                before.extend(self.link(part, Vec::new()));
                before
            }
            Order::InTurn(parts) => parts.iter().fold(before, |before, part| self.link(part, before)),
            Order::Together(parts) => {
                let open = parts.iter().filter(|part| self.has(part, &|item| self.items[item].is_open()));
                let is_holding =
                    |part: &Order| self.has(part, &|item| self.items[item].is_open() && !self.is_non_blocking[item]);
                let open: Vec<(&Order, bool)> = open.map(|part| (part, is_holding(part))).collect();
                // Unless one part alone takes their place, these steps are waited for more than once.
                let before = if matches!(open[..], [] | [(_, true)]) { before } else { self.joined_if_many(before) };
                let mut ends = Vec::new();
                for (part, is_holding) in open {
                    let end = self.link(part, before.clone());
                    if is_holding {
                        ends.extend(end);
                    }
                }
                // A part that is free of the order hands on what was before it.
                ends.sort_unstable();
                ends.dedup();
                if ends.is_empty() { before } else { ends }
            }
        }
    }

    fn has(&self, order: &Order, matches: &impl Fn(usize) -> bool) -> bool {
        match order {
            Order::Box(item) => matches(*item),
            Order::Free(part) => self.has(part, matches),
            Order::InTurn(parts) | Order::Together(parts) => parts.iter().any(|part| self.has(part, matches)),
        }
    }

    fn joined_if_many(&mut self, steps: Vec<Step>) -> Vec<Step> {
        if steps.len() <= MOST_DIRECT_WAITS {
            return steps;
        }
        self.joins.push(steps);
        vec![Step::Join(self.joins.len() - 1)]
    }
}

/// The optional boxes, and those that name a later one as a need. If the later one waited for them, both would be stuck.
fn non_blocking_boxes(items: &[Item<'_>], needs: &[Needs], phases: &Phases) -> Vec<bool> {
    let mut is_postponed = vec![false; items.len()];
    for (position, item) in items.iter().enumerate().filter(|(_, item)| item.is_open()) {
        let comes_later = |&(need, _): &(usize, usize)| {
            items[need].is_open() && (need > position && !phases.are_beside(position, need) || is_postponed[need])
        };
        let inherits = item.parent.is_some_and(|parent| is_postponed[parent] && !needs[parent].items.is_empty());
        if inherits || needs[position].items.iter().any(comes_later) {
            let parents = with_ancestors(items, position).skip(1);
            is_postponed[position] = true;
            parents.take_while(|it| items[*it].is_work).for_each(|parent| is_postponed[parent] = true);
        }
    }
    items.iter().zip(is_postponed).map(|(item, is_postponed)| is_postponed || item.label.is_optional).collect()
}
