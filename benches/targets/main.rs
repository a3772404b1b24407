//! Measures the speed targets, and prints the table in `docs/performance.md`.
//!
//! Arguments choose among `answers`, `rebuilds`, `growth`, `shapes`, `checkpoints`, `journey`, `plans`, `packages`,
//! `worktrees`, `landing`, `running`, `refusals` and `claims`; without any, all run.
#![allow(clippy::print_stdout, reason = "the table is the product")]

mod checkpoints;
mod claims;
mod landing;
mod measure;
mod packages;
mod peers;
mod plans;
mod refusals;
mod running;
#[allow(clippy::unwrap_used, reason = "it is shared with the tests")]
#[path = "../../tests/e2e/support/server.rs"]
mod server;
mod shapes;
mod workload;
mod worktrees;

use std::fs::{self, File, OpenOptions};
use std::io::{Error, Read, Result, Write};
use std::process::Command;
use std::{env, hint};

use sha2::{Digest, Sha256};

use crate::measure::{Cost, Project, cost, medians};
use crate::workload::Shape::{Capabilities, Components, Tasks};
use crate::workload::{BEADS, MAP, STAGES, Workload};

const REBUILD: &str = "reconcile --force --promote";

type Part = fn() -> Result<()>;

enum Target {
    AtMost(f64),
    AtLeast(f64),
}

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    if let Some((_, files)) = arguments.split_first().filter(|(first, _)| *first == "floor") {
        return files.iter().try_for_each(|file| hash(File::open(file)?));
    }
    println!("| Work | Measured | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|");
    let parts: [(&str, Part); 13] = [
        ("answers", answers),
        ("rebuilds", rebuilds),
        ("growth", growth),
        ("checkpoints", checkpoints::table),
        ("worktrees", worktrees::table),
        ("landing", landing::table),
        ("running", running::table),
        ("shapes", shapes::table),
        ("journey", journey),
        ("plans", plans::rows),
        ("packages", packages::rows),
        ("refusals", refusals::table),
        ("claims", claims::table),
    ];
    if let Some(unknown) = arguments.iter().find(|it| parts.iter().all(|(name, _)| name != it)) {
        return Err(Error::other(format!("there is no part `{unknown}`")));
    }
    let mut chosen = parts.iter().filter(|(name, _)| arguments.is_empty() || arguments.iter().any(|it| it == name));
    chosen.try_for_each(|(_, part)| part())
}

fn hash(mut file: File) -> Result<()> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 128 << 10]);
    while let length @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..length]);
    }
    hint::black_box(hasher.finalize());
    Ok(())
}

fn row(work: &str, unit: &str, measured: f64, (name, against): (&str, f64), target: Target) {
    let (ratio, wanted, is_met) = match target {
        Target::AtMost(most) => (format!("{:.2}", measured / against), format!("≤ {most}"), measured <= most * against),
        Target::AtLeast(least) => {
            (format!("{:.1} × faster", against / measured), format!("≥ {least}"), against >= least * measured)
        }
    };
    let verdict = if is_met { "yes" } else { "**no**" };
    println!("| {work} | {measured:.1} {unit} | {name}, {against:.1} {unit} | {ratio} | {wanted} | {verdict} |");
}

fn timed(work: &str, measured: Cost, (name, against): (&str, Cost), target: Target) {
    row(work, "ms", measured.milliseconds, (name, against.milliseconds), target);
}

/// A process that only reads and hashes the sources and `latest.json`, on one thread.
fn floor(project: &Project) -> Result<Cost> {
    let files = [MAP, STAGES, BEADS, ".project-state/latest.json"].map(|file| project.path(file));
    cost(Command::new(env::current_exe()?).arg("floor").args(files.iter().filter(|file| file.exists())))
}

