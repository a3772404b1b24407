//! The plan and the work as plain files, read and written without the product's help.

use std::fs;

use crate::lives::plan_of;
use crate::support::Project;

/// Every agent may add a line of its own to this file.
pub(super) const SHARED: &str = "shared.txt";

/// One box. No two tasks ever have the same words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Item {
    pub(super) words: String,
    pub(super) is_ticked: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Plan {
    pub(super) feature: String,
    /// They are numbered in this order.
    pub(super) items: Vec<Item>,
}

impl Plan {
    pub(super) fn read(checkout: &Project) -> Self {
        let features = fs::read_dir(checkout.path("specs")).unwrap();
        let mut features: Vec<_> = features.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        assert_eq!(features.len(), 1, "{features:?}");
        let feature = features.remove(0);
        let item = |line: &str| {
            let (start, words) = line.split_once(" [P] ")?;
            Some(Item { words: words.into(), is_ticked: start.starts_with("- [x]") })
        };
        Self { items: checkout.read(format!("specs/{feature}/tasks.md")).lines().filter_map(item).collect(), feature }
    }

    pub(super) fn write(&self, checkout: &Project) {
        let line = |(item, number): (&Item, usize)| {
            format!("[{}] T{number:03} [P] {}", if item.is_ticked { 'x' } else { ' ' }, item.words)
        };
        let boxes: Vec<String> = self.items.iter().zip(1..).map(line).collect();
        checkout.write(format!("specs/{}/tasks.md", self.feature), plan_of(&boxes));
    }

    /// None if the plan has no such task.
    pub(super) fn is_ticked(&self, words: &str) -> Option<bool> {
        self.items.iter().find(|item| item.words == words).map(|item| item.is_ticked)
    }

    pub(super) fn marked(mut self, words: &str, is_ticked: bool) -> Self {
        self.items.iter_mut().filter(|item| item.words == words).for_each(|item| item.is_ticked = is_ticked);
        self
    }
}

/// What one attempt writes: a new file, a line in [`SHARED`], or both.
#[derive(Debug, Clone, Default)]
pub(super) struct Work {
    /// Its path and its text.
    pub(super) file: Option<(String, String)>,
    /// Its place and its text.
    pub(super) line: Option<(usize, String)>,
}

impl Work {
    pub(super) fn write(&self, checkout: &Project) {
        self.file.iter().for_each(|(path, text)| checkout.write(path, text));
        self.set_line(checkout, true);
    }

    pub(super) fn set_line(&self, checkout: &Project, is_present: bool) {
        let Some((place, own)) = &self.line else { return };
        let shared = checkout.read(SHARED);
        let mut lines: Vec<&str> = shared.lines().filter(|line| line != own).collect();
        if is_present {
            lines.insert(*place, own);
        }
        checkout.write(SHARED, lines.join("\n") + "\n");
    }

    pub(super) fn is_wholly_in(&self, checkout: &Project) -> bool {
        self.file.iter().all(|(path, text)| fs::read_to_string(checkout.path(path)).is_ok_and(|found| found == *text))
            && self.line.iter().all(|(_, own)| checkout.read(SHARED).lines().any(|line| line == own))
    }
}
