//! `init`, its hooks, `doctor`, and the help that leads to them.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{BROKEN, HEALTHY, MAP, Outcome, Project, each};

const SETTINGS: &str = ".claude/settings.json";

fn with_files_of_its_own() -> Project {
    let project = Project::with_map(HEALTHY);
    project.write(".mcp.json", "{\n    \"mcpServers\": {\n        \"zeta\": {\"command\": \"z\"}\n    }\n}\n");
    let theirs = json!({"matcher": "startup", "hooks": [{"type": "command", "command": "echo mine"}]});
    project.write(SETTINGS, format!("{:#}\n", json!({"model": "m", "hooks": {"SessionStart": [theirs]}})));
    project.write("AGENTS.md", "# Ours\r\n\r\nBe kind.\r\n");
    project
}

/// Runs our hook for `event` as the client does: in a shell, from anywhere, with JSON on its input.
fn hook(project: &Project, event: &str, input: &Value) -> String {
    let settings = project.parsed(SETTINGS);
    let command = settings["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap();
    let folder = Path::new(env!("CARGO_BIN_EXE_project-state")).parent().unwrap();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("printf %s \"$INPUT\" | {command}")]).current_dir("/").env_clear();
    shell.env("PATH", folder).env("CLAUDE_PROJECT_DIR", &project.root).env("INPUT", input.to_string());
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Each check that fails, and all that `doctor` said.
fn failing(project: &Project) -> (Vec<Value>, String) {
    let outcome: Outcome = project.run("doctor --json");
    let checks = outcome.json()["checks"].as_array().unwrap().clone();
    let failed: Vec<Value> = checks.into_iter().filter(|check| check["problems"] != json!([])).collect();
    (each(&failed.clone().into(), "name"), outcome.exits(i32::from(!failed.is_empty())).stdout)
}

#[test]
fn init_merges_once_and_uninstall_gives_back_the_same_bytes() {
    for project in [with_files_of_its_own(), Project::with_map(HEALTHY)] {
        let before = project.files();
        assert!(project.text("init --dry-run").contains("+++ .mcp.json"));
        assert_eq!(project.files(), before);

        assert_eq!(each(&project.json("init --json")["changes"], "path").len(), 4);
        assert_eq!(project.parsed(".mcp.json")["mcpServers"]["project-state"]["args"], json!(["mcp"]));
        assert!(project.read("AGENTS.md").contains("claim next"));
        let after = project.files();
        assert_eq!(project.json("init --json")["changes"], json!([]));
        assert_eq!(project.files(), after);

        project.text("init --uninstall");
        assert_eq!(project.files(), before);
    }
}

#[test]
fn what_the_user_changed_in_our_part_stays_and_is_remarked_on() {
    let project = Project::with_map(HEALTHY);
    project.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    project.text("init");
    project.edit("AGENTS.md", "Exit 75", "My rule.\nExit 75");
    assert!(project.run("doctor").stdout.contains("disableAllHooks"));
    for command in ["init", "init --uninstall"] {
        assert!(project.text(command).contains("AGENTS.md was edited"));
        assert!(project.read("AGENTS.md").contains("My rule."));
    }
}

#[test]
fn an_earlier_section_is_upgraded_unless_it_was_edited() {
    let earlier =
        std::fs::read_to_string(crate::support::repository().join("tests/fixtures/format-1/instructions.md")).unwrap();
    for (section, is_upgraded) in
        [(earlier.replace('\n', "\r\n"), true), (earlier.replace("Exit 75", "My rule."), false)]
    {
        let project = Project::with_map(HEALTHY);
        project.write("AGENTS.md", &section);
        assert_eq!(project.text("init").contains("AGENTS.md was edited"), !is_upgraded);
        assert_eq!(project.read("AGENTS.md").contains("--add-decision"), is_upgraded);
        let tokens =
            project_state_projector::query::count_tokens(&project.read(".claude/skills/project-state/SKILL.md"));
        assert!(tokens < 500, "{tokens}");
    }
}

#[test]
fn a_section_whose_version_is_newer_or_unreadable_stays() {
    for version in ["v5", "v5.0"] {
        let project = Project::with_map(HEALTHY);
        project.text("init");
        project.edit("AGENTS.md", "begin v4", &format!("begin {version}"));
        let before = project.read("AGENTS.md");
        assert!(project.text("init").contains("is newer, and stays"));
        assert_eq!(project.read("AGENTS.md"), before);
    }
}

