//! `land`: puts done work on the trunk, so that every position of the trunk has passed the test as exactly that tree.
//!
//! `board::queue` decides what is tested with what. Here is what that takes: the `yard` where it happens, the
//! `waiting` work, the `candidate` that is built from it with its `plan_files` and their `plan_rules`, and the
//! `lander` that ties them together. The `checkup` is what `doctor` says of it.

mod candidate;
mod checkup;
mod lander;
mod plan_files;
mod plan_rules;
mod waiting;
mod yard;

use std::path::PathBuf;
use std::time::Duration;

use project_state_base::{Code, Digest, Error, Result, Timestamp};
use project_state_git::{Branch, Git};
use project_state_projector::packages::Packages;
use project_state_workspace::settings::{Commands, UserCommand};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::checkup::examine;
pub(crate) use self::checkup::{missing_program, require_room};
use self::lander::Lander;
use self::yard::Yard;
pub(crate) use self::yard::fetch_tip;
use crate::board::queue::{Left, drain};
use crate::board::{Command, Life};
use crate::model::Landing;
use crate::workplace::{Caller, Purpose, Sight, Workplace};

/// What proves a tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proof {
    /// The trunk's setting `test`, or else the commands that test all its packages.
    Usual,
    /// This, for `sh -c`.
    Script(String),
    /// Nothing.
    None,
}

impl Proof {
    /// What to run, given the trunk's `settings`.
    pub(crate) fn commands(&self, here: &Workplace<'_>, settings: &Commands) -> Result<Vec<Vec<String>>> {
        let named = match self {
            Self::None => return Ok(Vec::new()),
            Self::Script(script) => UserCommand::Script(script.clone()).words(),
            Self::Usual => settings.test.as_ref().and_then(UserCommand::words),
        };
        let tests: Vec<Vec<String>> = match named {
            Some(test) => vec![test],
            None => {
                let packages = here.plan.view()?.map(Packages::of).transpose()?;
                packages.into_iter().flat_map(|packages| packages.commands_for_all().into_values()).collect()
            }
        };
        if tests.is_empty() {
            let trunk = here.trunk_name().unwrap_or_default();
            let next_step =
                format!("commit `test: COMMAND` in .project-state.yaml to {trunk}, or add --test COMMAND or --no-test");
            return Err(Error::new(Code::CannotLand, "there is no test to prove the work with", next_step));
        }
        Ok(tests)
    }
}

/// How to land.
#[derive(Debug, Clone)]
pub struct Terms {
    /// What proves a tree.
    pub proof: Proof,
    /// How long each command may take.
    pub time_limit: Duration,
}

/// What `land` is doing.
#[derive(Debug, Clone)]
pub enum Progress {
    /// Another `land` is at work on this clone, and this one waits for its end.
    Queued,
    /// So many tasks are being built into one candidate, which lasts until the next of these.
    Batch(usize),
    /// A test has begun, on so many tasks or on the trunk alone, and its output goes to this file.
    Testing(usize, PathBuf),
    /// A task has been dealt with.
    Settled(Box<Settled>),
}

/// What `land` did.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Landed {
    /// The trunk's name.
    pub trunk: String,
    /// Each task that it dealt with, in order.
    pub tasks: Vec<Settled>,
    /// The done work that it could not try.
    pub waiting: Vec<Untried>,
    /// The log of each run of the test, in order.
    pub logs: Vec<PathBuf>,
    /// Why it stopped early, if it did.
    pub stopped: Option<Error>,
    /// How things stood when it began.
    #[serde(skip)]
    pub sight: Option<Sight>,
}

/// A task that has landed, was sent back, or is held for a person.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Settled {
    /// Its URI or its id.
    pub task: String,
    /// What people call it.
    pub title: Option<String>,
    /// What became of it.
    #[serde(flatten)]
    pub landing: Landing,
}

/// Done work that cannot land yet.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Untried {
    /// Its task's URI or id.
    pub task: String,
    /// Why.
    pub cause: String,
}

impl Landed {
    /// Whether all that was tried is on the trunk.
    pub fn is_complete(&self) -> bool {
        self.stopped.is_none() && self.tasks.iter().all(|task| matches!(task.landing, Landing::Landed { .. }))
    }

