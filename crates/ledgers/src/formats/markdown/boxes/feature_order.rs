//! Features and changes that name each other as what they need.

use std::collections::{HashMap, HashSet};

use crate::declarations::{Declarations, Declared, Reference, Relation};
use crate::formats::markdown::page::Page;
use crate::formats::vocabulary::{self, CHOICES, DEPENDENCY_LABELS, NEGATIONS, RELEASES};
use crate::model::{Meaning, Remark, Status};

const MOST_NAMES: usize = 32;
const MOST_SENTENCES: usize = 32;

/// A word that may be another feature's name or number, and the line that has it.
pub(super) type Named = (String, Remark);

/// What the first `length` lines of `page` name as needed: in sentences that open with a label, and in a section of
/// dependencies.
pub(super) fn named_in(page: &Page, length: usize) -> Vec<Named> {
    let section = page.section_until(&["dependencies", "depends on", "prerequisites"], |_, _| true).unwrap_or_default();
    let mut named = Vec::new();
    for (line, text) in page.prose(0..length) {
        for (at, sentence) in text.split(". ").take(MOST_SENTENCES).enumerate() {
            let sentence = sentence.trim_start_matches(|c: char| !c.is_alphanumeric());
            let is_labelled =
                vocabulary::each(DEPENDENCY_LABELS).any(|label| vocabulary::after(label, sentence).is_some());
            if is_labelled || at == 0 && section.contains(&line) {
                let remark = || Remark::new(Meaning::Order, text, page.origin(line));
                named.extend(names(sentence).into_iter().map(|name| (name, remark())));
            }
        }
        if named.len() >= MOST_NAMES {
            break;
        }
    }
    named
}

/// The words with a hyphen or in backticks, and the numbers after "feature", up to a word that takes the need back.
fn names(sentence: &str) -> Vec<String> {
    let words = sentence.split(|c: char| !c.is_alphanumeric() && !"-_`".contains(c)).filter(|word| !word.is_empty());
    let (mut names, mut previous) = (Vec::new(), "");
    for word in words.take_while(|word| {
        ![RELEASES, CHOICES, NEGATIONS, "blocks"].into_iter().any(|known| vocabulary::has(known, word))
    }) {
        let is_number = word.parse::<u32>().is_ok()
            && (word.len() == 3 && word.starts_with('0') || vocabulary::has("feature|spec|epic", previous));
        if is_number || word.contains(['-', '`']) {
            names.push(word.trim_matches(['`', '_']).to_owned());
        }
        previous = word;
    }
    names.dedup();
    names.truncate(MOST_NAMES);
    names
}

/// Has `feature` refer to each name, for [`link_features`] to make sense of.
pub(super) fn refer(feature: &mut Declared, named: impl IntoIterator<Item = Named>) {
    for (name, remark) in named {
        feature.references.push(Reference::new(Relation::Needs, name, remark.origin()));
        feature.entity.remarks.push(remark);
    }
}

/// Keeps the names that are open features of the same ledger. Any other word is prose, or work that has been archived.
pub(in crate::formats::markdown) fn link_features(declarations: &mut Declarations) {
    let entities = &mut declarations.entities;
    let is_feature =
        |declared: &Declared| declared.references.iter().all(|reference| reference.relation != Relation::ChildOf);
    let features: Vec<usize> = (0..entities.len()).filter(|position| is_feature(&entities[*position])).collect();
    let mut by_name: HashMap<String, Option<usize>> = HashMap::new();
    for &feature in &features {
        let name = entities[feature].entity.uri.as_str().rsplit('/').next().unwrap_or_default();
        let number = name.split('-').next().filter(|number| *number != name && number.parse::<u32>().is_ok());
        for name in [name].into_iter().chain(number) {
            by_name.entry(name.into()).and_modify(|only| *only = None).or_insert(Some(feature));
        }
    }
    let mut needs: HashMap<usize, Vec<usize>> = HashMap::new();
    for &feature in &features {
        let named = std::mem::take(&mut entities[feature].references);
        let mut remarks = std::mem::take(&mut entities[feature].entity.remarks);
        let mut kept = Vec::new();
        for reference in named {
            let Some(&Some(need)) = by_name.get(&reference.target) else { continue };
            let is_open = entities[need].progress.as_ref().is_none_or(|progress| progress.status != Status::Verified);
            if is_open
                && !leads_to(&needs, need, feature)
                && !needs.get(&feature).is_some_and(|own| own.contains(&need))
            {
                needs.entry(feature).or_default().push(need);
                kept.push(Reference { target: entities[need].entity.uri.to_string(), ..reference });
            }
        }
        remarks.retain(|remark| {
            remark.meaning != Meaning::Order || kept.iter().any(|reference| reference.origin == remark.origin())
        });
        remarks.dedup();
        (entities[feature].references, entities[feature].entity.remarks) = (kept, remarks);
    }
}

/// Two features that name each other must not both wait.
fn leads_to(needs: &HashMap<usize, Vec<usize>>, from: usize, to: usize) -> bool {
    let (mut seen, mut pending) = (HashSet::from([from]), vec![from]);
    while let Some(feature) = pending.pop() {
        pending.extend(needs.get(&feature).into_iter().flatten().filter(|need| seen.insert(**need)));
    }
    seen.contains(&to)
}