#[test]
fn a_file_that_cannot_be_merged_stops_init_before_any_write() {
    for (path, text) in [
        (SETTINGS, "{\"hooks\": "),
        (SETTINGS, "{\"hooks\": []}"),
        (".mcp.json", "[]"),
        ("AGENTS.md", "<!-- project-state:end -->"),
    ] {
        let project = with_files_of_its_own();
        project.write(path, text);
        let before = project.files();
        project.run("init").refuses("INPUT_INVALID").says(path);
        assert_eq!(project.files(), before);
    }
}

#[test]
fn the_starter_is_a_healthy_project_and_never_replaces_a_ledger() {
    let project = Project::empty();
    project.text("init --starter");
    assert_eq!(project.buildable(), [""; 0]);
    project.write(MAP, project.read(MAP).replace("modifier: SKIPPED", ""));
    assert_eq!(project.buildable(), ["component://core"]);
    assert_eq!(project.json("query findings")["findings"], json!([]));
    project.write(MAP, HEALTHY);
    project.text("init --starter");
    assert_eq!(project.read(MAP), HEALTHY);
}

#[test]
fn the_hooks_work_in_a_folder_with_a_space_in_its_name() {
    let project = Project::with_map(HEALTHY);
    project.text("init");
    assert!(hook(&project, "SessionStart", &json!({})).contains("component://a"));

    let edited = |path: &str| hook(&project, "PostToolUse", &json!({"tool_input": {"file_path": project.path(path)}}));
    assert_eq!(edited(MAP), "");
    project.assert_sound();
    project.write(MAP, BROKEN);
    assert_eq!(edited("notes.md"), "");
    let reply: Value = serde_json::from_str(&edited(MAP)).unwrap();
    assert!(reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().contains("ghost"));
}

#[test]
fn the_hooks_answer_for_the_worktree_that_their_input_names() {
    for (folder, worktree) in [("", "../elsewhere"), ("", ".claude/worktrees/inside"), ("app", "../elsewhere")] {
        let top = Project::empty();
        top.write(Path::new(folder).join(MAP), HEALTHY);
        let project = top.at(folder);
        project.text("init");
        let top = top.in_git();
        top.git(&format!("worktree add {worktree}"));
        let (worktree, other) = (top.at(worktree), top.at(worktree).at(folder));

        other.write(MAP, "components:\n- {id: only-here, entry_point: cli}\n");
        assert!(hook(&project, "SessionStart", &json!({"cwd": worktree.root})).contains("component://only-here"));
        let stranger = Project::with_map(BROKEN).in_git();
        for cwd in [&project.root, &stranger.root, &project.path("gone")] {
            let brief = hook(&project, "SessionStart", &json!({"cwd": cwd}));
            assert!(brief.contains("component://a") && !brief.contains("ghost"), "{brief}");
        }

        other.write(MAP, BROKEN);
        let edited = |cwd: &Path, file: &Path| {
            hook(&project, "PostToolUse", &json!({"cwd": cwd, "tool_input": {"file_path": file}}))
        };
        assert!(edited(&other.root, Path::new(MAP)).contains("ghost"));
        other.edit(MAP, "ghost", "phantom");
        assert!(edited(&project.root, &other.path(MAP)).contains("phantom"));
        assert_eq!(edited(&other.root, &project.path(MAP)), "");
        assert_eq!(edited(&stranger.root, &stranger.path(MAP)), "");
        assert!(!stranger.path(".project-state").exists());
    }
}

#[test]
fn the_journeys_hook_answers_for_the_worktree_too() {
    let project = Project::with_map(HEALTHY).in_git();
    project.git("worktree add ../elsewhere");
    let worktree = project.at("../elsewhere");
    worktree.text("journey init --name Pier --prompt Vans");
    let said = |cwd: &Path| project.pipe("journey hook --project-root .", json!({"cwd": cwd}).to_string()).stdout;
    assert!(said(&worktree.root).contains("Pier"));
    assert_eq!(said(&project.root), "");
}

