//! Settles each entity's status from its own declaration, its component and the integration ledger.

use std::collections::{BTreeMap, HashMap};

use project_state_ledgers::declarations::{Declared, Progress, Row};

use super::names::Names;
use crate::model::{Modifier, Status};

pub(super) fn settle(nodes: &mut [Declared], rows: &BTreeMap<usize, &Row>, names: &Names<'_>) {
    let row_of = |component: usize| rows.get(&component).and_then(|row| row.progress.as_ref());
    let parent_of = |node: &Declared| names.position(node.entity.component()?.as_str());

    for (position, node) in nodes.iter_mut().enumerate() {
        if let Some(row) = row_of(position) {
            node.progress = Some(row.clone());
            node.entity.modifier = row.modifier.or(node.entity.modifier);
        }
        apply(node);
    }

    let mut least_advanced: HashMap<usize, Status> = HashMap::new();
    for position in 0..nodes.len() {
        let Some(parent) = parent_of(&nodes[position]) else { continue };
        let (inherited, modifier) = (nodes[parent].progress.clone(), nodes[parent].entity.modifier);
        let is_covered = row_of(parent).is_some_and(|row| row.status == Status::Verified);
        let capability = &mut nodes[position];
        if is_covered || capability.progress.is_none() {
            capability.progress = inherited;
            apply(capability);
        }
        capability.entity.modifier = combined_modifier(capability.entity.modifier, modifier);

        let least = least_advanced.entry(parent).or_insert(Status::Verified);
        *least = capability.entity.status.min(*least);
    }

    for (parent, status) in least_advanced {
        if nodes[parent].progress.is_none() {
            nodes[parent].entity.status = status;
        }
    }
}

fn apply(Declared { entity, progress, .. }: &mut Declared) {
    if let Some(Progress { status, modifier, stage, .. }) = progress {
        entity.status = *status;
        entity.stage.clone_from(stage);
        entity.modifier = combined_modifier(entity.modifier, *modifier);
    }
}

/// An entity has one modifier, and one that stops work must never be hidden by another.
fn combined_modifier(own: Option<Modifier>, other: Option<Modifier>) -> Option<Modifier> {
    own.into_iter().chain(other).find(|modifier| modifier.stops_work()).or(own).or(other)
}
