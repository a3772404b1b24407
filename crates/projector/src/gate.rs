//! The rule that decides whether a component may move on.

use std::collections::HashSet;

use project_state_base::text::first_few;
use project_state_base::{Code, Digest, Error, Result};
use schemars::JsonSchema;
use serde::Serialize;

use crate::View;
use crate::graph::{Direction, Graph, Node};
use crate::model::{Class, Finding, Uri};

/// The stage that a component is about to move to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[allow(missing_docs, reason = "each variant is its stage")]
pub enum Transition {
    Integrated,
    Verified,
}

impl std::fmt::Display for Transition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Whether a transition may go ahead.
#[derive(Debug, Serialize, JsonSchema)]
pub struct GateVerdict {
    /// True only with a fresh, verified, promoted projection and no finding that counts.
    pub passed: bool,
    /// The transition that was asked about.
    pub to: Transition,
    /// The entity that was asked about.
    pub uri: Option<Uri>,
    /// The projection that was judged.
    pub projection_id: Option<Digest>,
    /// Its generation.
    pub projection_generation: Option<u64>,
    /// One line for each thing in the way; empty if it passed.
    pub reasons: Vec<String>,
    /// The blocking findings among them.
    pub findings: Vec<Finding>,
    /// With `--strict`, the needs that are unfinished or name nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unfinished: Vec<String>,
    /// Why nothing could be judged.
    pub error: Option<Error>,
}

impl GateVerdict {
    /// Judges `view`, which was promoted as `generation`, as a whole or for the entity `name`.
    pub fn of(view: &View, generation: u64, to: Transition, name: Option<&str>) -> Result<Self> {
        let node = name.map(|name| view.find(name)).transpose()?;
        let findings = obstacles(view, node)?;
        Ok(Self {
            passed: findings.is_empty(),
            to,
            uri: node.map(|node| node.uri()),
            projection_id: Some(view.id()),
            projection_generation: Some(generation),
            reasons: findings.iter().map(ToString::to_string).collect(),
            findings,
            unfinished: Vec::new(),
            error: None,
        })
    }

    /// This verdict, closed too while anything that its entity needs is unfinished.
    pub fn strict(mut self, view: &View) -> Result<Self> {
        let Some(node) = self.uri.as_ref().and_then(|uri| view.node(uri.as_str())) else { return Ok(self) };
        let topology = view.topology();
        let own: HashSet<usize> =
            node.ancestors().into_iter().chain(node.children()).chain([node]).map(|it| it.position).collect();
        let needed = Graph::of_needs(topology).walk(own.iter().copied(), &[Direction::Outgoing], |_| true);
        for node in needed.iter().map(|step| topology.node(step.entity)) {
            if node.has_unresolved_need {
                self.unfinished.extend(view.entity(node)?.unresolved);
            }
            if !node.is_finished() && !own.contains(&node.position) {
                self.unfinished.push(node.name.into());
            }
        }
        self.unfinished.sort();
        self.reasons.extend(self.unfinished.iter().map(|need| format!("{need} is not finished")));
        self.passed &= self.unfinished.is_empty();
        Ok(self)
    }

    /// Why the gate is closed, if it is.
    pub fn refusal(&self) -> Option<Error> {
        let blocked = |first: &Finding| {
            let more = match self.findings.len() {
                1 => String::new(),
                count => format!(" (the first of {count} blocking findings)"),
            };
            let next_step = "fix the ledgers, then run the gate again";
            Error::new(Code::GateClosed, format!("{}{more}", first.message), next_step).at((&first.place).into())
        };
        let waiting = || {
            let message = format!("it needs what is not finished: {}", first_few(&self.unfinished));
            (!self.unfinished.is_empty()).then(|| Error::new(Code::GateClosed, message, "finish that first"))
        };
        self.error.clone().or_else(|| self.findings.first().map(blocked)).or_else(waiting)
    }

    /// The verdict when `error` kept anything from being judged.
    pub fn failed(to: Transition, error: Error) -> Self {
        Self {
            passed: false,
            to,
            uri: None,
            projection_id: None,
            projection_generation: None,
            reasons: vec![error.to_string()],
            findings: Vec::new(),
            unfinished: Vec::new(),
            error: Some(error),
        }
    }
}

/// Every blocking finding; or, given an entity, those on it, on all that it needs, and on whole files.
fn obstacles(view: &View, node: Option<Node<'_>>) -> Result<Vec<Finding>> {
    let mut findings = view.blocking_findings()?;
    let Some(node) = node else { return Ok(findings) };

    let topology = view.topology();
    let graph = Graph::of_needs(topology);
    let needed = graph.walk(topology.with_children(node.position), &[Direction::Outgoing], |_| true);
    // A capability has its component's edges, and so its broken ones too.
    let holders = needed.iter().flat_map(|step| topology.with_parent(step.entity));
    let subjects: HashSet<&str> = holders.map(|holder| topology.node(holder).name).collect();
    findings.retain(|finding| finding.class == Class::MergeConflict || subjects.contains(finding.subject.as_str()));
    Ok(findings)
}
