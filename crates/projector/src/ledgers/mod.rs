//! The ledger formats. Each module turns its files into [`Declarations`]; none resolves a name.

mod contract_map;
mod declarations;
mod fields;
mod flows;
pub(crate) mod integration;
mod lifecycle;
mod loose;
mod skeletons;
mod table;
mod trackers;
mod wiring;

use project_state_events::pipeline::Provenance;
use project_state_events::{Code, Digest, Error, JsonBounds, Place, Result, both, limits};
use serde::{Deserialize, Serialize};

pub(crate) use self::declarations::{
    Declarations, Declared, Endpoint, History, Progress, Reference, Relation, Row, WiringEdge,
};
use crate::model::{Class, Entity, Finding, Kind, Origin, Uri};
use crate::source::ledger_input;
use crate::yaml::Yaml;
use crate::{Source, Sources, observations, provenance};

/// One kind of ledger: where its files are, and how to read them.
struct Format {
    name: &'static str,
    folder: &'static str,
    accepts: fn(file_name: &str) -> bool,
    /// Whether a project needs no other ledger.
    is_enough: bool,
    /// Gets every file that `accepts` chose, sorted; at least one.
    read: fn(&[&Source], &mut Declarations) -> Result<()>,
}

/// In order of precedence: where two declare the same URI, the earlier wins.
const FORMATS: &[Format] = &[
    contract_map::FORMAT,
    flows::FORMAT,
    skeletons::FORMAT,
    integration::FORMAT,
    wiring::FORMAT,
    lifecycle::FORMAT,
    trackers::beads::FORMAT,
    trackers::task_master::FORMAT,
];

impl Format {
    fn parse(&self, files: &[&Source], earlier: &dyn ParsedLedgers) -> Result<Parsed> {
        let origin = provenance(files.iter().map(|file| file.hash())).digest();
        if let Some(parsed) = earlier.get(self.name, origin) {
            return Ok(parsed);
        }
        let mut parsed = Parsed(Declarations::new(files));
        (self.read)(files, &mut parsed.0)?;
        earlier.put(self.name, origin, &parsed);
        Ok(parsed)
    }

    fn covers(&self, path: &str) -> bool {
        // Editors keep their locks and swap files under hidden names.
        let accepts = |name: &str| !name.starts_with('.') && (self.accepts)(name);
        path.rsplit_once('/').is_some_and(|(folder, name)| folder == self.folder && accepts(name))
    }
}

/// The folders, from the project root, that can hold a source ledger.
pub fn source_folders() -> Vec<&'static str> {
    let mut folders: Vec<_> = FORMATS.iter().map(|format| format.folder).chain([observations::FOLDER]).collect();
    folders.sort_unstable();
    folders.dedup();
    folders
}

/// Whether the file at `path`, from the project root, is a source ledger.
pub fn is_source(path: &str) -> bool {
    path == observations::ACTIVE_PATH || FORMATS.iter().any(|format| format.covers(path))
}

/// The limit on the size of the file at `path`.
pub fn most_bytes(path: &str) -> u64 {
    if path == observations::ACTIVE_PATH { limits::OBSERVATION_BYTES } else { limits::FILE_BYTES }
}

/// Refuses the ledger at `path` if it is past a limit, for a fraction of what hashing and reading it cost.
pub fn require_within_limits(path: &str, bytes: &[u8]) -> Result<()> {
    let input = ledger_input(path, bytes);
    match path.rsplit('.').next() {
        // What is wrong in the observations is only a finding.
        _ if path == observations::ACTIVE_PATH => Ok(()),
        Some("yaml" | "yml") => Yaml::of(input).map(drop),
        Some("json") => input.json_text(JsonBounds::FILE).map(drop),
        Some("jsonl") => trackers::beads::content(input).map(drop),
        Some("md") => integration::text(input).map(drop),
        _ => Ok(()),
    }
}

/// Whether the project keeps no ledgers. Observations can be left by any tool.
pub fn describes_nothing(ledgers: &Provenance) -> bool {
    ledgers.sources.iter().all(|source| source.path == observations::ACTIVE_PATH)
}

