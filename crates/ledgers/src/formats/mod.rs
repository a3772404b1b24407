//! One module for each format.

mod contract_map;
mod flows;
pub(crate) mod integration;
mod lifecycle;
mod loose;
mod markdown;
mod marking;
mod packages;
mod ralph;
mod skeletons;
mod table;
mod text;
mod trackers;
mod vocabulary;
mod wiring;
mod yaml_files;

pub(crate) use self::contract_map::ContractMap;
pub(crate) use self::flows::Flows;
pub(crate) use self::integration::IntegrationLedger;
pub(crate) use self::lifecycle::Lifecycles;
pub(crate) use self::markdown::{Backlog, CLOSED_HEADING, Checklists, DecisionRecords, Gsd, Kiro, OpenSpec, SpecKit};
pub(crate) use self::packages::{Packages, python_name};
pub(crate) use self::ralph::Ralph;
pub(crate) use self::skeletons::Skeletons;
pub(crate) use self::trackers::beads::Beads;
pub(crate) use self::trackers::task_master::TaskMaster;
pub(crate) use self::wiring::Wiring;

/// What the setting `ledgers` calls the contract map together with the ledgers that only add to it.
pub(crate) const CONTRACT_MAP: &str = "contract-map";
