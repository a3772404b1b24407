//! The values that ledgers declare and that a projection keeps.

mod decision;
mod description;
mod entity;
mod finding;
mod kind;
mod package;
mod quoted;
mod remark;
mod uri;
mod words;

pub(crate) use project_state_base::{SourceEntry, UnknownWord};

pub use self::decision::{DecisionRecord, Standing};
pub use self::description::Description;
pub(crate) use self::entity::title_from;
pub use self::entity::{Entity, Withheld};
pub use self::finding::{Class, Finding, Origin, Severity};
pub use self::kind::Kind;
pub use self::package::{Ecosystem, Package, RootScript, Tool};
pub use self::quoted::Quoted;
pub use self::remark::{Meaning, Remark};
pub use self::uri::Uri;
pub use self::words::{EntryPoint, Modifier, Stage, Status};
