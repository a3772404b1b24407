//! Earlier names of public items, so that programs that use them keep compiling.

use project_state_base::Result;

pub use crate::change::{MemoryNote as Remark, SessionOptions as Opening};
use crate::report::{HistoryEvent, RecordView, Summary};
pub use crate::report::{JourneyHistory as History, RevisionDiff as Diff};
pub use crate::service::JourneyService as Desk;

impl Desk<'_> {
    #[doc(hidden)]
    pub fn glance(&self) -> Result<Option<Summary>> {
        self.summary()
    }
}

impl HistoryEvent {
    #[doc(hidden)]
    pub fn told(&self) -> String {
        self.details_text()
    }
}

impl RecordView {
    #[doc(hidden)]
    pub fn standing(&self) -> String {
        self.status_text()
    }
}
