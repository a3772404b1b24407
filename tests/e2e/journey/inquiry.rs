//! Records that are files of their own, and artifacts.

use project_state_base::{Digest, canonical};
use serde_json::{Value, json};

use super::records::least;
use crate::schemas::{published, validate};
use crate::support::{Project, each};

pub(super) const STUDY: &str = ".design-council/inquiry/internal-studies/STUDY-001.json";

/// The least that a filed `kind` can be, without what is filled in.
pub(super) fn draft(kind: &str) -> Value {
    let schema = published(&format!("journey-{kind}"));
    let mut record = least(&schema, &schema);
    record
        .as_object_mut()
        .unwrap()
        .retain(|key, _| !["id", "original_sha256", "sanitized_packet_id"].contains(&&**key));
    record
}

#[test]
fn a_study_its_review_and_its_packet_are_separate_and_versioned() {
    let (project, mut study, mut packet) = (Project::with_journey(), draft("internal-study"), draft("external-packet"));
    (study["title"], study["sensitive_terms"]) = ("Operation Kittiwake".into(), json!(["kittiwake"]));
    packet["solution_blackout"] = true.into();
    let add_packet = |packet: &Value| project.pipe("journey add external-packet", packet.to_string());
    assert_eq!(project.add("internal-study", &study), "STUDY-001");
    add_packet(&packet).refuses("CONTRACT_BREACH").says("filed review");
    assert_eq!(project.add("disclosure-review", &draft("disclosure-review")), "DR-001");
    let first = project.read(STUDY);
    let hash = Digest::of(canonical::to_string(&serde_json::from_str::<Value>(&first).unwrap()).unwrap());
    assert_eq!(project.record("DR-001")["original_sha256"], hash.to_string());

    let mut leaky = packet.clone();
    leaky["participant_facing"]["context"] = "About Kittiwake.".into();
    assert!(!add_packet(&leaky).refuses("CONTRACT_BREACH").says("sensitive_terms[0]").stderr.contains("ittiwake"));
    let mut bolder = packet.clone();
    bolder["project_exposure_level"] = "LEVEL_3_CONFIDENTIAL".into();
    add_packet(&bolder).refuses("CONTRACT_BREACH").says("not the one that was reviewed");
    assert_eq!(project.add("external-packet", &packet), "ESP-001");
    project.did("update DR-001 --requires-user-decision");
    project.wont("update ESP-001 --approval-status APPROVED_FOR_EXTERNAL_USE", "waits for the user's decision");
    add_packet(&packet).refuses("ID_TAKEN");
    project.wont("supersede STUDY-001 --by ESP-001 --because DR-001", "a packet never replaces its study");
    assert_eq!(project.read(STUDY), first);

    project.did(
        "update STUDY-001 --status EXTERNAL_PACKET_APPROVED --external-packet-id ESP-001 --sensitive-terms [\"Petrel\"]");
    assert_eq!(project.record("STUDY-001")["sensitive_terms"], json!(["kittiwake", "Petrel"]));
    assert_eq!(project.read(".design-council/inquiry/internal-studies/versions/STUDY-001.rev-000002.json"), first);
    project.edit(STUDY, "Operation", "Project");
    project.journey("verify").exits(1).says("STUDY-001.json: it differs from the version that revision 6 filed");
    project.journey("retire STUDY-001 --reason 'Kittiwake is off'").exits(0).says("last written by something else");
    assert!(
        project
            .read(".design-council/inquiry/internal-studies/versions/STUDY-001.before-rev-000007.json")
            .contains("Project")
    );
    project.did("verify");
    for (kind, id) in [("internal-study", "STUDY-001"), ("disclosure-review", "DR-001"), ("external-packet", "ESP-001")]
    {
        assert_eq!(validate(&format!("journey-{kind}"), &project.record(id)), Ok(()));
    }

    let exported = project.did("export");
    assert_ne!(exported["files"], json!([]));
    for file in exported["files"].as_array().unwrap() {
        let text = project.read(file.as_str().unwrap());
        assert!(text.contains("ESP-001") && !text.contains("ittiwake") && !text.contains("Petrel"), "{text}");
    }
}

