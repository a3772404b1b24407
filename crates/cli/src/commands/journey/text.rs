//! The journey's replies.

use project_state_base::text::clipped;
use project_state_journey::words::StartingPoint;
use project_state_journey::{
    Assessment, Burndown, HistoryEvent, Json, Merged, Receipt, RecordView, Repaired, RevisionDiff, Summary, Tally,
    Validation, Verification, Why,
};

use super::reply::Reply;
use crate::text::{affixed, aligned, blocks, facts, printable, table};

/// A line in a table shows this much of a record or an event.
const LONGEST_CELL: usize = 240;

/// A part of a reply, as lines without a final newline.
trait Text {
    fn text(&self) -> String;
}

pub(super) fn reply(reply: &Reply) -> String {
    match reply {
        Reply::Receipt(receipt) => receipt.text(),
        Reply::Summary(summary) => summary.text(),
        Reply::State(state) => state.to_string(),
        Reply::Validation(validation) => validation.text(),
        Reply::Assessment(assessment) => assessment.text(),
        Reply::Records(list) => records(&list.records, &format!("No {}.", list.kind.plural().replace(['_', '-'], " "))),
        Reply::AllRecords(all) => {
            let with_kind = |view: &RecordView| {
                let [id, status, says] = row(view);
                [id, view.kind.to_string(), status, says]
            };
            table(["ID", "KIND", "STATUS", "SAYS"], all.records.iter().map(with_kind), "No records.")
        }
        Reply::Template(record) => serde_json::to_string_pretty(record).unwrap_or_default(),
        Reply::Record(view) => record(view),
        Reply::Why(why) => why.text(),
        Reply::History(history) if history.events.len() < history.total => {
            format!("{}\nThe newest {} of a total of {}.", events(&history.events), history.events.len(), history.total)
        }
        Reply::History(history) => events(&history.events),
        Reply::Diff(diff) => diff.text(),
        Reply::Burndown(burndown) => burndown.text(),
        Reply::Exported(exported) => exported.files.join("\n"),
        Reply::Verification(verification) => verification.text(),
        Reply::Merged(merged) => merged.text(),
        Reply::Repaired(repaired) => repaired.text(),
    }
}

impl Text for Receipt {
    fn text(&self) -> String {
        let ids: Vec<&str> = self.id.iter().chain(&self.other_ids).map(String::as_str).collect();
        printable(format!("Revision {}: {} {}", self.revision, self.action, ids.join(", ")).trim_end())
    }
}

impl Text for Summary {
    fn text(&self) -> String {
        let start = format!("{} ({})", self.starting_point, self.starting_point_basis);
        let session = self.live_session.as_ref().map(|it| {
            let settings = format!("{}, {}, {}, {} pace", it.activity, it.mode, it.facilitator_level, it.pace);
            format!("{} is {}: {settings}, board revision {}", it.id, it.status, it.board_revision)
        });
        facts([
            ("Project", Some(self.name.clone())),
            ("Starting point", Some(start).filter(|_| self.starting_point != StartingPoint::Unsure)),
            ("Mode", Some(format!("{}, {} view", position(self), self.process_view))),
            ("Decision", self.current_decision.clone()),
            ("Frame", Some(self.frame.clone().unwrap_or("none yet".into()))),
            (
                "Evidence",
                Some(format!(
                    "{} record(s), {} human participant(s)",
                    self.evidence_count, self.human_participant_count
                )),
            ),
            (
                "Assumptions",
                Some(format!("{} open at high risk, {} being tested", self.open_high_risk.len(), self.testing.len())),
            ),
            ("Build gate", Some(gate(self))),
            ("Minority reports", Some(self.minority_report_count.to_string())),
            ("Artifacts", Some(self.artifact_count.to_string())),
            ("Session", Some(session.unwrap_or("none".into()))),
            ("Open prompt", self.live_session.as_ref().and_then(|it| it.open_prompt.clone())),
            ("Next move", Some(self.next_move.clone())),
        ])
    }
}

