//! Participation sessions: opening one, and taking a step in it.

mod contributions;
mod facilitation;
mod session_edit;

use project_state_base::Result;
use serde::Serialize;

use self::session_edit::SessionEdit;
use super::checks::{invalid_flag, non_blank, refusal, require};
use super::edit::{Edit, PendingEvent};
use crate::catalog::Catalog;
use crate::json::{Json, Object, object};
use crate::kinds::Kind;
use crate::shape::session::{
    ActionName, Activity, AdaptationSource, ContributionKind, Disposition, FacilitatorLevel, GuidanceRequest,
    GuidanceState, Involvement, Pace, Phase, Sealing, Session, SessionStatus,
};
use crate::shape::values::{RoundName, SessionId, Whole};
use crate::shape::{Shape, read, words};

words! { "SCREAMING_SNAKE_CASE":
    /// What the user does with the session itself.
    Control { Skip, Pause, Resume, Undo, HandBack, Exit, Complete }
}

/// How a session begins.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs, reason = "each field is its flag")]
pub struct SessionOptions {
    pub activity: Activity,
    pub mode: Involvement,
    pub facilitator_level: FacilitatorLevel,
    pub round_id: Option<String>,
    pub sealed_phase: Phase,
}

/// One thing that happens in a session.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant is a command, and each field its flag")]
pub enum Step {
    Mode {
        mode: Involvement,
    },
    Level {
        facilitator_level: FacilitatorLevel,
        change_reason: Option<String>,
        change_source: AdaptationSource,
    },
    Prompt {
        prompt: String,
        purpose: Option<String>,
        mindset: Option<String>,
        example: Option<String>,
    },
    Add {
        kind: ContributionKind,
        content: String,
        board_change: Option<String>,
        sealed_disposition: Option<Disposition>,
    },
    Guide {
        request: GuidanceRequest,
        response: String,
        term: Option<String>,
        adaptation_reason: Option<String>,
        adaptation_source: AdaptationSource,
    },
    Control {
        action: Control,
        contribution_id: Option<String>,
        replacement: Option<String>,
    },
}

impl Edit {
    pub(super) fn start_session(&mut self, options: &SessionOptions) -> Result<PendingEvent> {
        let SessionOptions { activity, mode, facilitator_level, sealed_phase: phase, .. } = *options;
        if let Some(live) = self.state.all::<Session>(Kind::Session).iter().find(|session| session.is_live()) {
            let next_step = format!(
                "end it: `project-state journey participate-action --session-id {} --action COMPLETE`",
                &*live.id
            );
            return Err(refusal(format!("{} is still live", &*live.id), next_step));
        }
        let round_id = non_blank(options.round_id.as_deref()).map(RoundName::try_from).transpose();
        let round_id = round_id.map_err(|cause| invalid_flag("round-id", cause))?;
        require(phase == Phase::None || round_id.is_some(), "a sealed phase belongs to a round", "add --round-id")?;
        let default_disposition = match phase {
            Phase::PreRound => Disposition::CommonPacketNextRound,
            Phase::RoundAOpen => Disposition::HoldUntilPostFreeze,
            Phase::None | Phase::PostFreeze => Disposition::None,
        };
        let session = Session {
            id: SessionId(self.highest_ids.take(Kind::Session)),
            mode,
            facilitator_level,
            activity,
            status: SessionStatus::Active,
            created_at: self.now.clone(),
            updated_at: self.now.clone(),
            prompts: Vec::new(),
            contributions: Vec::new(),
            board_revision: Whole(0),
            board_changes: Vec::new(),
            sealed_coordination: Sealing { applies_equally: round_id.is_some(), round_id, phase, default_disposition },
            guidance_state: GuidanceState {
                purpose_explained: false,
                mindset_explained: false,
                example_shown: false,
                pace: Pace::Standard,
                last_coaching: None,
                last_adaptation_id: None,
            },
            guidance_checkpoints: Vec::new(),
            adaptations: Vec::new(),
            actions: Vec::new(),
        };
        let mut edit = SessionEdit { session, highest_ids: &mut self.highest_ids, now: &self.now };
        let logged = edit.log(ActionName::Start, object! { mode: mode, facilitator_level: facilitator_level });
        self.state.put(Kind::Session, None, Json::of(&edit.session));
        let details = logged.details.with("activity", &activity);
        Ok(PendingEvent { id: Some(edit.session.id.0), ..PendingEvent::new("PARTICIPATION_STARTED", details) })
    }

