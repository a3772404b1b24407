//! One suite for the journal, on both stores.

use project_state_base::{Code, Result, Timestamp, TraceId};
use project_state_postgres::{Address, Database};
use project_state_storage::disk::Folder;
use project_state_storage::journal::{Aggregate, Event, Journal, Select};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::support::{Server, at_once, sql};

macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod on_sqlite {$(
            #[test]
            fn $test() {
                super::$test(&super::Store::Sqlite(tempfile::tempdir().unwrap()));
            }
        )*}
        mod on_postgres {$(
            #[test]
            #[ignore = "needs PostgreSQL"]
            fn $test() {
                let server = super::Server::shared();
                super::$test(&super::Store::Postgres(server.database()));
            }
        )*}
    };
}

on_both_stores![
    writers_that_start_at_once_never_decide_on_the_same_state,
    a_writer_that_was_overtaken_decides_again_and_stores_nothing_of_its_first_try,
    a_writer_notices_a_history_that_was_replaced_under_it,
    events_are_found_by_id_and_type_with_any_text_intact,
    a_snapshot_never_changes_the_state,
    damage_is_named_by_event,
    a_history_is_adopted_whole_or_not_at_all,
    a_newer_format_is_refused,
];

/// Hands out each ticket number once.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Dispenser {
    issued: u64,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "payload")]
enum Ticket {
    Issued { id: String, number: u64, holder: String },
}

impl Event for Ticket {
    const VERSION: u32 = 1;

    fn actor(&self) -> &str {
        let Self::Issued { holder, .. } = self;
        holder
    }
}

impl Aggregate for Dispenser {
    const STREAM: &'static str = "tickets";
    const FOLD_VERSION: u32 = 1;
    /// So many tickets, for this holder.
    type Command = (u64, &'static str);
    type Event = Ticket;

    fn decide(&self, &(count, holder): &Self::Command) -> Result<Vec<Ticket>> {
        let ticket = |number| Ticket::Issued { id: format!("{number:03}"), number, holder: holder.into() };
        Ok((self.issued + 1..=self.issued + count).map(ticket).collect())
    }

    fn evolve(&mut self, Ticket::Issued { number, .. }: &Ticket) {
        self.issued = *number;
    }
}

enum Store {
    Sqlite(TempDir),
    Postgres(String),
}

impl Store {
    fn open(&self) -> Result<Journal> {
        match self {
            Self::Sqlite(root) => Journal::open(&Folder::new(root.path(), "store")),
            Self::Postgres(url) => Database { address: Address::parse(url, |_| None)?, project: "p".into() }.open(),
        }
    }

    /// Takes tickets, and gives the last one's number.
    fn take(&self, count: u64, holder: &'static str) -> u64 {
        self.open().unwrap().execute::<Dispenser>(TraceId::generate(), |_, _| Ok((count, holder))).unwrap().0.issued
    }

    fn holders(&self) -> Vec<String> {
        let journal = self.open().unwrap();
        journal.replay::<Dispenser>().unwrap();
        journal.records(Dispenser::STREAM).unwrap().into_iter().map(|record| record.entry.actor).collect()
    }

    fn edit(&self, statements: &str) {
        self.edit_either(statements, statements);
    }

    fn edit_either(&self, on_sqlite: &str, on_postgres: &str) {
        match self {
            Self::Sqlite(root) => {
                rusqlite::Connection::open(root.path().join("store/journal.db"))
                    .unwrap()
                    .execute_batch(on_sqlite)
                    .unwrap();
            }
            Self::Postgres(url) => drop(sql(url, &format!("SET search_path = project_state; {on_postgres}"))),
        }
    }

