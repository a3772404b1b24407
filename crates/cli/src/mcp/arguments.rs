//! A command's arguments as JSON: their schema, and their way into its parser. Nothing here knows any one command.
//!
//! Each argument is declared once, for clap, so a tool has the command line's defaults, checks and conflicts.

use std::any::TypeId;
use std::num::NonZeroUsize;

use clap::{Arg, ArgAction, ArgMatches};
use project_state_base::text::on_one_line;
use project_state_base::{Code, Error, JsonBounds, Result};
use project_state_coordination::model::{Intent, Ttl};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

/// These would choose another project, store or trunk, read a file, limit a test or change the form of the reply.
const NOT_FOR_TOOLS: [&str; 11] =
    ["compat", "project_root", "store", "trunk", "timeout", "log_level", "format", "json", "file", "from_json", "help"];

pub(super) fn refusal(message: impl Into<String>) -> Error {
    Error::new(Code::InputInvalid, message, "correct the arguments, then call again")
}

/// The JSON Schema of what `arg` takes.
pub(super) fn schema(arg: &Arg) -> Value {
    let parsed = arg.get_value_parser().type_id();
    let integers = [TypeId::of::<u32>(), TypeId::of::<u64>(), TypeId::of::<usize>(), TypeId::of::<NonZeroUsize>()];
    let words = arg.get_possible_values();
    let is_sentence = arg.get_value_names().is_some_and(|names| names == ["WORDS"]);
    match arg.get_action() {
        action if !action.takes_values() => json!({"type": "boolean"}),
        ArgAction::Append if !is_sentence => json!({"type": "array", "items": {"type": "string"}}),
        _ if integers.iter().any(|integer| parsed == *integer) => json!({"type": "integer"}),
        _ if parsed == TypeId::of::<Ttl>() => json!({"type": "number"}),
        _ if parsed == TypeId::of::<Intent>() => json!({"type": "string", "enum": Intent::WORDS}),
        _ if words.is_empty() => json!({"type": "string"}),
        _ => json!({"type": "string", "enum": words.iter().map(|word| word.get_name()).collect::<Vec<_>>()}),
    }
}

/// The subcommand of `program` with these `words`.
pub(super) fn find<'a>(program: &'a clap::Command, words: &[String]) -> Result<&'a clap::Command> {
    words.iter().try_fold(program, |command, word| {
        let known = || command.get_subcommands().map(clap::Command::get_name).collect::<Vec<_>>().join(", ");
        command.find_subcommand(word).ok_or_else(|| refusal(format!("`{word}` is not one of {}", known())))
    })
}

/// Has `program` parse `arguments` for the command with these `words`, and `understand` what it matched.
pub(super) fn parse<T>(
    program: &clap::Command,
    mut words: Vec<String>,
    mut arguments: JsonObject,
    understand: impl FnOnce(&ArgMatches) -> Result<T, clap::Error>,
) -> Result<T> {
    // A command that has subcommands of its own, as `add KIND` does, takes the choice as one more argument.
    let choice = find(program, &words)?.get_subcommand_value_name().map(str::to_lowercase);
    words.extend(choice.and_then(|name| arguments.remove(&name)).as_ref().map(text));
    let command = find(program, &words)?;
    let line = [program.get_name().into()].into_iter().chain(words).chain(flags(command, &arguments)?);
    let matches = program.clone().try_get_matches_from(line);
    matches.and_then(|matches| understand(&matches)).map_err(|error| explain(command, &error))
}

/// Arguments become flags, whose length nothing else bounds.
pub(super) fn require_within_limits(arguments: &JsonObject) -> Result<()> {
    let json = serde_json::to_string(arguments).map_err(Error::internal)?;
    let fault = JsonBounds::ARGUMENT.first_fault(&json);
    fault.map_or(Ok(()), |(_, fault)| Err(refusal(format!("the arguments: {fault}"))))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn name_of(arg: &Arg) -> String {
    arg.get_long().map_or_else(|| arg.get_id().to_string(), |long| long.replace('-', "_"))
}

pub(super) fn offered(command: &clap::Command) -> impl Iterator<Item = &Arg> {
    // What follows `--` is a command to run, which no tool call may name.
    let arguments =
        command.get_arguments().filter(|arg| !arg.is_last_set() && !NOT_FOR_TOOLS.contains(&name_of(arg).as_str()));
    // A record of research may have to quote a phone number. No agent has to store a token.
    let is_of_the_journey = command.get_display_name().is_some_and(|name| name.starts_with("project-state-journey"));
    arguments.filter(move |arg| is_of_the_journey || arg.get_id() != "allow_sensitive")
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
            (Some(long), ..)
                if values.is_empty() && arg.get_num_args().is_some_and(|range| range.min_values() == 0) =>
            {
                flags.push(format!("--{long}="));
            }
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
