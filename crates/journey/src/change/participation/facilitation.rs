//! The facilitator's steps: prompts, guidance, and changes of pace and level.

use project_state_base::Result;

use super::session_edit::SessionEdit;
use crate::change::checks::{non_blank, require, required_text};
use crate::change::edit::PendingEvent;
use crate::json::object;
use crate::kinds::Kind;
use crate::shape::session::{
    ActionName, Adaptation, AdaptationSource, Dimension, FacilitatorLevel, Guidance, GuidanceRequest, Involvement,
    Pace, Prompt, PromptStatus,
};
use crate::shape::values::{AdaptationId, Chars, GuidanceId, Pattern, PromptId, pattern};

impl SessionEdit<'_> {
    pub(super) fn change_mode(&mut self, to: Involvement) -> Result<PendingEvent> {
        let from = std::mem::replace(&mut self.session.mode, to);
        require(from != to, format!("the session is in {to} already"), "nothing needs doing")?;
        if to == Involvement::Observe {
            self.close_prompt(None);
        }
        Ok(self.log(ActionName::ModeChanged, object! { from: from, to: to }))
    }

    pub(super) fn change_level(
        &mut self,
        to: FacilitatorLevel,
        reason: Option<&str>,
        source: AdaptationSource,
    ) -> Result<PendingEvent> {
        let from = std::mem::replace(&mut self.session.facilitator_level, to);
        require(from != to, format!("the facilitator is at {to} already"), "nothing needs doing")?;
        self.require_level_fits_pace()?;
        let reason = non_blank(reason).unwrap_or_else(|| format!("The level went from {from} to {to}."));
        let id = self.adapt(Dimension::FacilitatorLevel, [from, to].map(|it| it.to_string()), &reason, source);
        let details = object! { from: from, to: to, adaptation_id: id, reason: reason, source: source };
        Ok(PendingEvent { id: Some(id.0), ..self.log(ActionName::FacilitatorLevelChanged, details) })
    }

    fn require_level_fits_pace(&self) -> Result<()> {
        require(
            self.session.facilitator_level != FacilitatorLevel::LightTouch
                || self.session.guidance_state.pace != Pace::Slower,
            "LIGHT_TOUCH does not go with the SLOWER pace",
            "use `participate-mode --facilitator-level GUIDED`",
        )
    }

    fn adapt(
        &mut self,
        dimension: Dimension,
        [from, to]: [String; 2],
        reason: &str,
        source: AdaptationSource,
    ) -> AdaptationId {
        let id = AdaptationId(self.highest_ids.take(Kind::Adaptation));
        let prompt_id = self.open_prompt_id().ok();
        let (reason, created_at) = (Chars(reason.into()), self.now.clone());
        self.session.adaptations.push(Adaptation {
            id: id.clone(),
            dimension,
            from,
            to,
            reason,
            source,
            prompt_id,
            created_at,
        });
        self.session.guidance_state.last_adaptation_id = Some(id.clone());
        id
    }

    pub(super) fn prompt(
        &mut self,
        text: &str,
        [purpose, mindset, example]: [Option<String>; 3],
    ) -> Result<PendingEvent> {
        self.require_taking_part()?;
        self.require_level_fits_pace()?;
        let (prompt, session) = (required_text("prompt", text)?, &mut self.session);
        let is_explained = purpose.is_some() && mindset.is_some();
        let is_novices_first =
            session.facilitator_level == FacilitatorLevel::NoviceAssisted && session.prompts.is_empty();
        require(
            session.open_prompt().is_none(),
            "a prompt is still open",
            "answer it with `participate-add`, or skip it",
        )?;
        require(
            !is_novices_first || is_explained && example.is_some(),
            "a novice's first prompt comes with its purpose, a mindset and an example",
            "add --purpose, --mindset and --example",
        )?;
        require(
            session.guidance_state.pace != Pace::Slower || is_explained,
            "at the SLOWER pace every prompt comes with its purpose and a mindset",
            "add --purpose and --mindset",
        )?;
        require(!is_compound(&prompt.0), "the prompt asks for more than one thing", "ask for one thing at a time")?;

        session.guidance_state.purpose_explained |= purpose.is_some();
        session.guidance_state.mindset_explained |= mindset.is_some();
        session.guidance_state.example_shown |= example.is_some();
        let id = PromptId(self.highest_ids.take(Kind::Prompt));
        session.prompts.push(Prompt {
            id: id.clone(),
            purpose,
            mindset,
            example,
            prompt,
            guidance_level: session.facilitator_level,
            pace: session.guidance_state.pace,
            status: PromptStatus::Open,
            created_at: self.now.clone(),
            closed_at: None,
            answered_by: None,
        });
        Ok(PendingEvent { id: Some(id.0.clone()), ..self.log(ActionName::PromptOpened, object! { prompt_id: id }) })
    }

    pub(super) fn guide(
        &mut self,
        request: GuidanceRequest,
        response: &str,
        term: Option<String>,
        (reason, source): (Option<&str>, AdaptationSource),
    ) -> Result<PendingEvent> {
        let (prompt_id, response) = (self.open_prompt_id()?, required_text("response", response)?);
        let (state, mut adaptation_id) = (&mut self.session.guidance_state, None);
        match request {
            GuidanceRequest::Why => state.purpose_explained = true,
            GuidanceRequest::Example => state.example_shown = true,
            GuidanceRequest::Coaching => state.last_coaching = Some(response.0.clone()),
            GuidanceRequest::Define => require(term.is_some(), "DEFINE needs the term", "add --term")?,
            GuidanceRequest::Slower | GuidanceRequest::Faster => {
                let to = if request == GuidanceRequest::Slower { Pace::Slower } else { Pace::Faster };
                let from = std::mem::replace(&mut state.pace, to);
                require(from != to, format!("the pace is {to} already"), "use --request COACHING for other help")?;
                let reason = non_blank(reason).unwrap_or_else(|| response.0.clone());
                adaptation_id = Some(self.adapt(Dimension::Pace, [from, to].map(|it| it.to_string()), &reason, source));
            }
        }
        let id = GuidanceId(self.highest_ids.take(Kind::Guidance));
        let details = object! { guidance_id: id, prompt_id: prompt_id, request: request, adaptation_id: adaptation_id };
        let event = PendingEvent {
            action: "PARTICIPATION_GUIDANCE_RECORDED".into(),
            id: Some(id.0.clone()),
            other_ids: adaptation_id.iter().map(|id| id.0.clone()).collect(),
            ..self.log(ActionName::Guidance, details)
        };
        let created_at = self.now.clone();
        self.session.guidance_checkpoints.push(Guidance {
            id,
            prompt_id,
            request,
            term,
            response,
            adaptation_id,
            created_at,
        });
        Ok(event)
    }
}

fn is_compound(prompt: &str) -> bool {
    static LIST_ITEM: Pattern = pattern!(r"(?m)^[ \t]*(?:[-*•]|[0-9]+[.)])[ \t]+\S");
    static SECOND_ASK: Pattern = pattern!(concat!(
        r"(?i)(?:\b(?:and|then|also)\s+|[;\n]\s*)",
        r"(?:what|why|how|where|when|who|which|tell|name|describe|choose|rank|list|explain|identify|compare|add|move|map|write)\b",
    ));
    prompt.matches('?').count() > 1 || LIST_ITEM.find_all(prompt).count() > 1 || SECOND_ASK.is_match(prompt)
}

#[test]
fn a_prompt_that_asks_twice_is_compound() {
    for prompt in ["Who? Why?", "Pick:\n- a\n2) b", "Name one AND explain it", "Sort them; rank them", "Look.\nTell me"]
    {
        assert!(is_compound(prompt), "{prompt}");
    }
    for prompt in ["What do drivers and walkers share?", "Pick:\n- a", "Brand names, or sand maps?", "And whom?"] {
        assert!(!is_compound(prompt), "{prompt}");
    }
}
