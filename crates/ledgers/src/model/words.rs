//! The closed vocabularies of the ledgers.

use project_state_base::vocabulary;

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

impl Status {
    /// The status with its modifier, as in `PLANNED (BLOCKED)`.
    pub fn with(self, modifier: Option<Modifier>) -> String {
        modifier.map_or_else(|| self.to_string(), |modifier| format!("{self} ({modifier})"))
    }
}

impl Modifier {
    /// Whether work that has it is not offered.
    pub fn stops_work(self) -> bool {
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
