//! An agent fails only its own attempt, and one that cannot work at all costs the plan nothing.

use super::*;

#[test]
fn each_way_to_misbehave_fails_only_that_attempt() {
    for (flags, misdeed, expected) in [
        ("", "touch some; echo 'out of wax'; exit 3", "failed: the agent failed (exit status: 3): out of wax"),
        (
            "",
            "echo All done",
            "failed: the agent changed nothing outside the plan, and did not say why with `claim done --note`",
        ),
        ("", "touch some; git switch -qc mine", "failed: the agent removed its worktree, or left its branch"),
        ("", "rm -rf \"$PWD\"", "failed: the agent removed its worktree, or left its branch"),
        ("", "project-state claim abandon --note 'no wax'", "failed: its claim was given up: no wax"),
        (
            "",
            "echo ':' > .project-state.yaml; echo '[' >> .project-state.yaml; exit 1",
            "failed: the agent failed (exit status: 1)",
        ),
        ("--timeout 4", "exec yes", "failed: the agent was stopped after 4 s: y"),
        ("--silence 4", "exec sleep 600", "failed: the agent was stopped after 4 s of silence"),
    ] {
        let lead = with_plan("--", TEST);
        let script = format!(
            "if test $id$try = T0011; then {misdeed}; else git checkout -q HEAD .project-state.yaml; {WORKS}; fi"
        );
        let ran = run(&lead, flags, &script, 0);
        assert_eq!([ran.attempts_at("T001"), ran.attempts_at("T002")], [vec![expected, "done: -"], vec!["done: -"]]);
        assert_tidy(&lead);
    }
}

#[test]
fn an_agent_that_never_reads_and_leaves_a_child_is_done_and_the_child_ends() {
    let lead = with_files(&[
        (PLAN, &format!("- [ ] T001 Step\n{}", "  - a long detail of the step\n".repeat(5000))),
        (SETTINGS, TEST),
    ]);
    add_hook(&lead, "../box/agent", &format!("sleep 600 & echo $! > {}; touch work", outside(&lead, "box/pid")));
    start(&lead, "").exits(0);
    super::stopping::assert_gone(&lead.read("../box/pid"));
}

#[test]
fn no_change_is_done_if_the_agent_says_why() {
    let lead = with_plan("-", TEST);
    run(&lead, "", "project-state claim done --note 'It was there already'", 0);
    assert_eq!(lead.read(PLAN), plan("x"));
}

#[test]
fn a_task_that_keeps_failing_waits_for_a_person_and_the_rest_land() {
    for misdeed in ["touch bad", "exit 1"] {
        let lead = with_plan("---", TEST);
        let ran = run(&lead, "", &format!("if test $id = T002; then {misdeed}; else {WORKS}; fi"), 1);
        assert_eq!((ran.needs(), lead.read(PLAN)), (vec![json!("attempts")], plan("x-x")));
    }
}

#[test]
fn an_agent_that_fails_on_everything_stops_the_run_and_parks_no_task() {
    for marks in ["-", "------------"] {
        let lead = with_plan(marks, TEST);
        for _ in 0..2 {
            let ran = run(&lead, "", "echo 'Please sign in' >&2; exit 1", 1);
            assert_eq!((&ran.summary["stopped"]["code"], ran.needs()), (&json!("AGENT_UNUSABLE"), vec![]));
            assert!(ran.summary["stopped"]["message"].as_str().unwrap().ends_with("Please sign in"));
        }
        run(&lead, "", WORKS, 0);
    }
}

#[test]
fn what_would_fail_on_every_task_is_refused_before_any_claim() {
    let refused = |lead: &Project, code| Outcome::of(&mut run_command(lead, "")).refuses(code);
    let lead = with_plan("-", "");
    refused(&lead, "AGENT_UNUSABLE");
    give_agent(&lead, WORKS);
    refused(&lead, "CANNOT_LAND").says("no test");
    lead.write(SETTINGS, TEST);
    refused(&lead, "CANNOT_RUN").says(SETTINGS);
    lead.commit_all("settings");
    lead.write(PLAN, plan("--"));
    refused(&lead, "CANNOT_RUN").says(PLAN);
    assert_eq!(lead.json("claim list --all --json")["claims"], json!([]));
}

