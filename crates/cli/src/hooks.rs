//! The commands that an agent's client runs as hooks.

use std::path::Path;

use project_state_actors::{ClaimUse, Pipeline, Project, Reconcile, Reply};
use project_state_base::text::{clipped, printable};
use project_state_base::{Code, HookReply, Notice, Result, canonical};
use project_state_coordination::{BriefOptions, Request};

use crate::console::{Console, Exit};
use crate::input;
use crate::text::{self, Style};
use crate::worktrees::Worktrees;

const LONGEST_HOOK_CONTEXT: usize = 4000;

/// A hook must not spoil a session's start, so whatever goes wrong is only a warning.
pub(crate) async fn journey_hook(root: Option<&Path>, console: Console) -> Result<Exit> {
    let directory = input::hook().cwd.filter(|cwd| !cwd.as_os_str().is_empty()).unwrap_or_else(|| ".".into());
    let reading = async {
        let (project, _) = Project::open_from(root, &directory)?;
        let mut worktrees = Worktrees::new(Pipeline::start(project), None, console);
        let absolute = Some(directory.as_path()).filter(|directory| directory.is_absolute());
        console.receive(worktrees.pipeline_for_hook(absolute)?.glance_at_journey().await)
    };
    match reading.await {
        Ok(Some(summary)) => drop(console.print(canonical::to_string(&summary.for_hook())?)?),
        Ok(None) => {}
        Err(error) => console.warn([Notice::new(error.code, error.in_full())]),
    }
    Ok(Exit::Success)
}

/// The client adds what is printed to the agent's context.
pub(crate) async fn session_start(mut worktrees: Worktrees, console: Console) -> Result<Exit> {
    let pipeline = worktrees.pipeline_for_hook(input::hook().cwd.as_deref())?;
    let request = Request::State(BriefOptions { main_only: false, since: None });
    let brief = console.receive(pipeline.coordinate(request).await)?;
    console.print_for_people(text::coordination(&brief, Style::Compact))?;
    Ok(Exit::Success)
}

/// What the edit broke goes back to the agent as context. It is no failure of the hook.
pub(crate) async fn after_edit(mut worktrees: Worktrees, console: Console) -> Result<Exit> {
    let input::Hook { cwd, tool_input } = input::hook();
    // The file says which worktree changed, wherever the session is.
    let file = Path::new(&tool_input.file_path);
    let folder = if file.is_absolute() { file.ancestors().find(|it| it.is_dir()) } else { cwd.as_deref() };
    let pipeline = worktrees.pipeline_for_hook(folder)?;
    if !pipeline.is_ledger(&tool_input.file_path) {
        return Ok(Exit::Success);
    }
    let Reply { result, notices } = pipeline.reconcile(Reconcile::and_promote(None, ClaimUse::default())).await;
    let findings = notices.into_iter().filter(|notice| notice.code == Code::Finding).map(|notice| notice.message);
    let problems: Vec<String> =
        result.err().map(|error| error.in_full()).into_iter().chain(findings).map(|it| printable(&it)).collect();
    if !problems.is_empty() {
        let context =
            clipped(&format!("project-state, after that edit:\n{}", problems.join("\n")), LONGEST_HOOK_CONTEXT);
        console.print(canonical::to_string(&HookReply::new("PostToolUse", context))?)?;
    }
    Ok(Exit::Success)
}
