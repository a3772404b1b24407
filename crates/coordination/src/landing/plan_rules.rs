//! What one task's work may do to the rest of the plan: add open tasks with ids of their own, and remove or close none.

use std::collections::HashSet;

use project_state_base::Result;
use project_state_base::text::first_few;
use project_state_ledgers::model::{Class, Entity, Finding, Kind, Status};
use project_state_projector::Node;
use project_state_projector::work::Step;

use crate::board::{Identities, is_rewording};
use crate::model::Subject;

/// The plan on both sides of a merge; none where there is no plan.
pub(super) struct PlanChange<'a> {
    pub(super) before: Option<&'a Identities>,
    pub(super) after: Option<&'a Identities>,
    /// The task that is landing.
    pub(super) own: &'a Subject,
    /// The files of the plan that the work has changed, without exports, which only their tracker writes.
    pub(super) files: &'a [String],
    /// Tells the plan's files from manifests and decision records.
    pub(super) is_plan: &'a dyn Fn(&str) -> bool,
}

impl PlanChange<'_> {
    /// Why the work may not land, if it may not.
    pub(super) fn fault(&self) -> Result<Option<String>> {
        let [old, new] = [self.before, self.after].map(|plan| plan.map(Identities::unreadable).unwrap_or_default());
        if let Some(broken) = new.iter().find(|new| old.iter().all(|old| old.place.path != new.place.path)) {
            return Ok(Some(format!("it breaks the plan: {broken}")));
        }
        if let Some(reworded) = self.open_rewording() {
            return Ok(Some(format!(
                "it rewords its own box and leaves that open, so it would be new work: {reworded}"
            )));
        }
        if let Some(repeat) = self.repeated_id()? {
            return Ok(Some(format!("it adds a task with an id that is taken: {repeat}")));
        }
        let (removed, closed) = self.lost_tasks();
        let ticked = self.stray_ticks()?;
        let ticked: Vec<&str> = ticked.iter().map(|task| task.uri.as_str()).collect();
        let faults =
            [("removes other open tasks", removed), ("closes other open tasks", closed), ("adds closed tasks", ticked)];
        let fault = faults.into_iter().find(|(_, names)| !names.is_empty());
        Ok(fault.map(|(deed, names)| format!("it {deed}: {}", first_few(&names))))
    }

    /// The other tasks that are done after the merge, and were open or not there before.
    pub(super) fn stray_ticks(&self) -> Result<Vec<Entity>> {
        let Some(after) = self.after else { return Ok(Vec::new()) };
        let was_finished = |node: Node<'_>| {
            let Some(before) = self.before else { return false };
            // One that is still in its place has not moved here, so this is a namesake.
            let has_moved = |old: &Node<'_>| after.view.node(old.name).is_none_or(|new| new.title != old.title);
            before.view.node(node.name).is_some_and(|old| old.is_finished()) || {
                let found = before.find(&after.remember(node, ""), node.title);
                found.candidates().iter().any(|old| old.is_finished() && has_moved(old))
            }
        };
        let is_done = |node: &Node<'_>| {
            node.kind == Kind::Task && node.is_work && node.status == Status::Verified && node.withheld.is_none()
        };
        // The work may have reworded its own task beyond recognition.
        let own = self.own_in(self.after).or_else(|| self.own_in(self.before));
        let (to_leave, successors) = (self.to_leave()?, self.successors());
        let is_own = |node: &Node<'_>| {
            is_within(node, own) && !to_leave.contains(node.name) || successors.iter().any(|it| it.name == node.name)
        };
        let strays = after.view.nodes().filter(is_done).filter(|node| !was_finished(*node) && !is_own(node));
        let mut strays = strays.map(|node| after.view.entity(node)).collect::<Result<Vec<_>>>()?;
        strays.retain(|task| self.has_changed(&task.source_ledger));
        Ok(strays)
    }

    /// The boxes in its own task that are not an agent's to tick: a person's, and what comes after that. If none is due,
    /// somebody has chosen to take them all out of turn.
    pub(super) fn to_leave(&self) -> Result<HashSet<String>> {
        let Some((before, own)) = self.before.zip(self.own_node_in(self.before)) else { return Ok(HashSet::new()) };
        let steps = Step::all(&before.view, own)?;
        let is_in_turn = steps.iter().any(|step| step.is_due);
        Ok(steps.into_iter().filter(|step| is_in_turn && !step.is_due).map(|step| step.item.uri.to_string()).collect())
    }

    /// Whether its own task has fewer open parts after the merge. A tick comes through that on a line that was reworded.
    pub(super) fn has_closed_parts(&self) -> bool {
        fn open_in(node: Node<'_>) -> usize {
            node.children().filter(|part| !part.is_finished()).count()
        }
        let both = self.own_node_in(self.before).zip(self.own_node_in(self.after));
        both.is_some_and(|(before, after)| open_in(after) < open_in(before))
    }

    /// The new boxes beside its own, if that is gone. One without a number is known only by its words.
    fn successors(&self) -> Vec<Node<'_>> {
        let (Some(before), Some(after), Some(own)) = (self.before, self.after, self.own_node_in(self.before)) else {
            return Vec::new();
        };
        if after.view.node(own.name).is_some() || self.own_node_in(self.after).is_some() {
            return Vec::new();
        }
        let siblings = own.ancestors().first().and_then(|parent| after.view.node(parent.name));
        siblings.iter().flat_map(Node::children).filter(|node| before.view.node(node.name).is_none()).collect()
    }

    fn open_rewording(&self) -> Option<&str> {
        let [only] = self.successors()[..] else { return None };
        only.title.filter(|title| !only.is_finished() && self.own.title().is_some_and(|own| is_rewording(own, title)))
    }

    /// The other open tasks that are gone after the merge, and those that are closed.
    fn lost_tasks(&self) -> (Vec<&str>, Vec<&str>) {
        let (mut removed, mut closed) = (Vec::new(), Vec::new());
        let Some(before) = self.before else { return (removed, closed) };
        let own = self.own_in(self.before);
        for node in before.view.nodes().filter(|node| node.is_work && !node.is_finished()) {
            let same = self.after.and_then(|after| after.view.node(node.name)).filter(|new| new.title == node.title);
            let by_words = || self.after?.find(&before.remember(node, ""), node.title).candidates().first().copied();
            match same.or_else(by_words) {
                Some(new) if !new.is_finished() => {}
                _ if is_within(&node, own) => {}
                Some(_) => closed.push(node.name),
                None => removed.push(node.name),
            }
        }
        (removed, closed)
    }

    /// A repeat that the plan had already is not the work's fault.
    fn repeated_id(&self) -> Result<Option<String>> {
        let (old, new) = (self.repeats_in(self.before)?, self.repeats_in(self.after)?);
        if new.len() > old.len() {
            let repeat = new.iter().find(|repeat| !old.contains(repeat));
            return Ok(repeat.map(|repeat| format!("{}: {}", repeat.place.path, repeat.message)));
        }
        // A file of boxes has one finding for all its repeats, and names each as `ID+2` and so on.
        let Some((before, after)) = self.before.zip(self.after).filter(|_| !new.is_empty()) else { return Ok(None) };
        for node in after.view.nodes().filter(|node| node.is_work && before.view.node(node.name).is_none()) {
            let file = after.view.entity(node)?.source_ledger;
            if let Some((id, _)) = node.name.rsplit_once('+').filter(|(id, _)| after.view.node(id).is_some())
                && new.iter().any(|repeat| repeat.place.path == file)
            {
                return Ok(Some(id.into()));
            }
        }
        Ok(None)
    }

    fn repeats_in(&self, plan: Option<&Identities>) -> Result<Vec<Finding>> {
        let mut findings = plan.map(|plan| plan.view.findings()).transpose()?.unwrap_or_default();
        findings.retain(|finding| finding.class == Class::RepeatedId && (self.is_plan)(&finding.place.path));
        Ok(findings)
    }

    fn has_changed(&self, file: &str) -> bool {
        self.files.iter().any(|changed| changed == file)
    }

    fn own_in<'p>(&self, plan: Option<&'p Identities>) -> Option<&'p str> {
        Some(self.own_node_in(plan)?.name)
    }

    fn own_node_in<'p>(&self, plan: Option<&'p Identities>) -> Option<Node<'p>> {
        let Subject::Item { entity, title } = self.own else { return None };
        plan?.find(entity, title.as_deref()).item()
    }
}

fn is_within(node: &Node<'_>, task: Option<&str>) -> bool {
    task.is_some_and(|task| node.name == task || node.ancestors().iter().any(|parent| parent.name == task))
}
