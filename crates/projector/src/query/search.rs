//! Entities by the words in all that the plan says of them.

use project_state_base::Result;
use project_state_base::text::clipped;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{DecisionRecord, Description, Kind, Modifier, Quoted, Status, Uri};
use crate::{Node, View};

/// What a match is worth in the name, the title, the purpose or description, and anywhere else.
const FIELD_WEIGHTS: [f64; FIELDS] = [3.0, 2.0, 1.0, 0.5];
pub(super) const FIELDS: usize = 4;
/// A word this long matches the longer words that it starts: `book`, `booking`.
const SHORTEST_STEM: usize = 3;
const LONGEST_PURPOSE: usize = 240;

/// The entities that match some words.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Search {
    /// The words that were asked for.
    pub text: String,
    /// The best first.
    pub matches: Vec<Match>,
    /// How many there are without `--limit`.
    pub total: usize,
}

/// One entity that matches.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Match {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What it is.
    pub kind: Kind,
    /// How far along it is.
    pub status: Status,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// The start of what it is for.
    pub purpose: Option<String>,
}

/// In lower case. `hold_seat` is two words, and `holdSeat` is those two and itself.
fn words(text: &str) -> Vec<String> {
    let lower = |word: &str| word.chars().flat_map(char::to_lowercase).collect::<String>();
    let mut words = Vec::new();
    for whole in text.split(|letter: char| !letter.is_alphanumeric()).filter(|whole| !whole.is_empty()) {
        let (mut start, mut previous) = (0, ' ');
        for (at, letter) in whole.char_indices() {
            if letter.is_uppercase() && previous.is_lowercase() {
                words.push(lower(&whole[start..at]));
                start = at;
            }
            previous = letter;
        }
        words.extend((start > 0).then(|| lower(&whole[start..])));
        words.push(lower(whole));
    }
    words
}

/// The words of each field, in the order of [`FIELD_WEIGHTS`].
pub(super) fn entity_words(node: Node<'_>, quoted: &Quoted, description: &Description) -> [Vec<String>; FIELDS] {
    let Description { passages, labels, files, .. } = description;
    let explanation = quoted.explanations().join(" ");
    let passages = passages.iter().map(|(_, text)| text).filter(|text| **text != explanation);
    let rest = Vec::from_iter(passages.chain(labels).chain(files).map(String::as_str).chain(node.assignee));
    [node.body(), &quoted.titles().join(" "), &explanation, &rest.join(" ")].map(words)
}

pub(super) fn record_words(record: &DecisionRecord) -> [Vec<String>; FIELDS] {
    [record.uri.body(), &record.title, &record.decision, &record.text].map(words)
}

// The report's `search.js` matches and ranks by the same rules, and a test compares the two.
fn likeness(wanted: &str, word: &str) -> f64 {
    let is_stem = |stem: &str, whole: &str| stem.len() >= SHORTEST_STEM && whole.starts_with(stem);
    match () {
        _ if wanted == word => 1.0,
        _ if is_stem(wanted, word) || is_stem(word, wanted) && wanted.len() <= word.len() + 3 => 0.7,
        // Some scripts put no space between words.
        _ if wanted.len() > SHORTEST_STEM && word.contains(wanted) => 0.4,
        _ => 0.0,
    }
}

pub(super) fn search(view: &View, text: &str, limit: usize) -> Result<Search> {
    let (wanted, mut hits) = (words(text), Vec::new());
    let mut consider = |names: [&str; 3], fields: [Vec<String>; FIELDS], found: &dyn Fn() -> Match| {
        let best = |wanted: &String| {
            let weighed = fields
                .iter()
                .zip(FIELD_WEIGHTS)
                .flat_map(|(words, weight)| words.iter().map(move |it| weight * likeness(wanted, it)));
            weighed.fold(0.0, f64::max)
        };
        let scores: Vec<f64> = wanted.iter().map(best).collect();
        if scores.iter().any(|score| *score > 0.0) {
            hits.push((found(), scores, names.iter().any(|name| name.eq_ignore_ascii_case(text.trim()))));
        }
    };
    for node in view.nodes() {
        let entity = view.entity(node)?;
        let quoted = Quoted::of(&entity.detail);
        let found = || Match {
            uri: node.uri(),
            title: node.title.map(String::from),
            kind: node.kind,
            status: node.status,
            modifier: node.modifier,
            purpose: quoted.purpose(node.kind).map(|purpose| clipped(&purpose, LONGEST_PURPOSE)),
        };
        let names = [node.body(), node.name, node.short_name()];
        consider(names, entity_words(node, &quoted, &Description::of(&entity)), &found);
    }
    for record in view.decisions()? {
        let ((status, modifier), title) = (record.standing.as_status(), Some(record.title.clone()));
        let found = || {
            let (title, purpose) = (title.clone(), title.clone());
            Match { uri: record.uri.clone(), title, kind: Kind::Decision, status, modifier, purpose }
        };
        consider([record.uri.body(), record.uri.as_str(), &record.title], record_words(&record), &found);
    }
    // A rare word tells more than a common one, and every word that matches more than any weight.
    let rarity = |word: usize| {
        (1.0 + view.entity_count() as f64 / hits.iter().filter(|it| it.1[word] > 0.0).count().max(1) as f64).ln()
    };
    let rarities: Vec<f64> = (0..wanted.len()).map(rarity).collect();
    let rank = |(found, scores, is_named): (Match, Vec<f64>, bool)| {
        let matched = scores.iter().zip(&rarities).filter(|(score, _)| **score > 0.0);
        let score: f64 = matched.map(|(score, rarity)| (FIELD_WEIGHTS[0] + score) * rarity).sum();
        ((!is_named, std::cmp::Reverse((score * 1e6) as u64), found.uri.body().len()), found)
    };
    let mut ranked: Vec<_> = hits.into_iter().map(rank).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    Ok(Search {
        text: text.into(),
        total: ranked.len(),
        matches: ranked.into_iter().take(limit).map(|(_, it)| it).collect(),
    })
}
