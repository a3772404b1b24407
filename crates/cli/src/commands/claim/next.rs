//! `claim next`

use std::thread;
use std::time::{Duration, Instant};

use clap::Args;
use project_state_base::{Error, Result};
use project_state_coordination::Purpose;
use project_state_coordination::service::claiming::{self, Manner, Next as Outcome, NextWork, Unit};
use project_state_coordination::service::idleness::Reason;

use super::flags::TermsArgs;
use crate::command::Command;
use crate::commands::flags::{FilterArgs, seconds};
use crate::context::Context;
use crate::format::Format;
use crate::text::work_order::work_order;

const ASK_AGAIN_AFTER: Duration = Duration::from_millis(400);
/// Clients give up on a call after a minute.
const LONGEST_WAIT_OF_TOOLS: Duration = Duration::from_secs(50);

/// Choose and claim the next free work, and print its work order
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim next --agent night-shift")]
pub(crate) struct Next {
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    filter: FilterArgs,
    /// item, or group for all the open boxes of a phase or story
    #[arg(long, default_value = "item")]
    unit: Unit,
    /// Return your live claim from this worktree, if you have one, instead of making another
    #[arg(long)]
    resume: bool,
    /// While other work may free some, wait up to this long for it
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    wait: Option<Duration>,
}

impl Command for Next {
    type Reply = Outcome;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Outcome> {
        let request = NextWork {
            terms: self.terms.terms(),
            filter: self.filter.filter(),
            unit: self.unit,
            manner: Manner::ByHand,
            resume: self.resume,
            pack_ceiling: context.pack_ceiling(),
        };
        let limit =
            self.wait.unwrap_or_default().min(if context.is_tool() { LONGEST_WAIT_OF_TOOLS } else { Duration::MAX });
        let started = Instant::now();
        loop {
            let outcome = context.coordinate(Purpose::Write, |here| claiming::next(here, &request))?;
            let may_change = matches!(&outcome, Outcome::Idle(idle) if idle.reason == Reason::Wait && !idle.behind);
            match limit.checked_sub(started.elapsed()).filter(|_| may_change) {
                Some(left) => thread::sleep(left.min(ASK_AGAIN_AFTER)),
                None => return Ok(outcome),
            }
        }
    }

    fn text(&self, reply: &Outcome) -> String {
        if let Outcome::Claimed(claimed) = reply { work_order(claimed) } else { String::new() }
    }

    fn failure(reply: &Outcome) -> Option<Vec<Error>> {
        if let Outcome::Idle(idle) = reply { Some(vec![idle.refusal.clone()]) } else { None }
    }
}
