//! Adding, revising and closing records, and what the contract refuses.

use project_state_journey::Kind;
use serde_json::{Value, json};

use crate::support::{Project, each};

/// The least that `schema` allows.
pub(super) fn least(schema: &Value, root: &Value) -> Value {
    if let Some(name) = schema["$ref"].as_str() {
        return least(root.pointer(&name[1..]).unwrap(), root);
    }
    let required = schema["required"].as_array().into_iter().flatten().map(|name| name.as_str().unwrap());
    match (schema["enum"].get(0), schema["type"].as_str(), schema["pattern"].as_str()) {
        (Some(word), ..) => word.clone(),
        (_, Some("object"), _) => required.map(|name| (name, least(&schema["properties"][name], root))).collect(),
        (_, Some("array"), _) if schema["minItems"] == 1 => json!([least(&schema["items"], root)]),
        (_, Some("array"), _) => json!([]),
        (_, Some("boolean"), _) => json!(false),
        (_, Some("integer" | "number"), _) => schema["minimum"].clone(),
        (_, _, Some(pattern)) => json!(pattern[1..].replace("[0-9]{3,}$", "001")),
        _ if schema["format"] == "date-time" => json!("2026-05-04T08:30:00Z"),
        _ => json!("some words, and enough of them"),
    }
}

#[test]
fn every_kind_in_the_state_can_be_added_listed_and_read_back() {
    let (project, root) = (Project::example(), crate::schemas::published("journey-state"));
    for kind in Kind::addable().filter(|kind| kind.file_schema().is_none()) {
        let mut record = least(&root["properties"][kind.plural()]["items"], &root);
        match kind {
            Kind::Outlier => record = json!({"text": "A cable car"}),
            Kind::Evidence => record["provenance"] = "UNKNOWN".into(),
            Kind::Insight => record["evidence_ids"] = json!(["E-002"]),
            Kind::Persona => record["variation_dimensions"] = json!({"age": 40, "drives": true}),
            _ if kind.is_open() => record = json!({"anything": {"at": ["all", 1.5]}}),
            _ => {}
        }
        record.as_object_mut().unwrap().remove("id");
        let id = project.add(kind.as_str(), &record);
        assert_eq!(each(&project.did(&format!("list {}", kind.plural()))["records"], "id").last(), Some(&id));
        let stored = project.record(id.as_str().unwrap());
        assert!(
            stored == record["text"] || record.as_object().unwrap().iter().all(|(key, it)| stored[key] == *it),
            "{kind}"
        );
    }
    project.did("show");
    assert_eq!(
        project.did("validate"),
        json!({"valid": true, "errors": [], "warnings": [], "validator": "project-state"})
    );
}

