//! Snapshots of whole commands on the example project.

use crate::support::{Project, assert_transcript};

const QUERIES: [&str; 17] = [
    "query next_buildable",
    "query next-buildable --limit 1",
    "query orphans",
    "query findings",
    "query by_status --status wip",
    "query by-status --status PLANNED --modifier blocked",
    "query impact --uri payments",
    "query resolve --uri capability://bookings.reserve",
    "query resolve --uri component://fare",
    "query focus_pack --uri refund --depth 1 --include-tests --include-observations --relevance strict",
    "query focus_pack --uri refund --ceiling 900",
    "query why --uri storm-refund --to timetable",
    "query why --uri timetable --to fares",
    "query why --uri storm-refund",
    "query critical_path",
    "query affected --files ferry/fares.py README.md",
    "query search --text card refund --limit 3",
];

fn assert_replies(name: &str, project: &Project, commands: impl IntoIterator<Item = String>) {
    let transcript: Vec<String> = commands.into_iter().map(|command| project.run(&command).to_string()).collect();
    assert_transcript(name, project, &transcript.join("\n"));
}

/// If the `projection_id` in this snapshot changes, raise the rules number in `GENERATED_BY`.
#[test]
fn json_replies() {
    let project = Project::example();
    let commands = ["reconcile", "promote", "reconcile", "gate --to VERIFIED", "verify"].into_iter().chain(QUERIES);
    assert_replies("json_replies", &project, commands.clone().map(String::from));
    commands.for_each(|command| drop(project.run(command).json()));
}

#[test]
fn text_replies() {
    let commands = ["reconcile --promote", "promote", "gate --to INTEGRATED --uri hold", "verify"].into_iter();
    let commands = commands.chain(QUERIES).map(|command| format!("{command} --format text"));
    assert_replies("text_replies", &Project::example(), commands.chain(["log".into()]));
}

#[test]
fn every_ledger_is_projected_and_every_pointer_resolves() {
    let project = Project::example();
    project.json("reconcile --promote");
    let latest = project.latest();
    assert_eq!(latest["generated_from"].as_array().unwrap().len(), 9);
    assert_eq!(latest["observations_summary"]["last_7_days"]["by_category"]["external_tool_fail"], 3);
    for entity in latest["entities"].as_array().unwrap() {
        let answer = project.json(&format!("query resolve --uri {}", entity["uri"].as_str().unwrap()));
        let ledger = project.yaml(entity["source_ledger"].as_str().unwrap());
        assert_eq!(ledger.pointer(entity["source_jsonpointer"].as_str().unwrap()), Some(&answer["node"]));
    }
}
