//! The table of clients that `run` knows. Each reads its prompt from standard input and prints lines of JSON.

use super::equipment::{self, Equipment, Needs};
use super::listener::{CostEvent, Dialect, FailureEvent};

/// How to run one client without a terminal.
#[derive(Debug)]
pub struct Preset {
    pub(super) name: &'static str,
    pub(super) program: &'static str,
    pub(super) how_to_install: &'static str,
    flags: &'static [&'static str],
    /// The flag that lets it edit its worktree, and little else.
    permission: Option<&'static str>,
    /// The user's flags that take the place of `permission`, since some clients refuse to be given both.
    permission_yields_to: &'static [&'static str],
    pub(super) equipment: fn(&Needs<'_>) -> Equipment,
    pub(super) dialect: Dialect,
}

impl Preset {
    pub(super) fn words(&self, equipment: Vec<String>, more_flags: &[String]) -> Vec<String> {
        let mut names = more_flags.iter().filter_map(|flag| flag.split('=').next());
        let permission = self.permission.filter(|_| !names.any(|name| self.permission_yields_to.contains(&name)));
        let fixed = [self.program].into_iter().chain(self.flags.iter().copied()).chain(permission);
        fixed.map(String::from).chain(equipment).chain(more_flags.iter().cloned()).collect()
    }
}

pub(super) const fn names() -> [&'static str; TABLE.len()] {
    let (mut names, mut row) = ([""; TABLE.len()], 0);
    while row < TABLE.len() {
        names[row] = TABLE[row].name;
        row += 1;
    }
    names
}

const NO_EVENTS: Dialect =
    Dialect { activity: &[], success: &[], failures: &[], cost: None, limit_ends: None, exit_codes: &[] };
const FAILURE: FailureEvent = FailureEvent { pattern: &[], message: &[], http_status: None, retry_seconds: None };

pub(super) const TABLE: &[Preset] = &[CLAUDE, CODEX, GEMINI, OPENCODE, COPILOT, CURSOR];

const CLAUDE: Preset = Preset {
    name: "claude",
    program: "claude",
    how_to_install: "install it with `npm install --global @anthropic-ai/claude-code`",
    flags: &["--print", "--output-format=stream-json", "--verbose"],
    permission: Some("--permission-mode=acceptEdits"),
    permission_yields_to: &["--permission-mode", "--dangerously-skip-permissions"],
    equipment: equipment::claude,
    dialect: Dialect {
        activity: &[(
            &[("/type", "assistant")],
            &[
                "/message/content/0/text",
                "/message/content/0/name",
                "/message/content/0/input/command",
                "/message/content/0/input/file_path",
                "/message/content/0/input/pattern",
            ],
        )],
        success: &[&[("/type", "result"), ("/is_error", "false")]],
        failures: &[
            FailureEvent {
                pattern: &[("/type", "result"), ("/is_error", "true")],
                message: &["/result", "/errors/0", "/subtype"],
                http_status: Some("/api_error_status"),
                ..FAILURE
            },
            FailureEvent {
                pattern: &[("/type", "system"), ("/subtype", "api_retry")],
                message: &["/error"],
                http_status: Some("/error_status"),
                ..FAILURE
            },
        ],
        cost: Some(CostEvent::SoFar(&[("/type", "result")], "/total_cost_usd")),
        limit_ends: Some((
            &[("/type", "rate_limit_event"), ("/rate_limit_info/status", "rejected")],
            "/rate_limit_info/resetsAt",
        )),
        ..NO_EVENTS
    },
};

const CODEX: Preset = Preset {
    name: "codex",
    program: "codex",
    how_to_install: "install it with `npm install --global @openai/codex`",
    flags: &["exec", "--json"],
    permission: Some("--sandbox=workspace-write"),
    permission_yields_to: &[
        "--sandbox",
        "-s",
        "--approve-for-me",
        "--dangerously-bypass-approvals-and-sandbox",
        "--yolo",
    ],
    equipment: equipment::codex,
    dialect: Dialect {
        activity: &[
            (&[("/type", "item.started")], &["/item/command", "/item/changes/0/path", "/item/server", "/item/tool"]),
            (&[("/type", "item.completed"), ("/item/type", "agent_message")], &["/item/text"]),
            (&[("/type", "item.completed"), ("/item/type", "reasoning")], &["/item/text"]),
        ],
        success: &[&[("/type", "turn.completed")]],
        failures: &[
            FailureEvent { pattern: &[("/type", "turn.failed")], message: &["/error/message"], ..FAILURE },
            FailureEvent { pattern: &[("/type", "error")], message: &["/message"], ..FAILURE },
        ],
        ..NO_EVENTS
    },
};

