//! `.beads/issues.jsonl`: the export of beads, one item on each line.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use project_state_base::{
    Error, Input, JsonBounds, Place, Result, Timestamp, is_conflict_marker, limits, same_word, without_position,
};
use serde::Deserialize;
use serde_json::Value;

use super::{Loose, MEDIUM, Task, left_out, named_priority, text};
use crate::declarations::{Declarations, Relation};
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Finding, Kind, Modifier, Origin, Status, Uri};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

pub(crate) struct Beads;

impl Ledger for Beads {
    fn name(&self) -> &'static str {
        "beads"
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::path(".beads/issues.jsonl")]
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

    fn read(&self, source: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let (content, file, mut items) = (content(source.input())?, Origin::file(source.path()), Vec::new());
        for (line, number) in lines(&content) {
            let origin =
                Origin { line: Some(number), jsonpointer: Some(format!("/{}", number - 1).into()), ..file.clone() };
            match item(line, &origin) {
                Ok(item) => items.extend(item),
                Err(_) if is_conflict_marker(line) => {
                    let message = "this is a merge-conflict marker; finish the merge".into();
                    declarations.findings.push(Finding::new(Class::MergeConflict, source.path(), origin, message));
                }
                Err(cause) => declarations.findings.push(left_out(origin, &cause)),
            }
            Finding::require_few(&declarations.findings)?;
        }
        let file = File::of(&items);
        for item in &items {
            match serde_json::from_str::<Value>(item.line) {
                Ok(node) => {
                    let mut task = Task::new(uri(&item.id), item.origin.clone(), &node, &mut declarations.findings)?;
                    item.describe(&mut task, &file);
                    declarations.entities.push(task.declared);
                }
                Err(cause) => declarations.findings.push(left_out(item.origin.clone(), &without_position(&cause))),
            }
        }
        Ok(())
    }
}

/// The types that `bd ready` never lists.
const NOT_WORK: [&str; 7] = ["merge-request", "gate", "molecule", "message", "agent", "role", "rig"];

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow, rename = "_type")]
    record_type: Option<Loose<'a>>,
    id: Option<Loose<'a>>,
    status: Option<Loose<'a>>,
    priority: Option<Loose<'a>>,
    issue_type: Option<Loose<'a>>,
    updated_at: Option<Loose<'a>>,
    defer_until: Option<Loose<'a>>,
    pinned: Option<Loose<'a>>,
    ephemeral: Option<Loose<'a>>,
    wisp: Option<Loose<'a>>,
    dependencies: Option<Loose<'a>>,
}

#[derive(Deserialize)]
struct Edge<'a> {
    #[serde(borrow)]
    depends_on_id: Loose<'a>,
    r#type: Option<Loose<'a>>,
    metadata: Option<Loose<'a>>,
}

struct Item<'a> {
    id: Cow<'a, str>,
    status: Cow<'a, str>,
    fields: Fields<'a>,
    line: &'a str,
    origin: Origin,
}

/// What one item's edges need to know of the others.
struct File<'a> {
    ids: HashSet<&'a str>,
    children: HashMap<Cow<'a, str>, Vec<&'a Item<'a>>>,
    deferred: HashSet<&'a str>,
}

fn uri(id: &str) -> Uri {
    Uri::new(Kind::Task, format_args!("beads/{id}"))
}

fn instant(value: Option<Loose<'_>>) -> Option<Timestamp> {
    text(value)?.parse().ok()
}

/// Those that hold anything, each with its number from 1.
fn lines(content: &str) -> impl Iterator<Item = (&str, usize)> + Clone {
    let line_end = if content.contains('\n') { '\n' } else { '\r' };
    content.split(line_end).zip(1..).filter(|(line, _)| !line.trim().is_empty())
}

/// The text of a file that is within the limits.
fn content(input: Input<'_>) -> Result<Cow<'_, str>> {
    let content = input.lossy_text()?;
    let too_many = lines(&content).nth(limits::ENTITIES).map(|(_, number)| (number, limits::too_many_entities()));
    match too_many.or_else(|| JsonBounds::FILE.first_line_past(lines(&content))) {
        Some((number, fault)) => {
            let error = Error::new(input.code, fault, "shorten or remove that item in beads, then export again");
            Err(error.at(Place::line(input.name, number)))
        }
        None => Ok(content),
    }
}

/// None for a record that is no item, such as a memory.
fn item<'a>(line: &'a str, origin: &Origin) -> Result<Option<Item<'a>>, String> {
    if let Some((_, fault)) = JsonBounds::FILE.first_fault(line) {
        return Err(fault);
    }
    let value: Loose<'a> =
        serde_json::from_str(line).map_err(|cause| format!("invalid JSON: {}", without_position(&cause)))?;
    let fields: Fields<'a> = value.object()?;
    if text(fields.record_type).is_some_and(|record_type| !record_type.eq_ignore_ascii_case("issue")) {
        return Ok(None);
    }
    let (id, status) = (text(fields.id).ok_or("it has no `id`")?, text(fields.status).unwrap_or("open".into()));
    Ok(Some(Item { id, status, fields, line, origin: origin.clone() }))
}

