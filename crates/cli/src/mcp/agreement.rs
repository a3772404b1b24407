//! Holds `tools.json` to the command line's own definition. The file is written by hand, because what
//! clap could generate is several times what a client should have to load.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::any::TypeId;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use clap::{Arg, ArgAction, Command};
use project_state_coordination::CheckpointJson;
use project_state_coordination::model::{Intent, Ttl};
use serde_json::{Value, json};

use super::TOOLS;
use super::arguments::{command_words, name_of, offered};
use crate::args::Cli;

/// Flags that the list leaves out to stay small, as `tool.flag`.
const UNLISTED_FLAGS: [&str; 9] = [
    "gate.claim_uuid",
    "gate.skip_claim_check",
    "gate.skip_heartbeat",
    "journey_read.allow_sensitive",
    "journey_read.apply",
    "query.no_include_observations",
    "query.no_self_heal",
    "query.relevance",
    "state.preview",
];
/// Commands that no tool runs, although one runs others of their group.
const WITHOUT_A_TOOL: [&str; 1] = ["journey hook"];

fn tools() -> Vec<Value> {
    serde_json::from_str(TOOLS).unwrap()
}

/// The words of each command that `tool` runs.
fn commands_of(tool: &Value) -> Vec<Vec<&str>> {
    let name = tool["name"].as_str().unwrap();
    match tool["inputSchema"]["properties"]["op"]["enum"].as_array() {
        Some(ops) => ops.iter().map(|op| command_words(name, op.as_str().unwrap())).collect(),
        None if name == "more" => Vec::new(),
        None => vec![command_words(name, "")],
    }
}

fn find<'a>(commands: &'a Command, words: &[&str]) -> &'a Command {
    words.iter().try_fold(commands, |command, word| command.find_subcommand(word)).ok_or(words).unwrap()
}

/// A flag that is repeated has its plural as its id.
fn is_called(arg: &Arg, name: &str) -> bool {
    name_of(arg) == name || arg.get_id() == name
}

/// Whether `arg` takes what `schema` describes.
fn fits(arg: &Arg, schema: &Value) -> bool {
    let parsed = arg.get_value_parser().type_id();
    let integers = [TypeId::of::<u32>(), TypeId::of::<u64>(), TypeId::of::<usize>(), TypeId::of::<NonZeroUsize>()];
    let is_integer = integers.iter().any(|integer| parsed == *integer);
    let words = Vec::from_iter(schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str));
    let known = if parsed == TypeId::of::<Intent>() {
        "".parse::<Intent>().unwrap_err().expected.into_iter().map(String::from).collect()
    } else {
        Vec::from_iter(arg.get_possible_values().iter().map(|word| word.get_name().to_owned()))
    };
    match schema["type"].as_str().unwrap() {
        "boolean" => !arg.get_action().takes_values(),
        "array" => matches!(arg.get_action(), ArgAction::Append),
        "integer" => is_integer,
        "number" => parsed == TypeId::of::<Ttl>(),
        // Generations of `diff` share their names with URIs.
        "string" if is_integer => arg.is_positional() && ["from", "to"].contains(&name_of(arg).as_str()),
        "string" => arg.get_action().takes_values() && (words.is_empty() || words == known),
        _ => false,
    }
}

#[test]
fn each_tool_lists_the_flags_of_its_commands_with_their_types_and_no_others() {
    let commands = Cli::built();
    let (mut unlisted, mut wrong) = (BTreeSet::new(), BTreeSet::new());
    for tool in tools().iter().filter(|tool| tool["name"] != "more") {
        let (name, properties) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]["properties"]);
        let mut properties = properties.as_object().unwrap().clone();
        assert_eq!(properties.remove("worktree"), Some(json!({"type": "string"})), "{name}");
        properties.remove("op");
        let flags = Vec::from_iter(commands_of(tool).iter().flat_map(|words| offered(find(&commands, words))));
        // Such a tool takes any flag inside `args`.
        if properties.contains_key("args") {
            continue;
        }
        for (property, schema) in &properties {
            let mut named = flags.iter().filter(|arg| is_called(arg, property)).peekable();
            if named.peek().is_none() || !named.all(|arg| fits(arg, schema)) {
                wrong.insert(format!("{name}.{property}"));
            }
        }
        let is_listed = |arg: &Arg| properties.keys().any(|property| is_called(arg, property));
        let missing = flags.iter().filter(|arg| !arg.is_hide_set() && !is_listed(arg));
        unlisted.extend(missing.map(|arg| format!("{name}.{}", name_of(arg))));
    }
    assert_eq!((Vec::from_iter(wrong), Vec::from_iter(unlisted)), (vec![], UNLISTED_FLAGS.map(String::from).into()));
}

#[test]
fn each_command_of_a_group_that_has_a_tool_is_an_op() {
    let (commands, tools) = (Cli::built(), tools());
    let covered = BTreeSet::from_iter(tools.iter().flat_map(commands_of));
    let groups = BTreeSet::from_iter(covered.iter().map(|words| words[0]));
    let all = groups
        .iter()
        .flat_map(|group| find(&commands, &[group]).get_subcommands().map(|it| vec![*group, it.get_name()]));
    let left_out = all.filter(|words| words[1] != "help" && !covered.contains(words)).map(|words| words.join(" "));
    assert_eq!(Vec::from_iter(left_out), WITHOUT_A_TOOL);
}

/// That op's arguments become the command's JSON, not its flags.
#[test]
fn a_checkpoints_json_has_a_field_for_each_flag_of_create() {
    let commands = Cli::built();
    let flags = offered(find(&commands, &["checkpoint", "create"]));
    for arg in flags.filter(|arg| !["branch", "parent"].contains(&arg.get_id().as_str())) {
        let value = if matches!(arg.get_action(), ArgAction::Append) { json!(["a"]) } else { json!("a") };
        serde_json::from_value::<CheckpointJson>(json!({arg.get_id().as_str(): value})).unwrap();
    }
}
