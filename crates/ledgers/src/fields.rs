//! The keys that mean the same on a node of any ledger.

use std::collections::BTreeMap;

use project_state_base::canonical::{self, Json};
use project_state_base::{Code, Error, Result, UnknownWord, limits, same_word};

use crate::declarations::{Declared, Progress, Reference, Relation};
use crate::model::{Class, Entity, EntryPoint, Kind, Origin, Status, Uri};
use crate::paths::DeclaredPath;
use crate::yaml::{Node, Record, Without};

const RELATIONS: [(&str, Relation); 9] = [
    ("blocked_by", Relation::Needs),
    ("dependencies", Relation::Needs),
    ("dependencies_uris", Relation::Needs),
    ("blocking", Relation::Blocks),
    ("callees", Relation::Calls),
    ("callers", Relation::CalledBy),
    ("flow_refs", Relation::InFlow),
    ("visual_refs", Relation::BoundFrom),
    ("tokens_used", Relation::UsesToken),
];

/// The other keys that decide an entity's status, parts or paths.
const DECISIVE: [&str; 8] =
    ["status", "stage", "modifier", "calls", "entry_point", "capabilities", "source_paths", "test_paths"];
/// What people write for `dependencies`.
const NEED_LOOKALIKES: [&str; 3] = ["deps", "depends_on", "dependson"];

impl Declared {
    /// An entity of which only the place and the content are known.
    pub fn bare(kind: Kind, uri: Uri, origin: Origin, detail: Json) -> Result<Self> {
        Self::counted(kind, uri, origin, detail, count("scenarios", 0)?)
    }

    /// An entity with all that its node says. Its child entities are under `children_key`.
    pub(crate) fn read(kind: Kind, uri: Uri, record: &Record<'_>, children_key: Option<&str>) -> Result<Self> {
        let record = &record.clone().about(uri.as_str());
        if matches!(record.node, Node::List(_) | Node::Bool(..)) {
            record.wrong_shape("a map");
        }
        report_near_misses(record);
        let detail = Json::of(&Without(record.node, children_key))?;
        let mut declared = Self::counted(kind, uri, record.origin(), detail, test_count(record)?)?;
        declared.progress = progress(record).or_else(|| status_alone(record));
        report_invalid_globs(record);

        let entity = &mut declared.entity;
        entity.entity_uuid = record.text("entity_uuid").map(String::from);
        entity.last_touched = record.text("last_touched").map(String::from);
        entity.modifier = record.word("modifier");
        entity.entry_point = entry_point(record);
        let text_at = |key| if let Some(Node::Text(text)) = record.node.get(key) { Some(&**text) } else { None };
        // A `name` is often the id itself.
        let name = text_at("name").filter(|name| !entity.uri.as_str().ends_with(name));
        entity.set_title([text_at("title"), name, text_at("purpose"), text_at("description")].into_iter().flatten());
        for key in ["test_paths", "tests"] {
            if let Some(node) = record.node.get(key) {
                for_each_path(node, &mut |path| entity.tests.push(path.into()));
            }
        }

        let calls = if kind == Kind::Flow { Relation::Visits } else { Relation::Calls };
        for (key, relation) in RELATIONS.into_iter().chain([("calls", calls)]) {
            declared.references.extend(references(record, key, relation)?);
        }
        Ok(declared)
    }

    fn counted(kind: Kind, uri: Uri, origin: Origin, detail: Json, test_count: Json) -> Result<Self> {
        if uri.as_str().len() > limits::URI_BYTES {
            let message = format!("this id makes a URI longer than the limit of {} bytes", limits::URI_BYTES);
            return Err(Error::new(Code::LedgerInvalid, message, "shorten it").at((&origin).into()));
        }
        let entity = Entity {
            uri,
            kind,
            source_ledger: origin.path,
            source_jsonpointer: origin.jsonpointer.as_deref().unwrap_or_default().into(),
            descriptive: false,
            independent: false,
            rank: Vec::new(),
            remarks: Vec::new(),
            assignee: None,
            deferred_until: None,
            withheld: None,
            detail,
            test_count,
            status: Status::Planned,
            modifier: None,
            stage: None,
            parent: None,
            parents: Vec::new(),
            priority: None,
            entity_uuid: None,
            entry_point: None,
            last_touched: None,
            last_observation_severity: None,
            blocked_by: Vec::new(),
            blocking: Vec::new(),
            bundled: Default::default(),
            calls: Vec::new(),
            flow_refs: Vec::new(),
            visual_refs: Vec::new(),
            tests: Vec::new(),
            tests_with: Vec::new(),
            title: None,
            tokens: Vec::new(),
            unresolved: Vec::new(),
        };
        Ok(Self { entity, line: origin.line, progress: None, references: Vec::new(), children: Vec::new() })
    }
}

