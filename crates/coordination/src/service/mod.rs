//! Serves requests: gathers what a decision needs, has the board decide, and shapes the reply.

mod brief;
mod checkpoints;
mod claiming;
mod closing;
mod earlier_work;
mod ending;
mod hazards;
mod layers;
mod loose_ends;
mod overview;
mod projection_brief;
mod recall;
mod report;
mod request;
mod standup;
mod tasks;
mod work_order;
mod worktrees;

use std::cell::OnceCell;
use std::path::Path;

use project_state_base::{Checkup, Code, Error, Input, Result, Timestamp, TraceId};
use project_state_journey::sensitive_kind;
use project_state_projector::View;
use project_state_projector::work::WorkFilter;

pub use self::brief::{Brief, BriefOptions, Freshness};
pub use self::checkpoints::{BranchList, CheckpointList, CheckpointView, Forked};
pub use self::earlier_work::EarlierWork;
pub use self::ending::EndedClaim;
pub use self::hazards::OtherStore;
pub use self::layers::{ItemState, OtherLayers};
pub use self::loose_ends::DoneButOpen;
pub use self::overview::Overview;
pub use self::projection_brief::ProjectionBrief;
pub use self::recall::{Hit, HitSource, Recalled};
pub use self::report::Report;
pub use self::request::{
    ClaimAction, ClaimChange, ClaimRequest, Imported, RecallRequest, Request, Response, TakeWork, Target, Terms,
};
pub use self::standup::{ActiveWork, DecisionChange, FinishedWork, Standup};
pub use self::tasks::{ClaimList, TaskList, TaskView};
pub use self::work_order::{AttemptView, ClaimView, Claimed, StandingDecision};
pub use self::worktrees::{Overlap, PackageOverlap, WorktreeState};
use crate::board::{Board, Checkout, Command};
use crate::draft::ListEdits;
use crate::git::Git;
use crate::model::{Agent, Event, GitHead};
use crate::store::{CoordinationStore, LeftBehind, Location};

/// One project's coordination store, for the length of one command.
pub struct CoordinationService<'a> {
    /// The project's root.
    pub root: &'a Path,
    /// Where the store is.
    pub location: &'a Location,
    /// The other layers.
    pub surroundings: &'a dyn OtherLayers,
    /// The command's trace.
    pub trace_id: TraceId,
}

impl CoordinationService<'_> {
    /// Carries out `request`.
    pub fn serve(&self, request: Request) -> Result<Response> {
        if let Request::ChangeClaim(change) = &request {
            self.run_check(change)?;
        }
        let brief = matches!(request, Request::State(_) | Request::StateFor(..)).then(|| request.clone());
        match (self.with_store(|session| session.serve_with_warnings(request)), brief) {
            (Err(error), Some(brief)) => self.without_store(error)?.serve(brief),
            (served, _) => served,
        }
    }

    /// Gathers what the report shows.
    pub fn report(&self) -> Result<Report> {
        let report = self.with_store(|session| {
            session.warn_of_left_behind();
            session.report()
        });
        report.or_else(|error| self.without_store(error)?.report())
    }

    /// If `error` is an outage, what this checkout knows by itself is still worth having.
    fn without_store(&self, error: Error) -> Result<Session<'_>> {
        if error.code != Code::StoreUnreachable {
            return Err(error);
        }
        self.surroundings.warn(error.code, error.to_string());
        Ok(Session::new(self, CoordinationStore::unreachable(self.location, error)))
    }

    /// Checks the journal's whole hash chain, and gives its length.
    pub fn verify(&self) -> Result<u64> {
        self.with_store(|session| session.store.verify())
    }

    /// What `doctor` reports beyond the hash chain.
    pub fn examine(&self) -> Checkup {
        let found = self.with_store(|session| {
            let left_behind = session.left_behind.iter().map(LeftBehind::warning);
            Ok(Vec::from_iter(left_behind.chain(session.hazards(&session.store.board()?))))
        });
        // A store that cannot be read fails `verify` too.
        Checkup::of_problems(found.unwrap_or_default().into_iter().chain(self.location.try_writing().err()))
    }

    fn with_store<T>(&self, work: impl FnOnce(Session<'_>) -> Result<T>) -> Result<T> {
        let warn = |error: Error| self.surroundings.warn(error.code, error.in_full());
        self.location.local_store_warning().into_iter().for_each(warn);
        let store = CoordinationStore::open(self.location, warn);
        store.and_then(|store| work(Session::new(self, store))).map_err(|error| self.location.explain(error))
    }
}

