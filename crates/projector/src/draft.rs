//! Projecting, in two steps.

use project_state_base::Result;
use project_state_ledgers::declarations::Declarations;
use project_state_ledgers::observations::Reported;
use project_state_ledgers::{Catalog, GENERATED_BY};

use crate::derive;
use crate::graph::{Graph, Topology};
use crate::link::{self, Linked};
use crate::model::{Finding, ObservationsSummary, PairLimits, Projection, Schema};

/// A projection of everything but the observations.
///
/// Reporting a finding rewrites `active.yaml`, which is itself a source. So the graph is projected
/// first, its findings are reported, and only then is that file read and the projection finished.
#[derive(Debug)]
pub struct Draft(Projection);

impl Draft {
    /// Resolves the names in what the formats of `catalog` declare, and derives the graph's facts.
    pub fn link(declarations: Declarations, catalog: &Catalog) -> Result<Self> {
        Self::link_within(declarations, catalog, PairLimits::STANDARD)
    }

    pub(crate) fn link_within(declarations: Declarations, catalog: &Catalog, limits: PairLimits) -> Result<Self> {
        let Linked {
            sources,
            entities,
            lines,
            visual_roots,
            edge_bundles,
            edge_sources,
            renames,
            decisions,
            mut findings,
        } = link::link(declarations, catalog, limits)?;

        let linkage = derive::Linkage { topology: Topology::new(&entities, &edge_bundles), entities: &entities };
        let needs = Graph::of_needs(&linkage.topology);
        let groups = needs.groups();
        findings.extend(derive::cycle_findings(&linkage, &groups, &lines));
        findings.extend(derive::unmapped_dependencies(&linkage)?);
        let (next_buildable, deferred) = derive::next_buildable(&linkage, &needs, &groups);
        Ok(Self(Projection {
            schema: Schema::V1,
            generated_by: GENERATED_BY.into(),
            generated_from: sources,
            build_order: derive::build_order(&linkage, &needs, &groups),
            next_buildable,
            deferred,
            decisions,
            orphans: derive::orphans(&linkage, &visual_roots)?,
            by_status: derive::by_status(&entities),
            observations: Vec::new(),
            observations_summary: ObservationsSummary::default(),
            edge_bundles,
            edge_sources,
            renames,
            findings,
            entities,
        }))
    }

    /// The size of the graph.
    pub fn entity_count(&self) -> usize {
        self.0.entities.len()
    }

    /// The problems met so far.
    pub fn findings(&self) -> &[Finding] {
        &self.0.findings
    }

    /// Adds what `active.yaml` says, if there is one.
    pub fn with_observations(self, active: Option<Reported>) -> Projection {
        let Self(mut projection) = self;
        if let Some(active) = active {
            projection.generated_from.push(active.source.clone().into());
            projection.generated_from.sort_by(|a, b| a.path.cmp(&b.path));
            derive::summarise(active, &mut projection);
        }
        projection.findings.sort();
        projection.findings.dedup();
        projection
    }
}
