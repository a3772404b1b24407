//! Arguments, the project root, settings and bad input.

use std::os::unix::fs::symlink;

use crate::support::{HEALTHY, LATEST, MAP, Outcome, Project};

#[test]
fn wrong_arguments_exit_2_and_write_nothing() {
    let project = Project::with_map(HEALTHY);
    for arguments in [
        "",
        "query",
        "query nonsense",
        "query impact",
        "query by_status --status DONE",
        "query by_status --status WIP --modifier LATE",
        "query next_buildable --limit -1",
        "query focus_pack --uri a --part 0",
        "query orphans --projection-id xyz",
        "reconcile --claim-uuid ../../x",
        "promote --wait nan",
        "gate --to PLANNED",
        "log --type Nothing",
    ] {
        assert_eq!(project.run(arguments).exits(2).stdout, "");
    }
    assert_eq!(project.files().len(), 1);
}

#[test]
fn the_short_help_fits_a_screen_and_says_where_the_rest_is() {
    let project = Project::empty();
    let (short, long) = (project.text("-h"), project.text("--help"));
    assert!(short.lines().count() <= 35 && short.contains("\n  claim ") && short.contains("--help` lists"), "{short}");
    assert!(!short.contains("\n  promote ") && long.contains("\n  promote "), "{long}");
    assert_eq!(project.run("").exits(2).stderr, short);
}

#[test]
fn json_and_format_work_on_every_command_that_has_a_reply() {
    let project = Project::example().in_git();
    let id = project.checkpoint("", serde_json::json!({"message": "first"}));
    project.json("reconcile --promote");
    project.json("reconcile --force --promote");
    let (restore, fork) = (format!("restore {id}"), format!("fork {id} --branch side"));
    let by_default_text = [
        "state",
        "current",
        "standup",
        "recall first",
        "task list",
        "claim list",
        "checkpoint show",
        "branch list",
        "compare main main",
        &restore,
        &fork,
        "init --dry-run",
        "doctor",
        "journey burndown",
        "log --limit 1",
    ];
    let by_default_json =
        ["query orphans", "reconcile", "promote", "gate --to VERIFIED", "verify", "diff", "journey validate"];
    let is_json = |command: String| {
        let outcome = project.run(&command);
        assert!(matches!(outcome.code, Some(0 | 1)) && !outcome.stdout.is_empty(), "{outcome}");
        serde_json::from_str::<serde_json::Value>(&outcome.stdout).is_ok()
    };
    for command in by_default_text.iter().chain(&by_default_json) {
        let found = ["", "--json", "--format json", "--format text"].map(|flag| is_json(format!("{command} {flag}")));
        assert_eq!(found, [by_default_json.contains(command), true, true, false], "{command}");
    }
    assert!(is_json("claim --json list".into()) && !is_json("query --format text orphans".into()));
    assert_eq!(project.text("export --json"), project.text("export"));
    for command in ["state --format github", "export --format text", "journey hook --format text"] {
        project.run(command).exits(2);
    }
}

