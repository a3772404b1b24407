//! `run`: works a plan off with several agents.

mod client;
mod news;

pub use self::client::Client;
pub use self::news::{News, Summary};
