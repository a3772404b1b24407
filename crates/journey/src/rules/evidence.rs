//! Evidence is no stronger than its source, and only people are human evidence.

use super::breach::Breach;
use super::links::links;
use crate::catalog::{Catalog, Entry};
use crate::kinds::Kind;
use crate::shape::inquiry::{ConsentStatus, Participant, ParticipantType, RealityCheck};
use crate::shape::learning::{Evidence, Provenance, RelationType};
use crate::shape::values::{Pattern, pattern};

/// A contribution this long is taken as quoted if it occurs inside other text.
const QUOTABLE: usize = 24;

pub(super) fn check(catalog: &Catalog<'_>, entry: Entry<'_>, evidence: &Evidence) -> Vec<Breach> {
    let provenance = evidence.provenance;
    let is_sourced = provenance.is_human() || provenance == Provenance::AuthoritativeResearch;
    let strongest = match provenance {
        _ if is_sourced => 5,
        Provenance::ResearchSupportedInference => 2,
        _ => 0,
    };
    let is_invented = |source: &String| source.to_uppercase().contains("CONSTRUCTED_CONTINUITY");
    let derived = evidence.relations.iter().flatten().filter(|it| it.r#type == RelationType::DerivedFrom);
    let is_lesser = |id: &&String| match provenance_of(catalog, id) {
        Some(source) if provenance.is_human() => !source.is_human(),
        Some(source) => provenance.is_research() && !source.is_research(),
        None => false,
    };
    let lesser = derived.map(|relation| &relation.target_id).chain(evidence.source_refs.iter()).find(is_lesser);
    let general = [
        lesser.map(|id| {
            Breach::new(format!("{provenance} evidence cannot come from {id}"), "give it the provenance of its source")
        }),
        Breach::when(
            evidence.evidence_strength.0 > strongest,
            format!("{provenance} evidence has a strength of at most {strongest}"),
            "lower the strength",
        ),
        Breach::when(
            is_sourced && evidence.source_refs.iter().all(|source| source.trim().is_empty()),
            format!("{provenance} evidence needs a source"),
            "add --source-ref",
        ),
        Breach::when(
            evidence.source_refs.iter().any(is_invented),
            "a persona's CONSTRUCTED_CONTINUITY is invented, and cannot be a source",
            "name a real source",
        ),
    ];
    let human = provenance.is_human().then(|| check_human(catalog, entry, evidence));
    general.into_iter().chain(human.into_iter().flatten()).flatten().collect()
}

fn check_human(catalog: &Catalog<'_>, entry: Entry<'_>, evidence: &Evidence) -> [Option<Breach>; 6] {
    let is_given = |text: Option<&String>| text.is_some_and(|text| !text.is_empty());
    [
        contribution_in(catalog, entry),
        Breach::when(evidence.participant().is_none(), "human evidence needs a participant", "add --participant-id"),
        Breach::when(
            evidence.provenance == Provenance::HumanInterview && !is_given(evidence.study_id.given()),
            "an interview needs a study",
            "add --study-id",
        ),
        Breach::when(
            is_given(evidence.excerpt.given()) && evidence.consent_allows_quote.given() != Some(&true),
            "an excerpt needs the participant's consent to be quoted",
            "add --consent-allows-quote, or leave the excerpt out",
        ),
        Breach::when(
            participant(catalog, evidence).is_some_and(|it| it.participant_type != ParticipantType::Human),
            "the participant is synthetic, so this is not human evidence",
            "use a SYNTHETIC_ provenance",
        ),
        Breach::when(
            lacks_consent(catalog, evidence) && catalog.closure(entry).is_none(),
            "the participant has declined or withdrawn consent",
            "record nothing from them, and retire what was recorded",
        ),
    ]
}

fn participant(catalog: &Catalog<'_>, evidence: &Evidence) -> Option<Participant> {
    catalog.read(Kind::Participant, evidence.participant()?)
}

/// Whether its participant has declined or withdrawn.
pub(crate) fn lacks_consent(catalog: &Catalog<'_>, evidence: &Evidence) -> bool {
    participant(catalog, evidence)
        .is_some_and(|it| matches!(it.consent_status, ConsentStatus::Declined | ConsentStatus::Withdrawn))
}

/// The evidence that is neither withdrawn nor superseded, and whose participant still consents.
pub(crate) fn standing_evidence(catalog: &Catalog<'_>) -> Vec<Evidence> {
    let current = catalog.of_kind(Kind::Evidence).filter(|entry| catalog.closure(*entry).is_none());
    current.filter_map(|entry| entry.read()).filter(|evidence| !lacks_consent(catalog, evidence)).collect()
}

/// Whether an interview or an observation cites or repeats what the user contributed in a session.
pub(super) fn contribution_in(catalog: &Catalog<'_>, entry: Entry<'_>) -> Option<Breach> {
    static SESSION_ID: Pattern = pattern!(r"(?i)\b(UC|PS)-[0-9]{3,}\b");
    let folded = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        words.collect::<Vec<_>>().join(" ").to_lowercase()
    };
    let contributions = catalog.of_kind(Kind::Contribution);
    let contents: Vec<_> =
        contributions.filter_map(|it| Some((it.handle(), folded(it.record.text("content")?)))).collect();
    let mut origin = None;
    entry.record.each_text("", &mut |field, text| {
        if origin.is_some() || contents.is_empty() || field == "status" {
            return;
        }
        let cited = SESSION_ID.find_all(text).map(str::to_uppercase).find(|id| catalog.with_id(id).next().is_some());
        let text = folded(text);
        let repeats = |content: &str| {
            !content.is_empty() && (text == content || content.len() >= QUOTABLE && text.contains(content))
        };
        origin = cited.or_else(|| contents.iter().find(|(_, content)| repeats(content)).map(|(id, _)| id.clone()));
    });
    let labelled = (entry.record.text("provenance") == Some("USER_PROVIDED")).then(|| "its provenance".into());
    let is_from_user = |(_, id): &(&str, &str)| provenance_of(catalog, id) == Some(Provenance::UserProvided);
    let linked = links(entry).into_iter().filter(|_| entry.kind == Kind::Observation).find(is_from_user);
    origin.or(labelled).or(linked.map(|(_, id)| id.into())).map(|origin| {
        let message =
            format!("this is USER_PROVIDED material ({origin}), which is never an interview or an observation");
        Breach::new(message, "record it as evidence with --provenance USER_PROVIDED")
    })
}

pub(super) fn check_reality(catalog: &Catalog<'_>, check: &RealityCheck) -> Vec<Breach> {
    let others =
        check.human_evidence_ids.iter().filter(|id| provenance_of(catalog, id).is_some_and(|it| !it.is_human()));
    let breach = |id: &str| Breach::new(format!("{id} is not human evidence"), "name an interview or an observation");
    others.map(|id| breach(id)).collect()
}

fn provenance_of(catalog: &Catalog<'_>, id: &str) -> Option<Provenance> {
    catalog.read::<Evidence>(Kind::Evidence, id).map(|evidence| evidence.provenance)
}
