//! What it costs to refuse input that is past a limit, with the fault as late in the file as it can be.
//! It may take as long as building a valid file of that size, and 1 GB.

use std::fs::{self, File};
use std::io::{BufWriter, Error, Result, Write};

use project_state_base::limits::{ALIASED_BYTES, DEPTH, FILE_BYTES, IMPORT_BYTES, TEXT_BYTES};

use crate::measure::{Cost, Project, medians, refusal};
use crate::workload::Shape::Components;
use crate::workload::{MAP, STAGES, Workload};
use crate::{REBUILD, Target, row};

const TASKS: &str = ".taskmaster/tasks/tasks.json";
const BEADS: &str = ".beads/issues.jsonl";
const EXPORT: &str = "export.jsonl";
/// Each is just wordy enough for a file of them to stay within the limits on values and entities.
const COMPONENT: &str = "- id: part-1\n  purpose: Validate, store and report on a family of records.\n  \
    note: An invalid record is refused by name.\n  callers: [part-2, \"part-3\"]\n";
const TASK: &str = "{\"id\": 1, \"title\": \"Validate, store and report on a family of records.\"},\n";

/// A file that is `filler` over and over, between `start` and `fault`, up to the limit on size.
struct Case<'a> {
    name: &'a str,
    path: &'a str,
    start: &'a str,
    filler: &'a str,
    fault: &'a str,
    /// Part of the message, which shows that no other limit was reached first.
    cause: &'a str,
}

impl Case<'_> {
    fn project(&self) -> Result<Project> {
        let project = Project::empty()?;
        for folder in ["progress", ".beads", ".taskmaster/tasks"] {
            fs::create_dir_all(project.path(folder))?;
        }
        fs::write(project.path(MAP), "components: [a]")?;
        // In pieces, since a child's peak memory starts at its parent's.
        let mut file = BufWriter::new(File::create(project.path(self.path))?);
        let bytes = if self.path == EXPORT { IMPORT_BYTES } else { FILE_BYTES };
        let repeats = (bytes as usize - self.start.len() - self.fault.len()) / self.filler.len();
        let pieces = [self.start].into_iter().chain(std::iter::repeat_n(self.filler, repeats)).chain([self.fault]);
        pieces.map(str::as_bytes).try_for_each(|piece| file.write_all(piece))?;
        file.flush().map(|()| project)
    }

    fn cost(&self) -> Result<Cost> {
        let project = self.project()?;
        let refuse = || match self.path {
            EXPORT => refusal(project.command("import").arg(project.path(EXPORT)), self.cause),
            _ => refusal(&mut project.command("reconcile"), self.cause),
        };
        medians(3, [&refuse]).map(|[cost]| cost)
    }
}

/// A build of a valid contract map that is just within the limit on size.
fn largest_build() -> Result<Cost> {
    let project = Project::promoted(Workload(Components, 33_000))?;
    medians(3, [&|| project.run(REBUILD)]).map(|[cost]| cost)
}

/// One line of a real export.
fn exported_event() -> Result<String> {
    let project = Project::empty()?;
    project.run("task add validate-the-records")?;
    let export = String::from_utf8_lossy(&project.command("export").output()?.stdout).into_owned();
    export.lines().nth(1).map(|line| format!("{line}\n")).ok_or_else(|| Error::other("the export has no event"))
}

pub(crate) fn table() -> Result<()> {
    let brackets = "[".repeat(DEPTH + 1);
    let (deep, long) = (format!("x: {brackets}"), format!("x: {}", "y".repeat(2 * TEXT_BYTES)));
    let aliases = format!("a: &a {}\nb: [{}]", "x".repeat(2000), "*a,".repeat(ALIASED_BYTES / 1000));
    let (wide, item) = (format!("- {}\n", "y".repeat(130)), TASK.repeat(3).replace('\n', "") + "\n");
    let heading = "{\"format\": \"project-state-export\", \"version\": 1, \"events\": 1}\n";
    let event = exported_event()?;
    let map = |name, filler, fault, cause| Case { name, path: MAP, start: "components:\n", filler, fault, cause };
    let nested = |name, path, start, filler| Case { name, path, start, filler, fault: &brackets, cause: "levels" };
    let cases = [
        map("deep YAML", COMPONENT, &deep, "levels"),
        map("a long YAML text", COMPONENT, &long, "a text is longer"),
        map("YAML aliases", COMPONENT, &aliases, "aliases"),
        Case { start: "components: ", ..map("YAML that is all one text", "y", "", "a text is longer") },
        map("too many YAML values", "- [a, b, c, d]\n", "", "keys and values"),
        Case { start: "x: [", ..map("too many YAML values in brackets", "[],", "", "keys and values") },
        map("too many entities", &wide, "", "entities"),
        map("too many lines", "\t\n", "", "lines"),
        map("deep YAML after lines of tabs", "\t\t\t\t\t\t\n", &deep, "levels"),
        nested("deep JSON", TASKS, "{\"tasks\": [", TASK),
        nested("a deep item of beads", BEADS, "", &item),
        nested("a deep event in an export", EXPORT, heading, &event),
        Case {
            name: "a long line of a table",
            path: STAGES,
            start: "",
            filler: "| WP-1 | a | PLANNED |\n",
            fault: &long,
            cause: "a text is longer",
        },
    ];
    let costs = cases.iter().map(|case| Ok((case.name, case.cost()?))).collect::<Result<Vec<_>>>()?;
    let worst =
        |of: fn(&Cost) -> f64| costs.iter().map(|(name, cost)| (name, of(cost))).max_by(|a, b| a.1.total_cmp(&b.1));
    for (name, time) in worst(|cost| cost.milliseconds).into_iter() {
        row(
            &format!("a refusal: the slowest, {name}"),
            "ms",
            time,
            ("a build", largest_build()?.milliseconds),
            Target::AtMost(1.0),
        );
    }
    for (name, memory) in worst(|cost| cost.megabytes).into_iter() {
        row(&format!("a refusal: the largest, {name}"), "MB", memory, ("limit", 1000.0), Target::AtMost(1.0));
    }
    Ok(())
}
