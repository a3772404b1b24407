//! `run`: agents that are shell scripts work a plan off.

mod bad_agents;
mod choosing;
mod loops;
mod sharing;
mod stopping;

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

use super::*;
use crate::support::{Outcome, each, eventually};

/// Writes an agent that runs `script`. That has its task's id in `$id`, its work order in `$order`, and how often it
/// has had that task in `$try`. `$box` is a folder outside the repository.
fn give_agent(lead: &Project, script: &str) {
    let start = format!(
        "box='{}'; id=${{PROJECT_STATE_TASK##*/}}; order=$(cat)\n\
         echo $id >> $box/starts; try=$(grep -c \"^$id$\" $box/starts); printf '%s\\n' \"$order\" > $box/order-$id-$try\n\
         until_there() {{ for _ in $(seq 1500); do test -e $box/$1 && return; sleep 0.02; done; exit 1; }}\n",
        outside(lead, "box")
    );
    add_hook(lead, "../box/agent", &(start + script));
}

/// The full path of a file beside the repository. Unlike the repository's own, it has no space.
fn outside(lead: &Project, path: &str) -> String {
    lead.root.with_file_name(path).to_string_lossy().into_owned()
}

fn run_command(lead: &Project, flags: &str) -> Command {
    let mut command = lead.command(&format!("run --json {flags} -- ../box/agent"));
    // The binary under test comes first, whatever else is installed.
    let own = std::path::Path::new(env!("CARGO_BIN_EXE_project-state")).parent().unwrap();
    command.env("PATH", format!("{}:{}", own.display(), std::env::var("PATH").unwrap()));
    command
}

/// A run that goes on while the test does something else.
struct Started(Command, Child);

#[allow(unsafe_code, reason = "there is no safe way to restore a signal's action")]
fn start(lead: &Project, flags: &str) -> Started {
    let mut command = run_command(lead, flags);
    // Tests that a script has put in the background ignore SIGINT, and so would the run.
    let heed_ctrl_c = || {
        // SAFETY: the default action is valid for any signal.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe { command.pre_exec(heed_ctrl_c) };
    let child = command.spawn().unwrap();
    Started(command, child)
}

/// Each line that a run has printed, and the last of them.
struct Ran {
    news: Vec<Value>,
    summary: Value,
}

impl Started {
    fn signal(&self, name: &str) {
        assert!(Command::new("kill").args(["-s", name, &self.1.id().to_string()]).status().unwrap().success());
    }

    /// Reads its news up to the first with these `words`, and no further.
    #[track_caller]
    fn until_it_says(&mut self, words: &str) {
        let mut lines = BufReader::with_capacity(1, self.1.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains(words)), "the run has ended without saying `{words}`");
    }

    #[track_caller]
    fn exits(self, code: i32) -> Ran {
        let mut outcome = Outcome::wait(&self.0, self.1).exits(code);
        let mut news: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        outcome.stdout = format!("{}\n", outcome.stdout.lines().last().unwrap_or_else(|| panic!("{outcome}")));
        news.pop();
        Ran { news, summary: outcome.json() }
    }
}

impl Ran {
    /// How each attempt at the task `id` ended, as `outcome: detail`.
    fn attempts_at(&self, id: &str) -> Vec<String> {
        let own =
            self.news.iter().filter(|news| news["event"] == "ended" && news["task"].as_str().unwrap().ends_with(id));
        own.map(|news| format!("{}: {}", news["outcome"].as_str().unwrap(), news["detail"].as_str().unwrap_or("-")))
            .collect()
    }

    fn needs(&self) -> Vec<Value> {
        each(&self.summary["needs_you"], "kind")
    }
}

#[track_caller]
fn run(lead: &Project, flags: &str, script: &str, code: i32) -> Ran {
    give_agent(lead, script);
    start(lead, flags).exits(code)
}

fn starts(lead: &Project) -> Vec<String> {
    fs::read_to_string(lead.path("../box/starts")).unwrap_or_default().lines().map(String::from).collect()
}

/// Nothing of a run is left but the trunk's commits.
#[track_caller]
fn assert_tidy(lead: &Project) {
    assert_eq!(git_lines(lead, "branch --list project-state/*"), [""; 0]);
    assert_eq!(lead.json("claim list --json")["claims"], json!([]));
    assert_eq!(lead.git("status --porcelain"), "");
}

const WORKS: &str = "echo $id > $id.txt";

