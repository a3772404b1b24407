//! How a landing closes a task in each kind of ledger but spec-kit's, which the other tests use.

use serde_json::json;

use super::{TEST, desk, fields, git_lines, hand_in, history, land, outcomes, with_files, work_on};
use crate::support::{BEADS, SETTINGS, TASK_MASTER, each};

#[test]
fn task_masters_parent_is_closed_with_its_last_subtask() {
    let file = |[parent, first, second]: [&str; 3]| {
        let parts =
            json!([{"id": 1, "title": "Weigh", "status": first}, {"id": 2, "title": "Count", "status": second}]);
        let tasks = json!([{"id": 1, "title": "Inspect", "status": parent, "subtasks": parts}]);
        serde_json::to_string_pretty(&json!({"master": {"tasks": tasks}})).unwrap()
    };
    let lead = with_files(&[(TASK_MASTER, &file(["pending"; 3])), (SETTINGS, TEST)]);
    work_on(&desk(&lead, "ann"), "ann", "task://master/1.1", &[("one", "1")]);
    work_on(&desk(&lead, "bob"), "bob", "task://master/1.2", &[("two", "2")]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Weigh: landed", "Count: landed"]);
    assert_eq!(lead.git(&format!("show trunk~:{TASK_MASTER}")), file(["pending", "done", "pending"]));
    assert_eq!(lead.read(TASK_MASTER), file(["done"; 3]));
    assert_eq!(land(&lead, "", 0)["tasks"], json!([]));
}

#[test]
fn a_backlog_task_gets_its_status_and_keeps_the_agents_notes() {
    let paths = ["backlog/tasks/task-1 - Weigh.md", "backlog/tasks/task-2 - Count.md"];
    let task = |id, title, status, notes| format!("---\nid: TASK-{id}\ntitle: {title}\nstatus: {status}\n---\n{notes}");
    let lead = with_files(&[
        ("backlog/config.yml", "statuses: [To Do, In Progress, Done]\n"),
        (paths[0], &task(1, "Weigh", "To Do", "")),
        (paths[1], &task(2, "Count", "To Do", "")),
        (SETTINGS, TEST),
    ]);
    let edits = [task(1, "Weigh", "In Progress", "\nIn kilograms.\n"), task(2, "Count", "Done", "")];
    work_on(&desk(&lead, "ann"), "ann", "TASK-1", &[("one", "1"), (paths[0], &edits[0]), (paths[1], &edits[1])]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Weigh: landed"]);
    let expected = [task(1, "Weigh", "Done", "\nIn kilograms.\n"), task(2, "Count", "To Do", "")];
    assert_eq!(paths.map(|path| lead.read(path)), expected);
}

#[test]
fn a_bead_is_left_to_on_land_and_lands_once() {
    let export = format!("{}\n", json!({"id": "hive-1", "title": "Weigh", "status": "open"}));
    let settings = format!("{TEST}on_land: echo $PROJECT_STATE_TASK >> ../closed\n");
    let lead = with_files(&[(BEADS, &export), (SETTINGS, &settings)]);
    work_on(&desk(&lead, "ann"), "ann", "task://beads/hive-1", &[("one", "1")]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Weigh: landed"]);
    assert_eq!(land(&lead, "", 0)["tasks"], json!([]));
    assert_eq!([lead.read(BEADS), lead.read("../closed")], [&export, "task://beads/hive-1\n"]);
    assert_eq!(history(&lead), ["first", "Weigh"]);
    lead.run("claim next --agent bob").exits(1).says("error[NOTHING_TO_CLAIM]");
}

#[test]
fn the_stores_tasks_land_or_are_offered_again() {
    let lead = with_files(&[(SETTINGS, TEST)]);
    for (id, title, file) in [("t-1", "Weigh", "one"), ("t-2", "Count", "bad")] {
        lead.text(&format!("task add {title}"));
        let desk = desk(&lead, id);
        desk.text(&format!("claim create --agent {id} --task-id {id}"));
        hand_in(&desk, &[(file, "")]);
    }
    let reply = land(&lead, "", 1);
    assert_eq!(outcomes(&reply), ["Weigh: landed", "Count: sent_back"]);
    assert_eq!(each(&reply["tasks"], "task"), ["t-1", "t-2"]);
    assert_eq!(git_lines(&lead, "log --first-parent --format=%(trailers:key=Task,valueonly)"), ["t-1"]);
    assert_eq!(land(&lead, "", 0)["tasks"], json!([]));
    let order = lead.json("claim next --json --agent cleo");
    assert_eq!(order["title"], "Count");
    assert_eq!(fields(&order["sent_back"], &["cause", "files"]), json!(["it fails the test on trunk", []]));
}

#[test]
fn a_bead_that_only_the_main_checkouts_export_has_lands_though_it_is_closed_there() {
    let lead = with_files(&[(".gitignore", ".beads/\n"), (".beads/config.yaml", ""), (SETTINGS, TEST)]);
    let export = |status| json!({"id": "hive-1", "title": "Weigh", "status": status}).to_string();
    lead.write(BEADS, export("open"));
    work_on(&desk(&lead, "ann"), "ann", "task://beads/hive-1", &[("one", "1")]);
    lead.write(BEADS, export("closed"));
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Weigh: landed"]);
    assert_eq!([lead.read("one"), lead.read(BEADS)], ["1", &export("closed")]);
}

#[test]
fn a_feature_that_only_an_ignored_file_names_is_offered_in_a_worktree_and_closed_on_the_trunk() {
    let (tasks, state) = ("work/001-wax/tasks.md", r#"{"feature_directory": "work/001-wax"}"#);
    let lead = with_files(&[
        (".specify/.gitignore", "feature.json\n"),
        (".specify/feature.json", state),
        (tasks, "- [ ] T001 Melt\n- [ ] T002 Pour\n"),
        (SETTINGS, TEST),
    ]);
    let (ann, bob) = (desk(&lead, "ann"), desk(&lead, "bob"));
    work_on(&ann, "ann", "task://speckit/work/001-wax/T001", &[("one", "1")]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Melt: landed"]);
    assert_eq!(lead.read(tasks), "- [x] T001 Melt\n- [ ] T002 Pour\n");
    bob.run("claim next --agent bob").refuses("NOTHING_TO_CLAIM").says("1 behind trunk, 1 finished");
}
