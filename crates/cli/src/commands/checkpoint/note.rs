//! `checkpoint note`

use clap::Args;
use project_state_base::Result;
use project_state_coordination::Purpose;
use project_state_coordination::model::{Agent, IdPrefix, Note, NoteKind, NoteText};
use project_state_coordination::service::checkpoints;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;

/// Add a remark to a checkpoint
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state checkpoint note 3f9a1c2 --text 'First paid booking' --kind milestone")]
pub(crate) struct AddNote {
    /// The checkpoint
    id: IdPrefix,
    /// The remark
    #[arg(long, allow_hyphen_values = true)]
    text: NoteText,
    /// Who makes it
    #[arg(long, default_value = "founder")]
    author: Agent,
    /// note, milestone or noise
    #[arg(long, default_value = "note")]
    kind: NoteKind,
}

impl Command for AddNote {
    type Reply = Note;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Note> {
        context.coordinate(Purpose::Write, |here| {
            checkpoints::add_note(here, &self.id, self.text.clone(), self.author.clone(), self.kind)
        })
    }

    fn text(&self, reply: &Note) -> String {
        format!("Added a {} to checkpoint {}.", reply.kind, reply.checkpoint_id.short())
    }
}
