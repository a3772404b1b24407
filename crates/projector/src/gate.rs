//! The rule that decides whether a component may move on.

use std::collections::HashSet;

use project_state_events::Result;

use crate::graph::{Direction, Graph, Index, NEEDS};
use crate::model::{Finding, Projection, Uri};
use crate::query::lookup;

/// What stands in the way of a transition.
#[derive(Debug)]
pub struct Obstacles {
    /// The entity that was asked about.
    pub uri: Option<Uri>,
    /// The blocking findings that count.
    pub findings: Vec<Finding>,
}

/// Every blocking finding; or, given a name, those on that entity and on all that it needs.
pub fn obstacles(projection: &Projection, name: Option<&str>) -> Result<Obstacles> {
    let blocking = projection.blocking_findings();
    let Some(name) = name else { return Ok(Obstacles { uri: None, findings: blocking.cloned().collect() }) };

    let index = Index::new(&projection.entities);
    let entity = lookup::find(&index, &projection.renames, name).map_err(|not_found| not_found.to_error())?;
    let needed = Graph::new(&index, &[NEEDS], &[]).walk(index.with_children(entity), &[Direction::Outgoing], |_| true);
    // A capability has its component's edges, and so its broken ones too.
    let holders = needed.iter().flat_map(|step| index.with_parent(step.entity));
    let subjects: HashSet<&str> = holders.map(|holder| index[holder].uri.as_str()).collect();
    let findings = blocking.filter(|finding| subjects.contains(finding.subject.as_str())).cloned().collect();
    Ok(Obstacles { uri: Some(index[entity].uri.clone()), findings })
}
