//! How each client is given our MCP server and leave to run the tests. Variables are passed on by name, so a
//! database's address is on no command line and in no file.

use serde_json::{Map, Value, json};

use super::allowed::{OUR_COMMANDS, as_copilot_matches};
use crate::model::Cost;

/// Our server's name. An entry that `init` wrote has the same one, so it is replaced, not doubled.
const OUR_NAME: &str = "project-state";

pub(super) struct Needs<'a> {
    pub(super) server_program: &'a str,
    pub(super) root: &'a str,
    pub(super) server_variables: &'a [String],
    /// Single commands, with nothing in them that a rule would not take literally.
    pub(super) tests: &'a [String],
    /// Where [`Equipment::file`] will be.
    pub(super) file: &'a str,
    pub(super) budget: Option<Cost>,
}

#[derive(Default)]
pub(super) struct Equipment {
    pub(super) flags: Vec<String>,
    pub(super) variables: Vec<(String, String)>,
    pub(super) file: Option<Value>,
}

impl Needs<'_> {
    fn server_arguments(&self) -> [&str; 5] {
        ["mcp", "--replies", "text", "--project-root", self.root]
    }

    fn commands(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().map(String::as_str).chain(OUR_COMMANDS)
    }

    /// The server as Claude Code and Copilot take it.
    fn server_entry(&self) -> Value {
        let variables: Map<String, Value> =
            self.server_variables.iter().map(|name| (name.clone(), format!("${{{name}}}").into())).collect();
        json!({"type": "stdio", "command": self.server_program, "args": self.server_arguments(), "env": variables})
    }
}

pub(super) fn claude(needs: &Needs<'_>) -> Equipment {
    let mut flags = vec![format!("--mcp-config={}", needs.file), format!("--allowedTools=mcp__{OUR_NAME}")];
    flags.extend(needs.commands().map(|command| format!("--allowedTools=Bash({command} *)")));
    flags.extend(needs.budget.map(|budget| format!("--max-budget-usd={}", f64::from(budget))));
    Equipment { flags, file: Some(json!({"mcpServers": {OUR_NAME: needs.server_entry()}})), ..Equipment::default() }
}

/// Its sandbox allows any command. The server runs outside of it, which is how the store can be written.
pub(super) fn codex(needs: &Needs<'_>) -> Equipment {
    // These values read the same as JSON and as TOML.
    let settings = [
        ("command", json!(needs.server_program)),
        ("args", json!(needs.server_arguments())),
        ("env_vars", json!(needs.server_variables)),
        ("default_tools_approval_mode", json!("approve")),
        // Otherwise the first turn may begin before the server has listed its tools.
        ("required", json!(true)),
    ];
    let flags = settings.map(|(key, value)| format!("--config=mcp_servers.{OUR_NAME}.{key}={value}")).into();
    Equipment { flags, ..Equipment::default() }
}

/// It takes no server for one session: a settings file named by a variable must belong to root. So it has our server
/// only if the project's or the user's settings do, and else our commands.
pub(super) fn gemini(needs: &Needs<'_>) -> Equipment {
    // `--policy` is the newer way, but it replaces the user's own policies.
    let mut flags = vec![format!("--allowed-tools=mcp_{OUR_NAME}_*")];
    flags.extend(needs.commands().map(|command| format!("--allowed-tools=run_shell_command({command})")));
    // Trust for this session only. `--skip-trust` takes effect after the project's settings were passed over.
    Equipment { flags, variables: vec![("GEMINI_CLI_TRUST_WORKSPACE".into(), "true".into())], file: None }
}

/// By default it allows every command. What is set to ask is refused, unless the user passes `--auto`.
pub(super) fn opencode(needs: &Needs<'_>) -> Equipment {
    // The last rule that matches decides, and `*` sorts before any command.
    let mut shell: Map<String, Value> =
        needs.commands().map(|command| (format!("{command} *"), json!("allow"))).collect();
    shell.insert("*".into(), json!("ask"));
    let command: Vec<&str> = [needs.server_program].into_iter().chain(needs.server_arguments()).collect();
    let settings = json!({
        "mcp": {OUR_NAME: {"type": "local", "command": command, "enabled": true}},
        "permission": {"bash": shell, "webfetch": "ask", format!("{OUR_NAME}_*"): "allow"},
        // Otherwise the first refusal ends the attempt.
        "experimental": {"continue_loop_on_deny": true},
    });
    Equipment { variables: vec![("OPENCODE_CONFIG_CONTENT".into(), settings.to_string())], ..Equipment::default() }
}

pub(super) fn copilot(needs: &Needs<'_>) -> Equipment {
    let mut flags = vec![format!("--additional-mcp-config=@{}", needs.file), format!("--allow-tool={OUR_NAME}")];
    flags.extend(needs.tests.iter().map(|test| format!("--allow-tool=shell({})", as_copilot_matches(test))));
    let mut server = needs.server_entry();
    server["tools"] = json!(["*"]);
    Equipment { flags, file: Some(json!({"mcpServers": {OUR_NAME: server}})), ..Equipment::default() }
}

/// It reads servers and permissions only from the project's and the user's files.
pub(super) fn cursor(_: &Needs<'_>) -> Equipment {
    Equipment::default()
}
