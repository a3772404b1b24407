//! Folders that are not ours to take: another program's runs, and a working directory that is no project.

use std::fs;

use serde_json::json;

use crate::support::{Fault, HEALTHY, MAP, Project, each, mcp_call, mcp_opening};

const RUNS: &str = ".project-state/runs";
const PRIVATE: &str = "warning[STORE_IS_PRIVATE]";

fn run_folders(project: &Project) -> Vec<String> {
    project_state_storage::disk::list(&project.path(RUNS)).unwrap()
}

#[test]
fn another_programs_runs_are_never_pruned() {
    let project = Project::promoted();
    let theirs = [1, 2, 3, 4].map(|number| format!("00000000-0000-4000-8000-00000000000{number}"));
    let mut projection = project.latest();
    projection["signature"].as_object_mut().unwrap().remove("key_fingerprint").unwrap();
    project.write(format!("{RUNS}/{}/projection.json", theirs[0]), projection.to_string());
    project.write(format!("{RUNS}/{}/projection.json.tmp.77", theirs[1]), "{");
    project.write(format!("{RUNS}/{}/projection.json", theirs[2]), "");
    fs::create_dir(project.path(format!("{RUNS}/{}", theirs[3]))).unwrap();

    for _ in 0..5 {
        project.json("reconcile --force");
    }
    let folders = run_folders(&project);
    assert!(theirs.iter().all(|name| folders.contains(name)), "{folders:?}");
    assert_eq!(folders.len(), theirs.len() + 4, "the promoted run and the newest three");
    project.assert_sound();
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn the_next_build_clears_what_a_kill_left_among_the_runs() {
    let template = Project::with_map(HEALTHY);
    for _ in 0..3 {
        template.json("reconcile --force");
    }
    let mut kills_that_left_litter = 0;
    for at in 1.. {
        let project = Project::copy_of(&template.root);
        let (_, call) = project.run_with(Fault { mode: "kill", path: RUNS, at }, "reconcile --force");
        let Some(call) = call else { break };
        kills_that_left_litter += usize::from(run_folders(&project).len() > 3);
        project.json("reconcile --force");
        assert_eq!(run_folders(&project).len(), 3, "{call}");
    }
    assert!(kills_that_left_litter >= 3);
}

#[test]
fn a_write_warns_for_as_long_as_only_its_store_marks_the_project() {
    let write = |project: &Project, flags: &str| project.run(&format!("task add x {flags}")).exits(0).stderr;
    let unmarked = || Project::empty().with_store("");

    let project = unmarked();
    assert!(write(&project, "").contains(PRIVATE));
    project.run("query orphans").refuses("LEDGER_MISSING");
    fs::create_dir(project.path("below")).unwrap();
    assert!(write(&project.at("below"), "").contains(PRIVATE));
    assert_eq!(project.run("task list").exits(0).stderr, "");
    for flags in ["--project-root .", "--store local", "--store ../shared"] {
        assert_eq!(write(&project, flags), "", "{flags}");
    }

    for (marker, content) in [(".project-state.yaml", ""), (MAP, HEALTHY)] {
        let project = unmarked();
        project.write(marker, content);
        assert_eq!(write(&project, ""), "", "{marker}");
    }
    assert_eq!(write(&project.in_git(), ""), "");
}

#[test]
fn an_mcp_server_outside_a_project_warns_in_reads_and_writes() {
    let calls = [mcp_call(1, "state", json!({})), mcp_call(2, "task", json!({"op": "add", "text": "x"}))];
    let input: String = mcp_opening().iter().chain(&calls).map(|message| format!("{message}\n")).collect();
    let output = Project::empty().with_store("").pipe("mcp", input).exits(0).stdout;
    let codes = output.lines().skip(1).map(|line| {
        let reply: serde_json::Value = serde_json::from_str(line).unwrap();
        each(&reply["result"]["structuredContent"]["notices"], "code")
    });
    assert_eq!(codes.collect::<Vec<_>>(), [["STORE_IS_PRIVATE"]; 2]);
}
