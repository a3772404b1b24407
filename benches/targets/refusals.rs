//! What it costs to refuse input that is past a limit, with the fault as late in the file as it can be.

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};

use project_state_events::limits::{ALIASED_VALUES, DEPTH, FILE_BYTES, TEXT_BYTES};

use crate::measure::{Cost, Project, medians, refusal};
use crate::workload::{MAP, STAGES};
use crate::{Target, row};

const TASKS: &str = ".taskmaster/tasks/tasks.json";
/// Each is just wordy enough for a file of them to stay within the limit on values.
const COMPONENT: &str = "- id: part-1\n  purpose: Validate, store and report on a family of records, refusing partial writes.\n  \
    note: An invalid record is refused with the name of the field at fault.\n  callers: [part-2, \"part-3\"]\n";
const TASK: &str =
    "{\"id\": 1, \"title\": \"Validate, store and report on a family of records, refusing partial writes.\"},\n";

/// A file that is `filler` over and over, between `start` and `fault`, up to the limit on size.
struct Case<'a> {
    name: &'a str,
    path: &'a str,
    start: &'a str,
    filler: &'a str,
    fault: &'a str,
}

impl Case<'_> {
    fn cost(&self) -> Result<Cost> {
        let project = Project::empty()?;
        ["progress", ".taskmaster/tasks"].iter().try_for_each(|folder| fs::create_dir_all(project.path(folder)))?;
        fs::write(project.path(MAP), "components: [a]")?;
        // In pieces, since a child's peak memory starts at its parent's.
        let mut file = BufWriter::new(File::create(project.path(self.path))?);
        let repeats = (FILE_BYTES as usize - self.start.len() - self.fault.len()) / self.filler.len();
        let pieces = [self.start].into_iter().chain(std::iter::repeat_n(self.filler, repeats)).chain([self.fault]);
        pieces.map(str::as_bytes).try_for_each(|piece| file.write_all(piece))?;
        file.flush()?;
        medians(5, [&|| refusal(&mut project.command("reconcile"), "limit of")]).map(|[cost]| cost)
    }
}

pub(crate) fn table() -> Result<()> {
    let (deep, long) = (format!("x: {}", "[".repeat(DEPTH)), format!("x: {}", "y".repeat(2 * TEXT_BYTES)));
    let aliases = format!("a: &a [{}]\nb: [{}]", "x,".repeat(1000), "*a,".repeat(ALIASED_VALUES / 1000));
    let map = |name, filler, fault| Case { name, path: MAP, start: "components:\n", filler, fault };
    let cases = [
        map("deep YAML", COMPONENT, &deep),
        map("a long YAML text", COMPONENT, &long),
        map("YAML aliases", COMPONENT, &aliases),
        map("YAML that is all one text", "y", ""),
        map("too many YAML values", "- 1\n", ""),
        Case { name: "deep JSON", path: TASKS, start: "{\"tasks\": [", filler: TASK, fault: &deep },
        Case {
            name: "a long line of a table",
            path: STAGES,
            start: "",
            filler: "| WP-1 | a | PLANNED |\n",
            fault: &long,
        },
    ];
    let costs = cases.iter().map(|case| Ok((case.name, case.cost()?))).collect::<Result<Vec<_>>>()?;
    let worst =
        |of: fn(&Cost) -> f64| costs.iter().map(|(name, cost)| (name, of(cost))).max_by(|a, b| a.1.total_cmp(&b.1));
    for (name, time) in worst(|cost| cost.milliseconds).into_iter() {
        row(&format!("refusing 64 MiB: the slowest, {name}"), "ms", time, ("limit", 1000.0), Target::AtMost(1.0));
    }
    for (name, memory) in worst(|cost| cost.megabytes).into_iter() {
        row(&format!("refusing 64 MiB: the largest, {name}"), "MB", memory, ("limit", 500.0), Target::AtMost(1.0));
    }
    Ok(())
}