const GEMINI: Preset = Preset {
    name: "gemini",
    program: "gemini",
    how_to_install: "install it with `npm install --global @google/gemini-cli`",
    flags: &["--output-format=stream-json"],
    permission: Some("--approval-mode=auto_edit"),
    permission_yields_to: &["--approval-mode", "--yolo", "-y"],
    equipment: equipment::gemini,
    dialect: Dialect {
        activity: &[
            (&[("/type", "tool_use")], &["/tool_name", "/parameters/command", "/parameters/file_path"]),
            (&[("/type", "message"), ("/role", "assistant")], &["/content"]),
        ],
        success: &[&[("/type", "result"), ("/status", "success")]],
        failures: &[FailureEvent {
            pattern: &[("/type", "result"), ("/status", "error")],
            message: &["/error/message"],
            ..FAILURE
        }],
        // 41 is its own code for signing in. Otherwise it exits with the status, of which one byte is left.
        exit_codes: &[(41, 401), (401 % 256, 401), (403 % 256, 403), (404 % 256, 404), (429 % 256, 429)],
        ..NO_EVENTS
    },
};

const OPENCODE: Preset = Preset {
    name: "opencode",
    program: "opencode",
    how_to_install: "install it with `npm install --global opencode-ai`",
    flags: &["run", "--format=json"],
    permission: None,
    permission_yields_to: &[],
    equipment: equipment::opencode,
    dialect: Dialect {
        activity: &[
            (&[("/type", "tool_use")], &["/part/tool", "/part/state/input/command", "/part/state/input/filePath"]),
            (&[("/type", "text")], &["/part/text"]),
        ],
        failures: &[FailureEvent {
            pattern: &[("/type", "error")],
            message: &["/error/data/message", "/error/name"],
            http_status: Some("/error/data/statusCode"),
            retry_seconds: Some("/error/data/responseHeaders/retry-after"),
        }],
        cost: Some(CostEvent::OfOneStep(&[("/type", "step_finish")], "/part/cost")),
        ..NO_EVENTS
    },
};

const COPILOT: Preset = Preset {
    name: "copilot",
    program: "copilot",
    how_to_install: "install it with `npm install --global @github/copilot`",
    flags: &["--output-format=json", "--no-ask-user"],
    permission: Some("--allow-tool=write"),
    permission_yields_to: &[],
    equipment: equipment::copilot,
    dialect: Dialect {
        activity: &[
            (
                &[("/type", "tool.execution_start")],
                &["/data/toolName", "/data/arguments/command", "/data/arguments/path"],
            ),
            (&[("/type", "assistant.message")], &["/data/content"]),
        ],
        failures: &[FailureEvent {
            pattern: &[("/type", "session.error")],
            message: &["/data/message", "/data/errorType"],
            http_status: Some("/data/statusCode"),
            ..FAILURE
        }],
        ..NO_EVENTS
    },
};

/// Written from others' descriptions, and never run. It needs `--trust`, which is saved, so that is left to the user.
const CURSOR: Preset = Preset {
    name: "cursor",
    program: "cursor-agent",
    how_to_install: "install it from https://cursor.com/cli",
    flags: &["--print", "--output-format=stream-json"],
    permission: Some("--sandbox=enabled"),
    permission_yields_to: &["--sandbox"],
    equipment: equipment::cursor,
    dialect: Dialect {
        activity: &[
            (&[("/type", "assistant")], &["/message/content/0/text"]),
            (
                &[("/type", "tool_call"), ("/subtype", "started")],
                &[
                    "/tool_call/shellToolCall/args/command",
                    "/tool_call/readToolCall/args/path",
                    "/tool_call/writeToolCall/args/path",
                    "/tool_call/editToolCall/args/path",
                ],
            ),
        ],
        success: &[&[("/type", "result"), ("/is_error", "false")]],
        failures: &[FailureEvent {
            pattern: &[("/type", "result"), ("/is_error", "true")],
            message: &["/result", "/subtype"],
            ..FAILURE
        }],
        ..NO_EVENTS
    },
};
