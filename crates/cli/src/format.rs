//! The forms in which a reply can be printed, and the flags that choose one.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueEnum};

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Json,
    Text,
    /// The outputs of a GitHub Actions step
    Github,
}

impl Format {
    pub(crate) const USUAL: &[Self] = &[Self::Json, Self::Text];
    /// The ids of [`Self::flags`].
    pub(crate) const FLAGS: [&str; 2] = ["json", "format"];

    pub(crate) fn parser(offered: &[Self]) -> impl TypedValueParser<Value = Self> + use<> {
        let names = offered.iter().filter_map(Self::to_possible_value).map(|value| value.get_name().to_owned());
        PossibleValuesParser::new(names).try_map(|name| Self::from_str(&name, true))
    }

    /// `--json` and `--format`, which also hold for any subcommands.
    pub(crate) fn flags(offered: &[Self]) -> [Arg; 2] {
        let [json, format] = Self::FLAGS.map(|name| Arg::new(name).long(name).global(true).display_order(99));
        let help = if offered.contains(&Self::Github) {
            "How to print the reply; `github` is only for `query affected`"
        } else {
            "How to print the reply"
        };
        [
            json.action(ArgAction::SetTrue).help("Print canonical JSON; short for --format json"),
            format.value_name("FORMAT").value_parser(Self::parser(offered)).help(help),
        ]
    }

    /// The one that those flags ask for.
    pub(crate) fn asked_in(matches: &ArgMatches) -> Option<Self> {
        let [json, format] = Self::FLAGS;
        let is_json = matches!(matches.try_get_one(json), Ok(Some(true)));
        is_json.then_some(Self::Json).or(matches.try_get_one(format).ok().flatten().copied())
    }
}

/// Flattened into a subcommand that prints only JSON, it refuses the other formats that its group offers.
#[derive(Debug)]
pub(crate) struct JsonOnly;

impl FromArgMatches for JsonOnly {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        match Format::asked_in(matches) {
            None | Some(Format::Json) => Ok(Self),
            Some(_) => Err(clap::Error::raw(ErrorKind::ValueValidation, "this command has only '--format json'\n")),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(drop)
    }
}

impl Args for JsonOnly {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}