#[test]
fn a_failing_setup_or_trunk_blames_no_task() {
    for (settings, code) in [
        ("setup: exit 1\ntest: 'true'", "AGENT_UNUSABLE"),
        ("setup: touch stray\ntest: 'true'", "AGENT_UNUSABLE"),
        ("test: exit 1", "TRUNK_FAILS"),
    ] {
        let lead = with_plan("--", settings);
        assert_eq!(run(&lead, "", WORKS, 1).summary["stopped"]["code"], code);
        let standup = lead.json("standup --json");
        assert_eq!(fields(&standup, &["abandoned", "sent_back"]), json!([[], []]));
    }
}

#[test]
fn a_hook_that_refuses_the_commit_is_not_bypassed() {
    let lead = with_plan("-", TEST);
    add_hook(&lead, ".git/hooks/pre-commit", "if test -e untidy; then echo Tidy up; exit 1; fi");
    let ran = run(&lead, "", "if test $try = 1; then touch untidy; else mv untidy tidy; fi", 0);
    assert!(ran.attempts_at("T001")[0].ends_with("Tidy up") && lead.read("../box/order-T001-2").contains("Tidy up"));
}

#[test]
fn a_new_file_of_secrets_never_lands() {
    let lead = with_plan("-", TEST);
    let script = format!(
        "{WORKS}; if test $try = 1; then echo DB_PASSWORD=made-up-4711 > .env; else echo .env > .gitignore; fi"
    );
    let attempts = run(&lead, "", &script, 0).attempts_at("T001");
    assert_eq!(attempts, ["failed: .env seems to hold a secret, and was removed; have git ignore it first", "done: -"]);
    assert_eq!(git_lines(&lead, "log --all --full-history --format=%s -- .env"), [""; 0]);
}

#[test]
fn no_ref_keeps_a_file_of_secrets_however_the_attempt_ends() {
    let commit = "git add . && git commit -qm leak";
    for end in [
        "exit 1".into(),
        format!("{commit}; exit 1"),
        format!("{commit}; rm .env"),
        format!("{commit}; project-state claim abandon"),
    ] {
        let lead = with_plan("-", TEST);
        run(
            &lead,
            "",
            &format!("test $try = 2 && exit; echo DB_PASSWORD=made-up-4711 > .env; echo oak > hive; {end}"),
            0,
        );
        assert_eq!(git_lines(&lead, "log --all --full-history --format=%s -- .env"), [""; 0], "{end}");
        assert_eq!(lead.read("hive"), "oak\n");
    }
}

#[test]
fn work_that_makes_its_own_task_unreadable_is_sent_back() {
    let file = "backlog/tasks/task-1 - Saw.md";
    let lead = with_files(&[(file, "---\nid: task-1\ntitle: Saw\nstatus: To Do\n---\n"), (SETTINGS, TEST)]);
    let ran = run(&lead, "", &format!("{WORKS}; printf -- '---\\ntitle: [oops\\n---\\n' > '{file}'"), 1);
    assert!(ran.summary["needs_you"][0]["text"].as_str().unwrap().contains("it breaks the plan"));
    assert_eq!(history(&lead).len(), 1);
}

#[test]
fn ticks_on_the_boxes_that_an_agent_was_to_leave_do_not_land() {
    let plan = |[first, second]: [char; 2]| {
        format!(
            "## Phase 1: Hives\n- [{first}] T001 Saw\n- [{second}] T002 Nail\n- [ ] T003 Manual test: lift it\n- [ ] T004 Ship\n"
        )
    };
    for note in ["", " (done)"] {
        let lead = with_files(&[(PLAN, &plan([' ', ' '])), (SETTINGS, TEST)]);
        let script = format!("{WORKS}; sed '/T00/s/$/{note}/; s/\\[ ]/[x]/' {PLAN} > ticked; mv ticked {PLAN}");
        assert_eq!(run(&lead, "", &script, 1).needs(), ["for_person"]);
        assert_eq!(lead.read(PLAN).replace(" (done)", ""), plan(['x', 'x']));
    }
}
