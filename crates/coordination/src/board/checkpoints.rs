//! Adding a checkpoint to a branch.

use std::collections::{BTreeMap, HashSet};

use project_state_base::{Code, Digest, Error, Result, Timestamp};

use super::{Board, invalid, lists};
use crate::draft::CheckpointDraft;
use crate::model::{
    BranchName, Claim, Content, Context, Disposition, Event, Headline, Id, List, ListName, ListVersion, SavedCheckpoint,
};

#[derive(Debug)]
pub(crate) struct NewCheckpoint {
    pub(crate) hash: Digest,
    pub(crate) now: Timestamp,
    pub(crate) branch: BranchName,
    pub(crate) draft: CheckpointDraft,
    /// The draft's `entities`, by their URIs where they have any.
    pub(crate) about: Vec<String>,
    pub(crate) root: String,
    pub(crate) context: Context,
    /// The content of the checkpoint that [`Board::tip`] names.
    pub(crate) parent: Option<Content>,
    /// That of [`Board::base_of`]. What it has stays on its own branch, whatever this one drops.
    pub(crate) base: Option<Content>,
    pub(crate) expected_parent: Option<Id>,
    /// The event that stores `context.statuses_id`, if the journal does not have that set yet.
    pub(crate) new_statuses: Option<Event>,
}

impl Board {
    pub(super) fn checkpoint(&self, new: &NewCheckpoint) -> Result<Vec<Event>> {
        let NewCheckpoint { branch: name, draft, .. } = new;
        let headline = self.headline(new)?;
        let mut events = Vec::from_iter(match self.branches.get(name) {
            None if !name.is_main() => Some(Event::BranchForked { name: name.clone(), base: self.tip(name).cloned() }),
            // Otherwise the new checkpoint would be hidden from everyone's brief.
            Some(branch) if branch.disposition != Disposition::Active => {
                Some(Event::BranchMarked { name: name.clone(), disposition: Disposition::Active })
            }
            _ => None,
        });
        events.extend(self.tasks.merge(&draft.tasks, name)?);
        events.extend(new.new_statuses.clone());
        events.extend(new.unstored_artifacts());

        let claims: Vec<&Claim> =
            self.claims.live(new.now).filter(|it| Some(&it.agent) == draft.author_agent.as_ref()).collect();
        let about =
            if new.about.is_empty() { claims.iter().flat_map(|it| it.subjects()).collect() } else { new.about.clone() };
        let mut versions = BTreeMap::new();
        for list_name in ListName::ALL {
            let empty = List::default();
            let list = new.parent.as_ref().and_then(|parent| parent.lists.get(&list_name)).unwrap_or(&empty);
            let wanted = lists::wanted_texts(list_name, list, draft)?;
            if new.expected_parent.is_none() {
                let inherited = new.base.as_ref().map(|base| base.entries(list_name)).unwrap_or_default();
                lists::require_others_kept(list_name, list, inherited, &wanted, draft, &about)?;
            }
            let change = lists::change(list_name, list, &wanted, &headline, &about);
            let version = change.as_ref().map(|change| ListVersion(change.id.clone(), change.number));
            versions.extend(version.or(list.stored.clone().map(|it| it.version)).map(|version| (list_name, version)));
            events.extend(change.map(|change| Event::ListChanged(change.into())));
        }
        events.push(Event::CheckpointSaved(Box::new(SavedCheckpoint {
            headline,
            project_root: draft.project_root.clone().unwrap_or_else(|| new.root.clone()),
            context_blob: new.context.clone(),
            lists: versions,
            claims: claims.iter().map(|claim| claim.id.clone()).collect(),
            has_own_summary: draft.summary.as_ref().is_some_and(|summary| !summary.is_empty()),
        })));
        Ok(events)
    }

    fn headline(&self, new: &NewCheckpoint) -> Result<Headline> {
        let name = &new.branch;
        let message =
            new.draft.message.clone().ok_or_else(|| invalid("message", "it is required", "add a one-line message"))?;
        let tip = self.tip(name);
        if let Some(expected) =
            new.expected_parent.as_ref().filter(|expected| tip.is_none_or(|tip| tip.id != **expected))
        {
            let actual = tip.map_or("nothing", |tip| tip.id.short());
            let message = format!("the newest checkpoint of the line `{name}` is {actual}, not {}", expected.short());
            let next_step =
                format!("see what changed with `project-state state --since {}`, then write again", expected.short());
            return Err(Error::new(Code::ParentMismatch, message, next_step));
        }
        let own_head = self.branches.get(name).and_then(|branch| branch.head.as_ref());
        Ok(Headline {
            id: Id::from_hash(new.hash),
            commit_hash: new.hash,
            parent_commit_id: tip.map(|tip| tip.id.clone()),
            branch_name: name.clone(),
            number: self.checkpoint_count.saturating_add(1),
            number_on_branch: own_head.map_or(1, |head| head.number_on_branch.saturating_add(1)),
            created_at: new.now.to_the_second(),
            author_agent: new.draft.author_agent.clone(),
            message,
        })
    }
}

impl NewCheckpoint {
    /// An event for each of its artifacts that is not stored on its own yet.
    fn unstored_artifacts(&self) -> Vec<Event> {
        let parents = self.parent.as_ref().and_then(|parent| parent.lists.get(&ListName::Artifacts));
        let mut stored = HashSet::<String>::from_iter(
            parents.filter(|list| list.stored.is_some()).into_iter().flat_map(List::texts),
        );
        let inherited = self.parent.as_ref().filter(|_| stored.is_empty()).map(|parent| &parent.checkpoint.artifacts);
        let artifacts = self.draft.artifacts.as_ref().or(inherited).into_iter().flatten().map(|it| (it.id(), it));
        let unstored = artifacts.filter(|(id, _)| stored.insert(id.clone()));
        unstored.map(|(id, artifact)| Event::ArtifactSaved { id, artifact: artifact.clone() }).collect()
    }
}
