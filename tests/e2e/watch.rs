//! `watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{fs, thread};

use serde_json::Value;

use crate::schemas;
use crate::support::{BEADS, BROKEN, CLAIM, HEALTHY, LATEST, MAP, Project};

/// Three times the pause after which a cycle would come.
const SILENCE: Duration = Duration::from_millis(1500);

struct Watcher {
    child: Child,
    lines: Receiver<String>,
}

impl Watcher {
    /// The window is so long that only a file event can start a cycle, unless the test sets one.
    fn start(project: &Project) -> Self {
        if !project.path(".project-state.yaml").exists() {
            project.write(".project-state.yaml", "freshness_window_s: 9999");
        }
        let mut child = project.command("watch --log-level error").spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    #[track_caller]
    fn cycle(&self) -> Value {
        schemas::parse("watch", &self.lines.recv_timeout(Duration::from_secs(60)).unwrap())
    }

    #[track_caller]
    fn promotes(&self, generation: u64) {
        let cycle = self.cycle();
        assert_eq!(
            (&cycle["promoted"], &cycle["projection_generation"]),
            (&true.into(), &generation.into()),
            "{cycle}"
        );
    }

    /// Neither prints nor writes anything more.
    #[track_caller]
    fn rests(&self, project: &Project) {
        let before = project.files();
        assert_eq!(self.lines.recv_timeout(SILENCE).ok(), None);
        assert!(project.files() == before);
    }

    #[track_caller]
    fn stops_on(mut self, signal: &str) {
        assert!(
            Command::new("sh").arg("-c").arg(format!("kill -{signal} {}", self.child.id())).status().unwrap().success()
        );
        assert_eq!(self.child.wait().unwrap().code(), Some(0));
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_burst_gives_one_cycle_and_its_own_observations_give_none() {
    let project = Project::promoted();
    let watcher = Watcher::start(&project);
    assert_eq!(watcher.cycle()["idempotent_noop"], true);
    for write in 0..20 {
        project.write(MAP, format!("{BROKEN}- {{id: n{write}}}"));
    }
    watcher.promotes(2);
    assert!(project.read(LATEST).contains("component://n19"));
    watcher.rests(&project);
    project.assert_sound();
    watcher.stops_on("TERM");
}

#[test]
fn a_worktree_follows_the_main_checkouts_tracker_and_a_plan_that_appears_beside_it() {
    let main = Project::empty();
    main.write(".beads/config.yaml", "");
    main.write(BEADS, r#"{"id": "a"}"#);
    let main = main.in_git();
    main.git("worktree add ../desk");
    let desk = main.at("../desk");
    let watcher = Watcher::start(&desk);
    watcher.promotes(1);
    main.write(BEADS, r#"{"id": "a", "status": "closed"}"#);
    watcher.promotes(2);
    desk.write("specs/001-hives/tasks.md", "- [ ] T001 Weigh");
    watcher.promotes(3);
    assert!(desk.read(LATEST).contains("001-hives/T001"));
    watcher.stops_on("TERM");
}

#[test]
fn folders_that_appear_later_or_are_replaced_are_followed() {
    let project = Project::with_map(HEALTHY);
    let watcher = Watcher::start(&project);
    watcher.promotes(1);
    for _ in 0..500 {
        fs::create_dir_all(project.path(".design-ledger/skeletons")).unwrap();
        project.remove(".design-ledger");
    }
    for (generation, token) in [(2, "first"), (3, "second")] {
        project.write(".design-ledger/skeletons/index.yaml", format!("tokens: {{{token}: 1}}"));
        watcher.promotes(generation);
    }
    fs::rename(project.path("progress"), project.path("archive")).unwrap();
    for (generation, map) in [(4, "components: [x]"), (5, "components: [y]")] {
        project.write(MAP, map);
        watcher.promotes(generation);
    }
    project.write(".forge/session.key", "rotated");
    watcher.promotes(6);
    project.assert_sound();
    watcher.stops_on("INT");
}

#[test]
fn a_member_is_followed_and_so_is_an_empty_folder_that_a_glob_could_find_one_in() {
    let project = Project::empty();
    project.write("package.json", r#"{"workspaces": ["tools/named", "apps/*/members/*"]}"#);
    project.write("tools/named/package.json", r#"{"name": "first"}"#);
    fs::create_dir_all(project.path("apps/web/members")).unwrap();
    let watcher = Watcher::start(&project);
    watcher.promotes(1);
    for (generation, folder, name) in [(2, "tools/named", "renamed"), (3, "apps/web/members/new", "added")] {
        project.write(format!("{folder}/package.json"), format!(r#"{{"name": "{name}"}}"#));
        watcher.promotes(generation);
        assert!(project.read(LATEST).contains(&format!("package://npm/{name}")));
    }
}

#[test]
fn a_half_written_ledger_and_tampering_are_reported_once_and_survived() {
    let project = Project::promoted();
    let watcher = Watcher::start(&project);
    watcher.cycle();
    fs::write(project.path(MAP), "components: [{id: ha").unwrap();
    assert_eq!(watcher.cycle()["error"]["code"], "LEDGER_INVALID");
    assert_eq!(project.generation(), 1);
    fs::write(project.path(MAP), "components: [{id: half}]").unwrap();
    watcher.promotes(2);

    project.edit(LATEST, "PLANNED", "VERIFIED");
    assert_eq!(watcher.cycle()["error"]["code"], "PROJECTION_TAMPERED");
    watcher.rests(&project);
}

#[test]
fn other_processes_requests_are_promoted() {
    let project = Project::with_map(HEALTHY);
    project.issue_claim();
    let watcher = Watcher::start(&project);
    watcher.promotes(1);
    for arguments in ["reconcile --force".to_owned(), format!("reconcile --force --claim-uuid {CLAIM}")] {
        let run = project.json(&arguments);
        watcher.promotes(run["projection_generation"].as_u64().unwrap());
        assert_eq!(project.json("promote --wait 60")["run_id"], run["run_id"]);
    }
}

#[test]
fn the_window_catches_a_change_that_gave_no_event() {
    let project = Project::with_map(HEALTHY);
    project.write(".project-state.yaml", "freshness_window_s: 1");
    let unwatched = project.scratch.path().join("another name for the map");
    fs::hard_link(project.path(MAP), &unwatched).unwrap();
    let watcher = Watcher::start(&project);
    watcher.promotes(1);
    watcher.rests(&project);
    fs::write(unwatched, "components: [unseen]").unwrap();
    watcher.promotes(2);
}

#[test]
fn a_new_plan_and_a_change_of_the_settings_each_give_a_cycle() {
    let project = Project::empty();
    project.write("specs/001-fares/tasks.md", "- [ ] T001 Model a fare");
    project.write("TODO.md", "- [ ] Paint the deck");
    let watcher = Watcher::start(&project);
    watcher.promotes(1);
    project.write(".kiro/specs/cards/tasks.md", "- [ ] 1. Model a card");
    watcher.promotes(2);
    project.write(".project-state.yaml", "freshness_window_s: 9999\nchecklists: [TODO.md]");
    watcher.promotes(3);
    assert_eq!(project.latest()["next_buildable"].as_array().unwrap().len(), 3);
}
