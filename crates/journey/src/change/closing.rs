//! Superseding and retiring. The event has every detail; the record gets the fields that its kind allows.

use project_state_base::Result;

use super::checks::{require, required_text};
use super::edit::{Edit, PendingEvent};
use super::records::current;
use crate::catalog::Catalog;
use crate::json::{Json, Object, object};
use crate::kinds::Kind;
use crate::shape::learning::Assumption;

impl Edit {
    pub(super) fn supersede(&mut self, id: &str, by: &str, because: &[String]) -> Result<PendingEvent> {
        let catalog = Catalog::of(&self.state);
        let (old, new) = (current(&catalog, id)?, current(&catalog, by)?);
        let (kind, outline) = (old.kind, old.kind.outline());
        let is_packet_for_study = matches!((kind, new.kind), (Kind::Study | Kind::InternalStudy, Kind::ExternalPacket));
        require(!is_packet_for_study, "a packet never replaces its study", "keep both; the packet names its study")?;
        require(
            kind == new.kind && old.position != new.position,
            format!("{} can be superseded only by another record of the kind {kind}", old.handle()),
            &format!("add one with `project-state journey add {kind}`"),
        )?;
        let because = self.resolve(None, because)?;
        let is_other = |id: &String| *id != old.handle() && *id != new.handle();
        require(
            because.iter().any(is_other),
            "nothing but the two records is given as the reason",
            "name what changed your mind with --because",
        )?;

        let details = object! { superseded_by: new.handle(), changed_because: because };
        let has_word = kind.is_open() || outline.takes("status", "superseded");
        let status = if has_word { Some("superseded") } else { kind.row().retires_as };
        let closing_fields = details.clone().with("superseded_at", &self.now);
        self.close(id, status, &closing_fields, "SUPERSEDED", details)
    }

    pub(super) fn retire(&mut self, id: &str, reason: &str) -> Result<PendingEvent> {
        let catalog = Catalog::of(&self.state);
        let entry = current(&catalog, id)?;
        require(
            entry.kind != Kind::Assumption || entry.read::<Assumption>().is_none(),
            "an assumption is never retired, or its risk would leave the burn-down untested",
            "settle it with `project-state journey assumption`, or supersede it",
        )?;
        let reason = required_text("reason", reason)?;
        let closing_fields = object! { retired_reason: reason, retired_at: self.now };
        self.close(id, entry.kind.row().retires_as, &closing_fields, "RETIRED", object! { reason: reason })
    }

    fn close(
        &mut self,
        id: &str,
        status: Option<&str>,
        closing_fields: &Object,
        verb: &str,
        details: Object,
    ) -> Result<PendingEvent> {
        let catalog = Catalog::of(&self.state);
        let entry = catalog.find(id)?;
        let (kind, handle, outline) = (entry.kind, entry.handle(), entry.kind.outline());
        let mut record = entry.record.clone();
        if let Json::Object(fields) = &mut record {
            if let Some(status) = status {
                fields.set("status", status);
            }
            closing_fields
                .iter()
                .filter(|(field, _)| kind.is_open() || outline.has(field))
                .for_each(|(field, value)| fields.set(field, value));
        }
        let details = match entry.status().filter(|_| status.is_some()) {
            Some(before) => details.with("status_before", before),
            None => details,
        };
        if record != *entry.record {
            self.store_record(kind, Some(entry.position), record)?;
        }
        Ok(PendingEvent::to(kind, handle, verb, details))
    }
}
