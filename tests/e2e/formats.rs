//! What an earlier release stored opens whole, and what a later one stored is left alone.
//!
//! No folder of `tests/fixtures` is ever written again. A new format adds one beside them.

use std::fs::{self, File};
use std::path::PathBuf;

use project_state_base::{Timestamp, canonical};
use serde_json::{Value, json};

use crate::support::{ACTIVE, BROKEN, CLAIM, LATEST, MAP, Project, Server, each, files_under, repository, sql};

const KEY: &str = ".project-state/signing.key";

/// Its folders are stored without their dots, so that git ignores none of them.
fn format_1() -> Project {
    let project = Project::copy_of(&repository().join("tests/fixtures/format-1"));
    for name in ["project-state", "project-state-store", "design-council", "process-observations", "ledger"] {
        fs::rename(project.path(name), project.path(format!(".{name}"))).unwrap();
    }
    project
}

/// Later releases may add keys to a reply, and nothing else.
#[track_caller]
fn assert_holds(reply: &Value, recorded: &Value) {
    match (reply, recorded) {
        (_, Value::Object(members)) => members.iter().for_each(|(key, value)| assert_holds(&reply[key], value)),
        (Value::Array(items), Value::Array(old)) if items.len() == old.len() => {
            items.iter().zip(old).for_each(|(item, old)| assert_holds(item, old));
        }
        _ => assert_eq!(reply, recorded),
    }
}

fn assert_replies_as_recorded(project: &Project, kind: &str) {
    let replies = project.parsed("replies.json");
    for (command, recorded) in replies[kind].as_object().unwrap() {
        assert_holds(&project.json(command), recorded);
    }
}

