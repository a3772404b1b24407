//! `claim renew`

use clap::Args;
use project_state_base::{Result, Timestamp};
use project_state_coordination::Purpose;
use project_state_coordination::model::{Claim, IdPrefix};
use project_state_coordination::service::ending;

use super::flags::{SpeakerArgs, TtlArg};
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::checkpoint::claim;
use crate::text::markdown::bullet;

/// Make a claim last from now
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim renew 7be41d0 --ttl 0.5")]
pub(crate) struct Renew {
    /// The claim [default: your one live claim from this worktree]
    id: Option<IdPrefix>,
    #[command(flatten)]
    lasting: TtlArg,
    #[command(flatten)]
    speaker: SpeakerArgs,
}

impl Command for Renew {
    type Reply = Claim;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Claim> {
        context.coordinate(Purpose::Write, |here| {
            ending::renew(here, &self.speaker.change(self.id.as_ref()), self.lasting.ttl)
        })
    }

    fn text(&self, reply: &Claim) -> String {
        bullet(&claim(reply, Timestamp::now()))
    }
}
