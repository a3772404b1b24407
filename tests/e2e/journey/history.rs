//! Reading a journey: the example's replies, the hook, and `verify`.

use serde_json::json;

use super::{STATE, snapshot};
use crate::support::Project;

#[test]
fn replies_about_the_example() {
    let project = Project::example();
    let before = project.files();
    let commands = [
        "show",
        "show --revision 1",
        "list assumptions",
        "list ideas --status retired",
        "get IDEA-001",
        "why POV-001",
        "why A-001",
        "why UC-001",
        "burndown",
        "diff 22 26",
        "history --limit 4",
        "gate --format text",
        "validate --format text",
        "verify",
        "hook",
    ];
    let transcript = commands.map(|command| project.journey(command).exits(0).to_string()).join("\n");
    insta::with_settings!({omit_expression => true, prepend_module_to_snapshot => false, snapshot_path => "../snapshots"}, {
        insta::assert_snapshot!("journey_replies", transcript);
    });
    commands.iter().for_each(|command| drop(project.did(command)));
    assert!(project.files() == before, "reading wrote something");
    assert!(project.text("state --compact").contains("## Design journey\n- BUILD, cycle 2"));
    assert_eq!(project.json("state --json")["journey"]["open_high_risk"], json!(["A-002"]));
    project.wont("show --revision 99", "there is no revision 99");
}

#[test]
fn the_hook_looks_where_it_is_told_and_never_fails() {
    let (project, elsewhere) = (Project::with_journey(), Project::empty());
    let ask = || elsewhere.pipe("journey hook", json!({"cwd": project.root, "source": "resume"}).to_string()).exits(0);
    assert!(ask().stdout.contains("revision 1, mode INTAKE"));
    for input in ["", "not JSON", r#"{"cwd": "/no/such/folder"}"#] {
        assert_eq!(elsewhere.pipe("journey hook", input).exits(0).stdout, "");
    }
    project.did("add-assumption --statement s --risk HIGH --importance LOW");
    project.edit_state(|state| {
        state["project"]["name"] = "\u{1b}é".repeat(3000).into();
        let statuses = ["TESTING", "OPEN_LOW_RISK", "OPEN_HIGH_RISK"].into_iter().cycle().take(900);
        let copy = |(number, status): (usize, &str)| {
            let mut copy = state["assumptions"][0].clone();
            (copy["id"], copy["status"]) = (format!("A-{number:012}").into(), status.into());
            copy
        };
        state["assumptions"] = statuses.enumerate().map(copy).collect();
    });
    assert!(ask().json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().len() <= 1800);
    project.write(STATE, "{");
    assert_eq!(ask().stdout, "");
    project.run("state").exits(0).says("warning[JOURNEY_INVALID]");
}

#[test]
fn verify_finds_an_edited_or_missing_snapshot_with_or_without_seals() {
    for is_sealed in [true, false] {
        let broken = |damage: &dyn Fn(&Project), words: &str| {
            let project = Project::example();
            if !is_sealed {
                project.remove(".design-council/seals.jsonl");
            }
            project.did("verify");
            damage(&project);
            assert_eq!(
                project.journey("verify --json").exits(1).says(words).json()["problems"].as_array().unwrap().len(),
                1
            );
        };
        // A seal finds any edit. Without one, the snapshot's number and history are all there is to check.
        let message = |revision: u64, if_unsealed: &str| {
            let cause = if is_sealed { "its SHA-256 differs from the one in seals.jsonl" } else { if_unsealed };
            format!("{}: {cause}", snapshot(revision))
        };
        if is_sealed {
            broken(&|it| it.edit(&snapshot(12), "turned away", "waved on"), &message(12, ""));
        }
        broken(
            &|it| it.edit(&snapshot(3), "PROJECT_INITIALIZED", "PROJECT_BEGUN"),
            &message(3, "`history[0]` differs"),
        );
        broken(&|it| it.write(snapshot(4), it.read(snapshot(3))), &message(4, "it holds revision 3, not 4"));
        broken(&|it| it.write(snapshot(5), ""), &message(5, "it cannot be read"));
        broken(
            &|it| (7..10).for_each(|at| it.remove(snapshot(at))),
            "rev-000007.json: this snapshot and the next 2 are missing",
        );
        broken(&|it| it.edit(STATE, "turned away", "waved on"), "`evidence` differs from .design-council/project.json");
    }
    let project = Project::with_journey();
    project.write(snapshot(1), project.read(STATE).replace('\n', "\r\n"));
    project.did("verify");
    project.remove(snapshot(1));
    project.journey("verify").exits(1).says("rev-000001.json: this snapshot is missing");
}

#[test]
fn verify_accepts_a_record_that_was_reworded_between_unsealed_snapshots() {
    let project = Project::with_journey();
    project.did("add need --statement 'first wording'");
    project.edit(STATE, "first wording", "second wording");
    project.did("view --mode COMPACT");
    project.remove(".design-council/seals.jsonl");
    assert_eq!(project.did("verify")["problems"], json!([]));
}

#[test]
fn users_text_stays_text_in_a_terminal_and_in_an_export() {
    let project = Project::with_journey();
    project.add("need", &json!({"statement": "a\n# Heading\u{1b}[2J <script>x</script>", "k\n## ey": "```"}));
    for command in ["list need", "get N-001", "why N-001", "diff 1"] {
        let shown = project.journey(command).exits(0).stdout;
        assert!(shown.contains("Heading") && !shown.contains('\u{1b}') && !shown.contains("\n#"), "{shown}");
    }
    let page = project.read(project.did("export")["files"][0].as_str().unwrap());
    assert!(
        page.contains("Heading") && ["\n# ", "\n## ey", " <script>", "\n```"].iter().all(|it| !page.contains(it)),
        "{page}"
    );
}
