//! Holds `schemas/` to the types. `UPDATE_SCHEMAS=1` writes it again.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use project_state_actors::Cycle;
use project_state_base::HookReply;
use project_state_coordination::model::Event;
use project_state_events::PipelineEvent;
use project_state_journey::{self as journey, Kind};
use project_state_ledgers::observations;
use project_state_projector::model::Projection;
use project_state_projector::query::{
    Affected, Answer, ByStatus, CriticalPath, Dependence, Findings, FocusPack, Impact, NextBuildable, NotFound,
    Obstacles, Orphans, PackageList, Progress, Resolved, Search, TooBig,
};
use project_state_promoter::TransitionRequest;
use project_state_storage::journal::Record;
use project_state_storage::seal::Envelope;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::table::COMMANDS;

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

/// Any of the replies of the commands whose first word is `name`.
fn replies_of(name: &'static str) -> Option<(&'static str, Value)> {
    let mut generator = generator();
    let mut replies = Vec::new();
    for reply in COMMANDS.iter().filter(|row| row.name() == name).filter_map(|row| row.schema) {
        let reply = reply(&mut generator);
        if !replies.contains(&reply) {
            replies.push(reply);
        }
    }
    replies.extend((name == "journey").then(|| generator.subschema_for::<HookReply>()));
    let mut definitions = generator.take_definitions(true);
    let mut root = match &replies[..] {
        [] => return None,
        [only] => definitions.remove(only.get("$ref")?.as_str()?.rsplit('/').next()?)?.try_into().unwrap(),
        several => json_schema!({"anyOf": several}),
    };
    root.insert("$schema".into(), generator.settings().meta_schema.as_deref().into());
    if !definitions.is_empty() {
        root.insert("$defs".into(), definitions.into());
    }
    Some(titled(name, root))
}

/// Each query has a schema of its own.
fn queries() -> Vec<(&'static str, Value)> {
    vec![
        schema::<Answer<Either<Dependence, Either<Obstacles, NotFound>>>>("query.why"),
        schema::<Answer<Affected>>("query.affected"),
        schema::<Answer<PackageList>>("query.packages"),
        schema::<Answer<CriticalPath>>("query.critical_path"),
        schema::<Answer<Search>>("query.search"),
        schema::<Answer<Progress>>("query.progress"),
        schema::<Answer<Orphans>>("query.orphans"),
        schema::<Answer<NextBuildable>>("query.next_buildable"),
        schema::<Answer<ByStatus>>("query.by_status"),
        schema::<Answer<Findings>>("query.findings"),
        schema::<Answer<Either<Impact, NotFound>>>("query.impact"),
        schema::<Answer<Either<Resolved, NotFound>>>("query.resolve"),
        schema::<Answer<Either<FocusPack, Either<TooBig, NotFound>>>>("query.focus_pack"),
    ]
}

/// What is stored, or printed line by line.
fn records() -> Vec<(&'static str, Value)> {
    vec![
        schema::<Signed>("project-state"),
        schema::<TransitionRequest>("request"),
        schema::<JournalEvent<PipelineEvent>>("journal-event"),
        schema::<observations::Event<'_>>("observation-event"),
        schema::<Cycle>("watch"),
        schema::<JournalEvent<Event>>("coordination-event"),
        titled("journey-state", journey::state_schema(generator())),
        titled("journey-internal-study", Kind::InternalStudy.file_schema().unwrap()),
        titled("journey-disclosure-review", Kind::DisclosureReview.file_schema().unwrap()),
        titled("journey-external-packet", Kind::ExternalPacket.file_schema().unwrap()),
        titled("journey-council-round", Kind::CouncilRound.file_schema().unwrap()),
    ]
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    let commands = COMMANDS.iter().filter(|row| row.path == row.name() && row.path != "query");
    let all = commands.filter_map(|row| replies_of(row.path)).chain(queries()).chain(records());
    let expected: BTreeMap<String, String> =
        all.map(|(name, schema)| (format!("{name}.v1.json"), format!("{schema:#}\n"))).collect();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../schemas");
    if env::var_os("UPDATE_SCHEMAS").is_some() {
        expected.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    let files = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let published =
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap()));
    assert!(published.collect::<BTreeMap<_, _>>() == expected, "run the tests once with UPDATE_SCHEMAS=1");
}
