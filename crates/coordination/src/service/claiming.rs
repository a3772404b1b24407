//! Taking work. Choosing and claiming are one decision: whoever loses a race chooses again.

use std::cell::{LazyCell, OnceCell, RefCell};

use project_state_base::text::first_few;
use project_state_base::{Code, Error, Result};
use project_state_git::Commit;
use project_state_projector::Node;
use project_state_projector::work::{PathSet, WorkFilter, WorkItem};
use project_state_storage::journal::Head;
use schemars::JsonSchema;
use serde::Serialize;

use super::idleness::{Idle, survey};
use super::overlaps::BusyFiles;
use super::work_order::{Claimed, work_order};
use super::worktrees::{WorktreeState, work_under_each, worktree_of};
use crate::board::{Board, Chooser, Command, Facts, Finished, Life, Lives, Lookups, NewClaim, Piece};
pub use crate::board::{Manner, Unit};
use crate::model::{Agent, Attempt, BranchName, Claim, ClaimProgress, ClaimStatus, Event, Id, Intent, TaskId, Ttl};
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
    /// How much of a plan of boxes to take.
    pub unit: Unit,
    /// Who asks.
    pub manner: Manner,
    /// Whether to go on with the agent's own work, if it has any.
    pub resume: bool,
    /// The most tokens that the focus pack in the reply may have.
    pub pack_ceiling: usize,
}

/// What a request for work came to.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Next {
    /// Work, with its order.
    Claimed(Box<Claimed>),
    /// Nothing was free.
    Idle(Box<Idle>),
}

/// The work that a claim is to hold.
#[derive(Default)]
struct Choice<'v> {
    task_id: Option<TaskId>,
    node: Option<Node<'v>>,
    scope: Option<String>,
    copied_scope: Option<String>,
    /// The claimant's own live claim on it, whose worktree is gone.
    resumes: Option<Id>,
}

/// Why a request for work made no claim.
enum Instead {
    Resume(Box<(Board, Claim)>),
    Idle(Box<Idle>),
}

/// Chooses the next free work, claims it, and gives its work order.
pub fn next(here: &Workplace<'_>, request: &NextWork) -> Result<Next> {
    next_after(here, request, here.store.board_and_head()?)
}

/// The same for a caller that has just loaded the board.
pub(crate) fn next_after(here: &Workplace<'_>, request: &NextWork, (before, head): (Board, Head)) -> Result<Next> {
    let agent = claimant(here, &request.terms, &before)?;
    here.plan.is_read_after(&before);
    let (busy, instead) = (OnceCell::new(), RefCell::new(None));
    let is_supervised = request.manner != Manner::ByHand;
    if is_supervised {
        // Its work shares no named file with anybody's, so no other worktree need be looked at.
        busy.get_or_init(Vec::new);
    }
    let made = make_claim(here, &request.terms, &agent, is_supervised, (before, head), |lives| {
        let own = request.resume.then(|| own_work(here, &agent, lives)).flatten();
        if own.is_none() && !is_supervised {
            require_unsupervised(here, lives)?;
        }
        own.map_or_else(|| choose(here, request, &agent, lives, &busy), Ok)?.map_err(|outcome| {
            instead.replace(Some(outcome));
            Error::new(Code::NothingToClaim, "", "")
        })
    });
    let ((board, claim), resumed) = match instead.into_inner() {
        Some(Instead::Idle(idle)) => return Ok(Next::Idle(idle)),
        Some(Instead::Resume(own)) => (*own, true),
        None => (made?, false),
    };
    // A seat holds one claim at a time, and another clone's may have its name.
    if !resumed && !is_supervised {
        warn_of_other_claims(here, &board, &claim, request.resume);
    }
    warn_if_behind(here);
    Ok(Next::Claimed(Claimed { resumed, ..work_order(here, &claim, &board, Some(request.pack_ceiling), &busy) }.into()))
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
    let node = uri.map(|name| here.plan.entity_called(name)).transpose()?.map(|(_, node)| node);
    let doubts = {
        let (lives, task) = (here.lives(&before), task_id.and_then(|id| before.tasks.get(id).ok()));
        Vec::from_iter(
            task.map(Piece::Task).into_iter().chain(node.map(Piece::Item)).filter_map(|it| unready(&lives, it)),
        )
    };
    let choice = |_: &Lives<'_>| {
        Ok(Choice { task_id: task_id.cloned(), node, scope: scope.map(String::from), ..Choice::default() })
    };
    let (board, claim) = make_claim(here, terms, &agent, false, (before, head), choice)?;
    doubts.iter().for_each(|doubt| here.notices.add(Code::WorkNotReady, doubt));
    Ok(work_order(here, &claim, &board, None, &OnceCell::new()))
}

