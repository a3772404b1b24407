//! Plans and decision records in Markdown.

use project_state_projector::query::Query;
use project_state_projector::work::WorkFilter;
use serde_json::{Value, json};

use crate::{Projected, project, to_json};

const SPECKIT: &str = "specs/007-fares/tasks.md";
const KIRO: &str = ".kiro/specs/fares/tasks.md";
const OPENSPEC: &str = "openspec/changes/fares/tasks.md";

impl Projected {
    /// The last part of each buildable URI.
    pub(crate) fn ready(&self) -> String {
        crate::trackers::ready(self).join(" ")
    }

    /// Each finding as `line: message`.
    fn told(&self) -> Vec<String> {
        self.0.findings.iter().map(|it| format!("{}: {}", it.place.line.unwrap_or(0), it.message)).collect()
    }
}

/// What is ready, round after round, when all that is ready is ticked each time.
pub(crate) fn rounds(path: &str, plan: &str) -> String {
    let (mut plan, mut rounds) = (plan.to_owned(), Vec::new());
    loop {
        let projected = project(&[(path, &plan)]);
        assert_eq!(projected.told(), [""; 0]);
        let ready = projected.ready();
        if ready.is_empty() {
            return rounds.join(" | ");
        }
        for id in ready.split(' ') {
            let is_it = |line: &&str| {
                line.contains("[ ]") && line.split([' ', '*']).take(8).any(|it| it.trim_end_matches('.') == id)
            };
            let line = plan.lines().find(is_it).unwrap().to_owned();
            plan = plan.replacen(&line, &line.replacen("[ ]", "[x]", 1), 1);
        }
        rounds.push(ready);
    }
}

const STORIES: &str = "# Tasks: Fares
## Format: `[ID] [P?] [Story] Description`
- [P] tasks = different files
- [Story] names a story
```
- [ ] T900 An example
```
<!--
- [ ] T901 Left out
-->
## Phase 1: Setup
- [ ] T001 Start
## Phase 2: Foundational
- [ ] T002 [P] Table in db/fares.sql
- [ ] T003 [P] Config
## Phase 3: User Story 1 - Pay (Priority: P1)
**Goal**: A driver pays.
### Models
- [ ] T004 [P] [US1] Model a fare in `src/fare.rs`
- [ ] T005 [P] [US1] Model a card
### Service
- [ ] T006 [US1] Take payment
  in src/pay.rs (depends on T004, T005)
  - Round to cents
## Phase 4: Refunds
- [ ] T007 [US2] Refund
## Phase 5: Polish & Cross-Cutting Concerns
- [ ] T008 [US1] Document it
";

#[test]
fn spec_kit_goes_by_phases_with_parallel_runs_and_stories_side_by_side() {
    assert_eq!(rounds(SPECKIT, STORIES), "T001 | T002 T003 | T004 T005 T007 | T006 | T008");
    let projected =
        project(&[(SPECKIT, STORIES), ("specs/007-fares/spec.md", "# Feature Specification: Fares\n\nPay aboard.")]);
    let detail = json!({
        "box": " ", "id": "T006", "title": "Take payment in src/pay.rs (depends on T004, T005)",
        "description": "- Round to cents", "files": ["src/pay.rs"], "labels": ["US1"],
        "headings": ["Service"], "unit": "task://speckit/007-fares/phase-3",
    });
    projected.check(
        "task://speckit/007-fares/T006",
        json!({"detail": detail, "parent": "task://speckit/007-fares/phase-3"}),
    );
    let phase =
        json!({"title": "Phase 3: User Story 1 - Pay (Priority: P1)", "description": "**Goal**: A driver pays."});
    projected.check("task://speckit/007-fares/phase-3", json!({"detail": phase, "descriptive": true}));
    let feature = projected.entity("task://speckit/007-fares");
    assert_eq!((&feature["title"], &feature["detail"]["description"]), (&json!("Fares"), &json!("Pay aboard.")));
    let waves = projected.ask(&Query::CriticalPath)["waves"].clone();
    assert_eq!(
        Vec::from_iter(waves.as_array().unwrap().iter().map(|it| it.as_array().unwrap().len())),
        [1, 2, 3, 1, 1]
    );
}

