//! Finds what was edited or lost: snapshots, filed versions and artifacts.

use std::collections::BTreeMap;

use project_state_base::{Code, Error, Place, Result};
use project_state_storage::disk::Folder;
use schemars::JsonSchema;
use serde::Serialize;

use super::filed::{self, Version};
use super::folder::{JourneyStore, snapshot_name};
use super::seals::Seals;
use crate::catalog::Catalog;
use crate::change::artifact;
use crate::json::Json;
use crate::kinds::Kind;
use crate::shape::artifact::Artifact;
use crate::state::{PATH, State};

const RESTORE: &str = "restore it from version control";

/// Whether the history is whole.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Verification {
    /// True if there are no problems.
    pub ok: bool,
    /// The current revision.
    pub revision: u64,
    /// How many snapshots there are.
    pub snapshots: usize,
    /// How many of them were checked against a hash. The rest were only compared with their neighbours.
    pub sealed: usize,
    /// Each file that is missing or was edited.
    pub problems: Vec<Error>,
}

fn damaged(path: impl Into<String>, message: impl Into<String>, next_step: &str) -> Error {
    Error::new(Code::SnapshotDamaged, message, next_step).at(Place::file(path))
}

impl JourneyStore<'_> {
    pub(crate) fn verify(&self) -> Result<Verification> {
        let file = self.read_project_file()?;
        // A snapshot that was sealed and is gone was not lost in a crash, and is to be reported.
        let is_sealed = Seals::load(&self.folder)?.get(file.state.revision()?).is_some();
        let current = if is_sealed { file.state } else { self.read()? };
        let (revision, seals, present) = (current.revision()?, Seals::load(&self.folder)?, self.snapshots()?);

        let mut problems = self.gaps(&present, revision);
        let mut window: [Option<Words>; 3] = [None, None, None];
        for &at in present.iter().filter(|at| **at <= revision) {
            let path = self.history.relative_path(&snapshot_name(at));
            let bytes = self.history.read(&snapshot_name(at))?.unwrap_or_default();
            let is_vouched = |at: u64| seals.get(at).is_some_and(|seal| !seal.adopted);
            window.rotate_left(1);
            window[2] = None;
            if seals.get(at).is_some_and(|seal| !seal.covers(&bytes)) {
                let or_reseal =
                    format!("{RESTORE}; if it was already damaged when it was sealed, delete its line in seals.jsonl");
                problems.push(damaged(
                    path,
                    "this snapshot was edited",
                    if is_vouched(at) { RESTORE } else { &or_reseal },
                ));
            } else if at == revision || (at.saturating_sub(1)..=at + 1).any(|near| near > 0 && !is_vouched(near)) {
                match State::parse(&path, &bytes)
                    .ok()
                    .filter(|it| it.revision() == Ok(at) && current.events().starts_with(it.events()))
                {
                    None => problems.push(damaged(
                        path,
                        "it is not a snapshot of this history; it, or project.json, was edited",
                        RESTORE,
                    )),
                    Some(snapshot) if at == revision && snapshot.document() != current.document() => {
                        let next_step =
                            "if you edited project.json on purpose, the next mutation takes a snapshot of that";
                        problems.push(damaged(
                            path,
                            format!("it differs from {PATH}; one of them was edited"),
                            next_step,
                        ));
                    }
                    Some(snapshot) => window[2] = Some(Words::of(&snapshot, at)),
                }
            }
            if let [before, Some(suspect), Some(after)] = &window
                && !is_vouched(suspect.revision)
                && let Some(place) = suspect.found_nowhere_else(before.as_ref(), after)
            {
                let path = self.history.relative_path(&snapshot_name(suspect.revision));
                problems.push(damaged(
                    path,
                    format!("{place} is worded as in no snapshot beside it, so it was edited"),
                    RESTORE,
                ));
            }
        }
        problems.extend(self.check_versions(&current));
        problems.extend(current.all::<Artifact>(Kind::Artifact).iter().filter_map(|it| self.check_artifact(it).err()));
        let sealed = present.iter().filter(|at| seals.get(**at).is_some()).count();
        Ok(Verification { ok: problems.is_empty(), revision, snapshots: present.len(), sealed, problems })
    }

    fn gaps(&self, present: &[u64], revision: u64) -> Vec<Error> {
        let path = |at| self.history.relative_path(&snapshot_name(at));
        let (mut problems, mut expected) = (Vec::new(), 1);
        for at in present.iter().copied().filter(|at| (1..=revision).contains(at)).chain([revision + 1]) {
            match at - expected {
                0 => {}
                1 => problems.push(damaged(path(expected), "this snapshot is missing", RESTORE)),
                more => problems.push(damaged(
                    path(expected),
                    format!("this snapshot and the next {} are missing", more - 1),
                    RESTORE,
                )),
            }
            expected = at + 1;
        }
        // Another process may have gone on since `project.json` was read.
        let latest =
            self.read_without_repair().ok().flatten().and_then(|state| state.revision().ok()).unwrap_or(revision);
        let ahead = present.last().filter(|newest| **newest > latest);
        problems.extend(ahead.map(|at| damaged(path(*at), format!("it is ahead of {PATH}"), "copy it over that file")));
        problems
    }

    fn check_versions(&self, state: &State) -> Vec<Error> {
        let check = |folder: &Folder, name: &str, version: &Version<'_>| {
            let message = match filed::read(folder, name).and_then(|record| record.map(|it| it.digest()).transpose()) {
                Ok(Some(hash)) if hash.to_string() == version.sha256 => return None,
                Ok(None) => "this file is missing".into(),
                _ => format!("it is not what revision {} filed", version.revision),
            };
            Some(damaged(folder.relative_path(name), message, RESTORE))
        };
        let versions: Vec<Version<'_>> = state.events().iter().filter_map(Version::filed_by).collect();
        let newest: BTreeMap<_, _> = versions.iter().map(|version| ((version.kind, version.id), version)).collect();
        let kept = versions.iter().filter_map(|it| check(&self.versions_of(it.kind, it.id), &it.name(), it));
        let current = newest.into_values().filter_map(|version| {
            let (folder, name) = self.current_file(version.kind, version.id);
            check(&folder, &name, version)
        });
        kept.chain(current).collect()
    }

    fn check_artifact(&self, it: &Artifact) -> Result<()> {
        let folder = self.folder.child("artifacts").child(&it.artifact_id);
        let (recorded, manifest) = (Json::of(it), filed::read(&folder, artifact::MANIFEST)?);
        let agrees =
            |manifest: Json| manifest.members().all(|(key, value)| recorded.get(key).is_none_or(|it| it == value));
        if !manifest.is_some_and(agrees) {
            return Err(damaged(&*it.manifest_path, "it is missing, or is not what was recorded", RESTORE));
        }
        artifact::check_files(&it.artifact_id, &it.files, &it.file_sha256, &|name| folder.read(name))
            .map_err(|error| Error { code: Code::SnapshotDamaged, next_step: RESTORE.into(), ..error })
    }
}

