//! Divides a pack that is over its ceiling into parts that are not.

use std::collections::HashMap;

use project_state_base::Result;

use super::share::Share;
use super::{MOST_LISTED, Oversized, SuggestedSplit};
use crate::model::Uri;

/// Repeating the focus may add a quarter to the number of parts, and this many more.
const SPARE_PARTS: usize = 2;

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
    let first = fitted(focus, budget)?;
    let repeated = first.as_ref().map(|first| repeated_form(first, others, budget)).transpose()?;
    let room = repeated.as_ref().map_or(0, |repeated| budget - repeated.tokens);
    let mut used = first.as_ref().map_or(0, |first| first.tokens + room - budget);
    let mut parts: Vec<Vec<Share<'a>>> = first.into_iter().map(|first| vec![first]).collect();
    for family in families(others) {
        let family = family.into_iter().filter_map(|share| fitted(share, room).transpose());
        let family = family.collect::<Result<Vec<_>>>()?;
        let together = cost(&family);
        // A family that fits in one part starts a new part rather than straddle two.
        let mut needed = if together <= room { together } else { 0 };
        for share in family {
            if used + share.tokens.max(needed) > room {
                parts.push(repeated.iter().cloned().collect());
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

/// The form of the focus in the parts after the first: the fullest that leaves room for any member's summary, and
/// adds few parts. One that nearly filled each part would give a part for each member.
fn repeated_form<'a>(focus: &Share<'a>, others: &[Share<'a>], budget: usize) -> Result<Share<'a>> {
    let least = focus.without_purpose()?;
    let most_room = budget.saturating_sub(least.tokens);
    let total = cost(others);
    let parts_with = |room: usize| total.div_ceil(room.max(1));
    let fewest = parts_with(most_room);
    for form in [focus.clone(), focus.summarised()?, least] {
        let Some(room) = budget.checked_sub(form.tokens).filter(|_| form.tokens <= focus.tokens) else { continue };
        if parts_with(room) <= fewest + fewest / 4 + SPARE_PARTS && !loses_a_member(others, room, most_room)? {
            return Ok(form);
        }
    }
    Ok(focus.clone())
}

/// Whether a summary would fit in `most_room` and not in `room`. A larger ceiling could then give a smaller pack.
fn loses_a_member(shares: &[Share<'_>], room: usize, most_room: usize) -> Result<bool> {
    for share in shares.iter().filter(|share| share.tokens > room) {
        if (room + 1..=most_room).contains(&share.summarised()?.tokens) {
            return Ok(true);
        }
    }
    Ok(false)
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
        let shares = std::iter::once(&focus).chain(side.iter().flatten());
        shares.take(MOST_LISTED).map(|share| share.entity.uri.clone()).collect()
    };
    let total = |side: &[Vec<&Share<'_>>]| 1 + side.iter().map(Vec::len).sum::<usize>();
    let rationale = if by_part {
        format!("agent A fetches --part 1 to {cut}, agent B --part {} to {}", cut + 1, parts.len())
    } else {
        "the most even division of the tokens".into()
    };
    Some(SuggestedSplit {
        cut_at: b.first()?.first()?.entity.uri.clone(),
        agent_a_entities: uris(a),
        agent_a_total: total(a),
        agent_b_entities: uris(b),
        agent_b_total: total(b),
        rationale: format!("{rationale}; components and screens stay together where they fit"),
    })
}
