//! The design journey. `journey/history.rs` has the text of the replies about the example.

use super::{Form, Transcript, commit, git, shop};
use crate::support::Project;

#[test]
fn a_journey_is_written_and_read() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        transcript.run(&project, "journey show");
        transcript
            .run(&project, "journey init --name Ferry --prompt 'Islanders miss the last boat' --project-id DC-FERRY");
        let study = transcript.run(&project, "journey add study --template").stdout;
        project.write("study.json", study);
        transcript.pipe(&project, "journey add need", r#"{"statement": "Know before leaving"}"#);
        let script = "add study --file study.json
            add participant --study-id STUDY-001 --participant-type HUMAN --consent-status consented
            add-evidence --claim 'The deck was full' --provenance HUMAN_INTERVIEW --confidence 0.7 --strength 3 \
              --source-ref 'pier notes' --study-id STUDY-001 --participant-id P-001
            add-assumption --statement 'They forget the time' --risk HIGH --importance HIGH
            add-assumption --statement 'They plan a day ahead' --risk HIGH --importance LOW
            assumption A-001 --status RESOLVED
            assumption A-001 --status FALSIFIED --evidence-id E-001
            orient --starting-point CONCEPT --basis USER_DECLARED
            view --mode COMPACT
            mode --to DEFINE --reason 'The interviews agree' --evidence-id E-001
            set --frame 'Nobody knows if there is room' --outcome 'No wasted trips' --reversibility EASY --because E-001
            add pov --user 'A driver' --need 'a reminder' --insight 'errands run late' --evidence-id E-001
            add pov --user 'A driver' --need 'a place' --insight 'vans fill the deck' --evidence-id E-001
            supersede POV-001 --by POV-002 --because E-001
            add idea --statement 'A second deck' --territory RADICAL --origin USER
            retire IDEA-001 --reason 'Too dear'
            add need --statement 'A dry wait' --set weight=1.50
            add need --statement 'Write to skipper@example.org'
            update E-001 --confidence 0.8
            memory --member mei-tanaka --kind positions --statement 'Ask the crew'
            participate-start --activity BRAINSTORMING --mode COLLABORATE
            participate-mode --session-id PS-001 --facilitator-level GUIDED
            participate-prompt --session-id PS-001 --prompt 'Who waits longest?'
            participate-guide --session-id PS-001 --request WHY --response 'To find the edges'
            participate-add --session-id PS-001 --kind IDEA --content 'A standby list'
            participate-action --session-id PS-001 --action UNDO
            gate
            gate --apply
            override --note 'The season opens in May'
            show
            show --revision 1
            list
            list assumptions --status OPEN
            get E-001
            get E-009
            why POV-001
            history --limit 3
            diff 5 8
            burndown
            export
            validate
            verify
            repair";
        for line in script.lines() {
            transcript.run(&project, &format!("journey {line}"));
        }
        transcript.run_all(&project, "state \n recall vans");
        transcript.assert_matches("journey", &project);
    }
}

#[test]
fn the_walk_through_the_example() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), Project::example());
        transcript.run_all(
            &project,
            "journey add-evidence --claim '4% of holds expired in the first week' --provenance AUTHORITATIVE_RESEARCH \
               --confidence 0.9 --strength 4 --source-ref 'booking log, week 1'
             journey assumption A-002 --status RESOLVED --evidence-id E-005
             journey gate --apply
             journey export",
        );
        transcript.assert_matches("journey_example", &project);
    }
}

#[test]
fn two_branches_of_a_journey_are_merged() {
    for form in [Form::Text, Form::Json] {
        let (mut transcript, project) = (Transcript::new(form), shop());
        project.text("journey init --name Ferry --prompt Queues");
        commit(&project, "Begin the journey");
        git(&project, "branch pricing");
        for branch in ["pricing", "main"] {
            git(&project, &format!("switch {branch}"));
            project.text(&format!("journey add-assumption --statement {branch} --risk LOW --importance LOW"));
            commit(&project, "Assume");
        }
        assert!(!project.try_git("merge pricing").status.success());
        transcript.run_all(&project, "journey merge \n journey list");
        transcript.assert_matches("journey_merge", &project);
    }
}