    /// Whether any task has landed or was sent back, so that other work may be free now.
    pub fn has_moved_work(&self) -> bool {
        self.tasks.iter().any(|task| !matches!(task.landing, Landing::Held { .. }))
    }
}

/// Lands all the done work that is waiting now.
pub fn land(caller: &Caller<'_>, terms: &Terms, report: &dyn Fn(Progress)) -> Result<Landed> {
    let (trunk, is_idle, sight) = caller.enter(Purpose::Read, |here| {
        let next_step = "commit the plan to a branch, and name that with --trunk or `trunk:` in the settings";
        let trunk = here
            .trunk
            .find(&here.worktree)?
            .ok_or_else(|| Error::new(Code::CannotLand, "there is no trunk", next_step))?;
        let (board, journal) = here.store.board_and_head()?;
        let has_work = board.claims.histories.all.iter().any(|it| it.finish.is_some());
        // A remote's is fetched all the same, since that is how a run learns of new tasks.
        let is_remote = |git: &Git| matches!(git.branch_called(&trunk.name), Ok(Branch::Remote(..)));
        let is_idle = !has_work && !here.worktree.git.as_ref().is_some_and(is_remote);
        Ok((trunk.name.clone(), is_idle, Sight { journal, trunk: trunk.commit.clone() }))
    })?;
    caller.project.keep_trunk(&trunk);
    if is_idle {
        return Ok(Landed { trunk, sight: Some(sight), ..Landed::default() });
    }
    let yard = Yard::enter(caller.project, trunk, || report(Progress::Queued))?;
    let mut lander = Lander::new(caller, yard, terms, report);
    let waiting = lander.waiting()?;
    let left = if waiting.is_empty() { Ok(Left::Nothing) } else { drain(&mut lander, waiting) };
    lander.finish(left)
}

/// Lets the work on the task called `name` land, although it is held for a person.
pub fn approve(here: &Workplace<'_>, name: &str) -> Result<()> {
    let board = here.store.board()?;
    let piece = here.plan.piece_called(name, &board)?;
    let (Life::Done(finish) | Life::Hollow(finish)) = here.lives(&board).of(piece) else {
        let message = format!("{} has no work that waits to land", piece.name());
        return Err(Error::new(Code::NotFound, message, "see `project-state standup`"));
    };
    here.store.execute(|_, _| Ok(Command::RecordLanding(finish.claim.clone(), Landing::Approved))).map(drop)
}

/// Changes whenever landing could end in another way: with the journal, a branch, or the trunk's checkout. A remote may
/// have moved unseen, so it also changes once a minute if the trunk is a remote's.
pub fn fingerprint(here: &Workplace<'_>) -> Result<Digest> {
    let (board, git) = (here.store.board()?, here.worktree.git.as_ref());
    let finishes =
        Vec::from_iter(board.claims.histories.all.iter().filter_map(|it| it.finish.as_ref()).map(|it| &it.claim));
    let approved = board
        .claims
        .histories
        .all
        .iter()
        .filter(|it| it.finish.as_ref().is_some_and(|it| it.landing == Some(Landing::Approved)))
        .count();
    let branches = git.map(Git::branches).transpose()?.unwrap_or_default();
    let trunk = here.tip().map(|tip| (&tip.commit, branches.contains_key(&tip.name)));
    // Only work that was uncommitted can become ready by a commit on its own branch.
    let uncommitted = board.claims.histories.all.iter().filter_map(|it| it.finish.as_ref()).filter(|it| it.is_dirty);
    let tips = Vec::from_iter(uncommitted.map(|it| branches.get(it.git_branch.as_ref()?)));
    let checkout =
        git.zip(here.tip()).and_then(|(git, tip)| Git::at(&git.checkout_of(&tip.name).ok()??)?.uncommitted().ok());
    let minute = trunk.filter(|(_, is_local)| !is_local).map(|_| here.store.now().seconds_since(Timestamp::EPOCH) / 60);
    Ok(Digest::of(format!("{finishes:?} {approved} {trunk:?} {tips:?} {checkout:?} {minute:?}")))
}
