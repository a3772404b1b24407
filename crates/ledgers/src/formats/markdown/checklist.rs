//! Any Markdown file of boxes that the settings list under `checklists:`, or else `TODO.md`.

use project_state_base::{Code, Input, Result};

use super::boxes::{Dialect, Feature, has_heading_tasks, tick, ticks};
use super::page::Page;
use crate::choice::Choice;
use crate::declarations::Declarations;
use crate::formats::text::with_unix_line_ends;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind};
use crate::pattern::{Files, Pattern};
use crate::source::{Source, Sources};

/// The file that is read if none is listed.
const USUAL_FILE: &str = "TODO.md";
/// Where people and assistants write plans. Few of those are ticked, even once they are built, so none is read unasked.
const CANDIDATES: [&str; 7] = [
    "{IMPLEMENTATION_PLAN,PLAN,TASKS,ROADMAP,fix_plan,@fix_plan,implementation_plan,plan,tasks,roadmap,todo}.md",
    ".ralph/{fix_plan,@fix_plan,IMPLEMENTATION_PLAN}.md",
    "docs/superpowers/plans/*.md",
    "docs/plans/*.md",
    "plans/*.md",
    "docs/{IMPLEMENTATION_PLAN,PLAN,TASKS,ROADMAP,TODO,implementation-plan,plan,tasks,roadmap,todo}.md",
    "tasks/{todo,tasks-*}.md",
];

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

    fn is_plan(&self, file: Input<'_>) -> bool {
        page_of(file).is_some_and(|page| ticks(&page).next().is_some())
    }

    fn candidates(&self, files: &dyn Files) -> Vec<String> {
        let may_have_work = |path: &String| {
            let bytes = files.peek(path).unwrap_or_default();
            page_of(Input { name: path, bytes: &bytes, code: Code::LedgerInvalid }).is_some_and(|page| {
                let ticks: Vec<bool> = ticks(&page).collect();
                ticks.contains(&false) || ticks.is_empty() && has_heading_tasks(&page)
            })
        };
        // Such names start with their date, so the last is the newest.
        let paths = CANDIDATES.iter().flat_map(|glob| Pattern::glob(glob).matches_in(files).into_iter().rev());
        paths.filter(may_have_work).collect()
    }

    fn read(&self, file: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        Feature::named(file.path(), Dialect::Checklist, self.name()).read(file, declarations)
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&Feature::named(file.path(), Dialect::Checklist, self.name()), file, item)
    }
}

fn page_of(file: Input<'_>) -> Option<Page> {
    Some(Page::of(file.name, with_unix_line_ends(&file.lossy_text().ok()?)).with_plain_spaces())
}
