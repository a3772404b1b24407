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
fn done_work_of_another_clone_is_to_be_landed_there_and_fetched_but_not_redone() {
    let lead = with_plan("-", TEST);
    add_hub(&lead);
    let (other, flags) = (add_clone(&lead), shared_store(&lead));
    let ann = desk(&lead, "ann");
    ann.text(&format!("claim next --agent ann {flags}"));
    ann.write("one", "1");
    ann.commit_all("work");
    ann.text(&format!("claim done {flags}"));
    let commands = || each(&other.json(&format!("standup --json {flags}"))["needs_you"], "command");
    assert_eq!(commands(), ["project-state land --project-root CLONE"]);
    land(&lead, &flags, 0);
    assert_eq!(commands(), ["git fetch"]);
    other.git("fetch");
    assert_eq!(commands(), [""; 0]);
}

#[test]
fn a_clone_that_has_not_fetched_is_told_only_to_fetch_and_a_run_does_so_itself() {
    let chain = "## Phase 1: Apiary\n- [ ] T001 Saw\n- [ ] T002 Nail\n";
    let lead = with_files(&[(PLAN, chain), (SETTINGS, TEST)]);
    add_hub(&lead);
    let (other, flags) = (add_clone(&lead), shared_store(&lead));
    run(&lead, &format!("--unit item {flags}"), WORKS, 0);
    assert_eq!(each(&other.json(&format!("standup --json {flags}"))["needs_you"], "command"), ["git fetch"; 2]);
    assert_eq!(start(&other, &flags).exits(0).summary["attempts"], 0);
}

#[test]
fn a_run_does_not_wait_for_work_that_another_clone_cannot_land() {
    let (refusal, stray, held) =
        ("echo protected; exit 1", "touch stray", "echo 'test: exit 0' > .project-state.yaml; git commit -qam test");
    for (hook, last_step, kind, cause) in [
        (refusal, "", "land", "protected"),
        ("", stray, "uncommitted", "not all of it"),
        ("", held, "approve", "changes the commands"),
    ] {
        let lead = with_plan("-", TEST);
        add_hook(&add_hub(&lead), "hooks/update", hook);
        let (other, flags, ann) = (add_clone(&lead), shared_store(&lead), desk(&lead, "ann"));
        ann.text(&format!("claim next --agent ann {flags}"));
        ann.write("one", "1");
        ann.commit_all("work");
        add_hook(&lead, "../last-step", &format!("cd ../ann; {last_step}"));
        assert!(Command::new(outside(&lead, "last-step")).current_dir(&lead.root).status().unwrap().success());
        ann.text(&format!("claim done {flags}"));
        lead.run(&format!("land {flags}"));

        let own = lead.json(&format!("standup --json {flags}"))["needs_you"][0].clone();
        let theirs = run(&other, &flags, WORKS, 1).summary["needs_you"][0].clone();
        for need in [&own, &theirs] {
            assert!(need["kind"] == kind && need["text"].as_str().unwrap().contains(cause), "{need}");
        }
        assert!(theirs["command"].as_str().unwrap().starts_with("project-state land --project-root CLONE"));
    }
}

#[test]
fn a_remote_trunk_is_fetched_although_no_work_is_done_yet() {
    let lead = with_plan("-", &format!("{TEST}trunk: origin/main\n"));
    let hub = add_hub(&lead);
    let other = add_clone(&lead);
    other.write(PLAN, plan("--"));
    other.commit_all("more");
    other.git("push origin HEAD:later");
    let push = format!("git --git-dir={} branch -f main later", hub.root.display());
    let script = format!("if test $id = T001; then {push}; project-state claim ask Oak?; else {WORKS}; fi");
    assert_eq!(run(&lead, "--unit item", &script, 1).needs(), ["question"]);
    assert_eq!(hub.git("show main:T002.txt"), "T002\n");
}

#[test]
fn the_same_commit_made_by_two_clones_is_one_landing() {
    let lead = with_plan("-", "");
    let (tests, landings) = (outside(&lead, "tests"), outside(&lead, "landings"));
    let both = format!("echo >> {tests}; until test $(wc -l < {tests}) -ge 2; do sleep 0.02; done");
    lead.write(SETTINGS, format!("test: {both}\non_land: echo >> {landings}\n"));
    lead.commit_all("settings");
    let hub = add_hub(&lead);
    let (other, flags, ann) = (add_clone(&lead), shared_store(&lead), desk(&lead, "ann"));
    ann.text(&format!("claim next --agent ann {flags}"));
    ann.text(&format!("claim done --note needless {flags}"));
    let begun = [&lead, &other].map(|clone| {
        let mut command = clone.command(&format!("land --json --timeout 60 {flags}"));
        command.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2026-01-01T00:00:00Z")));
        (command.spawn().unwrap(), command)
    });
    let told = begun.map(|(child, command)| outcomes(&Outcome::wait(&command, child).exits(0).json()));
    assert_eq!(told.concat(), ["Step 1: landed"]);
    assert_eq!((lead.read("../landings"), history(&hub).len()), ("\n".into(), 3));
}
