//! The front matter of a plan or a summary, read line by line as GSD reads it.
//!
//! A YAML parser would refuse many, for the quotes and patterns in `must_haves`, and would read the id `2.10` as `2.1`.

use std::ops::Range;

use crate::formats::markdown::page::Page;
use crate::model::{Meaning, Origin, Remark};

/// A key at the top level, with the lines that belong to it.
pub(super) struct Key<'a> {
    page: &'a Page,
    lines: Range<usize>,
}

impl<'a> Key<'a> {
    /// `name` may be written with hyphens for its underscores.
    pub(super) fn find(page: &'a Page, name: &str) -> Option<Self> {
        let all = page.front_matter.clone()?;
        let key_on = |line: usize| {
            let (key, _) = page.line(line).split_once(':')?;
            (!key.starts_with([' ', '\t', '-', '#'])).then(|| key.trim_end().trim_matches(['"', '\'']))
        };
        let start = all.clone().find(|line| key_on(*line).is_some_and(|key| key.replace('-', "_") == name))?;
        let end = (start + 1..all.end).find(|line| key_on(*line).is_some()).unwrap_or(all.end);
        Some(Self { page, lines: start..end })
    }

    /// All that follows its colon.
    pub(super) fn text(&self) -> &'a str {
        self.page.lines(self.lines.clone()).split_once(':').unwrap_or_default().1
    }

    /// The items of a list in either style, or its one value.
    pub(super) fn items(&self) -> Vec<String> {
        let uncommented = |line: &'a str| line.split(" #").next().unwrap_or_default().trim();
        let lines: Vec<&str> = self.text().lines().map(uncommented).filter(|line| !line.starts_with('#')).collect();
        let joined = lines.join(" ");
        let items: Vec<&str> = match joined.trim().strip_prefix('[') {
            Some(inside) => inside.strip_suffix(']').unwrap_or(inside).split(',').collect(),
            None => lines.iter().map(|line| line.strip_prefix("- ").unwrap_or(line)).collect(),
        };
        let items = items.into_iter().map(|item| item.trim().trim_matches(['"', '\'', '`']));
        items
            .filter(|item| !["", "~", "-", "null", "none"].contains(&item.to_lowercase().as_str()))
            .map(String::from)
            .collect()
    }

    /// Its one value, in lower case.
    pub(super) fn word(&self) -> String {
        self.items().first().map(|word| word.to_lowercase()).unwrap_or_default()
    }

    pub(super) fn origin(&self) -> Origin {
        self.page.origin(self.lines.start)
    }

    pub(super) fn remark(&self, meaning: Meaning) -> Remark {
        Remark::new(meaning, self.page.line(self.lines.start), self.origin())
    }
}
