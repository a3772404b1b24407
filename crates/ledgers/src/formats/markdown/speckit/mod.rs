//! spec-kit: `specs/<feature>/tasks.md`, with the feature's goal in `spec.md`.

mod folders;

use project_state_base::Result;

use self::folders::{CONSTITUTION, STATE};
use super::boxes::{Design, Dialect, Feature, Goal, link_features, sibling, tick};
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind, Uri};
use crate::paths::{self, folder_name, folder_of};
use crate::pattern::{Files, FolderEntry, Pattern};
use crate::source::{Source, Sources};

const TASKS: &str = "tasks.md";
const SPEC: &str = "spec.md";
const PLAN: &str = "plan.md";
/// It reviews the spec, and tells a worker nothing.
const REVIEWS: &str = "checklists";
const DOCUMENTS_LISTED: usize = 20;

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
        vec![STATE.into(), CONSTITUTION.into()]
    }

    fn ignored_files(&self) -> &'static [&'static str] {
        &[STATE]
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        folders::patterns(side_files)
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        if file.file_name() == PLAN || file.file_name() != TASKS && context.file(&sibling(file, TASKS)).is_some() {
            return Ok(());
        }
        let mut feature = self.feature(file);
        feature.goal = context.file(&sibling(file, SPEC)).and_then(Goal::of);
        feature.design = context.file(&sibling(file, PLAN)).map(Design::of);
        feature.is_current = is_current(file, context);
        match file.file_name() {
            TASKS => feature.read(file, declarations),
            _ => feature.read_unplanned(file, declarations),
        }
    }

    fn settle(&self, _: &Sources, declarations: &mut Declarations) {
        link_features(declarations);
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&self.feature(file), file, item)
    }

    fn documents(&self, item: &Entity, files: &dyn Files) -> Vec<String> {
        if item.uri.body().split('/').next() != Some(self.name()) {
            return Vec::new();
        }
        let folder = folder_of(&item.source_ledger);
        let is_document =
            |entry: &FolderEntry| !entry.name.starts_with('.') && ![TASKS, REVIEWS].contains(&&*entry.name);
        let mut entries: Vec<_> = files.list(folder).unwrap_or_default().into_iter().filter(is_document).collect();
        let is_central = |name: &str| [SPEC, PLAN, "data-model.md", "contracts"].contains(&name);
        entries.sort_by_cached_key(|entry| (!is_central(&entry.name), entry.is_folder, entry.name.clone()));
        let path = |entry: &FolderEntry| paths::join(folder, &entry.name) + if entry.is_folder { "/" } else { "" };
        entries.iter().take(DOCUMENTS_LISTED).map(path).collect()
    }
}

impl SpecKit {
    fn feature(&self, file: &Source) -> Feature {
        let mut feature = Feature::beside(file, Dialect::SpecKit, self.name());
        feature.uri = Uri::new(Kind::Task, format_args!("{}/{}", self.name(), folders::key(folder_of(file.path()))));
        feature
    }
}

/// Whether `file` is of the current feature. If that is not where it is said to be, its name decides.
fn is_current(file: &Source, context: &Context<'_>) -> bool {
    let Some(current) = context.file(STATE).and_then(folders::current_folder) else { return false };
    let tasks = paths::join(&current, TASKS);
    folder_of(file.path()) == current
        || folder_name(file.path()) == folder_name(&tasks) && context.file(&tasks).is_none()
}
