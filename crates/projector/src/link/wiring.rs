//! Relates the wiring snapshot's free-text symbols to entities.

use std::collections::HashSet;

use project_state_base::Result;
use project_state_ledgers::declarations::{Declarations, Declared, Endpoint, WiringEdge};

use super::names::Names;
use crate::model::{Kind, Origin, Uri};

/// An entity for each symbol that a ledger refers to, placed at the first edge that has it.
pub(super) fn referenced_wires(declarations: &Declarations) -> Result<Vec<Declared>> {
    let nodes = declarations.entities.iter().flat_map(|node| node.children.iter().chain([node]));
    let references = nodes.flat_map(|node| &node.references).chain(declarations.mentions.iter().map(|(_, r)| r));
    let targets = (references.map(|reference| reference.target.as_str()))
        .chain(declarations.rows.iter().flat_map(|row| &row.deps).map(String::as_str))
        .chain(declarations.histories.iter().flat_map(|history| &history.renames).map(|(_, to)| to.as_str()));
    let mut wanted: HashSet<&str> = targets.filter_map(|target| target.strip_prefix("wire://")).collect();

    let mut wires = Vec::new();
    for edge in &declarations.wiring {
        for symbol in [&edge.from.symbol, &edge.to.symbol].into_iter().flatten() {
            if wanted.remove(symbol.as_str()) {
                let uri = Uri::new(Kind::Wire, symbol);
                wires.push(Declared::bare(Kind::Wire, uri, edge.origin.clone(), edge.node.clone())?);
            }
        }
    }
    Ok(wires)
}

/// The caller and callee of each live edge between two known entities.
pub(super) fn calls<'a>(edges: &'a [WiringEdge], names: &Names<'_>) -> Vec<(usize, usize, &'a Origin)> {
    let mut calls = Vec::new();
    for WiringEdge { from, to, origin, .. } in edges.iter().filter(|edge| edge.is_live) {
        // Inside one component, "calls the component" would make every capability reachable.
        let may_be_component = from.component != to.component;
        for caller in entities_at(from, may_be_component, names) {
            let callees = entities_at(to, may_be_component, names).filter(|callee| *callee != caller);
            calls.extend(callees.map(|callee| (caller, callee, origin)));
        }
    }
    calls
}

/// The capability that the symbol names, or else its component; and its wire, if it has one.
fn entities_at(end: &Endpoint, may_be_component: bool, names: &Names<'_>) -> impl Iterator<Item = usize> {
    let symbol = end.symbol.as_deref();
    let is_own = |symbol: &&str| symbol.strip_prefix(&end.component).is_some_and(|rest| rest.starts_with('.'));
    let capability = symbol.filter(is_own).and_then(|symbol| names.entity(Kind::Capability, symbol));
    let owner = capability.or_else(|| names.component(&end.component).filter(|_| may_be_component));
    owner.into_iter().chain(symbol.and_then(|symbol| names.entity(Kind::Wire, symbol)))
}
