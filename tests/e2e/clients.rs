//! `init --client`.

use serde_json::{Value, json};

use crate::support::{HEALTHY, Outcome, Project, each, files_under, repository};

const ALL: &str = "--client claude --client codex --client gemini --client cursor --client vscode --client opencode";
const CODEX: &str = ".codex/config.toml";
const GEMINI: &str = ".gemini/settings.json";

/// A client, its file, and what a user might have there.
const USERS_FILES: [(&str, &str, &str); 7] = [
    ("claude", ".mcp.json", "{\n\t\"mcpServers\": {\n\t\t\"mine\": {\"command\": \"m\"}\n\t}\n}\n"),
    ("codex", CODEX, "# mine\nmodel = 'm'\n\n[mcp_servers.mine]\ncommand = \"m\" # why\n"),
    ("codex", CODEX, "model = 'mine'"),
    ("gemini", GEMINI, "{\n  // mine\n  \"context\": {\n    \"discoveryMaxDirs\": 9\n  }\n}\n"),
    ("cursor", ".cursor/mcp.json", "{\n  \"mcpServers\": {\n    \"mine\": {\"url\": \"http://x\"}\n  }\n}"),
    (
        "vscode",
        ".vscode/mcp.json",
        "// mine\n{\n\t\"servers\": {\n\t\t\"m\": {}, /* why */\n\t},\n\t\"inputs\": [],\n}\n",
    ),
    ("opencode", "opencode.jsonc", "{\n  \"model\": \"mine\", // why\n}\n"),
];

fn changed(project: &Project, flags: &str) -> Vec<Value> {
    each(&project.json(&format!("init --json {flags}"))["changes"], "path")
}

#[test]
fn each_client_gets_its_entry() {
    let project = Project::with_map(HEALTHY);
    let said = project.text(&format!("init {ALL}"));
    let files =
        [".mcp.json", ".claude/settings.json", CODEX, GEMINI, ".cursor/mcp.json", ".vscode/mcp.json", "opencode.json"];
    let shown = String::from_iter(files.map(|path| format!("\n==> {path}\n{}", project.read(path))));
    insta::assert_snapshot!(said + &shown);

    project.text("init --uninstall");
    assert_eq!(project.files().len(), 1);
}

#[test]
fn a_users_file_is_merged_once_and_given_back_byte_for_byte_however_it_was_saved() {
    for (client, path, text) in USERS_FILES {
        for saved in [text.to_owned(), text.replace('\n', "\r\n"), format!("\u{feff}{text}")] {
            let (project, flag) = (Project::with_map(HEALTHY), format!("--client {client}"));
            project.write(path, &saved);
            let before = project.files();
            assert!(project.text(&format!("init --dry-run {flag}")).contains(&format!("would update {path}")));
            assert_eq!(project.files(), before);

            project.text(&format!("init {flag}"));
            let merged = project.read(path);
            assert!(merged.contains("mine") && merged.contains("project-state"), "{merged}");
            assert!(!saved.contains('\r') || !merged.replace("\r\n", "").contains('\n'), "{merged:?}");
            assert!(changed(&project, &flag).is_empty());

            project.text(&format!("init --uninstall {flag}"));
            assert_eq!(project.read(path), saved);
            assert_eq!(project.files(), before);
        }
    }
}

#[test]
fn a_file_that_cannot_be_merged_is_named_and_no_client_is_set_up() {
    let deep = format!("{{\"a\": {}", "[".repeat(100_000));
    for (path, text, cause) in [
        (CODEX, "model = 'm'\nbroken =\n".as_bytes(), "config.toml:2:"),
        (CODEX, b"mcp_servers = {mine = {command = 'm'}}\n", "[mcp_servers.NAME]"),
        (GEMINI, b"{\"mcpServers\": []}", "`mcpServers` is not an object"),
        (GEMINI, deep.as_bytes(), "depth"),
        (".cursor/mcp.json", b"{\"mcpServers\": {}, \"mcpServers\": {}}", "twice"),
        (".vscode/mcp.json", b"{\n\"servers\": {", "line 2"),
        ("opencode.json", b"\xff\xfe{\0}\0", "UTF-8"),
    ] {
        let project = Project::with_map(HEALTHY);
        project.write(path, text);
        let before = project.files();
        project.run(&format!("init {ALL}")).refuses("INPUT_INVALID").says(path).says(cause);
        assert_eq!(project.files(), before);
    }
}

