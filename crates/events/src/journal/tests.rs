use serde::Deserialize;
use tempfile::TempDir;

use super::*;

/// Hands out each ticket number once.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Dispenser {
    issued: u64,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", content = "payload")]
enum Ticket {
    Issued { number: u64 },
}

impl Event for Ticket {
    const VERSION: u32 = 1;

    fn actor(&self) -> &str {
        "clerk"
    }
}

impl Aggregate for Dispenser {
    const STREAM: &'static str = "tickets";
    const FOLD_VERSION: u32 = 1;
    type Command = ();
    type Event = Ticket;

    fn decide(&self, (): &()) -> Result<Vec<Ticket>> {
        Ok(vec![Ticket::Issued { number: self.issued + 1 }])
    }

    fn evolve(&mut self, Ticket::Issued { number }: &Ticket) {
        self.issued = *number;
    }
}

fn open(root: &TempDir) -> Result<Journal> {
    Journal::open(&Folder::new(root.path(), "store"))
}

fn take_ticket(journal: &Journal) -> u64 {
    journal.execute::<Dispenser>(TraceId::generate(), |_, _| Ok(())).unwrap().0.issued
}

fn journal_after(tickets: u64, edit: &str) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    let journal = open(&root).unwrap();
    for _ in 0..tickets {
        take_ticket(&journal);
    }
    rusqlite::Connection::open(root.path().join("store/journal.db")).unwrap().execute_batch(edit).unwrap();
    root
}

#[test]
fn racing_writers_never_decide_on_the_same_state() {
    let root = tempfile::tempdir().unwrap();
    let writer = || {
        let journal = open(&root).unwrap();
        (0..20).map(|_| take_ticket(&journal)).collect::<Vec<_>>()
    };
    let mut tickets: Vec<u64> = std::thread::scope(|scope| {
        let writers: Vec<_> = (0..4).map(|_| scope.spawn(writer)).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    tickets.sort_unstable();
    assert_eq!(tickets, (1..=80).collect::<Vec<_>>());
}

#[test]
fn a_snapshot_never_changes_the_state() {
    for edit in ["", "DROP TABLE snapshots", "UPDATE snapshots SET seq = 70"] {
        let root = journal_after(70, edit);
        let journal = open(&root).unwrap();
        assert_eq!(journal.load::<Dispenser>().unwrap(), journal.replay().unwrap(), "{edit}");
    }
    let root = journal_after(SNAPSHOT_INTERVAL, r#"UPDATE snapshots SET state = '{"issued":1}'"#);
    assert_eq!(take_ticket(&open(&root).unwrap()), SNAPSHOT_INTERVAL + 1);
}

#[test]
fn damage_is_named_by_event() {
    for (edit, expected) in [
        (r#"UPDATE events SET payload = '{"number":9}' WHERE seq = 2"#, "event 2 was changed"),
        ("UPDATE events SET actor = 'else' WHERE seq = 3", "event 3 was changed"),
        ("UPDATE events SET time = 'noon' WHERE seq = 2", "event 2 is unreadable"),
        ("DELETE FROM events WHERE seq = 2", "event 2 is missing"),
    ] {
        let root = journal_after(3, edit);
        let error = open(&root).unwrap().replay::<Dispenser>().unwrap_err();
        assert_eq!(error.code, Code::JournalDamaged);
        assert!(error.message.contains(expected), "{}", error.message);
    }
}

#[test]
fn a_newer_format_is_refused() {
    assert_eq!(open(&journal_after(1, "PRAGMA user_version = 2")).unwrap_err().code, Code::NewerFormat);
}
