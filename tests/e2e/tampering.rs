//! Tampering, key rotation and `verify`.

use crate::support::{HEALTHY, JOURNAL, LATEST, MAP, Project, each};

const SESSION_KEY: &str = ".forge/session.key";

/// The codes of the problems that `verify` reports.
fn problems(project: &Project) -> Vec<serde_json::Value> {
    each(&project.run("verify").exits(1).json()["problems"], "code")
}

#[test]
fn any_edit_under_the_current_key_stops_everything_until_it_is_recovered_from() {
    let edits: [fn(&str) -> String; 5] = [
        |text| text.replace("PLANNED", "VERIFIED"),
        |text| text.replace("\"projection_generation\":1", "\"projection_generation\":9"),
        |text| text.replace("\"key_fingerprint\":\"", "\"key_fingerprint\":\"0"),
        |text| text[..text.len() / 2].into(),
        |_| "{}".into(),
    ];
    for edit in edits {
        let project = Project::promoted();
        let tampered = edit(&project.read(LATEST));
        project.write(LATEST, &tampered);
        for command in
            ["query orphans", "query orphans --no-self-heal", "reconcile --promote", "reconcile --force", "promote"]
        {
            project.run(command).refuses("PROJECTION_TAMPERED");
        }
        assert_eq!(problems(&project), ["PROJECTION_TAMPERED"]);
        assert_eq!(project.observations(), ["schema_mismatch blocking open"]);

        let recovered = project.json("reconcile --force --promote");
        assert_eq!(project.read(recovered["evidence_path"].as_str().unwrap()), tampered);
        assert_eq!(project.generation(), 2);
        assert_eq!(project.observations(), ["schema_mismatch blocking resolved"]);
        project.assert_sound();
    }
}

#[test]
fn tampering_is_recognised_without_the_journal() {
    let project = Project::promoted();
    project.edit(LATEST, "PLANNED", "VERIFIED");
    project.remove(JOURNAL);
    project.run("query orphans").refuses("PROJECTION_TAMPERED").says("does not hash to its projection_id");
}

#[test]
fn a_new_key_or_a_strangers_file_is_routine() {
    let estrangements: [fn(&Project); 5] = [
        |project| project.write(SESSION_KEY, ""),
        |project| project.write(SESSION_KEY, "second\n"),
        |project| project.write(SESSION_KEY, "first"),
        |project| project.remove(".forge"),
        |project| {
            project.remove(".project-state");
            project.write(LATEST, r#"{"entities": [], "projection_generation": 50}"#);
        },
    ];
    for (estrange, generation) in estrangements.into_iter().zip([2, 2, 2, 2, 1]) {
        let project = Project::with_map(HEALTHY);
        project.write(SESSION_KEY, "first\n");
        project.json("reconcile --promote");
        assert_eq!(project.latest()["signature"]["key_id"], SESSION_KEY);

        estrange(&project);
        assert_eq!(problems(&project), ["PROJECTION_FOREIGN"]);
        project.run("query orphans --no-self-heal").refuses("STALE_PROJECTION_HASH_MISMATCH");
        assert_eq!(project.run("query next_buildable").exits(0).says("warning[PROJECTION_FOREIGN]").json()["total"], 1);
        assert_eq!(project.observations(), ["schema_mismatch blocking resolved"]);
        assert_eq!(project.json("reconcile --promote")["projection_generation"], generation);
        project.assert_sound();
    }
}

#[test]
fn verify_notices_an_older_file_put_back_but_not_mere_staleness() {
    let project = Project::promoted();
    let first = project.read(LATEST);
    project.json("reconcile --force --promote");
    project.write(MAP, "components: [edited]");
    assert_eq!(project.json("verify")["latest"], "stale");

    project.write(LATEST, first);
    project.run("verify").exits(1).says("PROJECTION_LOST").says("holds generation 1");
    project.remove(LATEST);
    assert_eq!(problems(&project), ["PROJECTION_LOST"]);
}

#[test]
fn verify_names_each_damaged_run_even_under_an_old_key() {
    let project = Project::with_map(HEALTHY);
    let run = || project.json("reconcile --force --promote")["run_projection_path"].as_str().unwrap().to_owned();
    let under_old_key = run();
    project.write(SESSION_KEY, "new");
    let [edited, removed] = [run(), run()];
    project.assert_sound();

    project.edit(&under_old_key, "PLANNED", "WIP");
    project.edit(&edited, "\"generated_at\":\"2", "\"generated_at\":\"1");
    project.remove(removed);
    assert_eq!(problems(&project), ["RUN_DAMAGED"; 3]);
    project.run("verify").says("does not hash").says("HMAC does not match").says("file is missing");

    project.remove(".project-state/runs");
    project.json("reconcile --force");
    project.assert_sound();
}

#[test]
fn a_damaged_journal_stops_writers_but_no_query() {
    let project = Project::promoted();
    let mut journal = std::fs::read(project.path(JOURNAL)).unwrap();
    let actor = journal.windows(6).position(|bytes| bytes == b"reader").unwrap();
    journal[actor] = b'l';
    for (damaged, cause) in [(journal, "event 2 was changed"), (vec![b'x'; 4096], "not a database")] {
        project.write(JOURNAL, damaged);
        assert_eq!(problems(&project), ["JOURNAL_DAMAGED"]);
        project.write(MAP, "components: [edited]");
        project.run("reconcile").refuses("JOURNAL_DAMAGED").says(cause);
        assert_eq!(project.buildable(), ["component://edited"]);
    }
    project.remove(JOURNAL);
    assert_eq!(project.json("reconcile --promote")["projection_generation"], 2);
}
