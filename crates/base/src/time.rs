//! Instants in the one form that every tool around the ledgers accepts.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// An instant, written as `2026-03-02T09:00:00Z`, with milliseconds only if it has any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(jiff::Timestamp);

impl Timestamp {
    /// The start of 1970.
    pub const EPOCH: Self = Self(jiff::Timestamp::UNIX_EPOCH);

    /// The system clock's time to the second, the only form that the ledgers' tools accept.
    pub fn now() -> Self {
        Self::precise_now().to_the_second()
    }

    /// The system clock's time to the millisecond.
    pub fn precise_now() -> Self {
        // `jiff::Timestamp::now` panics past the year 9999.
        Self::to_the_millisecond(std::time::SystemTime::now().try_into().unwrap_or(jiff::Timestamp::MAX))
    }

    /// This instant without its fraction of a second.
    #[must_use]
    pub fn to_the_second(self) -> Self {
        self.plus_milliseconds(-i64::from(self.0.subsec_millisecond()))
    }

    /// This instant moved by `seconds`, or unchanged if that leaves the calendar.
    #[must_use]
    pub fn plus_seconds(self, seconds: i64) -> Self {
        self.plus_milliseconds(seconds.saturating_mul(1000))
    }

    /// This instant moved by `milliseconds`, or unchanged if that leaves the calendar.
    #[must_use]
    pub fn plus_milliseconds(self, milliseconds: i64) -> Self {
        jiff::Timestamp::from_millisecond(self.0.as_millisecond().saturating_add(milliseconds)).map_or(self, Self)
    }

    /// The whole seconds from `earlier` to this instant.
    pub fn seconds_since(self, earlier: Self) -> i64 {
        self.0.duration_since(earlier.0).as_secs()
    }

    /// The day in UTC, as `2026-03-02`.
    pub fn date(self) -> String {
        Offset::UTC.to_datetime(self.0).date().to_string()
    }

    fn to_the_millisecond(instant: jiff::Timestamp) -> Self {
        Self(jiff::Timestamp::from_millisecond(instant.as_millisecond()).unwrap_or(instant))
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.subsec_millisecond() == 0 { write!(f, "{}", self.0) } else { write!(f, "{:.3}", self.0) }
    }
}

/// Accepts any offset and fraction. A date or time without an offset is UTC.
impl FromStr for Timestamp {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // YAML allows a space before the offset.
        let text = text.replace(" +", "+").replace(" -", "-").replace(" Z", "Z");
        text.parse().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?)).map(Self::to_the_millisecond)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::deserialize_parsed(deserializer)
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
            "2026-03-02T00:00:00.0009Z",
            "2026-03-02T01:00:00+01:00",
            "2026-03-02 00:00:00+00:00",
            "2026-03-02 01:00:00 +01:00",
            "2026-03-02T00:00:00",
            "2026-03-02",
        ] {
            assert_eq!(spelling.parse::<Timestamp>().unwrap().to_string(), "2026-03-02T00:00:00Z");
        }
    }
}
