//! A database that is away, silent, or lost in the middle of a write.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::machine;
use super::relay::{Intercepted, Relay};
use crate::support::{Outcome, Project, Server, eventually, rounds, sql};

#[test]
fn while_the_database_is_away_or_silent_the_local_layers_answer_and_writes_fail() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    for server in [closed, silent.local_addr().unwrap()] {
        let project = machine(&format!("postgres://me:secret@{server}/team?connect_timeout=1"), "ferry");
        assert_eq!(project.run("query next_buildable").exits(0).stderr, "");
        let refusal = project.run("claim next --agent a").exits(75).says("STORE_UNREACHABLE");
        assert!(refusal.stderr.contains(&format!("postgres://{server}/team")), "{refusal}");

        let brief = project.run("state --since 1234567").exits(0).says("warning[STORE_UNREACHABLE]").stdout;
        assert!(["component://a", "claims are unknown"].iter().all(|it| brief.contains(it)), "{brief}");
        assert!(["No checkpoint yet", "unchanged", "secret"].iter().all(|it| !brief.contains(it)), "{brief}");
        assert_eq!(project.json("state --json")["database"]["reachable"], false);
        assert!(!project.path(".project-state-store").exists());
    }
}

/// Adds a task over a line that breaks at the append. `meanwhile` runs before the client is let
/// back in, and what it leaves of the append arrives after the client has finished.
fn tasks_after_a_break(
    server: &Server,
    meanwhile: impl FnOnce(&Project, Intercepted) -> Option<Intercepted>,
) -> Vec<Value> {
    let url = server.database();
    let (relay, project) = (Relay::to(&url), machine(&url, "ferry"));
    let mut command = project.command(&format!("task add mine --store {}", relay.url));
    let child = command.spawn().unwrap();
    let delayed = meanwhile(&project, relay.intercept());
    relay.carry();
    Outcome::wait(&command, child).exits(0);
    delayed.into_iter().for_each(Intercepted::deliver);
    project.task_texts()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_append_whose_answer_is_lost_is_stored_exactly_once() {
    let server = Server::shared();
    let answer_is_lost = |_: &Project, append: Intercepted| {
        append.deliver();
        None
    };
    let a_rival_follows = |project: &Project, append: Intercepted| {
        append.deliver();
        project.text("task add rival");
        None
    };
    let a_rival_overtakes = |project: &Project, append| {
        project.text("task add rival");
        Some(append)
    };
    assert_eq!(tasks_after_a_break(&server, |_, _never_arrives| None), ["mine"]);
    assert_eq!(tasks_after_a_break(&server, |_, arrives_late| Some(arrives_late)), ["mine"]);
    assert_eq!(tasks_after_a_break(&server, answer_is_lost), ["mine"]);
    assert_eq!(tasks_after_a_break(&server, a_rival_follows), ["mine", "rival"]);
    assert_eq!(tasks_after_a_break(&server, a_rival_overtakes), ["rival", "mine"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_stays_away_after_an_append_is_not_said_to_have_stored_nothing() {
    let server = Server::shared();
    let url = server.database();
    let (relay, project) = (Relay::to(&url), machine(&url, "ferry"));
    project.text("task list");
    let mut command = project.command(&format!("task add mine --store {}&connect_timeout=2", relay.url));
    let child = command.spawn().unwrap();
    relay.intercept().deliver();
    drop(relay);
    Outcome::wait(&command, child).refuses("OUTCOME_UNKNOWN");
    assert_eq!(project.task_texts(), ["mine"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn sixty_four_machines_drain_the_tasks_through_a_kill_of_the_server() {
    let server = Server::own();
    let url = server.database();
    // A server that acknowledges before it has written must not lose our events either.
    sql(&url, "ALTER ROLE admin SET synchronous_commit = off");
    let checkout = || {
        let project = Project::empty().with_store(&format!("{url}?connect_timeout=30"));
        project.write(".project-state.yaml", "project: ferry");
        project
    };
    let task_count = rounds(300, 1000);
    let (lead, work) = (checkout(), Vec::from_iter((0..task_count).map(|number| format!("work {number}"))));
    lead.checkpoint("", json!({"message": "all the work", "tasks": work}));

    let (acknowledged, turned_away) = (Mutex::new(Vec::new()), Mutex::new(0));
    let drain = |agent: usize| {
        let project = checkout();
        loop {
            let outcome = project.run(&format!("claim next --agent agent-{agent} --json"));
            match outcome.code {
                Some(0) => acknowledged.lock().unwrap().push(serde_json::from_str::<Value>(&outcome.stdout).unwrap()),
                Some(75) => {
                    *turned_away.lock().unwrap() += 1;
                    thread::sleep(Duration::from_millis(500));
                }
                _ => return assert_eq!(outcome.exits(1).says("NOTHING_TO_CLAIM").json()["reason"], "wait"),
            }
        }
    };
    thread::scope(|scope| {
        (0..64).for_each(|agent| drop(scope.spawn(move || drain(agent))));
        (1..=10).for_each(|step| eventually(|| acknowledged.lock().unwrap().len() >= step * task_count / 20));
        assert!(server.script("kill").status().unwrap().success());
        eventually(|| *turned_away.lock().unwrap() > 0);
        assert!(acknowledged.lock().unwrap().len() < task_count && server.script("start").status().unwrap().success());
    });

    let by_task = |claims: &[Value]| {
        assert_eq!(claims.len(), task_count);
        BTreeMap::from_iter(
            claims.iter().map(|it| (it["task_id"].to_string(), [it["id"].clone(), it["agent"].clone()])),
        )
    };
    let stored = by_task(lead.json("claim list --all --json")["claims"].as_array().unwrap());
    assert_eq!((stored.len(), by_task(&acknowledged.lock().unwrap())), (task_count, stored));
    assert_eq!(lead.json("verify")["ok"], true);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_silent_first_host_gives_way_to_the_next() {
    let (server, silent) = (Server::shared(), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = server.database().replace('@', &format!("@{},", silent.local_addr().unwrap()));
    machine(&format!("{url}?connect_timeout=3"), "ferry").text("task add work");
}
