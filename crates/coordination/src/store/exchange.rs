//! A store as JSON lines: a heading, then each record of the journal as it is stored.

use project_state_base::{Error, Input, JsonBounds, Place, Result, canonical};
use project_state_storage::journal::Record;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "project-state-export";
const VERSION: u32 = 3;

/// The count shows a file that was cut short between two lines, which the hash chain cannot.
#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u32,
    events: usize,
}

pub(super) fn write(records: &[Record]) -> Result<String> {
    // That of its newest event, so that the same records always give the same bytes.
    let version = records.iter().map(|record| record.entry.version).max().unwrap_or(1);
    let heading = canonical::to_string(&Heading { format: FORMAT.into(), version, events: records.len() })?;
    records.iter().try_fold(heading, |text, record| Ok(text + "\n" + &canonical::to_string(record)?))
}

pub(super) fn read(input: Input<'_>) -> Result<Vec<Record>> {
    let text = input.text()?;
    let refuse = |line: usize, message: String| {
        Error::new(input.code, message, "import what `project-state export` wrote, unchanged")
            .at(Place::line(input.name, line))
    };
    let mut lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    let heading = lines.next().and_then(|(line, _)| serde_json::from_str::<Heading>(line).ok());
    let heading =
        heading.filter(|heading| heading.format == FORMAT).ok_or_else(|| refuse(1, "this is not an export".into()))?;
    if heading.version > VERSION {
        return Err(Error::newer(format!("this export has version {}", heading.version)).at(Place::line(input.name, 1)));
    }
    let record = |(line, number)| match JsonBounds::FILE.first_fault(line) {
        Some((_, fault)) => Err(refuse(number, fault)),
        None => Record::parse(line).map_err(|cause| refuse(number, format!("not an event: {cause}"))),
    };
    let records = lines.map(record).collect::<Result<Vec<_>>>()?;
    if records.len() != heading.events {
        return Err(refuse(1, format!("it should hold {} events, but holds {}", heading.events, records.len())));
    }
    Ok(records)
}