#[test]
fn rounds_that_the_other_tool_ran_are_listed_linked_and_left_alone() {
    let project = Project::with_journey();
    let theirs = ".design-council/council-rounds/CR-004/manifest.json";
    project.write(theirs, r#"{"round_id": "CR-004", "status": "FROZEN", "selected_members": ["mei-tanaka"]}"#);
    project.did("add idea --statement s --territory RADICAL --origin DESIGN_COUNCIL --source-round-id CR-004");
    let answer = json!({"member_id": "leo-martinez", "position": "p", "surprise": "", "knowledge_boundary": "", "confidence": 1});
    let round = |member| json!({"task": "t", "selected_members": [member], "responses": [answer]});
    project
        .pipe("journey add council-round", round("mei-tanaka").to_string())
        .refuses("INPUT_INVALID")
        .says("responses[0].member_id");
    project.add("council-round", &round("leo-martinez"));
    assert_eq!(each(&project.did("list council-rounds")["records"], "id"), ["CR-004", "CR-005"]);
    assert_eq!(validate("journey-council-round", &project.record("CR-005")), Ok(()));
}

#[test]
fn an_artifact_is_recorded_only_if_its_manifest_tells_the_truth() {
    let project = Project::with_journey();
    let in_folder = |name: &str| format!(".design-council/artifacts/VA-PIER/{name}");
    let step = |id, provenance, sources| json!({"id": id, "label": "l", "detail": "é", "lane_id": "pier", "provenance": provenance, "source_ids": sources});
    let source = json!({
        "schema_version": "1.0.0", "id": "VA-PIER", "artifact_type": "PROCESS_MAP", "title": "t", "summary": "s",
        "summary_provenance": "DESIGN_COUNCIL", "summary_record_ids": ["queue"], "limitations": [],
        "data": {
            "lanes": [{"id": "pier", "label": "l"}], "transitions": [],
            "steps": [step("queue", "HUMAN_INTERVIEW", json!(["b", "a"])), step("board", "UNKNOWN", json!([]))],
        },
    });
    let files = [
        ("source", "source.json", format!("{source:#}")),
        ("html", "m.html", "h".into()),
        ("svg", "m.svg", "s".into()),
        ("markdown", "m.md", "m".into()),
    ];
    files.iter().for_each(|(_, name, text)| project.write(in_folder(name), text));
    let manifest = json!({
        "schema_version": "1.0.0", "artifact_id": "VA-PIER", "artifact_type": "PROCESS_MAP", "record_count": 2,
        "input_sha256": Digest::of(source.to_string()), "provenance_counts": {"HUMAN_INTERVIEW": 1, "UNKNOWN": 1},
        "source_ids": ["a", "b"], "files": Value::from_iter(files.iter().map(|(role, name, _)| (*role, *name))),
        "file_sha256": Value::from_iter(files.iter().map(|(role, _, text)| (*role, Digest::of(text).to_string()))),
    });
    let record = format!("record-artifact --manifest {}", in_folder("manifest.json"));
    for (pointer, wrong, words) in [
        ("/record_count", json!(3), "`record_count`"),
        ("/source_ids", json!(["a"]), "`source_ids`"),
        ("/provenance_counts/UNKNOWN", json!(2), "`provenance_counts`"),
        ("/input_sha256", json!(Digest::of("")), "`input_sha256`"),
        ("/file_sha256/svg", json!(Digest::of("")), "m.svg: the file is not the one"),
        ("/files/html", json!("../m.html"), "`files.html`"),
    ] {
        let mut lying = manifest.clone();
        *lying.pointer_mut(pointer).unwrap() = wrong;
        project.write(in_folder("manifest.json"), lying.to_string());
        project.wont(&record, words);
    }
    project.write("manifest.json", manifest.to_string());
    project.wont("record-artifact --manifest manifest.json", "not the manifest of one of the project's artifacts");
    project.write(in_folder("manifest.json"), manifest.to_string());
    assert_eq!(project.did(&record)["id"], "VA-PIER");
    project.wont(&record, "recorded already");
    project.write(in_folder("m.md"), "edited");
    project.journey("verify").exits(1).says("m.md");
    let mut recounted = manifest.clone();
    recounted["record_count"] = json!(99);
    project.write(in_folder("manifest.json"), recounted.to_string());
    project.journey("verify").exits(1).says("manifest.json: `record_count` differs from the record");
    project.remove(in_folder("manifest.json"));
    project.journey("verify").exits(1).says("manifest.json: this file is missing");
}
