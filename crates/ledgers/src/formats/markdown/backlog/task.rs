//! One task's file. What its status and the ids in it mean is settled once all are read.

use project_state_base::canonical::Json;
use project_state_base::{Code, Error, Place, Result};
use serde_json::Value;

use crate::declarations::{Declarations, Declared, Progress, Reference, Relation};
use crate::formats::markdown::front_matter::{self, text, texts};
use crate::formats::markdown::page::{Heading, Page};
use crate::formats::trackers::{MEDIUM, named_priority};
use crate::model::{Class, Finding, Kind, Status, Uri};
use crate::paths::folder_name;
use crate::source::Source;

/// Each part's key in `detail`, the name in its markers, and its heading, which is all that older files have.
const SECTIONS: [(&str, &str, &str); 6] = [
    ("description", "SECTION:DESCRIPTION", "description"),
    ("acceptance_criteria", "AC", "acceptance criteria"),
    ("definition_of_done", "DOD", "definition of done"),
    ("details", "SECTION:PLAN", "implementation plan"),
    ("notes", "SECTION:NOTES", "implementation notes"),
    ("final_summary", "SECTION:FINAL_SUMMARY", "final summary"),
];

/// To Backlog.md, front matter that is never closed is the whole file.
pub(super) fn page_of(file: &Source, findings: &mut Vec<Finding>) -> Result<Option<Page>> {
    Ok(Page::read(file, findings)?.map(Page::with_unclosed_front_matter))
}

pub(super) fn read(file: &Source, declarations: &mut Declarations) -> Result<()> {
    let Some(page) = page_of(file, &mut declarations.findings)? else { return Ok(()) };
    let fault = |cause| Error::new(Code::LedgerInvalid, cause, "correct it").at(Place::line(file.path(), 1));
    let mut node = front_matter::read(&page)?.ok_or_else(|| fault("it has no front matter between two `---` lines"))?;
    let id = node.get("id").and_then(text).ok_or_else(|| fault("its front matter has no `id`"))?;
    let line_of =
        |key: &str| page.front_matter.clone().and_then(|mut it| it.find(|at| page.line(*at).starts_with(key)));

    let is_local = |path: &String| !path.contains("://") && !path.contains(' ') && path.contains(['/', '.']);
    let mut files = texts(node.get("modified_files"));
    let (named, links): (Vec<_>, Vec<_>) = texts(node.get("references")).into_iter().partition(is_local);
    let named = named.iter().filter_map(|path| path.split([':', '#']).next()).map(String::from);
    files.extend(Vec::from_iter(named.filter(|path| !files.contains(path))));
    for (key, list) in [("files", files), ("documentation", [texts(node.get("documentation")), links].concat())] {
        node.extend((!list.is_empty()).then(|| (key.into(), list.into())));
    }
    node.extend(sections(&page).map(|(key, text)| (key.into(), text.into())));

    let mut task = Declared::bare(Kind::Task, uri_of(&id), page.origin(line_of("id:").unwrap_or(0)), Json::of(&node)?)?;
    let word = |key: &str| texts(node.get(key)).into_iter().next();
    let status = if is_completed(file.path()) { Status::Verified } else { Status::Planned };
    task.progress = Some(Progress { stage: word("status"), ..Progress::at(status) });
    task.entity.set_title(word("title").as_deref());
    task.entity.priority = Some(word("priority").and_then(|it| named_priority(&it)).unwrap_or(MEDIUM));
    task.entity.assignee = texts(node.get("assignee")).first().map(|name| name.trim_start_matches('@').into());
    task.entity.last_touched = word("updated_date");

    for (key, relation) in [("dependencies", Relation::Needs), ("parent_task_id", Relation::ChildOf)] {
        let line = line_of(key).unwrap_or(0);
        let ids = texts(node.get(key));
        let ids = ids.iter().flat_map(|ids| ids.split(',')).map(str::trim).filter(|id| !id.is_empty());
        task.references.extend(ids.map(|id| Reference::new(relation, id, page.origin(line))));
        let is_nested = |value: &Value| value.is_object() || value.is_array();
        if node.get(key).is_some_and(|it| it.is_object() || it.as_array().is_some_and(|it| it.iter().any(is_nested))) {
            declarations.findings.push(page.finding(Class::WrongShape, line, format!("`{key}` holds more than ids")));
            task.entity.unresolved.extend(relation.is_need().then(|| node[key].to_string()));
        }
    }
    declarations.entities.push(task);
    Ok(())
}

pub(super) fn uri_of(id: &str) -> Uri {
    Uri::new(Kind::Task, format_args!("backlog/{}", id.to_lowercase()))
}

pub(super) fn is_completed(path: &str) -> bool {
    folder_name(path) == "completed"
}

fn sections(page: &Page) -> impl Iterator<Item = (&'static str, String)> {
    let is_ours = |heading: &Heading| heading.is_one_of(&SECTIONS.map(|(.., name)| name));
    SECTIONS.into_iter().filter_map(move |(key, marker, heading)| {
        let find = |end: &str| {
            let marker = format!("<!-- {marker}:{end} -->");
            page.body().find(|line| page.line(*line).trim() == marker)
        };
        let marked = find("BEGIN").and_then(|begin| Some(begin + 1..find("END")?));
        let before_any =
            || page.body().start..page.headings.iter().find(|it| is_ours(it)).map_or(page.len(), |it| it.line);
        let lines = (marked.or_else(|| page.section_until(&[heading], |_, later| is_ours(later))))
            .or_else(|| (key == SECTIONS[0].0).then(before_any))?;
        Some((key, page.lines(lines).trim().to_owned())).filter(|(_, text)| !text.is_empty())
    })
}
