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

#[test]
fn a_work_order_names_the_code_that_a_trackers_task_has_only_in_its_prose() {
    let project = workspace();
    project.write("Cargo.toml", "[package]\nname = \"top\"\n[workspace]\nmembers = [\"crates/*\"]\n");
    project.write("src/lib.rs", "");
    let tasks = json!({"master": {"tasks": [
        {"id": 1, "details": "Create `crates/fares/src/round.rs`, which reads 'samples/a.txt', ../b.rs or /etc/c.toml"},
        {"id": 2, "title": "Split src/lib.rs"},
        {"id": 3, "testStrategy": "Run crates/docs/tests/links.rs", "relevantFiles": [{"path": "crates/app/a.rs"}]},
        {"id": 4, "description": "Tidy `crates/app/`", "subtasks": [
            {"id": 1, "title": "Rename things in main.rs"},
            {"id": 2, "title": "Explain it in crates/docs/src/lib.rs"},
        ]},
        {"id": 5, "description": "Think about notes.md"},
    ]}});
    project.write(".taskmaster/tasks/tasks.json", tasks.to_string());
    let item = json!({"id": "b-1", "title": "Count", "description": "See `crates/bench/src/lib.rs:7`"});
    project.write(".beads/issues.jsonl", item.to_string());

    let order = project.text("claim create --uri task://master/1 --agent a0");
    assert!(order.contains("## Test with\n- cargo test -p app -p bench -p fares\n"), "{order}");
    for (id, expected) in [
        ("master/2", Some("top")),
        ("master/3", Some("app docs")),
        ("master/4.1", Some("app")),
        ("master/4.2", Some("docs")),
        ("master/5", None),
        ("beads/b-1", Some("bench")),
    ] {
        let claimed = project.json(&format!("claim create --uri task://{id} --agent a1 --json"));
        assert_eq!(claimed.get("code").map(|code| names(&code["packages"])).as_deref(), expected, "{id}");
        assert_eq!(claimed["overlaps"], json!([]), "{id}");
    }
}