/// What a snapshot says that no command ever rewords. It is all there is to check one by that was
/// not sealed as it was written.
struct Words {
    revision: u64,
    by_place: BTreeMap<String, String>,
}

impl Words {
    fn of(snapshot: &State, revision: u64) -> Self {
        let mut by_place = BTreeMap::new();
        let mut note = |owner: &str, record: &Json, changing: &[&str]| {
            let fixed = record
                .members()
                .filter(|(field, _)| !changing.contains(field) && !matches!(*field, "updated_at" | "resolution_note"));
            let words =
                fixed.filter_map(|(field, value)| Some((field, value.as_text().filter(|text| !text.is_empty())?)));
            by_place.extend(words.map(|(field, text)| (format!("`{field}` of {owner}"), text.to_owned())));
        };
        for entry in
            Catalog::of(snapshot).entries.iter().filter(|entry| entry.id.is_some() && entry.kind != Kind::Session)
        {
            note(&entry.handle(), entry.record, entry.kind.row().adjustable);
        }
        for (key, changing) in
            [("project", &["updated"][..]), ("challenge", &["current_problem_frame", "desired_outcome"])]
        {
            snapshot.document().get(key).into_iter().for_each(|section| note(&format!("the {key}"), section, changing));
        }
        Self { revision, by_place }
    }

    fn found_nowhere_else(&self, before: Option<&Self>, after: &Self) -> Option<&str> {
        let is_alone = |(place, text): &(&String, &String)| {
            after.by_place.get(*place).is_some_and(|later| later != *text)
                && before.and_then(|before| before.by_place.get(*place)) != Some(text)
        };
        self.by_place.iter().find(is_alone).map(|(place, _)| place.as_str())
    }
}
