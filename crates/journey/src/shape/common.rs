//! Types that both `project.json` and the records in it use.

use super::words;

words! { "SCREAMING_SNAKE_CASE":
    /// The version of the format.
    Version { #[serde(rename = "1.0.0")] One }
}

words! { "kebab-case":
    /// The council's seats: fictional advisers, whose names the format fixes.
    Member {
        MayaChen, LeoMartinez, PriyaRao, MarcusBrooks, ElenaRossi, TheoBennett, SamiraOkafor, JackSullivan, MeiTanaka,
        RafaelAlvarez,
    }
}

words! { "snake_case":
    /// The lists in an adviser's memory.
    MemoryKind {
        Positions, ChangesOfMind, IdeasSupported, IdeasOpposed, UnresolvedQuestions, Surprises, ImportantEvidence,
    }
}

/// What an adviser or a persona remembers of the project.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[schemars(deny_unknown_fields, rename = "MemoryOf{Entry}")]
pub(crate) struct Memory<Entry> {
    positions: Vec<Entry>,
    changes_of_mind: Vec<Entry>,
    ideas_supported: Vec<Entry>,
    ideas_opposed: Vec<Entry>,
    unresolved_questions: Vec<Entry>,
    surprises: Vec<Entry>,
    important_evidence: Vec<Entry>,
}
