//! One stored event, and the hash chain that links it to the one before.

use project_state_base::canonical::{self, Json};
use project_state_base::{Digest, Error, Result, Timestamp, TraceId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Event;

/// An event as the journal holds it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Record {
    /// What `hash` covers.
    #[serde(flatten)]
    pub entry: Entry,
    /// The SHA-256 of the canonical record without this key.
    pub hash: Digest,
}

/// A record without its own hash.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    /// The stream that it belongs to.
    pub stream: String,
    /// Its position in the stream, from 1.
    pub seq: u64,
    /// The kind of event.
    #[serde(rename = "type")]
    pub kind: String,
    /// The version of the payload's shape.
    pub version: u32,
    /// When it was appended.
    pub time: Timestamp,
    /// Who caused it.
    pub actor: String,
    /// The command that it was part of.
    pub trace_id: String,
    /// The event's own fields.
    pub payload: Json,
    /// The hash of the record before; null for the first.
    pub prev_hash: Option<Digest>,
}

/// The end of a stream, which an append must name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Head {
    /// The number of records.
    pub seq: u64,
    /// The last record's hash.
    pub hash: Option<Digest>,
}

#[derive(Serialize, Deserialize)]
struct Tagged<K, P> {
    #[serde(rename = "type")]
    kind: K,
    payload: P,
}

impl Record {
    pub(super) fn after<E: Event>(
        head: Head,
        stream: &str,
        event: &E,
        time: Timestamp,
        trace_id: TraceId,
    ) -> Result<Self> {
        let tagged: Tagged<String, Json> =
            Json::of(event)?.read().ok_or_else(|| Error::internal("an event has no type and payload"))?;
        let entry = Entry {
            stream: stream.into(),
            seq: head.seq + 1,
            kind: tagged.kind,
            version: E::VERSION,
            time,
            actor: event.actor().into(),
            trace_id: trace_id.to_string(),
            payload: tagged.payload,
            prev_hash: head.hash,
        };
        Ok(Self { hash: Digest::of(canonical::to_string(&entry)?), entry })
    }

    pub(super) fn head(&self) -> Head {
        Head { seq: self.entry.seq, hash: Some(self.hash) }
    }

    /// Says what is wrong if this record does not follow `head` of `stream` intact.
    pub(super) fn break_after(&self, head: Head, stream: &str) -> Result<Option<String>> {
        let Entry { seq, prev_hash, .. } = self.entry;
        if seq != head.seq + 1 {
            return Ok(Some(format!("event {} is missing", head.seq + 1)));
        }
        let is_linked = prev_hash == head.hash && self.entry.stream == stream;
        Ok(self.edit()?.or_else(|| (!is_linked).then(|| format!("event {seq} does not follow from the one before"))))
    }

    /// Says so if the record no longer has its own hash.
    pub(super) fn edit(&self) -> Result<Option<String>> {
        let is_edited = self.hash != Digest::of(canonical::to_string(&self.entry)?);
        Ok(is_edited.then(|| format!("event {} was changed after it was written", self.entry.seq)))
    }

    /// Reads one JSON object that is a record, in any layout.
    pub fn parse(json: &str) -> Result<Self, serde_json::Error> {
        #[derive(Deserialize)]
        struct Hashed {
            hash: Digest,
        }
        let value: serde_json::Value = serde_json::from_str(json)?;
        let json = canonical::to_string(&value).map_err(serde::de::Error::custom)?;
        Ok(Self { entry: serde_json::from_str(&json)?, hash: Hashed::deserialize(value)?.hash })
    }

    /// The typed event, if this version of the program knows its shape.
    pub fn event<E: Event>(&self) -> Option<E> {
        if self.entry.version > E::VERSION {
            return None;
        }
        let tagged = Tagged { kind: &self.entry.kind, payload: &self.entry.payload };
        serde_json::from_str(&serde_json::to_string(&tagged).ok()?).ok()
    }
}
