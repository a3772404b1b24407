//! Working from plans in Markdown, with no set-up.

use std::fs;

use serde_json::{Value, json};

use crate::support::{HEALTHY, MAP, Project, SETTINGS, at_once, each, short_id};

const TASKS: &str = "specs/001-fares/tasks.md";
const PLAN: &str = "# Tasks\r\n## Phase 1: User Story 1 - Pay\r\n**Goal**: A driver pays.\r\n\
                    - [ ] T001 [P] Model a fare in src/fare.rs\r\n\
                    - [ ] T002 [P] Round it in src/fare.rs\r\n\
                    - [ ] T003 [P] Model a card in src/card.rs\r\n\
                    - [ ] T004 Take payment\r\n";
const RECORD: &str = "docs/adr/0002-cents.md";
const CENTS: &str =
    "# 2. Cents\nDate: 2026-03-01\n## Status\nAccepted\n## Decision\n`src/fare.rs` counts whole cents.\n";

fn with_plan() -> Project {
    let project = Project::empty();
    project.write(TASKS, PLAN);
    project.write("specs/001-fares/spec.md", "# Feature Specification: Fares\n## Summary\nNobody needs coins.\n");
    project.write(RECORD, CENTS);
    project
}

fn claim_next(project: &Project, agent: &str) -> Value {
    project.json(&format!("claim next --json --agent {agent}"))
}

#[test]
fn the_work_order_has_the_task_its_goals_its_files_and_the_decisions_about_them() {
    let project = with_plan();
    project.write(
        "docs/adr/0001-floats.md",
        "# Floats\n- Status: superseded by ADR-0002\n\nsrc/fare.rs has cents as floats.",
    );
    project.write("specs/001-fares/plan.md", "# Plan\n- [ ] A check of the plan, and no task");
    for name in ["contracts/pay.yaml", "checklists/review.md", "audit.md", "data-model.md", ".notes.swp"] {
        project.write(format!("specs/001-fares/{name}"), "");
    }
    let order = project.text("claim next --agent a1");
    let expected = "# Model a fare in src/fare.rs

## Files
- src/fare.rs

## Part of
task://speckit/001-fares/phase-1: Phase 1: User Story 1 - Pay
**Goal**: A driver pays.

## Its feature
task://speckit/001-fares: Fares
Nobody needs coins.

## To read
- specs/001-fares/spec.md
- specs/001-fares/plan.md
- specs/001-fares/tasks.md
- specs/001-fares/data-model.md
- specs/001-fares/contracts/
- specs/001-fares/audit.md

## Waiting for it
- task://speckit/001-fares/T004: Take payment

## Decisions that stand
- Cents: `src/fare.rs` counts whole cents. (docs/adr/0002-cents.md)

";
    assert!(order.contains(expected), "{order}");
    for question in ["cents", "--about src/fare.rs"] {
        let hits = project.json(&format!("recall --json {question}"))["hits"].clone();
        assert_eq!(each(&hits, "status"), ["Accepted", "superseded by decision://0002-cents"]);
        assert_eq!(each(&hits, "stands"), [true, false]);
    }
}

#[test]
fn agents_are_kept_off_each_others_files_and_closing_warns_of_a_missing_one() {
    let project = with_plan().in_git();
    let claims = ["a1", "a2", "a3"].map(|agent| claim_next(&project, agent));
    assert_eq!(
        claims.each_ref().map(|it| &it["title"].as_str().unwrap()[..12]),
        ["Model a fare", "Model a card", "Round it in "]
    );
    project.run("claim next --agent a4").refuses("NOTHING_TO_CLAIM").says("3 held by a claim, 1 blocked");

    project.write("crates/fares/src/fare.rs", "");
    let close = |claim: &Value| project.run(&format!("claim done {} --close", short_id(claim))).exits(0);
    assert_eq!(close(&claims[0]).stderr, "");
    close(&claims[1]).says("PATH_MISSING").says("src/card.rs");
    assert_eq!(project.read(TASKS), PLAN.replace("[ ] T001", "[x] T001").replace("[ ] T003", "[x] T003"));
    let counts = json!({"total": 4, "finished": 2, "in_progress": 0, "ready": 1, "blocked": 1, "withheld": 0});
    assert_eq!(project.json("query progress")["overall"], counts);

    project.edit(TASKS, "Round it", "Drop it");
    project.run(&format!("claim done {} --close", short_id(&claims[2]))).refuses("ITEM_IN_DOUBT");
    assert!(project.read(TASKS).contains("[ ] T002"));
}

