//! The replies of `init` and `doctor`.

use project_state_actors::Diagnosis;
use project_state_base::Error;
use project_state_setup::Installation;

use super::{Text, blocks, printable};

/// A check lists this many of its problems, and of its notes.
const LISTED: usize = 10;

impl Text for Installation {
    fn text(&self) -> String {
        let shown = |diff: &str| diff.lines().map(printable).collect::<Vec<_>>().join("\n");
        let diffs = self.changes.iter().filter(|_| self.dry_run).map(|change| shown(&change.diff));
        let verb = |action| if self.dry_run { format!("would {action}") } else { format!("{action}d") };
        let mut lines: Vec<String> = self.changes.iter().map(|it| format!("{} {}", verb(it.action), it.path)).collect();
        lines.extend(self.changes.is_empty().then(|| "Nothing to change.".into()));
        lines.extend(self.remarks.iter().map(|remark| format!("note: {remark}")));
        blocks(diffs.chain([lines.join("\n")]))
    }
}

impl Text for Diagnosis {
    fn text(&self) -> String {
        let mut lines = Vec::new();
        for check in &self.checks {
            let verdict = if check.found.problems.is_empty() { "ok" } else { "FAILED" };
            lines.push(format!("{:8} {verdict}", check.name));
            if check.name == "ledgers" {
                lines.extend(ledger_lines(self).iter().map(|line| format!("  {}", printable(line))));
            }
            for (label, found) in [("problem", &check.found.problems), ("note", &check.found.notes)] {
                let lines_of = |it: &Error| {
                    format!("  {label}: {}\n    next: {}", printable(&it.to_string()), printable(&it.next_step))
                };
                lines.extend(found.iter().take(LISTED).map(lines_of));
                lines.extend(
                    (found.len() > LISTED).then(|| format!("  … of a total of {}; --json has them all", found.len())),
                );
            }
        }
        lines.join("\n")
    }
}

/// The ledgers that are read, and where the others were looked for.
fn ledger_lines(diagnosis: &Diagnosis) -> Vec<String> {
    let (read, absent): (Vec<_>, Vec<_>) =
        diagnosis.ledgers.iter().filter(|it| it.is_read).partition(|it| it.files > 0);
    let read = read.iter().map(|it| format!("read: {}, {} file(s)", it.name, it.files));
    let usual_paths = Vec::from_iter(absent.iter().filter_map(|it| it.looked_for.first().map(String::as_str)));
    read.chain((!absent.is_empty()).then(|| format!("looked for and not found: {}", usual_paths.join(", ")))).collect()
}
