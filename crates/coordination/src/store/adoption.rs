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
        let mut count = 0;
        let mut merged = Vec::new();
        Journal::hand_over(&other, Board::STREAM, |records| {
            count = records.len();
            match journal.adopt::<Board>(records) {
                Err(error) if error.code == Code::ImportConflict => merged = self.merge(&other, records)?,
                copied => _ = copied?,
            }
            let last = records.last().map(|record| record.hash.short()).unwrap_or_default();
            own.take_the_place_of(&other, &format!("adopted-{last}.db"))
        })?;
        Ok((count, merged))
    }

    /// Appends `records`, whose hash chain has been checked, after this store's own history.
    fn merge(&self, other: &Folder, records: &[Record]) -> Result<Vec<Event>> {
        let id = records.first().map(|first| first.hash.to_string()).unwrap_or_default();
        let earlier = self.events(Select::Id(&id))?.into_iter().find_map(|(_, event)| match event {
            Event::StoreAdopted { events, .. } => Some(events),
            _ => None,
        });
        if earlier == Some(records.len()) {
            return Ok(Vec::new());
        }
        let own_first = self.writable()?.records(Board::STREAM)?.into_iter().next();
        if earlier.is_some() || own_first.is_some_and(|first| first.hash.to_string() == id) {
            let message = "these are two copies of one store, and each has been written to since";
            let next_step = "read the other with --store FOLDER, and enter here what is missing";
            return Err(Error::new(Code::ImportConflict, message, next_step));
        }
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
