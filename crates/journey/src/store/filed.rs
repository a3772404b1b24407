//! Records that are files of their own. Each version is kept under the revision that filed it, and
//! is written before that revision commits; the current file is a copy of the newest.

use std::collections::BTreeMap;

use project_state_base::{Code, Input, JsonBounds, Result};
use project_state_storage::disk::{Access, Folder};

use super::folder::JourneyStore;
use super::kept::Slot;
use crate::change::Filing;
use crate::ids::{self, HighestIds};
use crate::json::{Json, file_text};
use crate::kinds::{Kind, Location};
use crate::shape::Vocabulary;
use crate::state::State;

const ROUND: &str = "round.json";
/// The file in which the other tool stores a round.
const OTHER_TOOLS_ROUND: &str = "manifest.json";

/// A history event that filed a version.
pub(super) struct Version<'a> {
    pub(super) kind: Kind,
    pub(super) id: &'a str,
    pub(super) sha256: &'a str,
    pub(super) revision: u64,
}

impl<'a> Version<'a> {
    pub(super) fn filed_by(event: &'a Json) -> Option<Self> {
        let (action, details) = (event.text("action")?, event.get("details")?);
        let sha256 = details.text("sha256")?;
        let kind = Kind::ALL.iter().copied().find(|kind| kind.is_filed() && action.starts_with(&kind.action("")))?;
        let id = details.text(&kind.id_key()).filter(|id| ids::split(id).is_some())?;
        Some(Self { kind, id, sha256, revision: revision_of(event)? })
    }

    pub(super) fn filed_by_last_event(state: &'a State) -> Option<Self> {
        Self::filed_by(state.events().last()?)
    }

    /// The last version that `events` filed of each record.
    pub(super) fn newest(events: &'a [Json]) -> Vec<Self> {
        let versions = events.iter().filter_map(Self::filed_by).map(|version| ((version.kind, version.id), version));
        versions.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    pub(super) fn covers(&self, bytes: &[u8]) -> bool {
        parse(self.id, bytes).and_then(|record| record.digest()).is_ok_and(|hash| hash.to_string() == self.sha256)
    }

    pub(super) fn name(&self) -> String {
        format!("{}.rev-{:06}.json", self.id, self.revision)
    }
}

impl JourneyStore<'_> {
    /// The folder and the name of a record's current file.
    pub(super) fn current_file(&self, kind: Kind, id: &str) -> (Folder, String) {
        match kind.row().location {
            Location::Folders(parent) => (self.folder.child(parent).child(id), ROUND.into()),
            Location::Files(folder) | Location::Document(folder) | Location::Session(folder) => {
                (self.folder.child(folder), format!("{id}.json"))
            }
        }
    }

    pub(super) fn versions_of(&self, kind: Kind, id: &str) -> Folder {
        self.current_file(kind, id).0.child("versions")
    }

    pub(super) fn version_slot(&self, version: &Version<'_>) -> Slot {
        let folder = self.versions_of(version.kind, version.id);
        Slot { kept_in: folder.clone(), folder, name: version.name() }
    }

    pub(super) fn current_slot(&self, kind: Kind, id: &str) -> Slot {
        let (folder, name) = self.current_file(kind, id);
        Slot { folder, name, kept_in: self.versions_of(kind, id) }
    }

    /// Where the other tool keeps a round.
    pub(super) fn other_tools_slot(&self, kind: Kind, id: &str) -> Slot {
        Slot { name: OTHER_TOOLS_ROUND.into(), ..self.current_slot(kind, id) }
    }

    /// The ids in the names of filed records.
    pub(super) fn filed_ids(&self) -> Result<Vec<(Kind, String)>> {
        let mut all = Vec::new();
        for &kind in Kind::ALL {
            let (Location::Files(folder) | Location::Folders(folder)) = kind.row().location else { continue };
            let names = self.folder.child(folder).list()?;
            let mut filed: Vec<&str> = names.iter().map(|name| name.strip_suffix(".json").unwrap_or(name)).collect();
            filed.retain(|id| ids::split(id).is_some_and(|(prefix, _)| prefix == kind.row().prefix));
            filed.sort_by_key(|id| ids::split(id));
            all.extend(filed.into_iter().map(|id| (kind, id.to_owned())));
        }
        Ok(all)
    }

