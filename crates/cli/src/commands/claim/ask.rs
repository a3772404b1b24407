//! `claim ask`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::NoteText;
use project_state_coordination::service::ending::{self, EndedClaim, Outcome};

use super::flags::EndingArgs;
use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::markdown::{bullets, inline};
use crate::text::work_order::receipt;

/// End a claim with a question; its task waits for a person, and the work so far is kept
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state claim ask 'Pence or pounds?'")]
pub(crate) struct Ask {
    /// What a person has to decide
    question: NoteText,
    #[command(flatten)]
    ending: EndingArgs,
}

impl Command for Ask {
    type Reply = EndedClaim;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<EndedClaim> {
        context
            .coordinate(Purpose::Write, |here| ending::end(here, &self.ending.change(), Outcome::Asked(&self.question)))
    }

    fn text(&self, reply: &EndedClaim) -> String {
        bullets(receipt(reply), "")
    }

    fn text_for_tool(&self, reply: &EndedClaim) -> String {
        inline(&receipt(reply).join(". "))
    }
}
