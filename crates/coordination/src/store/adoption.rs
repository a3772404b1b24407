//! `store adopt`: moves another store's records into this one, and leads its users here.

use std::path::Path;

use project_state_base::{Code, Digest, Error, Result};
use project_state_storage::disk::Folder;
use project_state_storage::journal::{Aggregate, Journal, Record, Select};

use super::CoordinationStore;
use super::local::{has_journal, is_same, named_folder};
use crate::board::{Adoption, Board, Command};
use crate::model::Event;

impl CoordinationStore<'_> {
    /// Gives the number of the other store's events, and the record of the merge if there had to be one.
    /// The other journal is set aside last, so after a crash this can be repeated.
    pub(crate) fn adopt(&self, path: &Path) -> Result<(usize, Vec<Event>)> {
        let other = named_folder(path)?;
        let refuse =
            |cause: &str, next_step| Error::new(Code::InputInvalid, format!("{} {cause}", path.display()), next_step);
        let Some((own, _)) = self.location.local() else {
            return Err(refuse("cannot be adopted by a database", "use `export --store FOLDER`, then `import`"));
        };
        if is_same(&other, &own.folder) {
            return Err(refuse("is the store in use", "name the other store"));
        } else if !has_journal(&other) {
            return Err(refuse("holds no store, or one that was adopted already", "copy the command from the warning"));
        }
        let where_writable =
            |error: Error| Error { next_step: "run this where both stores can be written".into(), ..error };
        other.try_creating().map_err(where_writable)?;
        let journal = self.writable()?;
        Journal::open(&other)?.replay::<Board>()?;
        let mut count = 0;
        let mut merged = Vec::new();
        Journal::hand_over(&other, Board::STREAM, |records| {
            count = records.len();
            let id = records.first().map(|first| first.hash.to_string()).unwrap_or_default();
            let taken = if records.is_empty() { None } else { self.events_taken_from(&id)? };
            let is_copy = journal.records(Board::STREAM)?.first().is_some_and(|first| first.hash.to_string() == id);
            let has_parted = |error: &Error| error.code == Code::ImportConflict;
            match is_copy.then(|| journal.adopt::<Board>(records)) {
                Some(Err(error)) if !has_parted(&error) => return Err(error),
                Some(Err(_)) => return Err(two_copies()),
                _ if taken.is_some_and(|taken| taken != count) => return Err(two_copies()),
                _ => {}
            }
            // Before a merge, which cannot be continued if the other store has grown since.
            own.lead_here_from(&other)?;
            match (!is_copy && taken.is_none()).then(|| journal.adopt::<Board>(records)) {
                Some(Err(error)) if has_parted(&error) => merged = self.merge(&other, id, records)?,
                copied => _ = copied.transpose()?,
            }
            let last = records.last().map(|record| record.hash.short()).unwrap_or_default();
            other.rename(Journal::FILE, &format!("adopted-{last}.db"))
        })?;
        Ok((count, merged))
    }

    /// How many events were merged in from the store whose first hash is `id`, if that has been done.
    fn events_taken_from(&self, id: &str) -> Result<Option<usize>> {
        Ok(self.events(Select::Id(id))?.into_iter().find_map(|(_, event)| match event {
            Event::StoreAdopted { events, .. } => Some(events),
            _ => None,
        }))
    }

    /// Appends `records`, whose hash chain has been checked, after this store's own history.
    fn merge(&self, other: &Folder, id: String, records: &[Record]) -> Result<Vec<Event>> {
        let events: Vec<Event> = records.iter().filter_map(Record::event).collect();
        let mut other_board = Board::default();
        events.iter().for_each(|event| other_board.evolve(event));
        let other = self.over(Journal::open(other)?);
        let (_, appended) = self.execute(|board, now| {
            let heads = board
                .branches
                .iter()
                .filter_map(|(name, own)| Some((own.head.as_ref()?, other_board.branches.get(name)?.head.as_ref()?)));
            let contents = heads.map(|(own, theirs)| -> Result<(Digest, _)> {
                Ok((self.unused_hash()?, [other.content(&theirs.id)?, self.content(&own.id)?]))
            });
            let root = self.location.root.to_string_lossy().into_owned();
            let heads = contents.collect::<Result<_>>()?;
            Ok(Command::Adopt(Adoption { id: id.clone(), events: events.clone(), heads, now, root }.into()))
        })?;
        Ok(appended)
    }
}

fn two_copies() -> Error {
    let message = "these are two copies of one store, and each has been written to since";
    Error::new(Code::ImportConflict, message, "read the other with --store FOLDER, and enter here what is missing")
}
