//! From what a caller typed to one entity.

use std::collections::BTreeMap;

use project_state_events::{Code, Error};
use schemars::JsonSchema;
use serde::Serialize;

use crate::graph::Index;
use crate::model::{Entity, Uri};

const SUGGESTIONS: usize = 3;
const LEAST_SIMILARITY: f64 = 0.4;
/// Comparing names costs the product of their lengths.
const LONGEST_COMPARED: usize = 256;

/// The URI or name matches no single entity.
#[derive(Debug, Serialize, JsonSchema)]
pub struct NotFound {
    /// What was asked for.
    pub uri: String,
    /// Always false.
    #[schemars(extend("const" = false))]
    pub found: bool,
    /// Up to three URIs that may have been meant.
    pub suggestions: Vec<Uri>,
    #[serde(skip)]
    matches: usize,
}

impl NotFound {
    /// The same, as an error for standard error.
    pub fn to_error(&self) -> Error {
        let message = match self.matches {
            0 => format!("no entity is called `{}`", self.uri),
            several => format!("`{}` is the name of {several} entities", self.uri),
        };
        let suggestions: Vec<&str> = self.suggestions.iter().map(Uri::as_str).collect();
        let next_step = match suggestions.as_slice() {
            [] => "list the entities with `project-state query by_status --status PLANNED`, or another status".into(),
            some => format!("give a full URI, such as {}", some.join(" or ")),
        };
        Error::new(Code::UriNotFound, message, next_step)
    }
}

pub(crate) fn find(index: &Index<'_>, renames: &BTreeMap<Uri, Uri>, name: &str) -> Result<usize, NotFound> {
    if let Some(position) = index.position(renames.get(name).map_or(name, Uri::as_str)) {
        return Ok(position);
    }
    let named = |name_of: fn(&Entity) -> &str| -> Vec<usize> {
        index.iter().filter(|(_, entity)| name_of(entity) == name).map(|(position, _)| position).collect()
    };
    let mut matches = named(|entity| entity.uri.body());
    if matches.is_empty() {
        matches = named(short_name);
    }
    if matches.is_empty() {
        let renamed = renames.iter().filter(|(former, _)| former.body() == name);
        matches = renamed.filter_map(|(_, current)| index.position(current.as_str())).collect();
    }
    if let [only] = matches[..] {
        return Ok(only);
    }
    let count = matches.len();
    let candidates = if matches.is_empty() { similar(index, name) } else { matches };
    let suggestions = index.uris(candidates.into_iter().take(SUGGESTIONS));
    Err(NotFound { uri: name.into(), found: false, suggestions, matches: count })
}

/// A capability's name without its component's.
pub(super) fn short_name(entity: &Entity) -> &str {
    let body = entity.uri.body();
    entity.parent.as_ref().and_then(|parent| body.strip_prefix(parent.body())?.strip_prefix('.')).unwrap_or(body)
}

/// The entities with a name like `name`, the most alike first.
fn similar(index: &Index<'_>, name: &str) -> Vec<usize> {
    let comparable = |text: &str| text.chars().take(LONGEST_COMPARED).collect::<String>().to_lowercase();
    let wanted = comparable(name.split_once("://").map_or(name, |(_, body)| body));
    let similarity = |candidate: &str| {
        let candidate = comparable(candidate);
        let bonus = if !wanted.is_empty() && candidate.contains(&wanted) { LEAST_SIMILARITY } else { 0.0 };
        strsim::normalized_levenshtein(&wanted, &candidate) + bonus
    };
    let scored =
        index.iter().map(|(at, entity)| (similarity(entity.uri.body()).max(similarity(short_name(entity))), at));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score >= LEAST_SIMILARITY).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, position)| position).collect()
}
