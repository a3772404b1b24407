//! `diff`

use std::num::ParseIntError;
use std::str::FromStr;

use clap::Args;
use project_state_base::Result;
use project_state_base::text::first_few;
use project_state_projector::diff::{Changes, Diff, Standing, TieBundle};
use project_state_projector::model::Uri;

use crate::command::Command;
use crate::context::Context;
use crate::format::Format;
use crate::text::{blocks, table};

/// Not a plain number, so that the `query` tool lists both as text: its `to` is also a URI.
#[derive(Debug, Clone, Copy)]
struct Generation(u64);

impl FromStr for Generation {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        text.parse().map(Self)
    }
}

/// What changed between two promoted generations
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state diff 3 5 --format text")]
pub(crate) struct ShowDiff {
    /// A generation [default: the one before the newest]
    from: Option<Generation>,
    /// Another [default: the newest]
    to: Option<Generation>,
}

impl Command for ShowDiff {
    type Reply = Diff;

    fn run(&self, context: &Context<'_>, _: Format) -> Result<Diff> {
        let [from, to] = [self.from, self.to].map(|given| given.map(|Generation(number)| number));
        context.wait(context.pipeline.diff(context.call, from, to))
    }

    fn text(&self, reply: &Diff) -> String {
        fn rows<T>(what: &str, changes: &Changes<T>, show: impl Fn(&T) -> String) -> Vec<[String; 2]> {
            let signed = changes.added.iter().map(|it| ('+', it)).chain(changes.removed.iter().map(|it| ('-', it)));
            signed.map(|(sign, it)| [format!("{sign} {what}"), show(it)]).collect()
        }
        let standing = |it: &Standing| match (it.status.with(it.modifier), &it.stage) {
            (status, Some(stage)) if *stage != status => format!("{status} [{stage}]"),
            (status, _) => status,
        };
        let bundle = |it: &TieBundle| {
            let [from, to] = [&it.from, &it.to].map(|ends| first_few(&Vec::from_iter(ends.iter().map(Uri::as_str))));
            let except = if it.except.is_empty() { String::new() } else { format!(", except {}", it.except.len()) };
            format!("each of {from} {} each of {to} ({}){except}", it.kind, it.group)
        };
        let statuses = reply.statuses.iter().map(|it| {
            let (from, to, title) = (standing(&it.from), standing(&it.to), it.title.as_deref().unwrap_or_default());
            ["~ status".into(), format!("{}: {from} → {to}  {title}", it.uri)]
        });
        let changes = [
            rows("entity", &reply.entities, Uri::to_string),
            reply.renamed.iter().map(|(old, new)| ["~ name".into(), format!("{old} → {new}")]).collect(),
            statuses.collect(),
            reply.edited.iter().map(|uri| ["~ node".into(), uri.to_string()]).collect(),
            rows("edge", &reply.edges, |it| format!("{} {} {}", it.from, it.kind, it.to)),
            reply.edge_bundles.as_ref().map(|bundles| rows("edges", bundles, bundle)).unwrap_or_default(),
            rows("cycle", &reply.cycles, |members| joined(members)),
            rows("orphan", &reply.orphans, Uri::to_string),
        ];
        let heading = format!("Generation {} → {}", reply.from.generation, reply.to.generation);
        blocks([heading, table(["CHANGE", "OF"], changes.concat(), "The graph is the same.")])
    }

    fn default_format(&self) -> Format {
        Format::Json
    }
}

fn joined(uris: &[Uri]) -> String {
    uris.iter().map(Uri::as_str).collect::<Vec<_>>().join(", ")
}