fn claimant(here: &Workplace<'_>, terms: &Terms, board: &Board) -> Result<Agent> {
    here.store.location.require_intended()?;
    here.warn_of_hazards(board);
    // Without the trunk, what has landed is unknown. A git that fails says so itself, and stops no work.
    if let Some(error) = here.trunk.find(&here.worktree).err().filter(|error| error.code == Code::SettingInvalid) {
        return Err(error);
    }
    let next_step = "add --agent NAME, or set PROJECT_STATE_AGENT";
    let unknown = || Error::new(Code::AgentUnknown, "nothing says who is claiming", next_step);
    here.speaker(terms.agent.as_ref(), board)?.ok_or_else(unknown)
}

/// An agent that `run` has started may follow the usual instructions, and go on to a second task in the same worktree.
fn require_unsupervised(here: &Workplace<'_>, lives: &Lives<'_>) -> Result<()> {
    let own = lives.board.claims.live_in(&here.worktree.root, here.worktree.machine.as_deref(), lives.now);
    let named =
        std::env::var(crate::model::CLAIM_VARIABLE).ok().and_then(|id| here.store.claim(&id.parse().ok()?).ok());
    if own.into_iter().chain(&named).any(|claim| claim.progress.supervised) {
        let message = "`project-state run` hands out the work in this worktree, one task for each agent";
        return Err(Error::new(Code::NothingToClaim, message, "exit when your task is finished"));
    }
    Ok(())
}

/// The files that are named by the work that is claimed, or has yet to land.
fn files_in_flight(lives: &Lives<'_>) -> Vec<String> {
    let claimed = lives.board.claims.live(lives.now).flat_map(|claim| claim.progress.files.iter().cloned());
    let view = lives.facts.plan().map(|plan| &plan.view);
    let queued =
        lives.board.claims.histories.standing().filter_map(|finish| match (lives.find(&finish.subject)?, view) {
            (piece @ Piece::Item(node), Some(view))
                if !node.is_finished() && matches!(lives.of(piece), Life::Done(_)) =>
            {
                WorkItem::of(view, node).ok()
            }
            _ => None,
        });
    claimed.chain(queued.flat_map(|item| item.description.files)).collect()
}

/// Appends a claim on what `choose` gives. If somebody else appended first, it is asked again with the new board.
fn make_claim<'v>(
    here: &Workplace<'_>,
    terms: &Terms,
    agent: &Agent,
    is_supervised: bool,
    loaded: (Board, Head),
    choose: impl Fn(&Lives<'_>) -> Result<Choice<'v>>,
) -> Result<(Board, Claim)> {
    let decide = |board: &Board, _| {
        let lives = here.lives(board);
        let mut claim = new_claim(here, terms, agent, choose(&lives)?, &lives)?;
        claim.progress.supervised = is_supervised;
        Ok(Command::Claim(claim.into()))
    };
    let (board, mut events) = here.store.execute_after(loaded, decide)?;
    let Some(Event::ClaimMade(claim)) = events.pop() else { return Err(Error::internal("no claim was made")) };
    here.store.location.note_claim();
    keep_earlier_work(here, &board, &claim);
    Ok((board, *claim))
}

/// Work that was committed only after its claim had ended is kept once the next claim starts from it.
fn keep_earlier_work(here: &Workplace<'_>, board: &Board, next: &Claim) {
    let finishes = board.claims.histories.all.iter().filter_map(|history| history.finish.as_ref());
    let before = finishes.filter(|it| it.worktree == next.project_root && it.followed_at == next.progress.start_commit);
    let newest = before
        .max_by_key(|finish| finish.claimed_at)
        .filter(|it| it.is_dirty && !here.is_on_trunk() && here.in_checkout(it).has_arrived());
    let start = next.progress.start_commit.as_deref().and_then(Commit::parse);
    if let Some(((git, finish), start)) = here.worktree.git.as_ref().zip(newest).zip(start) {
        here.notices.tolerate(git.keep(finish.claim.short(), &start).map_err(Into::into));
    }
}

