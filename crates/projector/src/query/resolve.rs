//! Where an entity is declared, and what is written there.

use std::collections::BTreeMap;

use project_state_events::Result;
use project_state_events::canonical::Json;
use schemars::JsonSchema;
use serde::Serialize;

use super::lookup::short_name;
use crate::graph::Index;
use crate::model::{Kind, Modifier, Status, Uri};

/// An entity's place in the ledgers.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Resolved {
    /// Its URI, after any renames.
    pub uri: Uri,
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

pub(super) fn resolve(index: &Index<'_>, position: usize) -> Result<Resolved> {
    let entity = &index[position];
    let node = match (index.children(position), entity.detail.read::<BTreeMap<String, Json>>()) {
        (children @ [_, ..], Some(mut node)) => {
            node.insert("capabilities".into(), capabilities(index, children)?);
            Json::of(&node)?
        }
        _ => entity.detail.clone(),
    };
    Ok(Resolved {
        uri: entity.uri.clone(),
        found: true,
        kind: entity.kind,
        status: entity.status,
        modifier: entity.modifier,
        path: entity.source_ledger.to_string(),
        jsonpointer: entity.source_jsonpointer.clone(),
        node,
    })
}

/// Puts a component's capabilities together again, as the list or the map that they came from.
fn capabilities(index: &Index<'_>, children: &[usize]) -> Result<Json> {
    let children = || children.iter().map(|child| &index[*child]);
    let listed = children().map(|child| {
        let segment = child.source_jsonpointer.rsplit('/').next().filter(|last| *last != short_name(child))?;
        Some((segment.parse::<usize>().ok()?, &child.detail))
    });
    match listed.collect::<Option<BTreeMap<_, _>>>() {
        Some(in_order) => Json::of(&in_order.into_values().collect::<Vec<_>>()),
        None => Json::of(&children().map(|child| (short_name(child), &child.detail)).collect::<BTreeMap<_, _>>()),
    }
}
