//! The names of the commands and of their arguments, whatever `--help` says about them.

use std::collections::BTreeSet;

use crate::support::{Project, assert_transcript};

/// Every command takes the first four. The last two only choose the form of the reply.
const COMMON_FLAGS: [&str; 6] = ["--help", "--log-level", "--project-root", "--store", "--format", "--json"];

/// The top-level commands, from the completions, since the first page of `--help` has a layout of its own.
fn commands(project: &Project) -> BTreeSet<String> {
    let script = project.text("completions bash");
    let names = script.lines().filter_map(|line| line.trim().strip_prefix("project__state,")?.strip_suffix(')'));
    names.filter(|name| *name != "help").map(String::from).collect()
}

/// The name at the start of each entry under `heading`. A line that is indented further is help text.
fn entries<'a>(help: &'a str, heading: &str) -> Vec<&'a str> {
    let section = help.lines().skip_while(|line| *line != heading).skip(1);
    let section = section.take_while(|line| line.is_empty() || line.starts_with(' '));
    section.filter(|line| !line.starts_with("    ")).filter_map(|line| line.split_whitespace().next()).collect()
}

/// The long flags under any heading. The examples at the end follow a whole sentence instead.
fn long_flags(help: &str) -> BTreeSet<&str> {
    let is_introduction = |line: &str| line.ends_with(':') && !line.starts_with(' ') && line.split(' ').count() > 4;
    let lines = help.lines().take_while(|line| !is_introduction(line));
    let entries = lines.filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    entries.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--"))).collect()
}

/// A line for `command`, and for each command under it. Neither repeats the flags that it has `inherited`.
fn describe(project: &Project, command: &str, inherited: &BTreeSet<&str>) -> String {
    let help = project.text(&format!("{command} --help"));
    let flags = long_flags(&help);
    // Positional arguments stay in their order, which is part of their meaning.
    let arguments = entries(&help, "Arguments:").into_iter().chain(flags.difference(inherited).copied());
    let mut described = format!("{command}: {}", arguments.collect::<Vec<_>>().join(" ")).trim_end().to_owned() + "\n";
    let subcommands: BTreeSet<&str> = entries(&help, "Commands:").into_iter().filter(|name| *name != "help").collect();
    for name in subcommands {
        described += &describe(project, &format!("{command} {name}"), &(&flags | inherited));
    }
    described
}

#[test]
fn every_command_keeps_its_arguments() {
    let project = Project::empty();
    let described: String =
        commands(&project).iter().map(|command| describe(&project, command, &COMMON_FLAGS.into())).collect();
    assert_transcript("documented_flags", &project, &described);
}
