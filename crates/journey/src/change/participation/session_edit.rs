//! A session that is being changed, and the checks that every step shares.

use project_state_base::Result;

use crate::change::checks::{refusal, require};
use crate::change::edit::PendingEvent;
use crate::ids::HighestIds;
use crate::json::{Object, object};
use crate::shape::session::{Action, ActionName, Involvement, PromptStatus, Session, SessionStatus};
use crate::shape::values::{ContributionId, PromptId, Stamp};

/// A session while a step is taken in it.
pub(super) struct SessionEdit<'a> {
    pub(super) session: Session,
    pub(super) highest_ids: &'a mut HighestIds,
    pub(super) now: &'a Stamp,
}

impl SessionEdit<'_> {
    /// Logs the step in the session, and gives its history event.
    pub(super) fn log(&mut self, action: ActionName, details: Object) -> PendingEvent {
        let mut event_details = object! { session_id: self.session.id };
        event_details.extend(details.clone());
        self.session.updated_at = self.now.clone();
        self.session.actions.push(Action { action, at: self.now.clone(), details });
        PendingEvent::new(format!("PARTICIPATION_{action}"), event_details)
    }

    pub(super) fn require_active(&self) -> Result<()> {
        let is_active = self.session.status == SessionStatus::Active;
        require(is_active, "the session is paused", "use `participate-action --action RESUME`")
    }

    pub(super) fn require_taking_part(&self) -> Result<()> {
        self.require_active()?;
        let next_step = "use `participate-mode --mode COLLABORATE`";
        require(self.session.mode != Involvement::Observe, "the user is only observing", next_step)
    }

    pub(super) fn close_prompt(&mut self, answered_by: Option<&ContributionId>) {
        for prompt in self.session.prompts.iter_mut().filter(|prompt| prompt.status == PromptStatus::Open) {
            prompt.status = if answered_by.is_some() { PromptStatus::Answered } else { PromptStatus::Skipped };
            prompt.closed_at = Some(self.now.clone());
            prompt.answered_by = answered_by.cloned();
        }
    }

    pub(super) fn open_prompt_id(&self) -> Result<PromptId> {
        let none = || refusal("no prompt is open", "open one with `participate-prompt`");
        self.session.open_prompt().map(|prompt| prompt.id.clone()).ok_or_else(none)
    }
}
