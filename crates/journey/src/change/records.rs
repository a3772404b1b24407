//! Adding a record of any kind, and revising the judgements in one.

use project_state_base::{Code, Error, Result};

use super::checks::{invalid_record, non_blank, refusal, require};
use super::draft::Draft;
use super::edit::{Edit, PendingEvent};
use crate::catalog::{Catalog, Entry, is_closing_status};
use crate::json::{Json, Object, object};
use crate::kinds::{CLOSING_FIELDS, Form, Kind, TIMES};
use crate::rules;
use crate::shape::learning::{Assumption, AssumptionStatus};
use crate::shape::{Problem, read};

const SUPERSEDE_INSTEAD: &str = "add the new wording as a record, then use `project-state journey supersede`";

impl Edit {
    pub(super) fn add(&mut self, kind: Kind, draft: &Draft) -> Result<PendingEvent> {
        require_generic(kind)?;
        let (row, outline) = (kind.row(), kind.outline());
        let mut record = draft.fields(kind, &outline)?;
        require_open(&record)?;
        if record.iter().all(|(key, value)| key == "id" || value.is_blank()) {
            return Err(invalid_record(kind, &[Problem::new("", "the record says nothing")]));
        }
        if let Form::Text = row.form {
            let text = non_blank(record.text("text")).filter(|_| record.iter().count() == 1);
            let text =
                text.ok_or_else(|| invalid_record(kind, &[Problem::new("text", "it must be the only field")]))?;
            return Ok(PendingEvent::to(
                kind,
                self.store_record(kind, None, Json::Text(text))?,
                "ADDED",
                Object::default(),
            ));
        }

        let id = match self.reserved_id(kind, &record) {
            Some(id) if Catalog::of(&self.state).get(kind, &id).is_some() => {
                let message = format!("that review already has its packet, {id}");
                return Err(Error::new(Code::IdTaken, message, "file a new review for a new packet"));
            }
            Some(id) => id,
            None => self.allocate_id(kind, record.get("id"))?,
        };
        record.set_default("id", &id);
        let other_ids = self.fill_defaults(kind, &id, &mut record)?;
        row.starts_as.into_iter().for_each(|status| record.set_default("status", status));
        let times = TIMES.into_iter().filter(|time| outline.has(time) || kind.is_open() && *time == "created_at");
        times.for_each(|time| record.set_default(time, &self.now));
        outline.complete_object(&mut record);
        outline.order_fields(&mut record);
        let missing: Vec<String> = outline.missing(&record).map(|name| format!("`{name}`")).collect();
        if !missing.is_empty() {
            return Err(invalid_record(
                kind,
                &[Problem::new("", format!("a new {} needs {}", kind.noun(), missing.join(", ")))],
            ));
        }
        let id = self.store_record(kind, None, Json::Object(record))?;
        Ok(PendingEvent { other_ids, ..PendingEvent::to(kind, id, "ADDED", Object::default()) })
    }

    pub(super) fn update(&mut self, id: &str, draft: &Draft) -> Result<PendingEvent> {
        let kind = Catalog::of(&self.state).find(id)?.kind;
        self.revise(id, &draft.fields(kind, &kind.outline())?, &[], "UPDATED")
    }

    pub(super) fn set_assumption_status(
        &mut self,
        id: &str,
        status: AssumptionStatus,
        evidence: &[String],
        experiments: &[String],
        note: Option<&str>,
    ) -> Result<PendingEvent> {
        Catalog::of(&self.state).find_a(Kind::Assumption, id)?;
        let mut given = object! {
            status: status,
            evidence_ids: self.resolve(Some(Kind::Evidence), evidence)?,
            experiment_ids: self.resolve(Some(Kind::Experiment), experiments)?,
        };
        non_blank(note).into_iter().for_each(|note| given.set("resolution_note", &note));
        self.revise(id, &given, &["resolution_note"], "STATUS_CHANGED")
    }