pub(crate) fn position(summary: &Summary) -> String {
    format!("{}, cycle {}, revision {}", summary.mode, summary.cycle, summary.revision)
}

pub(crate) fn gate(summary: &Summary) -> String {
    format!("{}{}", summary.gate, if summary.gate_overridden { ", overridden" } else { "" })
}

impl Text for Validation {
    fn text(&self) -> String {
        let errors = self.errors.iter().map(|it| format!("error: {}", printable(it)));
        let warnings = self.warnings.iter().map(|it| format!("warning: {}", printable(it)));
        let verdict = if self.valid { "The journey is valid." } else { "The journey is not valid." };
        errors.chain(warnings).chain([verdict.into()]).collect::<Vec<_>>().join("\n")
    }
}

impl Text for Assessment {
    fn text(&self) -> String {
        let it = &self.heuristics;
        let score = |score: u64| Some(format!("{score}/10"));
        let stored = affixed(self.revision, ", stored as revision ", "");
        let reasons = self.reasons.iter().map(|reason| format!("\n- {reason}"));
        let scores = facts([
            ("Problem clarity", score(it.problem_clarity)),
            ("Human grounding", score(it.human_grounding)),
            ("Evidence quality", score(it.evidence_quality)),
            ("Point of view", score(it.pov_quality)),
            ("Solution diversity", score(it.solution_diversity)),
            ("Assumption learning", score(it.assumption_learning)),
            ("Prototypes and tests", score(it.prototype_test_learning)),
            ("Open at high risk", Some(self.unresolved_assumptions.join(", ")).filter(|ids| !ids.is_empty())),
            ("Reversibility", Some(it.reversibility.to_string())),
            ("Cost of a mistake", Some(it.consequence_of_error.to_string())),
        ]);
        blocks([format!("{}{stored}{}", self.status, reasons.collect::<String>()), scores, self.note.into()])
    }
}

fn records(views: &[RecordView], if_empty: &str) -> String {
    table(["ID", "STATUS", "SAYS"], views.iter().map(row), if_empty)
}

fn row(view: &RecordView) -> [String; 3] {
    [view.id.clone(), view.status_text(), clipped(&view.headline, LONGEST_CELL)]
}

fn record(view: &RecordView) -> String {
    let fields = view.record.members().filter(|(key, value)| !value.is_blank() && *key != "id");
    let closure = view.closed.iter().flat_map(|closed| {
        let because = Some(closed.changed_because.join(", ")).filter(|ids| !ids.is_empty());
        [
            ("superseded_by", closed.superseded_by.clone()),
            ("changed_because", because),
            ("retired_reason", closed.reason.clone()),
        ]
    });
    let only_in_history = closure.filter(|(key, _)| view.record.get(key).is_none_or(Json::is_blank));
    let words = matches!(view.record, Json::Text(_)).then(|| ("text", view.record.plain()));
    let rows = [(view.kind.as_str(), view.id.clone())].into_iter().chain(words);
    let rows = rows.chain(fields.map(|(key, value)| (key, value.plain())));
    aligned(
        rows.chain(only_in_history.filter_map(|(key, value)| Some((key, value?))))
            .map(|(key, value)| [key.into(), value])
            .collect(),
    )
}

fn events(events: &[HistoryEvent]) -> String {
    let row = |it: &HistoryEvent| {
        [it.revision.to_string(), it.at.clone(), it.action.clone(), clipped(&it.details_text(), LONGEST_CELL)]
    };
    table(["REV", "AT", "ACTION", "DETAILS"], events.iter().map(row), "")
}

