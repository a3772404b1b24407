//! The order that an author gives to phases and stories, in a section about order or at the head of one of them.

use std::collections::{HashMap, HashSet};

use super::item::{Item, with_ancestors};
use super::needs::Needs;
use super::outline::Outline;
use super::statements::{self, Name, SHARED_PHASES, Statement};
use crate::formats::markdown::page::Page;
use crate::formats::vocabulary::{self, DEPENDENCY_LABELS, NEEDS, ORDER_HEADINGS};

/// More than this is no plan that somebody wrote, and would cost time in its square.
const MOST_EDGES: usize = 2000;

/// The outermost headings of a plan, by what sentences call them.
pub(super) struct Phases {
    by_name: HashMap<Name, Vec<usize>>,
    /// The number of each one that is a user story.
    pub(super) stories: HashMap<usize, u32>,
    /// For each story, how many phases before it are none. Those that are alike in this run side by side.
    stages: HashMap<usize, usize>,
    shared: HashSet<usize>,
}

impl Phases {
    pub(super) fn of(items: &[Item<'_>]) -> Self {
        let (by_name, stories, stages, shared) = Default::default();
        let mut phases = Self { by_name, stories, stages, shared };
        let mut stage = 0;
        for (position, item) in
            items.iter().enumerate().filter(|(_, item)| item.parent.is_none() && item.mark.is_none() && !item.is_work)
        {
            let heading = item.label.text.to_lowercase();
            let name = heading.split_once([':', '—']).map_or(&*heading, |(_, name)| name).trim_start();
            let shared = SHARED_PHASES.iter().find(|shared| name.starts_with(&shared[..shared.len().min(10)]));
            let boxes = items[position + 1..].iter().take_while(|item| item.parent.is_some());
            let named = statements::names_in(&item.label.text);
            let story = story_of(&named, boxes.filter(|item| item.is_work)).filter(|_| shared.is_none());
            let number = named.into_iter().next().filter(|name| matches!(name, Name::Phase(_)));
            let number = number.or(item.label.number.map(|number| Name::Phase(number.to_lowercase())));
            let names = [
                number,
                shared.map(|shared| Name::Phase((*shared).into())),
                story.map(Name::Story),
                story.map(|_| Name::AllStories),
            ];
            for name in names.into_iter().flatten() {
                phases.by_name.entry(name).or_default().push(position);
            }
            phases.shared.extend(shared.map(|_| position));
            phases.stories.extend(story.map(|story| (position, story)));
            phases.stages.extend(story.map(|_| (position, stage)));
            stage += usize::from(story.is_none());
        }
        phases
    }

    /// Whether two items are stories that would run side by side.
    pub(super) fn are_beside(&self, a: usize, b: usize) -> bool {
        self.stages.get(&a).is_some_and(|stage| self.stages.get(&b) == Some(stage))
            && self.stories.get(&a) != self.stories.get(&b)
    }

    /// Adds what the page states to `needs`.
    pub(super) fn add_stated(&self, page: &Page, outline: &Outline<'_>, needs: &mut [Needs]) {
        let items = &outline.items;
        let find = |names: &[Name]| -> Vec<usize> {
            let find = |name: &Name| match name {
                Name::Task(id) => outline.by_number.get(id.as_str()).copied().into_iter().collect(),
                _ => self.by_name.get(name).cloned().unwrap_or_default(),
            };
            names.iter().flat_map(find).take(MOST_EDGES).collect()
        };
        let mut room = MOST_EDGES;
        for (line, statement) in self.at_heads(page, items).into_iter().chain(in_sections(page)) {
            let earlier = find(&statement.earlier);
            for later in find(&statement.later) {
                let mut kept = 0;
                for &need in earlier.iter().take(room) {
                    room -= 1;
                    let is_own_part = with_ancestors(items, need).any(|whole| whole == later);
                    // What comes later in the file waits for this anyway, unless the two run side by side.
                    if !is_own_part
                        && (need < later || self.are_beside(later, need))
                        && !waits_for(needs, need, later, items)
                    {
                        needs[later].items.push((need, line));
                        kept += 1;
                    }
                }
                // A story's sentence leaves out the foundation that all stories need, and so does one about polishing.
                let is_plain_phase = items[later].parent.is_none()
                    && !items[later].is_work
                    && !self.stories.contains_key(&later)
                    && !self.shared.contains(&later);
                let names_only_phases = statement.earlier.iter().all(|name| matches!(name, Name::Phase(_)));
                needs[later].is_complete |=
                    is_plain_phase && names_only_phases && statement.is_complete && kept == statement.earlier.len();
            }
        }
    }

    /// Lines such as `**Depends on**: US1` under a phase's heading.
    fn at_heads(&self, page: &Page, items: &[Item<'_>]) -> Vec<(usize, Statement)> {
        let mut found = Vec::new();
        for (name, phases) in
            self.by_name.iter().filter(|(name, phases)| **name != Name::AllStories && phases.len() == 1)
        {
            for &line in &items[phases[0]].details {
                let list = vocabulary::labelled(DEPENDENCY_LABELS, page.line(line));
                found.extend(
                    list.and_then(|list| statements::in_cell(list, std::slice::from_ref(name)))
                        .map(|statement| (line, statement)),
                );
            }
        }
        found.sort_by_key(|(line, _)| *line);
        found
    }
}

/// By its heading, or else by the tag that all its boxes have.
fn story_of<'a>(named: &[Name], boxes: impl Iterator<Item = &'a Item<'a>>) -> Option<u32> {
    let in_heading = named.iter().find_map(|name| if let Name::Story(number) = name { Some(*number) } else { None });
    let number = |tag: &&str| tag.strip_prefix("US")?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let mut tags = boxes.map(|item| item.label.tags.iter().find_map(number));
    in_heading.or_else(|| tags.next()?.filter(|first| tags.all(|tag| tag.is_none_or(|tag| tag == *first))))
}

/// Whether the phase of `from` has been said to wait for the phase of `to`, which must then not wait for it.
fn waits_for(needs: &[Needs], from: usize, to: usize, items: &[Item<'_>]) -> bool {
    let phase = |item: usize| with_ancestors(items, item).last().unwrap_or(item);
    let (mut seen, mut pending) = (HashSet::new(), vec![phase(from)]);
    while let Some(item) = pending.pop() {
        pending.extend(needs[item].items.iter().map(|(need, _)| phase(*need)).filter(|need| seen.insert(*need)));
    }
    seen.contains(&phase(to))
}

fn in_sections(page: &Page) -> Vec<(usize, Statement)> {
    let (mut found, mut level, mut column) = (Vec::new(), None, None);
    let mut headings = page.headings.iter().peekable();
    for line in page.body() {
        if let Some(heading) = headings.next_if(|heading| heading.line == line) {
            let is_about_order = vocabulary::is_any_in(ORDER_HEADINGS, &heading.words())
                && !super::ids::is_phase(heading.text.trim_end_matches("Phase Dependencies"));
            level = level.filter(|level| heading.level > *level).or(is_about_order.then_some(heading.level));
            continue;
        }
        let text = page.line(line).trim();
        match text.strip_prefix('|').filter(|_| !page.is_quoted(line)) {
            _ if level.is_none() || text.contains("[ ]") || text.contains("[x]") || text.contains("[X]") => {}
            Some(row) => {
                let cells: Vec<&str> = row.split('|').collect();
                let says_needs = |cell: &&str| {
                    let cell = cell.trim_matches([' ', '*']).to_lowercase();
                    vocabulary::each(DEPENDENCY_LABELS)
                        .chain(vocabulary::each(NEEDS))
                        .any(|label| cell.starts_with(label))
                        || cell.ends_with("after")
                };
                match column {
                    None => column = Some(cells.iter().position(says_needs)),
                    Some(Some(column)) if column < cells.len() => {
                        let later = cells[..column]
                            .iter()
                            .map(|cell| statements::names_in(cell))
                            .find(|names| !names.is_empty());
                        found.extend(
                            later
                                .and_then(|later| statements::in_cell(cells[column], &later[..1]))
                                .map(|statement| (line, statement)),
                        );
                    }
                    Some(_) => {}
                }
            }
            None => {
                column = None;
                found.extend(statements::in_line(text, &[]).into_iter().map(|statement| (line, statement)));
            }
        }
    }
    found
}
