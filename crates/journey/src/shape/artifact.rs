//! A drawn map: the source that it was drawn from, its manifest, and our record of it.

use std::collections::{BTreeMap, BTreeSet};

use super::common::Version;
use super::learning::Provenance;
use super::values::{
    ArtifactId, Chars, Distinct, ElementId, FileName, Filled, HtmlName, ManifestPath, MarkdownName, NonEmpty,
    NonEmptyDistinct, Sha256, Stamp, Strings, SvgName, Whole,
};
use super::{Problem, Shape, read_exactly, shapes, words};
use crate::json::Json;

words! { "SCREAMING_SNAKE_CASE":
    ArtifactType { AffinityMap, ProcessMap }
    FromCouncil { DesignCouncil }
    DrawnMode { Intake, Empathize, Define, Ideate, Prototype, Test }
}

shapes! {
    Artifact {
        artifact_id: ArtifactId,
        artifact_type: ArtifactType,
        input_sha256: Sha256,
        record_count: Whole<0>,
        provenance_counts: BTreeMap<String, Whole<0>>,
        source_ids: Distinct<Filled>,
        manifest_path: ManifestPath,
        files: FileNames,
        file_sha256: FileHashes,
        recorded_at: Stamp,
    };

    FileNames { source: FileName, html: HtmlName, svg: SvgName, markdown: MarkdownName };

    FileHashes { source: Sha256, html: Sha256, svg: Sha256, markdown: Sha256 };

    Manifest {
        schema_version: Version,
        artifact_id: ArtifactId,
        artifact_type: ArtifactType,
        input_sha256: Sha256,
        record_count: Whole<0>,
        provenance_counts: BTreeMap<String, Whole<0>>,
        source_ids: Distinct<Filled>,
        files: FileNames,
        file_sha256: FileHashes,
    } optional { note: String, warnings: Strings };

    ArtifactSource {
        schema_version: Version,
        id: ArtifactId,
        artifact_type: ArtifactType,
        title: Chars<1, 200>,
        summary: Chars<1, 1000>,
        summary_provenance: FromCouncil,
        summary_record_ids: NonEmptyDistinct,
        limitations: Distinct<Chars<1, 500>>,
        data: Json,
    } optional { mode: DrawnMode, cycle: Whole<1> };

    AffinityMap { clusters: NonEmpty<Cluster>, outliers: Vec<Note> };

    Cluster {
        id: ElementId, label: Chars<1, 160>, interpretation_provenance: FromCouncil, record_ids: NonEmptyDistinct,
        notes: NonEmpty<Note>,
    } optional { description: Chars<0, 500> };

    Note { id: ElementId, text: Chars<1, 2000>, provenance: Provenance, source_ids: Distinct<Filled> };

    ProcessMap { lanes: NonEmpty<Lane>, steps: NonEmpty<Step>, transitions: Vec<Transition> };

    Lane { id: ElementId, label: Chars<1, 160> };

    Step {
        id: ElementId, label: Chars<1, 160>, detail: Chars<1, 2000>, lane_id: String, provenance: Provenance,
        source_ids: Distinct<Filled>,
    };

    Transition {
        id: ElementId, from_step_id: String, to_step_id: String, label: Chars<0, 160>, provenance: Provenance,
        source_ids: Distinct<Filled>,
    };
}

impl Shape for Artifact {}
impl Shape for Manifest {}

/// A note, a step or a transition: what a manifest counts.
pub(crate) struct Element {
    id: ElementId,
    pub(crate) provenance: Provenance,
    pub(crate) source_ids: Distinct<Filled>,
}

impl ArtifactSource {
    pub(crate) fn elements(&self) -> Result<Vec<Element>, Vec<Problem>> {
        let element = |id, provenance, source_ids| Element { id, provenance, source_ids };
        Ok(match self.artifact_type {
            ArtifactType::AffinityMap => {
                let map: AffinityMap = read_exactly(&self.data)?;
                let notes = map.clusters.0.into_iter().flat_map(|cluster| cluster.notes.0).chain(map.outliers);
                notes.map(|it| element(it.id, it.provenance, it.source_ids)).collect()
            }
            ArtifactType::ProcessMap => {
                let map: ProcessMap = read_exactly(&self.data)?;
                let steps = map.steps.0.into_iter().map(|it| element(it.id, it.provenance, it.source_ids));
                steps
                    .chain(map.transitions.into_iter().map(|it| element(it.id, it.provenance, it.source_ids)))
                    .collect()
            }
        })
    }
}

impl Shape for ArtifactSource {
    fn conflicts(&self) -> Vec<Problem> {
        use Provenance::{Assumption, DesignCouncil, Unknown, UserProvided};
        let elements = match self.elements() {
            Ok(elements) => elements,
            Err(problems) => return problems.into_iter().map(|problem| problem.under("data")).collect(),
        };
        let ids: BTreeSet<&str> = elements.iter().map(|element| &*element.id).collect();
        let is_unsourced = |it: &Element| {
            it.source_ids.is_empty() && !matches!(it.provenance, UserProvided | DesignCouncil | Assumption | Unknown)
        };
        let summarises_nothing = self.summary_record_ids.iter().any(|id| !ids.contains(id.as_str()));
        let problems = [
            Problem::when(ids.len() < elements.len(), "data", "two records have the same id"),
            Problem::when(elements.iter().any(is_unsourced), "data", "a record that reports research has no source"),
            Problem::when(summarises_nothing, "summary_record_ids", "it names a record that the map does not have"),
        ];
        problems.into_iter().flatten().collect()
    }
}

impl Shape for AffinityMap {
    fn conflicts(&self) -> Vec<Problem> {
        let lists_its_notes = |cluster: &Cluster| {
            let listed: BTreeSet<&str> = cluster.record_ids.iter().map(String::as_str).collect();
            listed == cluster.notes.iter().map(|note| &*note.id).collect()
        };
        let message = "a cluster's `record_ids` must be exactly its notes";
        Vec::from_iter(Problem::when(!self.clusters.iter().all(lists_its_notes), "clusters", message))
    }
}

impl Shape for ProcessMap {
    fn conflicts(&self) -> Vec<Problem> {
        let is_in_a_lane = |step: &Step| self.lanes.iter().any(|lane| *lane.id == step.lane_id);
        let is_step = |id: &str| self.steps.iter().any(|step| *step.id == *id);
        let joins_two =
            |it: &Transition| it.from_step_id != it.to_step_id && is_step(&it.from_step_id) && is_step(&it.to_step_id);
        let problems = [
            Problem::when(!self.steps.iter().all(is_in_a_lane), "steps", "one names a lane that does not exist"),
            Problem::when(!self.transitions.iter().all(joins_two), "transitions", "each must join two different steps"),
        ];
        problems.into_iter().flatten().collect()
    }
}
