//! The answers that explain: why, the critical path, and a search.

use std::collections::{BTreeMap, HashSet};

use project_state_projector::model::Uri;
use project_state_projector::query::{CriticalPath, Dependence, Edge, Obstacles, Search};

use crate::text::{TITLE, affixed, blocks, printable, table};

/// The titles of the entities that a reply names.
pub(super) type Titles = BTreeMap<Uri, String>;

pub(super) fn title_of(uri: &Uri, titles: &Titles) -> String {
    titles.get(uri).cloned().unwrap_or_default()
}

/// A table of entities and their titles.
pub(super) fn titled(header: &str, uris: &[Uri], titles: &Titles, if_empty: &str) -> String {
    table([header, TITLE], uris.iter().map(|uri| [uri.to_string(), title_of(uri, titles)]), if_empty)
}

fn edges(edges: &[Edge], titles: &Titles) -> String {
    let row = |edge: &Edge| {
        let line = affixed(edge.line, ":", "");
        let within = if edge.by_file_order { Some("(file order only)") } else { edge.jsonpointer.as_deref() };
        let place = format!("{}{line} {}", edge.ledger, within.unwrap_or_default());
        [edge.from.to_string(), edge.kind.to_string(), edge.to.to_string(), place, title_of(&edge.to, titles)]
    };
    let quote =
        |edge: &Edge| Some(format!("{}{} says \"{}\"", edge.ledger, affixed(edge.line, ":", ""), edge.words.as_ref()?));
    blocks([
        table(["FROM", "EDGE", "TO", "DECLARED AT", TITLE], edges.iter().map(row), ""),
        quotes(edges.iter().filter_map(quote)),
    ])
}

/// Each once, on a line of its own.
fn quotes(quotes: impl Iterator<Item = String>) -> String {
    let mut seen = HashSet::new();
    quotes.filter(|quote| seen.insert(quote.clone())).map(|quote| printable(&quote)).collect::<Vec<_>>().join("\n")
}

pub(super) fn cut(shown: usize, total: usize, what: &str) -> String {
    if shown < total { format!("{shown} of {total} {what} shown.") } else { String::new() }
}

pub(super) fn dependence(it: &Dependence, titles: &Titles) -> String {
    if it.depends { edges(&it.path, titles) } else { printable(&format!("{} does not depend on {}.", it.uri, it.to)) }
}

pub(super) fn obstacles(it: &Obstacles, titles: &Titles) -> String {
    let roots = it.root_causes.iter().map(|root| {
        let reason = root.withheld.map(|reason| format!("({reason})")).unwrap_or_else(|| root.unresolved.join(", "));
        [
            root.uri.to_string(),
            root.status.to_string(),
            format!("{} {reason}", root.cause),
            root.title.clone().unwrap_or_default(),
        ]
    });
    blocks([
        printable(&format!("{} is {}buildable.", it.uri, if it.buildable { "" } else { "not " })),
        table(["ROOT CAUSE", "STATUS", "BECAUSE", TITLE], roots, ""),
        quotes(it.root_causes.iter().filter_map(|root| root.remark.as_ref()).map(ToString::to_string)),
        cut(it.root_causes.len(), it.root_causes_total, "root causes"),
        edges(&it.waits_for, titles),
        cut(it.waits_for.len(), it.waits_for_total, "edges"),
    ])
}

pub(super) fn critical_path(it: &CriticalPath, titles: &Titles) -> String {
    let row = |(uri, number): (&Uri, usize)| [number.to_string(), uri.to_string(), title_of(uri, titles)];
    let waves = it.waves.iter().zip(1..).flat_map(|(wave, number)| wave.iter().map(move |uri| (uri, number)));
    blocks([
        table(["STEP", "CRITICAL PATH", TITLE], it.critical_path.iter().zip(1..).map(row), "No work is unfinished."),
        table(["WAVE", "IN PARALLEL", TITLE], waves.map(row), ""),
        titled("STALLED", &it.stalled, titles, ""),
    ])
}

pub(super) fn search(reply: &Search) -> String {
    let rows = reply
        .matches
        .iter()
        .map(|it| [it.uri.to_string(), it.status.with(it.modifier), it.purpose.clone().unwrap_or_default()]);
    let if_none = if reply.total == 0 { "Nothing matches." } else { "" };
    blocks([table(["URI", "STATUS", "PURPOSE"], rows, if_none), cut(reply.matches.len(), reply.total, "matches")])
}
