//! The journal's tables in PostgreSQL, for agents that share no disk.
//!
//! Every exchange is one round trip that holds no lock afterwards, so a client that freezes or
//! vanishes keeps nobody waiting.
//!
//! This crate serves the `project-state` binary, which is the supported interface.

mod address;
mod connection;
mod keywords;
mod options;
mod schema;
mod servers;
mod tables;
mod target;
mod tls;
mod url;

pub use address::Address;
pub use tables::Database;
