//! Ralph and ralph-tui: `prd.json`, a list of user stories that each pass or do not yet.

mod declare;
mod prd;

use project_state_base::{Error, JsonBounds, Result};

use self::prd::Prd;
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Class, Entity, Finding, Kind, Origin};
use crate::paths::{folder_of, join};
use crate::pattern::Pattern;
use crate::source::{Source, Sources, offset_in};

const PLACES: [&str; 5] = ["prd.json", "scripts/ralph/prd.json", "ralph/prd.json", ".ralph/prd.json", "tasks/prd.json"];

pub(crate) struct Ralph;

impl Ledger for Ralph {
    fn name(&self) -> &'static str {
        "ralph"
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

    fn lists_each_file(&self) -> bool {
        true
    }

    /// Other programs use the name too, so the content decides whether a file is a ledger at all.
    fn side_files(&self, found: &Sources) -> Vec<String> {
        let logs = PLACES.into_iter().filter(|path| found.get(path).is_some()).map(log_beside);
        PLACES.into_iter().map(String::from).chain(logs).collect()
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        let may_be_ralphs = |path: &&str| side_files.get(path).is_none_or(prd::is_ralphs);
        PLACES.into_iter().filter(may_be_ralphs).map(Pattern::path).collect()
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let whole = Origin::file(file.path());
        if let Some(line) = file.input().lossy_text()?.lines().position(|line| line.starts_with("<<<<<<<")) {
            let message = "it holds merge-conflict markers, so nothing is read from it; finish the merge, keeping each `\"passes\": true`";
            let place = Origin { line: Some(line + 1), ..whole };
            declarations.findings.push(Finding::in_file(Class::MergeConflict, place, message));
            return Ok(());
        }
        if let Some((wrapping, line)) = prd::wrapping(&file.input().lossy_text()?) {
            let message = format!("it starts with {wrapping}, so nothing is read from it; leave only the JSON");
            let place = Origin { line: Some(line), ..whole };
            declarations.findings.push(Finding::in_file(Class::WrongShape, place, message));
            return Ok(());
        }
        let text = file.input().json_text(JsonBounds::FILE)?;
        let Some(prd) = Prd::parse(file, &text)? else { return Ok(()) };
        if let Some(live) = live_copy(file.path(), &prd, context) {
            let message = format!("it is a copy of {live}, which is read in its place; remove one of them");
            declarations.findings.push(Finding::in_file(Class::RepeatedId, whole, message));
            return Ok(());
        }
        let log = context.file(&log_beside(file.path())).map(Source::path);
        declare::plan(&prd, &text, file.path(), log, declarations)
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        let Some(index) = item.source_jsonpointer.rsplit('/').next().and_then(|index| index.parse::<usize>().ok())
        else {
            return Ok(Some(Closing::NextStep(format!("{} is finished once its stories pass", item.uri))));
        };
        let Ok(whole) = str::from_utf8(file.input().bytes) else {
            return Ok(Some(Closing::NextStep(format!(
                "set `\"passes\": true` in {}, which is not UTF-8",
                file.path()
            ))));
        };
        let lost = || Error::internal(format!("{} is not where it was just read", item.uri));
        let prd = Prd::parse(file, whole.trim_start_matches('\u{feff}'))?.ok_or_else(lost)?;
        let story = prd.stories.get(index).ok_or_else(lost)?;
        let (replaced, replacement) = match story.get("passes") {
            Some(passes) => (passes.0.get(), "true"),
            None => (story.written.0.get().get(..1).ok_or_else(lost)?, r#"{"passes": true,"#),
        };
        let start = offset_in(whole, replaced).ok_or_else(lost)?;
        Ok(Some(Closing::Edit([&whole[..start], replacement, &whole[start + replaced.len()..]].concat().into_bytes())))
    }
}

/// Where Ralph's agents leave what they have learnt.
fn log_beside(path: &str) -> String {
    join(folder_of(path), "progress.txt")
}

/// People copy a plan to where their loop looks for it. The copy that has come furthest is the one in use.
fn live_copy(path: &str, prd: &Prd<'_>, context: &Context<'_>) -> Option<&'static str> {
    // Of two that are level, the one in the root is the draft.
    let standing = |path: &str, prd: &Prd<'_>| {
        (prd.stories.iter().filter(|story| story.passes()).count(), PLACES.iter().position(|place| *place == path))
    };
    let first_title = |prd: &Prd<'_>| prd.stories.first()?.text("title");
    let standing_of_copy = |place: &'static str| {
        let file = context.file(place)?;
        let text = file.input().json_text(JsonBounds::FILE).ok()?;
        let other = Prd::parse(file, &text).ok()??;
        (first_title(&other)? == first_title(prd)?).then(|| (standing(place, &other), place))
    };
    let (best, place) = PLACES.into_iter().filter(|place| *place != path).filter_map(standing_of_copy).max()?;
    (best > standing(path, prd)).then_some(place)
}
