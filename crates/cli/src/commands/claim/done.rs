//! `claim done`

use std::time::Duration;

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::checking::Check;
use project_state_coordination::service::ending::{self, EndedClaim, Outcome, Target};

use super::flags::EndingArgs;
use crate::command::Command;
use crate::commands::flags::seconds;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::{bullets, inline};
use crate::text::work_order::receipt;

/// End a claim: prove the work, record it, and close its item
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim done 7be41d0 --close -- cargo test")]
pub(crate) struct Done {
    #[command(flatten)]
    ending: EndingArgs,
    /// Close the task in this checkout's plan
    #[arg(long)]
    close: bool,
    /// Stop the command after this long
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    timeout: Duration,
    /// Run this first, without a shell; if it fails, the claim stays live
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<String>,
}

impl Command for Done {
    type Reply = EndedClaim;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<EndedClaim> {
        let (change, outcome) = (self.ending.change(), Outcome::Done { close: self.close });
        if self.command.is_empty() {
            return context.coordinate(Purpose::Write, |here| ending::end(here, &change, outcome));
        }
        let mut target = context.coordinate(Purpose::Write, |here| Target::fix(here, &change, outcome))?;
        context.give_up_the_terminal();
        let verdict = target.check(Check { command: &self.command, time_limit: self.timeout });
        context.coordinate(Purpose::Write, |here| match &verdict {
            Ok(()) => target.end(here, outcome),
            Err(failure) => Err(target.fail(here, failure)),
        })
    }

    fn text(&self, reply: &EndedClaim) -> String {
        bullets(receipt(reply), "")
    }

    fn text_for_tool(&self, reply: &EndedClaim) -> String {
        inline(&receipt(reply).join(". "))
    }
}
