//! `claim block`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::ending::{self, EndedClaim, Outcome};

use super::flags::EndingArgs;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::{bullets, inline};
use crate::text::work_order::receipt;

/// End a claim; its task waits until another has landed, and the work so far is kept
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim block --on T007")]
pub(crate) struct Block {
    /// The task that has to land first
    #[arg(long, value_name = "TASK")]
    on: String,
    #[command(flatten)]
    ending: EndingArgs,
}

impl Command for Block {
    type Reply = EndedClaim;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<EndedClaim> {
        context.coordinate(Purpose::Write, |here| ending::end(here, &self.ending.change(), Outcome::Blocked(&self.on)))
    }

    fn text(&self, reply: &EndedClaim) -> String {
        bullets(receipt(reply), "")
    }

    fn text_for_tool(&self, reply: &EndedClaim) -> String {
        inline(&receipt(reply).join(". "))
    }
}
