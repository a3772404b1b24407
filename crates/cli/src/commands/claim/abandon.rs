//! `claim abandon`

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

/// End a claim, and leave its work to others
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim abandon 7be41d0 --note 'Blocked on the schema'")]
pub(crate) struct Abandon {
    #[command(flatten)]
    ending: EndingArgs,
}

impl Command for Abandon {
    type Reply = EndedClaim;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<EndedClaim> {
        context.coordinate(Purpose::Write, |here| ending::end(here, &self.ending.change(), Outcome::Abandoned))
    }

    fn text(&self, reply: &EndedClaim) -> String {
        bullets(receipt(reply), "")
    }

    fn text_for_tool(&self, reply: &EndedClaim) -> String {
        inline(&receipt(reply).join(". "))
    }
}
