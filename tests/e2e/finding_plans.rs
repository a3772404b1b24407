//! Which of a project's plans are read, and what is said of the others.

use serde_json::json;

use crate::support::{BEADS, HEALTHY, MAP, Project, SETTINGS, TASK_MASTER, short_id};

const OPEN: &str = "- [ ] T001 Weigh the hives\n";
const FEATURE: &str = "specs/001-hives/tasks.md";
const FIRST: &str = "task://speckit/001-hives/T001";

#[test]
fn features_are_found_outside_the_usual_folder_and_never_in_an_archive() {
    let project = Project::empty();
    let read = ["specs/001-hives", "specs/yard/001-hives", "specs/yard/north/002-bees", ".specify/specs/001-hives"];
    let marked = ["docs/specs/003-templates", "work/004-wax", "work/005-jars"];
    for folder in read.iter().chain(&marked).chain(&["specs/_archive/000-old", "specs/a/b/c/too-deep"]) {
        project.write(format!("{folder}/tasks.md"), OPEN);
    }
    let offers = |folders: &[&str]| {
        let uri =
            |folder: &&str| if *folder == read[0] { FIRST.into() } else { format!("task://speckit/{folder}/T001") };
        let (mut expected, mut offered) = (folders.iter().map(uri).collect::<Vec<_>>(), project.buildable());
        expected.sort();
        offered.sort_by_key(ToString::to_string);
        assert_eq!(offered, expected);
    };
    offers(&read);
    project.write(".specify/feature.json", r#"{"feature_directory": "./work/004-wax/"}"#);
    offers(&[&read[..], &marked].concat());

    project.write(".specify/feature.json", r#"{"feature_directory": "specs/yard/001-hives"}"#);
    let claim = project.json("claim next --json --agent a");
    assert_eq!(claim["uri"], "task://speckit/specs/yard/001-hives/T001");
    project.text(&format!("claim done {} --close", short_id(&claim)));
    assert_eq!(
        [project.read("specs/yard/001-hives/tasks.md"), project.read(FEATURE)],
        [&OPEN.replace("[ ]", "[x]"), OPEN]
    );
}

#[test]
fn a_plan_is_read_once_the_tracker_beside_it_has_no_open_work_and_is_named_until_then() {
    let beads = |status: &str| json!({"id": "a", "metadata": {"status": "closed"}, "status": status}).to_string();
    let task_master = |status: &str| json!({"master": {"tasks": [{"id": 1, "status": status}]}}).to_string();
    for (path, held, finished) in
        [(BEADS, beads("blocked"), beads("closed")), (TASK_MASTER, task_master("blocked"), task_master("cancelled"))]
    {
        let project = Project::empty();
        project.write(FEATURE, OPEN);
        project.write(path, held);
        let named = "the speckit plan is not read, and has 1 open task(s), as in specs/001-hives/tasks.md";
        project.run("claim next --agent a").refuses("NOTHING_TO_CLAIM").says(named);
        assert!(project.text("standup").contains(named));
        project.write(path, finished);
        assert_eq!(project.buildable(), [FIRST]);
        assert!(!project.text("standup").contains("not read"));
    }
}

#[test]
fn all_is_finished_only_once_no_unread_plan_is_open_or_the_settings_leave_it_out() {
    let project = Project::with_map("components: {a: VERIFIED}");
    let reason = || project.json("standup --json")["idle"]["reason"].clone();
    project.write(FEATURE, OPEN.replace("[ ]", "[x]"));
    assert_eq!(reason(), "finished");
    project.write(FEATURE, OPEN);
    assert_eq!(reason(), "person");
    project.write(SETTINGS, "ledgers: [contract-map]");
    assert_eq!(reason(), "finished");
    let refusal = project.run("claim next --agent a").refuses("NOTHING_TO_CLAIM").says("speckit plan is not read");
    assert!(!refusal.stderr.contains("nothing is left") && !project.text("standup").contains("All work is finished"));
}

#[test]
fn a_todo_file_is_read_if_it_has_a_box_and_there_is_no_other_plan() {
    let project = Project::empty();
    project.write("TODO.md", "# Ideas\n- [x](https://example.com)\n```\n- [ ] An example\n```\n");
    project.run("claim next --agent a").refuses("NOTHING_TO_CLAIM").says("no plan was found");
    assert!(!project.run("doctor").stdout.contains("checklist has"));
    project.write("TODO.md", "- [ ] Paint the deck\n");
    assert_eq!(project.buildable(), ["task://checklist/TODO.md/paint-the-deck-247d77"]);
    project.write(".beads/config.yaml", "");
    project.run("query next_buildable").refuses("LEDGER_MISSING").says("bd export");
    project.remove(".beads");
    project.write(FEATURE, OPEN);
    assert_eq!(project.buildable(), [FIRST]);
    assert!(project.text("standup").contains("the checklist plan is not read"));
}

#[test]
fn plans_with_tasks_as_headings_are_suggested_and_not_read() {
    let project = Project::empty();
    project.write(MAP, HEALTHY);
    for name in ["2026-01-01-wax", "2026-02-01-jars"] {
        project.write(format!("docs/plans/{name}.md"), "# Plan\n### Task 1: Weigh\nWith the scale.\n");
    }
    project.write("docs/plans/design.md", "# Why jars\n");
    project.write("ROADMAP.md", "## Phase 1\n- [x] Hives\n");
    for command in ["doctor", "init --dry-run"] {
        let said = project.text(command);
        assert!(said.contains("are not read: docs/plans/2026-02-01-jars.md, docs/plans/2026-01-01-wax.md"), "{said}");
        assert!(
            said.contains(r#"checklists: ["docs/plans/2026-02-01-jars.md"]"#) && !said.contains("ROADMAP"),
            "{said}"
        );
    }
    assert_eq!(project.buildable(), ["component://a"]);
    project.write(SETTINGS, "checklists: [docs/plans/2026-*.md]");
    assert!(!project.text("doctor").contains("may be plans"));
}
