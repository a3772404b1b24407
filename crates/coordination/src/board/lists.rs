//! What a checkpoint does to each of its parent's lists.

use std::collections::{HashMap, HashSet};

use project_state_base::text::{clipped, first_few};
use project_state_base::{Code, Digest, Error, Result};

use super::invalid;
use crate::draft::{CheckpointDraft, trimmed};
use crate::matching;
use crate::model::{Headline, List, ListChange, ListEntry, ListName};

/// A list is written out again once it has this many more changes than twice its length, so that
/// reading it stays in proportion to its length.
const SPARE_CHANGES: usize = 16;

/// The texts that `list` is to have: those given or else carried over, with the edits made.
pub(super) fn wanted_texts(name: ListName, list: &List, draft: &CheckpointDraft) -> Result<Vec<String>> {
    let mut texts = draft.replacement(name).unwrap_or_else(|| list.texts());
    let (field, to_add, to_drop) = draft.edits(name);
    if to_add.is_empty() && to_drop.is_empty() {
        return Ok(texts);
    }
    let mut known: HashSet<String> = texts.iter().map(|text| matching::key(text)).collect();
    if let Some(unknown) = to_drop.iter().find(|text| !known.contains(&matching::key(text))) {
        let cause = format!("`{}` is not in the list", clipped(unknown, 200));
        return Err(invalid(&format!("drop_{field}"), &cause, "copy the text from `project-state state`"));
    }
    for text in to_drop {
        known.remove(&matching::key(text));
    }
    texts.retain(|text| known.contains(&matching::key(text)));
    texts.extend(trimmed(to_add).into_iter().filter(|text| known.insert(matching::key(text))));
    Ok(texts)
}

/// Refuses a replacement that would lose what others have added, which its author may never have seen. One name can
/// serve many agents in turn, so what it has recorded `about` other work counts as another's.
pub(super) fn require_others_kept(
    name: ListName,
    list: &List,
    inherited: &[ListEntry],
    wanted: &[String],
    draft: &CheckpointDraft,
    about: &[String],
) -> Result<()> {
    let (field, _, to_drop) = draft.edits(name);
    if field.is_empty() || draft.replacement(name).is_none() {
        return Ok(());
    }
    let accounted_for = wanted.iter().chain(to_drop).chain(inherited.iter().map(|entry| &entry.text));
    let accounted_for: HashSet<String> = accounted_for.map(|text| matching::key(text)).collect();
    let is_of_this_work = |entry: &ListEntry| entry.about.is_empty() || entry.about.iter().any(|it| about.contains(it));
    let others = list.entries.iter().filter(|entry| entry.author != draft.author_agent || !is_of_this_work(entry));
    let lost = others.filter(|entry| !accounted_for.contains(&matching::key(&entry.text)));
    let lost = Vec::from_iter(
        lost.map(|it| format!("`{}` ({})", clipped(&it.text, 200), it.author.as_deref().unwrap_or("author unknown"))),
    );
    if lost.is_empty() {
        return Ok(());
    }
    let flag = field.trim_end_matches('s').replace('_', "-");
    let next_step = format!(
        "use --add-{flag} and --drop-{flag}; to replace the list, name the checkpoint that you have read with --parent"
    );
    let message = format!("replacing `{field}` would drop what others have added: {}", first_few(&lost));
    Err(Error::new(Code::DecisionsDropped, message, next_step))
}

/// The change that turns `list` into `wanted`; none if it is stored like that already.
pub(super) fn change(
    name: ListName,
    list: &List,
    wanted: &[String],
    by: &Headline,
    about: &[String],
) -> Option<ListChange> {
    let old_texts = || list.entries.iter().map(|entry| &entry.text);
    if old_texts().eq(wanted) && (list.stored.is_some() || wanted.is_empty()) {
        return None;
    }
    let old: HashMap<&String, &ListEntry> = list.entries.iter().map(|entry| (&entry.text, entry)).collect();
    let stays: HashSet<&String> = wanted.iter().collect();
    let added: Vec<String> = wanted.iter().filter(|text| !old.contains_key(text)).cloned().collect();
    let mut dropped: Vec<String> = old_texts().filter(|text| !stays.contains(text)).cloned().collect();

    // Only one branch appends to a list, which keeps its changes in one line.
    let continued = list.stored.as_ref().filter(|stored| {
        stored.branch == by.branch_name
            && stored.changes < 2 * wanted.len() + SPARE_CHANGES
            && added.len() < wanted.len()
            && old_texts().filter(|text| stays.contains(text)).chain(&added).eq(wanted)
    });
    let mut kept = Vec::new();
    if continued.is_none() {
        kept.extend(wanted.iter().enumerate().filter_map(|(place, text)| Some((place, (*old.get(text)?).clone()))));
        dropped.retain(|_| name == ListName::Decisions);
    }
    let new_id = || Digest::of(format!("{} {name:?}", by.commit_hash)).to_string()[..16].to_owned();
    Some(ListChange {
        id: continued.map_or_else(new_id, |stored| stored.version.0.clone()),
        list: name,
        number: by.number,
        branch_name: by.branch_name.clone(),
        author: by.author_agent.clone(),
        created_at: by.created_at,
        kept,
        added,
        about: about.to_vec(),
        dropped,
    })
}

#[cfg(test)]
mod tests {
    use project_state_base::Timestamp;

    use super::*;
    use crate::model::Id;

    fn headline(number: u64, branch: &str) -> Headline {
        let commit_hash = Digest::of(number.to_string());
        Headline {
            id: Id::from_hash(commit_hash),
            commit_hash,
            parent_commit_id: None,
            branch_name: branch.parse().unwrap(),
            number,
            number_on_branch: number,
            created_at: Timestamp::EPOCH,
            author_agent: format!("agent-{number}").parse().ok(),
            message: "m".parse().unwrap(),
        }
    }

    #[test]
    fn the_changes_with_one_id_give_the_wanted_list_with_each_texts_first_author() {
        let mut continuations = 0;
        for seed in 0..100 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let (mut list, mut journal, mut authors) = (List::default(), Vec::new(), HashMap::new());
            for number in 1..40 {
                let mut wanted = list.texts();
                wanted.retain(|_| rng.u8(..8) > 0);
                wanted.extend((0..rng.u8(..3)).map(|_| rng.u8(..30).to_string()));
                if rng.u8(..8) == 0 {
                    rng.shuffle(&mut wanted);
                }
                let by = headline(number, if number < 20 { "main" } else { "fork" });
                authors.retain(|text, _| wanted.contains(text));
                wanted.iter().for_each(|text| _ = authors.entry(text.clone()).or_insert(by.author_agent.clone()));
                journal.extend(change(ListName::Decisions, &list, &wanted, &by, &[]));

                list = List::default();
                journal
                    .iter()
                    .filter(|it| Some(&it.id) == journal.last().map(|last| &last.id))
                    .for_each(|it| list.evolve(it));
                assert_eq!(list.texts(), wanted, "seed {seed}");
                assert!(list.entries.iter().all(|entry| entry.author == authors[&entry.text]), "seed {seed}");
                continuations += usize::from(list.stored.as_ref().is_some_and(|stored| stored.changes > 1));
            }
        }
        assert!(continuations > 500, "{continuations}");
    }
}
