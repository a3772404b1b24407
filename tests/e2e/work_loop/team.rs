//! Five agents drain a plan of 40 dependent tasks, with every sort of mishap.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{DRAFT, task, uri, with_tasks};
use crate::support::{Fault, Project, TASK_MASTER, each, eventually, short_id};

const STEPS: usize = 40;
const ABANDONED: usize = 3;
const EXPIRED: usize = 9;
const FAILS_ITS_CHECK: usize = 14;
const KILLED: usize = 22;

/// Each layer of five needs two of the layer before.
fn needs(id: usize) -> Vec<usize> {
    if id <= 5 { Vec::new() } else { vec![id - 5, (id - 6) / 5 * 5 + id % 5 + 1] }
}

fn step_of(claim: &Value) -> usize {
    claim["title"].as_str().unwrap().strip_prefix("Step ").unwrap().parse().unwrap()
}

/// Works on `order` as a scripted agent would, and says whether it finished.
fn work(checkout: &Project, order: &Value) -> bool {
    let (claim, step) = (short_id(order), step_of(order));
    assert!(needs(step).iter().all(|need| checkout.path(format!("step-{need}")).exists()), "{step} came too early");
    let attempts = order["attempts"].as_array().unwrap();
    match (step, &attempts[..]) {
        (ABANDONED, []) => {
            checkout.text(&format!("claim abandon {claim} --note stuck"));
            return false;
        }
        (EXPIRED, []) => {
            checkout.text(&format!("claim renew {claim} --ttl 0.00001 --note away"));
            eventually(|| each(&checkout.json("standup --json")["expired"], "title") == ["Step 9"]);
            return false;
        }
        (ABANDONED, [first]) => assert_eq!([&first["status"], &first["last_note"]], ["abandoned", "stuck"]),
        (EXPIRED, [first]) => assert_eq!([&first["status"], &first["last_note"]], ["taken_over", "away"]),
        _ => assert_eq!(attempts.len(), 0),
    }

    let finish = format!("claim done {claim} --json --close -- test -e step-{step}");
    if step == FAILS_ITS_CHECK {
        checkout.run(&finish).refuses("CHECK_FAILED");
        assert_eq!(checkout.git("status --porcelain"), "");
    }
    checkout.write(format!("step-{step}"), "");
    checkout.text(&format!("checkpoint create -m step-{step} --add-decision decided-{step}"));
    checkout.commit_all(&format!("step-{step}"));
    if step == KILLED {
        assert_eq!(checkout.run_with(Fault { mode: "kill", path: DRAFT, at: 2 }, &finish).0.code, None);
    }
    assert_eq!(checkout.json(&finish)["closed"], true);
    checkout.commit_all(&format!("close-{step}"));
    true
}

/// The stand-up lists each finished task once, and calls it merged exactly if git does.
fn assert_standup_agrees_with_git(lead: &Project, finished: &BTreeSet<usize>) {
    let (standup, merged) = (lead.json("standup --json"), lead.git("rev-list HEAD"));
    let rows = standup["finished"].as_array().unwrap();
    assert_eq!((rows.len(), &rows.iter().map(step_of).collect::<BTreeSet<_>>()), (finished.len(), finished));
    let statuses = lead.statuses();
    for row in rows {
        assert_eq!(row["merged"], merged.contains(row["git_commit"].as_str().unwrap()), "{row}");
        assert_eq!(row["merged"], lead.path(format!("step-{}", step_of(row))).exists(), "{row}");
        assert_eq!(row["closed"], statuses[step_of(row) - 1] == "done", "{row}");
        assert_eq!(row["checked"], format!("test -e step-{}", step_of(row)));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn five_agents_drain_a_plan_and_nobody_repeats_or_forgets_anything() {
    let lead = with_tasks((1..=STEPS).map(|id| task(id, &needs(id))));
    let agents = ["a1", "a2", "a3", "a4", "a5"].map(|name| (name, lead.worktree(name)));
    let mut finished = BTreeSet::new();
    for round in 0.. {
        assert!(round < STEPS, "the plan does not drain: {finished:?}");
        // All claim before any works, so that the mishaps of one round are met in the next.
        let orders = std::thread::scope(|scope| {
            let claiming = agents.each_ref().map(|(name, checkout)| {
                scope.spawn(move || {
                    checkout.git("merge --no-edit trunk");
                    checkout.run(&format!("claim next --json --agent {name}"))
                })
            });
            claiming.map(|agent| agent.join().unwrap())
        });
        let steps = std::thread::scope(|scope| {
            let working = agents.iter().zip(orders).map(|((_, checkout), order)| {
                scope.spawn(move || match order.code {
                    Some(0) => Some(order.json()).filter(|order| work(checkout, order)).map(|order| step_of(&order)),
                    _ => {
                        assert_eq!(order.exits(1).says("NOTHING_TO_CLAIM").json()["reason"], "wait");
                        None
                    }
                })
            });
            Vec::from_iter(Vec::from_iter(working).into_iter().filter_map(|agent| agent.join().unwrap()))
        });
        steps.into_iter().for_each(|step| assert!(finished.insert(step), "{step} was done twice"));
        assert_standup_agrees_with_git(&lead, &finished);
        agents.iter().for_each(|(name, _)| drop(lead.git(&format!("merge --no-edit {name}"))));
        if finished.len() == STEPS {
            break;
        }
    }

    assert_standup_agrees_with_git(&lead, &finished);
    assert_eq!(lead.statuses(), ["done"; STEPS]);
    assert_eq!(lead.git(&format!("log --oneline --no-merges -- {TASK_MASTER}")).lines().count(), 1 + STEPS);
    assert_eq!(lead.git("ls-files .taskmaster"), format!("{TASK_MASTER}\n"));
    lead.run("claim next --agent a1").refuses("NOTHING_TO_CLAIM").says("all 40 finished");
    let recalled = lead.json("recall decided --limit 100 --json");
    let standing = recalled["hits"].as_array().unwrap().iter().filter(|hit| hit["stands"] == true);
    let expected = (1..=STEPS).map(|step| json!([format!("decided-{step}"), [uri(step)]]).to_string());
    assert_eq!(
        standing.map(|hit| json!([hit["text"], hit["about"]]).to_string()).collect::<BTreeSet<_>>(),
        expected.collect()
    );
    let standup = lead.json("standup --json");
    assert_eq!([&standup["active"], &standup["expired"]], [&json!([]); 2]);
    lead.text("verify");
}