#[test]
fn flags_are_typed_by_the_kind_and_the_obvious_is_filled_in() {
    let project = Project::with_journey();
    let receipt = project
        .did("add-evidence --claim ' Vans fill the deck ' --provenance user_provided --confidence 1 --strength 0");
    assert_eq!(receipt, json!({"revision": 2, "id": "E-001", "action": "EVIDENCE_ADDED", "other_ids": []}));
    assert!(project.read(super::STATE).contains(
        "\"claim\": \"Vans fill the deck\",\n      \"provenance\": \"USER_PROVIDED\",\n      \"confidence\": 1.0,"
    ));
    assert_eq!(project.state()["history"][1]["details"], json!({"evidence_id": "E-001"}));

    project
        .did("add pov --user 007 --need n --insight i --evidence-id E-001 --heuristic-score 21 --frame-type Systems");
    let pov = project.record("pov-1");
    assert_eq!(
        [&pov["user"], &pov["heuristic_score"], &pov["frame_type"], &pov["status"]],
        [&json!("007"), &json!(21), &json!("systems"), &json!("active")]
    );
    project.wont("add pov --user u", "needs `need`, `insight`");
    project.wont("add pov --user u --need ' ' --insight i", "`need`: it must not be empty");
    project.wont(
        "add idea --statement s --territory FAR --origin USER",
        "`territory`: unknown word `FAR`, expected one of",
    );
    project.wont(
        "add idea --statement s --territory RADICAL --origin USER --set colour=red",
        "`colour`: there is no such field",
    );
    project.wont("add need --statement s --evidence-id E-002", "`evidence_ids` names E-002");
    project.wont("add hmw --question q --pov-id E-001", "no such pov");
    project
        .pipe("journey add need", r#"{"statement": "a", "statement": "b"}"#)
        .refuses("INPUT_INVALID")
        .says("is repeated");
}

#[test]
fn evidence_is_no_stronger_than_its_source_and_contributions_are_not_people() {
    let project = Project::example();
    let human = "--provenance HUMAN_INTERVIEW --study-id STUDY-001 --participant-id P-001";
    for (flags, words) in [
        ("--provenance SYNTHETIC_USER --strength 1 --claim c", "at most 0"),
        ("--provenance RESEARCH_SUPPORTED_INFERENCE --strength 3 --claim c", "at most 2"),
        ("--provenance AUTHORITATIVE_RESEARCH --strength 6 --claim c --source-ref s", "from 0 to 5"),
        ("--provenance AUTHORITATIVE_RESEARCH --strength 5 --claim c", "needs a source"),
        ("--provenance UNKNOWN --strength 0 --claim c --source-ref SP-1/constructed_continuity", "invented"),
        ("--provenance OBSERVED_HUMAN_BEHAVIOR --strength 1 --claim c --source-ref s", "needs a participant"),
        ("--provenance HUMAN_INTERVIEW --participant-id P-001 --strength 1 --claim c --source-ref s", "needs a study"),
        (&format!("{human} --strength 1 --claim c --source-ref s --excerpt e"), "consent to be quoted"),
        (&format!("{human} --strength 1 --claim c --source-ref board:uc-002"), "USER_PROVIDED material (UC-002)"),
        (&format!("{human} --strength 1 --claim 'a STANDBY list.' --source-ref s"), "USER_PROVIDED material (UC-001)"),
        (&format!("{human} --strength 1 --claim c --source-ref E-001"), "cannot come from E-001"),
    ] {
        project.wont(&format!("add-evidence --confidence 0.5 {flags}"), words);
    }
    project.wont("add observation --statement s --set contribution_id=UC-002", "USER_PROVIDED material");
    project.wont("add observation --statement s --evidence-id E-001", "USER_PROVIDED material (E-001)");
    project.wont("add-evidence --confidence 1 --provenance RESEARCH_SUPPORTED_INFERENCE --strength 0 --claim c --source-ref E-003", "cannot come from E-003");
    project.wont("update E-001 --provenance HUMAN_INTERVIEW", "never overwritten");
    project.did("add-evidence --confidence 0.5 --provenance USER_PROVIDED --strength 0 --claim c --source-ref UC-002");
}

#[test]
fn only_the_world_settles_an_assumption() {
    let project = Project::with_journey();
    project.did("add-assumption --statement s --risk HIGH --importance LOW");
    for provenance in
        ["DESIGN_COUNCIL", "SYNTHETIC_EXPERT", "ASSUMPTION", "AUTHORITATIVE_RESEARCH", "AUTHORITATIVE_RESEARCH"]
    {
        let strength = u8::from(provenance == "AUTHORITATIVE_RESEARCH");
        project.did(&format!(
            "add-evidence --claim c --provenance {provenance} --confidence 1 --strength {strength} --source-ref s"
        ));
    }
    for attempt in [
        "assumption A-001 --status RESOLVED",
        "assumption A-001 --status FALSIFIED --evidence-id E-001 E-002 E-003",
        "update A-001 --status resolved",
        "add-assumption --statement t --risk LOW --importance LOW --status RESOLVED",
    ] {
        project.wont(attempt, "needs active evidence or a complete experiment");
    }
    project.wont("retire A-001 --reason inconvenient", "never retired");
    project.did("assumption A-001 --status FALSIFIED --evidence-id E-001 --evidence-id E-004 --note 'Not so'");
    project.wont("assumption A-001 --status RESOLVED --evidence-id E-004", "only new evidence");
    project.wont("assumption A-001 --status TESTING", "only new evidence");

    project.journey("retire E-004 --reason retracted").exits(0).says("A-001: FALSIFIED needs");
    project.journey("burndown").exits(0).says("warning[CONTRACT_BREACH]: A-001: FALSIFIED needs active evidence");
    project.did("assumption A-001 --status RESOLVED --evidence-id E-005");
    assert_eq!(project.record("A-001")["evidence_ids"], json!(["E-001", "E-004", "E-005"]));
}

#[test]
fn an_empty_experiment_and_a_withdrawn_participant_settle_nothing() {
    let project = Project::example();
    project.did("add experiment --prototype-id PROTO-001 --status complete --hypothesis-status inconclusive --recommended-next-mode TEST");
    project.wont("assumption A-002 --status RESOLVED --experiment-id EXP-002", "with a verdict");
    project.did("update E-002 --excerpt 'No room, they said' --consent-allows-quote");
    project.journey("update P-001 --consent-status withdrawn").exits(0).says("E-002: the participant has declined");
    project.wont("assumption A-002 --status RESOLVED --evidence-id E-002", "needs active evidence");
    let files = project.journey("export").exits(0).stdout;
    assert_ne!(files, "");
    assert!(
        files
            .lines()
            .all(|file| project.read(file).contains("turned away") && !project.read(file).contains("they said"))
    );
}

#[test]
fn words_are_superseded_and_never_overwritten() {
    let project = Project::example();
    project.wont("update POV-002 --need other", "`need` is part of what POV-002 says");
    project.wont("update DEC-001 --decision other", "never overwritten");
    project.wont("update POV-002 --status retired", "only with its reason");
    project.wont("update POV-001 --heuristic-score 3", "stays as it is");
    project.wont("update UC-002 --status ACTIVE", "commands of their own");
    project.wont("supersede POV-002 --by POV-001 --because E-001", "stays as it is");
    project.wont("supersede POV-002 --by IDEA-002 --because E-001", "another record of the kind pov");

    project.did("update POV-002 --heuristic-score 3 --evidence-id E-001 --statement 'Said once'");
    let changes = project.state()["history"].as_array().unwrap().last().unwrap()["details"]["changes"].clone();
    assert_eq!(changes["heuristic_score"], json!({"from": 24, "to": 3}));
    assert_eq!(project.record("POV-002")["evidence_ids"], json!(["E-002", "E-004", "E-001"]));
    project.wont("update POV-002 --statement 'Said again'", "never overwritten");

    // An idea has no field for any of this, so the history has it all.
    project.did("supersede IDEA-003 --by IDEA-002 --because E-004 EXP-001");
    let why = project.did("why IDEA-003");
    assert_eq!((&why["status"], &why["replacements"][0]["by"]["id"]), (&"retired".into(), &"IDEA-002".into()));
    assert_eq!(each(&why["replacements"][0]["because"], "id"), ["E-004", "EXP-001"]);

    project.did("add-assumption --statement 'Said better' --risk LOW --importance LOW");
    project.did("supersede A-002 --by A-004 --because E-004");
    assert_eq!(project.did("gate")["unresolved_assumptions"], json!([]));
}

#[test]
fn a_secret_is_refused_by_its_field_and_never_echoed() {
    let project = Project::example();
    let address = "purser@example.org";
    for (arguments, field) in [
        (format!("add need --statement 'Write to {address}'"), "`statement`"),
        (format!("add idea --statement s --territory {address}"), "`territory`"),
        (format!("mode --to TEST --reason {address}"), "`reason`"),
        (format!("retire IDEA-002 --reason {address}"), "`reason`"),
        (format!("participate-add --session-id PS-001 --kind NOTE --content {address}"), "`content`"),
        (format!("init --name n --prompt {address}"), "`prompt`"),
    ] {
        project.wont(&arguments, &format!("[SENSITIVE_TEXT]: {field} seems to hold an email address"));
        assert!(!project.journey(&arguments).stderr.contains("purser"));
    }
    for (record, field) in
        [(r#"{"a": [{"b": "x\u0040example.org"}]}"#, "`a[0].b`"), (r#"{"x@example.org": 1}"#, "`<a key>`")]
    {
        assert!(
            !project.pipe("journey add need", record).refuses("SENSITIVE_TEXT").says(field).stderr.contains("example")
        );
    }
    project.did(&format!("add need --statement {address} --allow-sensitive"));
    project.did("add need --statement 'What is there already does not stand in the way'");
}

#[test]
fn steering_keeps_what_it_replaces() {
    let project = Project::with_journey();
    project.did("orient --starting-point LIVE --basis INFERRED --current-decision ' Go on? '");
    project.did("orient --starting-point CONCEPT --basis USER_DECLARED");
    assert_eq!(project.state()["journey"]["current_decision"], "Go on?");
    project.wont("orient --starting-point LIVE --basis INFERRED --current-decision ' '", "must not be empty");
    project.did("orient --starting-point LIVE --basis INFERRED --clear-current-decision");
    for mode in ["test", "DEFINE", "TEST", "Build"] {
        project.did(&format!("mode --to {mode} --reason r"));
    }
    project.wont("mode --to BUILD --reason r", "already");
    project.wont("mode --to TEST --reason r --evidence-id E-001", "no record `E-001`");
    let course = &project.state()["journey"];
    assert_eq!((&course["cycle"], &course["current_decision"]), (&2.into(), &Value::Null));
    assert_eq!(course["completed_modes"], json!(["INTAKE", "TEST", "DEFINE"]));
    assert_eq!(each(&course["transitions"], "direction"), ["FORWARD", "BACKWARD_LEARNING", "FORWARD", "FORWARD"]);

    project.did("set --frame first");
    project.did("set --frame second --archetype service");
    let changes = &project.did("history --limit 1")["events"][0]["details"]["changes"];
    assert_eq!(changes["current_problem_frame"], json!({"from": "first", "to": "second"}));
    project.wont("memory --member mei-tanaka --kind changes_of_mind --statement s", "needs its cause");
    project.wont("memory --member mei-tanaka --kind positions --statement s --confidence 2", "from 0 to 1");
    project.wont("init --name again --prompt p", "has a journey already");
}
