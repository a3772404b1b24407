//! Entities by position, so that walks work on integers.

use std::collections::HashMap;
use std::ops;

use crate::model::{Entity, Uri};

/// One of an entity's lists of URIs.
pub(crate) type List = fn(&Entity) -> &Vec<Uri>;

pub(crate) const NEEDS: List = |entity| &entity.blocked_by;
pub(crate) const CALLS: List = |entity| &entity.calls;
pub(crate) const FLOWS: List = |entity| &entity.flow_refs;
pub(crate) const VISUALS: List = |entity| &entity.visual_refs;
pub(crate) const TOKENS: List = |entity| &entity.tokens;

/// Entities in URI order, so sorting positions sorts URIs.
pub(crate) struct Index<'a> {
    entities: &'a [Entity],
    positions: HashMap<&'a str, usize>,
    children: Vec<Vec<usize>>,
}

impl<'a> Index<'a> {
    pub(crate) fn new(entities: &'a [Entity]) -> Self {
        let positions = entities.iter().map(|entity| entity.uri.as_str()).zip(0..).collect();
        let mut index = Self { entities, positions, children: vec![Vec::new(); entities.len()] };
        for child in 0..entities.len() {
            if let Some(parent) = index.parent(child) {
                index.children[parent].push(child);
            }
        }
        index
    }

    pub(crate) fn len(&self) -> usize {
        self.entities.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, &'a Entity)> + use<'a> {
        self.entities.iter().enumerate()
    }

    pub(crate) fn position(&self, uri: &str) -> Option<usize> {
        self.positions.get(uri).copied()
    }

    pub(crate) fn parent(&self, position: usize) -> Option<usize> {
        self.position(self[position].parent.as_ref()?.as_str())
    }

    pub(crate) fn children(&self, position: usize) -> &[usize] {
        &self.children[position]
    }

    /// The entity and, since a component stands for them too, its capabilities.
    pub(crate) fn with_children(&self, position: usize) -> impl Iterator<Item = usize> {
        [position].into_iter().chain(self.children(position).iter().copied())
    }

    /// The entity and, if it is a capability, its component.
    pub(crate) fn with_parent(&self, position: usize) -> impl Iterator<Item = usize> + use<> {
        [position].into_iter().chain(self.parent(position))
    }

    /// The entities in one list of the entity at `position`.
    pub(crate) fn listed(&self, position: usize, list: List) -> impl Iterator<Item = usize> {
        list(&self[position]).iter().filter_map(|uri| self.position(uri.as_str()))
    }

    pub(crate) fn uris(&self, positions: impl IntoIterator<Item = usize>) -> Vec<Uri> {
        positions.into_iter().map(|position| self[position].uri.clone()).collect()
    }
}

impl ops::Index<usize> for Index<'_> {
    type Output = Entity;

    fn index(&self, position: usize) -> &Entity {
        &self.entities[position]
    }
}
