//! `init`

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use project_state_base::{Code, Result};
use project_state_git::{Git, GitError};
use project_state_setup::{self as setup, Client, Installation};
use project_state_workspace::merge_driver;
use project_state_workspace::{Ledgers, Reading, suggest_checklists};

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::{blocks, printable};

/// Set this repo up for Claude Code, Codex, Gemini CLI, Cursor, VS Code or OpenCode
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state init --client claude --client codex --dry-run")]
pub(crate) struct Init {
    /// The client to set up; may be repeated [default: claude, or with --uninstall all]
    #[arg(long = "client", value_name = "NAME", ignore_case = true, value_delimiter = ',', value_parser = client())]
    clients: Vec<Client>,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what `init` put in, and nothing else
    #[arg(long)]
    uninstall: bool,
    /// Also write a small contract map and ledger, if the project has none
    #[arg(long, conflicts_with = "uninstall")]
    starter: bool,
}

impl Command for Init {
    type Reply = Installation;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Installation> {
        let (has_plan, own_map) = if self.starter { starter(context)? } else { (true, None) };
        let init = setup::Init { uninstall: self.uninstall, starter: self.starter, dry_run: self.dry_run };
        let mut installation = init.run(&self.clients, &context.project.root, has_plan, own_map)?;
        // It serves every client, so it goes only when they all do.
        if !self.uninstall || self.clients.is_empty() {
            let driver = merge_driver::set_up(context.project, self.uninstall, self.dry_run);
            installation.remarks.extend(context.call.notices.tolerate(driver));
        }
        if !self.uninstall {
            warn_of_ignored_files(context, &installation);
            installation.remarks.extend(suggest_checklists(context.project).map(|note| note.in_full()));
        }
        Ok(installation)
    }

    fn text(&self, reply: &Installation) -> String {
        let shown = |diff: &str| diff.lines().map(printable).collect::<Vec<_>>().join("\n");
        let diffs = reply.changes.iter().filter(|_| reply.dry_run).map(|change| shown(&change.diff));
        let verb = |action| if reply.dry_run { format!("would {action}") } else { format!("{action}d") };
        let mut lines: Vec<String> =
            reply.changes.iter().map(|it| format!("{} {}", verb(it.action), it.path)).collect();
        lines.extend(reply.changes.is_empty().then(|| "Nothing to change.".into()));
        lines.extend(reply.remarks.iter().map(|remark| format!("note: {remark}")));
        blocks(diffs.chain([lines.join("\n")]))
    }
}

/// Whether the project has a plan, and if it has none, a contract map of its packages.
fn starter(context: &Context<'_>) -> Result<(bool, Option<String>)> {
    let Ledgers { sources, layout, inventory } = Reading::of(context.project, &context.call.notices).ledgers()?;
    if inventory.has_plan || !inventory.has_ledgers {
        return Ok((inventory.has_plan, None));
    }
    let declarations = layout.parse(&sources, &())?;
    declarations.findings.iter().for_each(|finding| context.call.notices.add(Code::Finding, finding));
    Ok((false, declarations.starter_map()))
}

fn warn_of_ignored_files(context: &Context<'_>, installation: &Installation) {
    let Some(git) = Git::at(&context.project.root) else { return };
    let written = installation.changes.iter().map(|change| change.path);
    let is_ignored = |path: &&str| match git.ignores(path) {
        // A path beyond a link is not git's to ignore.
        Err(GitError::Failed { .. }) => false,
        answer => context.call.notices.tolerate(answer.map_err(Into::into)),
    };
    let ignored = written.filter(is_ignored).collect::<Vec<_>>().join(", ");
    if !ignored.is_empty() {
        let remedy = "commit with `git add --force`, or run `init` in each";
        context
            .call
            .notices
            .add(Code::SetupIncomplete, format!("new worktrees will lack {ignored}, which git ignores; {remedy}"));
    }
}

fn client() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::all().map(Client::name))
        .try_map(|name| Client::all().find(|client| client.name().eq_ignore_ascii_case(&name)).ok_or("no such client"))
}
