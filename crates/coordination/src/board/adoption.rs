//! Appending another store's whole history to this one's.

use std::collections::{BTreeMap, HashSet};

use project_state_base::{Digest, Error, Result, Timestamp};
use project_state_storage::journal::Aggregate;

use super::{Board, Ending, NewCheckpoint};
use crate::draft::CheckpointDraft;
use crate::matching;
use crate::model::{Attempt, Claim, Content, Event, Headline, List, ListName, Subject, TaskId, Wait};

#[derive(Debug)]
pub(crate) struct Adoption {
    /// The hash of the other store's first record.
    pub(crate) id: String,
    pub(crate) events: Vec<Event>,
    /// For each branch with checkpoints in both: a hash for the checkpoint that joins them, their head, and ours.
    pub(crate) heads: Vec<(Digest, [Content; 2])>,
    pub(crate) now: Timestamp,
    pub(crate) root: String,
}

/// Gives the other store's tasks and checkpoints ids and numbers that are free here.
struct Renumbering<'a> {
    own: &'a Board,
    tasks: BTreeMap<TaskId, TaskId>,
}

impl Board {
    pub(super) fn adopt(&self, adoption: &Adoption) -> Result<Vec<Event>> {
        let renumbering = Renumbering::of(self, &adoption.events);
        let mut events = Vec::from_iter(adoption.events.iter().cloned().filter_map(|it| renumbering.event(it)));
        let mut joined = self.clone();
        events.iter().for_each(|event| joined.evolve(event));

        let mut append = |joined: &mut Self, more: Vec<Event>| {
            more.iter().for_each(|event| joined.evolve(event));
            events.extend(more);
        };
        while let Some(ending) = joined.losing_claim(adoption.now) {
            let ended = joined.end_claim(&ending)?;
            append(&mut joined, ended);
        }
        for (hash, [theirs, own]) in &adoption.heads {
            let message = "Join an adopted store".parse().map_err(Error::internal)?;
            let checkpoint = joined.checkpoint(&NewCheckpoint {
                hash: *hash,
                now: adoption.now,
                branch: own.checkpoint.headline.branch_name.clone(),
                draft: CheckpointDraft { message: Some(message), ..CheckpointDraft::default() },
                about: Vec::new(),
                root: adoption.root.clone(),
                context: own.checkpoint.context_blob.clone(),
                parent: Some(renumbering.union(theirs, own)),
                base: None,
                expected_parent: None,
                new_statuses: None,
            })?;
            append(&mut joined, checkpoint);
        }
        let (id, renamed_tasks) = (adoption.id.clone(), renumbering.tasks);
        events.push(Event::StoreAdopted { id, events: adoption.events.len(), renamed_tasks });
        Ok(events)
    }

    /// Of two claims on the same entity, the one that has expired, or else the later.
    fn losing_claim(&self, now: Timestamp) -> Option<Ending> {
        let open = &self.claims.open;
        let rivals_of = |claim: &Claim| {
            let entity = claim.entity.as_ref()?;
            Some(Vec::from_iter(open.iter().filter(|other| other.overlaps(entity, claim.title.as_deref()))))
        };
        let mut rivals = open.iter().filter_map(rivals_of).find(|rivals| rivals.len() > 1)?;
        rivals.sort_by_key(|claim| (!claim.is_live(now), claim.claimed_at));
        let (winner, loser) = (rivals.first()?, rivals.last()?);
        Some(Ending::takeover(loser, &winner.agent, now, Default::default()))
    }
}

impl<'a> Renumbering<'a> {
    fn of(own: &'a Board, events: &[Event]) -> Self {
        let ids =
            events.iter().filter_map(|it| if let Event::TaskSaved { task, .. } = it { Some(&task.id) } else { None });
        let reserved: HashSet<TaskId> = ids.clone().cloned().collect();
        let (mut tasks, mut last_number) = (BTreeMap::new(), 0);
        for id in ids.filter(|id| own.tasks.get(id).is_ok()) {
            tasks.entry(id.clone()).or_insert_with(|| own.tasks.free_id(&mut last_number, &reserved));
        }
        Self { own, tasks }
    }

