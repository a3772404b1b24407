//! From a tool's arguments to a command.

use clap::{Arg, FromArgMatches};
use project_state_base::{Code, Error, JsonBounds, Result};
use rmcp::model::{JsonObject, Tool};
use serde_json::Value;

use crate::args::{Cli, Command};
use crate::text::on_one_line;

/// A pack of this many tokens fills about three pages.
pub(super) const FOCUS_CEILING: usize = 18_000;
/// These would choose another project or store, read a file or change the form of the reply.
const NOT_FOR_TOOLS: [&str; 9] =
    ["compat", "project_root", "store", "log_level", "format", "json", "file", "from_json", "help"];

pub(super) struct Translator(clap::Command);

pub(super) fn refusal(message: impl Into<String>) -> Error {
    Error::new(Code::InputInvalid, message, "correct the arguments, then call again")
}

impl Translator {
    pub(super) fn new() -> Self {
        Self(Cli::built())
    }

    /// The command, and the JSON that it is to take as its standard input.
    pub(super) fn command(&self, tool: &Tool, mut arguments: JsonObject) -> Result<(Command, Option<String>)> {
        require_within_limits(&arguments)?;
        arguments.retain(|_, value| !value.is_null());
        let offered =
            tool.input_schema.get("properties").and_then(|it| it.pointer("/op/enum")).and_then(Value::as_array);
        let op = match (offered, arguments.remove("op")) {
            (None, _) => String::new(),
            (Some(offered), Some(Value::String(op))) if offered.iter().any(|it| *it == op) => op,
            (Some(offered), _) => return Err(refusal(format!("`op` must be one of {}", Value::from(offered.clone())))),
        };
        let takes_a_record = tool.name == "journey_write" && ["add", "update"].contains(&op.as_str());
        let mut piped = takes_a_record.then(|| arguments.remove("fields")).flatten();
        for group in ["args", "fields"] {
            match arguments.remove(group) {
                Some(Value::Object(flags)) => arguments.extend(flags.into_iter().filter(|(_, it)| !it.is_null())),
                Some(_) => return Err(refusal(format!("`{group}` must be an object"))),
                None => {}
            }
        }
        let mut words = Vec::from_iter(command_words(&tool.name, &op).into_iter().map(String::from));
        match (&*tool.name, op.as_str()) {
            ("query", "focus_pack") => drop(arguments.entry("ceiling").or_insert(FOCUS_CEILING.into())),
            ("checkpoint", "create") => {
                let flags = ["branch", "parent"].into_iter().filter_map(|flag| arguments.remove_entry(flag)).collect();
                piped = Some(std::mem::replace(&mut arguments, flags).into());
            }
            ("journey_write", "add") => words.extend(arguments.remove("kind").as_ref().map(text)),
            ("journey_read", "gate") if arguments.contains_key("apply") => {
                return Err(refusal("only `journey_write` applies the gate"));
            }
            _ => {}
        }

        let command = words.iter().try_fold(&self.0, |command, word| {
            let known = || command.get_subcommands().map(clap::Command::get_name).collect::<Vec<_>>().join(", ");
            command.find_subcommand(word).ok_or_else(|| refusal(format!("`{word}` is not one of {}", known())))
        })?;
        let line = ["project-state".into()].into_iter().chain(words).chain(flags(command, &arguments)?);
        let matches = self.0.clone().try_get_matches_from(line).map_err(|error| explain(command, &error))?;
        let cli = Cli::from_arg_matches(&matches).and_then(Cli::checked).map_err(|error| explain(command, &error))?;
        Ok((cli.command, piped.map(|json| json.to_string())))
    }
}

/// The command that an op of a tool stands for. A tool without ops has the empty one.
pub(super) fn command_words<'a>(tool: &'a str, op: &'a str) -> Vec<&'a str> {
    match (tool, op) {
        ("query", "diff") => vec!["diff"],
        ("list", "checkpoint") => vec!["checkpoint", "show"],
        ("list", op @ ("compare" | "standup" | "recall")) => vec![op],
        ("list", "branches") => vec!["branch", "list"],
        ("list", plural) => vec![plural.trim_end_matches('s'), "list"],
        ("checkpoint", "fork") => vec!["fork"],
        ("checkpoint", "close_branch") => vec!["branch", "close"],
        ("journey_read" | "journey_write", op) => vec!["journey", op],
        (name, "") => vec![name],
        (name, op) => vec![name, op],
    }
}

