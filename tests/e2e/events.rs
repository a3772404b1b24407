//! What the pipeline journals, and what it does not.

use crate::support::{HEALTHY, JOURNAL, MAP, Project, each};

#[test]
fn a_failed_reconcile_is_journalled_once_for_each_state_of_the_ledgers() {
    let project = Project::promoted();
    let failures = || each(&project.events("--type ReconcileFailed").into(), "payload");
    project.write(MAP, "components:\n- a\n- [");
    for command in ["reconcile", "reconcile --force --promote", "query orphans"] {
        project.run(command).refuses("LEDGER_INVALID");
    }
    let [failure] = &failures()[..] else { panic!("{:?}", failures()) };
    assert_eq!((&failure["code"], &failure["place"]["path"]), (&"LEDGER_INVALID".into(), &MAP.into()));

    // Reporting a missing map changes `active.yaml`, which is no new state of the ledgers.
    project.remove(MAP);
    project.run("reconcile").refuses("LEDGER_MISSING");
    project.run("reconcile").refuses("LEDGER_MISSING");
    assert_eq!(each(&failures().into(), "code"), ["LEDGER_INVALID", "LEDGER_MISSING"]);

    project.write(MAP, HEALTHY);
    project.json("reconcile --promote");
    project.assert_sound();
}

#[test]
fn a_fresh_query_journals_nothing() {
    let project = Project::promoted();
    let before = std::fs::read(project.path(JOURNAL)).unwrap();
    project.json("query next_buildable");
    project.json("reconcile");
    assert_eq!(std::fs::read(project.path(JOURNAL)).unwrap(), before);
}

#[test]
fn a_ledger_of_many_files_is_one_entry_in_the_journal_and_a_few_names_in_an_error() {
    let project = Project::with_map(HEALTHY);
    let write_screens = |content: &str| {
        (100..200).for_each(|number| project.write(format!(".design-ledger/skeletons/s{number}.yaml"), content));
    };
    write_screens("elements: []");
    project.json("reconcile --promote");
    assert_eq!(project.latest()["generated_from"].as_array().unwrap().len(), 101);
    let read = &project.events("--type LedgersRead")[0];
    assert_eq!(each(&read["payload"]["sources"], "path"), [".design-ledger/skeletons/*.{yaml,yml}", MAP]);

    write_screens("elements: {}");
    project.run("query orphans --no-self-heal").refuses("STALE_PROJECTION_HASH_MISMATCH").says("s104.yaml and 95 more");
}

#[test]
fn a_cached_parse_is_dropped_when_a_file_that_it_looked_for_appears() {
    let project = Project::with_map(HEALTHY);
    project.write(".design-ledger/skeletons/index.yaml", "screens: [home]");
    assert_eq!(each(&project.json("query findings")["findings"], "class"), ["missing_file"]);
    project.write(".design-ledger/skeletons/home.yaml", "elements: []");
    assert_eq!(project.json("query findings")["findings"], serde_json::json!([]));
}