#[test]
fn a_plan_as_people_save_it_gives_the_same_entities() {
    // A remark quotes its line as it is written, and where.
    let entities = |plan: &str| {
        let mut entities = project(&[(SPECKIT, plan)]).0.entities;
        entities
            .iter_mut()
            .flat_map(|entity| &mut entity.remarks)
            .for_each(|remark| (remark.line, remark.words) = Default::default());
        to_json(&entities)
    };
    for variant in [
        format!("\u{feff}{}", STORIES.replace('\n', "\r\n")),
        STORIES.replace('\n', "\r"),
        STORIES.replace(' ', "\u{a0}"),
        STORIES.replace("- [ ]", "* [ ]").replace("\n  ", "\n\t"),
        STORIES.replace("- [ ] T00", "1. [] T00").replace("\n  ", "\n   "),
        STORIES.replace("] T004 ", "] **T004** ").replace("] T007 ", "] T007: "),
        STORIES.replace('\n', " \n").trim_end().to_owned(),
        format!("---\ndescription: Tasks\n---\n{STORIES}"),
    ] {
        assert_eq!(entities(&variant), entities(STORIES), "{variant}");
    }
}

#[test]
fn a_ticked_box_further_down_frees_nothing_and_why_tells_order_from_need() {
    let plan = "- [ ] T001 a\n- [x] T002 b\n- [ ] T003 c\n- [ ] T004 d (after T003)\n";
    let projected = project(&[(SPECKIT, plan)]);
    assert_eq!(projected.ready(), "T001");
    let why = projected.ask(&Query::Obstacles { uri: "T004".into(), limit: 9 });
    let edges =
        Vec::from_iter(why["waits_for"].as_array().unwrap().iter().map(|it| json!([it["line"], it["by_file_order"]])));
    assert_eq!(edges, [json!([4, null]), json!([null, true])]);
}

#[test]
fn named_needs_add_edges_and_one_on_a_later_box_is_no_deadlock() {
    let run = "- [ ] T001 [P] a\n- [ ] T002 [P] b\n- [ ] T003 [P] c\n";
    for (need, expected) in [
        ("(depends on T001–T003)", "T001 T002 T003"),
        ("[Depends on T001 + T003] and T002 is next", "T001 T003"),
        ("- depends on: T001-T002. T003 is apart", "T001 T002"),
        ("(T003 depends on T001; not blocked by T002)", ""),
    ] {
        let needs =
            project(&[(SPECKIT, &format!("{run}- [ ] T004 [P] d {need}"))]).entity("task://speckit/007-fares/T004");
        let ids = crate::strings(&needs["blocked_by"]).join(" ").replace("task://speckit/007-fares/", "");
        assert_eq!(ids, expected, "{need}");
    }
    let forward = "- [ ] T001 a (depends on T004)\n- [ ] T002 b (depends on T001)\n- [ ] T003 c\n- [ ] T004 d\n";
    assert_eq!(rounds(SPECKIT, forward), "T003 | T004 | T001 | T002");
    let unknown = project(&[(SPECKIT, "- [x] T001 a (depends on T098)\n- [ ] T002 b (depends on T099)")]);
    assert_eq!(
        (unknown.ready(), unknown.findings()),
        ("".into(), vec!["unresolved_reference task://speckit/007-fares/T002".into()])
    );
}

const NESTED: &str = "# Implementation Plan
- [ ] 1. Fares
  - [ ] 1.1 Model a fare
    - Create `src/fare.rs`
    - _Requirements: 2.1, 9.9_
  - [ ]* 1.2 Property test
- [ ] 1.3 Round
- [ ] 2. Cards
  - [ ]* 2.1 Card test
- [ ] 3. Checkpoint
- [ ] 4. Refunds
  - [ ] 4.1 Refund