/// What `agent` has begun and can go on with here: a live claim of this worktree or of one that is gone, or else
/// unfinished work whose claim has lapsed.
fn own_work<'v>(here: &'v Workplace<'_>, agent: &Agent, lives: &Lives<'_>) -> Option<Result<Choice<'v>, Instead>> {
    let board = lives.board;
    let live = Vec::from_iter(board.claims.live(lives.now).filter(|claim| claim.agent == *agent));
    if let Some(claim) = live.iter().find(|claim| claim.is_from(&here.worktree.root, here.worktree.machine.as_deref()))
    {
        return Some(Err(Instead::Resume((board.clone(), (*claim).clone()).into())));
    }
    let homeless = live.into_iter().filter(|claim| worktree_of(here, claim) == WorktreeState::Gone).cloned();
    let is_unfinished = |claim: &Claim| {
        let is_over = |piece| matches!(lives.of(piece), Life::Finished | Life::Done(_) | Life::Landed(_));
        !claim.held().filter_map(|subject| lives.find(&subject)).any(is_over)
    };
    let choices = homeless
        .chain(here.worktree.expired_claims(Some(agent), board, lives.now))
        .filter(is_unfinished)
        .map(|claim| {
            let node = here.plan.node_of(&claim).map(|(_, node)| node);
            Choice {
                node,
                task_id: claim.task_id,
                scope: None,
                copied_scope: Some(claim.scope),
                resumes: Some(claim.id),
            }
        });
    choices.into_iter().find(|choice| choice.task_id.is_some() || choice.node.is_some()).map(Ok)
}

/// Gives the chooser its facts.
fn choose<'v>(
    here: &'v Workplace<'_>,
    request: &NextWork,
    agent: &Agent,
    lives: &Lives<'_>,
    busy: &OnceCell<Vec<BusyFiles>>,
) -> Result<Result<Choice<'v>, Instead>> {
    let NextWork { terms: Terms { intent, branch, .. }, filter, .. } = request;
    let chooser = Chooser { lives, agent, intent: *intent, branch, filter, unit: request.unit, manner: request.manner };
    let in_flight = LazyCell::new(|| files_in_flight(lives));
    let lookups = Lookups {
        has_plan: &|| Ok(here.plan.view()?.is_some()),
        was_handed_over: &|name| {
            here.notices.tolerate(here.store.attempts([name])).first().is_some_and(|Attempt { claim, .. }| {
                claim.agent == *agent && claim.status == ClaimStatus::Abandoned && claim.progress.last_note.is_some()
            })
        },
        archived_finish: &|node| {
            let finishes =
                here.store.attempts(here.plan.names_of(node.name))?.into_iter().filter(|it| it.finish.is_some());
            Ok(finishes.into_iter().find_map(|attempt| Some(Finished::of(&attempt, attempt.claim.held().next()?))))
        },
        is_anybody_on: &|files| {
            if request.manner != Manner::ByHand {
                return !PathSet::of(files).shared_with(&PathSet::of(in_flight.iter())).is_empty();
            }
            let others = busy.get_or_init(|| BusyFiles::all(here, lives.board, None));
            others.iter().any(|other| !other.shared_with(files).is_empty())
        },
    };
    Ok(match chooser.choose(&lookups)? {
        Some(Piece::Task(task)) => Ok(Choice { task_id: Some(task.id.clone()), ..Choice::default() }),
        Some(Piece::Item(node)) => {
            let (view, node) = here.plan.entity_called(node.name)?;
            Ok(Choice { node: Some(node), copied_scope: view.entity(node)?.purpose(), ..Choice::default() })
        }
        None => Err(Instead::Idle(Idle::of(here, &chooser, survey(&chooser)?)?.into())),
    })
}

fn warn_of_other_claims(here: &Workplace<'_>, board: &Board, new: &Claim, is_resuming: bool) {
    let held =
        Vec::from_iter(board.claims.live(here.store.now()).filter(|it| it.agent == new.agent && it.id != new.id));
    if let Some(first) = held.first() {
        let ids = first_few(&Vec::from_iter(held.iter().map(|claim| claim.id.short())));
        let place = if is_resuming || first.project_root != new.project_root {
            format!(" in {}", first.project_root)
        } else {
            String::new()
        };
        let message =
            format!("{} also holds claim {ids}; `claim next --resume`{place} returns that instead", new.agent);
        here.notices.add(Code::AlreadyHolding, message);
    }
}

/// Work on an old base is no fault, but it makes conflicts likelier.
fn warn_if_behind(here: &Workplace<'_>) {
    let plans = here.is_behind().then(|| here.plan_on_trunk().zip(here.plan_at_fork())).flatten();
    let closed =
        |plan: &crate::board::Identities| plan.view.nodes().filter(|it| it.is_work && it.is_finished()).count();
    if let Some(((now, then), trunk)) = plans.zip(here.trunk_name())
        && closed(now) > closed(then)
    {
        let message =
            format!("this checkout is behind {trunk}, where {} more task(s) are finished", closed(now) - closed(then));
        here.notices.add(Code::CheckoutBehind, message);
    }
}

