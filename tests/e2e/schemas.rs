//! Every JSON that a test reads is checked against its schema in `schemas/`.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use project_state_base::canonical;
use serde_json::Value;

use crate::support::{Project, files_under, repository};

static COMPILED: LazyLock<(boon::Schemas, BTreeMap<String, boon::SchemaIndex>)> = LazyLock::new(|| {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    let mut indexes = BTreeMap::new();
    for (path, bytes) in files_under(&repository().join("schemas")) {
        let name = path.to_str().unwrap().strip_suffix(".v1.json").unwrap();
        let location = format!("urn:{name}");
        compiler.add_resource(&location, serde_json::from_slice(&bytes).unwrap()).unwrap();
        indexes.insert(name.to_owned(), compiler.compile(&location, &mut schemas).unwrap());
    }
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
