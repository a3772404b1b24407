//! The user's side: contributing, and taking a contribution back without losing its words.

use project_state_base::Result;

use super::Turn;
use crate::change::{Happened, filled, refusal, require};
use crate::json::object;
use crate::kinds::Kind;
use crate::shape::session::{
    ActionName, BoardChange, Contribution, ContributionKind, ContributionStatus, Disposition, FromUser, Involvement,
    Phase,
};
use crate::shape::values::{Chars, ContributionId, Filled, List, Whole};

impl Turn<'_> {
    pub(super) fn contribute(
        &mut self,
        kind: ContributionKind,
        content: &str,
        board_change: Option<&str>,
        disposition: Option<Disposition>,
    ) -> Result<Happened> {
        self.require_taking_part()?;
        let prompt_id = match self.session.mode {
            Involvement::FacilitatedTurnByTurn => Some(self.prompt_in_hand()?),
            _ => self.prompt_in_hand().ok(),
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

        let id = ContributionId(self.marks.take(Kind::Contribution));
        if let Some(summary) = board_change {
            self.change_board(filled("board-change", summary)?, vec![id.clone()]);
        }
        self.close_prompt(Some(&id));
        self.log(ActionName::ContributionAdded, object! { contribution_id: id, prompt_id: prompt_id });
        let details = object! { session_id: self.session.id, contribution_id: id, provenance: FromUser::UserProvided };
        self.session.contributions.push(Contribution {
            id: id.clone(),
            kind,
            content: filled("content", content)?,
            provenance: FromUser::UserProvided,
            status: ContributionStatus::Active,
            supersedes: None,
            superseded_by: None,
            board_revision: self.session.board_revision,
            sealed_disposition,
            prompt_id,
            created_at: self.now.clone(),
        });
        Ok(Happened { id: Some(id.0), ..Happened::new("PARTICIPATION_CONTRIBUTION_ADDED", details) })
    }

    pub(super) fn undo(&mut self, named: Option<&str>, replacement: Option<&str>) -> Result<Happened> {
        let content = replacement.map(|text| filled("replacement", text)).transpose()?;
        let mut active =
            self.session.contributions.iter_mut().rev().filter(|it| it.status == ContributionStatus::Active);
        let Some(undone) = active.find(|it| named.is_none_or(|id| it.id.eq_ignore_ascii_case(id))) else {
            let message = format!("the session has no active contribution {}", named.unwrap_or("to undo"));
            return Err(refusal(message, "`project-state journey list contribution` shows them"));
        };
        let original = undone.clone();
        let new_id = content.is_some().then(|| ContributionId(self.marks.take(Kind::Contribution)));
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
        Ok(Happened { id: Some(new_id.unwrap_or(original.id).0), ..self.log(ActionName::UndoSupersede, details) })
    }

    fn change_board(&mut self, summary: Filled, ids: Vec<ContributionId>) {
        self.session.board_revision.0 += 1;
        let (revision, created_at) = (Whole(self.session.board_revision.0), self.now.clone());
        self.session.board_changes.push(BoardChange { revision, summary, contribution_ids: List(ids), created_at });
    }
}
