//! Every command. The command line, its help, the MCP tools and the replies' schemas are made from this table.

use crate::command::Op::{Named, Subcommands, Whole};
use crate::command::Topic::{Daily, Design, Looking, Publishing, SettingUp, Store};
use crate::command::{Row, Table};
use crate::commands::{
    after_edit, answer, branch, checkpoint, claim, compare, completions, current, diff, doctor, export, fork, gate,
    graph, import, init, journey, land, log, man, mcp, merge_driver, promote, query, recall, reconcile, report,
    restore, run, session_start, standup, state, store, task, verify, watch,
};

pub(crate) static COMMANDS: Table = &[
    Row::command::<init::Init>("init").under(Daily),
    Row::command::<run::WorkOff>("run").under(Daily),
    Row::group("claim", "Take work so that nobody else does", "claim next --agent night-shift").under(Daily),
    Row::command::<claim::Next>("claim next").ops(&[Named("claim", "next")]),
    Row::command::<claim::Create>("claim create").ops(&[Named("claim", "create")]),
    Row::command::<claim::Renew>("claim renew").ops(&[Named("claim", "renew")]),
    Row::command::<claim::Done>("claim done").ops(&[Named("claim", "done")]),
    Row::command::<claim::Abandon>("claim abandon").ops(&[Named("claim", "abandon")]),
    Row::command::<claim::Ask>("claim ask").ops(&[Named("claim", "ask")]),
    Row::command::<claim::Block>("claim block").ops(&[Named("claim", "block")]),
    Row::command::<claim::List>("claim list").ops(&[Named("list", "claims")]),
    Row::command::<state::State>("state").under(Daily).ops(&[Whole("state")]),
    Row::command::<standup::ShowStandup>("standup").under(Daily).ops(&[Named("list", "standup")]),
    Row::command::<land::LandWork>("land").under(Daily),
    Row::command::<answer::Answer>("answer").under(Daily),
    Row::group("task", "Add, close and list tasks", "task add 'Test refunds'").under(Daily),
    Row::command::<task::Add>("task add").ops(&[Named("task", "add")]),
    Row::command::<task::Done>("task done").ops(&[Named("task", "done")]),
    Row::command::<task::Drop>("task drop").ops(&[Named("task", "drop")]),
    Row::command::<task::Reopen>("task reopen").ops(&[Named("task", "reopen")]),
    Row::command::<task::List>("task list").ops(&[Named("list", "tasks")]),
    Row::group("checkpoint", "Record where things stand, or look at what was recorded", "checkpoint list").under(Daily),
    Row::command::<checkpoint::Create>("checkpoint create").ops(&[Named("checkpoint", "create")]),
    Row::command::<checkpoint::Show>("checkpoint show").ops(&[Named("list", "checkpoint")]),
    Row::command::<checkpoint::List>("checkpoint list").ops(&[Named("list", "checkpoints")]),
    Row::command::<checkpoint::AddNote>("checkpoint note").ops(&[Named("checkpoint", "note")]),
    Row::command::<recall::Recall>("recall").under(Daily).ops(&[Named("list", "recall")]),
    Row::command::<query::AskQuery>("query").under(Daily).ops(&[Subcommands("query", query::OPS)]),
    Row::program::<report::Report>("report").under(Daily),
    Row::command::<doctor::Doctor>("doctor").under(Daily),
    Row::command::<current::Current>("current").under(Looking),
    Row::program::<graph::Graph>("graph").under(Looking),
    Row::command::<diff::ShowDiff>("diff").under(Looking).ops(&[Named("query", "diff")]),
    Row::program::<mcp::Mcp>("mcp").under(SettingUp),
    Row::program::<session_start::SessionStart>("session-start").under(SettingUp),
    Row::program::<after_edit::AfterEdit>("after-edit").under(SettingUp),
    Row::program::<merge_driver::MergeDriver>("merge-driver").under(SettingUp),
    Row::program::<completions::Completions>("completions").under(SettingUp),
    Row::program::<man::Man>("man").under(SettingUp),
    Row::command::<journey::Journey>("journey")
        .under(Design)
        .ops(&[Subcommands("journey_read", journey::READS), Subcommands("journey_write", journey::WRITES)]),
    Row::program::<journey::Hook>("journey hook"),
    Row::command::<fork::Fork>("fork").under(Design).ops(&[Named("checkpoint", "fork")]),
    Row::group("branch", "List and close lines of reasoning", "branch list").under(Design),
    Row::command::<branch::List>("branch list").ops(&[Named("list", "branches")]),
    Row::command::<branch::Close>("branch close").ops(&[Named("checkpoint", "close_branch")]),
    Row::command::<compare::Compare>("compare").under(Design).ops(&[Named("list", "compare")]),
    Row::command::<restore::Restore>("restore").under(Design),
    Row::command::<reconcile::RunReconcile>("reconcile").under(Publishing),
    Row::command::<promote::Promote>("promote").under(Publishing),
    Row::command::<gate::Gate>("gate").under(Publishing).ops(&[Whole("gate")]),
    Row::program::<watch::Watch>("watch").under(Publishing),
    Row::command::<verify::Verify>("verify").under(Publishing),
    Row::program::<log::Log>("log").under(Publishing),
    Row::program::<export::Export>("export").under(Store),
    Row::command::<import::Import>("import").under(Store),
    Row::group("store", "Adopt or ignore a store that was left behind", "store adopt FOLDER").under(Store),
    Row::command::<store::Adopt>("store adopt"),
    Row::command::<store::Ignore>("store ignore"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::Op;
    use crate::command_line::built;

    #[test]
    fn the_help_lists_each_command_and_clap_accepts_the_definition() {
        assert!(COMMANDS.iter().all(|row| row.topic.is_some() == (row.path == row.name())));
        built(COMMANDS).debug_assert();
    }

    #[test]
    fn a_command_whose_subcommands_are_ops_leaves_none_out() {
        let program = built(COMMANDS);
        for row in COMMANDS.iter().filter(|row| matches!(row.ops, [Op::Subcommands(..), ..])) {
            let is_op =
                |name| row.ops.iter().any(|op| matches!(op, Op::Subcommands(_, names) if names.contains(&name)));
            let has_row = |name| COMMANDS.iter().any(|other| other.path == format!("{} {name}", row.path));
            for name in program.find_subcommand(row.path).unwrap().get_subcommands().map(clap::Command::get_name) {
                assert!(is_op(name) || has_row(name) || name == "help", "{} {name}", row.path);
            }
        }
    }
}