fn answers() -> Result<()> {
    for (workload, most) in [
        (Workload(Components, 1000), 3.0),
        (Workload(Components, 10_000), 1.5),
        (Workload(Capabilities, 10_000), 1.5),
        (Workload(Tasks, 10_000), 1.5),
    ] {
        let (project, uri) = (Project::promoted(workload)?, workload.asked_for());
        let commands = [
            format!("query resolve --uri {uri}"),
            format!("query focus_pack --uri {uri}"),
            "query next_buildable --limit 20".into(),
            "reconcile".into(),
        ];
        let slowest = |condition: &str, window: &str| {
            let run = |at: usize| cost(project.command(&commands[at]).env("PROJECT_STATE_FRESHNESS_WINDOW_S", window));
            let [floor, costs @ ..] =
                medians(21, [&|| floor(&project), &|| run(0), &|| run(1), &|| run(2), &|| run(3)])?;
            let costs = ["resolve", "focus_pack", "next_buildable", "reconcile"].into_iter().zip(costs);
            for (name, cost) in costs.max_by(|a, b| a.1.milliseconds.total_cmp(&b.1.milliseconds)).into_iter() {
                timed(&format!("{workload}, {condition}: `{name}`"), cost, ("floor", floor), Target::AtMost(most));
            }
            Ok::<_, Error>(())
        };
        slowest("fresh", "3600")?;
        slowest("older than the window", "0")?;
        writeln!(OpenOptions::new().append(true).open(project.path(if workload.0 == Tasks { BEADS } else { MAP }))?)?;
        project.run("reconcile")?;
        slowest("from an unpromoted run", "3600")?;
    }
    Ok(())
}

fn rebuilds() -> Result<()> {
    let small = Project::promoted(Workload(Components, 1000))?;
    // Timed inside Python, so that starting it does not count.
    let script = "import sys, time, yaml; text = open(sys.argv[1]).read(); start = time.perf_counter(); \
                  yaml.safe_load(text); print(time.perf_counter() - start)";
    let pyyaml = || {
        let output = Command::new("python3").args(["-c", script]).arg(small.path(MAP)).output()?;
        let seconds = String::from_utf8_lossy(&output.stdout).trim().parse::<f64>();
        let seconds = seconds.map_err(|_| Error::other("the baseline needs python3 with PyYAML"))?;
        Ok(Cost { milliseconds: seconds * 1e3, megabytes: 0.0 })
    };
    let [ours, baseline] = medians(9, [&|| small.run(REBUILD), &pyyaml])?;
    timed("components 1000: full rebuild", ours, ("PyYAML", baseline), Target::AtLeast(25.0));

    let large = Project::promoted(Workload(Components, 10_000))?;
    let after_a_stage_changes = || {
        fs::write(large.path(STAGES), fs::read_to_string(large.path(STAGES))?.replacen("PLANNED", "SCAFFOLDED", 1))?;
        large.run("reconcile --promote")
    };
    let [full, partial] = medians(7, [&|| large.run(REBUILD), &after_a_stage_changes])?;
    timed("components 10000: rebuild after one stage changes", partial, ("full", full), Target::AtMost(0.5));
    row("components 10000: peak memory of a rebuild", "MB", full.megabytes, ("limit", 300.0), Target::AtMost(1.0));
    Ok(())
}

fn growth() -> Result<()> {
    for (shape, size) in [(Components, 1000), (Capabilities, 1000), (Capabilities, 10_000)] {
        let workloads = [Workload(shape, size), Workload(shape, 10 * size)];
        let [small, large] = [Project::promoted(workloads[0])?, Project::promoted(workloads[1])?];
        let [near, far] = workloads.map(|workload| format!("query focus_pack --uri {}", workload.asked_for()));
        let [a, b, c, d] =
            medians(5, [&|| small.run(REBUILD), &|| large.run(REBUILD), &|| small.run(&near), &|| large.run(&far)])?;
        let work = |what: &str| format!("{}: {what}", workloads[1]);
        timed(&work("full rebuild"), b, ("a tenth", a), Target::AtMost(13.0));
        row(&work("its peak memory"), "MB", b.megabytes, ("a tenth", a.megabytes), Target::AtMost(13.0));
        timed(&work("`focus_pack`"), d, ("a tenth", c), Target::AtMost(13.0));
    }
    Ok(())
}

fn journey() -> Result<()> {
    let project = Project::empty()?;
    project.run("journey init --name bench --prompt bench")?;
    let add = "journey add-evidence --claim A-driver-came-early-and-found-the-deck-full --provenance USER_PROVIDED --confidence 0.5 --strength 0";
    (1..1000).try_for_each(|_| project.run(add).map(drop))?;
    let [mutation] = medians(21, [&|| project.run(add)])?;
    row("journey: a mutation at revision 1,000", "ms", mutation.milliseconds, ("limit", 40.0), Target::AtMost(1.0));
    Ok(())
}
