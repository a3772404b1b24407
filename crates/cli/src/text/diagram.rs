//! The graph in Mermaid and in DOT. Nodes are numbered, so a ledger's text appears only in labels.

use std::collections::HashSet;

use project_state_projector::model::{EdgeKind, Modifier, Status};
use project_state_projector::picture::{Figure, FigureBundle, Picture};

use super::printable;

const CYCLE: &str = "#c62828";
const INK: &str = "#1c2430";

/// A node's class in Mermaid, and its fill.
type Look = (&'static str, &'static str);

const PLANNED: Look = ("planned", "#e9edf2");
const WIP: Look = ("wip", "#ffe7a8");
const REVIEW: Look = ("review", "#c7e0ff");
const VERIFIED: Look = ("verified", "#c3ebc9");
const BLOCKED: Look = ("blocked", "#ffcfcb");
const SET_ASIDE: Look = ("setaside", "#ffffff");
const LOOKS: [Look; 6] = [PLANNED, WIP, REVIEW, VERIFIED, BLOCKED, SET_ASIDE];

fn look(figure: &Figure) -> Look {
    match (figure.status, figure.modifier) {
        (Status::Verified, _) => VERIFIED,
        (_, Some(Modifier::Blocked)) => BLOCKED,
        (_, Some(Modifier::Skipped | Modifier::Retired)) => SET_ASIDE,
        (Status::InReview, _) => REVIEW,
        (Status::Wip, _) => WIP,
        _ => PLANNED,
    }
}

/// The URI, and under it all that the colours say, for those who cannot see them.
fn label(figure: &Figure) -> [String; 2] {
    let marks = [figure.cycle.map(|_| " · cycle"), figure.is_orphan.then_some(" · orphan")];
    let uri = project_state_base::text::clipped(figure.uri.as_str(), 200);
    [printable(&uri), figure.status.with(figure.modifier) + &marks.into_iter().flatten().collect::<String>()]
}

/// An arrow between two nodes, which are figures or the junctions of bundles.
struct Arrow {
    from: String,
    kind: EdgeKind,
    to: String,
    is_circular: bool,
}

/// One for each edge. A bundle has a junction instead, with an arrow from or to each of its ends.
fn arrows(picture: &Picture) -> Vec<Arrow> {
    let cycle = |figure: &usize| picture.figures[*figure].cycle;
    let arrow = |from, kind, to, is_in_cycle: bool| Arrow {
        from,
        kind,
        to,
        is_circular: kind == EdgeKind::BlockedBy && is_in_cycle,
    };
    let mut arrows = Vec::new();
    for (from, kind, to) in &picture.edges {
        let is_in_cycle = cycle(from).is_some() && cycle(from) == cycle(to);
        arrows.push(arrow(format!("n{from}"), *kind, format!("n{to}"), is_in_cycle));
    }
    for (number, FigureBundle { from, kind, to, .. }) in picture.bundles.iter().enumerate() {
        let [before, after] = [from, to].map(|ends| ends.iter().filter_map(cycle).collect::<HashSet<_>>());
        let is_in = |cycles: &HashSet<usize>, end: &usize| cycle(end).is_some_and(|own| cycles.contains(&own));
        arrows.extend(from.iter().map(|end| arrow(format!("n{end}"), *kind, format!("g{number}"), is_in(&after, end))));
        arrows.extend(to.iter().map(|end| arrow(format!("g{number}"), *kind, format!("n{end}"), is_in(&before, end))));
    }
    arrows
}

pub(crate) fn mermaid(picture: &Picture) -> String {
    // Mermaid reads HTML, Markdown and its own directives inside labels, so all else is an entity code.
    let escaped = |text: &str| -> String {
        let plain = |c: char| c.is_alphanumeric() || " ./-·()".contains(c);
        text.chars().map(|c| if plain(c) { c.into() } else { format!("#{};", u32::from(c)) }).collect()
    };
    let mut lines = vec!["flowchart RL".to_owned()];
    for (number, figure) in picture.figures.iter().enumerate() {
        let [name, standing] = label(figure).map(|line| escaped(&line));
        lines.push(format!("  n{number}[\"{name}<br>{standing}\"]:::{}", look(figure).0));
        lines.extend(figure.cycle.map(|_| format!("  class n{number} cycle")));
        lines.extend(figure.is_orphan.then(|| format!("  class n{number} orphan")));
    }
    for (number, bundle) in picture.bundles.iter().enumerate() {
        lines.push(format!("  g{number}([\"all of {}\"])", escaped(&printable(&bundle.group))));
    }
    for Arrow { from, kind, to, is_circular } in arrows(picture) {
        lines.push(match kind {
            _ if is_circular => format!("  {from} ==> {to}"),
            EdgeKind::BlockedBy => format!("  {from} --> {to}"),
            _ => format!("  {from} -.->|{}| {to}", kind.to_string().replace('_', " ")),
        });
    }
    lines.extend(LOOKS.map(|(name, fill)| format!("  classDef {name} fill:{fill},stroke:#66707d,color:{INK}")));
    lines.extend([
        format!("  classDef cycle stroke:{CYCLE},stroke-width:3px"),
        "  classDef orphan stroke-dasharray:5 4".into(),
    ]);
    lines.join("\n")
}

pub(crate) fn dot(picture: &Picture) -> String {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut lines = vec![
        "digraph project {".to_owned(),
        "  rankdir=RL;".into(),
        format!("  node [shape=box, style=\"rounded,filled\", fontname=sans, fontsize=11, fontcolor=\"{INK}\"];"),
        "  edge [fontname=sans, fontsize=9];".into(),
    ];
    for (number, figure) in picture.figures.iter().enumerate() {
        let [name, standing] = label(figure).map(|line| escaped(&line));
        let cycle = figure.cycle.map(|_| format!(", color=\"{CYCLE}\", penwidth=3")).unwrap_or_default();
        let orphan = if figure.is_orphan { ", style=\"rounded,filled,dashed\"" } else { "" };
        lines.push(format!(
            "  n{number} [label=\"{name}\\n{standing}\", fillcolor=\"{}\"{cycle}{orphan}];",
            look(figure).1
        ));
    }
    for (number, bundle) in picture.bundles.iter().enumerate() {
        lines.push(format!("  g{number} [label=\"all of {}\", shape=ellipse];", escaped(&printable(&bundle.group))));
    }
    for Arrow { from, kind, to, is_circular } in arrows(picture) {
        lines.push(match kind {
            _ if is_circular => format!("  {from} -> {to} [color=\"{CYCLE}\", penwidth=2];"),
            EdgeKind::BlockedBy => format!("  {from} -> {to};"),
            _ => format!("  {from} -> {to} [style=dashed, label=\"{}\"];", kind.to_string().replace('_', " ")),
        });
    }
    lines.join("\n") + "\n}"
}
