//! Instants in the one form that every tool around the ledgers accepts.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An instant to the second, written as `2026-03-02T09:00:00Z`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(jiff::Timestamp);

impl Timestamp {
    /// The system clock's time.
    pub fn now() -> Self {
        Self::whole(jiff::Timestamp::now())
    }

    /// This instant moved by `seconds`, or unchanged if that leaves the calendar.
    #[must_use]
    pub fn plus_seconds(self, seconds: i64) -> Self {
        jiff::Timestamp::from_second(self.0.as_second().saturating_add(seconds)).map_or(self, Self)
    }

    fn whole(instant: jiff::Timestamp) -> Self {
        Self(jiff::Timestamp::from_second(instant.as_second()).unwrap_or(instant))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Accepts any offset and fraction. A date or time without an offset is UTC.
impl FromStr for Timestamp {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?)).map(Self::whole)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Timestamp {
    fn schema_name() -> Cow<'static, str> {
        "Timestamp".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "date-time"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_instant_prints_the_same() {
        for spelling in [
            "2026-03-02T00:00:00Z",
            "2026-03-02T00:00:00.987Z",
            "2026-03-02T01:00:00+01:00",
            "2026-03-02 00:00:00+00:00",
            "2026-03-02T00:00:00",
            "2026-03-02",
        ] {
            assert_eq!(spelling.parse::<Timestamp>().unwrap().to_string(), "2026-03-02T00:00:00Z");
        }
    }
}
