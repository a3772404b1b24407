//! What it takes for a high risk to leave the counts, and for the gate to open.

use serde_json::{Value, json};

use crate::support::Project;

const OPINION: &str = "add-evidence --claim c --provenance DESIGN_COUNCIL --confidence 1 --strength 0";
const RESEARCH: &str = "add-evidence --claim c --provenance AUTHORITATIVE_RESEARCH --confidence 1 --source-ref s";

impl Project {
    /// A clear problem with moderate stakes, the high risk A-001, and PROTO-001 to test it.
    fn with_a_high_risk() -> Self {
        let project = Self::with_journey();
        project.did("set --frame f --outcome o --consequence-of-error MEDIUM --reversibility MODERATE");
        project.assume("HIGH");
        project.add("prototype", &project.template("prototype"));
        project
    }

    fn assume(&self, risk: &str) {
        self.did(&format!("add-assumption --statement s --risk {risk} --importance HIGH"));
    }

    fn experiment(&self, verdict: &str, more: &str) {
        let flags = "--prototype-id PROTO-001 --status complete --recommended-next-mode TEST";
        self.did(&format!("add experiment {flags} --hypothesis-status {verdict} {more}"));
    }

    fn verdict(&self) -> Value {
        self.did("gate")["status"].clone()
    }

    /// The open high risks, on which the gate, the brief and the burn-down must agree.
    #[track_caller]
    fn high_risks(&self) -> Value {
        let risks = self.did("gate")["unresolved_assumptions"].clone();
        assert_eq!(self.json("state --json")["journey"]["open_high_risk"], risks);
        assert_eq!(self.did("burndown")["open_high_risk"], risks.as_array().unwrap().len());
        risks
    }
}

#[test]
fn only_a_complete_experiment_opens_the_gate() {
    let project = Project::with_a_high_risk();
    for step in [
        "add experiment --prototype-id PROTO-001",
        "update EXP-001 --status running",
        "retire EXP-001 --reason r",
        "add experiment --prototype-id PROTO-001 --status cancelled",
        "assumption A-001 --status TESTING",
    ] {
        project.did(step);
        let advice = project.did("gate");
        assert_eq!(advice["status"], "TEST_FIRST", "after {step}");
        assert_eq!(advice["heuristics"]["assumption_learning"], 0, "after {step}");
    }
    project.did("assumption A-001 --status OPEN_HIGH_RISK");
    project.experiment("weakened", "");
    assert_eq!(project.verdict(), "READY_WITH_KNOWN_RISK");
}

#[test]
fn prototypes_alone_are_not_a_test() {
    let project = Project::with_a_high_risk();
    project.did(&format!("{RESEARCH} --strength 3"));
    project.did("assumption A-001 --status RESOLVED --evidence-id E-001");
    for _ in 0..2 {
        project.add("prototype", &project.template("prototype"));
    }
    assert_eq!(project.verdict(), "READY_WITH_KNOWN_RISK");
    project.experiment("supported", "");
    assert_eq!(project.verdict(), "READY");
}

#[test]
fn a_mistake_of_unknown_cost_is_not_called_bearable() {
    let project = Project::with_a_high_risk();
    project.experiment("weakened", "");
    for stakes in ["UNKNOWN --reversibility EASY", "LOW --reversibility UNKNOWN", "UNKNOWN"] {
        project.did(&format!("set --consequence-of-error {stakes}"));
        let advice = project.did("gate");
        assert_eq!(advice["status"], "TEST_FIRST", "{stakes}");
        assert!(advice["reasons"][0].as_str().unwrap().contains("is UNKNOWN"), "{advice}");
    }
}

#[test]
fn withdrawn_evidence_grounds_nothing() {
    let project = Project::example();
    project.journey("update P-001 --consent-status withdrawn").exits(0);
    assert_eq!(project.journey("gate").exits(0).json()["heuristics"]["human_grounding"], 0);
    assert_eq!(project.did("override --note n")["other_ids"], json!(["DD-001", "ED-001"]));
}

