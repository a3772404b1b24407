//! Reading or hashing every ledger, as a traced step. The reader does both, and the promoter
//! hashes again under its lock.

use project_state_base::{Code, Result};
use project_state_ledgers::{Inventory, Layout, Source, Sources};

use crate::call::Stage;
use crate::ledger_files::Taken;
use crate::project::Project;

/// A project's sources, read at one time.
pub(crate) struct Ledgers {
    pub(crate) sources: Sources,
    pub(crate) layout: Layout,
    pub(crate) inventory: Inventory,
}

pub(crate) fn read_ledgers(project: &Project, stage: Stage) -> Result<Ledgers> {
    let files = project.ledger_files();
    let ledgers = files.read(project.store.cache().as_ref()).map(|taken| {
        let sources: Sources = record(&stage, taken).into_iter().collect();
        let inventory = files.layout.inventory(sources.iter().map(Source::hash));
        Ledgers { sources, layout: files.layout, inventory }
    });
    stage.finish(ledgers)
}

pub(crate) fn hash_ledgers(project: &Project, stage: Stage) -> Result<Inventory> {
    let files = project.ledger_files();
    let inventory =
        files.hash(project.store.cache().as_ref()).map(|taken| files.layout.inventory(record(&stage, taken)));
    stage.finish(inventory)
}

fn record<T>(stage: &Stage, taken: Taken<T>) -> Vec<T> {
    stage.count("sources", taken.files.len());
    stage.count("bytes", taken.bytes);
    taken.observations_error.into_iter().for_each(|error| stage.notify(Code::ObserverFailed, error));
    taken.files
}
