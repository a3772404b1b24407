//! Taking work. Choosing and claiming are one decision: whoever loses a race chooses again.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_projector::model::Class;
use project_state_projector::work::{WorkFilter, WorkItem};
use project_state_projector::{Node, View};
use project_state_storage::journal::Head;
use project_state_workspace::export_problems;

use super::work_order::{Claimed, work_order};
use super::worktrees::{BusyFiles, busy_files, evidence_of};
use crate::board::{Board, Chooser, Chosen, Command, Finished, Finishes, Lookups, NewClaim, Unavailable};
use crate::model::{
    Agent, Attempt, BranchName, Claim, ClaimProgress, ClaimStatus, ClaimedEntity, Event, Id, Intent, TaskId, Ttl,
};
use crate::workplace::Workplace;

/// Who claims, and for how long.
#[derive(Debug, Clone)]
pub struct Terms {
    /// Who; by default whoever is speaking.
    pub agent: Option<Agent>,
    /// The kind of work; by default the task's.
    pub intent: Option<Intent>,
    /// The branch that they write checkpoints to.
    pub branch: BranchName,
    /// How long.
    pub ttl: Ttl,
}

/// A request for whatever is free.
#[derive(Debug, Clone)]
pub struct NextWork {
    /// Who claims, and for how long.
    pub terms: Terms,
    /// The part of the plan to choose from.
    pub filter: WorkFilter,
    /// Whether to go on with the agent's own work, if it has any.
    pub resume: bool,
    /// The most tokens that the focus pack in the reply may have.
    pub pack_ceiling: usize,
}

/// The work that a claim is to hold.
#[derive(Default)]
struct Choice<'v> {
    task_id: Option<TaskId>,
    entity: Option<(&'v View, Node<'v>)>,
    scope: Option<String>,
}

/// Chooses the next free work, claims it, and gives its work order.
pub fn next(here: &Workplace<'_>, request: &NextWork) -> Result<Claimed> {
    let (before, head) = here.store.board_and_head()?;
    let agent = claimant(here, &request.terms, &before)?;
    let busy = OnceCell::new();
    let held: Vec<Claim> = before.claims.live(here.store.now()).filter(|claim| claim.agent == agent).cloned().collect();
    if let Some(claim) = held.first().filter(|_| request.resume) {
        return Ok(Claimed { resumed: true, ..work_order(here, claim, &before, Some(request.pack_ceiling), &busy) });
    }

    let finished_before = before.claims.finished.clone();
    let (board, claim) = make_claim(here, &request.terms, &agent, (before, head), |board| {
        let lapsed = request.resume.then(|| lapsed_work(here, &agent, board)).flatten();
        lapsed.map_or_else(|| choose(here, request, &agent, board, &finished_before, &busy), Ok)
    })?;
    warn_of_other_claims(here, &agent, &held);
    Ok(work_order(here, &claim, &board, Some(request.pack_ceiling), &busy))
}

/// Claims a task or an entity, whatever its state. With neither, the claim excludes nobody.
pub fn named(
    here: &Workplace<'_>,
    terms: &Terms,
    task_id: Option<&TaskId>,
    uri: Option<&str>,
    scope: Option<&str>,
) -> Result<Claimed> {
    let (before, head) = here.store.board_and_head()?;
    let agent = claimant(here, terms, &before)?;
    let entity = uri.map(|name| here.plan.entity_called(name)).transpose()?;

    let finished_before = before.claims.finished.clone();
    let choice = |_: &Board| Ok(Choice { task_id: task_id.cloned(), entity, scope: scope.map(String::from) });
    let (board, claim) = make_claim(here, terms, &agent, (before, head), choice)?;
    warn_unless_ready(here, &claim, &board, &finished_before);
    Ok(work_order(here, &claim, &board, None, &OnceCell::new()))
}

fn claimant(here: &Workplace<'_>, terms: &Terms, board: &Board) -> Result<Agent> {
    here.warn_of_hazards(board);
    let next_step = "add --agent NAME, or set PROJECT_STATE_AGENT";
    let unknown = || Error::new(Code::AgentUnknown, "nothing says who is claiming", next_step);
    here.speaker(terms.agent.as_ref(), board)?.ok_or_else(unknown)
}

