//! Kiro and cc-sdd: `.kiro/specs/<name>/tasks.md`, with the goal and the criteria in `requirements.md`.

use project_state_base::{JsonBounds, Result};
use serde_json::Value;

use super::boxes::{Design, Dialect, Feature, Goal, link_features, sibling, tick};
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind, Meaning, Origin, Remark};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

/// The first of these that a spec has declares it.
const FILES: [&str; 3] = ["tasks.md", "requirements.md", "bugfix.md"];
const DESIGN: &str = "design.md";
/// cc-sdd records in it what has been approved.
const STATE: &str = "spec.json";

pub(crate) struct Kiro;

impl Ledger for Kiro {
    fn name(&self) -> &'static str {
        "kiro"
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
        FILES.iter().chain([&DESIGN, &STATE]).map(|name| Pattern::glob(&format!(".kiro/specs/*/{name}"))).collect()
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let first_of = |names: &[&str]| names.iter().find_map(|name| context.file(&sibling(file, name)));
        if first_of(&FILES).is_none_or(|first| first.path() != file.path()) {
            return Ok(());
        }
        let mut feature = Feature::beside(file, Dialect::Kiro, self.name());
        feature.goal = first_of(&FILES[1..]).and_then(Goal::of);
        feature.design = first_of(&[DESIGN]).map(Design::of);
        feature.unapproved = first_of(&[STATE]).and_then(unapproved);
        if file.file_name() == FILES[0] {
            feature.read(file, declarations)
        } else {
            feature.read_unplanned(file, declarations)
        }
    }

    fn settle(&self, _: &Sources, declarations: &mut Declarations) {
        link_features(declarations);
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&Feature::beside(file, Dialect::Kiro, self.name()), file, item)
    }
}

fn unapproved(file: &Source) -> Option<Remark> {
    let state: Value = file.input().json_object(JsonBounds::FILE).ok()?;
    let is_withheld = state["approvals"]["tasks"]["approved"] == false && state["ready_for_implementation"] != true;
    let text = file.input().lossy_text().ok().filter(|_| is_withheld)?;
    let tasks = text.find("\"tasks\"").unwrap_or(0);
    let flag = tasks + text[tasks..].find("\"approved\"").unwrap_or(0);
    let origin = Origin { line: Some(text[..flag].matches('\n').count() + 1), ..Origin::file(file.path()) };
    Some(Remark::new(Meaning::NotApproved, "approvals.tasks.approved: false", origin))
}
