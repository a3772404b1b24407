//! Three clones land on one remote at once, and are killed at random. Only the remote's own records judge them.
//!
//! `PROJECT_STATE_TEST_SEEDS=7..9` runs those seeds in place of the usual ones.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::thread;
use std::time::Duration;

use fastrand::Rng;
use serde_json::json;

use super::{PLAN, add_hub, desk, git_lines, give_identity, plan, uri, with_files, work_on};
use crate::support::{Project, SETTINGS, rounds};

const KILLS: usize = 5;

/// What each task writes beside a file of its own. `shared` conflicts, `bad` fails, and `left` fails with `right`.
const EXTRAS: [&str; 10] = ["", "", "", "", "", "bad", "shared", "shared", "left", "right"];

/// Judges the files as they are on disk, and records their tree if they pass.
const CHECK: &str = r#"set -e
export GIT_INDEX_FILE="$(cd ../.. && pwd)/index.$$"
git add --all
tree=$(git write-tree)
rm "$GIT_INDEX_FILE"
while test -e ../../gate; do sleep 0.01; done
case $(git ls-tree --name-only $tree | tr '\n' ' ') in *bad* | *left*right*) exit 1 ;; esac
echo $tree >> ../../passed
"#;

fn seeds() -> Range<u64> {
    let Ok(setting) = std::env::var("PROJECT_STATE_TEST_SEEDS") else { return 0..rounds(1, 20) as u64 };
    let (first, end) = setting.split_once("..").unwrap();
    first.parse().unwrap()..end.parse().unwrap()
}

/// Kills a `land` some time after so many `lines` of progress, and says whether it was still running.
fn kill_after(clone: &Project, lines: usize, delay: Duration) -> bool {
    let mut child = clone.command("land").spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    for line in progress.by_ref().take(lines).map(Result::unwrap) {
        assert!(!line.contains("panicked") && !line.contains("[INTERNAL]"), "{line}");
    }
    thread::sleep(delay);
    child.kill().unwrap();
    child.wait().unwrap().code().is_none()
}

fn in_each(clones: &[Project], rng: &mut Rng, work: impl Fn(&Project, Rng) + Sync) {
    thread::scope(|scope| {
        for clone in clones {
            let (work, rng) = (&work, rng.fork());
            scope.spawn(move || work(clone, rng));
        }
    });
}

/// Deals the tasks out to the clones' agents. The first is done in two clones, which know nothing of each other.
fn do_all_tasks(clones: &[Project], rng: &mut Rng) {
    let mut numbers = Vec::from_iter(2..=EXTRAS.len());
    rng.shuffle(&mut numbers);
    for (turn, number) in [1, 1].into_iter().chain(numbers).enumerate() {
        let (agent, own) = (format!("a{turn}"), format!("work-{number}"));
        let text = format!("{agent}\n");
        let files = [&own, EXTRAS[number - 1]].into_iter().filter(|it| !it.is_empty()).map(|path| (path, &*text));
        work_on(&desk(&clones[turn % clones.len()], &agent), &agent, &uri(number), &Vec::from_iter(files));
    }
}

/// The tasks that are closed at `commit`. They must be those whose work is there, each with one landing.
fn closed_at(hub: &Project, commit: &str, seed: u64) -> BTreeSet<usize> {
    let (boxes, files) =
        (git_lines(hub, &format!("show {commit}:{PLAN}")), git_lines(hub, &format!("ls-tree --name-only {commit}")));
    let closed = BTreeSet::from_iter((1..=EXTRAS.len()).filter(|number| boxes[*number].starts_with("- [x]")));
    let present = BTreeSet::from_iter(files.iter().filter_map(|it| it.strip_prefix("work-")?.parse().ok()));
    assert_eq!(closed, present, "seed {seed}, at {commit}");
    let mut landings = git_lines(hub, &format!("log --format=%(trailers:key=Task,valueonly) {commit}"));
    landings.sort();
    assert_eq!(landings, Vec::from_iter(closed.iter().copied().map(uri)), "seed {seed}, at {commit}");
    closed
}

fn run(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let settings =
        format!("test: sh check.sh\ntrunk: origin/main\nmerge: {}\n", ["merge", "squash"][seed as usize % 2]);
    let tasks = plan(&"-".repeat(EXTRAS.len()));
    let lead = with_files(&[(PLAN, &tasks), (SETTINGS, &settings), ("check.sh", CHECK), ("shared", "nobody\n")]);
    let hub = add_hub(&lead);
    let clones = ["north", "south", "west"].map(|name| {
        lead.git(&format!("clone ../hub.git ../{name}"));
        let clone = lead.at(&format!("../{name}"));
        give_identity(&clone);
        clone
    });
    do_all_tasks(&clones, &mut rng);

    // No test ends while the gate is there, so these kills hit however fast the machine is.
    lead.write("../gate", "");
    in_each(&clones, &mut rng, |clone, _| assert!(kill_after(clone, 1, Duration::ZERO), "seed {seed}"));
    lead.remove("../gate");
    in_each(&clones, &mut rng, |clone, mut rng| {
        for _ in 0..KILLS {
            kill_after(clone, rng.usize(..3), Duration::from_millis(rng.u64(..250)));
        }
        let outcome = clone.run("land --json");
        assert!(!outcome.stdout.is_empty() && outcome.json()["stopped"].is_null(), "seed {seed}: {outcome}");
    });
    for clone in &clones {
        let reply = clone.run("land --json").json();
        let held = |task: &&serde_json::Value| task["task"] == uri(1) && task["outcome"] == "held";
        let others = Vec::from_iter(reply["tasks"].as_array().unwrap().iter().filter(|task| !held(task)));
        assert_eq!(json!([others, reply["waiting"], reply["stopped"]]), json!([[], [], null]), "seed {seed}");
    }

    let (passed, mut positions) = (lead.read("../passed"), git_lines(&hub, "reflog show --format=%H:%T main"));
    assert_eq!(positions.pop().unwrap(), lead.git("log -1 --format=%H:%T").trim());
    for (commit, tree) in positions.iter().map(|it| it.split_once(':').unwrap()) {
        assert!(passed.lines().any(|it| it == tree), "seed {seed}: {commit} never passed");
        closed_at(&hub, commit, seed);
    }
    let landed = Vec::from_iter(closed_at(&hub, "main", seed).into_iter().map(|number| EXTRAS[number - 1]));
    let is_whole = |last| landed == ["", "", "", "", "", "shared", last];
    assert!(is_whole("left") || is_whole("right"), "seed {seed}: {landed:?}");
}

#[test]
fn every_position_of_the_trunk_has_passed_and_all_good_work_lands_once() {
    seeds().for_each(run);
}