#[test]
fn an_entry_that_the_user_made_or_edited_stays_with_its_settings() {
    let project = Project::with_map(HEALTHY);
    project.text("init --client codex --client gemini");
    project.write(CODEX, project.read(CODEX) + "startup_timeout_sec = 30\n");
    project.edit(GEMINI, "\"text\"", "\"json\"");
    let before = [CODEX, GEMINI].map(|path| project.read(path));
    for command in ["init --client codex,gemini", "init --uninstall"] {
        assert_eq!(project.text(command).matches("server of your own, which stays").count(), 2);
        assert_eq!([CODEX, GEMINI].map(|path| project.read(path)), before);
    }
}

#[test]
fn the_users_choice_of_context_files_and_of_opencodes_layout_is_followed() {
    let project = Project::with_map(HEALTHY);
    project.write(GEMINI, r#"{"context": {"fileName": "RULES.md"}}"#);
    project.write("opencode.json", r#"{"mcp": {"servers": {"mine": {}}}}"#);
    assert!(project.text("init --client gemini --client opencode").contains("add AGENTS.md to it"));
    assert_eq!(project.parsed(GEMINI)["context"], json!({"fileName": "RULES.md"}));
    assert_eq!(project.parsed("opencode.json")["mcp"]["servers"]["project-state"]["type"], "local");
}

#[test]
fn without_the_flag_other_clients_are_only_named() {
    let project = Project::with_map(HEALTHY);
    project.write("GEMINI.md", "");
    project.write(CODEX, "not = toml = at all");
    assert!(project.text("init").contains("`project-state init --client codex --client gemini`"));
    assert!(!project.path(GEMINI).exists());
    project.text("init --client gemini");
    assert!(project.text("init").contains("`project-state init --client codex`"));
}

#[test]
fn the_shared_instructions_go_with_the_last_client() {
    let project = Project::with_map(HEALTHY);
    assert_eq!(changed(&project, "--client cursor --client codex"), [CODEX, ".cursor/mcp.json", "AGENTS.md"]);
    assert_eq!(changed(&project, "--uninstall --client cursor"), [".cursor/mcp.json"]);
    assert_eq!(changed(&project, "--uninstall --client codex"), [CODEX, "AGENTS.md"]);
}

#[test]
fn doctor_checks_the_clients_that_init_set_up_and_no_others() {
    let project = Project::with_map(HEALTHY);
    project.text("init --client codex");
    project.write(GEMINI, r#"{"mcpServers": {"project-state": {"command": "mine"}}}"#);
    assert!(!project.run("doctor").stdout.contains("missing"));
    project.remove("AGENTS.md");
    let said = project.run("doctor").exits(1).stdout;
    assert!(said.contains("missing in AGENTS.md\n    next: run `project-state init --client codex`"), "{said}");
}

#[test]
fn files_that_git_ignores_are_warned_of() {
    let project = Project::with_map(HEALTHY).in_git();
    assert_eq!(project.run("init --dry-run").exits(0).stderr, "");
    project.write(".gitignore", ".claude/\n");
    project.run("init").exits(0).says("will lack .claude/settings.json, .claude/skills/project-state/SKILL.md, which");
    assert_eq!(project.run("init --uninstall").exits(0).stderr, "");
}

#[test]
fn every_variable_that_the_database_code_names_is_passed_on() {
    let project = Project::with_map(HEALTHY);
    project.text("init --client codex --client gemini");
    let sources = files_under(&repository().join("crates/postgres/src")).into_iter();
    let code = String::from_iter(sources.map(|(_, bytes)| String::from_utf8(bytes).unwrap()));
    let is_variable = |word: &&str| word.starts_with("PG") && word.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let names = Vec::from_iter(code.split('"').filter(is_variable));
    assert!(names.contains(&"PGPASSWORD"));
    for name in names {
        assert!([CODEX, GEMINI].iter().all(|path| project.read(path).contains(&format!("{name:?}"))), "{name}");
    }
}

#[test]
fn a_reference_that_a_client_left_unexpanded_names_no_store() {
    let project = Project::with_map(HEALTHY).with_store("local");
    project.text("task add Shared");
    for unset in ["", "$PROJECT_STATE_STORE", "${env:PROJECT_STATE_STORE}"] {
        assert!(project.at(".").with_store(unset).text("task list").contains("Shared"));
    }
}

#[test]
fn an_unknown_format_of_replies_is_refused_unless_the_flag_outranks_it() {
    let project = Project::with_map(HEALTHY);
    let started = |arguments| Outcome::of(project.command(arguments).env("PROJECT_STATE_REPLIES", "prose"));
    started("mcp").refuses("SETTING_INVALID").says("PROJECT_STATE_REPLIES");
    started("mcp --replies json").exits(0);
}
