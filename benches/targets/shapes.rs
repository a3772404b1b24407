//! Growth on the shapes of project whose cost is most easily quadratic. Each command runs at two sizes, and a shape's
//! rows are for the commands whose time and memory grow most.

use std::fs;
use std::io::Result;

use serde_json::json;

use crate::measure::{Cost, Project, medians};
use crate::workload::{BEADS, MAP, STAGES};
use crate::{REBUILD, Target, row};

const ACTIVE: &str = ".process-observations/active.yaml";
/// Ten times this is a hub that just fits the ceiling of a focus pack.
const SIZE: usize = 1010;

/// The path and the text of each.
type Files = Vec<(&'static str, String)>;
/// The ledgers of a project with this many items, which are called `c0`, `c1` and so on.
type Shape = fn(usize) -> Files;

const SHAPES: [(&str, Shape); 7] = [
    ("five work packages", packages),
    ("`waits-for`", waits_for),
    ("`waits-for` among siblings", siblings),
    ("a hub", hub),
    ("deep parents", deep_parents),
    ("a glob each", globs),
    ("resolved observations", resolved_observations),
];

/// A contract map, with the keys that `more` gives for each component.
fn map(size: usize, more: impl Fn(usize) -> String) -> (&'static str, String) {
    let components: String = (0..size).map(|item| format!("  - {{id: c{item}, {}}}\n", more(item))).collect();
    (MAP, format!("components:\n{components}"))
}

/// A beads export, with the edges that `edges` gives for each item.
fn export(size: usize, edges: impl Fn(usize) -> Vec<(&'static str, usize)>) -> (&'static str, String) {
    let edge = |(sort, other): (&str, usize)| json!({"depends_on_id": format!("c{other}"), "type": sort});
    let line =
        |item| json!({"id": format!("c{item}"), "dependencies": Vec::from_iter(edges(item).into_iter().map(edge))});
    (BEADS, (0..size).map(|item| line(item).to_string() + "\n").collect())
}

fn packages(size: usize) -> Files {
    let row = |item: usize| {
        let package = item * 5 / size;
        let deps = package.checked_sub(1).map_or("-".into(), |earlier| format!("WP-{earlier}"));
        format!("| WP-{package} | c{item} | PLANNED | 0 | {deps} |\n")
    };
    let rows: String = (0..size).map(row).collect();
    let table = format!("| WP | component | stage | generation | deps |\n|---|---|---|---|---|\n{rows}");
    vec![map(size, |item| format!("source_paths: [src/c{item}/]")), (STAGES, table)]
}

fn waits_for(size: usize) -> Files {
    let sort = |item| if item < size / 2 { "parent-child" } else { "waits-for" };
    vec![export(size, |item| Vec::from_iter((item > 0).then(|| (sort(item), 0))))]
}

fn siblings(size: usize) -> Files {
    vec![export(size, |item| if item > 0 { vec![("parent-child", 0), ("waits-for", 0)] } else { Vec::new() })]
}

fn hub(size: usize) -> Files {
    vec![map(size, |item| format!("purpose: part {item}, dependencies: [{}]", if item > 0 { "c0" } else { "" }))]
}

fn deep_parents(size: usize) -> Files {
    let back = [("parent-child", 1), ("blocks", 2)];
    vec![export(size, |item| back.iter().filter_map(|(sort, by)| Some((*sort, item.checked_sub(*by)?))).collect())]
}

fn globs(size: usize) -> Files {
    vec![map(size, |item| format!("source_paths: ['**/c{item}/*.py'], test_paths: [src/]"))]
}

fn resolved_observations(size: usize) -> Files {
    let entry = |item| format!("  'flow_gap:project-state:unresolved-reference-{item}': {{status: resolved}}\n");
    vec![map(size, |_| String::new()), (ACTIVE, format!("observations:\n{}", (0..size).map(entry).collect::<String>()))]
}

/// A project of one shape and size.
struct Sample {
    project: Project,
    files: Files,
    size: usize,
}

impl Sample {
    fn new(shape: Shape, size: usize) -> Result<Self> {
        let sample = Self { project: Project::empty()?, files: shape(size), size };
        sample.rebuild().map(|_| sample)
    }

    /// The files are written anew, since a build prunes the observations.
    fn rebuild(&self) -> Result<Cost> {
        for (path, text) in &self.files {
            let path = self.project.path(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, text)?;
        }
        self.project.run(REBUILD)
    }

    fn run(&self, command: &str) -> Result<Cost> {
        let files: String = (0..self.size).map(|item| format!(" src/c{item}/a.py")).collect();
        let command = command.replace("LAST", &format!("c{}", self.size - 1)).replace("FILES", &files);
        if command == REBUILD { self.rebuild() } else { self.project.run(&command) }
    }
}

const COMMANDS: [&str; 19] = [
    REBUILD,
    "query next_buildable",
    "query next_buildable --under c0",
    "query impact --uri c0",
    "query resolve --uri c0",
    "query by_status --status PLANNED",
    "query orphans",
    "query findings",
    "query search --text c1",
    "query why --uri LAST",
    "query why --uri LAST --to c0",
    "query critical_path",
    "query affected --files FILES",
    "query focus_pack --uri c0",
    "query focus_pack --uri LAST",
    "gate --to VERIFIED --uri LAST",
    "diff",
    "graph",
    "report --out -",
];

pub(crate) fn table() -> Result<()> {
    for (name, shape) in SHAPES {
        let (small, large) = (Sample::new(shape, SIZE)?, Sample::new(shape, 10 * SIZE)?);
        let measure = |command| Ok((command, medians(3, [&|| small.run(command), &|| large.run(command)])?));
        let costs = COMMANDS.into_iter().map(measure).collect::<Result<Vec<_>>>()?;
        let worst = |unit: &str, of: fn(&Cost) -> f64| {
            let figures = costs.iter().map(|(command, [small, large])| (command, of(small), of(large)));
            for (command, small, large) in figures.max_by(|a, b| (a.2 / a.1).total_cmp(&(b.2 / b.1))).into_iter() {
                let work = format!("{name} {}: `{command}`", 10 * SIZE);
                row(&work, unit, large, ("a tenth", small), Target::AtMost(13.0));
            }
        };
        worst("ms", |cost| cost.milliseconds);
        worst("MB", |cost| cost.megabytes);
    }
    Ok(())
}
