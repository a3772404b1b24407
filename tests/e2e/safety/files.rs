//! `--close` and `init` leave a user's file as much theirs as it was.

use std::fs;
use std::os::unix::fs::{MetadataExt, chown, symlink};

use serde_json::json;

use super::*;

const CURSOR: &str = ".cursor/mcp.json";

#[test]
fn closing_keeps_a_files_owner_and_its_other_names() {
    let project = with_plan("- [ ] T001 Drive piles\n- [ ] T002 Lay planks\n");
    let close = || ["claim next --agent a", "claim done --close"].map(|command| project.text(command));
    let owner = || project.path(PLAN).metadata().map(|file| (file.uid(), file.gid())).unwrap();
    // Only root can give a file away. For anybody else it stays their own.
    if owner().0 == 0 {
        chown(project.path(PLAN), Some(1234), Some(4321)).unwrap();
    }
    let before = owner();
    close();
    assert_eq!(owner(), before);
    fs::hard_link(project.path(PLAN), project.path("../twin")).unwrap();
    close();
    assert_eq!(project.read("../twin"), "- [x] T001 Drive piles\n- [x] T002 Lay planks\n");
}

#[test]
fn a_file_with_the_longest_name_is_closed_or_written() {
    let project = Project::empty();
    let path = format!("backlog/tasks/task-1 - {}.md", "橋".repeat(81));
    project.write(&path, "---\nid: task-1\ntitle: Pier\nstatus: To Do\n---\n");
    project.text("claim next --agent a");
    project.text("claim done --close");
    assert!(project.read(&path).contains("status: Done"));
    project.text(&format!("report --out {}.html", "r".repeat(250)));
}

#[test]
fn two_linked_settings_are_one_file_that_stays_valid() {
    let links: [fn(&Project); 2] = [
        |project| symlink("../.mcp.json", project.path(CURSOR)).unwrap(),
        |project| fs::hard_link(project.path(".mcp.json"), project.path(CURSOR)).unwrap(),
    ];
    for (link, clients) in links.into_iter().zip(["--client cursor", "--client claude --client cursor"]) {
        let project = Project::empty();
        project.write(".mcp.json", "{}\n");
        fs::create_dir(project.path(".cursor")).unwrap();
        link(&project);
        project.text(&format!("init {clients}"));
        assert_eq!(project.parsed(CURSOR)["mcpServers"]["project-state"]["args"], json!(["mcp"]));
        assert_eq!(project.json(&format!("init --json {clients}"))["changes"], json!([]));
        project.text("init --uninstall");
        assert_eq!([project.parsed(".mcp.json"), project.parsed(CURSOR)], [json!({}), json!({})]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the fault injector")]
fn a_killed_init_leaves_no_copy_that_git_would_take() {
    for at in 1.. {
        let project = with_plan("- [ ] T001 Drive piles\n");
        project.write(".git/info/exclude", ".mcp.json\n");
        project.write(".mcp.json", r#"{"private": "not-for-git"}"#);
        let (_, call) = project.run_with(crate::support::Fault { mode: "kill", path: ".tmp/next", at }, "init");
        assert!(!project.try_git("grep --untracked not-for-git").status.success(), "{call:?}");
        project.text("init");
        assert_eq!(project.files().iter().filter(|(path, _)| path.to_string_lossy().contains(".tmp")).count(), 0);
        if call.is_none() {
            return assert!(at > 2);
        }
    }
}

#[test]
fn oversized_settings_and_lines_are_refused_with_their_place() {
    let project = with_plan(&format!("- [ ] T001 Short\n- [ ] T002 {}\n", "long ".repeat(220_000)));
    project.write(".vscode/mcp.json", format!("[{}1]", "1,".repeat(600_000)));
    project.run("init --client vscode").refuses("INPUT_INVALID").says(".vscode/mcp.json").says("1 MiB");
    let findings = project.text("query findings");
    assert!(findings.contains("1 MiB") && findings.contains(r#""line":2"#), "{findings}");
}

#[test]
fn a_new_agents_file_does_not_hide_claudes() {
    let project = Project::empty();
    project.write("CLAUDE.md", "Never push.\n");
    let before = project.files();
    project.text("init --client opencode");
    assert!(project.read("AGENTS.md").starts_with("Read `CLAUDE.md` first"));
    assert_eq!(project.parsed("opencode.json")["instructions"], json!(["CLAUDE.md"]));
    assert_eq!(project.json("init --json --client opencode")["changes"], json!([]));
    project.text("init --uninstall");
    assert_eq!(project.files(), before);
}
