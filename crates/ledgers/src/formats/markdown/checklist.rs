//! Any Markdown file of boxes that the settings list under `checklists:`.

use project_state_base::Result;

use super::boxes::{Dialect, Feature, tick};
use crate::choice::Choice;
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

/// The file that is read if `ledgers:` asks for checklists and none is listed.
const USUAL_FILE: &str = "TODO.md";

pub(crate) struct Checklists;

impl Ledger for Checklists {
    fn name(&self) -> &'static str {
        "checklist"
    }

    fn role(&self) -> Role {
        Role::Checklist
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn side_files(&self, _: &Sources) -> Vec<String> {
        Choice::FILES.map(String::from).into()
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        let listed = Choice::of(side_files).checklists();
        let pattern = |path: &String| if path.contains('*') { Pattern::glob(path) } else { Pattern::path(path) };
        if listed.is_empty() { vec![Pattern::path(USUAL_FILE)] } else { listed.iter().map(pattern).collect() }
    }

    fn read(&self, file: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        Feature::named(file.path(), Dialect::Checklist, self.name()).read(file, declarations)
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&Feature::named(file.path(), Dialect::Checklist, self.name()), file, item)
    }
}
