//! Our hooks in Claude Code's settings.

use std::path::Path;

use jsonc_parser::cst::{CstNode, CstObject};
use jsonc_parser::json;
use project_state_base::Result;

use crate::json_file::{self, Syntax, object, remove_if_empty};
use crate::part::{File, Part, Text};

const HOOK_SECONDS: u32 = 30;

pub(crate) const SESSION_START: Hook = Hook {
    event: "SessionStart",
    current: Trigger {
        matcher: "startup|resume|clear|compact|fork",
        command: r#"project-state session-start --project-root "${CLAUDE_PROJECT_DIR:-.}""#,
    },
    earlier: Some(Trigger {
        matcher: "startup|resume|clear|compact",
        command: r#"project-state state --compact --project-root "${CLAUDE_PROJECT_DIR:-.}""#,
    }),
};

pub(crate) const AFTER_EDIT: Hook = Hook {
    event: "PostToolUse",
    current: Trigger {
        matcher: "Write|Edit|MultiEdit",
        command: r#"project-state after-edit --project-root "${CLAUDE_PROJECT_DIR:-.}""#,
    },
    earlier: None,
};

pub(crate) struct Hook {
    event: &'static str,
    current: Trigger,
    /// What an earlier release wrote.
    earlier: Option<Trigger>,
}

struct Trigger {
    matcher: &'static str,
    /// A shell runs it, so the folder is quoted.
    command: &'static str,
}

impl Part for Hook {
    fn path(&self, _: &Path) -> &'static str {
        ".claude/settings.json"
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, Syntax::Strict, |root| {
            if root.get("disableAllHooks").is_some_and(|it| json_file::holds(&it, &true.into())) {
                remarks.push(format!("{} sets `disableAllHooks`, so our hooks do not run", file.path));
            }
            let groups =
                object(root, "hooks")?.array_value_or_create(self.event).ok_or("a hook event is not a list")?;
            groups.elements().iter().for_each(|group| self.upgrade(group));
            let Trigger { matcher, command } = self.current;
            if groups.elements().iter().all(|group| hooks_that_run(command, group).is_empty()) {
                let hook = json!({"type": "command", "command": command, "timeout": HOOK_SECONDS});
                groups.append(json!({"matcher": matcher, "hooks": [hook]}));
            }
            Ok(())
        })
    }

    fn without_ours(&self, file: &File<'_>, _: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, Syntax::Strict, |root| {
            let Some(events) = root.object_value("hooks") else { return Ok(()) };
            for group in events.array_value(self.event).map(|groups| groups.elements()).unwrap_or_default() {
                let triggers = self.earlier.iter().chain([&self.current]);
                match Vec::from_iter(triggers.flat_map(|trigger| hooks_that_run(trigger.command, &group))) {
                    ours if ours.is_empty() => continue,
                    ours if ours.len() < hooks_in(&group).len() => ours.into_iter().for_each(CstObject::remove),
                    _ => group.remove(),
                }
                remove_if_empty(&events, self.event);
                remove_if_empty(root, "hooks");
            }
            Ok(())
        })
    }
}

impl Hook {
    /// Replaces an earlier release's command in `group`, and its matcher unless the user's own hooks share that.
    fn upgrade(&self, group: &CstNode) {
        let Some(earlier) = &self.earlier else { return };
        let outdated = hooks_that_run(earlier.command, group);
        for command in outdated.iter().filter_map(|hook| hook.get("command")) {
            command.set_value(self.current.command.into());
        }
        if !outdated.is_empty()
            && outdated.len() == hooks_in(group).len()
            && let Some(matcher) = group.as_object().and_then(|group| group.get("matcher"))
            && json_file::holds(&matcher, &earlier.matcher.into())
        {
            matcher.set_value(self.current.matcher.into());
        }
    }
}

fn hooks_in(group: &CstNode) -> Vec<CstNode> {
    group.as_object().and_then(|group| group.array_value("hooks")).map(|hooks| hooks.elements()).unwrap_or_default()
}

fn hooks_that_run(command: &str, group: &CstNode) -> Vec<CstObject> {
    let runs_it = |hook: &CstObject| hook.get("command").is_some_and(|it| json_file::holds(&it, &command.into()));
    hooks_in(group).iter().filter_map(CstNode::as_object).filter(runs_it).collect()
}
