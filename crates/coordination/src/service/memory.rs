//! What was decided or noted, by its words or by what it is about.

use std::collections::HashSet;

use project_state_base::text::clipped;
use project_state_base::{Result, Timestamp};
use project_state_journey::{Kind, RecordView};
use project_state_projector::model::{DecisionRecord, Standing};
use project_state_projector::work::paths_overlap;
use project_state_storage::journal::Search;
use schemars::JsonSchema;
use serde::Serialize;

use crate::board::{Board, Lives, Return};
use crate::model::{Agent, Content, Event, ListEntry, ListName, Release, Word};
use crate::workplace::Workplace;

/// How many of the newest matching events of each type are read, unless the limit asks for more.
const EVENTS_READ: usize = 200;
const LONGEST_HIT: usize = 2000;
/// Of a decision record, whose file has the rest.
const LONGEST_DECISION: usize = 500;

/// What `recall` found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Recalled {
    /// Standing decisions, then the rest of what stands, then the others; each the newest first.
    pub hits: Vec<Hit>,
    /// How many were found.
    pub total: usize,
    /// False if so many matched that older ones were not read.
    pub is_complete: bool,
}

/// One thing that was said.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Hit {
    /// What was said, cut after 2,000 bytes.
    pub text: String,
    /// What sort of thing it is.
    pub source: HitSource,
    /// The id of its journey record, or the URI of its decision record.
    pub id: Option<String>,
    /// Who said it, if that is known.
    pub author: Option<Agent>,
    /// When, if that is known.
    pub time: Option<Timestamp>,
    /// The entities, tasks and paths that it is about.
    pub about: Vec<String>,
    /// False for a decision that was dropped, a summary that was replaced, or a record that was closed or superseded.
    pub stands: bool,
    /// Whether it is a decision that was made for work that has been reverted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reverted: bool,
    /// A decision record's status in its own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// A decision record's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// A decision from a checkpoint or a decision record.
#[derive(Debug, Serialize, JsonSchema)]
pub struct StandingDecision {
    /// What was decided.
    pub text: String,
    /// By whom, if that is known.
    pub author: Option<Agent>,
    /// When, if that is known.
    pub created_at: Option<Timestamp>,
    /// The entities, tasks and paths that it is about.
    pub about: Vec<String>,
    /// Whether it was made for work that has been reverted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reverted: bool,
    /// A decision record's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl StandingDecision {
    pub(super) fn of(ListEntry { text, author, created_at, about }: ListEntry, lives: &Lives<'_>) -> Self {
        let reverted = is_for_reverted_work(lives, &about, created_at);
        Self { text, author, created_at: Some(created_at), about, reverted, path: None }
    }
}

/// Whether what was said `at` that time `about` these tasks was for work on them that the trunk has reverted since.
pub(super) fn is_for_reverted_work(lives: &Lives<'_>, about: &[String], at: Timestamp) -> bool {
    let worked_on = |name: &&String| {
        lives.board.claims.histories.all.iter().any(|it| it.finish.is_some() && it.subject.name() == *name)
    };
    let returns = about.iter().filter(worked_on).filter_map(|name| lives.return_of(lives.meant_by(name, at)?));
    returns.into_iter().any(|(why, finish)| why == Return::Reverted && finish.ended_at >= Some(at.to_the_second()))
}

impl From<DecisionRecord> for StandingDecision {
    fn from(record: DecisionRecord) -> Self {
        let decision = clipped(&Vec::from_iter(record.decision.split_whitespace()).join(" "), LONGEST_DECISION);
        let text = format!("{}: {decision}", record.title);
        Self {
            text,
            author: None,
            created_at: record.date,
            about: record.about,
            reverted: false,
            path: Some(record.path),
        }
    }
}

/// Where a hit comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HitSource {
    /// A checkpoint's decision.
    Decision,
    /// A checkpoint's summary.
    Summary,
    /// A note on a claim or a checkpoint.
    Note,
    /// A person's answer, with its question.
    Answer,
    /// A record of the design journey.
    Journey,
    /// An architecture decision record.
    DecisionRecord,
}

impl std::fmt::Display for HitSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

const RECALLED_LISTS: [(ListName, HitSource); 2] =
    [(ListName::Decisions, HitSource::Decision), (ListName::Summary, HitSource::Summary)];

impl Hit {
    fn of_entry(ListEntry { text, author, created_at, about }: ListEntry, source: HitSource, stands: bool) -> Self {
        Self {
            text,
            source,
            id: None,
            author,
            time: Some(created_at),
            about,
            stands,
            reverted: false,
            status: None,
            path: None,
        }
    }

