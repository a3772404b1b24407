//! Ralph's `prd.json`, from the first offer to the landing.

use serde_json::{Value, json};

use super::{TEST, desk, land, outcomes, with_files, work_on};
use crate::support::{Project, SETTINGS, each};

const PRD: &str = "prd.json";

fn story(id: &str, priority: impl Into<Value>, more: Value) -> Value {
    let mut story = json!({"id": id, "title": format!("Build {id}"), "priority": priority.into(), "passes": false});
    story.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    story
}

/// One story on each line, where git finds two closes in conflict.
fn prd(stories: &[Value]) -> String {
    let lines: Vec<String> = stories.iter().map(Value::to_string).collect();
    format!(
        "{{\"project\": \"Hives\", \"description\": \"Keep bees\", \"userStories\": [\n{}\n]}}\n",
        lines.join(",\n")
    )
}

/// A and B are independent, and C needs both.
fn three(passing: &str) -> String {
    let needs = |id| if id == "C" { json!(["A", "B"]) } else { json!([]) };
    prd(&["A", "B", "C"].map(|id| story(id, 1, json!({"passes": passing.contains(id), "dependsOn": needs(id)}))))
}

fn offers(project: &Project) -> Vec<String> {
    project.buildable().iter().map(|uri| uri.as_str().unwrap().rsplit('/').next().unwrap().into()).collect()
}

fn offers_of(stories: &[Value]) -> Vec<String> {
    let project = Project::empty();
    project.write(PRD, prd(stories));
    offers(&project)
}

fn findings(project: &Project) -> Vec<Value> {
    each(&project.json("query findings")["findings"], "class")
}

#[test]
fn stories_go_one_at_a_time_by_priority_unless_dependencies_are_named() {
    let plain = |id, priority: Value| story(id, priority, json!({}));
    assert_eq!(offers_of(&[plain("A", json!(10)), plain("B", json!(9)), plain("C", json!(9))]), ["B"]);
    assert_eq!(offers_of(&[plain("A", json!(null)), plain("B", json!("P2")), plain("C", json!(1.5))]), ["C"]);
    let needing = |id, priority, needs: &[&str]| story(id, priority, json!({"dependsOn": needs}));
    assert_eq!(offers_of(&[needing("A", 1, &[]), needing("B", 2, &[])]), ["A"]);
    assert_eq!(offers_of(&[needing("A", 1, &["C"]), needing("B", 3, &[]), plain("C", json!(2))]), ["C", "B"]);
    assert_eq!(offers_of(&[needing("A", 1, &["Z"]), needing("B", 2, &[])]), ["B"]);
}

#[test]
fn a_story_that_is_skipped_is_passed_over_and_one_that_is_held_holds_the_rest() {
    let after = |first: Value| offers_of(&[story("A", 1, first), story("B", 2, json!({}))]).concat();
    assert_eq!([json!({"passes": true}), json!({"skipped": true}), json!({"status": "deferred"})].map(after), ["B"; 3]);
    let held = [
        json!({"blocked": true}),
        json!({"notes": "BLOCKED: no key"}),
        json!({"passes": "partly"}),
        json!({"status": "done"}),
    ];
    assert_eq!(held.map(after), [""; 4]);
    assert_eq!(after(json!({"title": null})), "");
    assert_eq!([json!({"blocked": false}), json!({"notes": "Blocked users get a 403"})].map(after), ["A"; 2]);
}

