//! The table of clients: what each needs, and how to tell that a project uses it.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use crate::hooks::{AFTER_EDIT, SESSION_START};
use crate::instructions::{GeminiContext, OpenCodeInstructions, Skill};
use crate::json_file::Syntax;
use crate::part::{self, NAME, Part, Presence};
use crate::server::{ARGUMENTS, JsonServer, OUR_VARIABLES, TomlServer, store_variables};

/// A program that runs coding agents.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Client(usize);

struct Row {
    name: &'static str,
    /// Files and folders that show it to be in use.
    signs: &'static [&'static str],
    /// Those that name us, and so show that the client was set up.
    parts: &'static [&'static dyn Part],
    /// A setting that the user may just as well have made.
    setting: Option<&'static dyn Part>,
    /// What only the user can do.
    last_step: Option<&'static str>,
}

const MCP_JSON: JsonServer = JsonServer {
    path: ".mcp.json",
    other_path: None,
    syntax: Syntax::Strict,
    key: "mcpServers",
    inner_key: None,
    // A teammate's earlier release is started by this file too. It would refuse `--replies`, but ignores the variable.
    entry: || json!({"type": "stdio", "command": NAME, "args": ["mcp"], "env": {"PROJECT_STATE_REPLIES": "text"}}),
    earlier_entries: &[|| json!({"type": "stdio", "command": NAME, "args": ["mcp"]})],
};
const COMMENTED_JSON: JsonServer = JsonServer { syntax: Syntax::WithComments, earlier_entries: &[], ..MCP_JSON };

static TABLE: [Row; 6] = [
    Row {
        name: "claude",
        signs: &[".claude", "CLAUDE.md"],
        parts: &[&MCP_JSON, &SESSION_START, &AFTER_EDIT, &Skill],
        setting: None,
        last_step: None,
    },
    Row {
        name: "codex",
        signs: &[".codex"],
        parts: &[&TomlServer { path: ".codex/config.toml" }],
        setting: None,
        last_step: Some("Codex reads .codex/config.toml only once you trust the project"),
    },
    Row {
        name: "gemini",
        signs: &[".gemini", "GEMINI.md"],
        parts: &[&JsonServer {
            path: GeminiContext::PATH,
            entry: || {
                let variables = passed_on(&store_variables(), |name| format!("${name}"));
                json!({"command": NAME, "args": (arguments(&[], &[])), "env": variables})
            },
            ..COMMENTED_JSON
        }],
        setting: Some(&GeminiContext),
        last_step: Some("Gemini CLI starts the server only once you trust the folder"),
    },
    Row {
        name: "cursor",
        signs: &[".cursor", ".cursorrules"],
        parts: &[&JsonServer {
            path: ".cursor/mcp.json",
            entry: || {
                // Cursor may start a server in the home folder.
                let arguments = arguments(&[], &["--project-root", "${workspaceFolder}"]);
                let variables = passed_on(OUR_VARIABLES, |name| format!("${{env:{name}}}"));
                json!({"type": "stdio", "command": NAME, "args": arguments, "env": variables})
            },
            ..COMMENTED_JSON
        }],
        setting: None,
        last_step: None,
    },
    Row {
        name: "vscode",
        signs: &[".vscode"],
        parts: &[&JsonServer {
            path: ".vscode/mcp.json",
            key: "servers",
            entry: || json!({"type": "stdio", "command": NAME, "args": (arguments(&[], &[])), "cwd": "${workspaceFolder}"}),
            ..COMMENTED_JSON
        }],
        setting: None,
        last_step: None,
    },
    Row {
        name: "opencode",
        signs: &[".opencode", "opencode.json", "opencode.jsonc"],
        parts: &[&JsonServer {
            path: OpenCodeInstructions::PATHS[0],
            other_path: Some(OpenCodeInstructions::PATHS[1]),
            key: "mcp",
            inner_key: Some("servers"),
            entry: || json!({"type": "local", "command": (arguments(&[NAME], &[]))}),
            ..COMMENTED_JSON
        }],
        setting: Some(&OpenCodeInstructions),
        last_step: None,
    },
];

/// The server's arguments, between two lists of other words.
fn arguments(before: &[&str], after: &[&str]) -> CstInputValue {
    [before, &ARGUMENTS, after].concat().into()
}

/// Each variable, with the client's own way to ask for its value. No value is ever written into a file.
fn passed_on(names: &[&str], reference: fn(&str) -> String) -> CstInputValue {
    CstInputValue::Object(names.iter().map(|&name| (name.into(), reference(name).into())).collect())
}

impl Client {
    /// The one that `init` sets up unless it is told otherwise.
    pub(crate) const DEFAULT: Self = Self(0);

    /// Every client that `init` knows.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.len()).map(Self)
    }

    /// What `--client` calls it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    fn row(self) -> &'static Row {
        &TABLE[self.0]
    }

    /// Where two clients' files are one, it gets the first client's entry, which the others can use too.
    pub(crate) fn parts(self, root: &Path) -> impl Iterator<Item = &'static dyn Part> {
        self.row().parts.iter().map(move |&own| {
            let has_its_place = |other: &&dyn Part| {
                own.slot().is_some()
                    && other.slot() == own.slot()
                    && part::is_same_file(root, other.path(root), own.path(root))
            };
            TABLE.iter().flat_map(|row| row.parts).copied().find(has_its_place).unwrap_or(own)
        })
    }

    pub(crate) fn setting(self) -> Option<&'static dyn Part> {
        self.row().setting
    }

    pub(crate) fn last_step(self) -> Option<&'static str> {
        self.row().last_step
    }

    pub(crate) fn has_files_in(self, root: &Path) -> bool {
        self.row().signs.iter().any(|sign| root.join(sign).exists())
    }

    /// Whether `init` or the user has set it up.
    pub(crate) fn is_set_up_in(self, root: &Path) -> bool {
        self.has_a_part(root, |presence| presence != Presence::Missing)
    }

    /// Whether any of its files has a part just as `init` wrote it.
    pub(crate) fn is_set_up_by_init(self, root: &Path) -> bool {
        self.has_a_part(root, |presence| matches!(presence, Presence::Current | Presence::Outdated))
    }

    /// A file that does not parse counts if it names us.
    fn has_a_part(self, root: &Path, counts: fn(Presence) -> bool) -> bool {
        self.parts(root).any(|part| match part::presence(part, root, &mut Vec::new()) {
            Ok(presence) => counts(presence),
            Err(_) => part::read(root, part.path(root)).ok().flatten().is_some_and(|text| text.contains(NAME)),
        })
    }
}

/// Whether the file at `path` is a link, or has another name that some client reads.
pub(crate) fn is_linked(root: &Path, path: &str) -> bool {
    let mut names =
        TABLE.iter().flat_map(|row| row.parts.iter().map(|part| part.path(root)).chain(row.signs.iter().copied()));
    root.join(path).is_symlink() || names.any(|name| name != path && part::is_same_file(root, name, path))
}

/// The command that sets up `clients`.
pub(crate) fn init_command(clients: &[Client]) -> String {
    let flags = clients.iter().filter(|_| clients != [Client::DEFAULT]).map(|it| format!(" --client {}", it.name()));
    format!("`{NAME} init{}`", String::from_iter(flags))
}