    /// What `event` said. Whatever still stands is found in the branches' heads first.
    fn all_in(event: Event) -> Vec<Self> {
        let note = |text: &str, author, created_at, about| {
            vec![Self::of_entry(ListEntry { text: text.into(), author, created_at, about }, HitSource::Note, true)]
        };
        match event {
            Event::ListChanged(change) => {
                let source = RECALLED_LISTS.iter().find(|(list, _)| *list == change.list);
                source
                    .iter()
                    .flat_map(|(_, source)| change.added_entries().map(|it| Self::of_entry(it, *source, false)))
                    .collect()
            }
            Event::CheckpointCreated(whole) => {
                let content = Content::of_whole(*whole);
                let entries = RECALLED_LISTS
                    .iter()
                    .flat_map(|(list, source)| content.entries(*list).iter().map(move |it| (it, source)));
                entries.map(|(entry, source)| Self::of_entry(entry.clone(), *source, false)).collect()
            }
            Event::NoteAdded { note: it, .. } => note(&it.text, Some(it.author), it.created_at, Vec::new()),
            Event::ClaimUpdated { update: it, .. } => {
                it.note.map(|text| note(&text, it.by, it.at, it.about)).unwrap_or_default()
            }
            Event::TaskReleased { release, .. } => {
                let Release { word: Word { at, by, questions, text }, about, .. } = *release;
                let source = if questions.is_empty() { HitSource::Note } else { HitSource::Answer };
                let text = Vec::from_iter(questions.into_iter().chain(text.map(|text| text.to_string()))).join(" → ");
                let entry = (!text.is_empty()).then_some(ListEntry { text, author: by, created_at: at, about });
                Vec::from_iter(entry.map(|entry| Self::of_entry(entry, source, true)))
            }
            _ => Vec::new(),
        }
    }

    /// A record is about every URI in any of its fields.
    fn of_record(record: &RecordView) -> Self {
        let texts = record.texts();
        let words =
            texts.iter().flat_map(|(_, text)| text.split(|c: char| c.is_whitespace() || "`\"'()<>,;".contains(c)));
        let uris = words.filter(|word| word.contains("://") && !word.starts_with("http"));
        let mut about = Vec::from_iter(uris.map(|uri| uri.trim_end_matches(['.', ':', '!', '?']).to_owned()));
        about.sort();
        about.dedup();
        Self {
            text: record.headline.clone(),
            source: HitSource::Journey,
            id: Some(record.id.clone()),
            author: None,
            time: texts.iter().filter(|(key, _)| key.ends_with("_at")).find_map(|(_, text)| text.parse().ok()),
            about,
            stands: record.closed.is_none(),
            reverted: false,
            status: None,
            path: None,
        }
    }

    fn of_decision_record(record: DecisionRecord) -> Self {
        Self {
            text: format!("{}: {}", record.title, record.decision),
            source: HitSource::DecisionRecord,
            id: Some(record.uri.to_string()),
            author: None,
            time: record.date,
            about: record.about,
            stands: record.standing != Standing::Ended,
            reverted: false,
            status: record.successor.map(|successor| format!("superseded by {successor}")).or(record.status),
            path: Some(record.path),
        }
    }
}

/// The conditions of a request.
struct Conditions {
    words: Vec<String>,
    /// The subject as it was given, or by its URIs and those of its parts.
    names: Vec<String>,
}

impl Conditions {
    fn has_words(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.words.iter().all(|word| text.contains(word))
    }

    fn is_about_subject(&self, hit: &Hit) -> bool {
        let is_same =
            |name: &String, about: &String| name == about || !name.contains("://") && paths_overlap(name, about);
        self.names.is_empty() || self.names.iter().any(|name| hit.about.iter().any(|about| is_same(name, about)))
    }

