//! Entities by the words in their names, titles and purposes.

use project_state_base::Result;
use project_state_base::canonical::Json;
use project_state_base::text::clipped;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{DecisionRecord, Kind, Modifier, Quoted, Status, Uri};
use crate::{Node, View};

/// What a match is worth in the name, the title, and the purpose or description.
const FIELD_WEIGHTS: [f64; 3] = [3.0, 2.0, 1.0];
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

/// In lower case, with `holdSeat` and `hold_seat` as two.
fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::with_capacity(text.len()), ' ');
    for letter in text.chars() {
        if letter.is_uppercase() && previous.is_lowercase() {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().map(|letter| if letter.is_alphanumeric() { letter } else { ' ' }));
        previous = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// The words of each field, in the order of [`FIELD_WEIGHTS`].
pub(super) fn entity_words(node: Node<'_>, quoted: &Quoted) -> [Vec<String>; 3] {
    [node.body(), &quoted.titles().join(" "), &quoted.explanations().join(" ")].map(words)
}

pub(super) fn record_words(record: &DecisionRecord) -> [Vec<String>; 3] {
    [record.uri.body(), &record.title, &record.decision].map(words)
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
    #[derive(Deserialize)]
    struct Described {
        detail: Json,
    }
    let (wanted, mut hits) = (words(text), Vec::new());
    let mut consider = |names: [&str; 3], fields: [Vec<String>; 3], found: &dyn Fn() -> Match| {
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
        let quoted = Quoted::of(&view.fields::<Described>(node.position)?.detail);
        let found = || Match {
            uri: node.uri(),
            title: node.title.map(String::from),
            kind: node.kind,
            status: node.status,
            modifier: node.modifier,
            purpose: quoted.purpose(node.kind).map(|purpose| clipped(&purpose, LONGEST_PURPOSE)),
        };
        let names = [node.body(), node.name, node.short_name()];
        consider(names, entity_words(node, &quoted), &found);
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
