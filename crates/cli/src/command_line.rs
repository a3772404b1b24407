//! The command line and its help, made from the table of commands.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, FromArgMatches};

use crate::command::{Action, Definition, Row, Table, Topic};
use crate::format::Format;
use crate::globals::Globals;

const ABOUT: &str = "Works a repository's plan off with several coding agents; only tested work reaches the trunk";
const EXAMPLE: &str = "Example: project-state run --agents 4 --client claude";
const EXIT_CODES: &str = "Exit codes: 0 success, 1 refusal or failure, 2 wrong arguments, 75 busy (try again).";
const THE_REST: &str =
    "`project-state --help` lists the other commands, and `project-state COMMAND --help` explains one.";
/// clap has only one list of commands.
const HEADINGS: [(Topic, &str); 6] = [
    (Topic::Daily, "Every day"),
    (Topic::Looking, "Other views of the project"),
    (Topic::SettingUp, "For agents' clients and shells"),
    (Topic::Design, "Keep the design record, and try alternatives"),
    (Topic::Publishing, "Publish and check the graph"),
    (Topic::Store, "Back up or move the store"),
];

/// A command line that has been understood.
pub(crate) struct Invocation {
    pub(crate) row: &'static Row,
    pub(crate) globals: Globals,
    pub(crate) format: Option<Format>,
    pub(crate) action: Action,
}

impl Invocation {
    /// That of this process.
    pub(crate) fn from_arguments(table: Table) -> Result<Self, clap::Error> {
        match definition(table).try_get_matches() {
            Ok(matches) => Self::of(&matches, table),
            // Only the help needs every command to be built.
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
                ) =>
            {
                Err(with_topics(table).try_get_matches().err().unwrap_or(error))
            }
            Err(error) => Err(error),
        }
    }

    pub(crate) fn of(matches: &ArgMatches, table: Table) -> Result<Self, clap::Error> {
        let (mut found, mut path, mut own) = (None, Vec::new(), matches);
        while let Some((word, below)) = own.subcommand() {
            path.push(word);
            let Some(row) = table.iter().find(|row| row.path.split(' ').eq(path.iter().copied())) else { break };
            (found, own) = (Some(row), below);
        }
        let Some(row @ Row { definition: Definition::Typed { parse, .. }, .. }) = found else {
            return Err(clap::Error::new(ErrorKind::MissingSubcommand));
        };
        Ok(Self {
            row,
            globals: Globals::from_arg_matches(matches)?,
            format: Format::asked_in(own),
            action: parse(own)?,
        })
    }
}

/// A command's own arguments are added only when it is the one that runs.
pub(crate) fn definition(table: Table) -> clap::Command {
    let program = Globals::augment_args(clap::Command::new("project-state")).version(env!("CARGO_PKG_VERSION"));
    let commands = table.iter().filter(|row| row.path == row.name()).map(|row| {
        let command = subcommand(row, row.path);
        let flags = (!row.formats.is_empty()).then(|| Format::flags(row.formats));
        let below = table
            .iter()
            .filter_map(|other| Some(subcommand(other, other.path.strip_prefix(row.path)?.strip_prefix(' ')?)));
        command.args(flags.into_iter().flatten()).subcommands(below)
    });
    let program = program.about(ABOUT).after_help(format!("{EXAMPLE}\n\n{EXIT_CODES}"));
    program.subcommands(commands).subcommand_required(true).arg_required_else_help(true)
}

/// The definition, with every command's arguments.
pub(crate) fn built(table: Table) -> clap::Command {
    let mut program = definition(table);
    program.build();
    program
}

fn subcommand(row: &Row, name: &'static str) -> clap::Command {
    let command = clap::Command::new(name);
    match row.definition {
        Definition::Typed { arguments, .. } => command.defer(arguments),
        Definition::Group { about, example } => command
            .about(about)
            .after_help(format!("Example: project-state {example}"))
            .subcommand_required(true)
            .arg_required_else_help(true),
    }
}

/// `-h` lists the daily commands, and `--help` all of them.
fn with_topics(table: Table) -> clap::Command {
    let program = built(table);
    let (heading, literal) = (*program.get_styles().get_header(), *program.get_styles().get_literal());
    let list = |(topic, title): &(Topic, &str)| {
        let commands =
            table.iter().filter(|row| row.topic == Some(*topic)).filter_map(|row| program.find_subcommand(row.path));
        let line = |command: &clap::Command| {
            format!("\n  {literal}{:<13}{literal:#}  {}", command.get_name(), command.get_about().unwrap_or_default())
        };
        format!("{heading}{title}:{heading:#}{}", commands.map(line).collect::<String>())
    };
    let lists: Vec<String> = HEADINGS.iter().map(list).collect();
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{{before-help}}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    let mut with_lists = definition(table)
        .help_template(template)
        .before_help(lists[0].clone())
        .before_long_help(lists.join("\n\n"))
        .after_help(format!("{EXAMPLE}\n\n{THE_REST}"))
        .after_long_help(format!("{EXAMPLE}\n\n{EXIT_CODES}"));
    with_lists.build();
    with_lists
}
