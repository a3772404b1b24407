//! Any Markdown file of boxes that the settings list under `checklists:`, or else `TODO.md`.

use project_state_base::{Code, Input, Result};

use super::boxes::{Dialect, Feature, tick};
use super::page::{Heading, Page};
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
/// A heading that has one of these and then a number is a task.
const TASK_WORDS: [&str; 5] = ["task", "phase", "stage", "step", "milestone"];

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
        page_of(file).is_some_and(|page| marks(&page).next().is_some())
    }

    fn candidates(&self, files: &dyn Files) -> Vec<String> {
        let may_have_work = |path: &String| {
            let bytes = files.peek(path).unwrap_or_default();
            page_of(Input { name: path, bytes: &bytes, code: Code::LedgerInvalid }).is_some_and(|page| {
                let marks: Vec<char> = marks(&page).collect();
                marks.contains(&' ') || marks.is_empty() && page.headings.iter().any(is_task)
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
    Some(Page::of(file.name, with_unix_line_ends(&file.lossy_text().ok()?)))
}

/// What is between the brackets of each box.
fn marks(page: &Page) -> impl Iterator<Item = char> {
    page.prose(page.body()).filter_map(|(_, line)| {
        let (before, rest) = line.split_once('[')?;
        let (inside, after) = rest.split_once(']')?;
        let is_listed = before.contains(['-', '*', '+', '.', ')', '#']) && !before.contains(char::is_alphabetic);
        let mut inside = inside.trim_end_matches(['\\', '\u{fe0f}']).trim().chars();
        let mark = inside.next().unwrap_or(' ');
        let is_mark = inside.next().is_none() && (!mark.is_alphanumeric() || mark.eq_ignore_ascii_case(&'x'));
        (is_listed && is_mark && !after.starts_with('(')).then_some(mark)
    })
}

fn is_task(heading: &Heading) -> bool {
    let words = heading.words();
    let mut rests = TASK_WORDS.iter().filter_map(|word| words.strip_prefix(word));
    rests.any(|rest| rest.trim_start().starts_with(|c: char| c.is_ascii_digit()))
}
