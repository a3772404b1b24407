//! The arguments of `init`.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use project_state_setup::{Client, Init};

#[derive(Debug, Args)]
pub(crate) struct InitArgs {
    /// The client to set up; may be repeated [default: claude, or with --uninstall all]
    #[arg(long = "client", value_name = "NAME", ignore_case = true, value_delimiter = ',', value_parser = client())]
    pub(crate) clients: Vec<Client>,
    /// Show the change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Take out what `init` put in, and nothing else
    #[arg(long)]
    uninstall: bool,
    /// Also write a small contract map and ledger, if the project has none
    #[arg(long, conflicts_with = "uninstall")]
    starter: bool,
    /// One line of canonical JSON
    #[arg(long, display_order = 99)]
    pub(crate) json: bool,
}

impl InitArgs {
    pub(crate) fn message(&self) -> Init {
        Init { uninstall: self.uninstall, starter: self.starter, dry_run: self.dry_run }
    }
}

fn client() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::all().map(Client::name))
        .try_map(|name| Client::all().find(|client| client.name().eq_ignore_ascii_case(&name)).ok_or("no such client"))
}
