//! Plans whose tasks are headings.

use crate::project;

/// Each task's id, with `+` if it is finished and `!` if it is ready.
fn tasks(path: &str, plan: &str) -> String {
    let files = [(path, plan), (".project-state.yaml", "checklists: [PLAN.md]")];
    let projected = project(&files);
    let work = projected.0.entities.iter().filter(|task| task.is_work()).map(|task| {
        let is_ready = projected.buildable().contains(&task.uri.as_str());
        let sign = if task.status.as_str() == "VERIFIED" {
            "+"
        } else if is_ready {
            "!"
        } else {
            ""
        };
        format!("{}{sign}", task.uri.as_str().rsplit('/').next().unwrap())
    });
    work.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_heading_is_one_task_and_is_finished_in_any_way_that_its_author_shows() {
    for (plan, expected) in [
        ("### Task 1: a\n- [x] Step 1\n- [ ] Step 2\n```\n### Task 9\n```\n### Task 2: b", "task-1! task-2"),
        ("### Task 1: a\n- [x] Step 1\n### Task 2: b", "task-1+ task-2!"),
        ("### Task 1: Show ✅ or ` in a list ✅\n### Task 2: b", "task-1+ task-2!"),
        ("### Task 1: a\n**Status**: Complete\n### Task 2: b", "task-1+ task-2!"),
        ("| Task | Status |\n|-|-|\n| 1 | done |\n### Task 1: a\n### Task 2: b", "task-1+ task-2!"),
        ("- [x] Task 1: a\n- [ ] Task 2: b\n### Task 1: a\n### Task 2: b", "task-1+ task-2!"),
        ("**Status**: Shipped\n### Task 1: a\n### Task 2: b", "task-1+ task-2+"),
        ("### ~~Task 1: a~~\n### Task 2: b", "task-1 task-2!"),
        ("### Task 1: a\n### Task 2: b\n**Depends on**: none", "task-1! task-2!"),
        ("### U1. a\n### U2. b\n### U3. c\nDependencies: U2", "U1! U2 U3"),
    ] {
        assert_eq!(tasks("PLAN.md", plan), expected, "{plan}");
    }
}

#[test]
fn phases_are_the_tasks_only_where_nothing_finer_is() {
    for (rest, expected) in [
        ("", "phase-1! phase-2"),
        ("- [ ] T1 a", "T1!"),
        ("### Task 1: a", "task-1!"),
        ("## Chores\n- [ ] T1 a", "T1!"),
        ("## Success criteria\n- [ ] Nobody queues", "phase-1! phase-2"),
    ] {
        assert_eq!(tasks("PLAN.md", &format!("## Phase 1: Deck\n## Phase 2: Engine\n{rest}")), expected, "{rest}");
    }
}

#[test]
fn in_kiro_headings_are_tasks_only_if_no_box_has_a_number() {
    let kiro = ".kiro/specs/fares/tasks.md";
    let plan = "## Task 1: a (P)\n- [ ] It adds up\n- [ ] It rounds\n## Task 2: b (P)\n## Task 3: c\n";
    assert_eq!(tasks(kiro, plan), "task-1! task-2! task-3");
    assert_eq!(tasks(kiro, "## Task 1: a\n- [ ] 1.1 Add\n- [ ] 1.2 Round\n"), "1.1! 1.2");
}

#[test]
fn neighbours_run_together_if_a_sentence_says_so() {
    for (said, expected) in [
        ("Tasks 1 and 2 can go in parallel. Tasks 3 and 4 are independent.", "task-1! task-2! task-3 task-4"),
        ("- **Tasks 1, 2, 3**: independent of each other", "task-1! task-2! task-3! task-4"),
        ("Tasks 1 and 3 can go in parallel.", "task-1! task-2 task-3 task-4"),
        ("Tasks 1 and 2 cannot go in parallel.", "task-1! task-2 task-3 task-4"),
        ("Tasks 1 and 2 are independent of Task 4.", "task-1! task-2 task-3 task-4"),
    ] {
        let plan = format!("## Task 1: a\n## Task 2: b\n## Task 3: c\n## Task 4: d\n## Dependencies\n{said}");
        assert_eq!(tasks("PLAN.md", &plan), expected, "{said}");
    }
}
