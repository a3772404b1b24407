//! `schemas/` is generated from the types, and every JSON that a test reads is checked against it.

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::{env, fs};

use project_state_actors::{Cycle, Diagnosis, Reconciled};
use project_state_base::{HookReply, canonical};
use project_state_coordination::model::{Claim, Event, Note, Task};
use project_state_coordination::{
    BranchList, Brief, CheckpointList, CheckpointView, ClaimList, Claimed, Comparison, EndedClaim, Forked, Imported,
    OtherStore, Overview, Recalled, Standup, TaskList,
};
use project_state_events::PipelineEvent;
use project_state_journey::{self as journey, Kind};
use project_state_projector::diff::Diff;
use project_state_projector::gate::GateVerdict;
use project_state_projector::model::Projection;
use project_state_projector::observations;
use project_state_projector::query::{
    Affected, Answer, ByStatus, CriticalPath, Dependence, Findings, FocusPack, Impact, NextBuildable, NotFound,
    Obstacles, Orphans, PackageList, Resolved, Search, TooBig,
};
use project_state_promoter::{Audit, Promotion, TransitionRequest};
use project_state_storage::journal::Record;
use project_state_storage::seal::Envelope;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::Value;

use crate::support::{Project, files_under, repository};

/// A signed projection: `latest.json`, or a run's `projection.json`.
#[derive(JsonSchema)]
struct Signed {
    #[serde(flatten)]
    _envelope: Envelope,
    #[serde(flatten)]
    _projection: Projection,
}

/// One event, as `log --json` or `export` prints it.
#[derive(JsonSchema)]
struct JournalEvent<E> {
    #[serde(flatten)]
    _record: Record,
    #[serde(flatten)]
    _event: E,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Either<A, B> {
    First(A),
    Second(B),
}

fn schema<T: JsonSchema>(name: &'static str) -> (&'static str, Value) {
    titled(name, generator().into_root_schema_for::<T>())
}

fn generator() -> SchemaGenerator {
    SchemaSettings::draft2020_12().for_serialize().into_generator()
}

fn titled(name: &'static str, mut schema: Schema) -> (&'static str, Value) {
    schema.insert("title".into(), format!("{name}.v1").into());
    (name, schema.to_value())
}

fn generated() -> BTreeMap<&'static str, Value> {
    BTreeMap::from([
        schema::<Signed>("project-state"),
        schema::<TransitionRequest>("request"),
        schema::<JournalEvent<PipelineEvent>>("journal-event"),
        schema::<observations::Event<'_>>("observation-event"),
        schema::<Reconciled>("reconcile"),
        schema::<Promotion>("promote"),
        schema::<GateVerdict>("gate"),
        schema::<Audit>("verify"),
        schema::<Cycle>("watch"),
        schema::<Brief>("state"),
        schema::<Overview>("current"),
        schema::<Either<CheckpointView, Either<CheckpointList, Note>>>("checkpoint"),
        schema::<CheckpointView>("restore"),
        schema::<Comparison>("compare"),
        schema::<Forked>("fork"),
        schema::<BranchList>("branch"),
        schema::<Either<Task, TaskList>>("task"),
        schema::<Either<Claimed, Either<EndedClaim, Either<Claim, ClaimList>>>>("claim"),
        schema::<Standup>("standup"),
        schema::<Recalled>("recall"),
        schema::<OtherStore>("store"),
        schema::<Imported>("import"),
        schema::<JournalEvent<Event>>("coordination-event"),
        schema::<Either<journey::Response, HookReply>>("journey"),
        titled("journey-state", journey::state_schema(generator())),
        titled("journey-internal-study", Kind::InternalStudy.file_schema().unwrap()),
        titled("journey-disclosure-review", Kind::DisclosureReview.file_schema().unwrap()),
        titled("journey-external-packet", Kind::ExternalPacket.file_schema().unwrap()),
        titled("journey-council-round", Kind::CouncilRound.file_schema().unwrap()),
        schema::<project_state_setup::Installation>("init"),
        schema::<Diagnosis>("doctor"),
        schema::<Diff>("diff"),
        schema::<Answer<Either<Dependence, Either<Obstacles, NotFound>>>>("query.why"),
        schema::<Answer<Affected>>("query.affected"),
        schema::<Answer<PackageList>>("query.packages"),
        schema::<Answer<CriticalPath>>("query.critical_path"),
        schema::<Answer<Search>>("query.search"),
        schema::<Answer<project_state_projector::query::Progress>>("query.progress"),
        schema::<Answer<Orphans>>("query.orphans"),
        schema::<Answer<NextBuildable>>("query.next_buildable"),
        schema::<Answer<ByStatus>>("query.by_status"),
        schema::<Answer<Findings>>("query.findings"),
        schema::<Answer<Either<Impact, NotFound>>>("query.impact"),
        schema::<Answer<Either<Resolved, NotFound>>>("query.resolve"),
        schema::<Answer<Either<FocusPack, Either<TooBig, NotFound>>>>("query.focus_pack"),
    ])
}

static COMPILED: LazyLock<(boon::Schemas, BTreeMap<&str, boon::SchemaIndex>)> = LazyLock::new(|| {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    let compile = |(name, schema)| {
        let location = format!("urn:{name}");
        compiler.add_resource(&location, schema).unwrap();
        (name, compiler.compile(&location, &mut schemas).unwrap())
    };
    let indexes = generated().into_iter().map(compile).collect();
    (schemas, indexes)
});

pub(crate) fn published(name: &str) -> Value {
    serde_json::from_slice(&fs::read(repository().join(format!("schemas/{name}.v1.json"))).unwrap()).unwrap()
}

pub(crate) fn validate(name: &str, value: &Value) -> Result<(), String> {
    COMPILED.0.validate(value, COMPILED.1[name]).map_err(|error| format!("{error:#}"))
}

/// Parses `text`, which must be canonical and satisfy the schema `name`.
#[track_caller]
pub(crate) fn parse(name: &str, text: &str) -> Value {
    let value = serde_json::from_str(text).unwrap();
    assert_eq!(canonical::to_string(&value).unwrap(), text);
    assert_eq!(validate(name, &value), Ok(()), "{text}");
    value
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    let folder = repository().join("schemas");
    let file = |(name, schema)| (format!("{name}.v1.json").into(), format!("{schema:#}\n").into_bytes());
    let mut expected: Vec<(std::path::PathBuf, Vec<u8>)> = generated().into_iter().map(file).collect();
    expected.sort();
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        expected.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    assert!(files_under(&folder) == expected, "run the tests once with UPDATE_SCHEMAS=1");
}

#[test]
fn the_projection_schema_refuses_what_is_not_one() {
    let latest = Project::promoted().latest();
    for (pointer, wrong) in
        [("/projection_id", "abc"), ("/entities/0/status", "DONE"), ("/schema", "v2"), ("/signature", "")]
    {
        let mut edited = latest.clone();
        *edited.pointer_mut(pointer).unwrap() = wrong.into();
        validate("project-state", &edited).unwrap_err();
    }
}
