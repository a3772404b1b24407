//! Holds `docs/reference.md` to the commands, settings and codes. `UPDATE_SCHEMAS=1` writes it again.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::path::Path;
use std::{env, fs};

use clap::{Arg, Command};
use project_state_base::Code;
use project_state_workspace::settings::Written;
use schemars::schema_for;
use serde_json::Value;

use crate::command_line;
use crate::table::COMMANDS;

const OPENING: &str = "# Reference

Every command, flag, setting and code. This page is generated from the program, and `project-state COMMAND --help` says the
same. [Conventions](commands.md#conventions) has the exit codes and the formats of replies.";

fn table(header: [&str; 2], rows: impl IntoIterator<Item = [String; 2]>) -> Option<String> {
    let cell = |text: String| Vec::from_iter(text.split_whitespace()).join(" ").replace('|', "\\|");
    let rows = String::from_iter(rows.into_iter().map(|row| format!("\n| {} |", row.map(cell).join(" | "))));
    (!rows.is_empty()).then(|| format!("| {} |\n|---|---|{rows}", header.join(" | ")))
}

fn row(arg: &Arg) -> [String; 2] {
    let takes_values = arg.get_action().takes_values();
    let list = |label: &str, items: Vec<String>| {
        if items.is_empty() || !takes_values { String::new() } else { format!(" [{label}: {}]", items.join(", ")) }
    };
    let choices = arg.get_possible_values().iter().map(|value| value.get_name().to_owned()).collect();
    let defaults = arg.get_default_values().iter().map(|value| value.to_string_lossy().into_owned()).collect();
    let name = format!("{}{}", if arg.is_last_set() { "-- " } else { "" }, arg.to_string().replace(['<', '>'], ""));
    let help = arg.get_help().unwrap_or_default();
    [format!("`{name}`"), format!("{help}{}{}", list("one of", choices), list("default", defaults))]
}

/// Without those that it has from `parent`, or that every command with a reply has.
fn arguments(command: &Command, parent: Option<&Command>) -> Option<String> {
    let is_inherited =
        |arg: &Arg| parent.is_some_and(|it| it.get_arguments().any(|it| it.is_global_set() && it == arg));
    let is_own = |arg: &&Arg| !is_inherited(arg) && !["help", "json", "format"].contains(&arg.get_id().as_str());
    table(["Argument", "Meaning"], command.get_arguments().filter(is_own).map(row))
}

/// A third word, such as a kind of record, is only listed.
fn sections(command: &Command, parent: &Command, words: &[&str]) -> Vec<String> {
    let words = [words, &[command.get_name()]].concat();
    let heading = format!("{} `{}`", "#".repeat(2 + words.len()), words.join(" "));
    let about = command.get_about().unwrap_or_default().to_string();
    let mut parts = Vec::from_iter([heading, about].into_iter().chain(arguments(command, Some(parent))));
    if words.len() == 1 {
        parts.extend(command.get_subcommands().flat_map(|below| sections(below, command, &words)));
    } else if command.has_subcommands() {
        let names = Vec::from_iter(command.get_subcommands().map(|below| format!("`{}`", below.get_name())));
        parts.push(format!("Each of these has flags of its own, which `--help` lists: {}.", names.join(", ")));
    }
    parts
}

fn described(name: &str, schema: &Value) -> [String; 2] {
    [format!("`{name}`"), schema["description"].as_str().unwrap().trim_end_matches('.').into()]
}

fn page() -> String {
    let mut program = command_line::definition(COMMANDS).disable_help_subcommand(true);
    program.build();
    let names = program.get_subcommands().map(|command| format!("[{0}](#{0})", command.get_name()));
    let mut parts =
        vec![OPENING.into(), Vec::from_iter(names).join(" · ") + " · [settings](#settings) · [codes](#codes)"];
    parts.extend(
        ["## Commands".into(), "Every command takes these:".into()].into_iter().chain(arguments(&program, None)),
    );
    parts.extend(program.get_subcommands().flat_map(|command| sections(command, &program, &[])));

    let settings = schema_for!(Written).to_value();
    let keys = settings["properties"].as_object().unwrap().iter().map(|(key, schema)| described(key, schema));
    parts.push("## Settings".into());
    parts.push(
        "They are in `.project-state.yaml` in the project's root. A flag outranks a variable, and a variable the file."
            .into(),
    );
    parts.extend(table(["Key", "Meaning"], keys));

    let codes = schema_for!(Code).to_value();
    let mut codes = Vec::from_iter(
        codes["oneOf"].as_array().unwrap().iter().map(|it| described(it["const"].as_str().unwrap(), it)),
    );
    codes.sort();
    parts.push("## Codes".into());
    parts.push("Each error and warning has one. Programs can rely on them, and not on the messages.".into());
    parts.extend(table(["Code", "Meaning"], codes));
    parts.join("\n\n") + "\n"
}

#[test]
fn the_reference_is_current() {
    let (path, expected) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference.md"), page());
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(&path, &expected).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == expected, "run the tests once with UPDATE_SCHEMAS=1");
}
