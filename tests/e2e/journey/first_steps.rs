//! What a newcomer meets: templates, the help, defaults and refusals.

use project_state_journey::Kind;
use serde_json::{Value, json};

use crate::support::{Project, each};

impl Project {
    pub(super) fn template(&self, kind: &str) -> Value {
        serde_json::from_str(&self.text(&format!("journey add {kind} --template"))).unwrap()
    }
}

#[test]
fn a_placeholder_that_is_stored_is_named() {
    let project = Project::with_journey();
    for (kind, fields) in [("need", "`statement`;"), ("outlier", "`text`;"), ("study", "`consent.ai_disclosure`, ")] {
        let added = project.pipe(&format!("journey add {kind}"), project.template(kind).to_string());
        added.exits(0).says(&format!("placeholder was stored in {fields}"));
    }
    assert_eq!(project.pipe("journey add need", r#"{"statement": "<dialog>"}"#).exits(0).stderr, "");
}

#[test]
fn every_kind_takes_its_own_template() {
    let project = Project::with_journey();
    // These come first, because other templates link to them.
    let linked = [Kind::Study, Kind::Participant, Kind::Evidence];
    let mut kinds: Vec<Kind> = linked.into_iter().chain(Kind::addable().filter(|it| !linked.contains(it))).collect();
    for kind in &kinds {
        let record = project.template(kind.as_str());
        let filled_in = record.to_string().replace('<', "(").replace('>', ")");
        let outcome = project.pipe(&format!("journey add {kind}"), filled_in).exits(0);
        assert_eq!(outcome.stderr, "", "{kind}");
    }
    let validation = project.did("validate");
    assert_eq!((&validation["errors"], &validation["warnings"]), (&json!([]), &json!([])));
    kinds.sort();
    assert_eq!(each(&project.did("list")["records"], "kind"), kinds.iter().map(|it| json!(it)).collect::<Vec<_>>());
    assert_eq!(each(&project.did("list --status invited")["records"], "id"), ["P-001"]);
    assert_eq!(project.template("disclosure-review")["study_id"], "STUDY-002");
    assert_eq!(Project::empty().template("disclosure-review")["study_id"], "STUDY-001");
    project.journey("add need --template --statement s").exits(2);
}

#[test]
fn the_steps_in_the_help_record_an_interview() {
    let project = Project::empty();
    let help = project.text("journey --help").replace("\\\n", "").replace('"', "'");
    let steps = help.lines().skip_while(|line| !line.starts_with("To record a first interview")).skip(1);
    for step in steps.take_while(|line| !line.is_empty()) {
        let command = step.split(['>', '(']).next().unwrap();
        let printed = project.journey(command).exits(0).stdout;
        if let Some((_, file)) = step.split_once("> ") {
            project.write(file, printed);
        }
    }
    assert_eq!(project.record("E-001")["provenance"], "HUMAN_INTERVIEW");
}

#[test]
fn all_faults_of_one_input_are_named_together() {
    let project = Project::with_journey();
    let mut study = project.template("study");
    study.as_object_mut().unwrap().remove("title");
    (study["study_type"], study["colour"], study["topics_to_cover"]) = (json!("PEOPLE"), json!(1), json!(["a", 2, 3]));
    (study["consent"], study["internal_study_ref"]) =
        (json!({"duration_minutes": 0, "purpose": "p"}), json!("STUDY-009"));
    let refusal = project.pipe("journey add study", study.to_string()).refuses("INPUT_INVALID").says("8 faults");
    let faults = [
        "a new study needs `title`",
        "`study_type`: unknown word",
        "`colour`: there is no such field",
        "`topics_to_cover[1]`",
        "`topics_to_cover[2]`",
        "`consent`: it needs `version`, `ai_disclosure`, `reviewers`",
        "`consent.duration_minutes`",
        "names STUDY-009",
    ];
    assert!(faults.iter().all(|fault| refusal.stderr.contains(fault)), "{refusal}");

    let interview = "add evidence --claim c --provenance HUMAN_INTERVIEW --confidence high --evidence-strength 9";
    for fault in
        ["5 faults", "must be a number", "from 0 to 5", "needs a source", "needs a participant", "needs a study"]
    {
        project.wont(interview, fault);
    }
    project.wont("add disclosure-review --exposure-level ALL --id DR-0", "4 faults");
    project.did("add pov --user u --need n --insight i");
    project.wont("update POV-001 --user v --heuristic-score 99 --evidence-id E-001", "3 faults");
}

#[test]
fn a_near_miss_on_an_open_kind_is_stored_with_a_warning() {
    let project = Project::with_journey();
    project.warns("add need --set statment=s", "`statment` is stored as a field of its own; did you mean `statement`?");
    assert_eq!(project.record("N-001")["statment"], "s");
    project.warns("update N-001 --set Status=open", "did you mean `status`?");
    project.warns("add decision --decision d --set evidence=E-001", "did you mean `evidence_ids`?");
    project.did("add need --statement s --set weight=2 --set priority=1");
}

#[test]
fn an_insight_takes_its_provenance_from_what_it_cites() {
    let project = Project::example();
    for (flags, provenance) in [
        ("--evidence-id E-002", "RESEARCH_SUPPORTED_INFERENCE"),
        ("--evidence-id E-003 --evidence-id E-004", "RESEARCH_SUPPORTED_INFERENCE"),
        ("--evidence-id E-001 --evidence-id E-003", "DESIGN_COUNCIL"),
        ("--evidence-id E-002 --provenance DESIGN_COUNCIL", "DESIGN_COUNCIL"),
    ] {
        let id = project.did(&format!("add insight --statement s {flags}"))["id"].clone();
        assert_eq!(project.record(id.as_str().unwrap())["provenance"], provenance, "{flags}");
    }
    let help = project.text("journey add insight --help").split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(help.contains("default: RESEARCH_SUPPORTED_INFERENCE if") && help.contains("default: active"), "{help}");
}

#[test]
fn a_study_and_an_internal_study_may_share_an_id_and_stay_apart() {
    for order in [["study", "internal-study"], ["internal-study", "study"]] {
        let project = Project::with_journey();
        let first = |kind: &str| {
            let mut record = project.template(kind);
            record["id"] = "STUDY-001".into();
            project.pipe(&format!("journey add {kind}"), record.to_string())
        };
        order.iter().for_each(|kind| drop(first(kind).exits(0)));
        order.iter().for_each(|kind| drop(first(kind).refuses("ID_TAKEN")));
        project.add("participant", &project.template("participant"));
        project.add("disclosure-review", &project.template("disclosure-review"));
        assert_eq!(each(&project.did("why P-001")["rests_on"], "kind"), ["study"]);
        assert_eq!(each(&project.did("why internal-study:1")["cited_by"], "id"), ["DR-001"]);
        project.wont("get STUDY-001", "study:1 or internal-study:1");
        project.did("retire internal-study:1 --reason r");
        project.did("update study:1 --status active");
        project.did("verify");
    }
}