#[test]
fn agents_that_close_boxes_of_one_file_at_once_lose_no_tick() {
    let project = Project::empty();
    let plan = String::from_iter((1..=16).map(|number| format!("- [ ] T{number:03} [P] Step {number}\n")));
    project.write(TASKS, &plan);
    let work =
        |agent| project.text(&format!("claim done {} --close", short_id(&claim_next(&project, &format!("a{agent}")))));
    assert!(at_once(work).iter().all(Result::is_ok));
    assert_eq!(project.read(TASKS), plan.replace("[ ]", "[x]"));
}

#[test]
fn closing_a_backlog_task_sets_the_finishing_status_and_runs_nothing() {
    for (status, closed) in [
        ("status: To Do\r\n", "status: Shipped\r\n"),
        ("status:  'To Do' # soon\r\n", "status:  'Shipped' # soon\r\n"),
        ("status:\r\n", "status: Shipped\r\n"),
        ("", "status: Shipped\r\n"),
    ] {
        let (project, path) = (Project::empty(), ".backlog/tasks/task-1 - Fare.md");
        let task = |status| {
            format!("\u{feff}---\r\n{status}id: TASK-1\r\nonStatusChange: touch ran\r\n---\r\nstatus: To Do\r\n")
        };
        project
            .write(".backlog/config.yml", "statuses: [To Do, Shipped, Wontfix, Blocked]\nonStatusChange: touch ran\n");
        project.write(path, task(status));
        let claim = project.json("claim create --json --agent a1 --uri TASK-1");
        assert_eq!(project.json(&format!("claim done {} --close --json", short_id(&claim)))["closed"], true);
        assert_eq!(project.read(path), task(closed));
        assert!(!project.path("ran").exists() && !project.path(".backlog/.locks/task-task-1").exists());
    }
}

#[test]
fn tasks_that_share_a_backlog_id_are_each_offered_and_closed() {
    let project = Project::empty();
    let task = |title, status| format!("---\nid: TASK-1\ntitle: {title}\nstatus: {status}\n---\n");
    project.write("backlog/completed/task-1 - Old.md", task("Old", "Done"));
    for title in ["Count", "Weigh"] {
        project.write(format!("backlog/tasks/task-1 - {title}.md"), task(title, "To Do"));
    }
    for (title, uri) in [("Count", "task://backlog/task-1"), ("Weigh", "task://backlog/task-1+2")] {
        let claim = claim_next(&project, "a1");
        assert_eq!([&claim["title"], &claim["uri"]], [title, uri]);
        project.text(&format!("claim done {} --close", short_id(&claim)));
        assert_eq!(project.read(format!("backlog/tasks/task-1 - {title}.md")), task(title, "Done"));
    }
    assert_eq!(each(&project.json("query findings")["findings"], "class"), ["repeated_id"; 2]);
}

#[test]
fn closing_does_not_miss_what_a_glob_names() {
    let project = Project::empty();
    project.write(TASKS, "- [ ] T001 Tidy `src/fares/*.rs` and `docs/{a,b}.md`");
    let claim = claim_next(&project, "a1");
    assert_eq!(claim["files"], json!(["src/fares/*.rs", "docs/{a,b}.md"]));
    assert_eq!(project.run(&format!("claim done {} --close", short_id(&claim))).exits(0).stderr, "");
}

