//! Keeps secrets out of the journal, which can never drop one. Every command passes here on its way to the store.
//!
//! What somebody has typed is refused, since they can put it another way. What we copy, from a command line, a
//! program's output or the plan, is masked.

use project_state_base::secrets::{kind_in, masked, masked_prose};
use project_state_base::{Code, Error, Result};

use super::Command;
use crate::TaskDraft;
use crate::draft::CheckpointDraft;
use crate::model::{ClaimedEntity, FailedCheck, Landing, ListName, Subject, Wait};

/// A text, after the name of its field.
type Typed<'a> = (&'static str, &'a str);

/// Names the field, and never the text.
pub(crate) fn refuse_secrets<'a>(texts: impl IntoIterator<Item = Typed<'a>>) -> Result<()> {
    let Some((field, kind)) = texts.into_iter().find_map(|(field, text)| Some((field, kind_in(text)?))) else {
        return Ok(());
    };
    let next_step = "take it out; if this is a false alarm, reword it, or add --allow-sensitive on the command line";
    Err(Error::new(Code::SensitiveText, format!("`{field}` seems to hold {kind}; nothing was stored"), next_step))
}

impl Command {
    /// The texts that somebody has typed, and that the journal would get.
    pub(crate) fn typed(&self) -> Vec<Typed<'_>> {
        match self {
            Self::Checkpoint(new) => [typed_in_checkpoint(&new.draft), vec![("branch", &new.branch)]].concat(),
            Self::Note(note) => vec![("text", &note.text), ("author", &note.author)],
            Self::Fork { name, .. } => vec![("branch", name)],
            Self::AddTask { draft, .. } => typed_in_task(draft),
            Self::Claim(new) => present([("scope", new.scope.as_deref()), ("agent", Some(&new.agent))]),
            Self::Renew { update, .. } => present([("note", update.note.as_deref()), ("agent", update.by.as_deref())]),
            Self::EndClaim(ending) => {
                let question = if let Some(Wait::Question(text)) = &ending.waits_for { Some(&**text) } else { None };
                let (note, by) = (ending.update.note.as_deref(), ending.update.by.as_deref());
                present([("note", note), ("agent", by), ("question", question)])
            }
            Self::Release(it) => present([("text", it.word.text.as_deref()), ("agent", it.word.by.as_deref())]),
            Self::MarkBranch { .. }
            | Self::Settle(_)
            | Self::MarkTask { .. }
            | Self::FailCheck { .. }
            | Self::RecordLanding(..)
            | Self::RecordExit(..)
            | Self::Adopt(_) => Vec::new(),
        }
    }

    /// Masks the texts that we have copied.
    pub(crate) fn mask_copies(&mut self) {
        match self {
            Self::Claim(new) => {
                mask_prose(new.copied_scope.iter_mut().chain(&mut new.title));
                new.entity.iter_mut().for_each(mask_headings);
            }
            Self::EndClaim(ending) => {
                mask(&mut ending.evidence.checked);
                if let Some(Wait::Task(subject)) = &mut ending.waits_for {
                    mask_subject(subject);
                }
            }
            // The others are as the journal has them already.
            Self::Release(release) => release.subjects.iter_mut().take(1).for_each(mask_subject),
            Self::FailCheck { check, .. } => mask_check(check),
            Self::RecordLanding(_, Landing::SentBack(sent_back)) => {
                mask([&mut sent_back.cause]);
                sent_back.failed_check.iter_mut().for_each(mask_check);
            }
            Self::RecordLanding(_, Landing::Held { cause } | Landing::Stalled { cause }) => mask([cause]),
            Self::RecordLanding(_, Landing::Landed { tested_with, .. }) => mask(tested_with),
            Self::RecordExit(_, run) => mask(&mut run.detail),
            Self::RecordLanding(_, Landing::BuiltOn { .. } | Landing::Approved)
            | Self::Checkpoint(_)
            | Self::Note(_)
            | Self::Fork { .. }
            | Self::MarkBranch { .. }
            | Self::AddTask { .. }
            | Self::Settle(_)
            | Self::MarkTask { .. }
            | Self::Renew { .. }
            | Self::Adopt(_) => {}
        }
    }
}

fn present<'a>(fields: impl IntoIterator<Item = (&'static str, Option<&'a str>)>) -> Vec<Typed<'a>> {
    fields.into_iter().filter_map(|(field, text)| Some((field, text?))).collect()
}

fn each<'a>(field: &'static str, texts: &'a Option<Vec<String>>) -> impl Iterator<Item = Typed<'a>> {
    texts.iter().flatten().map(move |text| (field, text.as_str()))
}

fn typed_in_task(draft: &TaskDraft) -> Vec<Typed<'_>> {
    let TaskDraft { id, text, description, blocked_by, intent_hint: _, status: _ } = draft;
    let mut typed =
        present([("id", id.as_deref()), ("text", text.as_deref()), ("description", description.as_deref())]);
    typed.extend(each("blocked_by", blocked_by));
    typed
}

/// Without what it drops, which is stored already.
fn typed_in_checkpoint(draft: &CheckpointDraft) -> Vec<Typed<'_>> {
    let mut typed = present([
        ("message", draft.message.as_deref()),
        ("author_agent", draft.author_agent.as_deref()),
        ("project_root", draft.project_root.as_deref()),
        ("objective", draft.objective.as_deref()),
        ("summary", draft.summary.as_deref()),
    ]);
    typed.extend(each("decisions", &draft.decisions).chain(each("assumptions", &draft.assumptions)));
    typed.extend(each("open_questions", &draft.open_questions).chain(each("entities", &draft.entities)));
    for (field, added, _) in ListName::ALL.map(|list| draft.edits(list)) {
        typed.extend(added.iter().map(|text| (field, text.as_str())));
    }
    let artifacts = draft.artifacts.iter().flatten();
    typed.extend(artifacts.flat_map(|it| [("artifacts", it.label.as_str()), ("artifacts", it.content.as_str())]));
    typed.extend(draft.tasks.iter().flat_map(typed_in_task).map(|(_, text)| ("tasks", text)));
    typed
}

fn mask<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| *text = masked(text));
}

fn mask_prose<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| *text = masked_prose(text));
}

fn mask_check(FailedCheck { command, cause, output }: &mut FailedCheck) {
    mask([command, cause, output]);
}

fn mask_headings(entity: &mut ClaimedEntity) {
    mask_prose(entity.place.iter_mut().flat_map(|place| &mut place.headings));
}

fn mask_subject(subject: &mut Subject) {
    if let Subject::Item { entity, title } = subject {
        mask_prose(title);
        mask_headings(entity);
    }
}
