//! The newest attempts at all tasks, read with a few queries however many there are.

use std::collections::HashMap;

use project_state_base::text::clipped;
use project_state_base::{Result, Timestamp};
use project_state_storage::journal::Search;
use serde::Serialize;

use crate::board::Lives;
use crate::model::{
    Agent, AgentRun, Attempt, Claim, ClaimStatus, Event, FailedCheck, Id, Landing, ListName, Wait, Word,
};
use crate::workplace::Workplace;

/// Of the attempts that have ended. The page says so if there are more.
const MOST_ATTEMPTS: usize = 1000;
/// One attempt can have several landings or checkpoints.
const MOST_EVENTS: usize = 3 * MOST_ATTEMPTS;
/// In bytes.
const LONGEST_NOTE: usize = 2000;
const LAST_LINES: usize = 10;

#[derive(Debug, Serialize)]
pub(super) struct Attempts {
    /// The claims that have not ended, then the others; each newest first.
    attempts: Vec<AttemptRow>,
    /// How many older ones there are.
    attempts_left_out: usize,
    /// What people answered, and the notes with which they reopened tasks.
    answers: Vec<Answer>,
}

#[derive(Debug, Serialize)]
struct AttemptRow {
    id: Id,
    /// What its task is called now; null if it held none, or the plan no longer has that.
    task: Option<String>,
    /// What it was called then.
    claimed_as: Option<String>,
    title: String,
    agent: Agent,
    status: ClaimStatus,
    claimed_at: Timestamp,
    expires_at: Timestamp,
    ended_at: Option<Timestamp>,
    git_branch: Option<String>,
    note: Option<String>,
    other_notes: Vec<(Option<Agent>, String)>,
    summary: Option<String>,
    question: Option<String>,
    awaited: Option<String>,
    kept_as: Option<String>,
    checked: Option<String>,
    failed_check: Option<FailedCheck>,
    run: Option<AgentRun>,
    landing: Option<Landing>,
}

#[derive(Debug, Serialize)]
struct Answer {
    task: String,
    #[serde(flatten)]
    word: Word,
}

impl Attempts {
    pub(super) fn of(here: &Workplace<'_>, lives: &Lives<'_>) -> Result<Self> {
        let ended = here.store.read_attempts_ahead(MOST_ATTEMPTS)?;
        let all = Search { kind: Event::ATTEMPT_RECORDED, since: Timestamp::EPOCH, texts: &[] };
        let total = if ended.len() < MOST_ATTEMPTS { ended.len() } else { here.store.count(all)? };

        let (mut runs, mut landings, mut answers) = (HashMap::new(), HashMap::new(), Vec::new());
        for kind in [Event::AGENT_EXITED, Event::LANDING_RECORDED, Event::TASK_RELEASED] {
            for event in oldest_first(here, kind, &[])? {
                match event {
                    Event::AgentExited { id, run } => drop(runs.insert(id, run)),
                    Event::LandingRecorded { id, landing } => drop(landings.insert(id, landing)),
                    Event::TaskReleased { release, .. } if release.word.says_anything() => {
                        let piece = release.subjects.iter().find_map(|subject| lives.find(subject));
                        answers.extend(piece.map(|piece| Answer { task: piece.name().into(), word: release.word }));
                    }
                    _ => {}
                }
            }
        }
        let summaries = Summaries::read(here)?;

        let open = lives.board.claims.open.iter().rev().map(|claim| AttemptRow::of(claim, lives, &summaries));
        let ended_row = |attempt: &Attempt| AttemptRow {
            ended_at: Some(attempt.ended_at),
            question: attempt.waits_for.as_ref().and_then(|wait| match wait {
                Wait::Question(question) => Some(clipped(question, LONGEST_NOTE)),
                Wait::Task(_) => None,
            }),
            awaited: attempt.waits_for.as_ref().and_then(|wait| match wait {
                Wait::Task(subject) => Some(lives.find(subject).map_or(subject.name(), |it| it.name()).into()),
                Wait::Question(_) => None,
            }),
            kept_as: attempt.evidence.kept_as.clone(),
            checked: attempt.evidence.checked.clone(),
            run: runs.get(&attempt.claim.id).cloned(),
            landing: landings.get(&attempt.claim.id).cloned().map(shortened),
            ..AttemptRow::of(&attempt.claim, lives, &summaries)
        };
        // A claim may have ended since the board was read.
        let is_open = |attempt: &&Attempt| lives.board.claims.open.iter().any(|it| it.id == attempt.claim.id);
        let ended_rows = ended.iter().map(|(attempt, _)| attempt).filter(|it| !is_open(it)).map(ended_row);
        Ok(Self {
            attempts: open.chain(ended_rows).collect(),
            attempts_left_out: total.saturating_sub(ended.len()),
            answers,
        })
    }
}

