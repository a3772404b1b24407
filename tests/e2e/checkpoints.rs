//! Checkpoints, notes and branches.

use std::collections::BTreeSet;
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};

use crate::support::{HEALTHY, MAP, Outcome, Project, at_once, each, rounds};

#[test]
fn what_is_left_out_is_carried_over_and_what_is_empty_is_cleared() {
    let project = Project::empty();
    let first = json!({
        "message": "one", "objective": "Sail", "summary": "Moored", "decisions": ["Pence"], "assumptions": ["Calm"],
        "tasks": ["Paint"], "artifacts": [{"label": "l", "content": "c"}], "author_agent": "day-shift",
    });
    let first = project.checkpoint("", first);
    project.checkpoint(
        &format!("--summary Flagged --parent {first}"),
        json!({"message": "two", "summary": "x", "assumptions": [], "objective": null}),
    );
    project.text("task done t-1");
    project.text("checkpoint create -m three --decision Pounds --decision Pence");

    let head = project.json("checkpoint show --json");
    let expected = json!({
        "objective": "Sail", "summary": "Flagged", "decisions": ["Pounds", "Pence"], "assumptions": [],
        "artifacts": [{"label": "l", "content": "c"}], "author_agent": null,
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&head[key], value, "{key}"));
    assert_eq!(each(&head["tasks"], "status"), ["done"]);
    assert_eq!(each(&project.json(&format!("restore {first} --json"))["tasks"], "status"), ["open"]);
    for id in [&head["id"], &head["commit_hash"]] {
        assert_eq!(project.json(&format!("checkpoint show --json {}", id.as_str().unwrap())), head);
    }
}

