//! `.taskmaster/tasks/tasks.json`: Task Master's lists of tasks, one for each tag.

mod closing;
mod files;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use project_state_base::{Input, JsonBounds, Result};
use serde::Deserialize;
use serde_json::value::RawValue;

use self::files::{CONFIG, DEFAULT_TAG, OLD_TASKS, STATE, TASKS, current_tag, is_task_masters};
use super::{Loose, MEDIUM, Task, left_out, named_priority, text};
use crate::declarations::{Declarations, Relation};
use crate::ledger::{Closing, Context, Ledger};
use crate::model::{Class, Entity, Finding, Kind, Modifier, Origin, Status, Uri, Withheld};
use crate::pattern::Pattern;
use crate::source::{Lines, Source, Sources, offset_in, pointer_to};

pub(crate) struct TaskMaster;

impl Ledger for TaskMaster {
    fn name(&self) -> &'static str {
        "tasks"
    }

    fn setting_name(&self) -> &'static str {
        "taskmaster"
    }

    fn side_files(&self, _: &Sources) -> Vec<String> {
        vec![STATE.into(), CONFIG.into(), OLD_TASKS.into()]
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        let old = side_files.get(OLD_TASKS).filter(|file| is_task_masters(file)).map(|_| OLD_TASKS);
        [TASKS].into_iter().chain(old).map(Pattern::path).collect()
    }

    fn has_open_work(&self, file: Input<'_>) -> bool {
        file.text().ok().and_then(|text| is_all_finished(&text)) != Some(true)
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

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        closing::close(file, item).map(Some)
    }

    fn lock(&self, item: &Entity) -> Option<(String, Duration)> {
        Some((format!("{}.lock", item.source_ledger), Duration::from_secs(10)))
    }

    fn read(&self, source: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        if source.path() == OLD_TASKS && context.file(TASKS).is_some() {
            return Ok(());
        }
        let (content, file) = (source.input().json_text(JsonBounds::FILE)?, Origin::file(source.path()));
        let top: BTreeMap<String, &RawValue> = source.input().parse_object(&content)?;
        if top.is_empty() {
            let message = "it holds no tag, so nothing is read from it";
            declarations.findings.push(Finding::in_file(Class::WrongShape, file.clone(), message));
        }
        let lines = Lines::of(&content);
        let mut lists = Vec::new();
        for (key, value) in top.iter().map(|(key, value)| (key.as_str(), Loose(value))) {
            let pointer = pointer_to("", key);
            match (key, value.object::<Tag<'_>>()) {
                (_, Ok(tag)) => lists.push((key, tag.tasks, format!("{pointer}/tasks"))),
                ("tasks", _) => lists.push((DEFAULT_TAG, value, pointer)),
                ("metadata", _) => {}
                _ => {
                    let message = format!("`{key}` is not a tag with `tasks`, so nothing is read from it");
                    let origin = file.node(lines.number(value.0.get()), &pointer);
                    declarations.findings.push(Finding::in_file(Class::WrongShape, origin, message));
                }
            }
        }
        lists.sort_by_key(|(_, tasks, _)| offset_in(&content, tasks.0.get()));
        let tags: Vec<&str> = lists.iter().map(|(tag, ..)| *tag).collect();
        let current = current_tag(context, &tags, &mut declarations.findings);
        for (tag, tasks, pointer) in lists {
            let list = List { tag, is_current: tag == current, tasks: ids_in(tasks), file: &file, lines: &lines };
            list.read(tasks, &pointer, None, declarations)?;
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
    assignee: Option<Loose<'a>>,
    #[serde(rename = "updatedAt")]
    updated_at: Option<Loose<'a>>,
}

/// What a subtask takes from its task.
struct Parent<'a> {
    id: &'a str,
    priority: u8,
    modifier: Option<Modifier>,
    withheld: Option<Withheld>,
    assignee: Option<String>,
    /// The ids of its subtasks.
    subtasks: HashSet<String>,
}