/// Arguments become flags, whose length nothing else bounds.
fn require_within_limits(arguments: &JsonObject) -> Result<()> {
    let json = serde_json::to_string(arguments).map_err(Error::internal)?;
    let fault = JsonBounds::ARGUMENT.first_fault(&json);
    fault.map_or(Ok(()), |(_, fault)| Err(refusal(format!("the arguments: {fault}"))))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub(super) fn name_of(arg: &Arg) -> String {
    arg.get_long().map_or_else(|| arg.get_id().to_string(), |long| long.replace('-', "_"))
}

pub(super) fn offered(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    // What follows `--` is a command to run, which no tool call may name.
    command.get_arguments().filter(|arg| !arg.is_last_set() && !NOT_FOR_TOOLS.contains(&name_of(arg).as_str()))
}

/// Each value is bound to its flag, or follows `--`, so none can pass for a flag of its own.
fn flags(command: &clap::Command, arguments: &JsonObject) -> Result<Vec<String>> {
    let (mut flags, mut positional) = (Vec::new(), Vec::new());
    for (key, value) in arguments {
        let key = key.replace('-', "_");
        let named = |name: &str| offered(command).find(|arg| name_of(arg) == name);
        let arg = named(&key)
            .or_else(|| named(key.strip_suffix('s')?))
            .ok_or_else(|| takes(command, format!("`{key}` is not an argument here")))?;
        let values = value.as_array().map_or_else(|| vec![text(value)], |items| items.iter().map(text).collect());
        match (arg.get_long(), arg.get_action().takes_values(), value) {
            (None, ..) => positional.extend(values.into_iter().map(|value| (arg.get_index(), value))),
            (Some(long), false, Value::Bool(is_set)) => flags.extend(is_set.then(|| format!("--{long}"))),
            (Some(_), false, _) => return Err(refusal(format!("`{key}` must be true or false"))),
            (Some("files"), ..) if values.is_empty() => flags.push("--files=".into()),
            (Some(long), ..) => flags.extend(values.iter().map(|value| format!("--{long}={value}"))),
        }
    }
    positional.sort();
    let mut places = positional.iter().zip(command.get_positionals());
    if let Some((_, skipped)) = places.find(|((index, _), expected)| *index != expected.get_index()) {
        return Err(takes(command, format!("`{}` is needed too", name_of(skipped))));
    }
    if command.get_arguments().any(Arg::is_last_set) {
        // Here `--` would start a command to run, so the id goes first, and may not look like a flag.
        return match &positional[..] {
            [] => Ok(flags),
            [(_, id)] if !id.starts_with('-') => Ok([id.clone()].into_iter().chain(flags).collect()),
            _ => Err(refusal("`id` must be one id")),
        };
    }
    flags.extend((!positional.is_empty()).then(|| "--".into()));
    Ok(flags.into_iter().chain(positional.into_iter().map(|(_, value)| value)).collect())
}

/// A refusal that says what `command` takes.
fn takes(command: &clap::Command, message: String) -> Error {
    let describe = |arg: &Arg| {
        let words: Vec<_> = arg.get_possible_values().iter().map(|word| word.get_name().to_owned()).collect();
        let words = if words.is_empty() { String::new() } else { format!(" ({})", words.join("|")) };
        format!("{}{}{words}", name_of(arg), if arg.is_required_set() { "*" } else { "" })
    };
    let arguments: Vec<String> = offered(command).filter(|arg| !arg.is_hide_set()).map(describe).collect();
    let next_step = format!("call again; it takes {}; those with * are required", arguments.join(", "));
    Error::new(Code::InputInvalid, message, next_step)
}

fn explain(command: &clap::Command, error: &clap::Error) -> Error {
    let rendered = error.render().to_string();
    let cause = rendered.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
    takes(command, on_one_line(cause))
}