";

#[test]
fn in_kiro_the_leaves_are_the_work_and_optional_ones_come_last_and_hold_nothing() {
    assert_eq!(rounds(KIRO, NESTED), "1.1 | 1.3 1.2 | 2 | 3 2.1 | 4.1");
    let requirements = "# Requirements Document\n### Requirement 2\n#### Acceptance Criteria\n1. A child pays half\n";
    let projected = project(&[(KIRO, NESTED), (".kiro/specs/fares/requirements.md", requirements)]);
    let detail = &projected.entity("task://kiro/fares/1.1")["detail"];
    assert_eq!(
        (&detail["acceptance_criteria"], &detail["files"]),
        (&json!(["2.1 A child pays half"]), &json!(["src/fare.rs"]))
    );
    projected.check("task://kiro/fares/1.3", json!({"parent": "task://kiro/fares/1"}));

    let begun = project(&[(KIRO, &NESTED.replace("[ ] 1.1", "[x] 1.1").replace("[ ] 1.3", "[-] 1.3"))]);
    begun.check("task://kiro/fares/1.3", json!({"status": "WIP"}));
    let done = project(&[(KIRO, &NESTED.replace("[ ] 1.1", "[x] 1.1").replace("[ ] 1.3", "[x] 1.3"))]);
    done.check("task://kiro/fares/1", json!({"status": "VERIFIED"}));
    assert_eq!(done.ready(), "2 1.2");
}

#[test]
fn a_bare_title_over_optional_subtasks_is_no_work() {
    let plan = |own: &str| format!("- [ ] 1. Tests\n{own}\n  - [ ]* 1.1 Fares\n  - [ ]* 1.2 Cards\n- [ ] 2. Refunds\n");
    assert_eq!(rounds(KIRO, &plan("")), "2 1.1 1.2");
    assert_eq!(rounds(KIRO, &plan("  - Set up the runner")), "1 | 2 1.1 1.2");
}

