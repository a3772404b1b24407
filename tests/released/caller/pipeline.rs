//! The actors, through `Pipeline`.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Duration;

use project_state_actors::{Ask, Changes, ClaimUse, GateRequest, Pipeline, Project, Reconcile, Reply, activity};
use project_state_events::pipeline::{PipelineEvent, ReconcileRequested};
use project_state_projector::gate::Transition;
use project_state_projector::query::{Body, FocusRequest, Query};
use project_state_promoter::{LogFilter, Order, Selector};
use project_state_setup::Init;

use crate::{MAP_PATH, Outcome};

pub(crate) async fn drive(root: &Path) -> Outcome {
    let (project, _notices) = Project::open(Some(root))?;
    let pipeline = Pipeline::start(project.with_store(None));
    assert!(pipeline.is_ledger(MAP_PATH));
    let _: Option<&'static str> = activity();

    let request = ReconcileRequested { force: false, promote: false, claim_uuid: None };
    let Reply { result, notices } = pipeline.reconcile(Reconcile { request, claim_use: ClaimUse::Heartbeat }).await;
    assert!(result?.rebuilt && notices.is_empty());
    let order = Order { selector: Selector::Newest, wait: Duration::ZERO, check_claim: true, recover: false };
    assert_eq!(pipeline.promote(order).await.result?.projection_generation, 1);
    assert!(pipeline.reconcile(Reconcile::and_promote(None, ClaimUse::Unchecked)).await.result?.idempotent_noop);

    let ask = |query| Ask { query, self_heal: true, projection_id: None, at: None, changes: None::<Changes> };
    let answer = pipeline.query(ask(Query::NextBuildable { limit: None })).await.result?;
    assert!(matches!(answer.body, Body::NextBuildable(list) if list.total == 1));
    let focus = FocusRequest {
        uri: "b".into(),
        depth: FocusRequest::DEFAULT_DEPTH,
        ceiling: FocusRequest::DEFAULT_CEILING,
        include_tests: false,
        include_observations: false,
        part: None,
    };
    assert!(pipeline.query(ask(Query::FocusPack(focus))).await.result?.failure().is_none());

    let gate = GateRequest { to: Transition::Verified, uri: None, claim_uuid: None, claim_use: ClaimUse::CheckOnly };
    assert!(pipeline.gate(gate).await.result?.refusal().is_none());
    assert!(pipeline.verify().await.result?.problems.is_empty());
    pipeline.diff(Some(1), Some(1)).await.result?;
    assert!(pipeline.picture(None).await.result?.is_some());
    assert!(pipeline.glance_at_journey().await.result?.is_none());
    pipeline.coordinate(project_state_coordination::Request::Current).await.result?;
    assert!(pipeline.journey(project_state_journey::Request::Validate).await.result.is_err());
    assert!(!pipeline.doctor().await.result?.checks.is_empty());
    let init = Init { uninstall: false, starter: false, dry_run: true };
    assert!(!pipeline.init(init).await.result?.changes.is_empty());

    let [_, _, _, _, promoted, _, _] = PipelineEvent::TYPES;
    let types = vec![promoted.into()];
    let filter = LogFilter { types, actor: None, run_id: None, trace_id: None, since: None, after: 0, limit: None };
    assert_eq!(pipeline.log(filter).await.result?.total, 1);
    Ok(pipeline.watch(|_cycle, _notices| ControlFlow::Break(())).await?)
}
