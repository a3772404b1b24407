//! The journal, the disk and input, with a caller's own types.

use std::path::Path;

use project_state_events::cache::{Cache, Shelf};
use project_state_events::disk::{Access, Folder};
use project_state_events::journal::{Aggregate, Event, Head, Journal, Record, Select, Snapshot, Tables};
use project_state_events::seal::Key;
use project_state_events::{Code, Digest, Error, Input, JsonBounds, Result, Timestamp, TraceId, canonical, vocabulary};
use project_state_postgres::{Address, Database};
use serde::{Deserialize, Serialize};

use crate::Outcome;

#[derive(Default, Serialize, Deserialize)]
struct Counter {
    total: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", content = "payload")]
enum Counted {
    Added { amount: u64 },
}

impl Event for Counted {
    const VERSION: u32 = 1;

    fn actor(&self) -> &str {
        "caller"
    }
}

impl Aggregate for Counter {
    const STREAM: &'static str = "counter";
    const FOLD_VERSION: u32 = 1;
    type Command = u64;
    type Event = Counted;

    fn decide(&self, &amount: &u64) -> Result<Vec<Counted>> {
        Ok(vec![Counted::Added { amount }])
    }

    fn evolve(&mut self, Counted::Added { amount }: &Counted) {
        self.total += amount;
    }
}

/// Tables that accept everything and keep nothing.
#[derive(Debug)]
struct Discard;

impl Tables for Discard {
    fn now(&self) -> Timestamp {
        Timestamp::EPOCH
    }

    fn records(&self, _stream: &str, _select: Select<'_>) -> Result<Vec<Record>> {
        Ok(Vec::new())
    }

    fn append(&self, _stream: &str, _expected: Head, _records: &[Record]) -> Result<bool> {
        Ok(true)
    }

    fn snapshot(&self, _stream: &str) -> Result<Option<Snapshot>> {
        Ok(None)
    }

    fn save_snapshot(&self, _stream: &str, _snapshot: &Snapshot) -> Result<()> {
        Ok(())
    }

    fn damaged(&self, cause: &str) -> Error {
        Error::new(Code::JournalDamaged, cause, "start again")
    }
}

pub(crate) fn keep_a_journal(root: &Path) -> Outcome {
    let folder = Folder::new(root, "own");
    for journal in [Journal::open(&folder)?, Journal::over(Discard)] {
        assert_eq!(journal.execute::<Counter>(TraceId::generate(), |_state, _now| Ok(2))?.0.total, 2);
    }
    assert_eq!(Journal::open(&folder)?.load::<Counter>()?.0.total, 2);
    let _unopened = Database { address: Address::parse("postgres://u@localhost/d", |_| None)?, project: "p".into() };

    folder.replace("note", b"text", Access::Shared)?;
    assert_eq!(folder.read("note")?.as_deref(), Some(&b"text"[..]));
    let (cache, shelf) = (Cache::new(folder.child("cache"), &Key::new("key", b"k")?), Shelf { name: "n", capacity: 1 });
    cache.put(shelf, Digest::of("origin"), &7);
    assert_eq!(cache.get(shelf, Digest::of("origin")), Some(7));
    Ok(())
}

#[allow(unreachable_pub, reason = "the macro declares a public enum")]
mod words {
    super::vocabulary! { Tide { High = "HIGH", Low = "LOW" } }
}

pub(crate) fn read_input() -> Outcome {
    let input = Input { name: "counter.json", bytes: br#"{"total": 3}"#, code: Code::InputInvalid };
    assert_eq!(canonical::to_string(&input.json_object::<Counter>(JsonBounds::FILE)?)?, r#"{"total":3}"#);
    assert_eq!(input.text()?, input.json_text(JsonBounds::ARGUMENT)?);
    assert_eq!(JsonBounds::FILE.first_fault(&input.lossy_text()?), None);
    assert_eq!("low".parse::<words::Tide>()?.as_str(), "LOW");
    Ok(())
}