#[test]
fn all_that_format_1_stored_opens_whole_and_can_be_added_to() {
    let project = format_1();
    ["coordination", "others"].into_iter().for_each(|kind| assert_replies_as_recorded(&project, kind));
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    assert_eq!(project.events("--type Promoted").len(), 2);

    let elsewhere = Project::empty();
    elsewhere.write("replies.json", project.read("replies.json"));
    elsewhere.pipe("import", project.read("export.jsonl")).exits(0);
    assert_replies_as_recorded(&elsewhere, "coordination");

    project.text("task add later");
    project.text("journey add need --statement later");
    assert_eq!(project.json("reconcile --force --promote")["projection_generation"], 3);
    assert_eq!(project.observations().len(), 1);
    project.assert_sound();
    project.text("journey verify");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn format_1_opens_whole_in_postgres() {
    let server = Server::shared();
    let url = server.database();
    let project = format_1().with_store(&url);
    project.write(".project-state.yaml", "project: fixture");
    sql(&url, &project.read("postgres.sql"));
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    assert_replies_as_recorded(&project, "coordination");
    project.text("task add later");
}

/// Format 1's history, continued in version 2 through a handover, a close and an adoption.
fn format_2() -> Project {
    let project = Project::copy_of(&repository().join("tests/fixtures/format-2"));
    fs::rename(project.path("project-state-store"), project.path(".project-state-store")).unwrap();
    project
}

#[test]
fn all_that_format_2_stored_opens_whole_and_can_be_added_to() {
    let (project, elsewhere) = (format_2(), format_2().with_store("../imported"));
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    elsewhere.text("import export.jsonl");
    for project in [project, elsewhere] {
        assert_replies_as_recorded(&project, "coordination");
        project.text("checkpoint create -m later --add-decision later");
        project.text("verify");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn format_2_is_imported_whole_into_postgres() {
    let project = format_2().with_store(&Server::shared().database());
    project.write(".project-state.yaml", "project: fixture");
    project.text("import export.jsonl");
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    assert_replies_as_recorded(&project, "coordination");
}

/// A repository on `main`, with a fixture's `files`, its replies and its export.
///
/// A leading dot is stored as `dot-`, so that git neither ignores nor interprets the file.
fn stored_in_git(fixture: &str) -> Project {
    let (project, folder) = (Project::empty(), repository().join("tests/fixtures").join(fixture));
    project.git("init --initial-branch main");
    for (path, bytes) in files_under(&folder.join("files")) {
        let path: PathBuf = path.iter().map(|name| name.to_str().unwrap().replace("dot-", ".")).collect();
        project.write(path, bytes);
    }
    for name in ["export.jsonl", "replies.json"] {
        project.write(name, fs::read(folder.join(name)).unwrap());
    }
    project
}

/// Unlike `format-1`, this has its store in git's directory, caches, and a journey with a filed record and a session.
#[test]
fn all_that_format_1_stored_in_git_opens_whole_and_can_be_added_to() {
    let project = stored_in_git("format-1-git");
    ["coordination", "others"].into_iter().for_each(|kind| assert_replies_as_recorded(&project, kind));
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    assert_eq!(project.json("verify")["coordination_events_checked"], 24);

    project.text("claim create --agent later --uri tides");
    project.text("checkpoint create -m later --add-decision later");
    assert_eq!(project.json("journey add need --statement later --json")["id"], "N-002");
    assert_eq!(project.json("reconcile --force --promote")["projection_generation"], 4);
    project.assert_sound();
    project.text("journey verify");
}

/// Three agents' work on a spec-kit plan, without their worktrees.
///
/// T001 is closed and merged, T002 is closed on the git branch `agent-2`, T003 is done on `agent-3` but not closed,
/// T004 was abandoned, T005 is claimed for a year, T006 is free, and T007 waits for them all.
fn format_2_in_git() -> Project {
    with_history("format-2-git")
}

fn with_history(fixture: &str) -> Project {
    let project = stored_in_git(fixture);
    let history = File::open(repository().join("tests/fixtures").join(fixture).join("history.fast-export")).unwrap();
    assert!(project.git_command().args(["fast-import", "--quiet"]).stdin(history).status().unwrap().success());
    project.git("reset --hard");
    project
}

#[test]
fn all_that_format_2_stored_in_git_opens_whole_and_can_be_added_to() {
    let project = format_2_in_git();
    // The replies leave out the status of the claim on T005, which will expire.
    ["coordination", "others"].into_iter().for_each(|kind| assert_replies_as_recorded(&project, kind));
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    assert_eq!(project.json("verify")["ok"], true);

    let order = project.json("claim create --agent later --uri T004 --json");
    assert_eq!(each(&order["attempts"], "last_note"), ["The fare table is missing"]);
    project.text("claim done --close");
    project.text("task add later");
    let checkpoint = project.json("checkpoint create -m later --add-decision later --json");
    assert_eq!(checkpoint["decisions"], json!(["Store pence", "A fare is for one leg", "Round the total", "later"]));
    assert_eq!(project.json("reconcile --promote")["projection_generation"], 3);
    project.assert_sound();

    // What `init` wrote then is still known as its own.
    project.text("init --uninstall");
    for path in [".mcp.json", "AGENTS.md", ".claude/settings.json", ".claude/skills/project-state/SKILL.md"] {
        assert!(!project.path(path).exists(), "{path}");
    }
}

#[test]
fn work_that_was_done_in_format_2_is_not_handed_out_again() {
    // In the last of these, even T001 is still open.
    for commit in ["main", "agent-2", "agent-3", "main~2"] {
        let project = format_2_in_git();
        project.git(&format!("switch --detach {commit}"));
        let stored = project.json("claim list --all --json")["claims"][0].take();
        let time = |key: &str| stored[key].as_str().unwrap().parse::<Timestamp>().unwrap();
        // A claim that was made over an hour in the future counts as expired too.
        let is_live = (time("claimed_at").plus_seconds(-3600)..time("expires_at")).contains(&Timestamp::now());

        let free = ["Test refunds", "Read the fare table", "Give islanders a discount", "Print a ticket"];
        for title in free.into_iter().filter(|title| !(is_live && title.starts_with("Give islanders"))) {
            let claim = project.json("claim next --agent later --json");
            assert!(claim["title"].as_str().unwrap().starts_with(title), "on {commit}: {claim}");
        }
        project.run("claim next --agent later").refuses("NOTHING_TO_CLAIM");
    }
}

/// T001 is squashed into main, T002 was merged and reverted, T003 is only under our ref, T004 was answered, T005 has a
/// question, T006 waits for T005, and T007 was given up three times. A task in the store was found under T006. T008
/// was landed, and T009 sent back.
#[test]
fn all_that_format_3_stored_in_git_opens_whole_and_keeps_its_meaning() {
    let project = with_history("format-3-git");
    assert_replies_as_recorded(&project, "coordination");
    assert_eq!(project.text("export"), project.read("export.jsonl"));
    assert_eq!(project.json("verify")["ok"], true);

    let standup = project.json("standup --since 2027-01-01 --json");
    assert_eq!(each(&standup["needs_you"], "kind"), ["question", "attempts", "land"]);
    assert_eq!(each(&standup["finished"], "merged"), [false, false, true, false, true]);
    assert_eq!(each(&standup["finished"], "reverted"), [false, true, false, false, false]);

    let [found, reverted, answered, sent_back] = [(); 4].map(|()| project.json("claim next --agent later --json"));
    assert_eq!(found["task"]["discovered_from"], "task://speckit/001-locks/T006");
    assert_eq!(reverted["returned"], "reverted");
    assert_eq!(each(&answered["answers"], "text"), ["Metres"]);
    assert_eq!(answered["attempts"][0]["failed_check"]["output"], "too deep");
    assert_eq!(sent_back["sent_back"]["failed_check"]["output"], "step9.py");
    project.run("claim next --agent later").refuses("NOTHING_TO_CLAIM");
    project.text("init --uninstall");
    assert!(!project.path("AGENTS.md").exists());
}

#[test]
fn all_that_a_run_stored_in_format_3_opens_whole() {
    let project = Project::empty();
    let export = fs::read_to_string(repository().join("tests/fixtures/format-3-run/export.jsonl")).unwrap();
    project.pipe("import", &export).exits(0);
    assert_eq!(project.text("export"), export);
    let claims = project.json("claim list --all --json");
    assert_eq!(each(&claims["claims"], "status"), ["interrupted", "done", "waiting", "done", "done"]);
    let standup = project.json("standup --json --since 2027-01-01");
    assert_eq!(standup["finished"][2]["landing"]["tested_with"], "test ! -e bad");
}

#[test]
fn a_generation_whose_entities_have_other_fields_can_be_asked() {
    let project = Project::promoted();
    project.reseal(KEY, 9, Timestamp::now(), |it| {
        it["entities"].as_array_mut().unwrap().iter_mut().for_each(|it| it["added"] = json!(1))
    });
    let pack = canonical::to_string(&project.json("query focus_pack --uri b --at 9")).unwrap();
    assert!(pack.contains("component://a"), "{pack}");
}

#[test]
fn newer_observations_are_not_read_either() {
    let project = format_1();
    project.edit(ACTIVE, "process-observation.v1", "process-observation.v2");
    assert!(each(&project.json("query findings")["findings"], "class").contains(&"unreadable_observations".into()));
}

#[test]
fn a_newer_format_is_refused_and_left_untouched() {
    let request = format!(".ledger/requests/{CLAIM}.request.yaml");
    let set_version = |project: &Project, path: &str| {
        let newer = "PRAGMA journal_mode = WAL; PRAGMA user_version = 2";
        rusqlite::Connection::open(project.path(path)).unwrap().execute_batch(newer).unwrap();
    };
    let (rebuild, add) = ("reconcile --force --promote", "journey add need --statement s");
    let under_claim = format!("reconcile --force --skip-claim-check --claim-uuid {CLAIM}");
    type MakeNewer<'a> = &'a dyn Fn(&Project, &str);
    let set_schema = |latest: &mut Value| latest["schema"] = "project-state.v2".into();
    let cases: [(&str, MakeNewer<'_>, &str, i32); 7] = [
        (LATEST, &|it, _| it.reseal(KEY, 9, Timestamp::now(), set_schema), rebuild, 1),
        (".project-state/journal.db", &set_version, rebuild, 1),
        (".project-state-store/journal.db", &set_version, "task add x", 1),
        (".design-council/project.json", &|it, path| it.edit(path, "\"1.0.0\"", "\"2.0.0-rc1\""), add, 1),
        (".design-council/seals.jsonl", &|it, path| it.edit(path, "\"version\":1", "\"version\":2"), add, 1),
        (&request, &|it, path| it.edit(path, "schema_version: 1", "schema_version: 2"), &under_claim, 1),
        // Observations never stop a command.
        (ACTIVE, &|it, path| it.edit(path, "process-observation.v1", "process-observation.v2"), rebuild, 0),
    ];
    for (path, make_newer, command, exit) in cases {
        let project = format_1();
        project.write(MAP, BROKEN);
        make_newer(&project, path);
        let before = fs::read(project.path(path)).unwrap();
        project.run(command).exits(exit).says(if exit == 1 { "NEWER_FORMAT" } else { "a newer project-state" });
        assert!(fs::read(project.path(path)).unwrap() == before, "{path}");
        assert_eq!(each(&project.json("query next_buildable")["next_buildable"], "uri"), ["component://a"]);
    }
}
