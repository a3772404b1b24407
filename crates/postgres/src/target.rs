//! `target_session_attrs`: which of several servers will do.

use project_state_base::Result;

use crate::options::Options;

const IS_STANDBY: &str = "SELECT pg_catalog.pg_is_in_recovery()";
const IS_READ_ONLY: &str = "SELECT pg_catalog.current_setting('transaction_read_only')::boolean";

/// A question for a server that has let us in, and the answer that it must give.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Target {
    pub(crate) question: &'static str,
    pub(crate) answer: bool,
    /// What is wrong with a server that gives the other answer.
    pub(crate) otherwise: &'static str,
}

const READ_WRITE: Target = Target { question: IS_READ_ONLY, answer: false, otherwise: "it is read-only" };
const READ_ONLY: Target = Target { question: IS_READ_ONLY, answer: true, otherwise: "it is not read-only" };
const PRIMARY: Target = Target { question: IS_STANDBY, answer: false, otherwise: "it is a standby" };
const STANDBY: Target = Target { question: IS_STANDBY, answer: true, otherwise: "it is not a standby" };

/// What to look for in each pass over the hosts. `None` takes any server.
pub(crate) type Passes = &'static [Option<Target>];

pub(crate) fn passes(options: &Options) -> Result<Passes> {
    let choices: [(&str, Passes); 6] = [
        ("any", &[None]),
        ("read-write", &[Some(READ_WRITE)]),
        ("read-only", &[Some(READ_ONLY)]),
        ("primary", &[Some(PRIMARY)]),
        ("standby", &[Some(STANDBY)]),
        ("prefer-standby", &[Some(STANDBY), None]),
    ];
    Ok(options.choice("target_session_attrs", &choices)?.unwrap_or(&[None]))
}
