//! A run that shares its plan with others.

use super::*;
use crate::support::Server;

fn add_clone(lead: &Project) -> Project {
    lead.git("clone ../hub.git ../other");
    let other = lead.at("../other");
    give_identity(&other);
    other
}

fn shared_store(lead: &Project) -> String {
    format!("--trunk origin/main --store {}", outside(lead, "store"))
}

/// Two clones, each with a run of one agent, and a last task that needs the work of both.
fn two_runs_share_a_remote_trunk(store: impl Fn(&Project) -> String) {
    let chain = format!("{}- [ ] T007 Last\n", plan("------"));
    let lead = with_files(&[(PLAN, &chain), (SETTINGS, &format!("{TEST}project: hives\n"))]);
    let hub = add_hub(&lead);
    let other = add_clone(&lead);
    let last = "test $id != T007 || test $(ls T*.txt | wc -l) -eq 7";
    give_agent(&lead, &format!("touch $box/at-$id; until_there at-T001; until_there at-T002; {WORKS}; {last}"));
    let flags = format!("--agents 1 --unit item --trunk origin/main --store {}", store(&lead));
    let runs = [start(&lead, &flags), start(&other, &flags)].map(|started| started.exits(0));
    assert!(runs.iter().all(|ran| ran.summary["attempts"] != 0));
    assert_eq!((starts(&lead).len(), history(&hub).len()), (7, 8));
}

#[test]
fn two_runs_share_a_plan_through_a_folder() {
    two_runs_share_a_remote_trunk(|lead| outside(lead, "store"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_runs_share_a_plan_through_postgresql() {
    let server = Server::shared();
    two_runs_share_a_remote_trunk(|_| server.database());
}

#[test]
fn a_run_waits_for_another_clones_agent_that_has_the_name_of_its_own() {
    let lead = with_plan("-", TEST);
    add_hub(&lead);
    let (other, flags) = (add_clone(&lead), format!("--agents 1 {}", shared_store(&lead)));
    give_agent(&lead, &format!("until_there go; {WORKS}"));
    let mut first = start(&lead, &flags);
    first.until_it_says(r#""event":"started""#);
    let mut second = start(&other, &flags);
    second.until_it_says("run-1 holds");
    lead.write("../box/go", "");
    assert_eq!([first, second].map(|run| run.exits(0).summary["attempts"].clone()), [1, 0]);
}

#[test]
fn agents_of_one_name_in_two_clones_are_not_told_to_resume_each_others_work() {
    let lead = with_plan("--", TEST);
    add_hub(&lead);
    let (other, flags) = (add_clone(&lead), format!("--agents 1 --unit item {}", shared_store(&lead)));
    give_agent(&lead, &format!("touch $box/at-$id; until_there at-T001; until_there at-T002; {WORKS}"));
    for ran in [start(&lead, &flags), start(&other, &flags)].map(|started| started.exits(0)) {
        assert_eq!(Vec::from_iter(ran.news.iter().filter(|news| news["event"] == "warning")), [&Value::Null; 0]);
    }
}

#[test]
fn work_that_reaches_the_trunk_as_a_run_is_about_to_end_is_taken() {
    let lead = with_plan("-", &format!("{TEST}trunk: origin/main\n"));
    let hub = add_hub(&lead);
    done(&lead, 1, &[(SETTINGS, "test: exit 0\ntrunk: origin/main\n")]);
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: held"]);
    let other = add_clone(&lead);
    other.write(PLAN, plan("--"));
    other.commit_all("more");
    other.git("push origin HEAD:later");
    // A run fetches to prepare, to land what waits, and once more when it has found no work.
    let fetches = outside(&lead, "fetches");
    let script = format!(
        "echo >> {fetches}; test $(wc -l < {fetches}) -eq 3 && git -C $1 branch -f main later; exec git upload-pack $1"
    );
    add_hook(&lead, "../upload", &script);
    lead.git(&format!("config remote.origin.uploadpack {}", outside(&lead, "upload")));
    assert_eq!(run(&lead, "--unit item", WORKS, 1).needs(), ["approve"]);
    assert_eq!(hub.git("show main:T002.txt"), "T002\n");
}

#[test]
fn done_work_of_another_clone_is_to_be_fetched_and_not_redone() {
    let lead = with_plan("-", TEST);
    add_hub(&lead);
    let (other, flags) = (add_clone(&lead), shared_store(&lead));
    let ann = desk(&lead, "ann");
    ann.text(&format!("claim next --agent ann {flags}"));
    ann.write("one", "1");
    ann.commit_all("work");
    ann.text(&format!("claim done {flags}"));
    let commands = || each(&other.json(&format!("standup --json {flags}"))["needs_you"], "command");
    assert_eq!(commands(), ["git fetch"]);
    land(&lead, &flags, 0);
    assert_eq!(commands(), ["git fetch"]);
    other.git("fetch");
    assert_eq!(commands(), [""; 0]);
}
