//! The arguments of `graph`.

use clap::{Args, ValueEnum};

#[derive(Debug, Args)]
pub(crate) struct GraphArgs {
    /// The language to write
    #[arg(long, default_value = "mermaid")]
    pub(crate) format: Diagram,
    /// Only this entity and its neighbours
    #[arg(long)]
    pub(crate) uri: Option<String>,
    /// How many edges to walk from it
    #[arg(long, value_name = "N", default_value_t = 2, requires = "uri")]
    pub(crate) depth: u32,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum Diagram {
    Mermaid,
    Dot,
}
