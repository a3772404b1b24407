//! spec-kit: `specs/<feature>/tasks.md`, with the feature's goal in `spec.md`.

use project_state_base::{JsonBounds, Result};
use serde::Deserialize;

use super::boxes::{Dialect, Feature, Goal, link_features, sibling, tick};
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

const STATE: &str = ".specify/feature.json";
const TASKS: &str = "tasks.md";
const SPEC: &str = "spec.md";
const PLAN: &str = "plan.md";

pub(crate) struct SpecKit;

impl Ledger for SpecKit {
    fn name(&self) -> &'static str {
        "speckit"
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

    fn side_files(&self, _: &Sources) -> Vec<String> {
        vec![STATE.into()]
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        ["specs/*/tasks.md", "specs/[0-9]*/spec.md", "specs/[0-9]*/plan.md"].map(Pattern::glob).into()
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        if file.file_name() == PLAN || file.file_name() != TASKS && context.file(&sibling(file, TASKS)).is_some() {
            return Ok(());
        }
        let mut feature = Feature::beside(file, Dialect::SpecKit, self.name());
        feature.goal = context.file(&sibling(file, SPEC)).and_then(Goal::of);
        feature.design = context.file(&sibling(file, PLAN)).map(|plan| plan.path().into());
        feature.is_current = context.file(STATE).and_then(current_feature).is_some_and(|name| name == feature.name);
        match file.file_name() {
            TASKS => feature.read(file, declarations),
            _ => feature.read_unplanned(file, declarations),
        }
    }

    fn settle(&self, _: &Sources, declarations: &mut Declarations) {
        link_features(declarations);
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&Feature::beside(file, Dialect::SpecKit, self.name()), file, item)
    }
}

/// The folder name of the current feature. That only ranks the work, so a file that cannot be read names none.
fn current_feature(state: &Source) -> Option<String> {
    #[derive(Deserialize)]
    struct State {
        feature_directory: String,
    }
    let folder = state.input().json_object::<State>(JsonBounds::FILE).ok()?.feature_directory;
    folder.rsplit(['/', '\\']).find(|name| !name.is_empty()).map(String::from)
}