/// Appends a claim on what `choose` gives. If somebody else appended first, it is asked again with the new board.
fn make_claim<'v>(
    here: &Workplace<'_>,
    terms: &Terms,
    agent: &Agent,
    loaded: (Board, Head),
    choose: impl Fn(&Board) -> Result<Choice<'v>>,
) -> Result<(Board, Claim)> {
    let decide = |board: &Board, _| Ok(Command::Claim(new_claim(here, terms, agent, choose(board)?, board)?.into()));
    let (board, mut events) = here.store.execute_after(loaded, decide)?;
    let Some(Event::ClaimMade(claim)) = events.pop() else { return Err(Error::internal("no claim was made")) };
    here.store.location.note_claim();
    Ok((board, *claim))
}

/// The unfinished work that `agent` began in this checkout under a claim that has lapsed.
fn lapsed_work<'v>(here: &'v Workplace<'_>, agent: &Agent, board: &Board) -> Option<Choice<'v>> {
    let lapsed = here.worktree.expired_claims(Some(agent), board, here.store.now()).into_iter();
    lapsed
        .filter(|claim| !here.plan.is_closed(claim, board))
        .map(|claim| Choice { entity: here.plan.node_of(&claim), task_id: claim.task_id, scope: Some(claim.scope) })
        .find(|choice| choice.task_id.is_some() || choice.entity.is_some())
}

/// Gives the chooser its facts.
fn choose<'v>(
    here: &'v Workplace<'_>,
    request: &NextWork,
    agent: &Agent,
    board: &Board,
    finished_before: &Finishes,
    busy: &OnceCell<Vec<BusyFiles>>,
) -> Result<Choice<'v>> {
    let (checkout, now) = (&here.worktree.checkout(), here.store.now());
    let chooser = Chooser { board, agent, intent: request.terms.intent, branch: &request.terms.branch, checkout, now };
    let lookups = Lookups {
        // Ledgers that cannot be read must not pass for work that is all done.
        view: &|| here.plan.view(),
        view_for_labels: here.plan.view_for_labels(board),
        finished_before,
        was_handed_over: &|name| {
            here.notices.tolerate(here.store.attempts([name])).first().is_some_and(|Attempt { claim, .. }| {
                claim.agent == *agent && claim.status == ClaimStatus::Abandoned && claim.progress.last_note.is_some()
            })
        },
        has_archived_finish: &|view, node| {
            let entity = ClaimedEntity::of(view, node);
            let last = here.store.attempts(entity.names().map(|uri| uri.as_str()))?.into_iter().next();
            let finished = last.and_then(|attempt| Finished::of(&attempt.claim, attempt.finish.as_ref()?));
            Ok(finished.is_some_and(|finished| finished.stands_at(&entity.stage, checkout)))
        },
        is_anybody_on: &|files| {
            let others = busy.get_or_init(|| busy_files(here, &board.claims.live(now).collect::<Vec<_>>()));
            others.iter().any(|other| !other.shared_with(files).is_empty())
        },
    };
    match chooser.choose(&request.filter, &lookups)? {
        Chosen::Task(id) => Ok(Choice { task_id: Some(id), ..Choice::default() }),
        Chosen::Entity(view, node) => {
            Ok(Choice { task_id: None, entity: Some((view, node)), scope: view.entity(node)?.purpose() })
        }
        Chosen::Nothing(counts) => Err(nothing_to_claim(here, &chooser, &request.filter, &counts)?),
    }
}

fn warn_of_other_claims(here: &Workplace<'_>, agent: &Agent, held: &[Claim]) {
    if !held.is_empty() {
        let ids = first_few(&held.iter().map(|claim| claim.id.short()).collect::<Vec<_>>());
        let message = format!("{agent} also holds claim {ids}; `claim next --resume` returns that instead");
        here.notices.add(Code::AlreadyHolding, message);
    }
}

