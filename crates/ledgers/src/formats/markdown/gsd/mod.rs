//! GSD: a PLAN file for each piece of work, in `.planning/phases/`, and the phases in `ROADMAP.md`.
//!
//! `plan` reads one PLAN file, and `summary` what lies beside it. Once all are read, `phases` joins their folders to the
//! `roadmap`, and `needs`, `waves` and `order` say what waits for what.

mod body;
mod keys;
mod names;
mod needs;
mod order;
mod phases;
mod plan;
mod roadmap;
mod summary;
mod waves;

use project_state_base::Result;

use self::names::{PHASES, PlanFile, ROADMAP};
use self::roadmap::Roadmap;
use super::page::Page;
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

pub(crate) struct Gsd;

impl Ledger for Gsd {
    fn name(&self) -> &'static str {
        "gsd"
    }

    fn role(&self) -> Role {
        Role::Plan
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        let globs = ["*/*{PLAN,SUMMARY}*.md", "*/plans/*{PLAN,SUMMARY}*.md"];
        globs.into_iter().map(|glob| Pattern::under(PHASES, glob)).chain([Pattern::path(ROADMAP)]).collect()
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        match PlanFile::at(file.path()) {
            Some(name) => plan::read(file, &name, context, declarations),
            // What it says depends on the plans, so here it only gives its faults.
            None if file.path() == ROADMAP => Page::read(file, &mut declarations.findings).map(drop),
            None => Ok(()),
        }
    }

    fn settle(&self, sources: &Sources, declarations: &mut Declarations) {
        let page = sources.get(ROADMAP).and_then(|file| Page::read(file, &mut Vec::new()).ok()?);
        let roadmap = page.as_ref().map(Roadmap::of).unwrap_or_default();
        let mut plans = std::mem::take(&mut declarations.entities);
        plans.extend(plan::unreadable(sources, &plans));
        let mut phases = phases::gather(&roadmap, plans, &mut declarations.findings);
        needs::resolve(&mut phases, &mut declarations.findings);
        for (position, phase) in (0..).zip(&mut phases) {
            let ends = waves::order(&mut phase.plans, position);
            phase.plans.extend(ends);
        }
        order::link(&mut phases, &mut declarations.findings);
        declarations.entities = phases::entities(phases);
    }

    fn closing_file(&self, path: &str) -> Option<String> {
        PlanFile::at(path)?.summaries().next()
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        Ok(Some(match PlanFile::at(&item.source_ledger).filter(|plan| plan.uri() == item.uri) {
            Some(plan) => summary::close(file, &plan, item),
            None => Closing::NextStep(format!("write and finish the plans of {}, or tick it in {ROADMAP}", item.uri)),
        }))
    }
}
