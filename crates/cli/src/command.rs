//! What a command is, and the row that makes it known to the command line, the MCP server and the schemas.

use clap::{ArgMatches, Args};
use project_state_base::{Error, Result, canonical};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::console::Exit;
use crate::context::Context;
use crate::format::Format;
use crate::launch::Launch;

/// A command with one reply. Its fields are its arguments, for a tool too, and its doc comment is its help.
pub(crate) trait Command: Args + 'static {
    type Reply: Serialize + JsonSchema;
    const FORMATS: &[Format] = Format::USUAL;

    fn run(&self, context: &Context<'_>, format: Format) -> Result<Self::Reply>;

    /// The reply for people, without a final newline.
    fn text(&self, reply: &Self::Reply) -> String;

    /// The same for an agent that has called a tool.
    fn text_for_tool(&self, reply: &Self::Reply) -> String {
        self.text(reply)
    }

    /// The format when no flag asks for one.
    fn default_format(&self) -> Format {
        Format::Text
    }

    /// Refuses what parses, but is wrong as a whole.
    fn check(&self, _asked: Option<Format>) -> Result<(), clap::Error> {
        Ok(())
    }

    /// Whether the command fails although it has a reply, and with which errors if the reply does not say it all.
    fn failure(_reply: &Self::Reply) -> Option<Vec<Error>> {
        None
    }

    /// Takes from a tool's `arguments` what the command line would get as JSON on standard input.
    fn take_json(_op: &str, _arguments: &mut Map<String, Value>) -> Option<Value> {
        None
    }
}

/// A command that prints a stream or a document, or serves a client. It has the terminal to itself.
pub(crate) trait Program: Args + 'static {
    const FORMATS: &[Format] = &[];
    /// Whether it runs until it is stopped.
    const IS_SERVER: bool = false;

    fn run(&self, launch: &Launch, asked: Option<Format>, table: Table) -> Result<()>;
}

pub(crate) type Table = &'static [Row];

/// One command, or a group of them.
pub(crate) struct Row {
    /// Its words, such as `claim next`.
    pub(crate) path: &'static str,
    pub(crate) definition: Definition,
    pub(crate) formats: &'static [Format],
    pub(crate) is_server: bool,
    /// Where the help lists it, if it has one word.
    pub(crate) topic: Option<Topic>,
    pub(crate) ops: &'static [Op],
    pub(crate) take_json: fn(&str, &mut Map<String, Value>) -> Option<Value>,
    #[cfg(test)]
    pub(crate) schema: Option<fn(&mut schemars::SchemaGenerator) -> schemars::Schema>,
}

pub(crate) enum Definition {
    Group { about: &'static str, example: &'static str },
    Typed { arguments: fn(clap::Command) -> clap::Command, parse: fn(&ArgMatches) -> Result<Action, clap::Error> },
}

/// A heading in the help.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Topic {
    Daily,
    Looking,
    SettingUp,
    Design,
    Publishing,
    Store,
}

/// How an MCP tool, by its name, reaches a command.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    /// The tool is the command.
    Whole(&'static str),
    /// The command is this op of the tool.
    Named(&'static str, &'static str),
    /// Each of these subcommands is an op.
    Subcommands(&'static str, &'static [&'static str]),
}

/// A command with its arguments.
pub(crate) enum Action {
    Reply(Box<dyn Replying>),
    Program(Box<RunProgram>),
}

type RunProgram = dyn Fn(&Launch, Option<Format>, Table) -> Result<()>;

/// A [`Command`] of any type.
pub(crate) trait Replying {
    fn default_format(&self) -> Format;
    fn reply(&self, context: &Context<'_>, format: Format) -> Result<Rendered>;
}

pub(crate) struct Rendered {
    pub(crate) output: String,
    /// See [`Command::failure`].
    pub(crate) failure: Option<Vec<Error>>,
}

impl<C: Command> Replying for C {
    fn default_format(&self) -> Format {
        Command::default_format(self)
    }

    fn reply(&self, context: &Context<'_>, format: Format) -> Result<Rendered> {
        let reply = self.run(context, format)?;
        let output = match format {
            Format::Json => canonical::to_string(&reply)?,
            _ if context.is_tool() => self.text_for_tool(&reply),
            _ => self.text(&reply),
        };
        Ok(Rendered { output, failure: C::failure(&reply) })
    }
}

impl Action {
    /// Runs it for the command line.
    pub(crate) fn run(&self, launch: &Launch, asked: Option<Format>, table: Table) -> Result<Exit> {
        let command = match self {
            Self::Program(run) => return run(launch, asked, table).map(|()| Exit::Success),
            Self::Reply(command) => command,
        };
        let (console, format) = (launch.console, asked.unwrap_or(command.default_format()));
        let Rendered { output, failure } = launch.run(&launch.open()?, |context| command.reply(context, format))?;
        if !output.is_empty() || failure.is_none() {
            console.print_as(format, output)?;
        }
        Ok(failure.map_or(Exit::Success, |errors| console.fail_each(&errors)))
    }
}

impl Row {
    pub(crate) const fn command<C: Command>(path: &'static str) -> Self {
        let parse = |matches: &ArgMatches| {
            let command = C::from_arg_matches(matches)?;
            command.check(Format::asked_in(matches)).map(|()| Action::Reply(Box::new(command)))
        };
        Self {
            take_json: C::take_json,
            #[cfg(test)]
            schema: Some(schemars::SchemaGenerator::subschema_for::<C::Reply>),
            ..Self::new(path, Definition::Typed { arguments: C::augment_args, parse }, C::FORMATS)
        }
    }

    pub(crate) const fn program<P: Program>(path: &'static str) -> Self {
        let parse = |matches: &ArgMatches| {
            let program = P::from_arg_matches(matches)?;
            Ok(Action::Program(Box::new(move |launch, asked, table| program.run(launch, asked, table))))
        };
        Self {
            is_server: P::IS_SERVER,
            ..Self::new(path, Definition::Typed { arguments: P::augment_args, parse }, P::FORMATS)
        }
    }

    pub(crate) const fn group(path: &'static str, about: &'static str, example: &'static str) -> Self {
        Self::new(path, Definition::Group { about, example }, Format::USUAL)
    }

    const fn new(path: &'static str, definition: Definition, formats: &'static [Format]) -> Self {
        Self {
            path,
            definition,
            formats,
            is_server: false,
            topic: None,
            ops: &[],
            take_json: |_, _| None,
            #[cfg(test)]
            schema: None,
        }
    }

    pub(crate) const fn under(self, topic: Topic) -> Self {
        Self { topic: Some(topic), ..self }
    }

    pub(crate) const fn ops(self, ops: &'static [Op]) -> Self {
        Self { ops, ..self }
    }

    /// Its first word, which names its trace and its schema.
    pub(crate) fn name(&self) -> &'static str {
        self.path.split(' ').next().unwrap_or_default()
    }
}
