//! What one member adds to a pack, and what that costs.

use project_state_base::{Result, canonical};

use super::{FocusRequest, Member, MemberTests, Summary};
use crate::model::{Entity, Kind, OpenObservation, Uri};
use crate::query::tokens;

#[derive(Debug, Clone)]
pub(super) struct Share<'a> {
    pub(super) entity: &'a Entity,
    pub(super) member: Member,
    pub(super) tests: Option<MemberTests>,
    pub(super) observations: Vec<&'a OpenObservation>,
    pub(super) tokens: usize,
}

impl<'a> Share<'a> {
    pub(super) fn new(
        entity: &'a Entity,
        is_whole: bool,
        request: &FocusRequest,
        observations: Vec<&'a OpenObservation>,
    ) -> Result<Self> {
        let tests = request.include_tests.then(|| MemberTests {
            uri: entity.uri.clone(),
            paths: entity.tests.clone(),
            scenarios: entity.scenarios(),
        });
        let tests = tests.filter(|tests| !tests.paths.is_empty() || !tests.scenarios.is_empty());
        let member = if is_whole { Member::Whole(Box::new(entity.clone())) } else { summary(entity, entity.purpose()) };
        Self::costed(entity, member, tests, observations)
    }

    /// The same entity in brief.
    pub(super) fn summarised(&self) -> Result<Self> {
        Self::costed(self.entity, summary(self.entity, self.entity.purpose()), None, Vec::new())
    }

    /// The least that can be said of it. Nothing else in a summary can be long.
    pub(super) fn without_purpose(&self) -> Result<Self> {
        Self::costed(self.entity, summary(self.entity, None), None, Vec::new())
    }

    /// The component or screen that it should stay with.
    pub(super) fn family(&self) -> &'a str {
        let Entity { uri, kind, parent, .. } = self.entity;
        if *kind == Kind::VisualElement {
            uri.as_str().split('#').next().unwrap_or_default()
        } else {
            parent.as_ref().map_or(uri.as_str(), Uri::as_str)
        }
    }

    fn costed(
        entity: &'a Entity,
        member: Member,
        tests: Option<MemberTests>,
        observations: Vec<&'a OpenObservation>,
    ) -> Result<Self> {
        let mut text = format!("{}:{},", canonical::to_string(&entity.uri)?, canonical::to_string(&member)?);
        if let Some(tests) = &tests {
            text += &canonical::to_string(tests)?;
        }
        for observation in &observations {
            text += &canonical::to_string(observation)?;
        }
        Ok(Self { entity, member, tests, observations, tokens: tokens::count(&text) })
    }
}

fn summary(entity: &Entity, purpose: Option<String>) -> Member {
    Member::Summary(Summary {
        uri: entity.uri.clone(),
        title: entity.title.clone(),
        kind: entity.kind,
        status: entity.status,
        modifier: entity.modifier,
        purpose,
        summary_only: true,
    })
}