impl<'a> File<'a> {
    fn of(items: &'a [Item<'a>]) -> Self {
        // Never the clock: the same bytes must give the same projection on any day.
        let now = items.iter().filter_map(|item| instant(item.fields.updated_at)).max();
        let deferred =
            items.iter().filter(|item| instant(item.fields.defer_until) > now).map(|item| &*item.id).collect();
        let mut children = HashMap::<_, Vec<_>>::new();
        for item in items {
            let edges = item.fields.dependencies.and_then(Loose::items).into_iter().flatten();
            let parents =
                edges.filter_map(|edge| edge.object::<Edge<'a>>().ok()).filter(|edge| edge.sort() == "parent-child");
            parents
                .filter_map(|edge| edge.depends_on_id.text())
                .for_each(|id| children.entry(id).or_default().push(item));
        }
        Self { ids: items.iter().map(|item| &*item.id).collect(), children, deferred }
    }
}

impl Edge<'_> {
    fn sort(&self) -> String {
        text(self.r#type).map_or("blocks".into(), |sort| sort.to_lowercase())
    }

    /// Whether one closed child is enough for a `waits-for`.
    fn takes_any_child(&self) -> bool {
        let json = self.metadata.map(|metadata| metadata.text().unwrap_or(metadata.0.get().into()));
        json.and_then(|json| serde_json::from_str::<Value>(&json).ok()).is_some_and(|it| it["gate"] == "any-children")
    }
}

impl Item<'_> {
    fn meaning(&self) -> Option<(Status, Option<Modifier>)> {
        Some(match self.status.to_lowercase().replace(['-', ' '], "_").as_str() {
            "closed" => (Status::Verified, None),
            "in_progress" | "hooked" => (Status::Wip, None),
            "blocked" => (Status::Planned, Some(Modifier::Blocked)),
            "deferred" | "pinned" => (Status::Planned, Some(Modifier::Skipped)),
            "tombstone" => (Status::Planned, Some(Modifier::Retired)),
            // A project may define statuses of its own, so another word is no finding.
            _ => return None,
        })
    }

    fn describe(&self, task: &mut Task<'_>, file: &File<'_>) {
        let Fields { priority, issue_type, pinned, ephemeral, wisp, dependencies, updated_at, .. } = self.fields;
        task.set_status(&self.status, self.meaning());
        task.word("status", self.fields.status);
        // beads leaves a priority of 0 out.
        let priority = task.word("priority", priority).map_or(0, |word| {
            let number = word.trim_start_matches(['P', 'p']).trim_end_matches(".0").parse().ok();
            number.or(named_priority(&word)).unwrap_or_else(|| {
                task.report(Class::UnknownWord, &format!("has the priority `{word}`, which beads does not have"));
                MEDIUM
            })
        });
        task.declared.entity.priority = Some(priority);
        task.declared.entity.last_touched = text(updated_at).map(String::from);
        let is_flagged = [pinned, ephemeral, wisp].into_iter().flatten().any(Loose::is_true);
        if is_flagged
            || file.deferred.contains(&*self.id)
            || text(issue_type).is_some_and(|it| NOT_WORK.iter().any(|sort| same_word(&it, sort)))
        {
            task.hold(Modifier::Skipped);
        }
        for written in task.dependencies(dependencies) {
            let edge = written.object::<Edge<'_>>().ok();
            let Some((target, edge)) = edge.and_then(|edge| Some((edge.depends_on_id.text()?, edge))) else {
                task.unreadable_need(written);
                continue;
            };
            match &*edge.sort() {
                "parent-child" => {
                    task.refer(Relation::ChildOf, uri(&target));
                    if file.deferred.contains(&*target) {
                        task.hold(Modifier::Skipped);
                    }
                }
                "waits-for" if file.ids.contains(&*target) => {
                    let children =
                        || file.children.get(&*target).into_iter().flatten().filter(|child| child.id != self.id);
                    let is_closed = |child: &&&Item<'_>| child.meaning() == Some((Status::Verified, None));
                    let is_met = edge.takes_any_child() && children().any(|child| is_closed(&child));
                    children()
                        .filter(|child| !is_met || is_closed(child))
                        .for_each(|it| task.refer(Relation::Needs, uri(&it.id)));
                }
                "blocks" | "conditional-blocks" | "waits-for" => task.refer(Relation::Needs, uri(&target)),
                _ => {}
            }
        }
    }
}
