//! Divides a pack that is over its ceiling into parts that are not.

use std::collections::HashMap;

use project_state_base::Result;

use super::share::Share;
use super::{Oversized, SuggestedSplit};
use crate::model::Uri;

pub(super) struct Plan<'a> {
    /// Each starts with the focus.
    pub(super) parts: Vec<Vec<Share<'a>>>,
    pub(super) oversized: Vec<Oversized>,
}

/// Plans parts of at most `budget` tokens from `shares`, of which the first is the focus.
pub(super) fn plan<'a>(shares: &[Share<'a>], budget: usize) -> Result<Plan<'a>> {
    let mut oversized = Vec::new();
    let mut fitted = |share: &Share<'a>, room: usize| {
        if share.tokens <= room {
            return Ok(Some(share.clone()));
        }
        oversized.push(Oversized { uri: share.entity.uri.clone(), token_count: share.tokens });
        share.summarised().map(|summary| Some(summary).filter(|summary| summary.tokens <= room))
    };

    let Some((focus, others)) = shares.split_first() else { return Ok(Plan { parts: Vec::new(), oversized }) };
    // A focus that left no room for the others would turn a larger ceiling into a smaller pack.
    let summaries = others.iter().map(|other| Ok(other.summarised()?.tokens)).collect::<Result<Vec<_>>>()?;
    let spare = budget.saturating_sub(focus.summarised()?.tokens);
    let reserved = summaries.into_iter().filter(|summary| *summary <= spare).max().unwrap_or(0);
    let focus = fitted(focus, budget - reserved)?;
    let room = focus.as_ref().map_or(0, |focus| budget - focus.tokens);
    let mut parts: Vec<Vec<Share<'a>>> = focus.iter().map(|focus| vec![focus.clone()]).collect();
    let mut used = 0;
    for family in families(others) {
        let family = family.into_iter().filter_map(|share| fitted(share, room).transpose());
        let family = family.collect::<Result<Vec<_>>>()?;
        let together = cost(&family);
        // A family that fits in one part starts a new part rather than straddle two.
        let mut needed = if together <= room { together } else { 0 };
        for share in family {
            if used + share.tokens.max(needed) > room {
                parts.push(focus.iter().cloned().collect());
                used = 0;
            }
            needed = 0;
            used += share.tokens;
            if let Some(part) = parts.last_mut() {
                part.push(share);
            }
        }
    }
    Ok(Plan { parts, oversized })
}

pub(super) fn cost<'a>(shares: impl IntoIterator<Item = &'a Share<'a>>) -> usize {
    shares.into_iter().map(|share| share.tokens).sum()
}

/// The shares by component or screen, in the order in which each first appears.
fn families<'s, 'a>(shares: &'s [Share<'a>]) -> Vec<Vec<&'s Share<'a>>> {
    let mut families: Vec<Vec<_>> = Vec::new();
    let mut places: HashMap<&str, usize> = HashMap::new();
    for share in shares {
        let place = *places.entry(share.family()).or_insert(families.len());
        families.resize_with(families.len().max(place + 1), Vec::new);
        families[place].push(share);
    }
    families
}

/// The most even way for two agents to share the pack, each with the focus.
pub(super) fn suggest(shares: &[Share<'_>], parts: &[Vec<Share<'_>>]) -> Option<SuggestedSplit> {
    let (focus, others) = shares.split_first()?;
    let by_part = parts.len() > 1;
    let mut units =
        if by_part { parts.iter().map(|part| part.iter().skip(1).collect()).collect() } else { families(others) };
    if units.len() < 2 {
        units = others.iter().map(|share| vec![share]).collect();
    }

    let costs: Vec<usize> = units.iter().map(|unit| cost(unit.iter().copied())).collect();
    let total: usize = costs.iter().sum();
    let before = costs.iter().scan(0, |sum, cost| Some(std::mem::replace(sum, *sum + cost)));
    let (cut, _) = before.enumerate().min_by_key(|(cut, before)| (*cut == 0, total.abs_diff(2 * before)))?;

    let (a, b) = units.split_at(cut);
    let uris = |side: &[Vec<&Share<'_>>]| -> Vec<Uri> {
        [focus].iter().chain(side.iter().flatten()).map(|share| share.entity.uri.clone()).collect()
    };
    let rationale = if by_part {
        format!("agent A fetches --part 1 to {cut}, agent B --part {} to {}", cut + 1, parts.len())
    } else {
        "the most even division of the tokens".into()
    };
    Some(SuggestedSplit {
        cut_at: b.first()?.first()?.entity.uri.clone(),
        agent_a_entities: uris(a),
        agent_b_entities: uris(b),
        rationale: format!("{rationale}; components and screens stay together where they fit"),
    })
}