impl Text for Why {
    fn text(&self) -> String {
        let line = |view: &RecordView| {
            printable(&row(view).into_iter().filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("  "))
        };
        let list = |title: &str, views: &[RecordView]| {
            let lines: String = views.iter().map(|view| format!("\n  {}", line(view))).collect();
            if views.is_empty() { String::new() } else { format!("{title}:{lines}") }
        };
        let steps = self.replacements.iter().map(|step| {
            format!("{}\n{}", list("Superseded by", std::slice::from_ref(&step.by)), list("because of", &step.because))
                .trim_end()
                .to_owned()
        });
        let reason = self.subject.closed.as_ref().and_then(|closed| closed.reason.as_deref());
        let opening =
            [line(&self.subject)].into_iter().chain(reason.map(|it| format!("Retired because: {}", printable(it))));
        let rest =
            [list("Replaces", &self.replaces), list("Rests on", &self.rests_on), list("Cited by", &self.cited_by)];
        blocks(opening.chain(steps).chain(rest).chain([events(&self.events)]))
    }
}

impl Text for RevisionDiff {
    fn text(&self) -> String {
        let lines = self.changes.iter().map(|change| {
            printable(&match (&change.from, &change.to) {
                (Some(from), Some(to)) => format!("~ {}: {} → {}", change.path, from.plain(), to.plain()),
                (Some(gone), None) => format!("- {}: {}", change.path, clipped(&gone.plain(), LONGEST_CELL)),
                (None, new) => format!(
                    "+ {}: {}",
                    change.path,
                    clipped(&new.iter().map(Json::plain).collect::<String>(), LONGEST_CELL)
                ),
            })
        });
        let heading = format!("Revision {} → {}: {} change(s)", self.from, self.to, self.changes.len());
        blocks([[heading].into_iter().chain(lines).collect::<Vec<_>>().join("\n"), events(&self.events)])
    }
}

impl Text for Burndown {
    fn text(&self) -> String {
        if self.assumptions.is_empty() {
            return "No assumptions.".into();
        }
        let counts = |it: &Tally| {
            let counts = [it.open_high_risk, it.open_low_risk, it.testing, it.resolved, it.falsified];
            let [high, low, testing, resolved, falsified] = counts.map(|count| count.to_string());
            [it.revision.to_string(), high, low, testing, resolved, falsified]
        };
        let header = ["REV", "OPEN_HIGH_RISK", "OPEN_LOW_RISK", "TESTING", "RESOLVED", "FALSIFIED"];
        let sampled = (self.series_step > 1).then(|| format!("One revision in {} was looked at.", self.series_step));
        blocks(
            [records(&self.assumptions, ""), table(header, self.series.iter().map(counts), "")]
                .into_iter()
                .chain(sampled),
        )
    }
}

impl Text for Verification {
    fn text(&self) -> String {
        let verdict = if self.ok { "no problems".into() } else { format!("{} problem(s)", self.problems.len()) };
        format!(
            "Revision {}, {} snapshot(s), {} of them sealed: {verdict}.",
            self.revision, self.snapshots, self.sealed
        )
    }
}

impl Text for Merged {
    fn text(&self) -> String {
        let summary = format!("Revision {}: {} of their revision(s) replayed.", self.revision, self.replayed.len());
        let replayed =
            self.replayed.iter().map(|it| format!("Their revision {} is now {}: {}", it.from, it.to, it.action));
        let renamed = self.renamed.iter().map(|(theirs, ours)| format!("Their {theirs} is now {ours}"));
        let kept = self.kept.iter().map(|path| format!("Kept {path}"));
        let unresolved = self.unresolved.iter().map(|path| format!("Still in conflict, for you to resolve: {path}"));
        let next = "Next: `git add .design-council`, then go on with git.".to_owned();
        let lines = [summary].into_iter().chain(replayed).chain(renamed).chain(kept).chain(unresolved).chain([next]);
        lines.map(|line| printable(&line)).collect::<Vec<_>>().join("\n")
    }
}

impl Text for Repaired {
    fn text(&self) -> String {
        let restored = self.restored.iter().map(|path| format!("Restored {path}"));
        let lines: Vec<String> =
            restored.chain(self.set_aside.iter().map(|path| format!("Set aside as {path}"))).collect();
        if lines.is_empty() { "Nothing was changed.".into() } else { lines.join("\n") }
    }
}
