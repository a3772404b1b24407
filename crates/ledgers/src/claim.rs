//! Ledger claims: the leases that the executing agent issues under `.ledger/claims/`.

use std::collections::BTreeMap;

use project_state_base::{ClaimId, Code, Error, Place, Result, Timestamp};
use serde_json::{Map, Value};

use crate::declarations::Row;
use crate::formats::integration;
use crate::source::Source;
use crate::yaml;

/// The folder of the claims and of their lock, from the project root.
pub const FOLDER: &str = ".ledger/claims";
/// The ledger whose generations a claim pins, from the project root.
pub const PINNED_LEDGER: &str = integration::PATH;

const PINS: &str = "expected_generations";
const LEASE_SECONDS: i64 = 600;

/// The name of a claim's file in [`FOLDER`].
pub fn file_name(id: ClaimId) -> String {
    format!("{id}.claim.yaml")
}

/// A claim as it stands at one instant.
#[derive(Debug)]
pub struct LedgerClaim {
    id: ClaimId,
    now: Timestamp,
    /// Every key, so that a heartbeat keeps those that we do not know.
    fields: Map<String, Value>,
    lapse: Option<Lapse>,
}

#[derive(Debug)]
enum Lapse {
    Missing(String),
    Revoked,
    MarkedStale,
    Expired,
    PinMoved(String),
}

impl LedgerClaim {
    /// Judges the claim in `file` against the integration `ledger`.
    pub fn judge(id: ClaimId, file: Option<&Source>, ledger: Option<&Source>, now: Timestamp) -> Result<Self> {
        let unparsable = |error: Error| match error.place.and_then(|place| place.line) {
            Some(line) => format!("does not parse at line {line}: {}", error.message),
            None => format!("does not parse: {}", error.message),
        };
        let fields = file.ok_or_else(|| "does not exist".to_owned());
        let fields = fields.and_then(|file| yaml::open_map(file).map_err(unparsable));
        let (fields, lapse) = match fields {
            // Pins that cannot be read must not pass for no pins.
            Ok(fields) if !fields.get(PINS).is_none_or(is_map_or_empty) => {
                (fields, Some(Lapse::Missing(format!("does not parse: `{PINS}` is not a map"))))
            }
            Ok(fields) => {
                let lapse = Terms::of(&fields).lapse(ledger, now)?;
                (fields, lapse)
            }
            Err(cause) => (Map::new(), Some(Lapse::Missing(cause))),
        };
        Ok(Self { id, now, fields, lapse })
    }

    /// Succeeds if work may go on under the claim.
    pub fn check(&self) -> Result<()> {
        let (code, cause) = match &self.lapse {
            None => return Ok(()),
            Some(Lapse::Missing(cause)) => (Code::ClaimMissing, cause.clone()),
            Some(Lapse::Revoked) => (Code::ClaimRevoked, "was revoked".into()),
            Some(Lapse::MarkedStale) => (Code::ClaimStale, "is marked stale".into()),
            Some(Lapse::Expired) => (Code::ClaimExpired, "has expired, or has no readable `lease_until`".into()),
            Some(Lapse::PinMoved(name)) => {
                (Code::ClaimStale, format!("is stale: `{name}` is no longer at the generation that it pins"))
            }
        };
        let error = Error::new(code, format!("lease {} {cause}", self.id), "have a new lease issued, and use that");
        Err(error.at(Place::file(format!("{FOLDER}/{}", file_name(self.id)))))
    }

    /// The claim's file after a heartbeat, if a heartbeat changes it.
    pub fn after_heartbeat(&self) -> Result<Option<String>> {
        let mut fields = self.fields.clone();
        match self.lapse {
            None => {
                fields.insert("last_heartbeat".into(), self.now.to_string().into());
                fields.insert("lease_until".into(), self.now.plus_seconds(LEASE_SECONDS).to_string().into());
            }
            Some(Lapse::PinMoved(_)) => drop(fields.insert("stale".into(), true.into())),
            Some(_) => return Ok(None),
        }
        yaml::to_yaml(&fields).map(Some)
    }
}

fn is_map_or_empty(value: &Value) -> bool {
    value.is_object() || value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

/// The keys that decide whether a claim holds.
struct Terms<'a> {
    is_revoked: bool,
    is_stale: bool,
    lease_until: Option<Timestamp>,
    pins: BTreeMap<&'a str, Option<u64>>,
}

