//! The forms in which a reply can be printed, and the flags that choose one.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, ValueEnum};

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
        [
            json.action(ArgAction::SetTrue).help("Print canonical JSON; short for --format json"),
            format.value_name("FORMAT").value_parser(Self::parser(offered)).help("How to print the reply"),
        ]
    }

    /// The one that those flags ask for.
    pub(crate) fn asked_in(matches: &ArgMatches) -> Option<Self> {
        let [json, format] = Self::FLAGS;
        let is_json = matches!(matches.try_get_one(json), Ok(Some(true)));
        is_json.then_some(Self::Json).or(matches.try_get_one(format).ok().flatten().copied())
    }
}
