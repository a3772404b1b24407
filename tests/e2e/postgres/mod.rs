//! The binary on PostgreSQL. A test that needs a server is ignored until `--ignored` asks for it.

mod access;
mod outages;
mod relay;

use std::process::Command;

use crate::support::{HEALTHY, LEDGER, Outcome, Project, Server, at_once, each, short_id, sql};

/// A checkout of the project `name`, on a machine of its own.
fn machine(url: &str, name: &str) -> Project {
    let project = Project::with_map(HEALTHY).with_store(url);
    project.write(".project-state.yaml", format!("project: {name}"));
    project
}

#[test]
#[ignore = "needs PostgreSQL"]
fn sixteen_machines_start_on_an_empty_database_and_projects_stay_apart() {
    let server = Server::shared();
    for isolation in ["read committed", "serializable"] {
        let url = server.database();
        let name = url.rsplit_once('/').unwrap().1;
        sql(&url, &format!("ALTER DATABASE {name} SET default_transaction_isolation = '{isolation}'"));
        let machines: Vec<_> = (0..16).map(|number| machine(&url, ["ferry", "2048"][number % 2])).collect();
        let outcomes = at_once(|number| machines[number].run("claim create --agent a --uri a").code);
        let mut codes: Vec<_> = outcomes.into_iter().map(|code| code.unwrap().unwrap()).collect();
        codes.sort_unstable();
        assert_eq!(codes, [&[0; 2][..], &[1; 14]].concat());
        assert_eq!(sql(&url, "SELECT project FROM project_state.events ORDER BY 1"), "2048\nferry");
        assert!(!machines[0].path(".project-state-store").exists());
    }
}

#[test]
#[ignore = "needs PostgreSQL, and faketime"]
fn a_claim_expires_by_the_databases_clock() {
    let server = Server::shared();
    let project = machine(&server.database(), "ferry");
    let with_clock = |offset: &str, arguments: &str| {
        let plain = project.command(arguments);
        let mut shifted = Command::new("faketime");
        shifted.args(["-f", offset]).arg(plain.get_program()).args(plain.get_args()).current_dir(&project.root);
        let output = shifted.envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?)))).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    project.text("task add work");
    with_clock("-10d", "claim create --agent behind --task-id t-1");
    assert!(with_clock("+10d", "claim create --agent ahead --task-id t-1").contains("held by behind"));

    let claim = short_id(&project.json("claim list --json")["claims"][0]);
    project.text(&format!("claim renew {claim} --ttl 0.0000001"));
    with_clock("-10d", "claim create --agent heir --task-id t-1");
    assert_eq!(each(&project.json("claim list --json")["claims"], "agent"), ["heir"]);

    // The shift itself works: on this machine's own store, it ends a claim.
    project.text("claim create --agent here --scope work --store local");
    assert!(!with_clock("+10d", "claim list --store local").contains("here"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn finished_work_is_not_offered_to_a_machine_with_the_same_path_and_an_older_ledger() {
    let server = Server::shared();
    let project = machine(&server.database(), "ferry");
    let claim = short_id(&project.json("claim next --agent a --json"));
    project.write(LEDGER, "| WP-1 | a | SCAFFOLDED | 1 | — |\n");
    project.text(&format!("claim done {claim}"));
    project.remove(LEDGER);
    project.run("claim next --agent b").refuses("NOTHING_TO_CLAIM");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_project_moves_to_the_database_and_back_with_its_chain() {
    let server = Server::shared();
    let project = machine(&server.database(), "ferry");
    project.text("checkpoint create -m first --task work --store local");
    project.text("claim next --agent a --store local");
    let export = project.text("export --store local");
    project.pipe("import", &export).exits(0);
    assert_eq!(project.text("export"), export);

    project.text("task add later");
    assert_eq!(project.pipe("import --json --store local", project.text("export")).exits(0).json()["imported"], 1);
    assert_eq!(project.text("export --store local"), project.text("export"));
    assert_eq!(project.json("verify")["coordination_events_checked"], 5);
    assert!(project.text("verify --format text").contains("\ncoordination events  5\n"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_machine_lands_its_work_and_another_is_offered_what_was_sent_back() {
    let server = Server::shared();
    let (url, plan) = (server.database(), "specs/001-pier/tasks.md");
    let lead = Project::empty().with_store(&url);
    lead.write(".project-state.yaml", "project: ferry\ntest: test ! -e bad\n");
    lead.write(plan, "- [ ] T001 [P] Drive piles\n- [ ] T002 [P] Lay planks\n");
    let lead = lead.in_git();
    lead.git("config user.name lead");
    lead.git("config user.email lead@example.invalid");
    for file in ["good", "bad"] {
        lead.git(&format!("worktree add ../{file}"));
        let desk = lead.at(&format!("../{file}"));
        desk.text(&format!("claim next --agent {file}"));
        desk.write(file, "");
        desk.commit_all("work");
        desk.text("claim done");
    }
    assert_eq!(each(&lead.run("land --json").exits(1).json()["tasks"], "outcome"), ["landed", "sent_back"]);
    assert_eq!(lead.read(plan), "- [x] T001 [P] Drive piles\n- [ ] T002 [P] Lay planks\n");

    lead.git("clone . ../other");
    let order = lead.at("../other").json("claim next --agent cleo --json");
    assert_eq!([&order["title"], &order["sent_back"]["cause"]], ["Lay planks", "it fails the test on trunk"]);
}

#[test]
fn the_local_store_never_stands_in_for_the_database_in_silence() {
    let project = Project::empty();
    project.run("task add x --store postgres://127.0.0.1:1/db").refuses("SETTING_INVALID").says("project: NAME");
    project.write(".project-state.yaml", "project: ferry");
    for misspelt in ["postgres:/me:secret@db/x", "postgres://me:x@secret@db/x", "host=db password=secret"] {
        let outcome = Outcome::of(project.command("task add x").env("PROJECT_STATE_STORE", misspelt));
        assert!(!outcome.refuses("SETTING_INVALID").stderr.contains("secret"));
    }
    assert!(!project.run("export postgres://me:secret@db/x").exits(2).stderr.contains("secret"));
    assert!(!project.run("import postgres://me:secret@db/x").exits(1).stderr.contains("secret"));
    assert_eq!(project.files().len(), 1);

    assert_eq!(project.run("task add meant --store local").exits(0).stderr, "");
    project.write(".project-state.yaml", "project: ferry\nstore: postgres://me:secret@127.0.0.1:1/db");
    let outcome = project.run("state").exits(0).says("STORE_IS_LOCAL").says("committed file");
    assert!(outcome.stdout.contains("STORE_IS_LOCAL") && !outcome.to_string().contains("secret"), "{outcome}");
}
