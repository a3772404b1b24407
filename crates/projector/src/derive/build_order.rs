//! Levels, and the cycles that have none.

use std::collections::BTreeMap;

use project_state_base::Digest;
use project_state_base::text::first_n;

use super::Linkage;
use crate::graph::{Direction, Graph, Group};
use crate::model::{Bucket, CYCLE_LEVEL, Class, Finding, Uri};

const MEMBERS_NAMED: usize = 8;

pub(crate) fn build_order(linkage: &Linkage<'_>, needs: &Graph, groups: &[Group]) -> Vec<Bucket> {
    let mut levels: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    let mut buckets = Vec::new();
    // A group's rank is the lowest level that whatever needs it can have.
    needs.rank(groups, Direction::Outgoing, |group, lowest| {
        if group.is_cycle {
            buckets.push(cycle(linkage.topology.uris(group.entities.iter().copied())));
            return CYCLE_LEVEL + 1;
        }
        let level = if lowest == CYCLE_LEVEL { lowest + 1 } else { lowest };
        for &entity in group.entities.iter().filter(|at| linkage.entities[**at].kind.has_progress()) {
            levels.entry(level).or_default().push(entity);
        }
        level + 1
    });
    buckets.extend(levels.into_iter().map(|(level, mut members)| {
        members.sort_unstable();
        Bucket { level, entities: linkage.topology.uris(members), note: None, scc_id: None }
    }));
    // Stable, so a cycle stays after the cycles that it needs.
    buckets.sort_by_key(|bucket| bucket.level);
    buckets
}

fn cycle(entities: Vec<Uri>) -> Bucket {
    let members: Vec<&str> = entities.iter().map(Uri::as_str).collect();
    Bucket {
        level: CYCLE_LEVEL,
        scc_id: Some(format!("scc-{}", Digest::of(members.join("\n")).short())),
        note: Some("strongly-connected component: each member needs the others first".into()),
        entities,
    }
}

/// One finding for each cycle, placed at its first member.
pub(crate) fn cycle_findings(linkage: &Linkage<'_>, groups: &[Group], lines: &[Option<usize>]) -> Vec<Finding> {
    let finding = |group: &Group| {
        let &first = group.entities.first()?;
        let members = Vec::from_iter(group.entities.iter().map(|at| linkage.entities[*at].uri.as_str()));
        let message = match members[..] {
            [only] => format!("circular dependency: {only} needs itself"),
            _ => format!("circular dependency among {}", first_n(&members, MEMBERS_NAMED)),
        };
        let entity = &linkage.entities[first];
        Some(Finding::new(Class::CircularDependency, &entity.uri, entity.origin(lines[first]), message))
    };
    groups.iter().filter(|group| group.is_cycle).filter_map(finding).collect()
}