    /// None for an event that has nothing to add here.
    fn event(&self, mut event: Event) -> Option<Event> {
        let earlier = self.own.checkpoint_count;
        match &mut event {
            Event::BranchForked { name, .. } if self.own.branches.contains_key(name) => return None,
            Event::BranchForked { base, .. } => base.iter_mut().for_each(|base| self.headline(base)),
            Event::CheckpointCreated(checkpoint) => self.headline(&mut checkpoint.headline),
            Event::CheckpointSaved(checkpoint) => {
                self.headline(&mut checkpoint.headline);
                checkpoint.lists.values_mut().for_each(|version| version.1 = version.1.saturating_add(earlier));
            }
            Event::ListChanged(change) => {
                change.number = change.number.saturating_add(earlier);
                self.names(&mut change.about);
                change.kept.iter_mut().for_each(|(_, entry)| self.names(&mut entry.about));
            }
            Event::TaskSaved { task, .. } => {
                self.task(&mut task.id);
                self.names(&mut task.blocked_by);
                self.names(task.discovered_from.as_mut_slice());
            }
            Event::ClaimMade(claim) => self.claim(claim),
            Event::ClaimUpdated { update, .. } => self.names(&mut update.about),
            Event::TaskReleased { id, release } => {
                self.subjects(&mut release.subjects);
                self.names(&mut release.about);
                *id = Attempt::key(release.subjects.first()?.name());
            }
            Event::FinishesArchived { subjects, .. } => self.subjects(subjects),
            Event::AttemptRecorded { id, attempt, .. } => {
                self.claim(&mut attempt.claim);
                if let Some(Wait::Task(subject)) = &mut attempt.waits_for {
                    self.subjects(std::slice::from_mut(subject));
                }
                *id = Attempt::key_of(&attempt.claim);
            }
            _ => {}
        }
        Some(event)
    }

    /// Each of their branches goes on from the head of ours with the same name.
    fn headline(&self, headline: &mut Headline) {
        headline.number = headline.number.saturating_add(self.own.checkpoint_count);
        let Some(branch) = self.own.branches.get(&headline.branch_name) else { return };
        if headline.number_on_branch == 1 {
            headline.parent_commit_id = self.own.tip(&headline.branch_name).map(|tip| tip.id.clone());
        }
        let earlier = branch.head.as_ref().map_or(0, |head| head.number_on_branch);
        headline.number_on_branch = headline.number_on_branch.saturating_add(earlier);
    }

    fn claim(&self, claim: &mut Claim) {
        claim.task_id.iter_mut().for_each(|id| self.task(id));
    }

    fn subjects(&self, subjects: &mut [Subject]) {
        for subject in subjects {
            if let Subject::Task { task_id } = subject {
                self.task(task_id);
            }
        }
    }

    fn task(&self, id: &mut TaskId) {
        if let Some(new) = self.tasks.get(id) {
            id.clone_from(new);
        }
    }

    fn names(&self, names: &mut [String]) {
        for name in names {
            if let Some(new) = name.parse().ok().and_then(|id| self.tasks.get(&id)) {
                *name = new.to_string();
            }
        }
    }

    /// All that stands in either. Of two objectives or summaries, the newer stays.
    fn union(&self, theirs: &Content, own: &Content) -> Content {
        let mut checkpoint = own.checkpoint.clone();
        checkpoint.artifacts.extend(theirs.checkpoint.artifacts.iter().cloned());
        let list = |name| {
            let mut entries = theirs.entries(name).to_vec();
            entries.iter_mut().for_each(|entry| self.names(&mut entry.about));
            entries.extend_from_slice(own.entries(name));
            let mut seen = HashSet::new();
            entries.retain(|entry| seen.insert(matching::key(&entry.text)));
            if matches!(name, ListName::Objective | ListName::Summary) {
                entries = Vec::from_iter(entries.into_iter().max_by_key(|entry| entry.created_at));
            }
            (name, List { entries, stored: None })
        };
        Content { checkpoint, lists: ListName::ALL.map(list).into() }
    }
}