/// Succeeds if these are enough for a projection. That takes a contract map or a tracker's file.
pub fn require_map(ledgers: &Provenance) -> Result<()> {
    if ledgers.sources.iter().any(|source| FORMATS.iter().any(|it| it.is_enough && it.covers(&source.path))) {
        return Ok(());
    }
    let next_step =
        "write the contract map, export beads or Task Master tasks, or name the project's folder with --project-root";
    let missing = Error::new(Code::LedgerMissing, "the contract map does not exist", next_step);
    Err(missing.at(Place::file("progress/contract-map.yaml")))
}

/// What the files of one format declare. It depends on their bytes alone, so it can be kept.
#[derive(Serialize, Deserialize)]
pub struct Parsed(Declarations);

/// Keeps what was parsed, by the name of its format and the hash of its files.
pub trait ParsedLedgers: Sync {
    /// What was put for these very files.
    fn get(&self, format: &'static str, origin: Digest) -> Option<Parsed>;
    /// Offers a parse for keeping.
    fn put(&self, format: &'static str, origin: Digest, parsed: &Parsed);
}

/// Keeps nothing.
impl ParsedLedgers for () {
    fn get(&self, _: &'static str, _: Digest) -> Option<Parsed> {
        None
    }

    fn put(&self, _: &'static str, _: Digest, _: &Parsed) {}
}

pub(crate) fn read(sources: &Sources, earlier: &dyn ParsedLedgers) -> Result<Declarations> {
    require_map(&sources.provenance())?;
    let parse = |formats: &[Format]| {
        let mut declarations = Declarations::default();
        for format in formats {
            let files: Vec<_> = sources.iter().filter(|source| format.covers(source.path())).collect();
            if !files.is_empty() {
                declarations.append(format.parse(&files, earlier)?.0);
            }
        }
        Ok::<_, Error>(declarations)
    };
    // The map is usually larger than all the rest.
    let (rest, map) = both(|| parse(&FORMATS[1..]), || parse(&FORMATS[..1]));
    let mut declarations = map?;
    declarations.append(rest?);
    declarations.sources.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(declarations)
}

/// Whether `entity` is of a sort that is offered as work. UI components and the map's flows only describe.
pub(crate) fn is_work(entity: &Entity) -> bool {
    match entity.kind {
        Kind::Capability | Kind::Task => true,
        Kind::Component => contract_map::FORMAT.covers(&entity.source_ledger),
        Kind::Flow => flows::FORMAT.covers(&entity.source_ledger),
        Kind::VisualElement | Kind::Token | Kind::Wire => false,
    }
}

/// The file that would have to declare `uri`, if that file does not exist.
pub(crate) fn absent_ledger(uri: &Uri, exists: impl Fn(&str) -> bool) -> Option<String> {
    let (folder, stem, endings): (_, _, &[&str]) = match uri.kind()? {
        Kind::Component | Kind::Capability | Kind::Task => return None,
        Kind::Flow => (flows::FORMAT.folder, "flows", &["yaml", "yml"]),
        Kind::Token => (skeletons::FORMAT.folder, "index", &["yaml", "yml"]),
        Kind::VisualElement => (skeletons::FORMAT.folder, uri.screen(), &["yaml", "yml", "draft.yaml", "draft.yml"]),
        Kind::Wire => (wiring::FORMAT.folder, "latest", &["json"]),
    };
    let paths: Vec<_> = endings.iter().map(|ending| format!("{folder}/{stem}.{ending}")).collect();
    if paths.iter().any(|path| exists(path)) { None } else { paths.into_iter().next() }
}

fn yaml_stem(file_name: &str) -> Option<&str> {
    file_name.strip_suffix(".yaml").or_else(|| file_name.strip_suffix(".yml"))
}

/// The first of `files`, which are one ledger under both of YAML's endings.
fn sole<'a>(files: &[&'a Source], declarations: &mut Declarations) -> Option<&'a Source> {
    let (first, twins) = files.split_first()?;
    for twin in twins {
        let message = format!("this file is not read, because {} exists too", first.path());
        declarations.findings.push(Finding::new(Class::RepeatedId, twin.path(), Origin::file(twin.path()), message));
    }
    Some(first)
}
