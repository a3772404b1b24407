//! The one reader of checkbox plans. A format gives it a [`Feature`] and a [`Dialect`].
//!
//! `line` reads one box, and `heading_tasks`, `task_names` and `task_index` the tasks that are headings. `nesting` and
//! `outline` make a tree of them, and `reservations` and `banners` keep some from being offered.
//!
//! What waits for what is said by a task
//! itself (`needs`), by sentences about the plan (`order_sections`, `statements`, `stated_order`, `feature_order`) or
//! by the format (`order`), and `waits` puts those together. `declare` makes the entities, and `tick` closes one.

mod banners;
mod declare;
mod dialect;
mod feature_order;
mod goal;
mod heading_tasks;
mod ids;
mod item;
mod line;
mod needs;
mod nesting;
mod order;
mod order_sections;
mod outline;
mod reservations;
mod stated_order;
mod statements;
mod task_index;
mod task_names;
mod tick;
mod waits;

use project_state_base::Result;

pub(super) use self::dialect::Dialect;
pub(super) use self::feature_order::link_features;
pub(super) use self::goal::{Design, Goal};
pub(crate) use self::heading_tasks::CLOSED;
pub(super) use self::tick::tick;
use super::page::Page;
use crate::declarations::Declarations;
use crate::model::{Kind, Remark, Uri};
use crate::paths;
use crate::source::Source;

/// A feature, a change, a spec or a checklist: what one file of boxes is the plan for.
pub(super) struct Feature {
    pub(super) dialect: Dialect,
    pub(super) uri: Uri,
    /// Its title, unless a heading gives a better one.
    pub(super) name: String,
    /// What the document beside the boxes says it is for.
    pub(super) goal: Option<Goal>,
    pub(super) design: Option<Design>,
    /// Whether its tool names it as the current feature.
    pub(super) is_current: bool,
    /// What a file beside the boxes says, if that is that they are not approved.
    pub(super) unapproved: Option<Remark>,
    /// The feature's number or date, which is higher for a newer feature.
    pub(super) recency: i64,
}

impl Feature {
    /// The feature whose files are in the folder of `file`.
    pub(super) fn beside(file: &Source, dialect: Dialect, ledger: &str) -> Self {
        Self::named(paths::folder_name(file.path()), dialect, ledger)
    }

    pub(super) fn named(name: &str, dialect: Dialect, ledger: &str) -> Self {
        let uri = Uri::new(Kind::Task, format_args!("{ledger}/{name}"));
        // `007-fares` and `20260301-093000-fares` both start with their age.
        let digits = name.chars().take_while(|c| c.is_ascii_digit() || *c == '-').filter(char::is_ascii_digit);
        let recency = String::from_iter(digits.take(14)).parse().unwrap_or(0);
        Self { dialect, uri, name: name.into(), goal: None, design: None, is_current: false, unapproved: None, recency }
    }

    /// Declares the feature and the boxes in `file`.
    pub(super) fn read(&self, file: &Source, declarations: &mut Declarations) -> Result<()> {
        let Some(page) = Page::read(file, &mut declarations.findings)?.map(Page::with_plain_spaces) else {
            return Ok(());
        };
        let outline = outline::Outline::of(&page, self, &mut declarations.findings)?;
        declare::plan(self, &page, &outline, declarations)
    }

    /// Declares a feature that has no file of boxes yet. `file` is the document that stands for it.
    pub(super) fn read_unplanned(&self, file: &Source, declarations: &mut Declarations) -> Result<()> {
        declarations.entities.push(declare::feature(self, file.path(), None)?);
        Ok(())
    }
}

/// The path of the file `name` in the folder of `file`.
pub(super) fn sibling(file: &Source, name: &str) -> String {
    paths::join(paths::folder_of(file.path()), name)
}

/// Whether each box of the checklist `page` is ticked.
pub(super) fn ticks(page: &Page) -> impl Iterator<Item = bool> {
    let boxes = page.prose(page.body()).filter_map(|(_, text)| line::BoxLine::parse(text, Dialect::Checklist.rules()));
    boxes.map(|found| found.state == line::State::Done)
}

/// Whether the tasks of the checklist `page` are headings.
pub(super) fn has_heading_tasks(page: &Page) -> bool {
    !heading_tasks::HeadingTasks::of(page, Dialect::Checklist.rules()).by_line.is_empty()
}
