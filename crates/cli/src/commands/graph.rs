//! `graph`

use clap::{Args, ValueEnum};
use project_state_base::{Code, Error, Result};
use project_state_projector::picture::Picture;

use crate::command::{Program, Table};
use crate::format::Format;
use crate::launch::Launch;
use crate::text::diagram;

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Diagram {
    Mermaid,
    Dot,
}

/// Print the graph in Mermaid or DOT
#[derive(Debug, Args)]
#[command(after_help = "Example: project-state graph --format dot --uri fares | dot -Tsvg > fares.svg")]
pub(crate) struct Graph {
    /// The language to write
    #[arg(long = "format", value_name = "FORMAT", default_value = "mermaid")]
    language: Diagram,
    /// Only this entity and its neighbours
    #[arg(long)]
    uri: Option<String>,
    /// How many edges to walk from it
    #[arg(long, value_name = "N", default_value_t = 2, requires = "uri")]
    depth: u32,
}

impl Program for Graph {
    fn run(&self, launch: &Launch, _: Option<Format>, _: Table) -> Result<()> {
        let no_ledgers =
            || Error::new(Code::LedgerMissing, "the project has no ledgers", "run `project-state init --starter`");
        let around = self.uri.as_deref().map(|uri| (uri, self.depth));
        let picture =
            launch.run(&launch.open()?, |context| Picture::of(&context.view()?.ok_or_else(no_ledgers)?, around))?;
        let drawn = match self.language {
            Diagram::Mermaid => diagram::mermaid(&picture),
            Diagram::Dot => diagram::dot(&picture),
        };
        launch.console.print(drawn).map(drop)
    }
}