    pub(super) fn participate(&mut self, session_id: &str, step: &Step) -> Result<PendingEvent> {
        let entry = Catalog::of(&self.state).find_a(Kind::Session, session_id)?;
        let session: Session = read(entry.record).map_err(|problem| crate::state::invalid(&[problem]))?;
        let message = format!("{} has ended as {}", &*session.id, session.status);
        require(session.is_live(), message, "begin another with `project-state journey participate-start`")?;

        let position = entry.position;
        let mut edit = SessionEdit { session, highest_ids: &mut self.highest_ids, now: &self.now };
        let event = match step {
            Step::Mode { mode } => edit.change_mode(*mode),
            Step::Level { facilitator_level, change_reason, change_source } => {
                edit.change_level(*facilitator_level, change_reason.as_deref(), *change_source)
            }
            Step::Prompt { prompt, purpose, mindset, example } => {
                edit.prompt(prompt, [purpose, mindset, example].map(|extra| non_blank(extra.as_deref())))
            }
            Step::Add { kind, content, board_change, sealed_disposition } => {
                edit.contribute(*kind, content, board_change.as_deref(), *sealed_disposition)
            }
            Step::Guide { request, response, term, adaptation_reason, adaptation_source } => edit.guide(
                *request,
                response,
                non_blank(term.as_deref()),
                (adaptation_reason.as_deref(), *adaptation_source),
            ),
            Step::Control { action, contribution_id, replacement } => {
                edit.control(*action, contribution_id.as_deref(), replacement.as_deref())
            }
        }?;
        // Two of the format's checks apply the current settings to the whole past of a session.
        if let Some(conflict) = edit.session.conflicts().first() {
            let message = format!("the session's past does not allow this: {conflict}");
            return Err(refusal(message, "complete the session, and start one with the new setting"));
        }
        self.state.put(Kind::Session, Some(position), Json::of(&edit.session));
        Ok(event)
    }
}

impl SessionEdit<'_> {
    fn control(
        &mut self,
        control: Control,
        contribution: Option<&str>,
        replacement: Option<&str>,
    ) -> Result<PendingEvent> {
        let has_undo_flags = contribution.is_some() || replacement.is_some();
        require(
            control == Control::Undo || !has_undo_flags,
            "only UNDO takes a contribution or a replacement",
            "leave them out",
        )?;
        let (status, action) = match control {
            Control::Undo => return self.undo(contribution, replacement),
            Control::Skip => {
                self.require_active()?;
                let prompt_id = self.open_prompt_id()?;
                self.close_prompt(None);
                return Ok(self.log(ActionName::Skip, object! { prompt_id: prompt_id }));
            }
            Control::Pause => (SessionStatus::Paused, ActionName::Pause),
            Control::Resume => (SessionStatus::Active, ActionName::Resume),
            Control::HandBack => (SessionStatus::HandedBack, ActionName::HandBack),
            Control::Exit => (SessionStatus::Exited, ActionName::Exit),
            Control::Complete => (SessionStatus::Completed, ActionName::Complete),
        };
        require(self.session.status != status, format!("the session is {status} already"), "nothing needs doing")?;
        self.session.status = status;
        if !self.session.is_live() {
            self.close_prompt(None);
        }
        Ok(self.log(action, Object::default()))
    }
}