#[test]
fn what_the_first_release_wrote_is_noted_by_doctor_and_upgraded_in_place() {
    let (project, fresh) = (Project::with_map(HEALTHY), Project::with_map(HEALTHY));
    project.text("init");
    fresh.text("init");
    let server = json!({"type": "stdio", "command": "project-state", "args": ["mcp"]});
    project.write(".mcp.json", json!({"mcpServers": {"project-state": server}}).to_string());
    project.edit(SETTINGS, "compact|fork", "compact");
    project.edit(SETTINGS, "session-start", "state --compact");
    let earlier = Project::copy_of(&project.root);

    let notes = project.run("doctor").stdout;
    assert!(notes.contains("note: our part is outdated in .claude/settings.json, .mcp.json"), "{notes}");
    project.text("init");
    for path in [".mcp.json", SETTINGS] {
        assert_eq!(project.parsed(path), fresh.parsed(path));
    }
    earlier.text("init --uninstall");
    assert!(!earlier.path(".mcp.json").exists() && !earlier.path(SETTINGS).exists());
}

#[test]
fn doctor_names_each_thing_that_is_wrong() {
    assert!(failing(&Project::promoted()).0.is_empty());
    type Spoil = fn(&Project);
    let spoilers: [(&str, Spoil); 6] = [
        ("ledgers", |it| it.write(MAP, BROKEN)),
        ("paths", |it| it.write(MAP, "components:\n- {id: a, status: WIP, source_paths: [gone/]}\n")),
        ("store", |it| it.edit(crate::support::LATEST, "PLANNED", "WIP")),
        ("journey", |it| it.write(".design-council/project.json", "{")),
        ("agents", |it| it.write(SETTINGS, "{")),
        ("key", |it| {
            let readable = std::os::unix::fs::PermissionsExt::from_mode(0o644);
            std::fs::set_permissions(it.path(".project-state/signing.key"), readable).unwrap();
        }),
    ];
    for (check, spoil) in spoilers {
        let project = Project::promoted();
        spoil(&project);
        assert_eq!(failing(&project).0, [check]);
    }
}

#[test]
fn doctor_notes_a_held_lock_and_lets_planned_work_lack_its_files() {
    let project = Project::with_map("components:\n- {id: a, entry_point: cli, source_paths: [later/]}\n");
    project.json("reconcile --promote");
    let _held = project.hold_lock(".project-state/.promote.lock");
    let (failed, said) = failing(&project);
    assert!(failed.is_empty() && said.contains(".promote.lock"), "{said}");
}

#[test]
fn doctor_reads_a_declared_path_as_affected_does() {
    let project = Project::with_map("components:\n- {id: a, status: WIP, source_paths: ['src/a[0-9].py']}\n");
    assert_eq!(failing(&project).0, ["paths"]);
    project.write("src/a1.py", "");
    assert!(failing(&project).0.is_empty());
    assert_eq!(project.json("query affected --files src/a1.py")["unowned"], json!([]));
}

#[test]
fn graphs_mark_cycles_and_orphans_and_keep_text_as_text() {
    let project = Project::with_map("components:\n- {id: a, dependencies: [b]}\n- {id: b, dependencies: [a]}\n");
    project.write(".beads/issues.jsonl", json!({"id": "x\"]-->y<b>`#", "title": "t", "status": "open"}).to_string());
    let all = ["graph", "graph --format dot", "graph --uri a --depth 0"].map(|it| project.run(it).exits(0).stdout);
    insta::assert_snapshot!(all.join("\n"));
}

#[test]
fn every_command_has_an_example_and_a_manual_page() {
    let (project, mut pending, mut seen) = (Project::empty(), vec![String::new()], 0);
    project.text("man --out pages");
    while let Some(command) = pending.pop() {
        let help = project.text(&format!("{command} --help"));
        assert!(help.contains("Example") && help.contains(&format!("project-state{command} ")), "{help}");
        assert!(project.read(format!("pages/project-state{}.1", command.replace(' ', "-"))).contains(".SH NAME"));
        let listed = help.lines().skip_while(|line| !line.starts_with("Usage:"));
        let listed = listed.take_while(|line| !["Arguments:", "Options:"].contains(line));
        let names = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        pending.extend(names.filter(|name| !["", "help"].contains(name)).map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 100, "{seen}");
}

#[test]
fn bash_completes_a_subcommand() {
    let project = Project::empty();
    project.write("completions", project.text("completions bash"));
    let typing = ". ./completions; COMP_WORDS=(project-state query ne); COMP_CWORD=2";
    let script = format!("{typing}; _project__state project-state ne query; echo ${{COMPREPLY[@]}}");
    let shown = Command::new("bash").args(["-c", &script]).current_dir(&project.root).output().unwrap();
    assert_eq!(String::from_utf8(shown.stdout).unwrap(), "next_buildable\n");
}
