//! The interface through which the service reaches the projection, the ledgers and the journey.

use std::path::Path;

use project_state_base::{Code, Error, Result};
use project_state_journey::{RecordView, Summary};
use project_state_projector::View;
use project_state_projector::model::Entity;

use crate::model::Agent;

/// The other layers, which are asked only when a request needs them.
pub trait OtherLayers {
    /// A fresh projection; none in a project without ledgers.
    fn projection(&self) -> Result<Option<&View>>;
    /// The journey at a glance, if there is one.
    fn journey(&self) -> Result<Option<Summary>>;
    /// Every record of the journey.
    fn journey_records(&self) -> Result<Vec<RecordView>> {
        Ok(Vec::new())
    }

    /// Closes an open `item` where it is declared, if it `may_edit` and the format has an edit for that.
    fn close_item(&self, item: &Entity, _may_edit: bool) -> Result<ItemState> {
        Ok(ItemState::NextStep(format!("mark it as finished in {}", item.source_ledger)))
    }

    /// Whether users have marked `folder` as a project's root, by other means than `.git`.
    fn is_project(&self, folder: &Path) -> bool {
        folder.is_dir()
    }

    /// The agent that the environment names.
    fn named_agent(&self) -> Result<Option<Agent>> {
        Ok(None)
    }

    /// Why the projection may lack work that the project has, such as a tracker's missing export.
    fn ledger_problems(&self) -> Vec<Error> {
        Vec::new()
    }

    /// Tells the user something that does not stop the command.
    fn warn(&self, code: Code, message: String);
}

/// Where an item stands in its ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ItemState {
    /// It is closed.
    Closed,
    /// It is open, and we could close it.
    Closable,
    /// It is open, and this says how to close it.
    NextStep(String),
}
