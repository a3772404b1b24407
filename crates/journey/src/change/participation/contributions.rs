//! The user's steps: adding a contribution, and undoing one, which keeps its text.

use project_state_base::Result;

use super::session_edit::SessionEdit;
use crate::change::checks::{refusal, require, required_text};
use crate::change::edit::PendingEvent;
use crate::json::object;
use crate::kinds::Kind;
use crate::shape::session::{
    ActionName, BoardChange, Contribution, ContributionKind, ContributionStatus, Disposition, FromUser, Involvement,
    Phase,
};
use crate::shape::values::{Chars, ContributionId, Filled, List, Whole};

impl SessionEdit<'_> {
    pub(super) fn contribute(
        &mut self,
        kind: ContributionKind,
        content: &str,
        board_change: Option<&str>,
        disposition: Option<Disposition>,
    ) -> Result<PendingEvent> {
        self.require_taking_part()?;
        let prompt_id = match self.session.mode {
            Involvement::FacilitatedTurnByTurn => Some(self.open_prompt_id()?),
            _ => self.open_prompt_id().ok(),
        };
        let sealing = &self.session.sealed_coordination;
        let (usual, sealed_disposition) =
            (sealing.default_disposition, disposition.unwrap_or(sealing.default_disposition));
        require(
            sealed_disposition == usual || !matches!(sealing.phase, Phase::PreRound | Phase::RoundAOpen),
            format!("in {} every contribution is {usual}", sealing.phase),
            "leave --sealed-disposition out",
        )?;
        require(
            sealed_disposition == Disposition::None || sealing.round_id.is_some(),
            "the session has no round to seal a contribution for",
            "leave --sealed-disposition out",
        )?;

        let id = ContributionId(self.highest_ids.take(Kind::Contribution));
        if let Some(summary) = board_change {
            self.change_board(required_text("board-change", summary)?, vec![id.clone()]);
        }
        self.close_prompt(Some(&id));
        self.log(ActionName::ContributionAdded, object! { contribution_id: id, prompt_id: prompt_id });
        let details = object! { session_id: self.session.id, contribution_id: id, provenance: FromUser::UserProvided };
        self.session.contributions.push(Contribution {
            id: id.clone(),
            kind,
            content: required_text("content", content)?,
            provenance: FromUser::UserProvided,
            status: ContributionStatus::Active,
            supersedes: None,
            superseded_by: None,
            board_revision: self.session.board_revision,
            sealed_disposition,
            prompt_id,
            created_at: self.now.clone(),
        });
        Ok(PendingEvent { id: Some(id.0), ..PendingEvent::new("PARTICIPATION_CONTRIBUTION_ADDED", details) })
    }

    pub(super) fn undo(&mut self, named: Option<&str>, replacement: Option<&str>) -> Result<PendingEvent> {
        let content = replacement.map(|text| required_text("replacement", text)).transpose()?;
        let mut active =
            self.session.contributions.iter_mut().rev().filter(|it| it.status == ContributionStatus::Active);
        let Some(undone) = active.find(|it| named.is_none_or(|id| it.id.eq_ignore_ascii_case(id))) else {
            let message = format!("the session has no active contribution {}", named.unwrap_or("to undo"));
            return Err(refusal(message, "`project-state journey list contribution` shows them"));
        };
        let original = undone.clone();
        let new_id = content.is_some().then(|| ContributionId(self.highest_ids.take(Kind::Contribution)));
        undone.status = ContributionStatus::Superseded;
        undone.superseded_by = new_id.clone();

        let outcome = new_id.as_deref().map_or("was taken back".into(), |id| format!("gave way to {id}"));
        let ids = [original.id.clone()].into_iter().chain(new_id.clone()).collect();
        self.change_board(Chars(format!("{} {outcome}", &*original.id)), ids);
        let details = object! { contribution_id: original.id, replacement_id: new_id };
        if let Some((id, content)) = new_id.clone().zip(content) {
            self.session.contributions.push(Contribution {
                id,
                content,
                supersedes: Some(original.id.clone()),
                superseded_by: None,
                board_revision: self.session.board_revision,
                created_at: self.now.clone(),
                ..original.clone()
            });
        }
        Ok(PendingEvent { id: Some(new_id.unwrap_or(original.id).0), ..self.log(ActionName::UndoSupersede, details) })
    }

    fn change_board(&mut self, summary: Filled, ids: Vec<ContributionId>) {
        self.session.board_revision.0 += 1;
        let (revision, created_at) = (Whole(self.session.board_revision.0), self.now.clone());
        self.session.board_changes.push(BoardChange { revision, summary, contribution_ids: List(ids), created_at });
    }
}