#[test]
fn kiros_waves_replace_file_order_and_a_checkpoint_follows_what_is_above_it() {
    let with = |waves: &str| format!("{NESTED}## Task Dependency Graph\n```json\n{{\"waves\": {waves}}}\n```\n");
    let expected = "1.1 2 | 1.3 1.2 2.1 | 3 | 4.1";
    let objects =
        r#"[{"id": 0, "tasks": ["1.1", "2"]}, {"id": 1, "tasks": ["1.2", "1.3", "2.1"]}, {"id": 2, "tasks": ["4.1"]}]"#;
    assert_eq!(rounds(KIRO, &with(objects)), expected);
    assert_eq!(rounds(KIRO, &with(r#"[["1.1", 2], ["1.2", "1.3", "2.1"], ["4"]]"#)), expected);
    let broken = project(&[(KIRO, &with("[oops"))]);
    assert_eq!(broken.ready(), "1.1");
    assert!(broken.told()[0].starts_with("14: these waves are not JSON"), "{:?}", broken.told());
    assert_eq!(
        rounds(KIRO, "- [ ] 1.1 (P) a\n- [ ] 1.2 (P) b\n- [ ] 1.3 (P) c\n  - _Depends: 1.2_\n"),
        "1.1 1.2 | 1.3"
    );
}

#[test]
fn edges_grow_in_proportion_to_the_boxes() {
    let boxes = String::from_iter((1..=600).map(|number| format!("- [ ] {number}. task\n")));
    let waves = json!({"waves": [Vec::from_iter(1..=300), Vec::from_iter(301..=600)]});
    let projected = project(&[(KIRO, &format!("{boxes}```json\n{waves}\n```"))]);
    assert_eq!(projected.buildable().len(), 300);
    assert_eq!(projected.0.entities.iter().map(|it| it.blocked_by.len()).sum::<usize>(), 600);
    assert_eq!(projected.ask(&Query::CriticalPath)["length"], 2);
}

#[test]
fn openspec_counts_as_its_tool_does_and_leaves_out_the_archive() {
    let plan = "## 1. Fares\n- [ ] 1.1 Round\n  - [~] 1.1.1 Half cents\n- [WIP] no\n```\n+ [X] 1.2 Quoted\n```\n- [ ] 1.1 Again\n";
    let projected = project(&[
        (OPENSPEC, plan),
        ("openspec/changes/idea/proposal.md", "## Why\nBecause.\n## What Changes\nAll."),
        ("openspec/changes/archive/tasks.md", "- [ ] old"),
        ("openspec/changes/own/.openspec.yaml", "schema: lean"),
        ("openspec/changes/own/steps.md", "- [x] 1. Done"),
        ("openspec/schemas/lean/schema.yaml", "artifacts: [{id: s, generates: steps.md}]\napply: {tracks: steps.md}"),
    ]);
    assert_eq!(projected.ready(), "1.1.1");
    assert_eq!(projected.told(), ["8: `1.1` is already the number of line 2, so this box is `1.1+2`"]);
    projected.check("task://openspec/fares/1.1", json!({"parent": "task://openspec/fares/section-1"}));
    assert_eq!(
        progress(&projected, "groups"),
        ["task://openspec/fares 1 0 1 2", "task://openspec/idea 0 0 0 0", "task://openspec/own 1 0 0 0"]
    );
}

/// Each row as its URI, then finished, in progress, ready and blocked.
fn progress(projected: &Projected, list: &str) -> Vec<String> {
    let answer = projected.ask(&Query::Progress { filter: WorkFilter::default(), limit: None });
    let row = |it: &Value| {
        format!(
            "{} {} {} {} {}",
            it["uri"].as_str().unwrap(),
            it["finished"],
            it["in_progress"],
            it["ready"],
            it["blocked"]
        )
    };
    answer[list].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn the_current_feature_ranks_first_then_the_newest_that_are_begun() {
    let (begun, untouched) = ("- [x] T001 a\n- [ ] T002 b", "- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c");
    let projected = project(&[
        ("specs/001-current/tasks.md", untouched),
        ("specs/002-old/tasks.md", begun),
        ("specs/010-new/tasks.md", begun),
        ("specs/011-later/tasks.md", untouched),
        (".specify/feature.json", r#"{"feature_directory": "specs/001-current/"}"#),
    ]);
    let features = projected.buildable().into_iter().filter_map(|uri| uri.split('/').nth(3));
    assert_eq!(Vec::from_iter(features), ["001-current", "010-new", "002-old", "011-later"]);
    assert_eq!(progress(&projected, "ledgers"), ["task://speckit 2 0 4 4"]);
}

#[test]
fn a_features_goal_is_its_input_line_and_not_the_templates_advice() {
    for input in ["User description: Sell day tickets", "Sell day tickets"] {
        let spec = format!("# Tickets\n**Input**: {input}\n## Advice\nKeep it short.\n");
        let projected = project(&[("specs/001-tickets/spec.md", spec.as_str())]);
        assert_eq!(to_json(&projected.0.entities[0])["detail"]["description"], "Sell day tickets");
    }
}

#[test]
fn a_file_that_would_be_misread_is_a_finding_and_hides_no_other() {
    for (plan, told) in [
        ("- [ ] T001 a\n<<<<<<< HEAD\n- [x] T002 b\n=======\n", "2: it holds merge-conflict markers"),
        ("- [x] T001 a\n```\n- [ ] T002 b\n", "2: this code fence is never closed"),
        ("# Tasks\n### T001: Model a fare\n", "2: this task has no box"),
        ("1. Model a fare\n", "1: it has no line like `- [ ] text`"),
    ] {
        let projected = project(&[(SPECKIT, plan), (KIRO, NESTED)]);
        assert_eq!(projected.ready(), "1.1");
        assert!(matches!(&projected.told()[..], [only] if only.starts_with(told)), "{:?}", projected.told());
    }
}

fn backlog(config: &str, tasks: &[(&str, &str)]) -> Projected {
    let file = |(number, (name, keys)): (usize, &(&str, &str))| {
        let (folder, id) = name.split_once('/').unwrap_or(("tasks", name));
        (format!("backlog/{folder}/fer-{number} - a.md"), format!("---\nid: {id}\n{}\n---\n", keys.replace("; ", "\n")))
    };
    let files = Vec::from_iter(tasks.iter().enumerate().map(file));
    let config = format!("task_prefix: 'fer'\ndate_format: a: b\n{config}");
    let files = files.iter().map(|(path, text)| (&**path, &**text)).chain([("backlog/config.yml", &*config)]);
    project(&Vec::from_iter(files))
}

#[test]
fn backlog_follows_its_own_ready_rule_less_parents_with_open_children() {
    let projected = backlog(
        "",
        &[
            ("completed/FER-01", "status: Odd; dependencies: [old-9]"),
            ("FER-2", "status: done"),
            ("FER-3", "status: In Progress; dependencies: [fer-1, FER-002]; assignee: @ana; priority: High"),
            ("FER-4", "status: To Do; dependencies: [FER-3]"),
            ("FER-4.1", "parent_task_id: fer-4; assignee: [@bo, @cy]"),
            ("FER-5", "dependencies: [2]"),
            ("FER-6", "status: Done"),
            ("fer-06", "status: Done"),
            ("FER-7", "dependencies: [FER-6]"),
            ("FER-8", "title: Fix: the fare"),
        ],
    );
    assert_eq!(projected.ready(), "fer-3 fer-4.1");
    projected.check("task://backlog/fer-3", json!({"status": "WIP", "assignee": "ana", "priority": 1}));
    projected.check("task://backlog/fer-4.1", json!({"assignee": "bo", "parent": "task://backlog/fer-4"}));
    let told = projected.told();
    assert_eq!(
        told[..2],
        [
            "3: task://backlog/fer-5 needs `2`, which is the id of no task in tasks/ or completed/",
            "3: task://backlog/fer-7 needs `FER-6`, which is the id of several tasks",
        ]
    );
    assert!(
        told.len() == 4 && told[2].starts_with("3: invalid YAML") && told[3].contains("has the same id as"),
        "{told:?}"
    );
    assert_eq!(progress(&projected, "groups"), ["task://backlog/fer-4 0 0 1 0"]);
}

#[test]
fn of_two_backlog_tasks_with_one_id_the_parent_is_the_one_that_is_spelled_the_same() {
    let projected =
        backlog("", &[("FER-1", "title: a"), ("FER-001", "title: b"), ("FER-2", "parent_task_id: fer-001")]);
    projected.check("task://backlog/fer-2", json!({"parent": "task://backlog/fer-001+2"}));
    assert_eq!(projected.ready(), "fer-1 fer-2");
}

#[test]
fn a_backlog_status_means_what_its_words_say_and_else_what_its_place_does() {
    for (statuses, expected) in [
        ("Idea, Done, Dropped", "PLANNED, VERIFIED, RETIRED"),
        ("To Do, Won't do, ✅ Done, Blocked, On hold", "PLANNED, RETIRED, VERIFIED, BLOCKED, BLOCKED"),
        (
            "To Do, Dev done, Done, Shipped, In Review, Later",
            "PLANNED, IN_REVIEW, VERIFIED, VERIFIED, IN_REVIEW, SKIPPED",
        ),
        ("Icebox, Ready, Unblocked, Rejected, Live, Cancelled", "SKIPPED, PLANNED, WIP, BLOCKED, VERIFIED, RETIRED"),
        ("To Do, Doing, Review needed", "PLANNED, WIP, IN_REVIEW"),
        ("To Do, Doing, Reviewed", "PLANNED, WIP, VERIFIED"),
        ("Ideas, Blocked", "PLANNED, BLOCKED"),
        ("To Do, Design, In Progress", "PLANNED, WIP, WIP"),
        ("Offen, Waiting for review, Abgenommen", "PLANNED, IN_REVIEW, VERIFIED"),
    ] {
        let keys = statuses.split(", ").zip(1..).map(|(status, id)| (format!("FER-{id}"), format!("status: {status}")));
        let keys: Vec<_> = keys.collect();
        let tasks: Vec<_> = keys.iter().map(|(id, keys)| (&**id, &**keys)).collect();
        let projected = backlog(&format!("statuses: [{statuses}]\nlabels: ["), &tasks);
        let meanings =
            projected.0.entities.iter().map(|task| task.modifier.map_or(task.status.as_str(), |own| own.as_str()));
        assert_eq!((meanings.collect::<Vec<_>>().join(", "), projected.told()), (expected.into(), vec![]));
    }
    let tasks = [
        ("FER-1", "status: Wontfix; dependencies: [FER-9]"),
        ("FER-2", "status: [Blocked]"),
        ("FER-3", "dependencies: [FER-1]"),
        ("FER-4", "dependencies: [FER-2]"),
    ];
    let projected = backlog("statuses:\n- To Do\n- Done\n- Wontfix\n- Blocked", &tasks);
    assert_eq!((projected.ready(), projected.told()), ("fer-3".into(), vec![]));
}

#[test]
fn backlogs_front_matter_can_end_in_any_way_and_name_people_without_quotes() {
    for (text, assignee, description) in [
        ("---\nid: TASK-1\nassignee: @o'neil\n---## Description\nWeigh it.", "o'neil", json!("Weigh it.")),
        ("--- yaml\nid: TASK-1\nassignee: [@ana, \"@bo\"] # both\n-----\nWeigh it.", "ana", json!("Weigh it.")),
        ("---\nid: TASK-1\nassignee:\n\t- ana\n---\n", "ana", json!(null)),
        ("---\nid: TASK-1\nreporter: Team: fares\nassignee: @ana @bo\n", "ana @bo", json!(null)),
    ] {
        let task = project(&[("backlog/tasks/task-1.md", text)]).entity("task://backlog/task-1");
        assert_eq!((&task["assignee"], &task["detail"]["description"]), (&json!(assignee), &description), "{text}");
    }
}

#[test]
fn a_backlog_task_keeps_its_texts_and_files_with_or_without_markers() {
    let top = "---\nid: task-1\ntitle: >-\n  Price a\n  crossing\nmodified_files: [src/a.rs]\nreferences: ['https://example.com', 'src/b.rs:7']\n---\n";
    let plain = "## Description\n\nBy length.\n## Why\nFair.\n\n## Acceptance Criteria\n- [ ] #1 Half\n";
    let marked = "## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\nBy length.\n## Why\nFair.\n<!-- SECTION:DESCRIPTION:END -->\n\
                  ## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Half\n<!-- AC:END -->\n";
    for body in [plain, marked] {
        let projected = project(&[
            ("plans/tasks/task-1.md", &format!("{top}{body}")),
            ("backlog.config.yml", "backlog_directory: plans"),
        ]);
        let task = projected.entity("task://backlog/task-1");
        let kept =
            ["title", "description", "acceptance_criteria", "files", "documentation"].map(|key| &task["detail"][key]);
        let expected = json!([
            "Price a crossing",
            "By length.\n## Why\nFair.",
            "- [ ] #1 Half",
            ["src/a.rs", "src/b.rs"],
            ["https://example.com"]
        ]);
        assert_eq!(json!(kept), expected);
    }
}

#[test]
fn a_decision_record_has_its_status_in_any_style() {
    for (text, status, standing, successor) in [
        ("# 1. Flat\n## Status\n\nAccepted\n\nSupersedes [0. Old](0000-old.md)", "Accepted", "accepted", None),
        (
            "# 1. Flat\n## Status\nSuperceded by [9. New](0009-new.md)",
            "Superceded by [9. New](0009-new.md)",
            "ended",
            Some("0009-new"),
        ),
        ("---\nstatus: superseded by ADR-0009\n---\n# Flat", "superseded by ADR-0009", "ended", Some("0009-new")),
        ("# ADR-0001: Flat\n- Status: proposed", "proposed", "proposed", None),
        ("# Flat\n- **Status:** `Rejected`", "Rejected", "ended", None),
        (
            "# Flat\n| Field | Value |\n|---|---|\n| **Status** | Accepted · Shipped |",
            "Accepted · Shipped",
            "accepted",
            None,
        ),
        ("# Flat\n| Date | Status |\n|---|---|\n| today | On hold |", "On hold", "proposed", None),
        ("# ADR 1：Flat\n- 狀態：Proposed；等待船長", "Proposed；等待船長", "proposed", None),
        ("# Flat\n- **状态：** 已废弃", "已废弃", "ended", None),
        ("# Flat\n## ステータス\n提案中", "提案中", "proposed", None),
        ("# Flat\n## Status\nPartly superseded by ADR 9", "Partly superseded by ADR 9", "accepted", Some("0009-new")),
    ] {
        let projected = project(&[("docs/adr/0001-flat.md", text), ("docs/adr/0009-new.md", "# New")]);
        let record = to_json(&projected.0.decisions[0]);
        let expected = json!(["Flat", status, standing, successor.map(|stem| format!("decision://{stem}"))]);
        assert_eq!(json!(["title", "status", "standing", "successor"].map(|key| &record[key])), expected, "{text}");
    }
}

#[test]
fn a_decision_records_status_that_is_not_understood_is_a_finding_with_its_line() {
    for (text, lines, standing) in [
        ("# Flat\n\n## Status\n\nAbgelehnt", &[5][..], "accepted"),
        ("# Flat\n- **Statut :** Remplacé", &[2], "accepted"),
        ("# Flat\n\nСтатус: отклонено", &[3], "accepted"),
        ("---\nstatus: rechazado\n---\n# Flat", &[2], "accepted"),
        ("# Flat\n## Estado\nRechazado (rejected)", &[], "ended"),
        ("# Flat\n- Status: Implemented", &[], "accepted"),
        ("# Flat\n- Status: Implemented, then reverted", &[], "ended"),
        ("# Flat\nNo status at all.", &[], "accepted"),
    ] {
        let projected = project(&[("docs/adr/0001-flat.md", text)]).0;
        let found = Vec::from_iter(projected.findings.iter().map(|finding| finding.place.line.unwrap()));
        assert_eq!(json!([found, projected.decisions[0].standing]), json!([lines, standing]), "{text}");
    }
}

#[test]
fn a_decision_record_in_chinese_has_its_date_and_its_decision() {
    let text = "# 票價\n- 日期：2026-03-02\n## 背景\n零錢太多\n## 決策\n一律十元\n";
    let record = to_json(&project(&[("docs/adr/0001-flat.md", text)]).0.decisions[0]);
    assert_eq!(json!([record["date"], record["decision"]]), json!(["2026-03-02T00:00:00Z", "一律十元"]));
}

#[test]
fn a_decision_record_can_be_looked_up_and_changes_no_list_or_count() {
    let record =
        "# Cents\n## Context\nSee 007-fares, a well-known case.\n## Decision\nStore cents in [it](../src/fare.rs).";
    let with = project(&[
        (SPECKIT, STORIES),
        ("decided/ADR-2-cents.md", record),
        ("decided/0000-template.md", "# T"),
        (".adr-dir", "decided\n"),
    ]);
    let without = project(&[(SPECKIT, STORIES)]);
    assert_eq!(
        (&with.0.entities, &with.0.by_status, with.buildable()),
        (&without.0.entities, &without.0.by_status, without.buildable())
    );
    assert_eq!(with.0.decisions.len(), 1);
    let resolved = with.ask(&Query::Resolve { uri: "decision://ADR-2-cents".into() });
    assert_eq!(resolved["node"]["about"], json!(["src/fare.rs", "task://speckit/007-fares"]));
    assert_eq!(with.ask(&Query::Search { text: "store cents".into(), limit: 1 })["matches"][0]["kind"], "decision");
}