#[test]
fn a_plan_is_worked_off_side_by_side_and_a_second_run_has_nothing_to_do() {
    let lead = with_plan("-----", TEST);
    // Three agents can only finish if all three are at work together.
    let script = format!("touch $box/at-$id; until_there at-T001; until_there at-T002; until_there at-T003; {WORKS}");
    let ran = run(&lead, "--agents 3", &script, 0);
    assert_eq!(fields(&ran.summary, &["complete", "attempts", "counts"]), json!([true, 5, {"finished": 5}]));
    assert_eq!((lead.read(PLAN), lead.read("T005.txt"), history(&lead).len()), (plan("xxxxx"), "T005\n".into(), 6));
    assert!(lead.read("../box/order-T001-1").contains("`project-state claim ask QUESTION`"));
    assert_tidy(&lead);
    assert_eq!(start(&lead, "").exits(0).summary["attempts"], 0);

    assert_eq!(lead.json("run --clean --json")["removed"].as_array().unwrap().len(), 4);
    assert_eq!(git_lines(&lead, "worktree list").len(), 1);
}

#[test]
fn work_that_is_sent_back_is_gone_on_from_with_the_tests_output() {
    let lead = with_plan("--", TEST);
    let script = "if test $id$try = T0011; then touch bad half; elif test $id = T001; then test -e half && rm bad; else touch other; fi";
    let ran = run(&lead, "", script, 0);
    assert_eq!(ran.attempts_at("T001"), ["done: -", "done: -"]);
    let order = lead.read("../box/order-T001-2");
    assert!(order.contains("a bad file") && order.contains("is in this folder, uncommitted"), "{order}");
    assert_eq!([lead.path("half").exists(), lead.path("bad").exists()], [true, false]);
}

#[test]
fn work_that_conflicts_starts_afresh() {
    let lead = with_plan("--", TEST);
    let script = "touch $box/at-$id; until_there at-T001; until_there at-T002; echo $id >> shared";
    assert_eq!(run(&lead, "", script, 0).summary["attempts"], 3);
    assert_eq!(lead.read("shared").lines().count(), 3);
}

#[test]
fn a_question_parks_one_task_and_an_answer_meanwhile_is_picked_up() {
    let lead = with_plan("--", TEST);
    let script = "case $id$try in
        T0011) touch begun; project-state claim ask 'Oak or pine?'; touch $box/asked;;
        T0012) test -e begun && echo \"$order\" | grep -q Pine && touch T001.txt $box/answered;;
        *) until_there answered; touch other;; esac";
    give_agent(&lead, script);
    let started = start(&lead, "");
    eventually(|| lead.path("../box/asked").exists());
    lead.text("answer T001 Pine");
    assert_eq!(started.exits(0).attempts_at("T001"), ["asked: Oak or pine?", "done: -"]);
    assert!(lead.path("begun").exists());
}

#[test]
fn the_next_attempt_waits_for_the_work_of_an_agent_that_has_given_up_and_not_exited() {
    let lead = with_plan("-", TEST);
    let script = "test $try = 2 && exit; touch early; project-state claim abandon; until_there go; touch late";
    give_agent(&lead, script);
    let mut started = start(&lead, "");
    started.until_it_says(r#""attempt":2"#);
    lead.write("../box/go", "");
    started.exits(0);
    assert_eq!(git_lines(&lead, "ls-files early late"), ["early", "late"]);
}

#[test]
fn work_that_is_reopened_during_its_test_does_not_land_and_its_redo_does() {
    let lead = with_plan("-", "");
    let go = outside(&lead, "box/go");
    lead.write(SETTINGS, format!("test: until test -e {go}; do sleep 0.02; done\n"));
    lead.commit_all("settings");
    give_agent(&lead, "echo $try > hive");
    let mut started = start(&lead, "");
    started.until_it_says(r#""event":"testing""#);
    lead.text("task reopen T001");
    lead.write("../box/go", "");
    started.exits(0);
    assert_eq!((lead.read("hive"), history(&lead).len()), ("2\n".into(), 3));
}

#[test]
fn discovered_work_is_done_first_and_an_agent_gets_no_second_task() {
    let lead = with_plan("-", TEST);
    let script = "case $id$try in
        T0011) project-state task add Smoker --id smoker && project-state claim block --on smoker;;
        T0012) test -e smoker.txt && touch T001.txt;;
        *) touch $id.txt; project-state claim done; project-state claim next && exit 1; touch late;; esac";
    let ran = run(&lead, "", script, 0);
    assert_eq!(ran.attempts_at("T001"), ["blocked: it waits for smoker", "done: -"]);
    assert!(lead.path("late").exists());
}

#[test]
fn setup_and_included_files_serve_agents_and_the_test_and_never_land() {
    let settings = "setup: echo ready >> cache\ntest: test -e .env && test -e cache\n";
    let lead = with_files(&[
        (PLAN, &plan("--")),
        (SETTINGS, settings),
        (".gitignore", ".env\ncache\n"),
        (".worktreeinclude", ".env\nnotes\n"),
    ]);
    lead.write(".env", "KEY=1");
    lead.write("notes", "not ignored");
    run(&lead, "--agents 1", "cat .env cache > $id.txt; test ! -e notes", 0);
    // The same worktree served both, so its cache has grown.
    assert_eq!(lead.read("T002.txt"), "KEY=1ready\nready\n");
    assert_eq!(git_lines(&lead, "ls-files .env cache notes"), [""; 0]);
}
