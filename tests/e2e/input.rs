//! Files as people write them, and input past the limits.

use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::support::{ACTIVE, BEADS, CLAIM, HEALTHY, JOURNAL, LEDGER, MAP, Project, TASK_MASTER, each};

const WIRING: &str = ".wiring/latest.json";
const INDEX: &str = ".design-ledger/skeletons/index.yaml";
const JOURNEY: &str = ".design-council/project.json";

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_encoding_of_every_ledger_gives_the_same_entities() {
    let entities = |encode: fn(&str) -> Vec<u8>| {
        let project = Project::example();
        project.write(BEADS, "{\"id\": \"é-1\"}\n{\"id\": 7, \"priority\": 3.0}\n");
        project.write(TASK_MASTER, "{\"tasks\": [\n{\"id\": 1.10, \"status\": \"Done\"}]}\n");
        for (path, bytes) in project.files() {
            project.write(path, encode(str::from_utf8(&bytes).unwrap()));
        }
        project.json("reconcile --promote");
        (project.latest()["entities"].clone(), project.json("journey show --json"))
    };
    let clean = entities(|text| text.into());
    assert!(entities(|text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")).into()) == clean);
    assert!(entities(|text| if text.contains("\"sha256\"") { text.into() } else { utf16(text) }) == clean);
}

#[test]
fn loose_spellings_mean_what_their_writers_meant() {
    let project = Project::with_map("components:\n  a: verified\n  b: Prices a crossing.\n");
    let blocked = r#"{"id": 2, "_type": "Issue", "dependencies": [{"depends_on_id": 1, "type": "Blocks"}]}"#;
    let others = [
        r#"{"id": 1}"#,
        r#"{"id": 3, "priority": 3.0}"#,
        r#"{"id": 4, "priority": "high"}"#,
        r#"{"id": 5, "issue_type": "Gate"}"#,
    ];
    project.write(BEADS, format!("{}\n{blocked}", others.join("\n")));
    project.write(TASK_MASTER, r#"{"master": {"tasks": null}}"#);
    let edge = r#"{"src_component": "b", "dst_component": 1.10, "status": "Live"}"#;
    project.write(WIRING, format!(r#"{{"snapshot_id": 7, "snapshot_generation": "4", "edges": [{edge}]}}"#));
    let tasks = Vec::from_iter(project.buildable().into_iter().filter(|uri| uri != "component://b"));
    assert_eq!(tasks, ["task://beads/1", "task://beads/4", "task://beads/3"]);
    assert_eq!(project.json("query findings")["findings"], json!([]));

    let draft =
        r#"{"message": "m", "tasks": [{"id": 1.10, "text": "a"}, {"id": 7, "text": "b", "blocked_by": [1.10]}]}"#;
    project.pipe("checkpoint create", draft).exits(0);
    let tasks = &project.json("task list --json")["tasks"];
    assert_eq!(
        (each(tasks, "id"), each(tasks, "blocked")),
        (vec!["1.10".into(), "7".into()], vec![false.into(), true.into()])
    );

    project.text("journey init --name n --prompt p");
    let assumption = json!({"statement": "s", "risk": "HIGH", "importance": "HIGH", "evidence_ids": null});
    project.pipe("journey add assumption", assumption.to_string()).exits(0);
}

#[test]
fn ids_that_yaml_would_retype_keep_their_spelling() {
    let ids = ["007", "0x1F", "1.10", "7", "True", "no"];
    let project = Project::with_map(&format!("components:\n{}", ids.map(|id| format!("- id: {id}\n\t\n")).concat()));
    assert_eq!(project.buildable(), ids.map(|id| format!("component://{id}")));
}

#[test]
fn a_tracker_may_end_its_lines_with_carriage_returns_alone() {
    let project = Project::empty();
    project.write(BEADS, "{\"id\": 1}\r{\"id\": 2}\r");
    assert_eq!(project.buildable(), ["task://beads/1", "task://beads/2"]);
}

#[test]
fn an_empty_side_ledger_is_a_finding() {
    for path in [INDEX, ".design-ledger/entity-lifecycle/a.history.yaml"] {
        let project = Project::with_map(HEALTHY);
        project.write(path, "# nothing yet\n");
        let findings = &project.json("query findings")["findings"];
        assert_eq!(
            (each(findings, "class"), each(findings, "subject")),
            (vec!["wrong_shape".into()], vec![path.into()])
        );
    }
}

#[test]
fn settings_take_merges_under_either_ending() {
    for path in [".project-state.yaml", ".project-state.yml"] {
        let project = Project::empty();
        project.write(path, "<<: [{project: 1.10}, {project: other, slow_reconcile_s: 1e3}]\n");
        let outcome = project.run("state").exits(0);
        assert!(outcome.stdout.contains("1.10") && !outcome.stderr.contains("SETTING_UNKNOWN"), "{outcome}");
        project.write(path, "<<: {keep_generations: many}\n");
        project.run("state").refuses("SETTING_INVALID").says(&format!("{path}: ")).says("keep_generations");
    }
}

#[test]
fn a_journey_in_other_spellings_reads_the_same_and_the_next_write_mends_it() {
    let project = Project::example();
    let (clean, commands) = (project.read(JOURNEY), ["journey show", "journey show --json", "journey list assumption"]);
    let answers =
        || (commands.map(|it| project.run(it).exits(0).stdout), project.json("state --json")["journey"].take());
    let expected = answers();

    let mut loose: Value = serde_json::from_str(&clean).unwrap();
    loose["project"]["created"] = loose["project"]["created"].as_str().unwrap().replace('T', " ").into();
    loose["classification"]["archetypes"][0] = "Service".into();
    loose["assumptions"][0]["status"] = "falsified".into();
    loose["evidence"][0]["provenance"] = "user provided".into();
    loose["unknowns"] = Value::Null;
    project.write(JOURNEY, loose.to_string());
    assert_eq!(answers(), expected);
    // The format's other readers would refuse it as it is.
    project.run("journey validate").exits(1).says("unknown word `falsified`");

    project.run("journey add need --statement s").exits(0).says("ADJUSTED");
    assert_eq!(project.json("journey validate")["errors"], json!([]));
    let (mended, clean) = (project.json("journey show --json"), serde_json::from_str::<Value>(&clean).unwrap());
    ["classification", "assumptions", "evidence", "unknowns"]
        .iter()
        .for_each(|key| assert_eq!(mended[key], clean[key]));
}

#[test]
fn an_assumption_that_cannot_be_read_is_never_taken_for_no_risk() {
    let project = Project::empty();
    project.text("journey init --name n --prompt p");
    project.text("journey add-assumption --statement s --risk HIGH --importance HIGH");
    project.edit(JOURNEY, "\"risk\": \"HIGH", "\"risk\": \"VERY HIGH");
    assert!(project.text("state --compact").contains("Mend A-001"));
    assert!(project.pipe("journey hook", "{}").exits(0).stdout.contains("A-001 (unreadable)"));
    project.run("journey gate").refuses("JOURNEY_INVALID").says("A-001 cannot be read");
}

#[test]
fn a_key_or_word_that_nearly_means_something_is_a_finding() {
    for (path, content, message) in [
        (MAP, "components: [z, {id: a, depends_on: [z]}]", "did you mean `dependencies: `"),
        (MAP, "components: [{id: a, Status: VERIFIED}]", "`Status` is not read; did you mean `status: `"),
        (MAP, "components: [{id: a, status:VERIFIED}]", "did you mean `status: `"),
        (MAP, "components:\n- id:a", "put a space after the colon"),
        (WIRING, r#"{"edges": [{"src_component": "a", "dst_component": "b", "status": "active"}]}"#, "not one of live"),
    ] {
        let project = Project::with_map(HEALTHY);
        project.write(path, content);
        let said = each(&project.json("query findings")["findings"], "message");
        assert!(matches!(&said[..], [Value::String(only)] if only.contains(message)), "{said:?}");
    }
}

#[test]
fn a_tracker_in_the_middle_of_a_merge_closes_the_gate() {
    let project = Project::empty();
    project.write(BEADS, "<<<<<<< HEAD\n{\"id\": 1, \"status\": \"closed\"}\n=======\n{\"id\": 1}\n>>>>>>> theirs\n");
    for command in ["gate --to VERIFIED", "gate --to VERIFIED --uri task://beads/1"] {
        project.run(command).exits(1).says("issues.jsonl:1: this is a merge-conflict marker");
    }
}

#[test]
fn a_claim_may_end_in_yml() {
    let project = Project::with_map(HEALTHY);
    let claim = project.issue_claim();
    std::fs::rename(project.path(&claim), project.path(claim.replace(".yaml", ".yml"))).unwrap();
    project.json(&format!("reconcile --promote --claim-uuid {CLAIM}"));
    assert!(!project.path(&claim).exists());
}

#[test]
fn rewriting_another_tools_file_keeps_the_spelling_of_its_ids() {
    let project = Project::with_map(HEALTHY);
    let claim = project.issue_claim();
    project.edit(&claim, "WP-2", "1.10");
    project.json(&format!("reconcile --claim-uuid {CLAIM}"));
    assert_eq!(project.yaml(&claim)["wp"], Value::from("1.10"));
}

#[test]
fn what_is_ambiguous_or_past_a_limit_is_refused_with_its_cause_and_place() {
    let in_map = |rest: String| format!("components: [a]\n{rest}");
    let names = Vec::from_iter((0..600).map(|number| format!("n{number}"))).join(",");
    let sharing: String = (0..600).map(|number| format!("- {{id: c{number}, capabilities: *c}}\n")).collect();
    for (path, content, place, cause) in [
        (TASK_MASTER, "{\"tasks\": [],\n\"tasks\": []}".to_owned(), ":2:1", "the key `tasks` is repeated"),
        (TASK_MASTER, "{\n=======\n}".into(), ":2:1", "merge-conflict markers"),
        (TASK_MASTER, format!("{{\"tasks\": {}", "[".repeat(500)), ":1:110", "limit of 100 levels"),
        (WIRING, "{\"edges\": [{\"status\": 1,\n \"status\": 2}]}".into(), ":2:2", "the key `status` is repeated"),
        (BEADS, "x\n".repeat(10_001), ":1", "limit of 10000 parts"),
        (BEADS, format!("{{\"id\": 1}}\n\n{}", "[".repeat(101)), ":3", "limit of 100 levels"),
        (BEADS, "{}\n".repeat(250_001), ":250001", "limit of 250000 entities"),
        (BEADS, "\r".repeat(5_000_001), "", "limit of 5000000 lines"),
        (MAP, in_map("\n".repeat(5_000_000)), "", "limit of 5000000 lines"),
        (MAP, format!("components:\n{}", "- a\n".repeat(250_001)), ":1", "limit of 250000 entities"),
        (INDEX, format!("components: [{}]", "a,".repeat(250_001)), ":1", "limit of 250000 entities"),
        (LEDGER, format!("\n{}", "|".repeat(1 << 21)), ":2:1", "limit of 1 MiB"),
        (MAP, in_map(format!("x: {}", "[\"]\",".repeat(30_000))), ":2:", "limit of 100 levels"),
        (MAP, in_map(format!("x:\n{}a", "- ".repeat(100_000))), ":3:", "limit of 100 levels"),
        (MAP, in_map(format!("x: {}", "y".repeat((1 << 20) + 1))), ":2:", "limit of 1 MiB"),
        (MAP, in_map(format!("f: &f 1.{}\nx: [{}]", "0".repeat(100_000), "*f,".repeat(200))), ":3:", "aliases expand"),
        (MAP, format!("c: &c [{names}]\ncomponents:\n{sharing}"), ":2", "limit of 250000 entities"),
        (MAP, format!("components:\n- id: {}", "a".repeat(1024)), ":2", "limit of 1024 bytes"),
    ] {
        let project = Project::with_map(HEALTHY);
        project.write(path, content);
        project.run("reconcile").refuses("LEDGER_INVALID").says(&format!("{path}{place}")).says(cause);
    }

    let project = Project::with_map(HEALTHY);
    project.open(MAP).set_len((32 << 20) + 1).unwrap();
    project.run("reconcile").refuses("LEDGER_UNREADABLE").says("limit of 32 MiB");
}

#[test]
fn observations_past_their_limit_count_as_not_there_and_are_kept() {
    let project = Project::with_map(HEALTHY);
    project.write(ACTIVE, "");
    project.open(ACTIVE).set_len((16 << 20) + 1).unwrap();
    project.run("reconcile --promote").exits(0).says("limit of 16 MiB");
    project.run("query orphans --no-self-heal").exits(0);
    assert_eq!(project.read(ACTIVE).len(), (16 << 20) + 1);
}

#[test]
fn a_ledger_past_a_limit_stops_no_audit() {
    let project = Project::promoted();
    project.write(MAP, format!("{HEALTHY}x: {}", "y".repeat(2 << 20)));
    project.run("reconcile").refuses("LEDGER_INVALID").says(":4:4: a text is longer");
    assert_eq!(project.json("verify")["latest"], "stale");
}

#[test]
fn a_commands_json_and_the_journey_get_the_same_care() {
    let project = Project::empty();
    project.text("journey init --name n --prompt p");
    for (json, cause) in [
        ("{\"x\": {\"a\": 1,\n\"a\": 2}}".to_owned(), "stdin:2:1: the key `a` is repeated"),
        (format!("{{\"x\": {}1{}}}", "[".repeat(32), "]".repeat(32)), "limit of 32 levels"),
        (json!({"x": vec![0; 100_001]}).to_string(), "limit of 100000 keys and values"),
        (json!({"x": "y".repeat((1 << 20) + 1)}).to_string(), "limit of 1 MiB"),
    ] {
        for command in ["journey add need", "checkpoint create"] {
            project.pipe(command, &json).refuses("INPUT_INVALID").says(cause);
        }
    }
    let deep = format!("{}1{}", "[".repeat(33), "]".repeat(33));
    project.run(&format!("journey add evidence --relations {deep}")).exits(1).says("limit of 32 levels");
    project.edit(JOURNEY, "{\n", "{\n\"needs\": [],\n");
    for command in ["journey show", "journey add need --statement s"] {
        project.run(command).refuses("JOURNEY_INVALID").says("the key `needs` is repeated");
    }
}

#[test]
fn the_journey_is_never_written_past_what_can_be_read() {
    let project = Project::empty();
    project.text("journey init --name n --prompt p");
    // Short as it stands, but written back with each of its numbers on a line of its own, far to the right.
    let sprawling = format!("{}{}0{}", "[".repeat(55), "0,".repeat(300_000), "]".repeat(55));
    project.edit(JOURNEY, "\"needs\": []", &format!("\"needs\": [{{\"x\": {sprawling}}}]"));
    let before = project.read(JOURNEY);
    project.run("journey add need --statement s").refuses("INPUT_INVALID").says("limit of 32 MiB");
    assert!(project.read(JOURNEY) == before);
}

#[test]
fn no_fifo_hangs_a_command_and_no_link_misleads_one() {
    for path in [MAP, LEDGER, BEADS, ACTIVE, JOURNAL, ".project-state/journal.db-journal", ".project-state.yaml"] {
        let project = Project::promoted();
        project.write(path, "");
        project.remove(path);
        project.make_fifo(path);
        let exit = if path == ACTIVE { 0 } else { 1 };
        project.run("reconcile --force").exits(exit).says("not a regular file");
    }

    let (project, outside) = (Project::with_map(HEALTHY), "../outside");
    symlink(outside, project.path("report.html")).unwrap();
    project.run("report --out report.html").refuses("OUTPUT_FAILED").says("symbolic link");
    assert!(!project.path(outside).exists());
    symlink("gone", project.path(LEDGER)).unwrap();
    project.run("query orphans").refuses("LEDGER_UNREADABLE").says("leads to nothing");
}

#[test]
fn asking_what_is_affected_leaves_gits_index_alone() {
    let project = Project::with_map(HEALTHY).in_git();
    project.write(MAP, HEALTHY);
    let index = || std::fs::read(project.path(".git/index")).unwrap();
    let before = index();
    assert_eq!(project.json("query affected --base HEAD")["unowned"], json!([]));
    assert!(index() == before);
}