impl AttemptRow {
    fn of(claim: &Claim, lives: &Lives<'_>, summaries: &Summaries) -> Self {
        let progress = &claim.progress;
        Self {
            id: claim.id.clone(),
            task: claim.held().find_map(|subject| lives.find(&subject)).map(|piece| piece.name().into()),
            claimed_as: claim.subjects().into_iter().next(),
            title: clipped(claim.title_or_scope(), LONGEST_NOTE),
            agent: claim.agent.clone(),
            status: claim.as_of(lives.now).status,
            claimed_at: claim.claimed_at,
            expires_at: claim.expires_at,
            ended_at: None,
            git_branch: progress.git_branch.clone(),
            note: progress.last_note.as_ref().map(|note| clipped(note, LONGEST_NOTE)),
            other_notes: progress
                .other_notes
                .iter()
                .map(|it| (it.by.clone(), clipped(&it.text, LONGEST_NOTE)))
                .collect(),
            summary: summaries.last_of(claim).map(|text| clipped(text, LONGEST_NOTE)),
            question: None,
            awaited: None,
            kept_as: None,
            checked: None,
            failed_check: progress.failed_check.clone().map(with_last_lines),
            run: None,
            landing: None,
        }
    }
}

/// For each of the newest checkpoints under claims, its own summary or else its message.
struct Summaries(HashMap<Id, String>);

impl Summaries {
    fn read(here: &Workplace<'_>) -> Result<Self> {
        let change =
            |event| if let Event::ListChanged(it) = event { Some(((it.id, it.number), it.added)) } else { None };
        let changes = oldest_first(here, Event::LIST_CHANGED, &[Event::SUMMARY_MEMBER.into()])?;
        let texts: HashMap<_, _> = changes.filter_map(change).collect();
        let said = |event| {
            let Event::CheckpointSaved(saved) = event else { return None };
            let version = saved.lists.get(&ListName::Summary).filter(|_| saved.has_own_summary);
            let summary = version.and_then(|version| texts.get(&(version.0.clone(), version.1))?.last().cloned());
            Some((saved.headline.id, summary.unwrap_or_else(|| saved.headline.message.to_string())))
        };
        Ok(Self(
            oldest_first(here, Event::CHECKPOINT_SAVED, &[Event::CLAIMS_MEMBER.into()])?.filter_map(said).collect(),
        ))
    }

    fn last_of(&self, Claim { progress, .. }: &Claim) -> Option<&String> {
        self.0.get(progress.summary_checkpoint_id.as_ref().or(progress.last_checkpoint_id.as_ref())?)
    }
}

/// The newest events of a kind that have these `texts`.
fn oldest_first(here: &Workplace<'_>, kind: &str, texts: &[String]) -> Result<impl Iterator<Item = Event> + use<>> {
    Ok(here.store.search(Search { kind, since: Timestamp::EPOCH, texts }, MOST_EVENTS)?.into_iter().rev())
}

fn shortened(mut landing: Landing) -> Landing {
    if let Landing::SentBack(why) = &mut landing {
        why.failed_check = why.failed_check.take().map(with_last_lines);
    }
    landing
}

fn with_last_lines(check: FailedCheck) -> FailedCheck {
    let lines = Vec::from_iter(check.output.trim_end().lines());
    FailedCheck { output: lines[lines.len().saturating_sub(LAST_LINES)..].join("\n"), ..check }
}
