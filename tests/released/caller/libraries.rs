//! The crates beneath the actors, called directly.

use std::path::Path;
use std::time::Duration;

use project_state_coordination::model::BranchName;
use project_state_coordination::{
    self as coordination, BriefOptions, CheckpointDraft, ClaimRequest, Location, Surroundings, TaskDraft, Terms,
};
use project_state_events::pipeline::{LedgersRead, PromotionRequested, Provenance, ReconcileRequested, SourceHash};
use project_state_events::{ClaimId, Code, Digest, Result, TraceId};
use project_state_journey::{self as journey, Change, Kind, Object, Sensitive, Summary};
use project_state_projector::observations::ACTIVE_PATH;
use project_state_projector::query::{Body, Query};
use project_state_projector::{Draft, Index, Parsed, ParsedLedgers, Source, Sources, View, provenance};
use project_state_promoter::{Order, Selector, Store, TransitionRequest, Witness};

use crate::{MAP, MAP_PATH, Outcome};

/// A caller that has no cache, no claims, no projection and no journey.
struct Caller;

impl ParsedLedgers for Caller {
    fn get(&self, _format: &'static str, _origin: Digest) -> Option<Parsed> {
        None
    }

    fn put(&self, _format: &'static str, _origin: Digest, _parsed: &Parsed) {}
}

impl Witness for Caller {
    fn provenance(&self) -> Result<Provenance> {
        Ok(provenance([SourceHash { path: MAP_PATH.into(), hash: Digest::of(MAP) }]))
    }

    fn check_claim(&self, _claim: ClaimId) -> Result<()> {
        Ok(())
    }

    fn request(&self, _claim: ClaimId) -> Result<Option<TransitionRequest>> {
        Ok(None)
    }
}

impl Surroundings for Caller {
    fn projection(&self) -> Result<Option<&View>> {
        Ok(None)
    }

    fn journey(&self) -> Result<Option<Summary>> {
        Ok(None)
    }

    fn warn(&self, _code: Code, _message: String) {}
}

pub(crate) fn project_and_promote(root: &Path) -> Outcome {
    let sources: Sources = [Source::new(MAP_PATH, MAP)].into_iter().collect();
    assert_eq!(sources.provenance(), Caller.provenance()?);
    assert!(project_state_projector::is_source(MAP_PATH));
    assert!(project_state_projector::source_folders().contains(&"progress"));
    project_state_projector::require_within_limits(MAP_PATH, MAP.as_bytes())?;
    project_state_projector::require_map(&sources.provenance())?;

    let view = View::of(Draft::project(&sources, &())?.finish(None))?;
    assert_eq!(view.find("a")?.uri().as_str(), "component://a");
    assert!(matches!(Query::Impact { uri: "a".into() }.answer(&view)?.body, Body::Impact(_)));

    let (content, _index) = Index::write(Draft::project(&sources, &Caller)?.finish(sources.get(ACTIVE_PATH)))?;
    let (store, trace) = (Store::new(root, 20), TraceId::generate());
    let builder = store.builder(Duration::ZERO)?;
    let (run, projected) = builder.write(&content, store.latest()?.header())?;
    let ledgers = LedgersRead { sources: sources.provenance().sources };
    builder.record(ReconcileRequested::default(), ledgers, projected, trace)?;
    builder.request(PromotionRequested { run_id: run.id, claim_uuid: None }, trace)?;
    drop(builder);
    let order = Order { selector: Selector::Run(run.id), wait: Duration::ZERO, check_claim: true, recover: false };
    assert_eq!(store.promote(order, &Caller, trace)?.projection_id, view.id());
    assert!(store.audit(&sources.provenance())?.problems.is_empty());
    Ok(())
}

pub(crate) fn coordinate(root: &Path) -> Outcome {
    use coordination::{Desk, Request, Response};

    let location = Location::of(root, None, None)?;
    let desk = Desk { root, location: &location, surroundings: &Caller, trace_id: TraceId::generate() };
    let task = TaskDraft { id: None, text: Some("Work".parse()?), intent_hint: None, blocked_by: None, status: None };
    let draft = Box::new(CheckpointDraft {
        message: Some("Begun".parse()?),
        author_agent: None,
        project_root: None,
        objective: None,
        summary: None,
        decisions: None,
        assumptions: None,
        open_questions: None,
        entities: None,
        artifacts: None,
        tasks: vec![task],
    });
    desk.serve(Request::CreateCheckpoint { draft, branch: BranchName::main(), parent: None })?;

    let terms = Terms { agent: "caller".parse()?, intent: None, branch: BranchName::main(), ttl: "1".parse()? };
    let claim = ClaimRequest { terms: terms.clone(), scope: Some("Reading".parse()?), task_id: None, uri: None };
    desk.serve(Request::CreateClaim(claim))?;
    let Response::Claimed(claimed) = desk.serve(Request::ClaimNext(terms))? else { return Err("no claim".into()) };
    let id = || claimed.claim.id.short().parse();
    desk.serve(Request::RenewClaim { id: id()?, ttl: "2".parse()? })?;
    desk.serve(Request::FinishClaim { id: id()? })?;
    assert!(desk.serve(Request::AbandonClaim { id: id()? }).is_err());
    assert!(matches!(desk.serve(Request::State(BriefOptions { main_only: false, since: None }))?, Response::Brief(_)));
    assert!(desk.verify()? > 0);
    Ok(())
}

pub(crate) fn keep_a_journey(root: &Path) -> Outcome {
    use journey::{Desk, Draft, Request, Response};

    let desk = Desk { root, warn: &|_code, _message| {} };
    let (name, prompt, sensitive) = ("Pier".into(), "Vans wait".into(), Sensitive::Refuse);
    desk.serve(Request::Init { name, prompt, proposed_solution: None, project_id: None, sensitive })?;
    let draft = Draft { fields: Object::default(), flags: vec![("statement".into(), "A dry wait".into())] };
    let added = desk.serve(Request::Change(Box::new(Change::Add { kind: Kind::Need, draft }), Sensitive::Refuse))?;
    assert!(matches!(added, Response::Receipt(receipt) if receipt.revision == 2));
    desk.serve(Request::List { kind: Kind::Need, status: None })?;
    let Response::State(state) = desk.serve(Request::State { revision: None })? else { return Err("no state".into()) };
    assert_eq!(state.get("revision").map(journey::Json::plain).as_deref(), Some("2"));
    assert!(desk.glance()?.is_some() && desk.problems().is_empty());
    Ok(())
}
