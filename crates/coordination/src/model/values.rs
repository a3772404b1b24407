//! Values that cannot be made wrong. Flags and JSON go through the same parsers.

use std::str::FromStr;

use project_state_base::checked::{at_most, slug};
use project_state_base::{Digest, Timestamp, checked_text};

checked_text! {
    /// A checkpoint's headline.
    Message = |text| at_most(255, text);
    /// A task's text, or a claim's scope.
    Sentence = |text| at_most(10_000, text);
    /// The text of a note.
    NoteText = |text| at_most(2000, text);
    /// Who does or writes something.
    Agent = |text| at_most(100, text);
    /// A task's id. It can stand in a comma-separated list.
    TaskId = slug;
    /// A line of reasoning. It has nothing to do with git's branches.
    BranchName = slug;
    /// The id of a checkpoint, a note or a claim, in the form of a UUID.
    Id = |text| IdPrefix::from_str(text).ok().filter(|id| id.len() == 36).map(|id| id.0).ok_or("expected a UUID".into());
    /// An id, a checkpoint's hash, or the first digits of either.
    IdPrefix = |text| {
        let digits = text.replace('-', "").to_ascii_lowercase();
        let is_hex = (4..=64).contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_hex { Ok(hyphenated(&digits)) } else { Err("expected an id, or at least its first 4 hex digits".into()) }
    };
}

/// Up to 32 hex digits, grouped as in a UUID.
fn hyphenated(digits: &str) -> String {
    let group =
        |(start, end): (usize, usize)| digits.get(start..end.min(digits.len())).filter(|group| !group.is_empty());
    [(0, 8), (8, 12), (12, 16), (16, 20), (20, 32)].into_iter().filter_map(group).collect::<Vec<_>>().join("-")
}

impl Id {
    /// The first half of `hash`, so that one short form stands for both.
    pub(crate) fn from_hash(hash: Digest) -> Self {
        Self(hyphenated(&hash.to_string()))
    }

    /// The line by which a commit of the trunk says that it lands the work of this claim.
    pub(crate) fn trailer(&self) -> String {
        format!("Claim: {self}")
    }

    /// The form that is shown to people. No two ids of a store share it.
    pub fn short(&self) -> &str {
        &self.0[..7]
    }
}

impl TaskId {
    pub(crate) fn numbered(number: usize) -> Self {
        Self(format!("t-{number}"))
    }
}

impl BranchName {
    /// The branch that the brief is about.
    pub fn main() -> Self {
        Self("main".into())
    }

    /// Whether this is that branch.
    pub(crate) fn is_main(&self) -> bool {
        self.0 == "main"
    }

    pub(crate) fn dated(now: Timestamp, number: usize) -> Self {
        Self(if number == 1 { format!("branch-{}", now.date()) } else { format!("branch-{}-{number}", now.date()) })
    }
}

/// How long a claim lasts. It is written in hours, with any fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ttl {
    milliseconds: i64,
}

impl Ttl {
    const HOUR_MILLISECONDS: f64 = 3_600_000.0;
    const MOST_HOURS: f64 = 24.0 * 366.0;

    pub(crate) fn after(self, now: Timestamp) -> Timestamp {
        now.plus_milliseconds(self.milliseconds)
    }
}

impl FromStr for Ttl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse::<f64>() {
            Ok(hours) if hours > 0.0 && hours <= Self::MOST_HOURS => {
                Ok(Self { milliseconds: (hours * Self::HOUR_MILLISECONDS).ceil() as i64 })
            }
            _ => Err(format!("the ttl is a number of hours above 0 and up to {}", Self::MOST_HOURS)),
        }
    }
}
