//! The project's tasks. They have one set of ids, and each is listed on the branches that named it.

use std::collections::{BTreeMap, HashMap, HashSet};

use project_state_base::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use super::invalid;
use crate::draft::trimmed;
use crate::model::{BranchName, Event, Headline, Task, TaskId, TaskStatus};
use crate::{TaskDraft, matching};

const LAST_DONE_KEPT: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tasks {
    entries: BTreeMap<TaskId, Entry>,
    /// Those that were done last, oldest first.
    last_done: Vec<TaskId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    task: Task,
    /// Its place in the order of adding.
    place: usize,
    /// For each branch that lists it, the number of the first checkpoint that could show it.
    listed: BTreeMap<BranchName, u64>,
}

impl Entry {
    fn is_on_main(&self) -> bool {
        self.listed.keys().any(BranchName::is_main)
    }

    fn is_inherited_by(&self, lineage: &[&Headline]) -> bool {
        lineage.iter().any(|at| self.listed.get(&at.branch_name).is_some_and(|from| *from <= at.number))
    }
}

impl Tasks {
    pub(crate) fn get(&self, id: &TaskId) -> Result<&Task> {
        let unknown =
            || Error::new(Code::NotFound, format!("there is no task `{id}`"), "see `project-state task list`");
        self.entries.get(id).map(|entry| &entry.task).ok_or_else(unknown)
    }

    /// Newest first.
    pub(crate) fn last_done(&self) -> impl Iterator<Item = &TaskId> {
        self.last_done.iter().rev()
    }

    pub(crate) fn all(&self) -> Vec<&Task> {
        self.in_order(|_| true)
    }

    pub(super) fn for_branch(&self, branch: &BranchName, lineage: &[&Headline]) -> Vec<&Task> {
        self.in_order(|entry| entry.is_on_main() || entry.listed.contains_key(branch) || entry.is_inherited_by(lineage))
    }

    pub(super) fn inherited_by(&self, lineage: &[&Headline]) -> Vec<&Task> {
        self.in_order(|entry| entry.is_inherited_by(lineage))
    }

    /// A warning for each of `drafts`, which were merged into these tasks, that did not take effect as written.
    pub(crate) fn merge_warnings(&self, drafts: &[TaskDraft]) -> Vec<String> {
        let by_text = if drafts.is_empty() { HashMap::new() } else { self.by_text() };
        let warning = |draft: &TaskDraft| {
            let namesake = draft.text.as_ref().and_then(|text| by_text.get(&matching::key(text)));
            let task = self.get(draft.id.as_ref().or(namesake)?).ok()?;
            let id = &task.id;
            if !task.is_open() && draft.status.map_or(draft.id.is_none(), |status| status == TaskStatus::Open) {
                Some(format!("`{id}` stays {}; `project-state task reopen {id}` opens it again", task.status))
            } else if updated(Some(task), id.clone(), draft, "").is_ok_and(|asked| !is_same_work(&asked, task)) {
                Some(format!("`{id}` is the main line's, so only a checkpoint there can change what it asks for"))
            } else {
                let twin = namesake.filter(|twin| *twin != id && task.is_open())?;
                Some(format!("`{id}` has the same text as `{twin}`; if they are one task, drop one"))
            }
        };
        drafts.iter().filter_map(warning).collect()
    }

    pub(crate) fn save(&mut self, task: &Task, branch: Option<&BranchName>, next_checkpoint: u64) {
        if self.entries.get(&task.id).is_none_or(|known| known.task.status != task.status) {
            self.last_done.retain(|id| *id != task.id);
            self.last_done.extend((task.status == TaskStatus::Done).then(|| task.id.clone()));
            self.last_done.drain(..self.last_done.len().saturating_sub(LAST_DONE_KEPT));
        }
        let place = self.entries.len();
        let new = || Entry { task: task.clone(), place, listed: BTreeMap::new() };
        let entry = self.entries.entry(task.id.clone()).or_insert_with(new);
        entry.task = task.clone();
        if let Some(branch) = branch {
            entry.listed.entry(branch.clone()).or_insert(next_checkpoint);
        }
    }

    pub(super) fn add(
        &self,
        draft: &TaskDraft,
        branch: &BranchName,
        discovered_from: Option<String>,
    ) -> Result<Vec<Event>> {
        let id = draft.id.clone().unwrap_or_else(|| self.free_id(&mut 0, &HashSet::new()));
        if self.entries.contains_key(&id) {
            return Err(Error::new(
                Code::IdTaken,
                format!("`id`: the task `{id}` already exists"),
                "choose another id",
            ));
        }
        let task = Task { discovered_from, ..updated(None, id, draft, "task")? };
        Ok(vec![Event::TaskSaved { task, branch: Some(branch.clone()) }])
    }

