//! What the pipeline's commands did, as text.

use project_state_actors::Reconciled;
use project_state_base::Digest;
use project_state_events::{PipelineEvent, Promoted, RunProjected};
use project_state_projector::gate::GateVerdict;
use project_state_promoter::{Audit, Promotion};
use project_state_storage::journal::Record;

use super::{Text, answers, blocks, facts, table};

const FRESH: &str = "latest.json was already fresh";

fn projection(id: Digest, generation: u64) -> String {
    format!("{}, generation {generation}", id.short())
}

impl Text for Reconciled {
    fn text(&self) -> String {
        let outcome = match (self.idempotent_noop, self.rebuilt, self.promoted) {
            (true, ..) => FRESH,
            (_, true, true) => "built a run and promoted it",
            (_, true, false) => "built a run; it waits for `project-state promote`",
            (_, false, true) => "promoted a waiting run",
            (_, false, false) => "a fresh run already waits for `project-state promote`",
        };
        facts([
            ("outcome", Some(outcome.into())),
            ("projection", Some(projection(self.projection_id, self.projection_generation))),
            ("run", self.run_id.map(|run| run.to_string())),
            ("request", self.request_path.clone()),
            ("evidence", self.evidence_path.clone()),
            ("observations", (self.observations_emitted > 0).then(|| self.observations_emitted.to_string())),
            ("elapsed", Some(format!("{} s", self.elapsed_s))),
        ])
    }
}

impl Text for Promotion {
    fn text(&self) -> String {
        facts([
            ("outcome", Some(if self.promoted { "promoted" } else { FRESH }.into())),
            ("projection", Some(projection(self.projection_id, self.projection_generation))),
            ("run", self.run_id.map(|run| run.to_string())),
        ])
    }
}

impl Text for GateVerdict {
    fn text(&self) -> String {
        let verdict = facts([
            ("gate", Some(format!("{} to {}", if self.passed { "open" } else { "closed" }, self.to))),
            ("uri", self.uri.as_ref().map(ToString::to_string)),
            ("projection", self.projection_id.zip(self.projection_generation).map(|(id, n)| projection(id, n))),
        ]);
        let unfinished = table(["UNFINISHED"], self.unfinished.iter().map(|need| [need.clone()]), "");
        blocks([verdict, answers::findings(&self.findings, ""), unfinished])
    }
}

impl Text for Audit {
    fn text(&self) -> String {
        facts([
            ("latest.json", Some(self.latest.to_string())),
            ("projection", self.projection_id.zip(self.projection_generation).map(|(id, n)| projection(id, n))),
            ("runs checked", Some(self.runs_checked.to_string())),
            ("events checked", Some(self.events_checked.to_string())),
            ("coordination events", Some(self.coordination_events_checked.to_string())),
            ("problems", Some(self.problems.len().to_string())),
        ])
    }
}

pub(crate) fn events(records: &[Record]) -> String {
    let row = |record: &Record| {
        let entry = &record.entry;
        let detail = record.event().map_or_else(|| entry.payload.as_str().to_owned(), detail);
        let trace = entry.trace_id.chars().take(8).collect();
        [entry.seq.to_string(), entry.time.to_string(), trace, entry.actor.clone(), entry.kind.clone(), detail]
    };
    table(["SEQ", "TIME", "TRACE", "ACTOR", "TYPE", "DETAIL"], records.iter().map(row), "No events.")
}

fn detail(event: PipelineEvent) -> String {
    let flag = |is_set: bool, word: &str| is_set.then(|| word.to_owned());
    let claim = |claim| format!("claim {claim}");
    let run = |run| format!("run {run}");
    let parts = match event {
        PipelineEvent::ReconcileRequested(asked) => {
            vec![flag(asked.force, "force"), flag(asked.promote, "promote"), asked.claim_uuid.map(claim)]
        }
        PipelineEvent::LedgersRead(read) => vec![Some(format!("sources: {}", read.sources.len()))],
        PipelineEvent::RunProjected(RunProjected { run_id, projection_id, projection_generation, .. }) => {
            vec![Some(run(run_id)), Some(projection(projection_id, projection_generation))]
        }
        PipelineEvent::PromotionRequested(asked) => vec![Some(run(asked.run_id)), asked.claim_uuid.map(claim)],
        PipelineEvent::Promoted(Promoted { run_id, projection_id, projection_generation, adopted, .. }) => {
            vec![run_id.map(run), Some(projection(projection_id, projection_generation)), flag(adopted, "adopted")]
        }
        PipelineEvent::ReconcileFailed(failed) => {
            vec![Some(failed.code), failed.place.map(|place| place.to_string()), Some(failed.message)]
        }
        PipelineEvent::EvidenceKept(kept) => vec![Some(kept.path)],
        PipelineEvent::RunsPruned(pruned) => pruned.run_ids.into_iter().map(run).map(Some).collect(),
    };
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
