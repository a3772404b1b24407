//! The first page of `--help`, with the commands grouped by what they are for. clap has only one list.

use clap::CommandFactory;

use super::Cli;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Take work and hand it over", &["claim", "state", "checkpoint", "recall", "task"]),
    ("Ask about the project", &["query", "standup", "current", "report", "graph", "diff"]),
    ("Set up", &["init", "doctor", "mcp", "session-start", "after-edit", "completions", "man"]),
    ("Keep the design record, and try alternatives", &["journey", "fork", "branch", "compare", "restore"]),
    ("Publish and check the graph", &["reconcile", "promote", "gate", "watch", "verify", "log"]),
    ("Back up or move the store", &["export", "import", "store"]),
    ("Help", &["help"]),
];

/// The help that the arguments ask for. Only then is the list of commands worth building.
pub(crate) fn grouped_help() -> Option<clap::Error> {
    let commands = Cli::built();
    let styles = commands.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut list = String::new();
    for (purpose, names) in GROUPS {
        list += &format!("{heading}{purpose}:{heading:#}\n");
        for command in names.iter().filter_map(|name| commands.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            list += &format!("  {literal}{:<13}{literal:#}  {about}\n", command.get_name());
        }
        list.push('\n');
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    Cli::command().help_template(template).try_get_matches().err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let commands = Cli::built();
        let mut known = Vec::from_iter(commands.get_subcommands().map(clap::Command::get_name));
        let mut grouped = GROUPS.map(|(_, names)| names).concat();
        known.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, known);
    }
}
