//! One PLAN file. What the ids in it mean is settled once all are read.

use foldhash::HashSet;
use project_state_base::Result;
use project_state_base::canonical::Json;
use project_state_base::text::on_one_line;
use serde_json::{Value, json};

use super::body::{Body, without_tags};
use super::keys::Key;
use super::names::PlanFile;
use super::summary;
use crate::declarations::{Declarations, Declared, Reference, Relation};
use crate::formats::markdown::page::Page;
use crate::formats::marking::heed_title;
use crate::formats::text::first_digits;
use crate::ledger::Context;
use crate::model::{Class, Kind, Meaning, Modifier, Origin, Remark};
use crate::source::{Source, Sources};

pub(super) fn read(file: &Source, name: &PlanFile<'_>, context: &Context<'_>, into: &mut Declarations) -> Result<()> {
    let Some(page) = Page::read(file, &mut into.findings)? else { return Ok(()) };
    let mut task = Declared::bare(Kind::Task, name.uri(), page.origin(0), Json::of(&json!({}))?)?;
    summary::set_state(&mut task, name.summaries().find_map(|path| context.file(&path)));
    remarks(&page).for_each(|remark| task.heed(remark));
    if let Some(fault) = fault_in(&page).filter(|_| task.is_open()) {
        let message = format!("{fault}, so it is not offered; restore or complete the file");
        into.findings.push(page.finding(Class::WrongShape, 0, message));
        block(&mut task);
    }
    if let Some(needs) = Key::find(&page, "depends_on") {
        let ids = needs.items();
        let ids = ids.iter().flat_map(|ids| ids.split(',')).map(str::trim);
        task.references.extend(ids.map(|id| Reference::new(Relation::Needs, id, needs.origin())));
    }

    let mut body = Body::of(page.lines(page.body()));
    let objective = body.take("objective");
    let stated = Key::find(&page, "title").and_then(|key| key.items().into_iter().next());
    let heading = page.title().map(|heading| heading.text.clone());
    let titles = [stated, Some(first_sentence(&objective)), heading, Some(format!("Plan {}", name.id))];
    task.entity.set_title(titles.iter().flatten().map(String::as_str));
    heed_title(&mut task);
    let mut detail = json!({
        "description": objective,
        "documentation": [name.path],
        "files": Key::find(&page, "files_modified").map(|key| key.items()).unwrap_or_default(),
        "wave": wave(&page),
    });
    // The instructions run to pages, and most plans of a project are finished.
    if task.is_open() {
        add_instructions(&mut detail, &page, body, name);
    }
    task.entity.detail = Json::of(&detail)?;
    into.entities.push(task);
    Ok(())
}

/// A task for each PLAN file that could not be read, so that its phase does not pass for finished.
pub(super) fn unreadable(sources: &Sources, read: &[Declared]) -> Vec<Declared> {
    let read: HashSet<&str> = read.iter().map(|task| &*task.entity.source_ledger).collect();
    let stand_in = |name: PlanFile<'_>| {
        let mut task =
            Declared::bare(Kind::Task, name.uri(), Origin::file(name.path), Json::of(&json!({})).ok()?).ok()?;
        task.entity.title = Some(format!("Plan {}, which cannot be read", name.id));
        summary::set_state(&mut task, name.summaries().find_map(|path| sources.get(&path)));
        block(&mut task);
        Some(task)
    };
    sources
        .iter()
        .map(Source::path)
        .filter(|path| !read.contains(path))
        .filter_map(PlanFile::at)
        .filter_map(stand_in)
        .collect()
}

/// What shows that the file was cut short.
fn fault_in(page: &Page) -> Option<&'static str> {
    if page.lines(page.body()).trim().is_empty() {
        return Some("it has no instructions");
    }
    (page.front_matter.is_none() && page.line(0).trim_end() == "---").then_some("its front matter has no closing `---`")
}

fn block(task: &mut Declared) {
    task.entity.modifier = task.is_open().then_some(Modifier::Blocked);
}

/// None for a plan from before GSD had waves, when plans were run in turn.
fn wave(page: &Page) -> Option<u32> {
    let stated = Key::find(page, "wave").and_then(|key| first_digits(&key.word())?.parse().ok());
    stated.or_else(|| Key::find(page, "depends_on").map(|_| 1))
}

fn remarks(page: &Page) -> impl Iterator<Item = Remark> {
    let status = Key::find(page, "status").and_then(|key| match key.word().as_str() {
        "superseded" | "deferred" | "skipped" | "cancelled" => Some(key.remark(Meaning::SetAside)),
        "blocked" => Some(key.remark(Meaning::Blocked)),
        _ => None,
    });
    let attended =
        Key::find(page, "autonomous").filter(|key| key.word() != "true").map(|key| key.remark(Meaning::ForPerson));
    // GSD stops for a person at a checkpoint, whatever the front matter says.
    let checkpoint = || {
        let is_checkpoint = |text: &str| text.trim_start().starts_with("<task ") && text.contains("type=\"checkpoint");
        let (line, text) = page.prose(page.body()).find(|(_, text)| is_checkpoint(text))?;
        Some(Remark::new(Meaning::ForPerson, text, page.origin(line)))
    };
    status.into_iter().chain(attended.or_else(checkpoint))
}

fn first_sentence(objective: &str) -> String {
    let is_prose = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let mut lines = objective.lines().skip_while(|line| !is_prose(line));
    let goes_on =
        |line: &&str| is_prose(line) && !["Purpose:", "Output:", "- "].iter().any(|start| line.starts_with(start));
    let paragraph: Vec<&str> = lines.next().into_iter().chain(lines.take_while(goes_on)).collect();
    let paragraph = on_one_line(&paragraph.join(" "));
    let is_end = |end: &usize| paragraph[end + 2..].starts_with(char::is_uppercase);
    let end = paragraph.match_indices(". ").map(|(end, _)| end).find(is_end).unwrap_or(paragraph.len());
    paragraph[..end].split('。').next().unwrap_or_default().trim_end_matches(['.', ':']).into()
}

fn add_instructions(detail: &mut Value, page: &Page, mut body: Body, name: &PlanFile<'_>) {
    // These are the prompts of GSD's own executor, at paths on the author's machine.
    body.take("execution_context");
    let context = body.take("context");
    let is_mention = |line: &&str| line.starts_with('@') && !line.trim_end().contains(' ');
    let (mentions, prose): (Vec<&str>, Vec<&str>) = context.lines().partition(is_mention);
    let mentioned = mentions.into_iter().map(|line| line[1..].trim_end());
    let nested =
        |key: &str| Key::find(page, key).filter(|key| !key.items().is_empty()).map(|key| key.text().trim_matches('\n'));
    let set_up = nested("user_setup").map(|steps| format!("A person is to set this up:\n{steps}"));
    let notes: Vec<String> = [body.take("output")].into_iter().chain(set_up).collect();

    detail["documentation"] = [name.path].into_iter().chain(mentioned).collect();
    detail["design"] = without_tags(&prose.join("\n")).into();
    detail["success_criteria"] = body.take("success_criteria").into();
    detail["definition_of_done"] = nested("must_haves").into();
    detail["testStrategy"] = body.take("verification").into();
    detail["notes"] = notes.join("\n\n").into();
    detail["details"] = body.rest().into();
}
