//! What an author's marks, headings and banners do to the tasks of a plan.

use crate::{project, to_json};

const SPECKIT: &str = "specs/007-fares/tasks.md";
const KIRO: &str = ".kiro/specs/fares/tasks.md";

/// What is ready, and then each distinct remark as `meaning@line words`.
fn reading(files: &[(&str, &str)]) -> String {
    let projected = project(files);
    let remarks = projected.0.entities.iter().flat_map(|task| &task.remarks).map(|remark| {
        format!("{}@{} {}", to_json(&remark.meaning).as_str().unwrap(), remark.line.unwrap_or(0), remark.words)
    });
    let mut parts: Vec<String> = [projected.ready()].into_iter().chain(remarks).collect();
    parts.dedup();
    parts.join(" | ")
}

#[test]
fn what_is_set_aside_holds_nothing_and_what_is_blocked_or_for_a_person_does() {
    for (first, expected) in [
        ("- [ ] T001 Retry blocked payments", "T001"),
        ("- [x] T001 Sell snacks (deferred)", "T002"),
        ("- [ ] T001 Sell snacks → **Deferred**: no kiosk", "T002 | set_aside@1 Deferred: no kiosk"),
        ("- [ ] ~~T001 Sell snacks~~", "T002 | set_aside@1 ~~Sell snacks~~"),
        ("- [ ] T001 [SKIPPED] Sell snacks", "T002 | set_aside@1 SKIPPED"),
        ("- [ ] T001 Sell snacks\n  - Status: dropped", "T002 | set_aside@2 dropped"),
        ("## Future work\n- [ ] T001 Sell snacks\n## Fares", "T002 | set_aside@1 Future work"),
        ("## Success criteria\n- [ ] Nobody queues\n## Fares", "T002 | condition@1 Success criteria"),
        ("- [ ] T001 ⛔ **BLOCKED** on `src/**`", " | blocked@1 BLOCKED on `src/**`"),
        ("- [ ] T001 After the soak, drop the old table", " | blocked@1 After the soak"),
        ("- [ ] T001 After soaking, dry the rope", "T001"),
        ("- [ ] T001 User provides the bank's key", " | for_person@1 User provides"),
        ("- [ ] T001 Add a form (user provides a name). User confirms it", "T001"),
        ("- [ ] **Exit criteria**: no queue", "T002 | condition@1 Exit criteria: no queue"),
        ("- [ ] T001 Exit criteria: write them down", "T001"),
        ("- [ ] T001 Sail once. File: manual testing", " | for_person@1 File: manual testing"),
        ("- [ ] T001 Add fares. Verification: manual testing", "T001"),
        ("- [ ] T001 Add fares\n  - Files: manual testing, src/fare.rs", "T001"),
        ("- [!] T001 Take cards", " | blocked@1 [!]"),
        ("- [ ] T001 Rotate the key (do not run)", " | for_person@1 do not run"),
    ] {
        assert_eq!(reading(&[(SPECKIT, &format!("{first}\n- [ ] T002 Print\n"))]), expected, "{first}");
    }
}

#[test]
fn a_banner_is_about_the_whole_plan_and_a_note_is_not() {
    for (head, expected) in [
        ("**Status**: Draft", "1"),
        ("**Status**: Awaiting approval", " | not_approved@1 Awaiting approval"),
        ("> ⚠️ Do not implement yet", " | not_approved@1 Do not implement yet"),
        ("> For now this plan must not be executed", " | not_approved@1 For now this plan must not be executed"),
        ("> 注意。本計畫尚未核准，請等候。", " | not_approved@1 本計畫尚未核准，請等候"),
        ("> A refund that is not approved is logged", "1"),
        ("> **SUPERSEDED** by the tickets plan", " | set_aside@1 SUPERSEDED by the tickets plan"),
        ("# Reading list: tides", " | for_person@1 Reading list: tides"),
        ("# Reading list widget", "1"),
    ] {
        assert_eq!(reading(&[(KIRO, &format!("{head}\n\n- [ ] 1. Fares\n- [ ] 2. Cards\n"))]), expected, "{head}");
    }
}

#[test]
fn a_flag_that_withholds_approval_counts_until_something_is_ticked() {
    let flag = (".kiro/specs/fares/spec.json", r#"{"approvals": {"tasks": {"approved": false}}}"#);
    assert_eq!(reading(&[flag, (KIRO, "- [ ] 1. Fares")]), " | not_approved@1 approvals.tasks.approved: false");
    assert_eq!(reading(&[flag, (KIRO, "- [x] 1. Fares\n- [ ] 2. Cards")]), "2");
}

#[test]
fn a_mark_in_a_title_counts_in_the_formats_without_boxes() {
    let prd = r#"{"userStories": [{"id": "A", "title": "Snacks (deferred)", "passes": false},
                                  {"id": "B", "title": "Fares", "passes": false}]}"#;
    assert_eq!(reading(&[("prd.json", prd)]), "B | set_aside@1 deferred");
    assert_eq!(reading(&[("prd.json", &prd.replace("Snacks (deferred)", "User confirms a booking"))]), "A");
    let task = "---\nid: task-1\ntitle: '[HUMAN] Sign the lease'\nstatus: To Do\n---\n";
    assert_eq!(reading(&[("backlog/tasks/task-1.md", task)]), " | for_person@2 HUMAN");
    assert_eq!(reading(&[("backlog/tasks/task-1.md", &task.replace("To Do", "Done"))]), "");
    let plan = "<objective>Take cards (blocked on the bank)</objective>";
    assert_eq!(reading(&[(".planning/phases/01-pay/01-01-PLAN.md", plan)]), " | blocked@1 blocked on the bank");
}

#[test]
fn a_file_that_gives_no_task_says_why() {
    let prd = r#"[{"id": "A", "title": "Fares", "passes": false}]"#;
    for (path, text, cause) in [
        ("PLAN.md", "\n".into(), "gives no task"),
        ("prd.json", format!("```json\n{prd}\n```"), "starts with a code fence"),
        ("prd.json", format!("\n// Fares\n{prd}"), "starts with a comment"),
    ] {
        let projected = project(&[(path, &text), (".project-state.yaml", "checklists: [PLAN.md]")]);
        let findings = to_json(&projected.0.findings).to_string();
        assert!(findings.contains(cause), "{findings}");
    }
}
