//! Answers in the shapes that callers of the Python script `query.py` read.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use project_state_base::canonical::{self, Json};
use project_state_base::{Error, Result};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::{Answer, Body, FocusPack, FocusRequest, Query, Resolved, TooBig, tokens};
use crate::graph::{List, neighbourhood};
use crate::model::{Kind, Modifier, Uri};
use crate::{Node, View};

const HOT_SUBJECTS: usize = 5;
const NODE_KEYS: [&str; 9] =
    ["kind", "entity_uuid", "status", "modifier", "blocking", "blocked_by", "visual_refs", "flow_refs", "test_count"];

/// The keys of an answer whose shape `--compat` changes.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct CompatBody(BTreeMap<String, Json>);

impl CompatBody {
    fn of(object: &impl Serialize) -> Result<Self> {
        Json::of(object)?.read().map(Self).ok_or_else(|| Error::internal("an answer is not an object"))
    }

    fn with(mut self, key: &str, value: &impl Serialize) -> Result<Self> {
        self.0.insert(key.into(), Json::of(value)?);
        Ok(self)
    }
}

pub(super) fn answer(view: &View, query: &Query) -> Result<Body> {
    if let Query::FocusPack(request) = query {
        return focus_pack(view, request);
    }
    let reshaped = match (query, query.answer(view)?.body) {
        (_, Body::Resolved(resolved)) => with_projected_node(view, &resolved)?,
        (Query::Impact { .. }, Body::NotFound(not_found)) => CompatBody::of(&not_found)?
            .with("retest_set", &json!([]))?
            .with("retest_count", &0)?
            .with("tests", &json!([]))?
            .with("via", &json!({}))?,
        (_, unchanged) => return Ok(unchanged),
    };
    Ok(Body::Compat(reshaped))
}

/// To those callers `TBC` is the status of a visual-only element; here it is its modifier.
pub(super) fn visual_only(view: &View, modifier: Option<Modifier>) -> Result<CompatBody> {
    let is_visual_only = |node: &Node<'_>| node.kind == Kind::VisualElement && node.modifier == Some(Modifier::Tbc);
    let matches = view.nodes().filter(is_visual_only).filter(|node| modifier.is_none() || node.modifier == modifier);
    let entities: Vec<Uri> = matches.map(|node| node.uri()).collect();
    CompatBody::of(&json!({"status": Modifier::Tbc, "modifier": modifier, "entities": entities}))
}

fn with_projected_node(view: &View, resolved: &Resolved) -> Result<CompatBody> {
    let (topology, node) = (view.topology(), view.find(resolved.uri.as_str())?);
    let mut entity = view.entity(node)?;
    // Those callers know nothing of bundles.
    entity.blocked_by = topology.uris(topology.targets(node.position, List::Needs, &mut HashSet::new()));
    entity.blocking = topology.uris(topology.needed_by(node.position));
    let CompatBody(mut node) = CompatBody::of(&entity)?;
    node.retain(|key, _| NODE_KEYS.contains(&key.as_str()));
    CompatBody::of(resolved)?.with("node", &node)
}

fn focus_pack(view: &View, request: &FocusRequest) -> Result<Body> {
    let mut last_week = view.observations_summary()?.last_7_days;
    last_week.hot_subjects.truncate(HOT_SUBJECTS);
    let summary = request.include_observations.then_some(last_week);
    // The summary is in the pack and in each of its parts, so it comes off the ceiling.
    let summary_tokens = summary.as_ref().map(canonical::to_string).transpose()?.map_or(0, |it| tokens::count(&it));
    let ceiling = request.ceiling.saturating_sub(summary_tokens);
    let rest = FocusRequest { ceiling, include_observations: false, ..request.clone() };

    let Answer { body, .. } = Query::FocusPack(rest).answer(view)?;
    let reshaped = match body {
        Body::FocusPack(pack) => {
            let pack = FocusPack { ceiling: request.ceiling, token_count: pack.token_count + summary_tokens, ..pack };
            let mut reshaped = with_tests_by_uri(&pack)?;
            reshaped.0.remove("observations");
            match summary {
                Some(summary) => reshaped.with("observations", &summary)?,
                None => reshaped,
            }
        }
        Body::TooBig(mut too_big) => {
            too_big.ceiling = request.ceiling;
            too_big.token_count += summary_tokens;
            too_big.parts.iter_mut().for_each(|part| part.token_count += summary_tokens);
            with_entities(view, &too_big)?
        }
        not_found => CompatBody::of(&not_found)?.with("error", &"URI not in projection")?,
    };
    Ok(Body::Compat(reshaped))
}

fn with_tests_by_uri(pack: &FocusPack) -> Result<CompatBody> {
    #[derive(Serialize)]
    struct Tests<'a> {
        paths: &'a [String],
        scenarios: &'a [Json],
    }
    let tests = pack.tests.iter().map(|of| (&of.uri, Tests { paths: &of.paths, scenarios: &of.scenarios }));
    CompatBody::of(pack)?.with("tests", &tests.collect::<BTreeMap<_, _>>())
}

fn with_entities(view: &View, too_big: &TooBig) -> Result<CompatBody> {
    let focus = view.find(too_big.uri.as_str())?;
    let members: BTreeSet<usize> = neighbourhood(view.topology(), focus.position, too_big.depth).collect();
    CompatBody::of(too_big)?.with("entities", &view.topology().uris(members))
}
