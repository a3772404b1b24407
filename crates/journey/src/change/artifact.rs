//! Recording a map that the other tool drew, after checking its manifest against its files.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::{Code, Digest, Error, Input, JsonBounds, Place, Result};

use super::edit::{Edit, PendingEvent, Receipt};
use crate::catalog::Catalog;
use crate::json::{Json, Object, object};
use crate::kinds::Kind;
use crate::lists::first_of;
use crate::shape::artifact::{Artifact, ArtifactSource, FileHashes, FileNames, Manifest};
use crate::shape::values::{ManifestPath, Whole};
use crate::shape::{Problem, Shape, read_exactly};

pub(crate) const MANIFEST: &str = "manifest.json";

/// Reads a file of an artifact's folder by its name.
pub(crate) type ReadFile<'a> = &'a dyn Fn(&str) -> Result<Option<Vec<u8>>>;

fn path(folder: &str, name: &str) -> String {
    format!(".design-council/artifacts/{folder}/{name}")
}

fn invalid_artifact(path: &str, message: impl Into<String>) -> Error {
    Error::new(Code::InputInvalid, message, "draw the artifact again, under a new id").at(Place::file(path))
}

fn load<T: Shape>(folder: &str, name: &str, read: ReadFile<'_>) -> Result<(T, Json)> {
    let path = path(folder, name);
    let bytes = read(name)?.ok_or_else(|| invalid_artifact(&path, "the file is missing"))?;
    let json = Json::Object(
        Input { name: &path, bytes: &bytes, code: Code::InputInvalid }.json_object::<Object>(JsonBounds::FILE)?,
    );
    Ok((read_exactly(&json).map_err(|problems| invalid_artifact(&path, first_of(&problems)))?, json))
}

/// Fails unless each file is there with its hash.
pub(crate) fn check_files(folder: &str, names: &FileNames, hashes: &FileHashes, read: ReadFile<'_>) -> Result<()> {
    let files: [(&str, &str); 4] = [
        (&names.source, &hashes.source),
        (&names.html, &hashes.html),
        (&names.svg, &hashes.svg),
        (&names.markdown, &hashes.markdown),
    ];
    files.into_iter().try_for_each(|(name, hash)| match read(name)? {
        Some(bytes) if Digest::of(&bytes).to_string() == hash => Ok(()),
        Some(_) => Err(invalid_artifact(&path(folder, name), "the file is not the one that the manifest describes")),
        None => Err(invalid_artifact(&path(folder, name), "the file is missing")),
    })
}

impl Edit {
    /// Records the artifact in `artifacts/<folder>/`.
    pub(crate) fn record_artifact(&mut self, folder: &str, read: ReadFile<'_>) -> Result<Receipt> {
        let (manifest, _) = load::<Manifest>(folder, MANIFEST, read)?;
        let manifest_path = path(folder, MANIFEST);
        check_files(folder, &manifest.files, &manifest.file_sha256, read)?;
        let (parsed, source) = load::<ArtifactSource>(folder, &manifest.files.source, read)?;
        let elements = parsed.elements().unwrap_or_default();
        let mut counts = BTreeMap::<String, Whole<0>>::new();
        for element in &elements {
            counts.entry(element.provenance.to_string()).or_insert(Whole(0)).0 += 1;
        }
        let sources: BTreeSet<_> = elements.iter().flat_map(|element| element.source_ids.iter()).collect();
        let differences = [
            ("artifact_id", manifest.artifact_id != parsed.id || *manifest.artifact_id != *folder),
            ("artifact_type", manifest.artifact_type != parsed.artifact_type),
            ("input_sha256", *manifest.input_sha256 != source.digest()?.to_string()),
            ("record_count", manifest.record_count.0 != elements.len() as u64),
            ("provenance_counts", manifest.provenance_counts != counts),
            ("source_ids", !manifest.source_ids.iter().eq(sources)),
        ];
        if let Some((field, _)) = differences.into_iter().find(|(_, differs)| *differs) {
            return Err(invalid_artifact(
                &manifest_path,
                Problem::new(field, "it does not match the source or the folder").to_string(),
            ));
        }
        let was_recorded = |event: &Json| event.get("details").and_then(|it| it.text("artifact_id")) == Some(folder);
        if Catalog::of(&self.state).get(Kind::Artifact, folder).is_some()
            || self.state.events().iter().any(was_recorded)
        {
            return Err(Error::new(Code::IdTaken, format!("{folder} is recorded already"), "give a new map a new id"));
        }

        let Manifest {
            artifact_id,
            artifact_type,
            input_sha256,
            record_count,
            provenance_counts,
            source_ids,
            files,
            file_sha256,
            ..
        } = manifest;
        let details = object! { artifact_id: artifact_id, artifact_type: artifact_type, input_sha256: input_sha256 };
        let record = Artifact {
            artifact_id,
            artifact_type,
            input_sha256,
            record_count,
            provenance_counts,
            source_ids,
            files,
            file_sha256,
            manifest_path: ManifestPath(manifest_path),
            recorded_at: self.now.clone(),
        };
        let id = self.store_record(Kind::Artifact, None, Json::of(&record))?;
        self.finish(PendingEvent { id: Some(id), ..PendingEvent::new("VISUAL_ARTIFACT_RECORDED", details) })
    }
}
