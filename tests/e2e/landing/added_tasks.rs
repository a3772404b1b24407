//! Tasks that a branch adds land open, and with ids of their own.

use serde_json::json;

use super::{PLAN, TEST, desk, done, fields, history, land, outcomes, plan, with_files, with_plan, work_on};
use crate::support::SETTINGS;

fn backlog_task(id: usize, title: &str, status: &str) -> (String, String) {
    let text = format!("---\nid: TASK-{id}\ntitle: {title}\nstatus: {status}\n---\n");
    (format!("backlog/tasks/task-{id} - {title}.md"), text)
}

#[test]
fn the_second_branch_to_add_an_id_is_sent_back() {
    // The second plan has a repeat already, for which nobody is blamed.
    for start in [plan("--"), plan("--") + "- [ ] T007 Paint\n- [ ] T007 Sand\n"] {
        let lead = with_files(&[(PLAN, &start), (SETTINGS, TEST)]);
        done(&lead, 1, &[("one", "1"), (PLAN, &format!("{start}- [ ] T003 Weigh the honey\n"))]);
        done(&lead, 2, &[("two", "2"), (PLAN, &format!("{start}- [ ] T003 Count frames\n"))]);
        let reply = land(&lead, "", 1);
        assert_eq!(outcomes(&reply), ["Step 1: landed", "Step 2: sent_back"]);
        let cause = reply["tasks"][1]["cause"].as_str().unwrap();
        assert!(cause.starts_with("it adds a task with an id that is taken: ") && cause.contains("T003"), "{cause}");
        assert_eq!(lead.read(PLAN), start.replacen("[ ]", "[x]", 1) + "- [ ] T003 Weigh the honey\n");
    }
}

#[test]
fn a_trackers_new_task_needs_a_free_id_and_an_open_status() {
    let old = [1, 2, 3].map(|id| backlog_task(id, &format!("Step {id}"), "To Do"));
    let mut files = vec![("backlog/config.yml", "statuses: [To Do, Done]\n"), (SETTINGS, TEST)];
    files.extend(old.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    let lead = with_files(&files);
    let new = [backlog_task(4, "Weigh", "To Do"), backlog_task(4, "Count", "To Do"), backlog_task(5, "Paint", "Done")];
    for (id, (path, text)) in (1..).zip(&new) {
        let agent = format!("a{id}");
        work_on(&desk(&lead, &agent), &agent, &format!("TASK-{id}"), &[(&agent, ""), (path, text)]);
    }
    let reply = land(&lead, "", 1);
    assert_eq!(outcomes(&reply), ["Step 1: landed", "Step 2: sent_back", "Step 3: sent_back"]);
    assert!(reply["tasks"][1]["cause"].as_str().unwrap().contains("the same id as task://backlog/task-4"), "{reply}");
    assert_eq!(fields(&reply["tasks"][2], &["cause"]), json!(["it adds closed tasks: task://backlog/task-5"]));
}

#[test]
fn a_box_that_is_added_ticked_lands_open() {
    const OTHER: &str = "specs/005-honey/tasks.md";
    let lead = with_plan("x--", TEST);
    // Step 1 was closed before it was reworded.
    let theirs = plan("xx-x").replace("Step 1", "Step 1 again");
    done(&lead, 2, &[("two", "2"), (PLAN, &theirs), (OTHER, "- [X] T001 Jar it\r\n- [ ] T002 Sell it\r\n")]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 2: landed"]);
    assert_eq!(lead.read(PLAN), plan("xx--").replace("Step 1", "Step 1 again"));
    assert_eq!(lead.read(OTHER), "- [ ] T001 Jar it\r\n- [ ] T002 Sell it\r\n");
    assert_eq!(
        (history(&lead), lead.git("status --porcelain")),
        (vec!["first".into(), "Step 2".into()], String::new())
    );
}

#[test]
fn closed_tasks_stay_closed_when_their_plan_is_moved() {
    const MOVED: &str = "specs/009-hives/tasks.md";
    let lead = with_plan("x--", TEST);
    let ann = desk(&lead, "ann");
    ann.git("mv specs/004-hives specs/009-hives");
    work_on(&ann, "ann", "task://speckit/009-hives/T002", &[("two", "2")]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 2: landed"]);
    assert_eq!(lead.read(MOVED), plan("xx-"));
}
