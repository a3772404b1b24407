//! The work order: a claim, with all that is needed to start on it.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use project_state_base::text::{clipped, first_few};
use project_state_base::{Code, Result, Timestamp};
use project_state_projector::model::{DecisionRecord, Kind, Standing};
use project_state_projector::packages::{Packages, TouchedCode};
use project_state_projector::query::{Answer, FocusRequest, Query};
use project_state_projector::work::{WorkItem, paths_in_prose, paths_overlap};
use schemars::JsonSchema;
use serde::Serialize;

use super::worktrees::BusyFiles;
use super::{EarlierWork, Overlap, Session};
use crate::board::Board;
use crate::model::{Agent, Claim, ClaimedEntity, Evidence, ListEntry, ListName, Task};

const ATTEMPTS_LISTED: usize = 5;
/// Of a decision record, whose file has the rest.
const LONGEST_DECISION: usize = 500;

/// A new claim, with what is needed to start on it.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Claimed {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// Its task.
    pub task: Option<Task>,
    /// The reply of `query focus_pack`, if `claim next` chose an entity.
    pub focus_pack: Option<Answer>,
    /// Whether the agent held it already.
    pub resumed: bool,
    /// The agent's own last summary under it.
    pub last_summary: Option<String>,
    /// The standing decisions about the work, its parents and its files: the records, then the rest, oldest first.
    pub decisions: Vec<StandingDecision>,
    /// The newest five earlier attempts at it.
    pub attempts: Vec<AttemptView>,
    /// How many there are.
    pub attempts_total: usize,
    /// Up to five pieces of finished work with a note or a decision: what it needs and its parts, then its siblings.
    pub earlier_work: Vec<EarlierWork>,
    /// The live claims that name or have changed the same files.
    pub overlaps: Vec<Overlap>,
    /// The packages that hold its files, if it names any that are in one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<TouchedCode>,
    /// What the ledgers say of its entity. In JSON, the focus pack has that.
    #[serde(skip)]
    pub item: Option<WorkItem>,
}

/// A decision from a checkpoint or a decision record.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct StandingDecision {
    /// What was decided.
    pub text: String,
    /// By whom, if that is known.
    pub author: Option<Agent>,
    /// When, if that is known.
    pub created_at: Option<Timestamp>,
    /// The entities, tasks and paths that it is about.
    pub about: Vec<String>,
    /// A decision record's file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

impl From<ListEntry> for StandingDecision {
    fn from(ListEntry { text, author, created_at, about }: ListEntry) -> Self {
        Self { text, author, created_at: Some(created_at), about, path: None }
    }
}

impl From<DecisionRecord> for StandingDecision {
    fn from(record: DecisionRecord) -> Self {
        let decision = clipped(&Vec::from_iter(record.decision.split_whitespace()).join(" "), LONGEST_DECISION);
        let text = format!("{}: {decision}", record.title);
        Self { text, author: None, created_at: record.date, about: record.about, path: Some(record.path) }
    }
}

/// A claim, with what its holder last said.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ClaimView {
    /// The claim.
    #[serde(flatten)]
    pub claim: Claim,
    /// The summary of its holder's last checkpoint that gave one, or else the last message.
    pub last_summary: Option<String>,
}

/// An earlier claim on the same work.
#[derive(Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct AttemptView {
    /// The claim, as it ended.
    #[serde(flatten)]
    pub view: ClaimView,
    /// When.
    pub ended_at: Timestamp,
    /// What could be seen of its work then.
    #[serde(flatten)]
    pub evidence: Evidence,
}

