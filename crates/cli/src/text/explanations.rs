//! The answers that explain: why, the critical path, a search, and a diff.

use project_state_base::text::first_few;
use project_state_projector::diff::{Changes, Diff, Standing, TieBundle};
use project_state_projector::model::Uri;
use project_state_projector::query::{CriticalPath, Dependence, Edge, Obstacles, Search};

use super::{TITLE, Text, Titles, affixed, blocks, printable, table};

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
    table(["FROM", "EDGE", "TO", "DECLARED AT", TITLE], edges.iter().map(row), "")
}

pub(super) fn cut(shown: usize, total: usize, what: &str) -> String {
    if shown < total { format!("{shown} of {total} {what} shown.") } else { String::new() }
}

fn joined(uris: &[Uri]) -> String {
    uris.iter().map(Uri::as_str).collect::<Vec<_>>().join(", ")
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

impl Text for Search {
    fn text(&self) -> String {
        let rows = self
            .matches
            .iter()
            .map(|it| [it.uri.to_string(), it.status.with(it.modifier), it.purpose.clone().unwrap_or_default()]);
        let if_none = if self.total == 0 { "Nothing matches." } else { "" };
        blocks([table(["URI", "STATUS", "PURPOSE"], rows, if_none), cut(self.matches.len(), self.total, "matches")])
    }
}

impl Text for Diff {
    fn text(&self) -> String {
        fn rows<T>(what: &str, changes: &Changes<T>, show: impl Fn(&T) -> String) -> Vec<[String; 2]> {
            let signed = changes.added.iter().map(|it| ('+', it)).chain(changes.removed.iter().map(|it| ('-', it)));
            signed.map(|(sign, it)| [format!("{sign} {what}"), show(it)]).collect()
        }
        let standing = |it: &Standing| match (it.status.with(it.modifier), &it.stage) {
            (status, Some(stage)) if *stage != status => format!("{status} [{stage}]"),
            (status, _) => status,
        };
        let bundle = |it: &TieBundle| {
            let [from, to] = [&it.from, &it.to].map(|ends| first_few(&Vec::from_iter(ends.iter().map(Uri::as_str))));
            let except = if it.except.is_empty() { String::new() } else { format!(", except {}", it.except.len()) };
            format!("each of {from} {} each of {to} ({}){except}", it.kind, it.group)
        };
        let statuses = self.statuses.iter().map(|it| {
            let (from, to, title) = (standing(&it.from), standing(&it.to), it.title.as_deref().unwrap_or_default());
            ["~ status".into(), format!("{}: {from} → {to}  {title}", it.uri)]
        });
        let changes = [
            rows("entity", &self.entities, Uri::to_string),
            self.renamed.iter().map(|(old, new)| ["~ name".into(), format!("{old} → {new}")]).collect(),
            statuses.collect(),
            self.edited.iter().map(|uri| ["~ node".into(), uri.to_string()]).collect(),
            rows("edge", &self.edges, |it| format!("{} {} {}", it.from, it.kind, it.to)),
            self.edge_bundles.as_ref().map(|bundles| rows("edges", bundles, bundle)).unwrap_or_default(),
            rows("cycle", &self.cycles, |members| joined(members)),
            rows("orphan", &self.orphans, Uri::to_string),
        ];
        let heading = format!("Generation {} → {}", self.from.generation, self.to.generation);
        blocks([heading, table(["CHANGE", "OF"], changes.concat(), "The graph is the same.")])
    }
}
