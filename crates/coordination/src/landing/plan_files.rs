//! What a landing does to the plan: the tasks that the work adds arrive, its marks do not, and its own task is closed.

use std::collections::BTreeSet;
use std::fs;

use project_state_base::{Code, Error, Notices, Result};
use project_state_git::{Bench, Commit, Snapshot};
use project_state_ledgers::marks::{self, Marks, merge};
use project_state_ledgers::model::{Entity, Withheld};
use project_state_projector::model::Description;
use project_state_projector::{Node, View};
use project_state_storage::disk::UserFile;
use project_state_workspace::closing::{ItemState, close};
use project_state_workspace::committed::plan_in;
use project_state_workspace::{Ledgers, Project, Reading, read_file};

use super::plan_rules::PlanChange;
use crate::model::Subject;
use crate::service::closing::close_parents;
use crate::workplace::Workplace;

/// Merges these `paths` of the plan again, without the marks of `theirs`. Gives those that are in conflict all the same.
pub(super) fn merge_without_marks(
    bench: &Bench,
    project: &Project,
    paths: &[String],
    [base, ours, theirs]: [&Commit; 3],
) -> Result<Vec<String>> {
    let (mut merged, mut conflicts, is_export) = (Vec::new(), Vec::new(), exports_of(project));
    for path in paths {
        let [base, ours, theirs] = [base, ours, theirs].map(|it| bench.git.file(&Snapshot::Commit(it.clone()), path));
        let text = match (base?, ours?, theirs?) {
            // Its tracker's database has whatever the branch added, and writes it again.
            (_, Some(ours), Some(_)) if is_export(path) => Some(ours),
            (Some(base), Some(ours), Some(theirs)) => {
                match [&base, &ours, &theirs].map(|bytes| str::from_utf8(bytes)) {
                    [Ok(base), Ok(ours), Ok(theirs)] => merge(base, ours, theirs, Marks::Ours).map(Vec::from),
                    _ => continue,
                }
            }
            // Git's word on a file that was added, moved or removed stands.
            _ => continue,
        };
        match text {
            Some(text) => UserFile::at(bench.root(), path)?.write(&text).map(|()| merged.push(path.clone()))?,
            None => conflicts.push(path.clone()),
        }
    }
    bench.stage(&merged)?;
    Ok(conflicts)
}

/// Tells of a path whether it is only the export of a tracker's database.
pub(super) fn exports_of(project: &Project) -> impl Fn(&str) -> bool + use<> {
    let layout = project.ledger_files().layout;
    move |path| layout.parts().iter().any(|part| part.declares_in(path) && part.database().is_some())
}

/// Empties the boxes of those of these `tasks` that have one.
pub(super) fn untick(bench: &Bench, project: &Project, tasks: &[Entity], notices: &Notices) -> Result<()> {
    let Ledgers { sources, layout, .. } = Reading::of(project, notices).ledgers()?;
    let paths: BTreeSet<&str> = tasks.iter().map(|task| &*task.source_ledger).collect();
    for path in &paths {
        let Some(file) = read_file(&project.root, path)? else { continue };
        let Ok(text) = str::from_utf8(file.input().bytes) else { continue };
        let declared = layout.parse_among(&file, &sources)?.entities;
        let meant = declared.iter().filter(|declared| tasks.iter().any(|task| task.uri == declared.entity.uri));
        let lines: Vec<usize> = meant.filter_map(|declared| declared.origin().line).collect();
        UserFile::at(bench.root(), path)?.write(marks::untick(text, &lines).as_bytes())?;
    }
    Ok(bench.stage(&paths.into_iter().map(String::from).collect::<Vec<_>>())?)
}

/// Closes the own item of `change` in `project`, with the parts that `source` has closed and the parents that it
/// completes. Gives the files that this may have changed.
pub(super) fn close_own(
    here: &Workplace<'_>,
    bench: &Bench,
    project: &Project,
    change: &PlanChange<'_>,
    source: Option<&Commit>,
) -> Result<Vec<String>> {
    let (Subject::Item { entity, title }, Some(plan)) = (change.own, change.after) else { return Ok(Vec::new()) };
    // It was beyond doubt on the trunk, so any doubt now comes of a rewording in this candidate.
    let (view, found) = (&plan.view, plan.find(entity, title.as_deref()));
    let &[own] = found.candidates() else { return Ok(Vec::new()) };
    let theirs = source
        .filter(|_| own.children().next().is_some())
        .map(|it| plan_in(project, &bench.git, it))
        .transpose()?
        .flatten();
    let to_leave = change.to_leave()?;
    let has_closed = |node: Node<'_>| {
        let same = theirs.as_ref().and_then(|theirs| theirs.node(node.name)).filter(|it| it.title == node.title);
        node.withheld != Some(Withheld::ForPerson)
            && !to_leave.contains(node.name)
            && same.is_some_and(|it| it.is_finished())
    };
    let mut closed = Vec::new();
    close_beneath(here, project, view, &|node| node.name == own.name || has_closed(node), own, &mut closed)?;
    let is_box =
        |part: Node<'_>| !part.is_finished() && view.entity(part).is_ok_and(|part| Description::of(&part).is_box);
    if closed.is_empty() && !change.has_closed_parts() && own.children().any(is_box) {
        return Err(Error::new(Code::ItemInDoubt, "it ticks none of its boxes", "tick each box that is finished"));
    }
    let parents = if closed.last().is_some_and(|it| it.name == own.name) {
        close_parents(here, project, view, &closed)?
    } else {
        Vec::new()
    };
    let nodes = closed.into_iter().chain(parents.iter().filter_map(|name| view.node(name)));
    let layout = project.ledger_files().layout;
    let file_of = |node: Node<'_>| {
        let declaring = view.entity(node)?.source_ledger;
        Ok(layout.closing_file(&declaring).unwrap_or_else(|| declaring.to_string()))
    };
    let files = nodes.map(file_of).collect::<Result<Vec<_>>>()?;
    // A ledger may be a link to the file that git tracks.
    let root = bench.root().canonicalize().map_err(Error::internal)?;
    let real = |path: String| {
        fs::canonicalize(root.join(&path))
            .ok()
            .and_then(|it| Some(it.strip_prefix(&root).ok()?.to_str()?.to_owned()))
            .unwrap_or(path)
    };
    Ok(files.into_iter().map(real).collect())
}

/// Says whether `node` holds nothing up afterwards.
fn close_beneath<'v>(
    here: &Workplace<'_>,
    project: &Project,
    view: &'v View,
    is_done: &dyn Fn(Node<'_>) -> bool,
    node: Node<'v>,
    closed: &mut Vec<Node<'v>>,
) -> Result<bool> {
    if node.is_finished() || closed.iter().any(|it| it.name == node.name) {
        return Ok(true);
    }
    let mut are_parts_closed = true;
    // Parents that are each other's parts would never end.
    for part in
        node.children().filter(|part| node.ancestors().iter().all(|it| it.name != part.name) && part.name != node.name)
    {
        are_parts_closed &= close_beneath(here, project, view, is_done, part, closed)?;
    }
    if are_parts_closed && is_done(node) && close(project, &view.entity(node)?, here.notices)? == ItemState::Closed {
        closed.push(node);
        return Ok(true);
    }
    Ok(are_parts_closed && !node.is_work)
}