/// One tag's list, and where in the file things are.
struct List<'a> {
    tag: &'a str,
    is_current: bool,
    /// The ids of its top-level tasks.
    tasks: HashSet<String>,
    file: &'a Origin,
    lines: &'a Lines<'a>,
}

fn ids_in(list: Loose<'_>) -> HashSet<String> {
    #[derive(Deserialize)]
    struct Identified<'a> {
        #[serde(borrow)]
        id: Loose<'a>,
    }
    let items = list.items().into_iter().flatten().filter_map(|item| item.object::<Identified<'_>>().ok());
    items.filter_map(|item| item.id.text()).map(String::from).collect()
}

/// Whether every task of every tag is done or cancelled. None if the file cannot be read.
fn is_all_finished(text: &str) -> Option<bool> {
    #[derive(Deserialize)]
    struct Outline {
        status: String,
    }
    let is_finished = |task: &Outline| {
        matches!(meaning(task.status.trim()), Some((Status::Verified, _) | (_, Some(Modifier::Retired))))
    };
    let top: BTreeMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    for value in top.iter().filter(|(key, _)| *key != "metadata").map(|(_, value)| Loose(value)) {
        let list = value.object::<Tag<'_>>().map_or(value, |tag| tag.tasks);
        if !serde_json::from_str::<Vec<Outline>>(list.0.get()).ok()?.iter().all(is_finished) {
            return Some(false);
        }
    }
    Some(true)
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
        self.file.node(self.lines.number(value.0.get()), pointer)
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
            let node = item.to_value()?;
            Ok((text(fields.id).ok_or("it has no `id`")?, fields, node))
        });
        let (id, fields, mut node) = match parsed {
            Ok(parts) => parts,
            Err(cause) => {
                into.findings.push(left_out(origin, &cause));
                return Ok(());
            }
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
            task.withhold(Withheld::CustomStatus);
        }
        if !self.is_current {
            task.withhold(Withheld::OtherTag);
        }
        let assignee = text(fields.assignee).map(String::from).or_else(|| parent?.assignee.clone());
        task.declared.entity.assignee.clone_from(&assignee);
        let stated = task.word("priority", fields.priority).and_then(|word| named_priority(&word));
        let priority = stated.or(parent.map(|parent| parent.priority)).unwrap_or(MEDIUM);
        task.declared.entity.priority = Some(priority);
        task.declared.entity.last_touched = text(fields.updated_at).map(String::from);
        if let Some(parent) = parent {
            task.refer(Relation::ChildOf, self.uri(parent.id), false);
            if let Some(modifier) = parent.modifier {
                task.hold(modifier);
            }
            if let Some(reason) = parent.withheld {
                task.withhold(reason);
            }
        }
        for written in task.dependencies(fields.dependencies) {
            match written.text() {
                // Task Master writes both a sibling and a top-level task as a bare id.
                Some(needed)
                    if self.tasks.contains(&*needed) && parent.is_some_and(|it| !it.subtasks.contains(&*needed)) =>
                {
                    task.refer(Relation::Needs, self.uri(&needed), false);
                }
                Some(needed) => task.refer(Relation::Needs, self.uri(&full(&needed)), false),
                None => task.unreadable_need(written),
            }
        }
        into.entities.push(task.declared);

        let Some(subtasks) = subtasks else { return Ok(()) };
        let (modifier, withheld) = match meaning(&status) {
            Some((Status::Verified, _)) => (None, Some(Withheld::FinishedParent)),
            Some((_, modifier)) => (modifier, None),
            None => (None, Some(Withheld::CustomStatus)),
        };
        let parent = Parent { id: &id, priority, modifier, withheld, assignee, subtasks: ids_in(subtasks) };
        self.read(subtasks, &format!("{pointer}/subtasks"), Some(&parent), into)
    }
}
