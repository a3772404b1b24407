//! The start of a period, as people say it.

use std::str::FromStr;

use project_state_base::Timestamp;

const DAY_SECONDS: i64 = 24 * 3600;
const UNITS: [(char, i64); 5] = [('s', 1), ('m', 60), ('h', 3600), ('d', DAY_SECONDS), ('w', 7 * DAY_SECONDS)];

/// `24h`, `yesterday`, or a date or time. Days start in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Since {
    /// So many seconds ago.
    Ago(i64),
    /// The start of the day that was so many days ago.
    StartOfDay(i64),
    /// This instant.
    Instant(Timestamp),
}

impl Since {
    pub(crate) fn before(self, now: Timestamp) -> Timestamp {
        let age_of_epoch = now.seconds_since(Timestamp::EPOCH);
        let seconds = match self {
            Self::Instant(instant) => return instant,
            Self::Ago(seconds) => age_of_epoch.saturating_sub(seconds),
            Self::StartOfDay(days) => (age_of_epoch / DAY_SECONDS).saturating_sub(days).saturating_mul(DAY_SECONDS),
        };
        Timestamp::EPOCH.plus_seconds(seconds.max(0))
    }
}

impl FromStr for Since {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let word = text.trim().to_lowercase();
        let ago =
            |(unit, seconds): (char, i64)| Some(i64::from(word.strip_suffix(unit)?.parse::<u32>().ok()?) * seconds);
        let day =
            (0..).zip(["today", "yesterday"]).find(|(_, name)| *name == word).map(|(days, _)| Self::StartOfDay(days));
        day.or(UNITS.into_iter().find_map(ago).map(Self::Ago))
            .or(text.trim().parse().ok().map(Self::Instant))
            .ok_or_else(|| "expected a span such as 24h or 7d, today, yesterday, or a date such as 2026-03-02".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_saying_it_gives_its_instant() {
        let now: Timestamp = "2026-03-02T09:30:00Z".parse().unwrap();
        for (text, expected) in [
            ("24h", "2026-03-01T09:30:00Z"),
            ("90m", "2026-03-02T08:00:00Z"),
            ("Yesterday", "2026-03-01T00:00:00Z"),
            ("2026-02-01", "2026-02-01T00:00:00Z"),
            ("4000000000w", "1970-01-01T00:00:00Z"),
        ] {
            assert_eq!(text.parse::<Since>().unwrap().before(now).to_string(), expected);
        }
        assert!(["", "-1h", "soon", "24"].iter().all(|text| text.parse::<Since>().is_err()));
    }
}
