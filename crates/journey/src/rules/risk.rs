//! A high risk leaves the counts only on backing. Where a change lowers one on less, the user is warned.

use super::backing::{backs, has_no_strength, is_backing};
use crate::catalog::{Catalog, Entry};
use crate::json::Json;
use crate::kinds::Kind;
use crate::shape::learning::{Assumption, AssumptionStatus, Level};

/// The assumptions that the burn-down and the gate count.
pub(crate) fn counted_assumptions(catalog: &Catalog<'_>) -> Vec<Assumption> {
    let counts = |entry: Entry<'_>| {
        entry.read::<Assumption>().filter(|it| it.status.is_settled() || !has_left_the_counts(catalog, entry))
    };
    catalog.of_kind(Kind::Assumption).filter_map(counts).collect()
}

/// Whether `entry` is closed, and takes no risk with it that is still open.
pub(crate) fn has_left_the_counts(catalog: &Catalog<'_>, entry: Entry<'_>) -> bool {
    catalog.closure(entry).is_some() && !keeps_its_risk(catalog, entry)
}

/// Whether `entry` is a high risk that was superseded with no backing, by an assumption that does not carry it on.
fn keeps_its_risk(catalog: &Catalog<'_>, entry: Entry<'_>) -> bool {
    let Some(closure) = catalog.closure(entry).filter(|_| entry.kind == Kind::Assumption) else { return false };
    let successor = closure.superseded_by.and_then(|id| catalog.get(Kind::Assumption, &id));
    entry.read::<Assumption>().is_some_and(|it| it.is_unsettled_high_risk())
        && !closure.changed_because.iter().any(|id| is_backing(catalog, id))
        && !successor.is_some_and(|successor| carries_on(catalog, entry, successor))
}

/// Whether `successor` is a high risk in the place of `old`: one that is unsettled, or was settled only afterwards.
fn carries_on(catalog: &Catalog<'_>, old: Entry<'_>, successor: Entry<'_>) -> bool {
    let (Some(handover), Some(new)) = (catalog.closed_at(old), successor.read::<Assumption>()) else { return false };
    let changes_its_status = |details: &Json| {
        details.text("assumption_id") == successor.id
            && details.get("changes").is_some_and(|it| it.get("status").is_some())
    };
    let mut later = catalog.state.events().iter().skip(handover).filter_map(|event| event.get("details"));
    let was_settled_later = new.status.is_settled()
        && new.risk == Level::High
        && new.linked_ids().any(|id| backs(catalog, id, &new))
        && later.any(changes_its_status);
    // A history that was edited by hand can hold a cycle, in which each would hand the risk to the other.
    let was_current = catalog.closed_at(successor).is_none_or(|closed| closed > handover);
    was_current && (new.is_unsettled_high_risk() || was_settled_later)
}

/// A warning for each high risk that the change from `before` to `after` lowered or closed without enough evidence.
pub(crate) fn risk_warnings(before: &Catalog<'_>, after: &Catalog<'_>) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut old_entries = before.of_kind(Kind::Assumption);
    for entry in after.of_kind(Kind::Assumption) {
        let old = old_entries.next();
        let id = entry.handle();
        let Some(now) = entry.read::<Assumption>() else { continue };
        let was = old.and_then(|it| it.read::<Assumption>());
        let was_high = was.as_ref().is_some_and(|it| it.risk == Level::High || it.is_unsettled_high_risk());
        if !was_high && now.risk != Level::High && !now.is_unsettled_high_risk() {
            continue;
        }
        let has_evidence = now.linked_ids().any(|id| is_backing(after, id) && !has_no_strength(after, id));
        if is_lowered(was.as_ref(), &now) && !has_evidence {
            warnings.push(format!(
                "{id} is a HIGH risk that is counted or rated lower with no evidence; link some with \
                 `project-state journey assumption {id} --status {} --evidence-id ID`",
                now.status
            ));
        }
        if rests_on_strength_0(after, entry) && !old.is_some_and(|old| rests_on_strength_0(before, old)) {
            warnings.push(format!("{id} is a HIGH risk that is settled on evidence of strength 0; find stronger"));
        }
        if keeps_its_risk(after, entry) && !old.is_some_and(|old| keeps_its_risk(before, old)) {
            warnings.push(format!(
                "{id} is superseded with no backing that would settle it, so its HIGH risk stays open in the counts \
                 and the gate; settle it with `project-state journey assumption {id}`"
            ));
        }
    }
    warnings
}

fn is_lowered(was: Option<&Assumption>, now: &Assumption) -> bool {
    let is_counted_low = |it: &Assumption| it.status == AssumptionStatus::OpenLowRisk;
    let is_understated = |it: &Assumption| it.risk == Level::High && is_counted_low(it);
    let fell = |was: &Assumption| {
        was.risk == Level::High && now.risk != Level::High || was.is_unsettled_high_risk() && is_counted_low(now)
    };
    !now.status.is_settled() && (was.is_some_and(fell) || is_understated(now) && !was.is_some_and(is_understated))
}

/// Whether all the backing that settled `entry`, or on which it was superseded, has strength 0.
fn rests_on_strength_0(catalog: &Catalog<'_>, entry: Entry<'_>) -> bool {
    let Some(assumption) = entry.read::<Assumption>() else { return false };
    let reasons = catalog.closure(entry).map(|it| it.changed_because).unwrap_or_default();
    let mut backing: Vec<&str> = match assumption.status.is_settled() {
        true => assumption.linked_ids().collect(),
        false => reasons.iter().map(String::as_str).collect(),
    };
    backing.retain(|id| backs(catalog, id, &assumption));
    !backing.is_empty() && backing.iter().all(|id| has_no_strength(catalog, id))
}
