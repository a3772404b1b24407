//! `import`, and reading what it let in.

use project_state_base::{Code, Digest, Input, Notices, Result, TraceId, canonical};
use project_state_coordination::service::brief::{BriefOptions, brief};
use project_state_coordination::service::{checkpoints, overview, tasks, upkeep};
use project_state_coordination::{Caller, Purpose, Workplace};
use project_state_workspace::Project;
use serde_json::{Value, json};

use crate::assert_is_refusal;

/// The input is tried as it is, and with its hash chain mended, which no mutation would manage.
pub(crate) fn import(input: &[u8]) {
    let root = tempfile::tempdir().unwrap();
    let project = Project::open(Some(root.path()), root.path()).unwrap().0.with_store(Some("store".into()));
    let caller = Caller {
        project: &project,
        notices: &Notices::default(),
        trace_id: TraceId::generate(),
        read_plan: &|| Ok(None),
    };
    let succeeds = |work: &dyn Fn(&Workplace<'_>) -> Result<()>| {
        caller.enter(Purpose::Write, work).inspect_err(assert_is_refusal).is_ok()
    };
    let import = |bytes: &[u8]| {
        succeeds(&|here| upkeep::import(here, Input { name: "input", bytes, code: Code::InputInvalid }).map(drop))
    };
    let export = || caller.enter(Purpose::Read, upkeep::export).unwrap();

    if !import(input) && !import(rechained(input).as_bytes()) {
        return assert_eq!(export().lines().count(), 1, "a refused import stored something");
    }
    caller.enter(Purpose::Upkeep, upkeep::verify).unwrap();
    assert!(import(export().as_bytes()));
    succeeds(&|here| brief(here, &BriefOptions::default()).map(drop));
    succeeds(&|here| overview::overview(here).map(drop));
    succeeds(&|here| checkpoints::show(here, None).map(drop));
    succeeds(&|here| tasks::list_claims(here, true).map(drop));
    succeeds(&|here| checkpoints::compare(here, "main", "side").map(drop));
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
