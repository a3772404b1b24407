//! Two other runners, on the same work as `run`. `PEERS` names a folder in which they were installed from npm.
//!
//! Each thinks that it starts Claude Code, and gets a script. It has no network and no home, so it reaches no account.

use std::fs::{self, Permissions};
use std::io::{Error, Result};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{env, iter};

use serde_json::json;

use crate::landing::commit_trunk;
use crate::measure::{Project, cost};

/// Finds its task in the prompt, sleeps for as long as that says, and ends as both runners expect.
const AGENT: &str = r#"#!/bin/sh
if [ "$1" = --version ]; then echo 2.1.0; exit; fi
case " $* " in *" -p "*) prompt=$* ;; *) prompt=$(cat) ;; esac
task=$(printf '%s\n' "$prompt" | grep -i 'task:' | grep -o 'Part [0-9]* takes [0-9]*' | head -n 1)
set -- $task
sleep "$4" && echo >"$2.rs"
[ -z "$COMMITS" ] || { git add "$2.rs" && git commit -qm "$task"; }
echo '{"type":"result","subtype":"success","result":"<promise>COMPLETE</promise>"}'
"#;

#[derive(Clone, Copy)]
pub(crate) enum Peer {
    RalphTui,
    Ralphy,
}

impl Peer {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::RalphTui => "ralph-tui",
            Self::Ralphy => "ralphy",
        }
    }

    /// The seconds in which it works off independent tasks of these `lengths`.
    pub(crate) fn seconds(self, agents: usize, lengths: &[u32]) -> Result<f64> {
        let modules = env::var_os("PEERS").map(|folder| PathBuf::from(folder).join("node_modules"));
        let modules = modules.ok_or_else(|| Error::other("the baseline needs PEERS; see docs/performance.md"))?;
        let project = Project::empty()?;
        ["main/.ralph-tui", "bin"].into_iter().try_for_each(|folder| fs::create_dir_all(project.path(folder)))?;
        for (name, script) in [("bin/claude", AGENT), ("bin/notify-send", "#!/bin/sh\n")] {
            fs::write(project.path(name), script)?;
            fs::set_permissions(project.path(name), Permissions::from_mode(0o755))?;
        }
        fs::write(project.path("main/.gitignore"), ".ralph*\n")?;

        let titles = lengths.iter().enumerate().map(|(number, length)| format!("Part {number} takes {length}"));
        let mut command = Command::new("unshare");
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths(iter::once(project.path("bin")).chain(env::split_paths(&path)));
        command
            .env_clear()
            .env("PATH", path.map_err(Error::other)?)
            .env("HOME", project.path(""))
            .env("DO_NOT_TRACK", "1");
        command.args(["--net", "--map-root-user"]).current_dir(project.path("main")).stderr(Stdio::null());
        match self {
            Self::RalphTui => {
                let story = |(id, title)| json!({"id": format!("S{id}"), "title": title, "description": "-", "priority": 2, "passes": false});
                let plan = json!({"name": "parts", "userStories": Vec::from_iter(titles.enumerate().map(story))});
                fs::write(project.path("main/prd.json"), format!("{plan:#}"))?;
                let settings = "configVersion = '2.1'\ntracker = 'json'\nagent = 'claude'\nautoCommit = true\n";
                fs::write(project.path("main/.ralph-tui/config.toml"), settings)?;
                command.args(["@oven/bun-linux-x64/bin/bun", "ralph-tui/dist/cli.js"].map(|file| modules.join(file)));
                command.args(["run", "--prd", "prd.json", "--headless", "--no-setup", "--no-notify", "--direct-merge"]);
                command.args(["--delay", "0", "--iterations", "0", "--parallel", &agents.to_string()]);
            }
            Self::Ralphy => {
                let task = |title| format!("  - {{title: {title}, completed: false, parallel_group: 1}}\n");
                fs::write(project.path("main/tasks.yaml"), format!("tasks:\n{}", String::from_iter(titles.map(task))))?;
                command.arg(modules.join("ralphy-cli/dist/ralphy-linux-x64")).env("COMMITS", "1");
                command.args([
                    "--yaml",
                    "tasks.yaml",
                    "--no-browser",
                    "--parallel",
                    "--max-parallel",
                    &agents.to_string(),
                ]);
            }
        }
        commit_trunk(&project)?;
        let seconds = cost(&mut command)?.milliseconds / 1e3;
        (0..lengths.len()).try_for_each(|number| fs::metadata(project.path(format!("main/{number}.rs"))).map(drop))?;
        Ok(seconds)
    }
}
