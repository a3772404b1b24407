//! The closed vocabularies of the ledgers.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A word that is not in a vocabulary.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownWord {
    pub(crate) expected: Vec<&'static str>,
}

impl fmt::Display for UnknownWord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected one of {}", self.expected.join(", "))
    }
}

impl std::error::Error for UnknownWord {}

/// Letter case does not matter, and a space, a hyphen and an underscore are the same.
fn same_word(a: &str, b: &str) -> bool {
    let fold = |byte: u8| if matches!(byte, b' ' | b'-') { b'_' } else { byte.to_ascii_lowercase() };
    a.trim().bytes().map(fold).eq(b.bytes().map(fold))
}

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        #[allow(missing_docs, reason = "each variant is its word")]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl $name {
            /// The word as ledgers spell it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),+
                }
            }
        }

        impl FromStr for $name {
            type Err = UnknownWord;

            fn from_str(text: &str) -> Result<Self, UnknownWord> {
                let known = [$(Self::$variant),+].into_iter().find(|word| same_word(text, word.as_str()));
                known.ok_or_else(|| UnknownWord { expected: vec![$($word),+] })
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}

vocabulary! {
    /// How far along an entity is, least advanced first.
    Status {
        Planned = "PLANNED",
        Draft = "DRAFT",
        Approved = "APPROVED",
        Wip = "WIP",
        InReview = "IN_REVIEW",
        Verified = "VERIFIED",
    }
}

vocabulary! {
    /// A condition beside the status.
    Modifier {
        Tbc = "TBC",
        Blocked = "BLOCKED",
        Challenged = "CHALLENGED",
        Skipped = "SKIPPED",
        Retired = "RETIRED",
    }
}

vocabulary! {
    /// A component's stage in the integration ledger.
    Stage {
        Planned = "PLANNED",
        Scaffolded = "SCAFFOLDED",
        UnitTested = "UNIT_TESTED",
        Integrated = "INTEGRATED",
        Verified = "VERIFIED",
        UiIntegrated = "UI-INTEGRATED",
        UiVerified = "UI-VERIFIED",
        Documented = "DOCUMENTED",
        Blocked = "BLOCKED",
    }
}

vocabulary! {
    /// Why an entity is a root of the reachability walk.
    EntryPoint {
        Cron = "cron",
        Webhook = "webhook",
        Cli = "cli",
        ApiPublic = "api_public",
        TestHarness = "test_harness",
        Migration = "migration",
        Flow = "flow_entry_point",
    }
}

impl Modifier {
    pub(crate) fn stops_work(self) -> bool {
        matches!(self, Self::Blocked | Self::Skipped | Self::Retired)
    }
}

impl Stage {
    pub(crate) fn status(self) -> Status {
        match self {
            // The only way out of BLOCKED is back to PLANNED.
            Self::Planned | Self::Blocked => Status::Planned,
            Self::Scaffolded | Self::UnitTested => Status::Wip,
            Self::Integrated => Status::InReview,
            Self::Verified | Self::UiIntegrated | Self::UiVerified | Self::Documented => Status::Verified,
        }
    }
}