    /// Takes three tickets, with `meanwhile` between the first decision and its append.
    fn take_despite(&self, meanwhile: impl FnOnce()) {
        let mut meanwhile = Some(meanwhile);
        let command = |_: &Dispenser, _: Timestamp| {
            meanwhile.take().into_iter().for_each(|meanwhile| meanwhile());
            Ok((3, "slow"))
        };
        self.open().unwrap().execute(TraceId::generate(), command).unwrap();
    }
}

fn writers_that_start_at_once_never_decide_on_the_same_state(store: &Store) {
    let writers = at_once(|_| [(); 3].map(|()| store.take(2, "racer")));
    let mut tickets: Vec<u64> = writers.into_iter().flat_map(Result::unwrap).collect();
    tickets.sort_unstable();
    assert_eq!(tickets, Vec::from_iter((2..=96).step_by(2)));
    assert_eq!(store.holders().len(), 96);
}

fn a_writer_that_was_overtaken_decides_again_and_stores_nothing_of_its_first_try(store: &Store) {
    (0..2).for_each(|_| store.take_despite(|| assert!(store.take(1, "quick") > 0)));
    assert_eq!(store.holders(), ["quick", "slow", "slow", "slow"].repeat(2));
}

fn a_writer_notices_a_history_that_was_replaced_under_it(store: &Store) {
    store.take(2, "lost");
    store.take_despite(|| {
        store.edit("DELETE FROM events");
        store.take(2, "restored");
    });
    assert_eq!(store.holders(), ["restored", "restored", "slow", "slow", "slow"]);
}

fn events_are_found_by_id_and_type_with_any_text_intact(store: &Store) {
    let awkward = "'); --\0\\ \u{1F6A2}\n$1";
    store.take(21, awkward);
    let found = |select| store.open().unwrap().events::<Dispenser>(select).unwrap();
    let numbers = |select| Vec::from_iter(found(select).into_iter().map(|(seq, _)| seq));
    assert_eq!(numbers(Select::Id("02")), [20, 21]);
    assert_eq!(numbers(Select::Newest("Issued", 2)), [20, 21]);
    assert_eq!(numbers(Select::From(20)), [20, 21]);
    assert_eq!([numbers(Select::Id("%")), numbers(Select::Newest("Other", 2))], [[0; 0]; 2]);
    assert_eq!(found(Select::Id("007")), [(7, Ticket::Issued { id: "007".into(), number: 7, holder: awkward.into() })]);
}

fn a_snapshot_never_changes_the_state(store: &Store) {
    store.take(64, "first");
    // With a snapshot, the events before it are not read.
    store.edit("UPDATE events SET seq = -1 WHERE seq = 1");
    assert_eq!(store.take(1, "next"), 65);
    store.edit("UPDATE events SET seq = 1 WHERE seq = -1");
    for edit in
        [r#"UPDATE snapshots SET state = '{"issued":1}'"#, "UPDATE snapshots SET seq = 65", "DROP TABLE snapshots"]
    {
        store.edit(edit);
        let journal = store.open().unwrap();
        assert_eq!(journal.load::<Dispenser>().unwrap(), journal.replay().unwrap(), "{edit}");
    }
}

fn damage_is_named_by_event(store: &Store) {
    store.take(4, "clerk");
    for (on_sqlite, on_postgres, expected) in [
        (
            "actor = 'else' WHERE seq = 4",
            "entry = replace(entry, 'clerk', 'else') WHERE seq = 4",
            "event 4 was changed",
        ),
        ("stream = 'else' WHERE seq = 3", "stream = 'else' WHERE seq = 3", "event 3 is missing"),
        ("time = 'noon' WHERE seq = 2", "entry = 'noon' WHERE seq = 2", "event 2 is unreadable"),
    ] {
        store.edit_either(&format!("UPDATE events SET {on_sqlite}"), &format!("UPDATE events SET {on_postgres}"));
        let error = store.open().unwrap().replay::<Dispenser>().unwrap_err();
        assert!(error.code == Code::JournalDamaged && error.message.contains(expected), "{error}");
    }
}

fn a_history_is_adopted_whole_or_not_at_all(store: &Store) {
    let source = Store::Sqlite(tempfile::tempdir().unwrap());
    source.take(40, "clerk");
    let history = source.open().unwrap().records(Dispenser::STREAM).unwrap();
    let adopt = |history| store.open().unwrap().adopt::<Dispenser>(history).map_err(|error| error.code);
    assert_eq!(adopt(&history[1..]), Err(Code::InputInvalid));
    assert_eq!([adopt(&history[..5]), adopt(&history[..39]), adopt(&history[..5])], [Ok(5), Ok(34), Ok(0)]);
    assert_eq!(store.open().unwrap().records(Dispenser::STREAM).unwrap(), history[..39]);
    store.take(1, "apart");
    assert_eq!(adopt(&history), Err(Code::ImportConflict));
}

fn a_newer_format_is_refused(store: &Store) {
    store.take(1, "clerk");
    store.edit_either("PRAGMA user_version = 2", "INSERT INTO formats VALUES (2)");
    assert_eq!(store.open().unwrap_err().code, Code::NewerFormat);
}
