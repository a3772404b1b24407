//! A phase that is claimed whole, and the step in it that is for a person.

use super::{PLAN, TEST, desk, hand_in, land, outcomes, uri, with_files};
use crate::support::{Project, SETTINGS};

const PHASE: &str = "## Phase 1: Apiary
- [ ] T001 Build a stand
- [ ] T002 Build a hive
- [ ] T003 Manual check: lift the lid
- [ ] T004 Add the bees
";

fn with_phase(plan: &str) -> Project {
    with_files(&[(PLAN, plan), (SETTINGS, TEST)])
}

fn ticked(ids: &[&str]) -> String {
    ids.iter().fold(PHASE.into(), |plan: String, id| plan.replace(&format!("[ ] {id}"), &format!("[x] {id}")))
}

/// The boxes that the order for the next group tells its agent to do.
fn claim_group(desk: &Project, agent: &str) -> Vec<String> {
    let order = desk.text(&format!("claim next --unit group --agent {agent}"));
    let ids = order.lines().filter_map(|line| line.strip_prefix("- ")?.split_once(':')).map(|(id, _)| id);
    ids.filter(|id| id.starts_with("T0")).map(String::from).collect()
}

#[test]
fn only_the_boxes_that_were_ticked_close_and_the_rest_is_offered_again() {
    let lead = with_phase(PHASE);
    let first = desk(&lead, "a1");
    assert_eq!(claim_group(&first, "a1"), ["T001", "T002"]);
    lead.run("claim next --agent a2").refuses("NOTHING_TO_CLAIM");
    hand_in(&first, &[("stand", "")]);
    assert!(land(&lead, "", 1).to_string().contains("it ticks none of its boxes"));

    assert_eq!(claim_group(&first, "a1"), ["T001", "T002"]);
    hand_in(&first, &[(PLAN, &ticked(&["T001"]))]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Phase 1: Apiary: landed"]);
    assert_eq!(lead.read(PLAN), ticked(&["T001"]));
    assert_eq!(desk(&lead, "a2").json("claim next --unit group --agent a2 --json")["uri"], uri(2));
}

#[test]
fn a_persons_step_is_closed_by_a_person_and_not_by_an_agents_tick() {
    let lead = with_phase(PHASE);
    let first = desk(&lead, "a1");
    claim_group(&first, "a1");
    hand_in(&first, &[("hive", ""), (PLAN, &ticked(&["T001", "T002", "T003"]))]);
    land(&lead, "", 0);
    assert_eq!(lead.read(PLAN), ticked(&["T001", "T002"]));

    assert_eq!(lead.run("claim next --agent a2 --json").exits(1).json()["reason"], "person");
    let standup = lead.text("standup");
    assert!(standup.split_once("## Needs you").is_some_and(|(_, rows)| rows.contains(&uri(3))), "{standup}");
    let why = lead.text("query why --uri T004 --format text");
    assert!(why.contains(&format!("{PLAN}:4 says \"Manual check: lift the lid\"")), "{why}");

    lead.text("task done T003");
    assert_eq!(lead.read(PLAN), ticked(&["T001", "T002", "T003"]));
    lead.commit_all("checked");
    assert_eq!(lead.json("claim next --agent a2 --json")["uri"], uri(4));
}

#[test]
fn boxes_with_boxes_in_them_are_all_due() {
    let nested: String = (1..=3).map(|n| format!("- [ ] T0{n}0 Hive {n}\n  - [ ] T0{n}1 Frame {n}\n")).collect();
    let lead = with_phase(&format!("## Phase 1: Apiary\n{nested}"));
    assert_eq!(claim_group(&lead, "a1"), ["T010", "T011", "T020", "T021", "T030", "T031"]);
}
