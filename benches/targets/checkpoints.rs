//! What a long history of checkpoints and claims costs the commands that agents run on every turn.

use std::fs;
use std::io::{Error, Result};

use serde_json::Value;

use crate::measure::{Project, medians};
use crate::workload::BEADS;
use crate::{Target, row, timed};

const ROUNDS: usize = 21;

/// Every claim is made on a tracker's item and abandoned, or on a task of our own and done, in turns. An item that is
/// abandoned again and again waits for a person, so a fifth of them are left free.
fn with_history(checkpoints: usize, ended_claims: usize) -> Result<Project> {
    let project = Project::empty()?;
    let item = |number| format!("{{\"id\":\"item-{number}\",\"title\":\"Item {number}\",\"status\":\"open\"}}\n");
    fs::create_dir(project.path(".beads"))?;
    fs::write(project.path(BEADS), String::from_iter((0..500).map(item)))?;
    project.run("reconcile --promote")?;
    for at in 0..checkpoints {
        project.run(&format!("checkpoint create -m step-{at} --summary after-{at} --decision choice-{at}"))?;
    }
    for at in 0..ended_claims {
        let (work, end) = if at % 2 == 0 {
            (format!("--uri item-{}", at / 2 % 400), "abandon")
        } else {
            project.run(&format!("task add task-{at} --id task-{at}"))?;
            (format!("--task-id task-{at}"), "done")
        };
        let output = project.command(&format!("claim create --json --agent past {work}")).output()?;
        let claim: Value = serde_json::from_slice(&output.stdout)?;
        let id = claim["id"].as_str().ok_or_else(|| Error::other("no claim was made"))?;
        project.run(&format!("claim {end} {id} --note note-{at}"))?;
    }
    Ok(project)
}

pub(crate) fn table() -> Result<()> {
    let (few, many) = (with_history(10, 10)?, with_history(10_000, 5000)?);
    for (name, command, most) in [
        ("state", "state", 2.0),
        ("recall", "recall choice-7", 5.0),
        ("standup", "standup", 5.0),
        ("claim next", "claim next --agent bench", 2.0),
    ] {
        let [few, many] = medians(ROUNDS, [&|| few.run(command), &|| many.run(command)])?;
        timed(&format!("10,000 checkpoints, 5,000 ended claims: `{name}`"), many, ("10", few), Target::AtMost(most));
    }
    let exported_kilobytes = || many.command("export").output().map(|output| output.stdout.len() as f64 / 1e3);
    let before = exported_kilobytes()?;
    many.run("checkpoint create -m only-a-message --author-agent lead")?;
    let added = exported_kilobytes()? - before;
    row("a checkpoint with only a message", "kB", added, ("limit", 2.0), Target::AtMost(1.0));
    Ok(())
}