#[test]
fn another_programs_prd_is_no_plan_and_a_broken_one_is_a_finding() {
    let project = Project::empty();
    for other in ["{\"region\": \"north\"}", "[1, 2]", "not JSON", "{\"userStories\": [{\"title\": \"A wish\"}]}"] {
        project.write(PRD, other);
        project.run("query next_buildable").refuses("LEDGER_MISSING");
    }
    project.write("scripts/ralph/prd.json", three(""));
    assert_eq!((offers(&project).concat(), findings(&project)), ("AB".into(), vec![]));
    project.write(PRD, three("A"));
    assert_eq!(
        (project.buildable(), findings(&project)),
        (vec![json!("task://ralph/prd.json/B")], vec![json!("repeated_id")])
    );
    project.remove("scripts/ralph/prd.json");
    project.write(PRD, three("").replace("]}\n", ""));
    assert_eq!(findings(&project), ["unreadable_plan"]);
    project.write(PRD, format!("<<<<<<< ours\n{}", three("")));
    assert_eq!(findings(&project), ["merge_conflict"]);
}

#[test]
fn the_order_has_the_story_and_closing_changes_only_its_passes() {
    let project = Project::empty();
    let details = json!({"description": "Weigh each hive", "acceptanceCriteria": ["Shows \"passes\": false"], "notes": "In grams"});
    let before = format!("\u{feff}{}", prd(&[story("A", 1, details), story("A", 2, json!({}))]).replace('\n', "\r\n"));
    project.write(PRD, &before);
    project.write("progress.txt", "Scales drift\n");
    let order = project.text("claim next --agent ann");
    for expected in
        ["# Build A", "Weigh each hive", "## Acceptance criteria", "In grams", "Keep bees", "- progress.txt"]
    {
        assert!(order.contains(expected), "{expected}: {order}");
    }
    project.text("claim done --close --agent ann");
    assert_eq!(project.read(PRD), before.replacen("\"passes\":false", "\"passes\":true", 1));
    assert_eq!(offers(&project), ["A+2"]);
}

#[test]
fn neighbouring_stories_land_and_a_branch_closes_no_other() {
    let lead = with_files(&[(PRD, &three("")), (SETTINGS, TEST)]);
    work_on(&desk(&lead, "ann"), "ann", "task://ralph/prd.json/A", &[("one", "1"), (PRD, &three("AC"))]);
    work_on(&desk(&lead, "bob"), "bob", "task://ralph/prd.json/B", &[("two", "2"), (PRD, &three("B"))]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Build A: landed", "Build B: landed"]);
    assert_eq!(lead.git("show trunk~:prd.json"), three("A"));
    assert_eq!(lead.read(PRD), three("AB"));
    assert_eq!(offers(&lead), ["C"]);
}

#[test]
fn a_bare_list_of_stories_is_a_plan_that_lands() {
    let bare = |passing: &str| {
        let whole: Value = serde_json::from_str(&three(passing)).unwrap();
        let lines: Vec<String> = whole["userStories"].as_array().unwrap().iter().map(Value::to_string).collect();
        format!("[\n{}\n]\n", lines.join(",\n"))
    };
    let lead = with_files(&[(PRD, &bare("")), (SETTINGS, TEST)]);
    work_on(&desk(&lead, "ann"), "ann", "task://ralph/prd.json/A", &[("one", "1"), (PRD, &bare("AC"))]);
    work_on(&desk(&lead, "bob"), "bob", "task://ralph/prd.json/B", &[("two", "2"), (PRD, &bare("B"))]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Build A: landed", "Build B: landed"]);
    assert_eq!((lead.read(PRD), offers(&lead).concat()), (bare("AB"), "C".into()));
    lead.write(PRD, bare("").replace("\n]", ",\n]"));
    assert_eq!(findings(&lead), ["unreadable_plan"]);
}

#[test]
fn the_merge_driver_keeps_both_closes() {
    let lead = with_files(&[(PRD, &three(""))]);
    lead.text("init --client claude");
    assert_eq!(lead.git("check-attr merge prd.json"), "prd.json: merge: project-state\n");
    [("base", ""), ("ours", "A"), ("theirs", "B")].iter().for_each(|(side, passing)| lead.write(side, three(passing)));
    lead.run("merge-driver base ours theirs").exits(0);
    assert_eq!(lead.read("ours"), three("AB"));
}
