//! Where an entity is declared, and what is written there.

use std::collections::BTreeMap;

use project_state_base::Result;
use project_state_base::canonical::Json;
use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Entity, Kind, Modifier, Status, Uri};
use crate::{Node, View};

/// An entity's place in the ledgers.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Resolved {
    /// Its URI, after any renames.
    pub uri: Uri,
    /// What people call it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Always true.
    #[schemars(extend("const" = true))]
    pub found: bool,
    /// What it is.
    pub kind: Kind,
    /// How far along it is.
    pub status: Status,
    /// A condition beside the status.
    pub modifier: Option<Modifier>,
    /// The file that declares it.
    pub path: String,
    /// The RFC 6901 pointer to `node` in that file.
    pub jsonpointer: String,
    /// What the file has there.
    pub node: Json,
}

pub(super) fn resolve(view: &View, node: Node<'_>) -> Result<Resolved> {
    let entity = view.entity(node)?;
    let node = match entity.detail.read::<BTreeMap<String, Json>>() {
        Some(mut fields) if view.topology().has_children(node.position) => {
            fields.insert("capabilities".into(), capabilities(view, node)?);
            Json::of(&fields)?
        }
        Some(mut fields) if entity.kind == Kind::Task => {
            let subtasks = subtasks(view, &entity, node)?;
            fields.extend(
                (!subtasks.is_empty()).then(|| Json::of(&subtasks)).transpose()?.map(|it| ("subtasks".into(), it)),
            );
            Json::of(&fields)?
        }
        _ => entity.detail,
    };
    Ok(Resolved {
        uri: entity.uri,
        title: entity.title,
        found: true,
        kind: entity.kind,
        status: entity.status,
        modifier: entity.modifier,
        path: entity.source_ledger.to_string(),
        jsonpointer: entity.source_jsonpointer,
        node,
    })
}

/// The decision record with this URI or stem, unless an entity is called so.
pub(super) fn decision(view: &View, name: &str) -> Result<Option<Resolved>> {
    let records = if crate::lookup::matches(view, name).is_empty() { view.decisions()? } else { Vec::new() };
    let Some(record) = records.into_iter().find(|it| it.uri.as_str() == name || it.uri.body() == name) else {
        return Ok(None);
    };
    let (status, modifier) = record.standing.as_status();
    Ok(Some(Resolved {
        node: Json::of(&record)?,
        uri: record.uri,
        title: Some(record.title),
        found: true,
        kind: Kind::Decision,
        status,
        modifier,
        path: record.path,
        jsonpointer: String::new(),
    }))
}

/// The tasks that are written inside `task`, in their order there.
fn subtasks(view: &View, task: &Entity, node: Node<'_>) -> Result<Vec<Json>> {
    let (topology, list) = (view.topology(), format!("{}/subtasks/", task.source_jsonpointer));
    let mut in_order = BTreeMap::new();
    for child in topology.parts(node.position) {
        let child: Entity = view.fields(child)?;
        let place = child.source_jsonpointer.strip_prefix(&list).and_then(|place| place.parse::<usize>().ok());
        in_order.extend(place.map(|place| (place, child.detail)));
    }
    Ok(in_order.into_values().collect())
}

/// Puts a component's capabilities together again, as the list or the map that they came from.
fn capabilities(view: &View, component: Node<'_>) -> Result<Json> {
    let children = view.topology().children(component.position).map(|child| view.topology().node(child));
    let children = children.map(|child| Ok((child.short_name(), view.entity(child)?))).collect::<Result<Vec<_>>>()?;
    let listed = children.iter().map(|(name, child)| {
        let segment = child.source_jsonpointer.rsplit('/').next().filter(|last| last != name)?;
        Some((segment.parse::<usize>().ok()?, &child.detail))
    });
    match listed.collect::<Option<BTreeMap<_, _>>>() {
        Some(in_order) => Json::of(&in_order.into_values().collect::<Vec<_>>()),
        None => Json::of(&children.iter().map(|(name, child)| (name, &child.detail)).collect::<BTreeMap<_, _>>()),
    }
}
