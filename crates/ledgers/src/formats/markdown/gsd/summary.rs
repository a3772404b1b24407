//! The SUMMARY file, which finishes the plan that it lies beside.

use serde_json::Value;

use super::keys::Key;
use super::names::PlanFile;
use crate::declarations::{Declared, Progress};
use crate::formats::markdown::page::Page;
use crate::ledger::Closing;
use crate::model::{Entity, Meaning, Remark, Status};
use crate::source::Source;

pub(super) fn set_state(task: &mut Declared, summary: Option<&Source>) {
    let halt = summary.and_then(halt);
    let is_finished = summary.is_some() && halt.is_none();
    task.progress = Some(Progress::at(if is_finished { Status::Verified } else { Status::Planned }));
    halt.into_iter().for_each(|remark| task.heed(remark));
}

/// The words with which `summary` says that the work stopped short.
fn halt(summary: &Source) -> Option<Remark> {
    let page = Page::read(summary, &mut Vec::new()).ok()??;
    let status = Key::find(&page, "status")?;
    ["halted", "blocked"].contains(&status.word().as_str()).then(|| status.remark(Meaning::Blocked))
}

/// `summary` is empty if there is none yet. Ours says only what we know: not what was built, or whether it was tested.
pub(super) fn close(summary: &Source, plan: &PlanFile<'_>, item: &Entity) -> Closing {
    let is_of_a_summary = |remark: &&Remark| plan.summaries().any(|path| *path == *remark.path);
    if let Some(halt) = halt(summary).as_ref().or(item.remarks.iter().find(is_of_a_summary)) {
        return Closing::NextStep(format!("{halt}; once the plan is finished, make that `status: complete`"));
    }
    if item.status == Status::Verified || !summary.input().bytes.is_empty() {
        return Closing::AlreadyClosed;
    }
    let [phase, number] =
        [plan.folder, plan.id.split_once('-').map_or(&plan.id, |(_, number)| number)].map(Value::from);
    let text = format!(
        "---\nphase: {phase}\nplan: {number}\nstatus: complete\n---\n\n# Plan {} Summary\n\n**{}**\n\n\
         The work on this plan was reported as done, without a summary. project-state wrote this one to close it.\n\
         The commits say what changed.\n",
        plan.id,
        item.title.as_deref().unwrap_or(&plan.id),
    );
    Closing::Edit(text.into())
}
