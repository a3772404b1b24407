//! `claim next`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::service::claiming::{self, NextWork};
use project_state_coordination::service::work_order::Claimed;

use super::flags::TermsArgs;
use crate::command::Command;
use crate::commands::flags::FilterArgs;
use crate::context::Context;
use crate::format::Format;
use crate::text::work_order::work_order;

/// Choose and claim the next free work, and print its work order
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim next --agent night-shift")]
pub(crate) struct Next {
    #[command(flatten)]
    terms: TermsArgs,
    #[command(flatten)]
    filter: FilterArgs,
    /// Return your live claim, if you have one, instead of making another
    #[arg(long)]
    resume: bool,
}

impl Command for Next {
    type Reply = Claimed;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Claimed> {
        let request = NextWork {
            terms: self.terms.terms(),
            filter: self.filter.filter(),
            resume: self.resume,
            pack_ceiling: context.pack_ceiling(),
        };
        context.coordinate(Purpose::Write, |here| claiming::next(here, &request))
    }

    fn text(&self, reply: &Claimed) -> String {
        work_order(reply)
    }
}
