use serde_json::{Value, json};

use super::{graph, names, verdict, workspace};
use crate::support::{Project, each};

const PLAN: &str = "specs/001-fares/tasks.md";
const TASKS: &str = "- [x] T001 Begin\n- [ ] T002 [P] Round in crates/fares/src/round.rs\n- [ ] T003 [P] Tax in crates/fares/src/tax.rs\n";

#[test]
fn packages_change_no_answer_about_work() {
    let (with, without) = (workspace(), Project::empty());
    let answers = |project: &Project| {
        project.write(PLAN, TASKS);
        let mut answers = Vec::from_iter(
            ["next_buildable", "by_status --status VERIFIED", "orphans", "critical_path", "progress"]
                .map(|op| project.json(&format!("query {op}"))),
        );
        answers.iter_mut().for_each(|answer| answer["projection_id"] = Value::Null);
        answers.push(project.json("gate --to VERIFIED")["passed"].clone());
        answers.extend(["by_status", "build_order"].map(|key| project.latest()[key].clone()));
        answers
    };
    with.write("crates/app/Cargo.toml", "broken");
    assert_eq!(answers(&with), answers(&without));
}

#[test]
fn manifests_alone_do_not_pass_for_a_finished_plan() {
    let project = workspace();
    project.run("query next_buildable").exits(0).says("no plan was found");
    project.run("claim next --agent a1").refuses("NOTHING_TO_CLAIM").says("no plan was found");
    project.run("gate --to VERIFIED").exits(1).says("LEDGER_MISSING");
}

#[test]
fn a_map_decides_and_is_compared_with_the_manifests_only_on_request() {
    let project = workspace();
    project.write(
        "progress/contract-map.yaml",
        "components:
- {id: money, source_paths: [crates/money/], test_paths: [t]}
- {id: prices, source_paths: ['crates/fares/src/**/*.rs'], calls: [money], test_paths: [t]}
- {id: app, source_paths: [crates/app/], test_paths: [t]}
- {id: docs}",
    );
    assert_eq!((graph(&project), &project.json("query findings")["findings"]), (String::new(), &json!([])));
    assert_eq!(verdict(&project, "crates/money/a.rs"), "some changed: money prices");

    project.write(".project-state.yaml", "ledgers: [packages]");
    assert_eq!(verdict(&project, "crates/money/a.rs"), "some changed: money prices");
    assert_eq!(
        each(&project.json("query findings")["findings"], "message"),
        [
            "package://cargo/app depends on package://cargo/fares, but in the contract map component://app does not \
             need or call component://prices",
            "package://cargo/docs depends on package://cargo/bench, but in the contract map no component has the \
             files of package://cargo/bench",
        ]
    );
    project.run("gate --to VERIFIED").exits(0);
}

#[test]
fn a_starter_map_has_the_real_packages_and_offers_no_work() {
    let project = workspace();
    project.run("init --starter").exits(0);
    project.write(".project-state.yaml", "ledgers: [packages]");
    assert_eq!(project.json("query findings")["findings"], json!([]));
    assert_eq!(project.json("query orphans")["orphans"], json!([]));
    assert_eq!(project.buildable(), [""; 0]);
    assert_eq!(verdict(&project, "crates/bench/a.rs"), "some changed changed_tests: bench docs");
}

#[test]
fn a_work_order_names_the_code_and_the_standup_who_shares_it() {
    let project = workspace();
    project.write(PLAN, TASKS);
    let project = project.in_git();
    project.git("worktree add -q second");
    let second = project.at("second");

    let code = &project.json("claim next --agent a1 --json")["code"];
    assert_eq!([names(&code["packages"]), names(&code["dependents"])], ["fares", "app bench"]);
    let order = second.text("claim next --agent a2");
    assert!(order.contains("## Test with\n- cargo test -p app -p bench -p fares"), "{order}");

    project.write("crates/fares/src/round.rs", "");
    second.write("crates/fares/src/tax.rs", "");
    let standup = project.json("standup --json");
    assert_eq!(
        (&standup["overlaps"], names(&standup["package_overlaps"][0]["packages"])),
        (&json!([]), "fares".into())
    );
    assert!(project.text("standup").contains("both work in 1 package(s): package://cargo/fares"));
}
