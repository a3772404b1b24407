//! Kiro and cc-sdd: `.kiro/specs/<name>/tasks.md`, with the goal and the criteria in `requirements.md`.

use project_state_base::Result;

use super::boxes::{Dialect, Feature, Goal, sibling, tick};
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

/// The first of these that a spec has declares it.
const FILES: [&str; 3] = ["tasks.md", "requirements.md", "bugfix.md"];
const DESIGN: &str = "design.md";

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
        FILES.iter().chain([&DESIGN]).map(|name| Pattern::glob(&format!(".kiro/specs/*/{name}"))).collect()
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let first_of = |names: &[&str]| names.iter().find_map(|name| context.file(&sibling(file, name)));
        if first_of(&FILES).is_none_or(|first| first.path() != file.path()) {
            return Ok(());
        }
        let mut feature = Feature::beside(file, Dialect::Kiro, self.name());
        feature.goal = first_of(&FILES[1..]).and_then(Goal::of);
        feature.design = first_of(&[DESIGN]).map(|design| design.path().into());
        if file.file_name() == FILES[0] {
            feature.read(file, declarations)
        } else {
            feature.read_unplanned(file, declarations)
        }
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&Feature::beside(file, Dialect::Kiro, self.name()), file, item)
    }
}
