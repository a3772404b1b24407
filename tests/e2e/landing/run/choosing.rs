//! Which work a run's agents get, and in which order.

use super::*;

const STORIES: &str = "## Phase 1: Setup
- [ ] T001 Buy wood
- [ ] T002 Saw it
## Phase 2: User Story 1
- [ ] T003 [P] Build a roof in roof.txt
- [ ] T004 [P] Paint roof.txt
- [ ] T005 [P] Build a floor in floor.txt
## Phase 3: Polish
- [ ] T006 Manual check: lift the hive
- [ ] T007 Write it down
";

fn with_stories() -> Project {
    with_files(&[(PLAN, STORIES), ("specs/001-old/tasks.md", "- [ ] T001 A stray box\n"), (SETTINGS, TEST)])
}

#[test]
fn a_dry_run_shows_the_rounds_of_the_current_feature_and_starts_nothing() {
    let lead = with_stories();
    give_agent(&lead, WORKS);
    let text = lead.text("run --dry-run -- ../box/agent").replace(&*lead.root.to_string_lossy(), "ROOT");
    insta::assert_snapshot!(text, @r#"
    task://speckit/004-hives: 4 work order(s) in 3 round(s), onto trunk. Up to 2 agent(s) can be busy. 1 task(s) would wait for a person. 1 task(s) are open in other parts of the plan, which --all includes.

    ## Order
    - Round 1: task://speckit/004-hives/phase-1: Phase 1: Setup (2 boxes)
    - Round 2: task://speckit/004-hives/T003: Build a roof in roof.txt
    - Round 2: task://speckit/004-hives/T005: Build a floor in floor.txt
    - Round 3: task://speckit/004-hives/T004: Paint roof.txt

    ## Left for a person
    - task://speckit/004-hives/T006: Manual check: lift the hive; specs/004-hives/tasks.md:9 says "Manual check: lift the hive"

    ## Commands
    - agent: 'ROOT/../box/agent'
    - test: if test -e bad; then echo a bad file; exit 1; fi
    "#);
    assert_eq!((starts(&lead).len(), git_lines(&lead, "worktree list").len()), (0, 1));
}

#[test]
fn a_phase_is_one_order_whose_ticked_boxes_close_and_a_persons_step_ends_the_run() {
    let lead = with_stories();
    let tick = |id: &str| format!("sed 's/\\[ \\] {id}/[x] {id}/' {PLAN} > plan; mv plan {PLAN}");
    let script = format!(
        "case $id$try in phase-11) touch wood;; phase-12) {};; T003*|T004*) mkdir $box/roof && sleep 0.2 && echo $id >> roof.txt && rmdir $box/roof;; *) {WORKS};; esac",
        tick("T001")
    );
    let ran = run(&lead, "--agents 3", &script, 1);
    assert_eq!(ran.attempts_at("phase-1"), ["failed: the agent ticked none of its boxes", "done: -"]);
    assert_eq!((starts(&lead).len(), lead.read("roof.txt").lines().count()), (6, 2));
    assert_eq!((ran.needs(), lead.read(PLAN).matches("[x]").count()), (vec![json!("for_person")], 5));

    lead.text("task done T006");
    lead.commit_all("lifted");
    assert_eq!(start(&lead, "").exits(0).summary["open_elsewhere"], 1);
    assert_eq!(lead.read("specs/001-old/tasks.md"), "- [ ] T001 A stray box\n");
}

#[test]
fn the_longest_chain_goes_first_and_starts_after_what_it_needs_has_landed() {
    let chain = "- [ ] T001 [P] Alone\n- [ ] T002 [P] First\n- [ ] T003 [P] Second (after T002)\n";
    let lead = with_files(&[(PLAN, chain), (SETTINGS, TEST)]);
    run(&lead, "--agents 1", &format!("test $id != T003 || test -e T002.txt || exit 1; {WORKS}"), 0);
    assert_eq!(starts(&lead), ["T002", "T001", "T003"]);
}

#[test]
fn max_tasks_is_kept() {
    let lead = with_plan("-----", TEST);
    assert_eq!(run(&lead, "--agents 4 --max-tasks 2", WORKS, 1).summary["stopped"]["code"], "RUN_STOPPED");
    assert_eq!(lead.read(PLAN), plan("xx---"));
}

#[test]
fn a_run_waits_for_an_agent_that_works_by_hand_and_lands_its_work() {
    let lead = with_files(&[
        (PLAN, "- [ ] T001 [P] By hand\n- [ ] T002 [P] Beside it\n- [ ] T003 After both\n"),
        (SETTINGS, TEST),
    ]);
    let desk = desk(&lead, "hand");
    desk.text(&format!("claim create --agent hand --uri {}", uri(1)));
    give_agent(&lead, WORKS);
    let started = start(&lead, "");
    eventually(|| lead.path("T002.txt").exists());
    hand_in(&desk, &[("hand.txt", "")]);
    assert_eq!((started.exits(0).summary["landed"].as_array().unwrap().len(), starts(&lead).len()), (3, 2));
}

#[test]
fn a_tracker_that_we_cannot_edit_is_worked_off_too() {
    let export = r#"{"id":"h-1","title":"Frame","status":"open"}
{"id":"h-2","title":"Comb","status":"open","dependencies":[{"depends_on_id":"h-1","type":"blocks"}]}"#;
    let lead = with_files(&[(".beads/issues.jsonl", export), (SETTINGS, TEST)]);
    let ran = run(&lead, "", WORKS, 0);
    assert_eq!((starts(&lead), ran.needs()), (vec!["h-1".into(), "h-2".into()], vec![json!("close"); 2]));
}

#[test]
fn a_group_that_has_landed_in_part_frees_nothing() {
    let plan = "## Phase 1: User Story 1\n- [ ] T001 [US1] Saw\n- [ ] T002 [US1] Manual test: lift it\n\
        ## Phase 2: User Story 2\n- [ ] T003 [US2] Paint\n- [ ] T004 [US2] Dry\n## Dependencies\n- **US2**: Depends on US1\n";
    let lead =
        with_files(&[(PLAN, &plan.replace("- [ ] T002", "- [ ] T005 [US1] Nail\n- [ ] T002")), (SETTINGS, TEST)]);
    run(&lead, "", &format!("{WORKS}; sed 's/\\[ \\] T001/[x] T001/' {PLAN} > plan; mv plan {PLAN}"), 1);
    assert_eq!(starts(&lead), ["phase-1", "T005"]);
}

#[test]
fn the_order_names_the_test_and_a_parents_says_that_its_parts_have_landed() {
    let export = r#"{"id":"h-1","title":"Hive","status":"open","issue_type":"task"}
{"id":"h-2","title":"Comb","status":"open","dependencies":[{"depends_on_id":"h-1","type":"parent-child"}]}"#;
    let lead = with_files(&[(".beads/issues.jsonl", export), (SETTINGS, "test: test -e h-2.txt\n")]);
    run(&lead, "", WORKS, 0);
    let order = lead.read("../box/order-h-1-1");
    for words in ["All its parts are finished", "Comb (finished)", "## It lands only if this passes\n- test -e h-2.txt"]
    {
        assert!(order.contains(words), "{order}");
    }
    assert!(lead.text("standup").contains("landed after test -e h-2.txt passed"));
}

#[test]
fn the_trunk_stays_the_same_when_the_lead_switches_branches() {
    let lead = with_plan("--", TEST);
    give_agent(&lead, &format!("touch $box/begun; until_there switched; {WORKS}"));
    let started = start(&lead, "");
    eventually(|| lead.path("../box/begun").exists());
    lead.git("switch --create aside");
    lead.write("../box/switched", "");
    started.exits(0);
    assert_eq!(
        [lead.git(&format!("show trunk:{PLAN}")).trim(), lead.read(PLAN).trim()],
        [plan("xx").trim(), plan("--").trim()]
    );
}

#[test]
fn neither_an_idle_agent_nor_a_missing_test_costs_a_task_its_last_attempt() {
    let lead = with_plan("---", TEST);
    let ran = run(&lead, "", "true", 1);
    assert_eq!((&ran.summary["stopped"]["code"], ran.needs()), (&json!("AGENT_UNUSABLE"), Vec::new()));
    let attempts = starts(&lead).len();
    lead.run("run --test no-such-program -- ../box/agent").refuses("CANNOT_RUN").says("no-such-program");
    assert_eq!(starts(&lead).len(), attempts);
    lead.run("run --dry-run -- no-such-agent").exits(0).says("AGENT_UNUSABLE");
}

#[test]
fn a_plan_is_not_finished_while_one_of_its_files_cannot_be_read() {
    let overlong = format!("- [ ] T001 {}\n", "x".repeat(1 << 21));
    let lead = with_files(&[(PLAN, &plan("-")), ("specs/005-wax/tasks.md", &overlong), (SETTINGS, TEST)]);
    assert_eq!(run(&lead, "--all", WORKS, 1).summary["complete"], false);
    lead.run("claim next --agent a").refuses("NOTHING_TO_CLAIM").says("005-wax/tasks.md");
}
