//! Our MCP server's entry in a client's settings.

use std::path::Path;

use jsonc_parser::cst::{CstInputValue, CstObject};
use project_state_base::{Place, Result};

use crate::blocks;
use crate::json_file::{self, Syntax, holds, member, object, remove_if_empty};
use crate::part::{File, NAME, Part, Text, own_server_stays, unusable};

pub(crate) const ARGUMENTS: [&str; 3] = ["mcp", "--replies", "text"];

/// The variables that choose the store and the agent's name.
pub(crate) const OUR_VARIABLES: &[&str] = &["PROJECT_STATE_STORE", "PROJECT_STATE_PROJECT", "PROJECT_STATE_AGENT"];

/// All of libpq's that we read. Without one, a server could reach another database, or with less security.
const POSTGRES_VARIABLES: &[&str] = &[
    "PGAPPNAME",
    "PGCHANNELBINDING",
    "PGCONNECT_TIMEOUT",
    "PGDATABASE",
    "PGGSSENCMODE",
    "PGHOST",
    "PGHOSTADDR",
    "PGLOADBALANCEHOSTS",
    "PGMAXPROTOCOLVERSION",
    "PGMINPROTOCOLVERSION",
    "PGOPTIONS",
    "PGPASSWORD",
    "PGPORT",
    "PGREQUIREAUTH",
    "PGREQUIREPEER",
    "PGREQUIRESSL",
    "PGSERVICE",
    "PGSSLCERT",
    "PGSSLCERTMODE",
    "PGSSLCRL",
    "PGSSLCRLDIR",
    "PGSSLKEY",
    "PGSSLMAXPROTOCOLVERSION",
    "PGSSLMINPROTOCOLVERSION",
    "PGSSLMODE",
    "PGSSLNEGOTIATION",
    "PGSSLROOTCERT",
    "PGSSLSNI",
    "PGTARGETSESSIONATTRS",
    "PGUSER",
];

/// What a client must pass on if it hides its environment from a server.
/// An entry is known as ours by its whole value, so a change here adds to the `earlier_entries`.
pub(crate) fn store_variables() -> Vec<&'static str> {
    [OUR_VARIABLES, POSTGRES_VARIABLES].concat()
}

/// The entry in a JSON file.
pub(crate) struct JsonServer {
    pub(crate) path: &'static str,
    /// Another name that the client reads, which is edited instead if it is there.
    pub(crate) other_path: Option<&'static str>,
    pub(crate) syntax: Syntax,
    /// The object that lists the servers.
    pub(crate) key: &'static str,
    /// An object inside that one, which lists them instead if it is there.
    pub(crate) inner_key: Option<&'static str>,
    pub(crate) entry: fn() -> CstInputValue,
    /// What earlier releases wrote.
    pub(crate) earlier_entries: &'static [fn() -> CstInputValue],
}

impl JsonServer {
    fn servers_in(&self, outer: CstObject) -> CstObject {
        self.inner_key.and_then(|key| outer.object_value(key)).unwrap_or(outer)
    }
}

impl Part for JsonServer {
    fn path(&self, root: &Path) -> &'static str {
        self.other_path.filter(|other| root.join(other).exists()).unwrap_or(self.path)
    }

    fn slot(&self) -> Option<&'static str> {
        Some(self.key)
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, self.syntax, |root| {
            let (servers, entry) = (self.servers_in(object(root, self.key)?), (self.entry)());
            match member(&servers, NAME)? {
                None => drop(servers.append(NAME, entry)),
                Some(found) if holds(&found, &entry) => {}
                Some(found) if self.earlier_entries.iter().any(|it| holds(&found, &it())) => found.set_value(entry),
                Some(_) => remarks.push(own_server_stays(file.path)),
            }
            Ok(())
        })
    }

    fn without_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, self.syntax, |root| {
            let found = root.object_value(self.key).and_then(|outer| self.servers_in(outer).get(NAME));
            match found {
                Some(found) if self.earlier_entries.iter().chain([&self.entry]).any(|it| holds(&found, &it())) => {
                    found.remove();
                    remove_if_empty(root, self.key);
                }
                Some(_) => remarks.push(own_server_stays(file.path)),
                None => {}
            }
            Ok(())
        })
    }
}

/// The entry in Codex's TOML file. It is appended as lines, so the rest of the file stays as it is.
pub(crate) struct TomlServer {
    pub(crate) path: &'static str,
}

impl TomlServer {
    fn block() -> String {
        let variables = String::from_iter(store_variables().iter().map(|name| format!("  {name:?},\n")));
        format!("[mcp_servers.{NAME}]\ncommand = {NAME:?}\nargs = {ARGUMENTS:?}\nenv_vars = [\n{variables}]")
    }

    /// The server of our name in `text`.
    fn entry(&self, text: &str) -> Result<Option<toml::Value>> {
        let settings: toml::Table = text.parse().map_err(|cause: toml::de::Error| {
            let before = cause.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            unusable(self.path, format!("invalid TOML: {}", cause.message())).at(Place::after(self.path, before))
        })?;
        Ok(settings.get("mcp_servers").and_then(|servers| servers.get(NAME)).cloned())
    }
}

impl Part for TomlServer {
    fn path(&self, _: &Path) -> &'static str {
        self.path
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        let (text, block) = (file.text.unwrap_or_default(), Self::block());
        let ours = self.entry(&block)?;
        let found = self.entry(text)?;
        if found.is_some() {
            remarks.extend((found != ours).then(|| own_server_stays(file.path)));
            return Ok(Some(text.into()));
        }
        let merged = blocks::appended(text, &block);
        if self.entry(&merged) == Ok(ours) {
            Ok(Some(merged))
        } else {
            Err(unusable(file.path, "`mcp_servers` is not written as [mcp_servers.NAME] tables, so none can be added"))
        }
    }

    fn without_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        let text = file.text.unwrap_or_default();
        let block = Self::block().replace('\n', blocks::newline(text));
        match (self.entry(text)?, text.find(&block)) {
            (None, _) => {}
            (found, Some(start)) if found == self.entry(&block)? => {
                return Ok(blocks::removed(text, start..start + block.len()));
            }
            _ => remarks.push(own_server_stays(file.path)),
        }
        Ok(file.text.map(String::from))
    }
}
