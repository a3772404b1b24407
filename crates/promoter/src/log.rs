//! The journal's events, filtered.

use project_state_base::{Result, RunId, Timestamp};
use project_state_events::PipelineEvent;
use project_state_storage::journal::{Aggregate, Journal, Record};

use crate::RunStore;
use crate::history::RunHistory;

/// Which events to show. An event must pass every filter that is set.
#[derive(Debug, Clone, Default)]
pub struct LogFilter {
    /// Any of these types; all types if empty.
    pub types: Vec<String>,
    /// Caused by this actor.
    pub actor: Option<String>,
    /// Naming this run.
    pub run_id: Option<RunId>,
    /// Of a trace whose id starts like this.
    pub trace_id: Option<String>,
    /// At or after this time.
    pub since: Option<Timestamp>,
    /// After this sequence number.
    pub after: u64,
    /// Only the newest so many.
    pub limit: Option<usize>,
}

/// The events that passed a filter.
#[derive(Debug)]
pub struct Log {
    /// Oldest first.
    pub records: Vec<Record>,
    /// How many there are without the limit.
    pub total: usize,
}

impl RunStore {
    /// Reads the journal as it is stored, so that a broken chain can still be looked at.
    pub fn log(&self, filter: &LogFilter) -> Result<Log> {
        let journal = Journal::open_existing(&self.folder)?;
        let mut records = journal.map(|journal| journal.records(RunHistory::STREAM)).transpose()?.unwrap_or_default();
        records.retain(|record| filter.passes(record));
        let total = records.len();
        records.drain(..total.saturating_sub(filter.limit.unwrap_or(total)));
        Ok(Log { records, total })
    }
}

impl LogFilter {
    fn passes(&self, record: &Record) -> bool {
        let entry = &record.entry;
        entry.seq > self.after
            && (self.types.is_empty() || self.types.iter().any(|kind| kind.eq_ignore_ascii_case(&entry.kind)))
            && self.actor.as_ref().is_none_or(|actor| *actor == entry.actor)
            && self.trace_id.as_ref().is_none_or(|prefix| entry.trace_id.starts_with(prefix))
            && self.since.is_none_or(|since| entry.time >= since)
            && self.run_id.is_none_or(|run| record.event::<PipelineEvent>().is_some_and(|event| event.concerns(run)))
    }
}