fn new_claim(
    here: &Workplace<'_>,
    terms: &Terms,
    agent: &Agent,
    choice: Choice<'_>,
    lives: &Lives<'_>,
) -> Result<NewClaim> {
    let board = lives.board;
    let title = choice.node.and_then(|node| node.title);
    let entity = choice.node.map(|node| here.plan.remember(node)).transpose()?;
    entity.iter().try_for_each(|entity| here.hazards.require_unheld_elsewhere(entity, title))?;
    let view = if choice.node.is_some() { here.plan.view()? } else { None };
    let item = view.zip(choice.node).map(|(view, node)| WorkItem::of(view, node)).transpose()?;
    let mut progress = ClaimProgress {
        machine: here.worktree.machine.clone(),
        files: item.map(|item| item.description.files).unwrap_or_default(),
        start_commit: here.worktree.head().and_then(|git| git.head.clone()),
        trunk_commit: here.tip().map(|tip| tip.commit.to_string()),
        ..ClaimProgress::default()
    };
    progress.move_to(here.worktree.head());

    let task = choice.task_id.as_ref().and_then(|id| board.tasks.get(id).ok()).map(Piece::Task);
    let pieces = task.into_iter().chain(choice.node.and_then(|node| lives.labelled(node.name)));
    let rivals = Vec::from_iter(pieces.flat_map(|piece| lives.rivals(piece)).map(|(claim, _)| claim));
    let is_replaced = |rival: &&Claim| !rival.is_live(lives.now) || choice.resumes.as_ref() == Some(&rival.id);
    let replaced = if rivals.iter().all(is_replaced) { &rivals[..] } else { &[] };
    // An agent that goes on in the same worktree has done what is there under the new claim too.
    if let Some(own) = replaced.iter().find(|it| {
        it.agent == *agent && it.project_root == here.worktree.root && !board.claims.displaced.contains_key(&it.id)
    }) {
        (progress.start_commit, progress.trunk_commit) =
            (own.progress.start_commit.clone(), own.progress.trunk_commit.clone());
    }
    let left_behind = replaced.iter().zip(work_under_each(here, board, replaced));
    Ok(NewClaim {
        id: Id::from_hash(here.store.unused_hash()?),
        left_behind: left_behind
            .filter_map(|(rival, work)| Some((rival.id.clone(), work?.record(here, rival))))
            .collect(),
        rivals: rivals.iter().map(|rival| rival.id.clone()).collect(),
        resumes: choice.resumes,
        is_redone: task.is_some_and(|task| lives.return_of(task).is_some()),
        // Choosing may have meant a rebuild, which the claim's time should not pay for.
        now: here.store.now(),
        root: here.worktree.root.clone(),
        agent: agent.clone(),
        intent: terms.intent,
        branch: terms.branch.clone(),
        ttl: terms.ttl,
        scope: choice.scope,
        copied_scope: choice.copied_scope,
        task_id: choice.task_id,
        entity,
        title: title.map(String::from),
        progress,
    })
}

/// Named work is given whatever its state, but not in silence.
fn unready<'a>(lives: &Lives<'a>, piece: Piece<'a>) -> Option<String> {
    let is_ready_inside =
        |node: Node<'_>| lives.ready().iter().any(|it| it.ancestors().iter().any(|it| it.name == node.name));
    let state = match (lives.of(piece), piece) {
        (Life::Finished, Piece::Item(node)) if node.withheld.is_some() => "is set aside in the plan".into(),
        (Life::Finished, _) => "is finished in the plan".into(),
        (Life::Done(_) | Life::Landed(_), _) => {
            "was finished under an earlier claim, and is only not closed here yet".into()
        }
        (Life::Hollow(_), _) => "is closed in the plan, though the trunk lacks its work".into(),
        (Life::Asked(_, question), _) => format!("waits for an answer to: {question}"),
        (Life::GivenUp(count), _) => format!("waits for a person after {count} attempts"),
        (Life::Awaits(subject), _) => format!("waits for {}", subject.name()),
        (Life::InDoubt(title), _) => format!("may be `{title}`, which was worked on"),
        (Life::ForPerson, _) => "is for a person to do".into(),
        (Life::Behind, _) => "needs what the trunk has and this checkout lacks".into(),
        (Life::Blocked, Piece::Task(task)) => {
            let unmet = task.blocked_by.iter().filter(|label| lives.obstacle_in(label).is_some());
            format!("is blocked by {}", first_few(&Vec::from_iter(unmet)))
        }
        (Life::Blocked | Life::Withheld, Piece::Item(node)) if !is_ready_inside(node) => {
            "is blocked, or not offered; `project-state query why` says why".into()
        }
        _ => return None,
    };
    Some(format!("{} {state}", piece.name()))
}