    /// Fills what is empty, adds to lists and revises judgements. The event keeps each old value.
    fn revise(&mut self, id: &str, given: &Object, also_adjustable: &[&str], verb: &str) -> Result<PendingEvent> {
        let catalog = Catalog::of(&self.state);
        let entry = current(&catalog, id)?;
        let (kind, outline) = (entry.kind, entry.kind.outline());
        let Json::Object(old) = entry.record else {
            return Err(refusal(format!("{id} is nothing but words"), SUPERSEDE_INSTEAD));
        };
        let (mut record, mut changes) = (old.clone(), Object::default());
        for (field, value) in given.iter() {
            let (from, mut to) = (old.get(field), value.clone());
            outline.complete_field(field, &mut to);
            if let (Some(Json::List(kept)), Json::List(more)) = (from, &to) {
                to = Json::List(kept.iter().chain(more.iter().filter(|item| !kept.contains(item))).cloned().collect());
            }
            if from == Some(&to) || from.is_none() && to.is_blank() {
                continue;
            }
            let adds = from.is_none_or(Json::is_blank) || matches!((from, &to), (Some(Json::List(_)), Json::List(_)));
            let is_judgement = kind.row().adjustable.contains(&field) || also_adjustable.contains(&field);
            require(
                field != "id" && !TIMES.contains(&field),
                format!("`{field}` is not yours to set"),
                "leave it out",
            )?;
            require(
                adds || is_judgement,
                format!("`{field}` is part of what {id} says, and is never overwritten"),
                SUPERSEDE_INSTEAD,
            )?;
            require_open(&Object::default().with(field, &to))?;
            record.set(field, &to);
            changes.set(field, &object! { from: from, to: to });
        }
        require(!changes.is_empty(), format!("{id} already is as you give it"), "nothing needs doing")?;
        if outline.has("updated_at") {
            record.set("updated_at", &self.now);
        }
        let is_completed = changes.get("status").is_some() && record.text("status") == Some("complete");
        if is_completed && outline.has("completed_at") && record.get("completed_at").is_none_or(Json::is_blank) {
            record.set("completed_at", &self.now);
        }
        let record = Json::Object(record);
        if kind == Kind::Assumption {
            require_new_backing(&catalog, entry, &record)?;
        }
        let details = match kind.is_private() {
            true => object! { fields: changes.iter().map(|(field, _)| field).collect::<Vec<_>>() },
            false => object! { changes: changes },
        };
        Ok(PendingEvent::to(kind, self.store_record(kind, Some(entry.position), record)?, verb, details))
    }
}

/// The record `id`, if the commands that serve every kind may change it.
pub(super) fn current<'a>(catalog: &Catalog<'a>, id: &str) -> Result<Entry<'a>> {
    let entry = catalog.find(id)?;
    require_generic(entry.kind)?;
    require(
        catalog.closure(entry).is_none(),
        format!("{} is superseded or retired, and stays as it is", entry.handle()),
        &format!("`project-state journey why {}` shows what became of it", entry.handle()),
    )?;
    Ok(entry)
}

fn require_generic(kind: Kind) -> Result<()> {
    let command = kind.row().written_by;
    let next_step = format!("see `project-state journey {} --help`", command.unwrap_or_default());
    require(command.is_none(), format!("records of the kind {kind} have commands of their own"), &next_step)
}

/// Closing a record needs a reason, so it cannot be done by setting fields.
fn require_open(fields: &Object) -> Result<()> {
    let is_set = |field: &&str| fields.get(field).is_some_and(|value| !value.is_blank());
    let closes =
        fields.text("status").is_some_and(|it| is_closing_status(it.trim())) || CLOSING_FIELDS.iter().any(is_set);
    require(
        !closes,
        "a record is closed only with its reason",
        "use `project-state journey supersede` or `journey retire`",
    )
}

/// Reversing a verdict, or reopening a falsified assumption, needs backing that was not linked before.
fn require_new_backing(catalog: &Catalog<'_>, old: Entry<'_>, new: &Json) -> Result<()> {
    let (Some(before), Ok(after)) = (old.read::<Assumption>(), read::<Assumption>(new)) else { return Ok(()) };
    let overturns = before.status != after.status
        && (before.status == AssumptionStatus::Falsified || before.status.is_settled() && after.status.is_settled());
    let known = rules::links(old);
    let is_new_backing = |link: &(&str, &str)| !known.contains(link) && rules::is_backing(catalog, link.1);
    require(
        !overturns || rules::links(Entry { record: new, ..old }).iter().any(is_new_backing),
        format!("{} is {}, and only new evidence or a new experiment changes that", old.handle(), before.status),
        "name it with --evidence-id or --experiment-id",
    )
}