impl<'a> Terms<'a> {
    fn of(fields: &'a Map<String, Value>) -> Self {
        // As the issuer judges it: `revoked: "by the coordinator"` is revoked too.
        let is_set = |key: &str| {
            let mut values = fields.iter().filter(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value);
            values.any(|value| !value.is_null() && *value != false && *value != 0 && *value != "")
        };
        let pins = fields.get(PINS).and_then(Value::as_object).into_iter().flatten();
        Self {
            is_revoked: is_set("revoked"),
            is_stale: is_set("stale"),
            lease_until: fields.get("lease_until").and_then(|until| until.as_str()?.parse().ok()),
            pins: pins
                .map(|(name, generation)| {
                    (name.as_str(), generation.as_u64().or_else(|| generation.as_str()?.parse().ok()))
                })
                .collect(),
        }
    }

    fn lapse(&self, ledger: Option<&Source>, now: Timestamp) -> Result<Option<Lapse>> {
        if self.is_revoked {
            return Ok(Some(Lapse::Revoked));
        }
        if self.is_stale {
            return Ok(Some(Lapse::MarkedStale));
        }
        if self.lease_until.is_none_or(|until| now > until) {
            return Ok(Some(Lapse::Expired));
        }
        let ledger = ledger.filter(|_| !self.pins.is_empty());
        let (rows, _) = ledger.map(integration::rows).transpose()?.unwrap_or_default();
        let moved = self.pins.iter().find(|(name, pinned)| pinned.is_none() || generation(&rows, name) != **pinned);
        Ok(moved.map(|(name, _)| Lapse::PinMoved((*name).into())))
    }
}

/// A name is first a work package, then a component; the last row wins.
fn generation(rows: &[Row], name: &str) -> Option<u64> {
    let proper = || rows.iter().filter(|row| row.generation.is_some());
    proper()
        .rfind(|row| row.wp.as_deref() == Some(name))
        .or_else(|| proper().rfind(|row| row.component == name))
        .or_else(|| proper().rfind(|row| Row::readings(&row.component).any(|reading| reading == name)))?
        .generation
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEASE: &str = "lease_until: '2026-03-02T09:00:00Z'\n";

    fn judged(claim: Option<&str>) -> LedgerClaim {
        let ledger = Source::new(PINNED_LEDGER, "| WP-1 | fares | PLANNED | 2 | — |\n");
        let id = "11111111-2222-4333-8444-555555555555".parse().unwrap();
        let file = claim.map(|text| Source::new("claim", text));
        LedgerClaim::judge(id, file.as_ref(), Some(&ledger), "2026-03-02T09:00:00Z".parse().unwrap()).unwrap()
    }

    #[test]
    fn the_first_lapse_that_applies_is_the_verdict() {
        for (claim, expected) in [
            (format!("{LEASE}revoked: no\nexpected_generations: {{fares: 2, WP-1: 2}}"), None),
            ("revoked: true\nstale: true".into(), Some(Code::ClaimRevoked)),
            (format!("{LEASE}revoked: 'no'"), Some(Code::ClaimRevoked)),
            (format!("{LEASE}Revoked: true"), Some(Code::ClaimRevoked)),
            ("stale: true".into(), Some(Code::ClaimStale)),
            ("wp: WP-1".into(), Some(Code::ClaimExpired)),
            ("lease_until: 2026-03-02T08:59:59Z".into(), Some(Code::ClaimExpired)),
            (format!("{LEASE}expected_generations: {{fares: 1}}"), Some(Code::ClaimStale)),
            (format!("{LEASE}expected_generations: {{gone: 0}}"), Some(Code::ClaimStale)),
            (format!("{LEASE}expected_generations: [fares]"), Some(Code::ClaimMissing)),
            ("{".into(), Some(Code::ClaimMissing)),
        ] {
            assert_eq!(judged(Some(&claim)).check().err().map(|error| error.code), expected, "{claim}");
        }
        assert_eq!(judged(None).check().unwrap_err().code, Code::ClaimMissing);
    }

    #[test]
    fn a_heartbeat_renews_a_good_claim_marks_a_stale_one_and_leaves_the_rest() {
        let after = |claim: &str| judged(Some(claim)).after_heartbeat().unwrap();
        assert_eq!(
            after(&format!("{LEASE}revoked: no\nnote: kept")).unwrap(),
            "last_heartbeat: \"2026-03-02T09:00:00Z\"\nlease_until: \"2026-03-02T09:10:00Z\"\nnote: kept\nrevoked: false\n"
        );
        assert!(after(&format!("{LEASE}expected_generations: {{fares: 1}}")).unwrap().ends_with("stale: true\n"));
        assert_eq!(after(&format!("{LEASE}revoked: true")), None);
    }
}
