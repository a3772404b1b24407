//! Focus packs: all that an agent needs to start on one entity, and nothing else.

mod answer;
mod share;
mod split;

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;

use project_state_base::{Code, Error, Result, canonical};

pub use self::answer::{FocusPack, Member, TooBig};
use self::answer::{MemberTests, Oversized, Part, SuggestedSplit, Summary};
use self::share::Share;
use super::{Answer, Body, tokens};
use crate::graph::pack_members;
use crate::model::{Entity, OpenObservation, Uri};
use crate::{Node, View};

/// The reply for a pack that is too big must not be too big itself, so its lists of entities stop here.
const MOST_LISTED: usize = 100;
const MOST_PARTS_LISTED: usize = 250;

/// What to pack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FocusRequest {
    /// The entity to start on.
    pub uri: String,
    /// How many edges to walk.
    pub depth: u32,
    /// The most tokens that a reply may have.
    pub ceiling: usize,
    /// Add the members' test paths and scenarios.
    pub include_tests: bool,
    /// Add the unresolved observations about the members.
    pub include_observations: bool,
    /// Return this part of a pack that is over the ceiling.
    pub part: Option<NonZeroUsize>,
}

impl FocusRequest {
    /// How many edges are walked unless the caller says otherwise.
    pub const DEFAULT_DEPTH: u32 = 2;
    /// The ceiling unless the caller says otherwise.
    pub const DEFAULT_CEILING: usize = 60_000;

    /// The whole pack of `uri`, with the defaults.
    pub fn of(uri: impl Into<String>) -> Self {
        Self {
            uri: uri.into(),
            depth: Self::DEFAULT_DEPTH,
            ceiling: Self::DEFAULT_CEILING,
            include_tests: false,
            include_observations: false,
            part: None,
        }
    }
}

pub(super) fn focus(view: &View, focus: Node<'_>, request: &FocusRequest, heading: &Answer<()>) -> Result<Body> {
    let members = pack_members(view.topology(), focus.position, request.depth);
    let members = members.iter().map(|it| Ok((view.fields(it.entity)?, it.is_whole))).collect::<Result<Vec<_>>>()?;
    let observations = if request.include_observations { view.observations()? } else { Vec::new() };
    let (shares, uri) = (shares(&members, request, &observations)?, focus.uri());
    let packer = Packer::new(&uri, request, heading)?;
    let wanted = request.part.map(NonZeroUsize::get);
    if packer.tokens(&shares) <= request.ceiling {
        return match wanted {
            None | Some(1) => Ok(Body::FocusPack(packer.pack(&shares, wanted))),
            Some(part) => Err(no_such_part(part, 1)),
        };
    }
    let plan = split::plan(&shares, request.ceiling.saturating_sub(packer.frame_tokens))?;
    match wanted {
        None => Ok(Body::TooBig(packer.too_big(&shares, plan))),
        Some(part) => match plan.parts.get(part - 1) {
            Some(shares) => Ok(Body::FocusPack(packer.pack(shares, wanted))),
            None => Err(no_such_part(part, plan.parts.len())),
        },
    }
}

/// `members` are entities, each with whether it is shown whole.
fn shares<'a>(
    members: &'a [(Entity, bool)],
    request: &FocusRequest,
    observations: &'a [OpenObservation],
) -> Result<Vec<Share<'a>>> {
    let places: HashMap<&Uri, usize> = members.iter().map(|(entity, _)| &entity.uri).zip(0..).collect();
    // An observation travels once, with the first member that it is about.
    let mut carried = vec![Vec::new(); members.len()];
    for observation in observations {
        if let Some(&first) = observation.about.iter().filter_map(|uri| places.get(uri)).min() {
            carried[first].push(observation);
        }
    }
    let shares = members.iter().zip(carried);
    shares.map(|((entity, is_whole), carried)| Share::new(entity, *is_whole, request, carried)).collect()
}

fn no_such_part(part: usize, count: usize) -> Error {
    let message = format!("there is no part {part}; under this ceiling the pack has {count}");
    Error::new(Code::PartNotFound, message, "run the same command without --part to see its parts")
}

struct Packer<'a> {
    uri: &'a Uri,
    request: &'a FocusRequest,
    /// What a reply costs before any member. A reply's size is this plus its members' shares, so
    /// a part's size is known exactly before it is built.
    frame_tokens: usize,
}

impl<'a> Packer<'a> {
    fn new(uri: &'a Uri, request: &'a FocusRequest, heading: &Answer<()>) -> Result<Self> {
        let packer = Self { uri, request, frame_tokens: 0 };
        // Stands in for the counts, and does not depend on the ceiling: a pack must not grow
        // when it is asked for again with its own size as the ceiling.
        let large = 999_999;
        let frame = FocusPack { ceiling: large, token_count: large, ..packer.pack(&[], Some(1)) };
        Ok(Self { frame_tokens: tokens::count(&canonical::to_string(&heading.with(frame))?), ..packer })
    }

    fn tokens(&self, shares: &[Share<'_>]) -> usize {
        self.frame_tokens + split::cost(shares)
    }

    fn pack(&self, shares: &[Share<'_>], part: Option<usize>) -> FocusPack {
        let pack: BTreeMap<_, _> =
            shares.iter().map(|share| (share.entity.uri.clone(), share.member.clone())).collect();
        FocusPack {
            uri: self.uri.clone(),
            found: true,
            depth: self.request.depth,
            ceiling: self.request.ceiling,
            part,
            token_count: self.tokens(shares),
            entity_count: pack.len(),
            pack,
            tests: shares.iter().filter_map(|share| share.tests.clone()).collect(),
            observations: shares.iter().flat_map(|share| &share.observations).map(|each| (*each).clone()).collect(),
        }
    }

    fn too_big(&self, shares: &[Share<'_>], plan: split::Plan<'_>) -> TooBig {
        let mut remediation = match plan.parts.len() {
            0 => "not even the entity's summary fits; raise --ceiling".to_owned(),
            count => format!(
                "run the same command with --part N, for N from 1 to {count}, and with --projection-id so that the \
                 parts cannot straddle an edit; or lower --depth, or raise --ceiling"
            ),
        };
        if !plan.parts.is_empty() && !plan.oversized.is_empty() {
            remediation += "; the entities under `oversized` fit in no part, so read them with `query resolve`";
        }
        let part = |(shares, part): (&Vec<Share<'_>>, usize)| Part {
            part,
            token_count: self.tokens(shares),
            entity_count: shares.len(),
        };
        TooBig {
            error: "FOCUS_PACK_TOO_BIG",
            uri: self.uri.clone(),
            found: true,
            depth: self.request.depth,
            ceiling: self.request.ceiling,
            token_count: self.tokens(shares),
            entity_count: shares.len(),
            remediation,
            suggested_splits: split::suggest(shares, &plan.parts).into_iter().collect(),
            parts: plan.parts.iter().zip(1..=MOST_PARTS_LISTED).map(part).collect(),
            parts_total: plan.parts.len(),
            oversized_total: plan.oversized.len(),
            oversized: plan.oversized.into_iter().take(MOST_LISTED).collect(),
        }
    }
}
