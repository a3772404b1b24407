//! Stores that other agents of the same project use instead of this one.

use std::collections::BTreeSet;
use std::path::Path;

use project_state_base::{Code, Error, Timestamp};
use project_state_git::Repository;
use project_state_storage::disk::{Access, Folder};
use project_state_storage::journal::Journal;
use project_state_workspace::STORE_FOLDER;

use super::left_behind::LeftBehind;
use super::local::{Local, is_same, named_folder, path_of, store_command};
use super::location::{Choice, Location};
use crate::board::Board;
use crate::model::Claim;

/// In a checkout: the path of the store that its last claim went to, if that was not the usual one.
/// It is not kept in git's directory, since an agent chooses another store when it cannot write there.
const NOTE: &str = "chosen-store";

fn live_claims_in(folder: &Folder, now: Timestamp) -> Vec<Claim> {
    let board = Journal::open_existing(folder).ok().flatten().and_then(|journal| journal.load::<Board>().ok());
    board.map(|(board, _)| board.claims.live(now).cloned().collect()).unwrap_or_default()
}

/// The live claims of another store of this project.
pub(crate) struct Elsewhere {
    pub(crate) claims: Vec<Claim>,
    pub(crate) warning: Error,
}

impl LeftBehind {
    pub(crate) fn live_claims(&self, now: Timestamp) -> Elsewhere {
        Elsewhere { claims: live_claims_in(&self.folder, now), warning: self.warning() }
    }
}

impl Location {
    /// Tells the project's other agents where this one's claims are, if the checkout can be written.
    pub(crate) fn note_claim(&self) {
        let Some((store, Choice::Caller | Choice::Setting)) = self.local() else { return };
        let (notes, path) = (Folder::new(&self.root, STORE_FOLDER), path_of(&store.folder));
        if notes.read(NOTE).is_ok_and(|noted| noted.as_deref() != Some(path.as_bytes())) {
            let _ = notes.hide_from_git().and_then(|()| notes.replace(NOTE, path.as_bytes(), Access::Shared));
        }
    }

    /// The other stores that have live claims which `is_known` does not accept.
    pub(crate) fn second_stores(&self, now: Timestamp, is_known: impl Fn(&Claim) -> bool) -> Vec<Elsewhere> {
        let repository = Repository::around(&self.root);
        let checkouts = repository.iter().flat_map(Repository::checkouts).chain([self.root.clone()]);
        let noted =
            checkouts.filter_map(|root| String::from_utf8(Folder::new(&root, STORE_FOLDER).read(NOTE).ok()??).ok());
        let usual = Local::of(&self.root, None).ok().map(|usual| path_of(&usual.folder));
        let paths = BTreeSet::from_iter(noted.chain(usual));
        let is_in_use = |folder: &Folder| self.local().is_some_and(|(store, _)| is_same(&store.folder, folder));
        let others = paths.iter().filter_map(|path| named_folder(Path::new(path)).ok()).filter(|it| !is_in_use(it));
        let in_use = |folder: Folder| {
            let unknown = Vec::from_iter(live_claims_in(&folder, now).into_iter().filter(|claim| !is_known(claim)));
            let message = format!(
                "{} is a second store of this project, with {} live claim(s) that are not seen here, such as {}'s",
                path_of(&folder),
                unknown.len(),
                unknown.first()?.agent
            );
            let next_step = format!(
                "give all agents one store, as with `store:` in .project-state.yaml; `{}` moves that one's records here",
                store_command("adopt", &folder)
            );
            Some(Elsewhere { warning: Error::new(Code::SecondStore, message, next_step), claims: unknown })
        };
        others.filter_map(in_use).collect()
    }
}