    pub(super) fn mark(&self, id: &TaskId, status: TaskStatus) -> Result<Vec<Event>> {
        let task = self.get(id)?;
        let change = (task.status != status).then(|| Task { status, ..task.clone() });
        Ok(change.map(|task| Event::TaskSaved { task, branch: None }).into_iter().collect())
    }

    /// A checkpoint's tasks. One without an id is the known task with the same text, if there is
    /// one, so that repeating a list adds nothing.
    pub(super) fn merge(&self, drafts: &[TaskDraft], branch: &BranchName) -> Result<Vec<Event>> {
        let field = |position: usize| format!("tasks[{position}]");
        let mut named = HashSet::new();
        let mut by_text = if drafts.iter().all(|draft| draft.id.is_some()) { HashMap::new() } else { self.by_text() };
        for (position, draft) in drafts.iter().enumerate() {
            let Some(id) = &draft.id else { continue };
            if !named.insert(id.clone()) {
                return Err(invalid(
                    &format!("{}.id", field(position)),
                    &format!("`{id}` is repeated"),
                    "give each task its own id",
                ));
            }
            by_text.extend(draft.text.as_ref().map(|text| (matching::key(text), id.clone())));
        }

        let (mut events, mut last_number) = (Vec::new(), 0);
        for (position, draft) in drafts.iter().enumerate() {
            let id = match (&draft.id, &draft.text) {
                (Some(id), _) => id.clone(),
                (None, None) => return Err(no_text(&field(position))),
                (None, Some(text)) => {
                    let id =
                        by_text.entry(matching::key(text)).or_insert_with(|| self.free_id(&mut last_number, &named));
                    if !named.insert(id.clone()) {
                        if *draft == text.clone().into() {
                            continue;
                        }
                        let cause = "an earlier task has the same text";
                        return Err(invalid(&format!("{}.text", field(position)), cause, "give each task its own id"));
                    }
                    id.clone()
                }
            };
            let known = self.entries.get(&id);
            let mut task = updated(known.map(|entry| &entry.task), id, draft, &field(position))?;
            // Nothing of a branch is merged into main, except the fact that work is finished.
            if let Some(mains) = known.filter(|entry| entry.is_on_main() && !branch.is_main()) {
                task = Task { status: task.status, ..mains.task.clone() };
            }
            if known.is_none_or(|entry| entry.task != task || !entry.listed.contains_key(branch)) {
                events.push(Event::TaskSaved { task, branch: Some(branch.clone()) });
            }
        }
        Ok(events)
    }

    fn in_order(&self, wanted: impl Fn(&Entry) -> bool) -> Vec<&Task> {
        let mut entries: Vec<&Entry> = self.entries.values().filter(|entry| wanted(entry)).collect();
        entries.sort_by_key(|entry| entry.place);
        entries.into_iter().map(|entry| &entry.task).collect()
    }

    /// Among tasks with the same text, an open one outranks the others, and then the oldest.
    pub(super) fn by_text(&self) -> HashMap<String, TaskId> {
        let (open, closed): (Vec<_>, Vec<_>) = self.all().into_iter().partition(|task| task.is_open());
        open.into_iter().chain(closed).rev().map(|task| (matching::key(&task.text), task.id.clone())).collect()
    }

    /// The next of `t-1`, `t-2`, … after `last_number` that is not in use.
    pub(super) fn free_id(&self, last_number: &mut usize, reserved: &HashSet<TaskId>) -> TaskId {
        loop {
            *last_number += 1;
            let id = TaskId::numbered(*last_number);
            if !self.entries.contains_key(&id) && !reserved.contains(&id) {
                return id;
            }
        }
    }
}

/// `known` with what `draft` says. A closed task stays closed: a writer who still has it as open
/// has an outdated list.
fn updated(known: Option<&Task>, id: TaskId, draft: &TaskDraft, field: &str) -> Result<Task> {
    let closed = known.map(|task| task.status).filter(|status| *status != TaskStatus::Open);
    Ok(Task {
        id,
        text: draft.text.as_ref().or(known.map(|task| &task.text)).cloned().ok_or_else(|| no_text(field))?,
        intent_hint: draft.intent_hint.or(known.and_then(|task| task.intent_hint)),
        blocked_by: trimmed(draft.blocked_by.as_deref().or(known.map(|task| &*task.blocked_by)).unwrap_or_default()),
        status: closed.or(draft.status).unwrap_or(TaskStatus::Open),
        description: draft.description.as_ref().or(known.and_then(|task| task.description.as_ref())).cloned(),
        discovered_from: known.and_then(|task| task.discovered_from.clone()),
    })
}

fn is_same_work(a: &Task, b: &Task) -> bool {
    matching::key(&a.text) == matching::key(&b.text) && a.intent_hint == b.intent_hint && a.blocked_by == b.blocked_by
}

fn no_text(field: &str) -> Error {
    invalid(&format!("{field}.text"), "a new task needs one", "add the text, or give the id of a task that exists")
}
