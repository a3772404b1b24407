//! Claims a second on each store: agents, a process for each claim, drain a list of tasks.

use std::io::{Error, Result};
use std::process::Stdio;
use std::time::Instant;
use std::{fs, thread};

use serde_json::json;

use crate::measure::Project;
use crate::server::Server;

const TASKS: usize = 1000;

/// Prints the table in `docs/postgres.md`.
pub(crate) fn table() -> Result<()> {
    let server = Server::shared();
    let verified = format!("sslmode=verify-full&sslrootcert={}/ca.pem&connect_timeout=30", server.folder.display());
    println!("\n| Agents | SQLite, claims a second | PostgreSQL, claims a second | Ratio |\n|---|---|---|---|");
    for agents in [1, 8, 64] {
        let sqlite = claims_a_second("local", agents)?;
        let postgres = claims_a_second(&format!("{}?{verified}", server.database()), agents)?;
        println!("| {agents} | {sqlite:.0} | {postgres:.0} | {:.2} |", postgres / sqlite);
    }
    Ok(())
}

fn claims_a_second(store: &str, agents: usize) -> Result<f64> {
    let project = Project::empty()?;
    let tasks: Vec<_> = (0..TASKS).map(|number| format!("work {number}")).collect();
    fs::write(project.path(".project-state.yaml"), "project: bench")?;
    fs::write(project.path("work.json"), json!({"message": "all the work", "tasks": tasks}).to_string())?;
    project.run(&format!("checkpoint create --store {store} --from-json {}", project.path("work.json").display()))?;

    let drain = || {
        let mut next = project.command(&format!("claim next --agent bench --store {store}"));
        next.stdout(Stdio::null()).stderr(Stdio::null());
        (0..).take_while(|_| next.status().is_ok_and(|status| status.success())).count()
    };
    let started = Instant::now();
    let claims: usize = thread::scope(|scope| {
        let agents: Vec<_> = (0..agents).map(|_| scope.spawn(drain)).collect();
        agents.into_iter().filter_map(|agent| agent.join().ok()).sum()
    });
    if claims != TASKS {
        return Err(Error::other(format!("{claims} claims were made on {TASKS} tasks")));
    }
    Ok(claims as f64 / started.elapsed().as_secs_f64())
}
