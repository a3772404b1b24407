//! `after-edit`

use std::path::Path;

use clap::Args;
use project_state_actors::Reconcile;
use project_state_base::{Code, HookReply, Result, canonical};
use project_state_workspace::ClaimUse;

use crate::command::{Program, Table};
use crate::context::FrontEnd;
use crate::format::Format;
use crate::input;
use crate::launch::Launch;
use crate::text::markdown::clipped;
use crate::text::printable;
use crate::worktrees::Worktrees;

const LONGEST_CONTEXT: usize = 4000;

/// For a PostToolUse hook: reconcile and promote if the file that was written is a ledger
#[derive(Debug, Args)]
#[command(
    after_help = "Example: echo '{\"tool_input\": {\"file_path\": \"progress/flows.yaml\"}}' | project-state after-edit"
)]
pub(crate) struct AfterEdit {}

impl Program for AfterEdit {
    fn run(&self, launch: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        let mut worktrees = Worktrees::new(launch, launch.open()?);
        let input::Hook { cwd, tool_input } = input::hook();
        // The file says which worktree changed, wherever the session is.
        let file = Path::new(&tool_input.file_path);
        let folder = if file.is_absolute() { file.ancestors().find(|folder| folder.is_dir()) } else { cwd.as_deref() };
        let pipeline = worktrees.pipeline_for_hook(folder)?;
        if !pipeline.project.is_ledger(&tool_input.file_path) {
            return Ok(());
        }
        let (outcome, notices) =
            launch.trace("reconcile", pipeline, FrontEnd::CommandLine(launch.console), |context| {
                context.wait(pipeline.reconcile(context.call, Reconcile::and_promote(None, ClaimUse::default())))
            });
        // What the edit broke goes back to the agent as context. It is no failure of the hook.
        let findings = notices.into_iter().filter(|notice| notice.code == Code::Finding).map(|notice| notice.message);
        let problems = outcome.err().map(|error| error.in_full()).into_iter().chain(findings);
        let problems: Vec<String> = problems.map(|problem| printable(&problem)).collect();
        if !problems.is_empty() {
            let context =
                clipped(&format!("project-state, after that edit:\n{}", problems.join("\n")), LONGEST_CONTEXT);
            launch.console.print(canonical::to_string(&HookReply::new("PostToolUse", context))?)?;
        }
        Ok(())
    }
}