    /// Adds the filed records to `state`, and returns the highest ids in their file names.
    pub(super) fn load_filed(&self, state: &mut State) -> Result<HighestIds> {
        let mut highest_ids = HighestIds::default();
        for (kind, id) in self.filed_ids()? {
            highest_ids.note(&id);
            let (folder, name) = self.current_file(kind, &id);
            let theirs = || if kind == Kind::CouncilRound { read(&folder, OTHER_TOOLS_ROUND) } else { Ok(None) };
            match read(&folder, &name).and_then(|ours| ours.map_or_else(theirs, |ours| Ok(Some(ours)))) {
                Ok(Some(record)) if record.text("id").or(record.text("round_id")) == Some(&id) => {
                    state.put(kind, None, record)
                }
                Ok(Some(_)) => self.notices.add(
                    Code::JourneyInvalid,
                    format!("{} is ignored: its id is not {id}", folder.relative_path(&name)),
                ),
                Ok(None) => {}
                Err(error) => self.notices.add_problem(&error),
            }
        }
        Ok(highest_ids)
    }

    /// Saves the version that the newest event of `state` files.
    pub(super) fn save_version(&self, Filing { kind, id, record, previous }: &Filing, state: &State) -> Result<()> {
        let mut versions =
            state.events().iter().rev().filter_map(Version::filed_by).filter(|it| it.id == id && it.kind == *kind);
        let (Some(new), last) = (versions.next(), versions.next()) else { return Ok(()) };
        let keep = |name: &str, record| {
            self.versions_of(*kind, id).replace(name, file_text(record)?.as_bytes(), Access::Private)
        };
        // If another program changed the current file, save its content as a version too.
        if let Some(previous) = previous
            && Some(previous.digest()?.to_string().as_str()) != last.map(|last| last.sha256)
        {
            let name = format!("{id}.before-rev-{:06}.json", new.revision);
            keep(&name, previous)?;
            self.notices.add(
                Code::Adjusted,
                format!(
                    "{id} was last written by something else; this version includes that, which is also kept as versions/{name}"
                ),
            );
        }
        keep(&new.name(), record)
    }

    /// Makes current the version that the newest event filed, if it filed one.
    pub(super) fn publish_last_filing(&self, state: &State) -> Result<()> {
        let Some(version) = Version::filed_by_last_event(state) else { return Ok(()) };
        let (folder, name) = self.current_file(version.kind, version.id);
        let bytes = self.version_slot(&version).read()?;
        bytes.map_or(Ok(()), |bytes| folder.replace(&name, &bytes, Access::Private))
    }

    /// Like [`Self::publish_last_filing`], after a crash. If the current file was edited since, gives its copy's path.
    pub(super) fn finish_last_filing(&self, state: &State) -> Result<Option<String>> {
        let Some(version) = Version::filed_by_last_event(state) else { return Ok(None) };
        let Some(bytes) = self.version_slot(&version).read()? else { return Ok(None) };
        let is_a_version = |old: &[u8]| state.events().iter().filter_map(Version::filed_by).any(|it| it.covers(old));
        self.current_slot(version.kind, version.id).set(Some(&bytes), is_a_version)
    }

    /// Gives `state` the version that its newest event filed, which a crash may have kept from becoming current.
    pub(super) fn include_last_filing(&self, state: &mut State) -> Result<()> {
        let Some(version) = Version::filed_by_last_event(state) else { return Ok(()) };
        let (kind, id) = (version.kind, version.id.to_owned());
        if let Some(record) = read(&self.versions_of(kind, &id), &version.name())? {
            state.put_filed(kind, &id, record);
        }
        Ok(())
    }
}

pub(super) fn revision_of(event: &Json) -> Option<u64> {
    event.get("revision")?.plain().trim_end_matches(".0").parse().ok()
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Json> {
    Input { name, bytes, code: Code::JourneyInvalid }.json_object(JsonBounds::FILE).map(Json::Object)
}

pub(super) fn read(folder: &Folder, name: &str) -> Result<Option<Json>> {
    folder.read(name)?.map(|bytes| parse(&folder.relative_path(name), &bytes)).transpose()
}