#[test]
fn a_project_with_a_tracker_or_a_map_gains_no_work_until_the_settings_ask() {
    let project = with_plan();
    project.write(".beads/config.yaml", "");
    assert_eq!(project.buildable().len(), 3, "a tracker that has no export has no work to keep");
    project.write(".beads/issues.jsonl", r#"{"id": "b-1", "title": "One", "status": "open"}"#);
    assert_eq!(project.buildable(), ["task://beads/b-1"]);
    assert_eq!(project.json("recall cents --json")["total"], 1);

    project.remove(".beads");
    project.write(MAP, HEALTHY);
    assert_eq!(project.buildable(), ["component://a"]);
    assert_eq!(project.json("recall cents --json")["total"], 0);
    assert_eq!(project.at("specs/001-fares").buildable(), ["component://a"]);
    let doctor = project.text("doctor");
    assert!(
        doctor.contains("read: contract-map, 1 file(s)") && doctor.contains("`ledgers: [contract-map, speckit]`"),
        "{doctor}"
    );

    project.write("notes/TODO.md", "## Soon\n- [ ] Paint the deck\n");
    project.write(SETTINGS, "checklists: [./notes/TODO.md]");
    assert_eq!(project.buildable(), ["component://a", "task://checklist/notes/TODO.md/paint-the-deck-247d77"]);
    project.write(SETTINGS, "ledgers: [spec-kit]");
    assert_eq!(project.buildable().len(), 3);
}

#[test]
fn a_project_without_a_plan_is_told_what_was_looked_for_and_found() {
    let project = Project::empty();
    project.run("query progress").refuses("LEDGER_MISSING").says("specs/*/tasks.md, openspec/changes/*/tasks.md");
    project.write("TODO.md", "- [ ] Paint the deck");
    project.write(SETTINGS, "ledgers: [kiro]");
    project
        .run("query progress")
        .refuses("LEDGER_MISSING")
        .says("found and not read: checklist")
        .says("`ledgers: [checklist]`");
    project.write(SETTINGS, "ledgers: checklist");
    assert_eq!(project.buildable().len(), 1);

    project.write(SETTINGS, "checklists: [TODO.md, TODOS.md]");
    assert!(project.run("doctor").exits(1).stdout.contains("the settings ask for TODOS.md"));
    project.write(SETTINGS, "ledgers: [jira]");
    project
        .run("query progress")
        .refuses("SETTING_INVALID")
        .says("choose among contract-map, beads, taskmaster, backlog");
    project.write(SETTINGS, "checklists: [../TODO.md]");
    project.run("query progress").refuses("SETTING_INVALID").says("not in the project");
}

#[test]
fn a_file_that_cannot_be_opened_or_decoded_hides_no_other() {
    let project = with_plan();
    fs::create_dir_all(project.path("specs/002-folder/tasks.md")).unwrap();
    project.write("specs/003-latin/tasks.md", b"- [x] T001 One\n- [ ] T002 Caf\xe9\n");
    let findings = project.json("query findings")["findings"].clone();
    let places = each(&findings, "place").into_iter().map(|it| json!([it["path"], it["line"]]));
    assert_eq!(Value::from_iter(places), json!([["specs/002-folder/tasks.md", null], ["specs/003-latin/tasks.md", 2]]));
    project.text(&format!("claim done {} --close", short_id(&claim_next(&project, "a1"))));
    assert_eq!(fs::read(project.path("specs/003-latin/tasks.md")).unwrap(), b"- [x] T001 One\n- [x] T002 Caf\xe9\n");
    assert_eq!(project.buildable().len(), 3);
}

#[test]
fn a_cached_plan_follows_the_files_beside_it_and_the_hook_reports_on_it() {
    let project = with_plan();
    let title = || project.at("specs").json("query resolve --uri 001-fares")["title"].clone();
    assert_eq!(title(), "Fares");
    project.edit("specs/001-fares/spec.md", "Fares", "Prices");
    assert_eq!(title(), "Prices");
    project.edit(TASKS, "T002", "T001");
    let edit = json!({"tool_input": {"file_path": project.path(TASKS)}});
    assert!(project.pipe("after-edit", edit.to_string()).exits(0).stdout.contains("tasks.md:5: `T001` is already"));
}

#[test]
fn the_work_order_has_the_text_after_a_box_the_headings_above_it_and_the_constraints() {
    let project = Project::empty();
    let plan = "## Constraints\nNo floats.\n## Phase 1: Pay\n### Models\nKeep them plain.\n\
                - [ ] T001 Model a fare\n\nIt has a zone.\n- [ ] T002 Model a card\n\nIt has a chip.\n";
    project.write(TASKS, plan);
    let order = project.text("claim next --agent a1");
    for part in ["It has a zone.", "Models: Keep them plain.", "## The plan's constraints\nNo floats."] {
        assert!(order.contains(part), "no `{part}` in {order}");
    }
    assert!(!order.contains("chip"), "{order}");
}

#[test]
fn why_quotes_the_line_that_states_an_order() {
    let project = Project::empty();
    let plan = "## Phase 1: User Story 1\n- [ ] T001 Pay\n## Phase 2: User Story 2\n- [ ] T002 Refund\n\
                ## Dependencies\n- **US2**: Depends on US1\n";
    project.write(TASKS, plan);
    let why = project.text("query why --uri T002 --format text");
    assert!(why.contains(&format!("{TASKS}:6 says \"US2: Depends on US1\"")), "{why}");
}
