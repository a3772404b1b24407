//! Closes an item in the ledger that declares it.

use project_state_base::{Code, Error, Notices, Place, Result};
use project_state_ledgers::model::{Entity, Status};
use project_state_ledgers::{Closing, Layout, Source, Sources};
use project_state_storage::disk::UserFile;

use crate::project::Project;
use crate::reading::{Ledgers, Reading};

/// Where an item stands in its ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ItemState {
    /// It is closed.
    Closed,
    /// It is open, and we could close it.
    Closable,
    /// It is open, and this says how to close it.
    NextStep(String),
    /// It is open, and this command closes it.
    Run(String),
}

/// Whether we could close `item`, and if not, what it takes.
pub fn how_to_close(project: &Project, item: &Entity) -> Result<ItemState> {
    let files = project.ledger_files();
    let file = match files.layout.closing_file(&item.source_ledger) {
        Some(path) => files.read(&path)?.or_else(|| Some(Source::new(path, []))),
        None => files.read(&item.source_ledger)?,
    };
    Ok(match file.map(|file| files.layout.close(&file, item, &files.side_files)).transpose()?.flatten() {
        Some(Closing::Edit(_)) => ItemState::Closable,
        Some(Closing::AlreadyClosed) => ItemState::Closed,
        Some(Closing::Run(command)) => ItemState::Run(command),
        Some(Closing::NextStep(next_step)) => ItemState::NextStep(next_step),
        _ => ItemState::NextStep(format!("mark it as finished in {}", item.source_ledger)),
    })
}

/// Closes `item` if its format has an edit for that. The file is read again under its lock.
pub fn close(project: &Project, item: &Entity, notices: &Notices) -> Result<ItemState> {
    let state = how_to_close(project, item)?;
    if state != ItemState::Closable {
        return Ok(state);
    }
    // The files beside it can say how it is to be read.
    let Ledgers { sources, layout, .. } = Reading::of(project, notices).ledgers()?;
    let closing_file = layout.closing_file(&item.source_ledger);
    let path = closing_file.as_deref().unwrap_or(&item.source_ledger);
    let lock = layout.ledger_of(path).and_then(|ledger| ledger.lock(item));
    UserFile::at(&project.root, path)?.edit(lock.as_ref().map(|(path, age)| (path.as_str(), *age)), |bytes| {
        let file = Source::new(path, bytes);
        let declaring = if closing_file.is_some() { sources.get(&item.source_ledger) } else { Some(&file) };
        let declaring = declaring.ok_or_else(|| in_doubt(item, "it is no longer there"))?;
        let Some(item) = find_open(&layout, declaring, item, &sources)? else { return Ok(None) };
        match layout.close(&file, &item, &sources)? {
            Some(Closing::Edit(edited)) => Ok(Some(edited)),
            Some(Closing::AlreadyClosed) => Ok(None),
            _ => Err(in_doubt(&item, "its file has changed")),
        }
    })?;
    Ok(ItemState::Closed)
}

/// `expected` as `file` has it now; none if it is closed there.
fn find_open(layout: &Layout, file: &Source, expected: &Entity, sources: &Sources) -> Result<Option<Entity>> {
    let declared = layout.parse_among(file, sources)?.entities;
    // An item that has a file to itself gets the `+2` of a repeated id only beside the other files.
    let unsuffixed = expected.uri.as_str().rsplit_once('+').filter(|_| declared.len() == 1).map(|(uri, _)| uri);
    let is_it = |item: &Entity| item.uri == expected.uri || Some(item.uri.as_str()) == unsuffixed;
    let mut namesakes = declared.into_iter().filter(|declared| is_it(&declared.entity));
    match (namesakes.next(), namesakes.next()) {
        (None, _) => Err(in_doubt(expected, "it is no longer there")),
        (Some(_), Some(_)) => Err(in_doubt(expected, "two items have its id")),
        (Some(only), None) if only.entity.title != expected.title => Err(in_doubt(expected, "its title has changed")),
        (Some(only), None) => Ok(only.progress.is_none_or(|it| it.status != Status::Verified).then_some(only.entity)),
    }
}

fn in_doubt(item: &Entity, cause: &str) -> Error {
    let next_step = "close it by hand, then run `claim done` without --close";
    Error::new(Code::ItemInDoubt, format!("{} was not closed: {cause}", item.uri), next_step)
        .at(Place::file(&*item.source_ledger))
}