/// Any key may be in a node, so one that was meant as ours would otherwise be kept and ignored.
fn report_near_misses(record: &Record<'_>) {
    let Node::Map(entries) = record.node else {
        if let Some(name) = record.node.spelling().filter(|name| name.starts_with("id:")) {
            record.report(Class::UnknownWord, format!("`{name}` is read as one name; put a space after the colon"));
        }
        return;
    };
    for (key, _) in entries {
        let is_plain = key.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let word = if is_plain { key } else { key.split(':').next().unwrap_or_default() };
        let mut known = RELATIONS.iter().map(|(name, _)| *name).chain(DECISIVE);
        let meant = match NEED_LOOKALIKES.iter().any(|name| same_word(word, name)) {
            true => Some("dependencies"),
            false if is_plain => None,
            false => known.find(|name| same_word(word, name)),
        };
        if let Some(meant) = meant {
            let message = format!("the key `{key}` is not read; did you mean `{meant}: `?");
            record.field(key).as_ref().unwrap_or(record).report(Class::UnknownWord, message);
        }
    }
}

/// The references at `key`: a list, or a comma-separated string.
pub(crate) fn references(record: &Record<'_>, key: &str, relation: Relation) -> Result<Vec<Reference>> {
    let Some(field) = record.field(key) else { return Ok(Vec::new()) };
    let items: Vec<&Node<'_>> = match field.node {
        Node::List(items) => items.iter().collect(),
        Node::Map(by_property) if relation == Relation::UsesToken => by_property.iter().map(|(_, uri)| uri).collect(),
        Node::Map(nothing) if nothing.is_empty() => Vec::new(),
        single => vec![single],
    };
    let mut references = Vec::new();
    for item in items.into_iter().filter(|item| **item != Node::Null) {
        let reference = |target: &str| Reference::new(relation, target, field.origin_of(item));
        if let Some(names) = item.spelling() {
            references.extend(split_names(&names).map(reference));
        } else {
            field.report(Class::WrongShape, format!("`{key}` holds {}; expected names or URIs", item.shape()));
            if relation.is_need() {
                // A need that we cannot read must not pass for no need.
                references.push(reference(&canonical::to_string(item)?));
            }
        }
    }
    Ok(references)
}

pub(crate) fn split_names(names: &str) -> impl Iterator<Item = &str> {
    names.split(',').map(str::trim).filter(|name| !name.is_empty())
}

fn progress(record: &Record<'_>) -> Option<Progress> {
    let [status, stage] = ["status", "stage"].map(|key| record.text(key).filter(|word| !word.trim().is_empty()));
    let staged = stage.map(|word| {
        let (progress, unknown) = Progress::from_stage(&word);
        if let Some(expected) = unknown {
            record.unknown_word("stage", &word, &expected);
        }
        progress
    });
    if status.is_none() {
        return staged;
    }
    let stated = record.word("status").unwrap_or(Progress::at(Status::Planned));
    Some(match staged {
        Some(staged) => Progress { status: stated.status, modifier: stated.modifier.or(staged.modifier), ..staged },
        None => stated,
    })
}

/// `fares: VERIFIED` says what `fares: {status: VERIFIED}` does. In a list, a word alone is the name.
/// No status has more than two words, so a longer text is a description and no typo.
fn status_alone(record: &Record<'_>) -> Option<Progress> {
    let is_status = !record.is_item && !matches!(record.node, Node::Bool(..));
    let word = record.node.spelling().filter(|word| is_status && matches!(word.split_whitespace().count(), 1 | 2))?;
    word.parse().inspect_err(|expected: &UnknownWord| record.unknown_word("status", &word, expected)).ok()
}

fn report_invalid_globs(record: &Record<'_>) {
    for key in ["source_paths", "test_paths", "tests"] {
        let Some(node) = record.node.get(key) else { continue };
        for_each_path(node, &mut |path| {
            if let Some(fault) = DeclaredPath::fault(path) {
                let message = format!("`{path}` is not a valid glob, so it matches only itself: {fault}");
                record.field(key).as_ref().unwrap_or(record).report(Class::InvalidPattern, message);
            }
        });
    }
}

fn entry_point(record: &Record<'_>) -> Option<EntryPoint> {
    let is_switched_off = matches!(record.node.get("entry_point"), Some(Node::Bool(false, _)));
    let tag = if is_switched_off { None } else { record.word("entry_point") };
    tag.or(record.flag("flow_entry_point").then_some(EntryPoint::Flow))
}

fn test_count(record: &Record<'_>) -> Result<Json> {
    if let Some(own @ Node::Map(_)) = record.node.get("test_count") {
        return Json::of(own);
    }
    match (record.number("test_count"), record.node.get("test_scenarios")) {
        (Some(total), _) => count("total", total),
        (None, Some(Node::List(scenarios))) => count("scenarios", scenarios.len() as u64),
        (None, Some(Node::Map(scenarios))) => count("scenarios", scenarios.len() as u64),
        (None, single) => count("scenarios", single.is_some().into()),
    }
}

fn count(key: &str, number: u64) -> Result<Json> {
    Json::of(&BTreeMap::from([(key, number)]))
}

fn for_each_path(node: &Node<'_>, visit: &mut impl FnMut(&str)) {
    match node {
        Node::Text(path) if !path.trim().is_empty() => visit(path),
        nested => nested.children().for_each(|item| for_each_path(item, visit)),
    }
}