impl Session<'_> {
    /// The claim stands whatever happens here, so a part that cannot be read is only a warning.
    /// Without a `pack_ceiling` there is no focus pack.
    pub(super) fn work_order(
        &self,
        claim: &Claim,
        board: &Board,
        pack_ceiling: Option<usize>,
        busy: &OnceCell<Vec<BusyFiles>>,
    ) -> Claimed {
        let entity = self.node_of(claim);
        let pack = entity.zip(pack_ceiling).map(|((view, node), ceiling)| {
            Query::FocusPack(FocusRequest { ceiling, ..FocusRequest::of(node.name) }).answer(view)
        });
        let mut names = claim.subjects();
        names.extend(claim.entity.iter().flat_map(ClaimedEntity::names).skip(1).map(ToString::to_string));
        let (attempts, attempts_total) = self.tolerate(self.attempts_at(&names).map(Some)).unwrap_or_default();
        names.extend(entity.iter().flat_map(|(_, node)| node.ancestors()).map(|parent| parent.name.to_owned()));
        let files = &claim.progress.files;

        let listed = self.tolerate(self.standing_decisions(board, claim).map(Some)).unwrap_or_default();
        let records = if entity.is_some() { self.decision_records() } else { Vec::new() };
        let records = records.into_iter().filter(|record| record.standing == Standing::Accepted);
        let all = records.map(StandingDecision::from).chain(listed.into_iter().map(Into::into));
        let is_about_it = |about: &String| names.contains(about) || files.iter().any(|file| paths_overlap(file, about));
        let (decisions, other_decisions): (Vec<_>, Vec<_>) = all.partition(|it| it.about.iter().any(is_about_it));
        let item = self.tolerate(entity.map(|(view, node)| WorkItem::of(view, node)).transpose());
        let earlier_work = self.earlier_work(claim, item.as_ref(), board, &other_decisions);

        let others =
            || self.busy_files(&Vec::from_iter(board.claims.live(self.store.now()).filter(|it| it.id != claim.id)));
        let busy = if files.is_empty() { &[][..] } else { busy.get_or_init(others) };
        let overlaps = Vec::from_iter(
            busy.iter().filter_map(|other| Overlap::of([claim, &other.claim], other.shared_with(files))),
        );
        if !overlaps.is_empty() {
            let agents = first_few(&Vec::from_iter(overlaps.iter().map(|overlap| &*overlap.agents[1])));
            self.warn(Code::FilesOverlap, format!("this work shares files with the work of {agents}"));
        }
        Claimed {
            claim: claim.clone(),
            task: board.task_of(claim).cloned(),
            focus_pack: self.tolerate(pack.transpose()),
            resumed: false,
            last_summary: self.tolerate(self.last_summary(claim)),
            decisions,
            attempts,
            attempts_total,
            earlier_work: self.tolerate(earlier_work.map(Some)).unwrap_or_default(),
            overlaps,
            code: self.tolerate(self.code_touched_by(claim)),
            item,
        }
    }

    /// The packages of the claim's files and of the paths in its task's prose; without any, of those in its parent task's.
    fn code_touched_by(&self, claim: &Claim) -> Result<Option<TouchedCode>> {
        let mut files = BTreeSet::from_iter(claim.progress.files.iter().cloned());
        if let Some((view, node)) = self.node_of(claim).filter(|(_, node)| node.kind == Kind::Task) {
            let exists = |name: &str| self.service.root.join(name).exists();
            files.extend(paths_in_prose(view, node, exists)?);
            if let Some(parent) = node.ancestors().first().filter(|parent| parent.is_work && files.is_empty()) {
                files.extend(paths_in_prose(view, *parent, exists)?);
            }
        }
        let files = Vec::from_iter(files);
        let view = if files.is_empty() { None } else { self.service.surroundings.projection()? };
        view.map_or(Ok(None), |view| Ok(Packages::of(view)?.touched_by(view, &files)))
    }

    pub(super) fn claim_view(&self, claim: Claim) -> Result<ClaimView> {
        Ok(ClaimView { last_summary: self.last_summary(&claim)?, claim })
    }

    fn last_summary(&self, claim: &Claim) -> Result<Option<String>> {
        Ok(match (&claim.progress.summary_checkpoint_id, &claim.progress.last_checkpoint_id) {
            (Some(id), _) => self.store.list_of(id, ListName::Summary)?.texts().pop(),
            (None, Some(id)) => Some(self.store.headline(id)?.message.to_string()),
            (None, None) => None,
        })
    }

    fn standing_decisions(&self, board: &Board, claim: &Claim) -> Result<Vec<ListEntry>> {
        let list = board.tip(&claim.branch_name).map(|tip| self.store.list_of(&tip.id, ListName::Decisions));
        Ok(list.transpose()?.unwrap_or_default().entries)
    }

    fn attempts_at(&self, names: &[String]) -> Result<(Vec<AttemptView>, usize)> {
        let attempts = self.store.attempts(names)?;
        let total = attempts.len();
        let views = attempts.into_iter().take(ATTEMPTS_LISTED).map(|attempt| {
            Ok(AttemptView {
                view: self.claim_view(attempt.claim)?,
                ended_at: attempt.ended_at,
                evidence: attempt.evidence,
            })
        });
        Ok((views.collect::<Result<_>>()?, total))
    }
}
