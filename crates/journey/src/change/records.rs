//! Adding a record of any kind, and revising the judgements in one.

use project_state_base::{Code, Error, Result};

use super::checks::{invalid_fields, non_blank, refusal, require, require_none, together, unfilled_template};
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
        let (mut record, flag_problems) = draft.fields(&outline);
        require_open(&record)?;
        let says_nothing = record.iter().all(|(key, value)| key == "id" || value.is_blank());
        require_none(invalid_fields(kind, Problem::when(says_nothing, "", "the record says nothing").as_slice()))?;
        self.warnings.extend(unfilled_template(kind, &record));
        if let Form::Text = row.form {
            return self.add_text(kind, &record);
        }
        self.warnings.extend(kind.near_misses(&record));

        let mut faults = Vec::new();
        let id = self.new_id(kind, &record).unwrap_or_else(|fault| {
            faults.push(fault);
            let stand_in = self.highest_ids.next(kind);
            record.set("id", &stand_in);
            stand_in
        });
        record.set_default("id", &id);
        let other_ids = self.fill_defaults(kind, &id, &mut record);
        if let Some(status) = row.starts_as {
            record.set_default("status", status);
        }
        let times = TIMES.into_iter().filter(|time| outline.has(time) || kind.is_open() && *time == "created_at");
        times.for_each(|time| record.set_default(time, &self.now));
        outline.complete_object(&mut record);
        outline.order_fields(&mut record);
        let other_ids = match other_ids {
            Ok(other_ids) => other_ids,
            Err(fault) => {
                faults.push(fault);
                faults.extend(invalid_fields(kind, &flag_problems_first(flag_problems, kind.field_faults(&record))));
                return Err(together(faults));
            }
        };
        let record = Json::Object(record);
        let problems = flag_problems_first(flag_problems, kind.faults(&record));
        let id = self.store_or_refuse(kind, None, record, &problems, faults)?;
        Ok(PendingEvent { other_ids, ..PendingEvent::to(kind, id, "ADDED", Object::default()) })
    }

    fn add_text(&mut self, kind: Kind, given: &Object) -> Result<PendingEvent> {
        let text = non_blank(given.text("text")).filter(|_| given.iter().count() == 1);
        let text =
            text.ok_or_else(|| together(invalid_fields(kind, &[Problem::new("text", "it must be the only field")])))?;
        let handle = self.store_record(kind, None, Json::Text(text))?;
        Ok(PendingEvent::to(kind, handle, "ADDED", Object::default()))
    }

    fn new_id(&mut self, kind: Kind, record: &Object) -> Result<String> {
        match self.reserved_id(kind, record) {
            Some(id) if Catalog::of(&self.state).get(kind, &id).is_some() => {
                let message = format!("that review already has its packet, {id}");
                Err(Error::new(Code::IdTaken, message, "file a new review for a new packet"))
            }
            Some(id) => Ok(id),
            None => self.allocate_id(kind, record.get("id")),
        }
    }

    pub(super) fn update(&mut self, id: &str, draft: &Draft) -> Result<PendingEvent> {
        let kind = Catalog::of(&self.state).find(id)?.kind;
        let (given, flag_problems) = draft.fields(&kind.outline());
        require_none(invalid_fields(kind, &flag_problems))?;
        self.warnings.extend(kind.near_misses(&given));
        self.revise(id, &given, &[], "UPDATED")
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
        if let Some(note) = non_blank(note) {
            given.set("resolution_note", &note);
        }
        self.revise(id, &given, &["resolution_note"], "STATUS_CHANGED")
    }

    /// Fills what is empty, adds to lists and revises judgements. The event keeps each old value.
    fn revise(&mut self, id: &str, given: &Object, also_adjustable: &[&str], verb: &str) -> Result<PendingEvent> {
        let catalog = Catalog::of(&self.state);
        let entry = match catalog.find(id)? {
            // A superseded assumption whose risk is still counted can still be settled.
            entry if entry.kind == Kind::Assumption && !rules::has_left_the_counts(&catalog, entry) => entry,
            _ => current(&catalog, id)?,
        };
        let (kind, outline) = (entry.kind, entry.kind.outline());
        let Json::Object(old) = entry.record else {
            return Err(refusal(format!("{id} is nothing but words"), SUPERSEDE_INSTEAD));
        };
        let (mut record, mut changes, mut faults) = (old.clone(), Object::default(), Vec::new());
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
            let allowed = require(
                field != "id" && !TIMES.contains(&field),
                format!("`{field}` is not yours to set"),
                "leave it out",
            )
            .and(require(
                adds || is_judgement,
                format!("`{field}` is part of what {id} says, and is never overwritten"),
                SUPERSEDE_INSTEAD,
            ))
            .and(require_open(&Object::default().with(field, &to)));
            if let Err(fault) = allowed {
                faults.push(fault);
                continue;
            }
            record.set(field, &to);
            changes.set(field, &object! { from: from, to: to });
        }
        require(
            !changes.is_empty() || !faults.is_empty(),
            format!("{id} already is as you give it"),
            "nothing needs doing",
        )?;
        if outline.has("updated_at") {
            record.set("updated_at", &self.now);
        }
        let is_completed = changes.get("status").is_some() && record.text("status") == Some("complete");
        if is_completed && outline.has("completed_at") && record.get("completed_at").is_none_or(Json::is_blank) {
            record.set("completed_at", &self.now);
        }
        let record = Json::Object(record);
        if kind == Kind::Assumption {
            faults.extend(require_new_backing(&catalog, entry, &record).err());
        }
        let details = match kind.is_private() {
            true => object! { fields: changes.iter().map(|(field, _)| field).collect::<Vec<_>>() },
            false => object! { changes: changes },
        };
        let problems = kind.faults(&record);
        let handle = self.store_or_refuse(kind, Some(entry.position), record, &problems, faults)?;
        Ok(PendingEvent::to(kind, handle, verb, details))
    }
}

/// An example of what `add` takes for `kind`. Each link names the newest current record of its kind, if there is one.
pub(crate) fn template(kind: Kind, catalog: &Catalog<'_>) -> Result<Object> {
    require_generic(kind)?;
    let newest = |field: &str| {
        let records = catalog.of_kind(*rules::linked_kinds(kind, field).first()?);
        records.filter(|entry| catalog.closure(*entry).is_none()).filter_map(|entry| entry.id).last()
    };
    let mut record = Object::default();
    for (field, example) in kind.template().iter() {
        match (newest(field).filter(|_| !example.is_blank()), example) {
            (Some(id), Json::List(_)) => record.set(field, &[id]),
            (Some(id), _) => record.set(field, id),
            (None, _) => record.set(field, example),
        }
    }
    Ok(record)
}

/// The problems of flags, then those `in_shape` that are about other fields.
fn flag_problems_first(mut of_flags: Vec<Problem>, mut in_shape: Vec<Problem>) -> Vec<Problem> {
    in_shape.retain(|problem| of_flags.iter().all(|known| known.path != problem.path));
    of_flags.append(&mut in_shape);
    of_flags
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
    let is_new_backing = |link: &(&str, &str)| !known.contains(link) && rules::backs(catalog, link.1, &after);
    require(
        !overturns || rules::links(Entry { record: new, ..old }).iter().any(is_new_backing),
        format!("{} is {}, and only new evidence or a new experiment changes that", old.handle(), before.status),
        "name it with --evidence-id or --experiment-id",
    )
}
