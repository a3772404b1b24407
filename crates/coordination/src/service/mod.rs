//! Serves requests: gathers what a decision needs, has the board decide, and shapes the reply.

mod brief;
mod checkpoints;
mod overview;
mod projection_brief;
mod request;
mod work;

use std::path::Path;

use project_state_base::{Code, Error, Input, Result, Timestamp, TraceId, limits};
use project_state_journey::Summary;
use project_state_projector::View;

pub use self::brief::{Brief, BriefOptions, Freshness};
pub use self::checkpoints::{BranchList, CheckpointList, CheckpointView, Forked};
pub use self::overview::Overview;
pub use self::projection_brief::ProjectionBrief;
pub use self::request::{ClaimRequest, Imported, Request, Response, Terms};
pub use self::work::{ClaimList, Claimed, TaskList, TaskView};
use crate::board::{Board, Command};
use crate::model::{ClaimStatus, Event};
use crate::store::{CoordinationStore, Location};

/// The other layers, which are asked only when a request needs them.
pub trait OtherLayers {
    /// A fresh projection; none in a project without ledgers.
    fn projection(&self) -> Result<Option<&View>>;
    /// The journey at a glance, if there is one.
    fn journey(&self) -> Result<Option<Summary>>;
    /// Why the projection may lack work that the project has, such as a tracker's missing export.
    fn ledger_problems(&self) -> Vec<Error> {
        Vec::new()
    }

    /// Tells the user something that does not stop the command.
    fn warn(&self, code: Code, message: String);
}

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
        let brief = if let Request::State(options) = &request { Some(options.clone()) } else { None };
        match (self.with_store(|session| session.serve(request)), brief) {
            // What this checkout knows by itself is still worth having.
            (Err(outage), Some(options)) if outage.code == Code::StoreUnreachable => {
                self.surroundings.warn(outage.code, outage.to_string());
                Session { service: self, store: CoordinationStore::away(self.location, outage) }
                    .serve(Request::State(options))
            }
            (served, _) => served,
        }
    }

    /// Checks the journal's whole hash chain, and gives its length.
    pub fn verify(&self) -> Result<u64> {
        self.with_store(|session| session.store.verify())
    }

    fn with_store<T>(&self, work: impl FnOnce(Session<'_>) -> Result<T>) -> Result<T> {
        let warn = |error: Error| self.surroundings.warn(error.code, error.in_full());
        self.location.surprise().into_iter().for_each(warn);
        let store = CoordinationStore::open(self.location, warn);
        store.and_then(|store| work(Session { service: self, store })).map_err(|error| self.location.explain(error))
    }
}

struct Session<'a> {
    service: &'a CoordinationService<'a>,
    store: CoordinationStore<'a>,
}

impl Session<'_> {
    fn serve(&self, request: Request) -> Result<Response> {
        Ok(match request {
            Request::CreateCheckpoint { draft, branch, parent } => {
                Response::Checkpoint(self.create_checkpoint(&draft, &branch, parent.as_ref())?.into())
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
            Request::CreateClaim(request) => Response::Claimed(self.create_claim(&request)?.into()),
            Request::ClaimNext(terms) => Response::Claimed(self.claim_next(&terms)?.into()),
            Request::RenewClaim { id, ttl } => Response::Claim(self.renew_claim(&id, ttl)?.into()),
            Request::FinishClaim { id } => Response::Claim(self.end_claim(&id, ClaimStatus::Done)?.into()),
            Request::AbandonClaim { id } => Response::Claim(self.end_claim(&id, ClaimStatus::Abandoned)?.into()),
            Request::ListClaims { all } => Response::Claims(self.list_claims(all)?),
            Request::State(options) => Response::Brief(self.brief(&options)?.into()),
            Request::Current => Response::Overview(self.overview()?.into()),
            Request::Export => Response::Export(self.export()?),
            Request::Import { name, bytes } => {
                let (imported, total) =
                    self.store.import(Input { name: &name, bytes: &bytes, code: Code::InputInvalid })?;
                Response::Imported(Imported { imported, total })
            }
        })
    }

    fn export(&self) -> Result<String> {
        let export = self.store.export()?;
        if export.len() as u64 >= limits::IMPORT_BYTES {
            let cause = limits::too_large(limits::IMPORT_BYTES);
            let warning = format!("this export is whole, but `import` will refuse it: {cause}; keep the store itself");
            self.service.surroundings.warn(Code::Adjusted, warning);
        }
        Ok(export)
    }

    fn execute(&self, command: impl FnMut(&Board, Timestamp) -> Result<Command>) -> Result<(Board, Vec<Event>)> {
        self.store.execute(self.service.trace_id, command)
    }

    /// What another layer says, if it can. Coordination works without the others.
    fn tolerate<T>(&self, answer: Result<Option<T>>) -> Option<T> {
        answer.unwrap_or_else(|error| {
            self.service.surroundings.warn(error.code, error.to_string());
            None
        })
    }

    fn projection(&self) -> Option<&View> {
        self.tolerate(self.service.surroundings.projection())
    }

    fn root(&self) -> String {
        self.service.root.to_string_lossy().into_owned()
    }

    /// This checkout, where its path sets it apart. On other machines the same path is another one.
    fn checkout(&self) -> Option<String> {
        self.service.location.shared().is_none().then(|| self.root())
    }

    fn project_name(&self) -> String {
        let folder = || self.service.root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.service.location.project.as_ref().map_or_else(folder, ToString::to_string)
    }
}
