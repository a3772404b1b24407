//! `claim next` and `claim create`. Choosing and claiming are one decision: whoever loses a race chooses again.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result, Timestamp};
use project_state_projector::model::{Class, Description};
use project_state_projector::work::{WorkFilter, WorkItem};
use project_state_projector::{Node, View};

use super::worktrees::BusyFiles;
use super::{Claimed, Session, TakeWork, Target};
use crate::board::{Board, Chooser, Command, Finished, Finishes, NewClaim, Unavailable};
use crate::model::{Agent, Attempt, Claim, ClaimProgress, ClaimStatus, ClaimedEntity, Event, Id, Intent, TaskId};

/// How many entities of one priority are looked at for one whose files are free.
const CANDIDATES: usize = 50;

/// The work that a claim is to hold.
#[derive(Default)]
struct Choice<'v> {
    task_id: Option<TaskId>,
    entity: Option<(&'v View, Node<'v>)>,
    scope: Option<String>,
}

impl Session<'_> {
    pub(super) fn take_work(&self, request: &TakeWork) -> Result<Claimed> {
        let (before, head) = self.store.board_and_head()?;
        self.warn_of_hazards(&before);
        let agent = self.speaker(request.agent.as_ref(), &before)?.ok_or_else(|| {
            Error::new(
                Code::AgentUnknown,
                "nothing says who is claiming",
                "add --agent NAME, or set PROJECT_STATE_AGENT",
            )
        })?;
        let held: Vec<&Claim> = before.claims.live(self.store.now()).filter(|claim| claim.agent == agent).collect();
        if let (Target::Next { resume: true, .. }, Some(claim)) = (&request.target, held.first()) {
            let order = self.work_order(claim, &before, Some(request.pack_ceiling), &OnceCell::new());
            return Ok(Claimed { resumed: true, ..order });
        }

        let held = Vec::from_iter(held.iter().map(|claim| claim.id.short().to_owned()));
        let finished_before = before.claims.finished.clone();
        let busy = OnceCell::new();
        let (board, mut events) = self.store.execute_after((before, head), self.service.trace_id, |board, now| {
            let choice = match &request.target {
                Target::Next { filter, resume } => match resume.then(|| self.lapsed_work(&agent, board)).flatten() {
                    Some(choice) => choice,
                    None => self.choose(request, &agent, filter, (&finished_before, board), now, &busy)?,
                },
                Target::Named { scope, task_id, uri } => Choice {
                    task_id: task_id.clone(),
                    entity: uri.as_deref().map(|name| self.entity_called(name)).transpose()?,
                    scope: scope.as_deref().map(String::from),
                },
            };
            self.new_claim(request, &agent, choice, board).map(|new| Command::Claim(new.into()))
        })?;
        let Some(Event::ClaimMade(claim)) = events.pop() else { return Err(Error::internal("no claim was made")) };
        self.service.location.note_claim();

        let is_next = matches!(request.target, Target::Next { .. });
        if is_next && !held.is_empty() {
            let ids = first_few(&held);
            self.warn(
                Code::AlreadyHolding,
                format!("{agent} also holds claim {ids}; `claim next --resume` returns that instead"),
            );
        } else if !is_next {
            self.warn_unless_ready(&claim, &board, &finished_before);
        }
        Ok(self.work_order(&claim, &board, is_next.then_some(request.pack_ceiling), &busy))
    }

    fn entity_called(&self, name: &str) -> Result<(&View, Node<'_>)> {
        let message = format!("`{name}` is unknown, since this project has no ledgers");
        let no_ledgers = || Error::new(Code::UriNotFound, message, "claim a task with --task-id instead");
        let view = self.service.surroundings.projection()?.ok_or_else(no_ledgers)?;
        Ok((view, view.find(name)?))
    }

    /// The unfinished work that `agent` began in this checkout under a claim that has lapsed.
    fn lapsed_work(&self, agent: &Agent, board: &Board) -> Option<Choice<'_>> {
        let unfinished = self.expired_here(Some(agent), board).into_iter().filter(|it| !self.is_closed(it, board));
        unfinished
            .map(|claim| Choice { entity: self.node_of(&claim), task_id: claim.task_id, scope: Some(claim.scope) })
            .find(|choice| choice.task_id.is_some() || choice.entity.is_some())
    }

    /// Whether the last claim on the work called `name` was the agent's own, and it said why it could not go on.
    fn has_handed_over(&self, agent: &Agent, name: &str) -> bool {
        let last = self.tolerate(self.store.attempts([name]).map(|attempts| attempts.into_iter().next()));
        last.is_some_and(|Attempt { claim, .. }| {
            claim.agent == *agent && claim.status == ClaimStatus::Abandoned && claim.progress.last_note.is_some()
        })
    }

    /// `finished_before` is from before the ledgers were read.
    fn choose(
        &self,
        request: &TakeWork,
        agent: &Agent,
        filter: &WorkFilter,
        (finished_before, board): (&Finishes, &Board),
        now: Timestamp,
        busy: &OnceCell<Vec<BusyFiles>>,
    ) -> Result<Choice<'_>> {
        let checkout = self.checkout();
        let chooser =
            Chooser { board, agent, intent: request.intent, branch: &request.branch, checkout: &checkout, now };
        let mut counts = BTreeMap::new();
        // What the agent has handed over comes last, or it would take and abandon the same work for ever.
        let mut handed_over = None;
        // Our own tasks are in no epic and have no labels.
        if *filter == WorkFilter::default() {
            let for_labels = self.projection_for_labels(board);
            for task in chooser.free_tasks(for_labels) {
                let choice = Choice { task_id: Some(task.id.clone()), ..Choice::default() };
                if !self.has_handed_over(agent, &task.id) {
                    return Ok(choice);
                }
                handed_over.get_or_insert(choice);
            }
            chooser.count_tasks(for_labels, &mut counts);
        }

        // Ledgers that cannot be read must not pass for work that is all done.
        let projection = if builds(request) { self.service.surroundings.projection()? } else { None };
        if let Some(view) = projection {
            let passes = filter.over(view)?;
            // Work that was closed since the ledgers were read would look as if it had been opened again.
            let is_just_done = |node: Node<'_>| board.claims.finished.has_since(finished_before, node);
            let free = || chooser.free_entities(view).filter(|node| passes(*node) && !is_just_done(*node));
            let untried = free().filter(|node| !self.has_handed_over(agent, node.name));
            let node = match self.least_contended(view, untried, &chooser, busy)? {
                None => self.least_contended(view, free(), &chooser, busy)?.filter(|_| handed_over.is_none()),
                found => found,
            };
            if let Some(node) = node {
                return Ok(Choice { task_id: None, entity: Some((view, node)), scope: view.entity(node)?.purpose() });
            }
            chooser.count_entities(view, passes, &mut counts);
        }

        handed_over.map_or_else(|| Err(self.nothing_to_claim(request, filter, projection, &counts)?), Ok)
    }

    /// The refusal for a request that found no free work, with the `counts` of the work that is unavailable.
    fn nothing_to_claim(
        &self,
        request: &TakeWork,
        filter: &WorkFilter,
        projection: Option<&View>,
        counts: &BTreeMap<Unavailable, usize>,
    ) -> Result<Error> {
        let builds = builds(request);
        let counts = Vec::from_iter(counts.iter().map(|(why, count)| format!("{count} {}", why.words())));
        // A plan in the middle of a merge is not read, and must not pass for none or for a finished one.
        let blocking = projection.map(View::blocking_findings).transpose()?.unwrap_or_default();
        let conflict = blocking.iter().find(|finding| finding.class == Class::MergeConflict);
        let conflict = conflict.map(|it| Error::new(Code::Finding, it.to_string(), "finish the merge, then ask again"));
        let has_conflict = conflict.is_some();
        let problem = conflict.or_else(|| self.service.surroundings.ledger_problems().pop().filter(|_| builds));
        let (cause, next_step) = match &counts[..] {
            [] if has_conflict => ("the plan cannot be read".into(), ""),
            [] if *filter != WorkFilter::default() => {
                ("no work matches".into(), "ask again without --under and --label")
            }
            [] if builds && projection.is_none_or(|view| !view.nodes().any(|node| node.kind.has_progress())) => {
                ("no plan was found".into(), "add a task with `project-state task add`, or see `project-state doctor`")
            }
            [] if !builds => ("no task has that intent".into(), "ask again without an intent"),
            [] => ("the plan has no such work".into(), "see `project-state state`"),
            _ if !builds => (counts.join(", "), "ask again without an intent"),
            [only] if only.ends_with(" finished") => {
                (format!("all {only}"), "nothing is left to do; see `project-state standup`")
            }
            _ => (counts.join(", "), "see `project-state state`; merging finished work may free more"),
        };
        let kind = request.intent.map(|intent| format!(" `{intent}`")).unwrap_or_default();
        let message = format!("no{kind} work is free to claim: {cause}");
        Ok(match problem {
            Some(problem) => Error::new(Code::NothingToClaim, format!("{message}; {problem}"), problem.next_step),
            None => Error::new(Code::NothingToClaim, message, next_step),
        })
    }

    /// Among the first of `free` and those after it that have its priority, the first whose files nobody is on.
    fn least_contended<'v>(
        &self,
        view: &'v View,
        free: impl Iterator<Item = Node<'v>>,
        chooser: &Chooser<'_>,
        busy: &OnceCell<Vec<BusyFiles>>,
    ) -> Result<Option<Node<'v>>> {
        let mut contended: Vec<(Node<'v>, Option<u8>)> = Vec::new();
        for node in free {
            if chooser.board.claims.finished.has_archive && self.has_archived_finish(view, node, chooser)? {
                continue;
            }
            let entity = view.entity(node)?;
            let differs =
                |(first, priority): &(Node<'_>, _)| *priority != entity.priority || first.assignee != node.assignee;
            if contended.first().is_some_and(differs) || contended.len() == CANDIDATES {
                break;
            }
            let own = Description::of(&entity).files;
            let files = if own.is_empty() && entity.parent.is_some() {
                WorkItem::of(view, node)?.description.files
            } else {
                own
            };
            let others =
                || busy.get_or_init(|| self.busy_files(&Vec::from_iter(chooser.board.claims.live(chooser.now))));
            if files.is_empty() || others().iter().all(|other| other.shared_with(&files).is_empty()) {
                return Ok(Some(node));
            }
            contended.push((node, entity.priority));
        }
        Ok(contended.first().map(|(node, _)| *node))
    }

    /// Whether a finish that has left the board still stands for `node`, as it can in a checkout that is far behind.
    fn has_archived_finish(&self, view: &View, node: Node<'_>, chooser: &Chooser<'_>) -> Result<bool> {
        let entity = ClaimedEntity::of(view, node);
        let last = self.store.attempts(entity.names().map(|uri| uri.as_str()))?.into_iter().next();
        let finished = last.and_then(|attempt| Finished::of(&attempt.claim, attempt.finish.as_ref()?));
        Ok(finished.is_some_and(|finished| finished.stands_at(&entity.stage, chooser.checkout)))
    }

    fn new_claim(&self, request: &TakeWork, agent: &Agent, choice: Choice<'_>, board: &Board) -> Result<NewClaim> {
        let entity = choice.entity.map(|(view, node)| ClaimedEntity::of(view, node));
        entity.iter().try_for_each(|entity| self.require_unheld_elsewhere(entity))?;
        let item = choice.entity.map(|(view, node)| WorkItem::of(view, node)).transpose()?;
        let mut progress = ClaimProgress {
            machine: self.machine(),
            files: item.map(|item| item.description.files).unwrap_or_default(),
            start_commit: self.git_head().and_then(|git| git.head.clone()),
            ..ClaimProgress::default()
        };
        progress.move_to(self.git_head());
        let rivals = board.claims.rivals(choice.task_id.as_ref(), entity.as_ref()).into_iter();
        let expired = rivals.filter(|rival| !rival.is_live(self.store.now()));
        Ok(NewClaim {
            id: Id::from_hash(self.store.unused_hash()?),
            left_behind: expired.map(|rival| (rival.id.clone(), self.evidence_of(rival))).collect(),
            // Choosing may have meant a rebuild, which the claim's time should not pay for.
            now: self.store.now(),
            root: self.root(),
            agent: agent.clone(),
            intent: request.intent,
            branch: request.branch.clone(),
            ttl: request.ttl,
            scope: choice.scope,
            task_id: choice.task_id,
            entity,
            title: choice.entity.and_then(|(_, node)| node.title.map(String::from)),
            progress,
        })
    }

    /// Named work is given whatever its state, but not in silence. `finished` is from before the claim.
    fn warn_unless_ready(&self, claim: &Claim, board: &Board, finished: &Finishes) {
        let warn = |name: &str, state: &str| self.warn(Code::WorkNotReady, format!("{name} {state}"));
        if let Some(task) = board.task_of(claim) {
            let blocks = board.tasks.blocker(self.projection_for_labels(board));
            let unmet = Vec::from_iter(task.blocked_by.iter().filter(|label| blocks(label)));
            if !unmet.is_empty() {
                warn(&task.id, &format!("is blocked by {}", first_few(&unmet)));
            }
        }
        let Some((view, node)) = self.node_of(claim) else { return };
        let is_buildable =
            |(it, _): (Node<'_>, _)| it.name == node.name || it.parent().is_some_and(|its| its.name == node.name);
        if node.is_finished() {
            warn(node.name, "is finished in its ledger");
        } else if finished.covers(view, node, &self.checkout()) {
            warn(node.name, "was finished under an earlier claim, and is only not closed here yet");
        } else if !view.buildable().any(is_buildable) {
            warn(node.name, "is blocked, or not offered; `project-state query why` says why");
        }
    }

    /// The entity that `claim` holds, if this checkout's ledgers have it.
    pub(super) fn node_of(&self, claim: &Claim) -> Option<(&View, Node<'_>)> {
        let uri = &claim.entity.as_ref()?.uri;
        let view = self.projection()?;
        Some((view, view.node(uri.as_str())?))
    }
}

/// Whether the ledgers' work counts for `request`, since all of that is to be implemented.
fn builds(request: &TakeWork) -> bool {
    request.intent.is_none_or(|intent| intent == Intent::Implement)
}
