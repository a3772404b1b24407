//! Plans and decision records in Markdown. People and models type these, so a fault is a finding and hides no other file.

mod adr;
mod backlog;
mod boxes;
mod checklist;
mod front_matter;
mod gsd;
mod kiro;
mod openspec;
mod page;
mod speckit;

pub(crate) use self::adr::DecisionRecords;
pub(crate) use self::backlog::Backlog;
pub(crate) use self::boxes::CLOSED as CLOSED_HEADING;
pub(crate) use self::checklist::Checklists;
pub(crate) use self::gsd::Gsd;
pub(crate) use self::kiro::Kiro;
pub(crate) use self::openspec::OpenSpec;
pub(crate) use self::speckit::SpecKit;
