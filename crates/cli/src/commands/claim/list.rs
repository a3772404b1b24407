//! `claim list`

use clap::Args;
use project_state_base::{Result, Timestamp};
use project_state_coordination::Purpose;
use project_state_coordination::service::tasks::{self, ClaimList};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::claim;
use crate::text::markdown::bullets;

/// List the live claims, newest first
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim list --all")]
pub(crate) struct List {
    /// Also those that have expired or ended
    #[arg(long)]
    all: bool,
}

impl Command for List {
    type Reply = ClaimList;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<ClaimList> {
        context.coordinate(Purpose::Read, |here| tasks::list_claims(here, self.all))
    }

    fn text(&self, reply: &ClaimList) -> String {
        bullets(reply.claims.iter().map(|each| claim(each, Timestamp::now())), "No claims.")
    }
}