#[test]
fn a_git_that_is_too_old_is_refused_by_name_and_gits_own_message_is_passed_on() {
    let project = Project::with_map(HEALTHY).in_git();
    let script = "#!/bin/sh\n[ \"$1\" = --version ] && echo 'git version 2.25.1'\nexit 0\n";
    project.write("../old/git", script);
    std::fs::set_permissions(project.path("../old/git"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let with_old_git = Outcome::of(project.command("query affected").env("PATH", project.path("../old")));
    with_old_git.refuses("GIT_UNAVAILABLE").says("git 2.25 is too old; 2.30 or later is needed");

    project.write(".git/config", "[broken");
    project.run("query affected").refuses("GIT_UNAVAILABLE").says("bad config line");
}

#[test]
fn the_root_is_named_anywhere_on_the_line_or_found_upwards() {
    let (project, elsewhere) = (Project::with_map(HEALTHY), Project::empty());
    symlink(&project.root, elsewhere.path("it")).unwrap();
    let expected = project.json("query orphans");
    for arguments in
        ["--project-root it query orphans", "query --project-root it orphans", "query orphans --project-root it"]
    {
        assert_eq!(elsewhere.json(arguments), expected);
    }
    project.write("src/deep/.process-observations/active.yaml", "");
    assert_eq!(Outcome::of(project.command("query orphans").current_dir(project.path("src/deep"))).json(), expected);

    elsewhere.run("reconcile --project-root absent").refuses("PROJECT_NOT_FOUND");
    assert!(!elsewhere.path("absent").exists());
}

#[test]
fn a_broken_or_missing_map_is_refused_and_the_last_good_projection_stays() {
    let project = Project::promoted();
    let latest = project.read(LATEST);
    project.write(MAP, "components:\n  - id: a\n   purpose: [oops\n");
    for arguments in ["reconcile --promote", "query orphans"] {
        project.run(arguments).refuses("LEDGER_INVALID").says("progress/contract-map.yaml:3:4: ");
    }
    project.remove(MAP);
    project.run("query orphans").refuses("LEDGER_MISSING").says(MAP);
    assert_eq!(project.read(LATEST), latest);
}

#[test]
fn a_fifo_in_a_ledgers_place_does_not_hang() {
    let project = Project::with_map(HEALTHY);
    project.make_fifo("progress/flows.yaml");
    project
        .run("reconcile")
        .refuses("LEDGER_UNREADABLE")
        .says("progress/flows.yaml: cannot read it: not a regular file");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let project = Project::with_map(HEALTHY);
    let closed = || std::io::pipe().unwrap().1;
    for arguments in ["query orphans", "log", "--help", "watch", "reconcile --log-level DEBUG"] {
        Outcome::of(project.command(arguments).stdout(closed()).stderr(closed())).exits(0);
    }
}

#[test]
fn ledger_text_cannot_steer_a_terminal() {
    let project = Project::with_map(r#"components: [{id: "a\e[2J\nb", dependencies: ["\e]0;x\a"]}, {id: "c\e[1m"}]"#);
    for query in ["next_buildable", "findings", "orphans", "resolve --uri c"] {
        let Outcome { stdout, stderr, .. } = project.run(&format!("query {query} --format text"));
        assert!(stdout.contains("\\u{1b}") && !(stdout + &stderr).contains(['\u{1b}', '\u{7}']), "{query}");
    }
}

#[test]
fn a_variable_outranks_the_settings_file_and_a_bad_value_is_named() {
    let project = Project::with_map(HEALTHY);
    project.write(".project-state.yaml", "slow_reconcile_s: 0\nslow_reconcile: 9\n");
    let with = |value| Outcome::of(project.command("reconcile --force").env("PROJECT_STATE_SLOW_RECONCILE_S", value));
    assert_eq!(with("1000").says("`slow_reconcile` is not a setting").json()["observations_emitted"], 0);
    assert_eq!(with("").json()["observations_emitted"], 1);
    with("-1").refuses("SETTING_INVALID").says("PROJECT_STATE_SLOW_RECONCILE_S");

    project.write(".project-state.yaml", "# only a comment\n");
    project.json("reconcile");
    project.write(".project-state.yaml", "\nkeep_generations: many\n");
    project.run("reconcile").refuses("SETTING_INVALID").says(".project-state.yaml:2:19");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn an_output_file_is_replaced_whole_or_not_at_all() {
    let project = Project::promoted();
    for (command, file) in
        [("report --out out/report.html", "out/report.html"), ("man --out out", "out/project-state.1")]
    {
        project.write(file, "earlier");
        let (outcome, _) = project.run_with(crate::support::Fault { mode: "fail", path: file, at: 1 }, command);
        outcome.refuses("OUTPUT_FAILED");
        assert_eq!(project.read(file), "earlier");
        project.text(command);
        assert!(project.read(file).contains("project"));
    }
    assert!(project.path("out/project-state-claim-done.1").exists());
}
