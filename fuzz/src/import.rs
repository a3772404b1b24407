//! `import`, and reading what it let in.

use project_state_base::{Code, Digest, Result, TraceId, canonical};
use project_state_coordination::{BriefOptions, CoordinationService, Location, OtherLayers, Request, Response};
use project_state_journey::Summary;
use project_state_projector::View;
use serde_json::{Value, json};

use crate::assert_is_refusal;

struct NoLayers;

impl OtherLayers for NoLayers {
    fn projection(&self) -> Result<Option<&View>> {
        Ok(None)
    }

    fn journey(&self) -> Result<Option<Summary>> {
        Ok(None)
    }

    fn warn(&self, _: Code, _: String) {}
}

/// The input is tried as it is, and with its hash chain mended, which no mutation would manage.
pub(crate) fn import(input: &[u8]) {
    let root = tempfile::tempdir().unwrap();
    let location = Location::of(root.path(), Some("store"), None).unwrap();
    let service = CoordinationService {
        root: root.path(),
        location: &location,
        surroundings: &NoLayers,
        trace_id: TraceId::generate(),
    };
    let serve = |request| service.serve(request).inspect_err(assert_is_refusal).ok();
    let import = |bytes: &[u8]| serve(Request::Import { name: "input".into(), bytes: bytes.into() }).is_some();
    let export = || if let Some(Response::Export(lines)) = serve(Request::Export) { Some(lines) } else { None };

    if !import(input) && !import(rechained(input).as_bytes()) {
        return assert_eq!(export().unwrap().lines().count(), 1, "a refused import stored something");
    }
    service.verify().unwrap();
    assert!(import(export().unwrap().as_bytes()));
    [
        Request::State(BriefOptions::default()),
        Request::Current,
        Request::ShowCheckpoint { id: None },
        Request::ListClaims { all: true },
        Request::Compare { a: "main".into(), b: "side".into() },
    ]
    .into_iter()
    .for_each(|request| drop(serve(request)));
}

fn rechained(input: &[u8]) -> String {
    let lines = input.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let (mut records, mut before) = (Vec::new(), None);
    for mut record in lines.filter(|line| line.get("payload").is_some()) {
        record.as_object_mut().unwrap().remove("hash");
        record["seq"] = json!(records.len() + 1);
        record["prev_hash"] = json!(before);
        before = Some(Digest::of(canonical::to_string(&record).unwrap()));
        record["hash"] = json!(before);
        records.push(record.to_string());
    }
    let heading = json!({"format": "project-state-export", "version": 1, "events": records.len()});
    format!("{heading}\n{}", records.join("\n"))
}
