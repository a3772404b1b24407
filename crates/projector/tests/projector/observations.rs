//! Reading `active.yaml`, and updating it.

use project_state_base::Timestamp;
use project_state_ledgers::Source;
use project_state_ledgers::observations::{ACTIVE_PATH, Observation, Report, Reporter};
use serde_json::{Value, json};

use crate::{MAP, project, to_json};

#[test]
fn the_summary_is_measured_back_from_the_files_own_time() {
    let active = "generated_at: 2020-01-10T00:00:00Z
observations:
  a: {category: flow_gap, subject: {id: x}, count: 4, last_seen: '2020-01-03T00:00:00Z', severity: blocking}
  b:
    category: flow_gap
    subject: {id: y}
    count: 30
    last_seen: '2020-01-09T00:00:00Z'
    related: ['component://x']
    severity: slow
    evidence_tail: [{ts: '2019-12-01T00:00:00Z'}, {ts: '2020-01-09T00:00:00Z'}]
  old: {category: skill_bug, subject: {id: z}, count: 9, last_seen: '2020-01-02T23:59:59Z', severity: blocking}
  over: {category: skill_bug, subject: {id: x}, last_seen: '2020-01-10T00:00:00Z', severity: blocking, status: resolved}";
    let projected = project(&[(MAP, "components: [x]"), (ACTIVE_PATH, active)]);
    let hot_subjects = json!([
        {"subject": "x", "count": 5, "last_seen": "2020-01-10T00:00:00Z"},
        {"subject": "y", "count": 1, "last_seen": "2020-01-09T00:00:00Z"},
    ]);
    assert_eq!(
        to_json(&projected.0.observations_summary),
        json!({
            "last_7_days": {"by_category": {"flow_gap": 5, "skill_bug": 1}, "hot_subjects": hot_subjects},
            "unresolved_blocking": 2,
        })
    );
    projected.check("component://x", json!({"last_observation_severity": "slow"}));
}

#[test]
fn an_unparsable_file_is_an_empty_summary_and_a_warning() {
    let projected = project(&[(MAP, "components: [x]"), (ACTIVE_PATH, "observations: [")]);
    assert_eq!(projected.0.observations_summary, Default::default());
    assert_eq!(projected.findings(), ["unreadable_observations .process-observations/active.yaml"]);
    assert_eq!(projected.0.generated_from.len(), 2);
}

fn reporter() -> Reporter {
    let now = "2026-03-02T09:00:00Z".parse().unwrap();
    Reporter { now, session_id: "s".into(), project_id: "p".into(), entropy: [0; 16] }
}

fn report_on(map: &str) -> Report {
    Report::of_run(&project(&[(MAP, map)]).0.findings, [])
}

fn after(report: &Report, active: &str) -> String {
    report.stamp(&reporter()).merged_into(Some(&Source::new(ACTIVE_PATH, active))).unwrap()
}

fn entries(active: &str) -> Vec<Value> {
    serde_yaml::from_str::<Value>(active).unwrap()["observations"].as_object().unwrap().values().cloned().collect()
}

#[test]
fn an_entry_of_ours_counts_up_is_resolved_and_reopens() {
    let (broken, mended) = (report_on("components: [{id: a, dependencies: b}]"), report_on("components: [a]"));
    let mut active = "observations: {theirs: {status: open, extra: [1.5, no, 'no']}}".to_owned();
    for _ in 0..25 {
        active = after(&broken, &active);
    }
    let [ours, theirs] = &entries(&active)[..] else { panic!("{active}") };
    assert_eq!(*theirs, json!({"status": "open", "extra": [1.5, false, "no"]}));
    assert_eq!(
        [&ours["count"], &ours["count_last_7d"], &ours["related"]],
        [&json!(25), &json!(10), &json!(["component://a"])]
    );
    assert_eq!(["sessions", "evidence_tail"].map(|list| ours[list].as_array().unwrap().len()), [20, 10]);

    let statuses = |active: &str| entries(active).iter().map(|entry| entry["status"].clone()).collect::<Vec<_>>();
    assert!(mended.is_worth_recording(Some(&Source::new(ACTIVE_PATH, active.as_str())), Timestamp::EPOCH));
    active = after(&mended, &active);
    assert_eq!(statuses(&active), ["resolved", "open"]);
    assert!(!mended.is_worth_recording(Some(&Source::new(ACTIVE_PATH, active.as_str())), Timestamp::EPOCH));

    // The same fault on another line is the same observation.
    active = after(&report_on("\n\ncomponents: [{id: a, dependencies: b}]"), &active);
    assert_eq!(statuses(&active), ["open", "open"]);
    assert_eq!(entries(&active)[0]["resolution"], Value::Null);
}

#[test]
fn our_resolved_entries_are_capped_and_age_out_and_no_others_do() {
    let mut active = "observations: {theirs: {status: resolved, last_seen: '2001-01-01T00:00:00Z'}}".to_owned();
    let on_day = |day: i64| Reporter { now: reporter().now.plus_seconds(day * 24 * 60 * 60), ..reporter() };
    let after_day = |day, report: &Report, active: &str| {
        report.stamp(&on_day(day)).merged_into(Some(&Source::new(ACTIVE_PATH, active))).unwrap()
    };
    for day in 0..4 {
        let ghosts: Vec<String> = (0..50).map(|n| format!("gone-{day}-{n}")).collect();
        let report = report_on(&json!({"components": [{"id": "a", "dependencies": ghosts}]}).to_string());
        active = after_day(day, &report, &active);
    }
    assert_eq!(entries(&active).len(), 1 + 100 + 50);
    assert!(!active.contains("gone-0-"));

    // What is still open stays, however old it is.
    let incident = Report::of_incident(Observation::hmac_failure("edited"));
    assert_eq!(entries(&after_day(400, &incident, &active)).len(), 1 + 50 + 1);

    let mended = report_on("components: [a]");
    active = after_day(4, &mended, &active);
    let is_due = |day| mended.is_worth_recording(Some(&Source::new(ACTIVE_PATH, active.as_str())), on_day(day).now);
    assert_eq!([9, 10].map(is_due), [false, true]);
    assert_eq!([9, 10, 11].map(|day| entries(&after_day(day, &mended, &active)).len()), [101, 51, 1]);
}

#[test]
fn a_flood_is_capped_and_counted_and_every_line_stays_short() {
    let ghosts: Vec<String> = (0..80).map(|n| format!("{n}{}", "\"é".repeat(3000))).collect();
    let report = report_on(&json!({"components": [{"id": "\\".repeat(1000), "dependencies": ghosts}]}).to_string());
    let lines = report.stamp(&reporter()).event_lines().unwrap();
    assert_eq!(lines.len(), 51);
    assert!(lines[50].contains("30 more findings"));
    assert!(lines.iter().all(|line| line.len() < 4096));
}

#[test]
fn an_incident_resolves_nothing_and_is_news_only_once() {
    let active = after(&report_on("components: [{id: a, dependencies: a}]"), "");
    let incident = Report::of_incident(Observation::hmac_failure("edited"));
    let active = after(&incident, &active);
    assert!(entries(&active).iter().all(|entry| entry["status"] == "open"));
    assert!(!incident.is_worth_recording(Some(&Source::new(ACTIVE_PATH, active)), Timestamp::EPOCH));
}

#[test]
fn a_file_that_we_do_not_understand_is_never_replaced() {
    let report = report_on("components: [{id: a, dependencies: a}]");
    for active in ["{", "- a list", "observations: [a]"] {
        report.stamp(&reporter()).merged_into(Some(&Source::new(ACTIVE_PATH, active))).unwrap_err();
    }
}