    /// Pieces that a matching event's JSON must hold. The database folds only ASCII letters, so the rest is checked here.
    fn pieces(&self) -> Vec<String> {
        let uri = if let [uri] = &self.names[..] { Some(uri).filter(|it| it.contains("://")) } else { None };
        let pieces = self
            .words
            .iter()
            .chain(uri)
            .flat_map(|word| word.split(|c: char| !c.is_ascii_alphanumeric() && !"./:-".contains(c)));
        let about_something = (!self.names.is_empty()).then_some(r#""about":[""#);
        pieces.filter(|piece| !piece.is_empty()).take(16).chain(about_something).map(String::from).collect()
    }
}

/// The first `limit` of the hits that hold all `words`, in any letter case, and are `about` that entity, task or path.
pub fn search(here: &Workplace<'_>, words: &str, about: Option<&str>, limit: usize) -> Result<Recalled> {
    let conditions = Conditions {
        words: words.to_lowercase().split_whitespace().map(String::from).collect(),
        names: about.map(|name| here.plan.names_within(name)).unwrap_or_default(),
    };
    let board = here.store.board()?;
    let mut hits = standing(here, &board)?;
    let (pieces, most) = (conditions.pieces(), limit.max(EVENTS_READ));
    let mut is_complete = true;
    for kind in
        [Event::LIST_CHANGED, Event::CLAIM_UPDATED, Event::NOTE_ADDED, Event::TASK_RELEASED, Event::CHECKPOINT_CREATED]
    {
        let events = here.store.search(Search { kind, since: Timestamp::EPOCH, texts: &pieces }, most)?;
        is_complete &= events.len() < most;
        hits.extend(events.into_iter().flat_map(Hit::all_in));
    }
    let mut seen = HashSet::new();
    hits.retain(|hit| conditions.has_words(&hit.text) && conditions.is_about_subject(hit));
    hits.retain(|hit| hit.source == HitSource::Note || seen.insert((hit.source, hit.text.clone())));

    let records = here.notices.tolerate(here.journey.records());
    let whole_text = |record: &RecordView| Vec::from_iter(record.texts().into_iter().map(|(_, text)| text)).join("\n");
    let worded = records.iter().filter(|record| conditions.has_words(&whole_text(record)));
    hits.extend(worded.map(Hit::of_record).filter(|hit| conditions.is_about_subject(hit)));

    let mut records = here.plan.decision_records();
    records.retain(|it| conditions.has_words(&format!("{} {} {}", it.uri.body(), it.title, it.text)));
    let is_asked_for = |hit: &Hit| conditions.names.iter().any(|name| hit.id.as_ref() == Some(name));
    let records = records.into_iter().rev().map(Hit::of_decision_record);
    hits.extend(records.filter(|hit| conditions.is_about_subject(hit) || is_asked_for(hit)));

    // A record that has the words only in its reasoning comes after those that decide about them.
    let is_decision = |hit: &Hit| {
        matches!(hit.source, HitSource::Decision | HitSource::DecisionRecord | HitSource::Answer)
            && conditions.has_words(&hit.text)
    };
    hits.sort_by_cached_key(|hit| std::cmp::Reverse((hit.stands, is_decision(hit), hit.time)));
    let total = hits.len();
    hits.truncate(limit);
    hits.iter_mut().for_each(|hit| hit.text = clipped(&hit.text, LONGEST_HIT));
    mark_reverted(&mut hits, &here.lives(&board));
    Ok(Recalled { hits, total, is_complete })
}

fn mark_reverted(hits: &mut [Hit], lives: &Lives<'_>) {
    for hit in hits.iter_mut().filter(|hit| hit.source == HitSource::Decision) {
        hit.reverted = hit.time.is_some_and(|time| is_for_reverted_work(lives, &hit.about, time));
    }
}

/// The decisions of checkpoints and of the journey that stand, newest first.
pub(super) fn decisions_in_force(here: &Workplace<'_>, lives: &Lives<'_>, has_journey: bool) -> Result<Vec<Hit>> {
    let (mut hits, mut seen) = (standing(here, lives.board)?, HashSet::new());
    mark_reverted(&mut hits, lives);
    hits.retain(|hit| hit.source == HitSource::Decision && seen.insert(hit.text.clone()));
    let records = here.notices.tolerate(has_journey.then(|| here.journey.records()).transpose());
    let decisions = records.iter().flatten().filter(|it| it.kind == Kind::Decision && it.closed.is_none());
    hits.extend(decisions.map(Hit::of_record));
    hits.sort_by_key(|hit| hit.time);
    hits.reverse();
    Ok(hits)
}

/// The decisions and summaries at the heads of main and of the active branches.
fn standing(here: &Workplace<'_>, board: &Board) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for head in board.main_head().into_iter().chain(board.active_heads()) {
        for (list, source) in RECALLED_LISTS {
            hits.extend(
                here.store.list_of(&head.id, list)?.entries.into_iter().map(|it| Hit::of_entry(it, source, true)),
            );
        }
    }
    Ok(hits)
}