#[test]
fn a_high_risk_superseded_on_opinion_stays_open_until_it_is_settled() {
    let project = Project::with_a_high_risk();
    project.assume("LOW");
    project.did(OPINION);
    project.warns("supersede A-001 --by A-002 --because E-001", "its HIGH risk stays open");
    assert_eq!((project.high_risks(), project.verdict()), (json!(["A-001"]), json!("TEST_FIRST")));
    project.did(&format!("{RESEARCH} --strength 3"));
    project.did("assumption A-001 --status RESOLVED --evidence-id E-002");
    assert_eq!(project.high_risks(), json!([]));

    // A successor that was settled beforehand says nothing about this risk.
    project.assume("HIGH");
    project.assume("HIGH");
    project.did("assumption A-004 --status RESOLVED --evidence-id E-002");
    project.warns("supersede A-003 --by A-004 --because E-001", "stays open");
    assert_eq!(project.high_risks(), json!(["A-003"]));
}

#[test]
fn a_high_risk_superseded_on_backing_is_open_again_when_that_is_withdrawn() {
    let project = Project::with_a_high_risk();
    project.assume("LOW");
    project.did(&format!("{RESEARCH} --strength 3"));
    project.did("supersede A-001 --by A-002 --because E-001");
    assert_eq!(project.high_risks(), json!([]));
    project.wont("assumption A-001 --status TESTING", "stays as it is");
    project.warns("retire E-001 --reason retracted", "stays open");
    assert_eq!(project.high_risks(), json!(["A-001"]));
}

#[test]
fn a_reworded_high_risk_counts_once_while_its_successor_carries_it() {
    let project = Project::with_a_high_risk();
    project.assume("HIGH");
    project.did(OPINION);
    project.did("supersede A-001 --by A-002 --because E-001");
    assert_eq!(project.high_risks(), json!(["A-002"]));
    project.warns("assumption A-002 --status OPEN_LOW_RISK", "with no evidence");
    assert_eq!(project.high_risks(), json!(["A-001"]));
    project.did(&format!("{RESEARCH} --strength 3"));
    project.did("assumption A-002 --status RESOLVED --evidence-id E-002");
    assert_eq!(project.high_risks(), json!([]));
}

#[test]
fn what_speaks_against_a_verdict_cannot_back_it() {
    let project = Project::with_a_high_risk();
    project.did(&format!("{RESEARCH} --strength 3"));
    project.experiment("falsified", "--new-evidence-id E-001");
    project.experiment("weakened", "");
    project.experiment("supported", "");
    let relations = json!([{"type": "contradicts", "target_id": "A-001"}]);
    let contradicting = json!({
        "claim": "c", "provenance": "AUTHORITATIVE_RESEARCH", "confidence": 1, "evidence_strength": 3,
        "source_refs": ["s"], "relations": relations,
    });
    project.add("evidence", &contradicting);
    for attempt in [
        "assumption A-001 --status RESOLVED --experiment-id EXP-001",
        "update A-001 --status RESOLVED --experiment-id EXP-001",
        "assumption A-001 --status RESOLVED --evidence-id E-001",
        "assumption A-001 --status RESOLVED --experiment-id EXP-002",
        "assumption A-001 --status RESOLVED --evidence-id E-002",
        "assumption A-001 --status FALSIFIED --experiment-id EXP-003",
    ] {
        project.wont(attempt, "shows the opposite");
    }
    project.did("assumption A-001 --status FALSIFIED --experiment-id EXP-001");
    project.assume("HIGH");
    project.did("assumption A-002 --status RESOLVED --experiment-id EXP-001");
}

#[test]
fn a_high_risk_that_is_lowered_or_settled_on_too_little_warns() {
    let project = Project::with_a_high_risk();
    project.warns("assumption A-001 --status OPEN_LOW_RISK", "A-001 is a HIGH risk that is counted or rated lower");
    project.warns("update A-001 --risk LOW", "with no evidence");
    project
        .warns("add-assumption --statement s --risk HIGH --importance LOW --status OPEN_LOW_RISK", "A-002 is a HIGH");
    project.did(&format!("{RESEARCH} --strength 0"));
    project.did(&format!("{RESEARCH} --strength 2"));
    project.warns("assumption A-002 --status RESOLVED --evidence-id E-001", "strength 0");
    project.did("update A-002 --evidence-id E-002");
    project.assume("HIGH");
    project.did("assumption A-003 --status OPEN_LOW_RISK --evidence-id E-002");
    project
        .warns("update E-002 --evidence-strength 0", "A-002 is a HIGH risk that is settled on evidence of strength 0");
    project.assume("HIGH");
    project.warns("supersede A-004 --by A-001 --because E-001", "A-004 is a HIGH risk that is settled on");
}
