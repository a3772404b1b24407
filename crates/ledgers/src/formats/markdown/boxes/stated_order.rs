//! The order that an author gives to phases and stories, in a section about order or at the head of one of them.

use std::collections::{HashMap, HashSet};

use super::dialect::{Ordering, Rules};
use super::item::{Item, with_ancestors};
use super::needs::Needs;
use super::order_sections::in_sections;
use super::outline::Outline;
use super::statements::{self, Name, SHARED_PHASES, Statement};
use crate::formats::markdown::page::Page;
use crate::formats::vocabulary::{self, DEPENDENCY_LABELS};

/// More than this is no plan that somebody wrote, and would cost time in its square.
const MOST_EDGES: usize = 2000;

/// The outermost headings of a plan, by what sentences call them.
pub(super) struct Phases {
    by_name: HashMap<Name, Vec<usize>>,
    /// The name of each one that is a user story.
    pub(super) stories: HashMap<usize, Name>,
    /// For each story, how many phases before it are none. Those that are alike in this run side by side.
    stages: HashMap<usize, usize>,
    shared: HashSet<usize>,
}

impl Phases {
    pub(super) fn of(items: &[Item<'_>], rules: &Rules) -> Self {
        let (by_name, stories, stages, shared) = Default::default();
        let mut phases = Self { by_name, stories, stages, shared };
        let mut stage = 0;
        let is_phase = |item: &Item<'_>| item.parent.is_none() && item.mark.is_none() && !item.is_work;
        for (position, item) in items.iter().enumerate().filter(|(_, item)| is_phase(item)) {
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
                story.clone(),
                story.as_ref().map(|_| Name::AllStories),
            ];
            for name in names.into_iter().flatten() {
                phases.by_name.entry(name).or_default().push(position);
            }
            phases.shared.extend(shared.map(|_| position));
            match story {
                Some(story) => {
                    phases.stories.insert(position, story);
                    phases.stages.extend((rules.ordering == Ordering::Phases).then_some((position, stage)));
                }
                None => stage += 1,
            }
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
        let mut room = MOST_EDGES;
        let mut graph = PhaseGraph::of(items, needs, self);
        for (line, statement) in self.at_heads(page, items).into_iter().chain(in_sections(page)) {
            let earlier = self.find(&statement.earlier, outline, room);
            let names_only_phases = statement.earlier.iter().all(|name| matches!(name, Name::Phase(_)));
            for later in self.find(&statement.later, outline, room) {
                let mut kept = 0;
                for &need in earlier.iter().take(room) {
                    room -= 1;
                    if self.can_wait(later, need, items) && graph.add(later, need) {
                        needs[later].items.push((need, line));
                        kept += 1;
                    }
                }
                let is_all_read = statement.is_complete && names_only_phases && kept == statement.earlier.len();
                needs[later].is_complete |= is_all_read && self.can_be_freed(later, items);
            }
        }
    }

    /// The items that have these names, up to `most`.
    fn find(&self, names: &[Name], outline: &Outline<'_>, most: usize) -> Vec<usize> {
        let find = |name: &Name| match name {
            Name::Task(id) => outline.by_number.get(id.as_str()).map(std::slice::from_ref),
            _ => self.by_name.get(name).map(Vec::as_slice),
        };
        names.iter().filter_map(find).flatten().copied().take(most).collect()
    }

    fn can_wait(&self, later: usize, need: usize, items: &[Item<'_>]) -> bool {
        let is_own_part = with_ancestors(items, need).any(|whole| whole == later);
        // What is further down the file waits for what is above it, unless the two run side by side.
        let is_in_reach = need < later || self.are_beside(later, need);
        !is_own_part && is_in_reach
    }

    /// A story's sentence leaves out the foundation that all stories need, and so does one about polishing.
    fn can_be_freed(&self, item: usize, items: &[Item<'_>]) -> bool {
        let is_phase = items[item].parent.is_none() && !items[item].is_work;
        is_phase && !self.stories.contains_key(&item) && !self.shared.contains(&item)
    }

    /// Lines such as `**Depends on**: US1` under a phase's heading.
    fn at_heads(&self, page: &Page, items: &[Item<'_>]) -> Vec<(usize, Statement)> {
        let mut found = Vec::new();
        for (name, phases) in self.by_name.iter().filter(|(name, _)| **name != Name::AllStories) {
            let &[phase] = phases.as_slice() else { continue };
            for &line in &items[phase].details {
                let Some(list) = vocabulary::labelled(DEPENDENCY_LABELS, page.line(line)) else { continue };
                found.extend(statements::in_cell(list, std::slice::from_ref(name)).map(|statement| (line, statement)));
            }
        }
        found.sort_by_key(|(line, _)| *line);
        found
    }
}

/// By its heading, or else by the tag that all its boxes have.
fn story_of<'a>(named: &[Name], boxes: impl Iterator<Item = &'a Item<'a>>) -> Option<Name> {
    let in_heading = named.iter().find(|name| matches!(name, Name::Story(..))).cloned();
    let mut tags = boxes.map(|item| item.label.tags.iter().find_map(|tag| Name::of_story(tag)));
    in_heading.or_else(|| tags.next()?.filter(|first| tags.all(|tag| tag.is_none_or(|tag| tag == *first))))
}

/// Which phases wait for which, so that no sentence makes two wait for each other.
struct PhaseGraph<'a> {
    items: &'a [Item<'a>],
    needs: HashMap<usize, HashSet<usize>>,
}

impl<'a> PhaseGraph<'a> {
    fn of(items: &'a [Item<'a>], needs: &[Needs], phases: &Phases) -> Self {
        let mut graph = Self { items, needs: HashMap::new() };
        let own = needs.iter().enumerate().flat_map(|(item, own)| own.items.iter().map(move |(need, _)| (item, *need)));
        // The phases of one story go in turn.
        let stories = phases.by_name.iter().filter(|(name, _)| matches!(name, Name::Story(..)));
        let in_turn = stories.flat_map(|(_, parts)| parts.windows(2)).map(|pair| (pair[1], pair[0]));
        for (later, earlier) in own.chain(in_turn) {
            let [later, earlier] = [later, earlier].map(|item| graph.phase_of(item));
            graph.needs.entry(later).or_default().insert(earlier);
        }
        graph
    }

    /// Has the phase of `later` wait for that of `earlier`, unless it is the other way round. Says whether it does.
    fn add(&mut self, later: usize, earlier: usize) -> bool {
        let [later, earlier] = [later, earlier].map(|item| self.phase_of(item));
        let (mut seen, mut pending) = (HashSet::from([earlier]), vec![earlier]);
        while let Some(phase) = pending.pop() {
            pending.extend(self.needs.get(&phase).into_iter().flatten().filter(|need| seen.insert(**need)));
        }
        let is_circular = later != earlier && seen.contains(&later);
        if !is_circular {
            self.needs.entry(later).or_default().insert(earlier);
        }
        !is_circular
    }

    fn phase_of(&self, item: usize) -> usize {
        with_ancestors(self.items, item).last().unwrap_or(item)
    }
}
