//! `.taskmaster/tasks/tasks.json`: Task Master's lists of tasks, one for each tag.

use std::collections::BTreeMap;

use project_state_base::{JsonBounds, Result, without_position};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Loose, MEDIUM, Task, left_out, named_priority, text};
use crate::declarations::{Declarations, Relation};
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Finding, Kind, Modifier, Origin, Status, Uri};
use crate::pattern::Pattern;
use crate::source::{Lines, Source, Sources, pointer_to};

pub(crate) struct TaskMaster;

impl Ledger for TaskMaster {
    fn name(&self) -> &'static str {
        "tasks"
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::path(".taskmaster/tasks/tasks.json")]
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
        let (content, file) = (source.input().json_text(JsonBounds::FILE)?, Origin::file(source.path()));
        let top: BTreeMap<String, &RawValue> = source.input().parse_object(&content)?;
        if top.is_empty() {
            let message = "it holds no tag, so nothing is read from it".into();
            declarations.findings.push(Finding::new(Class::WrongShape, source.path(), file.clone(), message));
        }
        let lines = Lines::of(&content);
        let list = |tag| List { tag, file: &file, lines: &lines };
        for (key, value) in top.iter().map(|(key, value)| (key.as_str(), Loose(value))) {
            let pointer = pointer_to("", key);
            match (key, value.object::<Tag<'_>>()) {
                (_, Ok(tag)) => list(key).read(tag.tasks, &format!("{pointer}/tasks"), None, declarations)?,
                ("tasks", _) => list("master").read(value, &pointer, None, declarations)?,
                ("metadata", _) => {}
                _ => {
                    let message = format!("`{key}` is not a tag with `tasks`, so nothing is read from it");
                    declarations.findings.push(Finding::new(
                        Class::WrongShape,
                        source.path(),
                        list(key).origin(value, &pointer),
                        message,
                    ));
                }
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Tag<'a> {
    #[serde(borrow)]
    tasks: Loose<'a>,
}

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow)]
    id: Option<Loose<'a>>,
    status: Option<Loose<'a>>,
    priority: Option<Loose<'a>>,
    dependencies: Option<Loose<'a>>,
    subtasks: Option<Loose<'a>>,
    #[serde(rename = "updatedAt")]
    updated_at: Option<Loose<'a>>,
}

/// What a subtask takes from its task.
struct Parent<'a> {
    id: &'a str,
    priority: u8,
    modifier: Option<Modifier>,
}

/// One tag's list, and where in the file things are.
struct List<'a> {
    tag: &'a str,
    file: &'a Origin,
    lines: &'a Lines<'a>,
}

fn meaning(status: &str) -> Option<(Status, Option<Modifier>)> {
    Some(match status.to_lowercase().replace(['_', ' '], "-").as_str() {
        "pending" => (Status::Planned, None),
        "done" | "completed" => (Status::Verified, None),
        "in-progress" => (Status::Wip, None),
        "review" => (Status::InReview, None),
        "blocked" => (Status::Planned, Some(Modifier::Blocked)),
        "deferred" => (Status::Planned, Some(Modifier::Skipped)),
        "cancelled" => (Status::Planned, Some(Modifier::Retired)),
        _ => return None,
    })
}

impl List<'_> {
    fn uri(&self, id: &str) -> Uri {
        Uri::new(Kind::Task, format_args!("{}/{id}", self.tag))
    }

    fn origin(&self, value: Loose<'_>, pointer: &str) -> Origin {
        Origin { line: self.lines.number(value.0.get()), jsonpointer: Some(pointer.into()), ..self.file.clone() }
    }

    fn read(&self, list: Loose<'_>, pointer: &str, parent: Option<&Parent<'_>>, into: &mut Declarations) -> Result<()> {
        let Some(items) = list.items().or((list.0.get() == "null").then(Vec::new)) else {
            into.findings.push(left_out(self.origin(list, pointer), "it is not a list of tasks"));
            return Ok(());
        };
        items
            .into_iter()
            .enumerate()
            .try_for_each(|(index, item)| self.task(item, &format!("{pointer}/{index}"), parent, into))
    }

    fn task(&self, item: Loose<'_>, pointer: &str, parent: Option<&Parent<'_>>, into: &mut Declarations) -> Result<()> {
        Finding::require_few(&into.findings)?;
        let origin = self.origin(item, pointer);
        let parsed = item.object::<Fields<'_>>().and_then(|fields| {
            let node = serde_json::from_str::<Value>(item.0.get()).map_err(|cause| without_position(&cause))?;
            Ok((text(fields.id).ok_or("it has no `id`")?, fields, node))
        });
        let Ok((id, fields, mut node)) = parsed.map_err(|cause| into.findings.push(left_out(origin.clone(), &cause)))
        else {
            return Ok(());
        };
        // Under a task, an id without a dot is that of a subtask.
        let full = |id: &str| match parent {
            Some(parent) if !id.contains('.') => format!("{}.{id}", parent.id),
            _ => id.to_owned(),
        };
        let subtasks =
            fields.subtasks.filter(|list| parent.is_none() && list.items().is_none_or(|items| !items.is_empty()));
        if let (Some(node), Some(_)) = (node.as_object_mut(), subtasks) {
            node.remove("subtasks");
        }

        let mut task = Task::new(self.uri(&full(&id)), origin, &node, &mut into.findings)?;
        let status = task.word("status", fields.status).unwrap_or("pending".into());
        task.set_status(&status, meaning(&status));
        if meaning(&status).is_none() {
            task.report(Class::UnknownWord, &format!("has the status `{status}`, which Task Master does not have"));
        }
        let stated = task.word("priority", fields.priority).and_then(|word| named_priority(&word));
        let priority = stated.or(parent.map(|parent| parent.priority)).unwrap_or(MEDIUM);
        task.declared.entity.priority = Some(priority);
        task.declared.entity.last_touched = text(fields.updated_at).map(String::from);
        if let Some(parent) = parent {
            task.refer(Relation::ChildOf, self.uri(parent.id));
            parent.modifier.into_iter().for_each(|modifier| task.hold(modifier));
        }
        for written in task.dependencies(fields.dependencies) {
            match written.text() {
                Some(needed) => task.refer(Relation::Needs, self.uri(&full(&needed))),
                None => task.unreadable_need(written),
            }
        }
        into.entities.push(task.declared);

        let parent = Parent { id: &id, priority, modifier: meaning(&status).and_then(|(_, modifier)| modifier) };
        subtasks.map_or(Ok(()), |list| self.read(list, &format!("{pointer}/subtasks"), Some(&parent), into))
    }
}
