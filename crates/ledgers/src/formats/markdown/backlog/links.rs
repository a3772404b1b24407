//! From an id as a task writes it to the one task that has it.

use foldhash::HashMap;
use project_state_base::Place;

use super::task::{is_completed, uri_of};
use crate::declarations::{Declarations, Progress, Reference};
use crate::model::{Class, Finding, Modifier, Origin, Severity, Status, Uri};

/// The form in which ids are compared. Case and leading zeros do not count, and a bare number has the prefix `task`.
fn canonical(id: &str) -> String {
    let id = id.to_lowercase();
    let (prefix, number) = id.rsplit_once('-').unwrap_or(("task", &id));
    if id.contains('-') && !number.split('.').any(|part| part.is_empty() || part.starts_with('0')) {
        return id;
    }
    let parts = number.split('.').map(|part| Some(part.trim_start_matches('0')).filter(|it| !it.is_empty()));
    format!("{prefix}-{}", Vec::from_iter(parts.map(|part| part.unwrap_or("0"))).join("."))
}

/// Makes each URI unique, and each reference a URI. An id that no task has, or that several have, holds an unfinished task that needs it.
/// Such a reference from a finished task is dropped.
pub(super) fn resolve(Declarations { entities, findings, .. }: &mut Declarations) {
    let mut owners = HashMap::<String, Vec<(Uri, Origin)>>::default();
    let mut by_spelling = HashMap::<Uri, Vec<Uri>>::default();
    // Of the tasks with one id, that in `tasks/` keeps the plain URI. It does so once it is closed too.
    for in_completed in [false, true] {
        for task in entities.iter_mut().filter(|task| is_completed(&task.entity.source_ledger) == in_completed) {
            let (written, origin) = (task.entity.uri.clone(), task.origin());
            let with_same_id = owners.entry(canonical(written.body().trim_start_matches("backlog/"))).or_default();
            if let Some((first, first_origin)) = with_same_id.first() {
                task.entity.uri = Uri::known(&format!("{written}+{}", with_same_id.len() + 1));
                let (uri, place) = (&task.entity.uri, Place::from(first_origin));
                let message = format!("{uri} has the same id as {first} at {place}; give one of them a new id");
                findings.push(Finding::new(Class::RepeatedId, uri, origin.clone(), message));
            }
            with_same_id.push((task.entity.uri.clone(), origin));
            by_spelling.entry(written).or_default().push(task.entity.uri.clone());
        }
    }
    for task in entities {
        let is_over = |own: &Progress| own.status == Status::Verified || own.modifier == Some(Modifier::Retired);
        let is_finished = task.progress.as_ref().is_some_and(is_over);
        let entity = &mut task.entity;
        task.references.retain_mut(|Reference { relation, target, origin, .. }| {
            let with_id = owners.get(&canonical(target)).map(Vec::as_slice);
            let meant = match with_id {
                Some([(uri, _)]) => Some(uri),
                // A parent that lost its subtasks would be offered as work, so there the spelling decides.
                Some(_) if !relation.is_need() => {
                    by_spelling.get(&uri_of(target)).filter(|alike| alike.len() == 1).and_then(|alike| alike.first())
                }
                _ => None,
            };
            if let Some(uri) = meant {
                *target = uri.to_string();
                entity.independent |= !relation.is_need();
                return true;
            }
            let why = match with_id {
                _ if is_finished => return false,
                Some(_) => "which is the id of several tasks",
                None => "which is the id of no task in tasks/ or completed/",
            };
            let message = format!("{} {} `{target}`, {why}", entity.uri, relation.verb());
            let mut finding = Finding::new(Class::UnresolvedReference, &entity.uri, origin.clone(), message);
            if relation.is_need() {
                entity.unresolved.push(target.clone());
            } else {
                finding.severity = Severity::Warning;
            }
            findings.push(finding);
            false
        });
    }
}
