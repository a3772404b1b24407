//! From what a caller typed to one entity.

use project_state_base::{Code, Error};
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Kind, Uri};
use crate::{Node, View};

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
    pub(crate) fn to_error(&self) -> Error {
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

impl View {
    /// The entity that a user means by a URI or a bare name.
    pub fn find(&self, name: &str) -> Result<Node<'_>, Error> {
        find(self, name).map_err(|not_found| not_found.to_error())
    }
}

/// Every entity that `name` can mean.
pub(crate) fn matches<'a>(view: &'a View, name: &str) -> Vec<Node<'a>> {
    if let Some(node) = view.node(name) {
        return vec![node];
    }
    let mut matches: Vec<Node<'a>> = view.nodes().filter(|node| node.body() == name).collect();
    if matches.is_empty() {
        matches.extend(view.nodes().filter(|node| node.kind != Kind::Package && node.short_name() == name));
    }
    if matches.is_empty() {
        let renamed = view.renames().iter().filter(|(former, _)| former.body() == name);
        matches.extend(renamed.filter_map(|(_, current)| view.node(current.as_str())));
    }
    if matches.is_empty() {
        // Backlog.md prints its ids in upper case, and a box is known by the last part of its URI.
        let is_id = |node: &Node<'_>| node.name.rsplit('/').next().is_some_and(|id| id.eq_ignore_ascii_case(name));
        matches.extend(view.nodes().filter(|node| node.kind == Kind::Task && is_id(node)));
    }
    if matches.is_empty() {
        // Last, so that a package takes no name away from a task or a component.
        matches.extend(view.nodes().filter(|node| node.kind == Kind::Package && node.short_name() == name));
    }
    matches
}

pub(crate) fn find<'a>(view: &'a View, name: &str) -> Result<Node<'a>, NotFound> {
    let matches = matches(view, name);
    if let [only] = matches[..] {
        return Ok(only);
    }
    let count = matches.len();
    let candidates = if matches.is_empty() { similar(view, name) } else { matches };
    let suggestions = candidates.iter().take(SUGGESTIONS).map(Node::uri).collect();
    Err(NotFound { uri: name.into(), found: false, suggestions, matches: count })
}

/// The entities with a name like `name`, the most alike first.
fn similar<'a>(view: &'a View, name: &str) -> Vec<Node<'a>> {
    let comparable = |text: &str| text.chars().take(LONGEST_COMPARED).collect::<String>().to_lowercase();
    let wanted = comparable(name.split_once("://").map_or(name, |(_, body)| body));
    let similarity = |candidate: &str| {
        let candidate = comparable(candidate);
        let bonus = if !wanted.is_empty() && candidate.contains(&wanted) { LEAST_SIMILARITY } else { 0.0 };
        strsim::normalized_levenshtein(&wanted, &candidate) + bonus
    };
    let scored = view.nodes().map(|node| (similarity(node.body()).max(similarity(node.short_name())), node));
    let mut scored: Vec<_> = scored.filter(|(score, _)| *score >= LEAST_SIMILARITY).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().map(|(_, node)| node).collect()
}
