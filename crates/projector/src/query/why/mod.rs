//! Why one entity depends on another, and why one cannot start.

mod obstacles;
mod path;

use std::collections::HashMap;

use project_state_base::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::obstacles::{Cause, Obstacles};
pub(super) use self::obstacles::{Causes, obstacles};
pub use self::path::Dependence;
pub(super) use self::path::dependence;
use crate::View;
use crate::graph::List;
use crate::model::{Declaration, EdgeKind, Meaning, Origin, Remark, Uri};

/// An edge, and where it is declared.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Edge {
    /// The end that depends.
    pub from: Uri,
    /// The end that is depended on.
    pub to: Uri,
    /// How.
    pub kind: EdgeKind,
    /// The file that says so.
    pub ledger: String,
    /// The RFC 6901 pointer to where it does; null in Markdown.
    pub jsonpointer: Option<String>,
    /// The line, for an edge that is declared outside its two ends.
    pub line: Option<usize>,
    /// The author's words on that line, in a plan of Markdown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub words: Option<String>,
    /// Set if nothing declares it, and `to` only comes first in their file of boxes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub by_file_order: bool,
}

type Link = (usize, EdgeKind, usize);

fn located(view: &View, links: &[Link]) -> Result<Vec<Edge>> {
    #[derive(Deserialize)]
    struct Placed {
        source_ledger: std::sync::Arc<str>,
        source_jsonpointer: String,
    }
    #[derive(Deserialize)]
    struct Remarked {
        #[serde(default)]
        remarks: Vec<Remark>,
    }
    let within = |entity: usize, rest: &str| -> Result<Origin> {
        let Placed { source_ledger: path, source_jsonpointer: pointer } = view.fields(entity)?;
        let is_markdown = pointer.is_empty() && path.ends_with(".md");
        Ok(Origin { path, line: None, jsonpointer: (!is_markdown).then(|| format!("{pointer}{rest}").into()) })
    };
    let sources = if links.is_empty() { Vec::new() } else { view.edge_sources()? };
    let declarations =
        sources.iter().flat_map(|it| it.edges.iter().map(move |&[from, to]| ((from, it.kind, to), &it.declared)));
    let declarations: HashMap<Link, &Declaration> = declarations.collect();
    let bundles = if links.is_empty() { Vec::new() } else { view.edge_bundles()? };
    let in_bundle = |(from, kind, to): Link| {
        let mut own = view.topology().bundles_of(from, List::Needs);
        let bundle = bundles.get(own.find(|(_, bundle)| bundle.kind == kind && bundle.leads_to(to))?.0)?;
        bundle.declared.get(bundle.from.binary_search(&from).ok()?)
    };
    let locate = |&link: &Link| {
        let (from, kind, to) = link;
        let origin = match declarations.get(&link).copied().or_else(|| in_bundle(link)) {
            Some(Declaration::InFirst(rest)) => within(from, rest)?,
            Some(Declaration::InSecond(rest)) => within(to, rest)?,
            Some(Declaration::At(origin)) => origin.clone(),
            Some(Declaration::FileOrder) => within(from, "")?,
            // Containment is told by the child's own node.
            None => within(if kind == EdgeKind::Contains { to } else { from }, "")?,
        };
        let (ledger, jsonpointer) = (origin.path.to_string(), origin.jsonpointer.as_deref().map(String::from));
        let remarks = if origin.line.is_some() { view.fields::<Remarked>(from)?.remarks } else { Vec::new() };
        let said = remarks
            .into_iter()
            .find(|it| it.meaning == Meaning::Order && it.line == origin.line && it.path == origin.path);
        Ok(Edge {
            words: said.map(|remark| remark.words),
            from: view.topology().uri(from),
            to: view.topology().uri(to),
            kind,
            ledger,
            jsonpointer,
            line: origin.line,
            by_file_order: declarations.get(&(from, kind, to)) == Some(&&Declaration::FileOrder),
        })
    };
    links.iter().map(locate).collect()
}