/// The refusal for a request that found no free work, with the `counts` of the work that is unavailable.
fn nothing_to_claim(
    here: &Workplace<'_>,
    chooser: &Chooser<'_>,
    filter: &WorkFilter,
    counts: &BTreeMap<Unavailable, usize>,
) -> Result<Error> {
    let builds = chooser.builds();
    let projection = if builds { here.plan.view()? } else { None };
    let is_all_finished = counts.keys().eq(&[Unavailable::Finished]);
    let counts = Vec::from_iter(counts.iter().map(|(why, count)| format!("{count} {}", why.words())));
    // A plan in the middle of a merge is not read, and must not pass for none or for a finished one.
    let blocking = projection.map(View::blocking_findings).transpose()?.unwrap_or_default();
    let conflict = blocking.iter().find(|finding| finding.class == Class::MergeConflict);
    let conflict = conflict.map(|it| Error::new(Code::Finding, it.to_string(), "finish the merge, then ask again"));
    let has_conflict = conflict.is_some();
    let problem = conflict.or_else(|| export_problems(here.project).pop().filter(|_| builds));
    let (cause, next_step) = match &counts[..] {
        [] if has_conflict => ("the plan cannot be read".into(), ""),
        [] if !filter.is_empty() => ("no work matches".into(), "ask again without --under and --label"),
        [] if builds && projection.is_none_or(|view| !view.nodes().any(|node| node.kind.has_progress())) => {
            ("no plan was found".into(), "add a task with `project-state task add`, or see `project-state doctor`")
        }
        [] if !builds => ("no task has that intent".into(), "ask again without an intent"),
        [] => ("the plan has no such work".into(), "see `project-state state`"),
        _ if !builds => (counts.join(", "), "ask again without an intent"),
        [only] if is_all_finished => (format!("all {only}"), "nothing is left to do; see `project-state standup`"),
        _ => (counts.join(", "), "see `project-state state`; merging finished work may free more"),
    };
    let kind = chooser.intent.map(|intent| format!(" `{intent}`")).unwrap_or_default();
    let message = format!("no{kind} work is free to claim: {cause}");
    Ok(match problem {
        Some(problem) => Error::new(Code::NothingToClaim, format!("{message}; {problem}"), problem.next_step),
        None => Error::new(Code::NothingToClaim, message, next_step),
    })
}

fn new_claim(
    here: &Workplace<'_>,
    terms: &Terms,
    agent: &Agent,
    choice: Choice<'_>,
    board: &Board,
) -> Result<NewClaim> {
    let entity = choice.entity.map(|(view, node)| ClaimedEntity::of(view, node));
    entity.iter().try_for_each(|entity| here.hazards.require_unheld_elsewhere(entity))?;
    let item = choice.entity.map(|(view, node)| WorkItem::of(view, node)).transpose()?;
    let mut progress = ClaimProgress {
        machine: here.worktree.machine.clone(),
        files: item.map(|item| item.description.files).unwrap_or_default(),
        start_commit: here.worktree.head().and_then(|git| git.head.clone()),
        ..ClaimProgress::default()
    };
    progress.move_to(here.worktree.head());
    let rivals = board.claims.rivals(choice.task_id.as_ref(), entity.as_ref()).into_iter();
    let expired = rivals.filter(|rival| !rival.is_live(here.store.now()));
    Ok(NewClaim {
        id: Id::from_hash(here.store.unused_hash()?),
        left_behind: expired.map(|rival| (rival.id.clone(), evidence_of(here, rival))).collect(),
        // Choosing may have meant a rebuild, which the claim's time should not pay for.
        now: here.store.now(),
        root: here.worktree.root.clone(),
        agent: agent.clone(),
        intent: terms.intent,
        branch: terms.branch.clone(),
        ttl: terms.ttl,
        scope: choice.scope,
        task_id: choice.task_id,
        entity,
        title: choice.entity.and_then(|(_, node)| node.title.map(String::from)),
        progress,
    })
}

/// Named work is given whatever its state, but not in silence. The claim has already taken its finish off the board, so
/// `finished` is from before it.
fn warn_unless_ready(here: &Workplace<'_>, claim: &Claim, board: &Board, finished: &Finishes) {
    let warn = |name: &str, state: &str| here.notices.add(Code::WorkNotReady, format!("{name} {state}"));
    if let Some(task) = board.task_of(claim) {
        let blocks = board.tasks.blocker(here.plan.view_for_labels(board));
        let unmet = Vec::from_iter(task.blocked_by.iter().filter(|label| blocks(label)));
        if !unmet.is_empty() {
            warn(&task.id, &format!("is blocked by {}", first_few(&unmet)));
        }
    }
    let Some((view, node)) = here.plan.node_of(claim) else { return };
    let is_buildable =
        |(it, _): (Node<'_>, _)| it.name == node.name || it.parent().is_some_and(|its| its.name == node.name);
    if node.is_finished() {
        warn(node.name, "is finished in its ledger");
    } else if finished.covers(view, node, &here.worktree.checkout()) {
        warn(node.name, "was finished under an earlier claim, and is only not closed here yet");
    } else if !view.buildable().any(is_buildable) {
        warn(node.name, "is blocked, or not offered; `project-state query why` says why");
    }
}
