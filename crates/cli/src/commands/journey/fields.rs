//! The flags of `add` and `update`, which are made from the table of kinds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use project_state_base::Result;
use project_state_journey::{Draft, Field, FieldType, Kind};

use crate::context::Context;

/// Marks the arguments that are fields, among the global ones.
const FIELD: &str = "field:";

#[derive(Debug, Clone)]
pub(super) struct AddArgs {
    pub(super) kind: Kind,
    pub(super) given: FieldArgs,
    pub(super) wants_template: bool,
}

#[derive(Debug, Clone)]
pub(super) struct UpdateFields(pub(super) FieldArgs);

#[derive(Debug, Clone)]
pub(super) struct FieldArgs {
    file: Option<PathBuf>,
    flags: Vec<(String, String)>,
}

impl FieldArgs {
    fn from(matches: &ArgMatches) -> Self {
        let values = |id: &str| matches.get_many::<String>(id).into_iter().flatten().cloned().collect::<Vec<_>>();
        let named = matches.ids().filter_map(|id| Some((id.as_str().strip_prefix(FIELD)?, values(id.as_str()))));
        let named = named.flat_map(|(name, values)| values.into_iter().map(move |value| (name.to_owned(), value)));
        let others = matches.get_many::<(String, String)>("set").into_iter().flatten().cloned();
        Self { file: matches.get_one("file").cloned(), flags: named.chain(others).collect() }
    }

    /// Standard input is read only without flags, so that a caller that leaves it open is not kept waiting.
    pub(super) fn draft(self, context: &Context<'_>) -> Result<Draft> {
        let file = self.file.as_deref().or((self.flags.is_empty() || context.has_json()).then_some(Path::new("-")));
        Ok(Draft {
            fields: file.map(|file| context.json_object(file)).transpose()?.unwrap_or_default(),
            flags: self.flags,
        })
    }
}

fn with_sources(command: Command) -> Command {
    let pair = |text: &str| {
        text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())).ok_or("expected FIELD=VALUE")
    };
    let set = Arg::new("set").long("set").value_name("FIELD=VALUE").action(ArgAction::Append).value_parser(pair);
    let file = Arg::new("file").long("file").value_name("FILE").value_parser(value_parser!(PathBuf));
    command.args([
        set.help("Any field by its name in JSON").display_order(90),
        file.help("The fields as a JSON object, or - for standard input [default without flags: -]").display_order(91),
    ])
}

/// `evidence_ids` is given one `--evidence-id` at a time.
fn flag_name(field: &Field) -> &str {
    let is_plural = field.is_list && ["_ids", "_refs"].iter().any(|ending| field.name.ends_with(ending));
    if is_plural { field.name.trim_end_matches('s') } else { &field.name }
}

fn flag(field: &Field) -> Arg {
    let name = flag_name(field);
    let value_name = match field.holds {
        _ if name.ends_with("id") => "ID",
        _ if !field.words.is_empty() => "WORD",
        FieldType::Integer | FieldType::Number => "NUMBER",
        FieldType::Boolean => "true|false",
        FieldType::Object | FieldType::Array => "JSON",
        FieldType::String | FieldType::Null => "TEXT",
    };
    let arg = Arg::new(format!("{FIELD}{name}")).long(name.replace('_', "-")).value_name(value_name);
    let arg = arg.allow_negative_numbers(true).action(if field.is_list { ArgAction::Append } else { ArgAction::Set });
    if field.holds == FieldType::Boolean { arg.num_args(0..=1).default_missing_value("true") } else { arg }
}

fn describe(kind: Kind, field: &Field) -> String {
    let remarks = [
        field.is_required.then(|| "required".into()),
        field.is_list.then(|| "repeat for more".into()),
        (!field.words.is_empty()).then(|| format!("one of {}", field.words.join(", "))),
        (!field.keys.is_empty()).then(|| format!("needs {}", field.keys.join(", "))),
        kind.default_of(&field.name).map(|default| format!("default: {default}")),
    ];
    remarks.into_iter().flatten().collect::<Vec<String>>().join("; ")
}

/// Runs only for the kind that is asked for, since its fields come from its schema.
fn with_fields(command: Command) -> Command {
    let Ok(kind) = command.get_name().parse::<Kind>() else { return command };
    let fields = kind.fields();
    let flags: Vec<Arg> = fields.iter().map(|field| flag(field).help(describe(kind, field))).collect();
    let template = Arg::new("template").long("template").action(ArgAction::SetTrue).display_order(92);
    let template = template.conflicts_with_all(flags.iter().map(Arg::get_id)).conflicts_with_all(["set", "file"]);
    let example = format!(
        "Save the output of --template as {kind}.json, replace each <placeholder>, and check the other values.\n\n\
         Example: project-state journey add {kind} < {kind}.json"
    );
    let template = template.help("Print an example as JSON, and store nothing");
    with_sources(command).args(flags).arg(template).after_help(example)
}

impl Args for AddArgs {
    fn augment_args(command: Command) -> Command {
        let subcommand = |kind: Kind| {
            let more = if kind.is_open() { "; takes any fields" } else { "" };
            let command =
                Command::new(kind.as_str()).about(format!("Add to {}{more}", kind.plural())).defer(with_fields);
            let others = [kind.plural().to_owned(), kind.as_str().replace('-', "_")].into_iter();
            command.aliases(others.filter(|name| name != kind.as_str()).collect::<std::collections::BTreeSet<_>>())
        };
        command.subcommands(Kind::addable().map(subcommand)).subcommand_required(true).subcommand_value_name("KIND")
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for AddArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let chosen = matches.subcommand().and_then(|(name, matches)| Some((name.parse().ok()?, matches)));
        let (kind, matches) = chosen.ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        Ok(Self { kind, given: FieldArgs::from(matches), wants_template: matches.get_flag("template") })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Args for UpdateFields {
    /// The kind is not known before the record is found, so every kind's fields are taken.
    fn augment_args(command: Command) -> Command {
        let mut flags = BTreeMap::<String, (Arg, Vec<&str>)>::new();
        for kind in Kind::addable() {
            for field in kind.fields().iter().filter(|field| field.name != "id") {
                let (_, kinds) = flags.entry(flag_name(field).into()).or_insert_with(|| (flag(field), Vec::new()));
                kinds.extend((field.is_adjustable || field.name.ends_with("evidence_ids")).then_some(kind.as_str()));
            }
        }
        let finish = |(arg, kinds): (Arg, Vec<&str>)| {
            arg.action(ArgAction::Append).hide(kinds.is_empty()).help(format!("Of: {}", kinds.join(", ")))
        };
        with_sources(command).args(flags.into_values().map(finish))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for UpdateFields {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(FieldArgs::from(matches)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
