//! `run`: works a plan off with several agents. It only does what an agent's minder would do by hand, through the same
//! services: claim, start the agent, commit, end the claim.
//!
//! `board::schedule` decides who does that when. Here is what it takes: the `preparation` of a run, the `seat` that an
//! agent works in, one `attempt` there with the `process` of its `client`, and the `outlook` and `news` that people see.

mod attempt;
mod client;
mod leaks;
mod news;
mod outlook;
mod preparation;
mod process;
mod rehearsal;
mod request;
mod seat;

pub use self::attempt::{Told, take_turn};
pub use self::client::Client;
pub use self::news::{News, Summary};
pub use self::outlook::{Tally, fingerprint, summarise};
pub use self::preparation::Run;
pub use self::rehearsal::{Portion, Rehearsal, rehearse};
pub use self::request::Request;
pub use self::seat::{Seat, remove_worktrees, take_seats};
pub use crate::board::schedule;