struct Session<'a> {
    service: &'a CoordinationService<'a>,
    store: CoordinationStore<'a>,
    left_behind: Vec<LeftBehind>,
    git_head: OnceCell<Option<GitHead>>,
}

impl<'a> Session<'a> {
    fn new(service: &'a CoordinationService<'a>, store: CoordinationStore<'a>) -> Self {
        let left_behind = service.location.left_behind(&|folder| service.surroundings.is_project(folder));
        Self { service, store, left_behind, git_head: OnceCell::new() }
    }

    fn serve_with_warnings(&self, request: Request) -> Result<Response> {
        if !matches!(request, Request::AdoptStore(_) | Request::IgnoreStore(_)) {
            self.warn_of_left_behind();
        }
        let response = self.serve(request);
        if self.store.has_written() {
            self.service.location.label_after_write(&self.left_behind);
        }
        response
    }

    fn warn_of_left_behind(&self) {
        self.left_behind.iter().for_each(|store| self.warn_of(&store.warning()));
    }

    fn serve(&self, request: Request) -> Result<Response> {
        Ok(match request {
            Request::CreateCheckpoint { draft, branch, parent } => Response::Checkpoint(
                self.create_checkpoint(*draft, &ListEdits::default(), &branch, parent.as_ref())?.into(),
            ),
            Request::SaveCheckpoint { draft, edits, branch, parent } => {
                Response::Checkpoint(self.create_checkpoint(*draft, &edits, &branch, parent.as_ref())?.into())
            }
            Request::ShowCheckpoint { id } => Response::Checkpoint(self.show_checkpoint(id.as_deref())?.into()),
            Request::ListCheckpoints { branch, limit } => {
                Response::Checkpoints(self.list_checkpoints(branch.as_ref(), limit)?)
            }
            Request::AddNote { checkpoint, text, author, kind } => {
                Response::Note(self.add_note(&checkpoint, text, author, kind)?)
            }
            Request::Fork { checkpoint, branch } => Response::Forked(self.fork(&checkpoint, branch.as_ref())?),
            Request::Compare { a, b } => Response::Comparison(self.compare(&a, &b)?.into()),
            Request::ListBranches => Response::Branches(BranchList::of(&self.store.board()?, None)),
            Request::MarkBranch { name, disposition } => {
                let (board, _) = self.execute(|_, _| Ok(Command::MarkBranch { name: name.clone(), disposition }))?;
                Response::Branches(BranchList::of(&board, Some(&name)))
            }
            Request::AddTask { draft, branch } => Response::Task(self.add_task(&draft, &branch)?),
            Request::MarkTask { id, status } => {
                let (board, _) = self.execute(|_, _| Ok(Command::MarkTask { id: id.clone(), status }))?;
                Response::Task(board.tasks.get(&id)?.clone())
            }
            Request::ListTasks { status, branch } => Response::Tasks(self.list_tasks(status, branch.as_ref())?),
            Request::TakeWork(request) => Response::Claimed(self.take_work(&request)?.into()),
            Request::CreateClaim(ClaimRequest { terms, scope, task_id, uri }) => {
                Response::Claimed(self.take_work(&TakeWork::on(terms, Target::Named { scope, task_id, uri }))?.into())
            }
            Request::ClaimNext(terms) => {
                let target = Target::Next { filter: WorkFilter::default(), resume: false };
                Response::Claimed(self.take_work(&TakeWork::on(terms, target))?.into())
            }
            Request::ChangeClaim(change) => self.change_claim(&change)?,
            Request::RenewClaim { id, ttl } => self.change_claim(&ClaimChange::new(id, ClaimAction::Renew(ttl)))?,
            Request::FinishClaim { id } => {
                let action = ClaimAction::Finish { close: false, check: Vec::new() };
                Response::Claim(self.end_claim(&ClaimChange::new(id, action))?.attempt.claim.into())
            }
            Request::AbandonClaim { id } => {
                Response::Claim(self.end_claim(&ClaimChange::new(id, ClaimAction::Abandon))?.attempt.claim.into())
            }
            Request::ListClaims { all } => Response::Claims(self.list_claims(all)?),
            Request::State(options) => Response::Brief(self.brief(&options, None)?.into()),
            Request::StateFor(options, agent) => Response::Brief(self.brief(&options, Some(&agent))?.into()),
            Request::Standup(since) => Response::Standup(self.standup(since)?.into()),
            Request::Recall(request) => Response::Recalled(self.recall(&request)?),
            Request::AdoptStore(folder) => Response::OtherStore(self.adopt_store(&folder)?),
            Request::IgnoreStore(folder) => Response::OtherStore(self.ignore_store(&folder)?),
            Request::Current => Response::Overview(self.overview()?.into()),
            Request::Export => Response::Export(self.store.export()?),
            Request::Import { name, bytes } => {
                let (imported, total) =
                    self.store.import(Input { name: &name, bytes: &bytes, code: Code::InputInvalid })?;
                Response::Imported(Imported { imported, total })
            }
        })
    }