#[test]
fn bad_input_names_its_field_and_stores_nothing() {
    let project = Project::empty();
    project.checkpoint("", json!({"message": "good"}));
    let before = project.text("export");
    for (input, named) in [
        (r#"{"message": "m", "decisons": []}"#, "decisons"),
        (r#"{"message": "m", "message": "n"}"#, "the key `message` is repeated"),
        (r#"{"message": "m", "tasks": ["a", {"text": "b", "intent_hint": "fix"}]}"#, "`tasks[1].intent_hint`"),
        (r#"{"message": "m", "tasks": [{"text": "b", "status": "wip"}]}"#, "`tasks[0].status`"),
        (r#"{"message": "m", "tasks": [{"text": "b", "blocked": "a"}]}"#, "`tasks[0].blocked`"),
        (r#"{"message": "m", "tasks": [{"id": "x", "text": "a"}, {"id": "x", "text": "b"}]}"#, "`tasks[1].id`"),
        (r#"{"message": "m", "tasks": [{"id": "new"}]}"#, "`tasks[0].text`"),
        (r#"{"message": "m", "decisions": "one"}"#, "`decisions`"),
        (r#"{"message": " "}"#, "`message`"),
        (r#"{"summary": "s"}"#, "`message`"),
        (r#"{"message": "m"} {}"#, "stdin:1:18"),
        (r#"["m"]"#, "one JSON object"),
        ("", "empty"),
    ] {
        project.pipe("checkpoint create --branch new", input).refuses("INPUT_INVALID").says(named);
    }
    project.run("claim create --agent a --scope s --ttl -1").exits(2).says("--ttl");
    project.run("task add x --intent fix").exits(2).says("--intent");
    assert_eq!(project.text("export"), before);
    project.pipe("checkpoint create", "\u{feff}{\r\n\"message\": \"from Windows\"\r\n}").exits(0);
}

#[test]
fn the_other_layers_are_recorded_and_each_set_of_statuses_is_stored_once() {
    let project = Project::with_map(HEALTHY);
    project.text("journey init --name n --prompt p");
    for map in [HEALTHY, &format!("# only a comment is new\n{HEALTHY}"), "components: [other]", HEALTHY] {
        project.write(MAP, map);
        let context = project.json("checkpoint create -m m --json")["context_blob"].clone();
        assert_eq!(context["projection_id"], project.json("query orphans")["projection_id"]);
        assert_eq!((&context["journey_revision"], &context["repo_state"]), (&1.into(), &Value::Null));
    }
    assert_eq!(project.text("export").matches("StatusesRecorded").count(), 2);

    project.write(MAP, "[");
    project.run("checkpoint create -m regardless").exits(0).says("warning[LEDGER_INVALID]");
}

#[test]
fn branches_fork_compare_and_close() {
    let project = Project::empty();
    let base =
        project.checkpoint("", json!({"message": "base", "decisions": ["Use C++", "Cache PDFs!"], "tasks": ["old"]}));
    project.checkpoint("", json!({"message": "later", "tasks": ["main's own"]}));
    assert_eq!(project.json(&format!("fork {base} --branch side --json"))["joined"], false);
    let side = project.checkpoint(
        "--branch side",
        json!({"message": "s", "decisions": ["Use C#", "cache pdfs"], "tasks": ["side's"]}),
    );
    assert_eq!(project.json(&format!("fork {base} --branch side --json"))["joined"], true);

    let diff = project.json(&format!("compare main {side} --json"))["diff"].clone();
    assert!(diff["common_ancestor_commit_id"].as_str().unwrap().starts_with(&base));
    let lists = |field: &str| json!(["shared", "only_a", "only_b"].map(|side| &diff[format!("{field}_{side}")]));
    assert_eq!(lists("decisions"), json!([["Cache PDFs!"], ["Use C++"], ["Use C#"]]));
    assert_eq!(lists("tasks"), json!([["old"], ["main's own"], ["side's"]]));
    assert_eq!(
        each(&project.json("checkpoint list --branch main --json")["checkpoints"], "message"),
        ["later", "base"]
    );

    let active = || project.json("state --json")["active_branches_total"].clone();
    assert_eq!(project.json("branch close side --json")["branches"][0]["disposition"], "integrated");
    assert_eq!(active(), 0);
    project.run("checkpoint create -m again --branch side").exits(0).says("active again");
    assert_eq!(active(), 1);
    project.run("branch close nowhere").refuses("NOT_FOUND");
    project.run(&format!("fork {base} --branch main")).refuses("INPUT_INVALID");
    let dated = |from: &str| project.json(&format!("fork {from} --json"))["branch_name"].clone();
    assert_ne!(dated(&base), dated(&side));
}

#[test]
fn of_sixteen_conditional_writes_one_succeeds() {
    let project = Project::empty();
    let parent = project.checkpoint("", json!({"message": "base"}));
    let outcomes = at_once(|_| project.run(&format!("checkpoint create -m next --parent {parent}")));
    let losers = outcomes.into_iter().map(Result::unwrap).filter(|outcome| outcome.code != Some(0));
    assert_eq!(losers.map(|outcome| outcome.refuses("PARENT_MISMATCH")).collect::<Vec<_>>().len(), 15);
}

#[test]
fn sixteen_writers_some_killed_lose_nothing_that_was_acknowledged() {
    let project = Project::empty();
    let started = Instant::now();
    let base = project.checkpoint("", json!({"message": "base"}));
    let one_write = started.elapsed();

    let write = |writer: usize| {
        let mut rng = fastrand::Rng::with_seed(writer as u64);
        let attempt = |round: usize| {
            let text = format!("w{writer}r{round}");
            let arguments = [format!("checkpoint create -m {text}"), format!("checkpoint note {base} --text {text}")];
            let mut command = project.command(&arguments[round % 2]);
            let mut child = command.spawn().unwrap();
            if writer.is_multiple_of(2) {
                thread::sleep(one_write.mul_f64(rng.f64() * round as f64));
                child.kill().unwrap();
            }
            let outcome = Outcome::wait(&command, child);
            outcome.code.map(|_| outcome.exits(0)).map(|_| text)
        };
        (0..rounds(4, 10)).map(attempt).collect::<Vec<_>>()
    };
    let attempts: Vec<Option<String>> = at_once(write).into_iter().flat_map(Result::unwrap).collect();
    assert!(attempts.iter().any(Option::is_none), "some writers must have been killed");

    let checkpoints = project.json("checkpoint list --json")["checkpoints"].clone();
    let notes = project.json(&format!("checkpoint show {base} --json"))["notes"].clone();
    let stored = [each(&checkpoints, "message"), each(&notes, "text")].concat();
    let distinct: BTreeSet<&str> = stored.iter().map(|text| text.as_str().unwrap()).collect();
    assert_eq!(distinct.len(), stored.len());
    assert!(attempts.iter().flatten().all(|acknowledged| distinct.contains(acknowledged.as_str())));
    let (ids, parents) = (each(&checkpoints, "id"), each(&checkpoints, "parent_commit_id"));
    assert_eq!(parents, [&ids[1..], &[Value::Null]].concat(), "history is a straight line");
    project.json("verify");
}
