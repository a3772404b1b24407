//! Claude Code's two JSON files. They are edited in place, so the user's layout and order stay.

use jsonc_parser::cst::{CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use project_state_base::{Code, Input, JsonBounds, Result};
use serde_json::{Map, Value};

use crate::{File, Part, Text, unusable};

const NAME: &str = "project-state";

/// The event, what it matches, and the command. A shell runs it, so the folder is quoted.
const HOOK_COMMANDS: [(&str, &str, &str); 2] = [
    (
        "SessionStart",
        "startup|resume|clear|compact",
        r#"project-state state --compact --project-root "${CLAUDE_PROJECT_DIR:-.}""#,
    ),
    ("PostToolUse", "Write|Edit|MultiEdit", r#"project-state after-edit --project-root "${CLAUDE_PROJECT_DIR:-.}""#),
];
const HOOK_SECONDS: u32 = 30;

pub(crate) const SERVER: Part = Part {
    path: ".mcp.json",
    with_ours: |file, remarks| {
        edit(file, |root| {
            let servers = root.object_value_or_create("mcpServers").ok_or("`mcpServers` is not an object")?;
            match servers.get(NAME) {
                None => drop(servers.append(NAME, json!({"type": "stdio", "command": NAME, "args": ["mcp"]}))),
                Some(entry) if !is_our_server(entry.value()) => {
                    remarks.push(format!(".mcp.json has a `{NAME}` server of your own, which stays"))
                }
                Some(_) => {}
            }
            Ok(())
        })
    },
    without_ours: |file, _| {
        edit(file, |root| {
            let servers = root.object_value("mcpServers");
            if let Some(entry) = servers.and_then(|it| it.get(NAME)).filter(|entry| is_our_server(entry.value())) {
                entry.remove();
                remove_if_empty(root, "mcpServers");
            }
            Ok(())
        })
    },
};

pub(crate) const HOOKS: Part = Part {
    path: ".claude/settings.json",
    with_ours: |file, remarks| {
        edit(file, |root| {
            if root.get("disableAllHooks").and_then(|it| it.value()?.to_serde_value()) == Some(true.into()) {
                remarks.push(format!("{} sets `disableAllHooks`, so our hooks do not run", file.path));
            }
            let hooks = root.object_value_or_create("hooks").ok_or("`hooks` is not an object")?;
            for (event, matcher, command) in HOOK_COMMANDS {
                let groups = hooks.array_value_or_create(event).ok_or("a hook event is not a list")?;
                if groups.elements().iter().all(|group| ours_in(group, command).is_empty()) {
                    groups.append(json!({"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": HOOK_SECONDS}]}));
                }
            }
            Ok(())
        })
    },
    without_ours: |file, _| {
        edit(file, |root| {
            let Some(hooks) = root.object_value("hooks") else { return Ok(()) };
            for (event, _, command) in HOOK_COMMANDS {
                let groups = hooks.array_value(event).map(|groups| groups.elements()).unwrap_or_default();
                for group in groups.into_iter().filter(|group| !ours_in(group, command).is_empty()) {
                    match ours_in(&group, command) {
                        ours if ours.len() < hooks_in(&group).len() => ours.into_iter().for_each(CstNode::remove),
                        _ => group.remove(),
                    }
                    remove_if_empty(&hooks, event);
                    remove_if_empty(root, "hooks");
                }
            }
            Ok(())
        })
    },
};

fn is_our_server(entry: Option<CstNode>) -> bool {
    entry.and_then(|it| it.to_serde_value())
        == Some(serde_json::json!({"type": "stdio", "command": NAME, "args": ["mcp"]}))
}

fn hooks_in(group: &CstNode) -> Vec<CstNode> {
    group.as_object().and_then(|group| group.array_value("hooks")).map(|hooks| hooks.elements()).unwrap_or_default()
}

fn ours_in(group: &CstNode, command: &str) -> Vec<CstNode> {
    hooks_in(group)
        .into_iter()
        .filter(|hook| hook.to_serde_value().is_some_and(|hook| hook["command"] == command))
        .collect()
}

fn remove_if_empty(parent: &CstObject, key: &str) {
    let is_empty = |value: Value| value == serde_json::json!([]) || value == serde_json::json!({});
    if let Some(member) =
        parent.get(key).filter(|it| it.value().and_then(|it| it.to_serde_value()).is_some_and(is_empty))
    {
        member.remove();
    }
}

/// The file after `change`. One that had only our part goes with it.
fn edit(file: &File<'_>, change: impl FnOnce(&CstObject) -> Result<(), &'static str>) -> Result<Text> {
    let written = file.text.unwrap_or_default();
    let text = Some(written.trim_start_matches('\u{feff}')).filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    // The client takes strict JSON only, and so do we.
    Input { name: file.path, bytes: text.as_bytes(), code: Code::InputInvalid }
        .json_object::<Map<String, Value>>(JsonBounds::FILE)?;
    let tree =
        CstRootNode::parse(text, &ParseOptions::default()).map_err(|cause| unusable(file.path, cause.to_string()))?;
    let root = tree.object_value_or_set();
    change(&root).map_err(|cause| unusable(file.path, cause))?;
    Ok(match tree.to_string() {
        same if same == text => file.text.map(String::from),
        _ if root.properties().is_empty() => None,
        changed => Some(format!("{}{changed}", if written.starts_with('\u{feff}') { "\u{feff}" } else { "" })),
    })
}