    fn execute(&self, command: impl FnMut(&Board, Timestamp) -> Result<Command>) -> Result<(Board, Vec<Event>)> {
        self.store.execute(self.service.trace_id, command)
    }

    /// What another layer says, if it can. Coordination works without the others.
    fn tolerate<T>(&self, answer: Result<Option<T>>) -> Option<T> {
        answer.unwrap_or_else(|error| {
            self.warn(error.code, error.to_string());
            None
        })
    }

    fn projection(&self) -> Option<&View> {
        self.tolerate(self.service.surroundings.projection())
    }

    fn root(&self) -> String {
        self.service.root.to_string_lossy().into_owned()
    }

    fn warn(&self, code: Code, message: String) {
        self.service.surroundings.warn(code, message);
    }

    fn warn_of(&self, problem: &Error) {
        self.warn(problem.code, problem.in_full());
    }

    /// Warns of what looks like a secret, since nothing is ever removed from the journal.
    fn warn_of_secrets<'t>(&self, texts: impl IntoIterator<Item = &'t str>) {
        if let Some(what) = texts.into_iter().find_map(sensitive_kind) {
            self.warn(
                Code::SensitiveText,
                format!("the text that was stored seems to hold {what}; if it is a secret, change it"),
            );
        }
    }

    /// Where git stands here; none outside git, or if it cannot be asked.
    fn git_head(&self) -> Option<&GitHead> {
        self.git_head
            .get_or_init(|| self.tolerate(Git::at(self.service.root).map(|git| git.head()).transpose()))
            .as_ref()
    }

    /// With a database, the same path on another machine is another checkout.
    fn checkout(&self) -> Checkout {
        let root = self.service.location.shared().is_none().then(|| self.root());
        Checkout { root, git_branch: self.git_head().and_then(|head| head.branch.clone()) }
    }

    /// This machine's name, where others share the store.
    fn machine(&self) -> Option<String> {
        self.service.location.shared().and_then(|_| whoami::hostname().ok())
    }

    /// The agent that a flag or else the environment names.
    fn named_agent(&self, flag: Option<&Agent>) -> Result<Option<Agent>> {
        flag.map_or_else(|| self.service.surroundings.named_agent(), |agent| Ok(Some(agent.clone())))
    }

    /// Who is speaking: the agent that is named, or else the one that holds live claims from this checkout.
    fn speaker(&self, flag: Option<&Agent>, board: &Board) -> Result<Option<Agent>> {
        let holder = || board.claims.sole_agent_in(&self.root(), self.machine().as_deref(), self.store.now()).cloned();
        Ok(self.named_agent(flag)?.or_else(holder))
    }

    fn project_name(&self) -> String {
        let folder = || self.service.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.service.location.project.as_ref().map_or_else(folder, ToString::to_string)
    }
}
