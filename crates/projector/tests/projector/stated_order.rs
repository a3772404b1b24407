//! The order that an author states, against the one that the format would give.

use crate::plans::rounds;
use crate::project;

const SPECKIT: &str = "specs/007-fares/tasks.md";

fn stories(prefix: &str) -> String {
    (1..=4).map(|n| format!("## Phase {n}: User Story {prefix}{n}\n- [ ] T{n} Work\n")).collect()
}

#[test]
fn stories_go_in_the_order_of_a_list_a_chain_a_table_or_a_diagram() {
    for (stated, expected) in [
        ("- **US2**: May use US1, but stands alone", "T1 T2 T3 T4"),
        ("- **US2**: Depends on US1\n- US3 needs US4", "T1 T4 | T2 T3"),
        ("- **US4 Receipts**: Depends on the forms of US1-US3", "T1 T2 T3 | T4"),
        ("- US1 depends on US2\n- US2 depends on US1", "T2 T3 T4 | T1"),
        ("US1 → US2 + US3 → US4", "T1 | T2 T3 | T4"),
        ("US1 → US2 (by priority) OR all in parallel", "T1 T2 T3 T4"),
        ("| Story | Depends on |\n|---|---|\n| US3 | US1, US2 |\n| US4 | none |", "T1 T2 T4 | T3"),
        ("```\nUS1   US2\n └──┬──┘\n    ▼\n   US3\n  Cards\n    ↓\n   US4\n```", "T1 T2 | T3 | T4"),
        ("```\nUS1   US2\n ▼     ▼\nUS3   US4\n```", "T1 T2 | T3 T4"),
        ("```\n├─→ US1 ─→ US2\n│    ↓\n└─→ US3\n```", "T1 T2 T3 T4"),
    ] {
        assert_eq!(rounds(SPECKIT, &format!("{}## Dependencies\n{stated}\n", stories(""))), expected, "{stated}");
    }
    let contradicted = stories("").replace("T1 Work", "T1 Work (depends on T2)") + "## Dependencies\nUS1 → US2";
    assert_eq!(rounds(SPECKIT, &contradicted), "T2 T3 T4 | T1");
    let of_an_epic = format!("{}## Dependencies\n- **TASK-US4**: Depends on TASK-US2\n", stories("TASK-US"));
    assert_eq!(rounds(SPECKIT, &of_an_epic), "T1 T2 T3 | T4");
}

#[test]
fn a_tasks_own_line_frees_it_and_a_failing_test_comes_first() {
    for (plan, expected) in [
        ("- [ ] T1 a\n- [ ] T2 b\n  - Depends: none\n- [ ] T3 c", "T1 T2 | T3"),
        ("- [ ] T1 a\n- [ ] T2 b\n- [ ] T3 c\n  - Depends on: T1", "T1 | T2 T3"),
        ("- [ ] T1 [P] Write a failing test\n- [ ] T2 [P] Pass it", "T1 | T2"),
        ("## Phase 1\n### Tests (write first)\n- [ ] T1 [P] a\n- [ ] T2 [P] b\n### Code\n- [ ] T3 [P] c", "T1 T2 | T3"),
    ] {
        assert_eq!(rounds(SPECKIT, plan), expected, "{plan}");
    }
}

#[test]
fn the_sections_of_a_checklist_are_side_by_side_unless_they_are_numbered() {
    let plan = |first, second| format!("## {first}\n- [ ] T1 a\n- [ ] T2 b\n## {second}\n- [ ] T3 c\n");
    assert_eq!(rounds("TODO.md", &plan("Deck", "Engine")), "T1 T3 | T2");
    assert_eq!(rounds("TODO.md", &plan("1. Deck", "2. Engine")), "T1 | T2 | T3");
    assert_eq!(rounds("TODO.md", &plan("Week 1", "Week 2")), "T1 | T2 | T3");
    let in_one_phase = format!("# Ferry\n## Phase 1\n{}", plan("Deck", "Engine").replace("## ", "### "));
    assert_eq!(rounds("TODO.md", &in_one_phase), "T1 T3 | T2");
    assert_eq!(rounds("TODO.md", &format!("{in_one_phase}## Phase 2\n- [ ] T4 d")), "T1 | T2 | T3 | T4");
    let backwards = plan("Phase 1: User Story 1", "Phase 2: User Story 2") + "## Dependencies\nUS1 needs US2";
    assert_eq!(rounds("TODO.md", &backwards), "T1 | T2 | T3");
}

#[test]
fn a_change_waits_for_an_open_one_that_it_names() {
    let ready = |fares: &str| {
        let cards = ("openspec/changes/add-cards/tasks.md", "Depends on `add-fares`.\n\n- [ ] 2.1 Cards");
        project(&[cards, ("openspec/changes/add-fares/tasks.md", fares)]).ready()
    };
    assert_eq!([ready("- [ ] 1.1 Fares"), ready("- [x] 1.1 Fares")], ["1.1", "2.1"]);
}
