//! `.wiring/latest.json`: the run-time edges that were extracted from the code.

use project_state_events::canonical::Json;
use project_state_events::{JsonBounds, Result};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::loose::Loose;
use super::{Declarations, Endpoint, Format, WiringEdge};
use crate::Source;
use crate::model::{Class, Finding, Origin};
use crate::source::Lines;

pub(super) const FORMAT: Format =
    Format { name: "wiring", folder: ".wiring", accepts: |name| name == "latest.json", is_enough: false, read };

#[derive(Deserialize)]
#[serde(expecting = "a wiring snapshot")]
struct Snapshot<'a> {
    #[serde(borrow)]
    snapshot_id: Option<Loose<'a>>,
    snapshot_generation: Option<Loose<'a>>,
    /// Left as text, so that one bad edge hides no other.
    edges: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an edge")]
struct Edge {
    src_component: String,
    dst_component: String,
    src_symbol: Option<String>,
    dst_symbol: Option<String>,
    status: String,
}

fn read(files: &[&Source], declarations: &mut Declarations) -> Result<()> {
    let Some(source) = files.first() else { return Ok(()) };
    let text = source.input().json_text(JsonBounds::FILE)?;
    let snapshot: Snapshot<'_> = source.input().parse_object(&text)?;
    declarations.describe(source, |entry| {
        entry.snapshot_id = snapshot.snapshot_id.and_then(Loose::text).map(String::from);
        entry.snapshot_generation = snapshot.snapshot_generation.and_then(|it| it.text()?.parse().ok());
    });
    let file = Origin::file(source.path());
    let mut report = |origin, message| {
        declarations.findings.push(Finding::new(Class::WrongShape, source.path(), origin, message));
    };
    if snapshot.edges.is_none() {
        report(file.clone(), "the snapshot has no `edges`, so nothing is read from it".into());
    }
    let lines = Lines::of(&text);
    for (index, raw) in snapshot.edges.into_iter().flatten().enumerate() {
        let origin = Origin {
            line: lines.number(raw.get()),
            jsonpointer: Some(format!("/edges/{index}").into()),
            ..file.clone()
        };
        let parsed = serde_json::from_str::<Value>(raw.get()).and_then(|node| Ok((Edge::deserialize(&node)?, node)));
        match parsed {
            Ok((edge, node)) => declarations.wiring.push(WiringEdge {
                from: Endpoint { component: edge.src_component, symbol: edge.src_symbol },
                to: Endpoint { component: edge.dst_component, symbol: edge.dst_symbol },
                is_live: edge.status.eq_ignore_ascii_case("live"),
                origin,
                node: Json::of(&node)?,
            }),
            Err(cause) => report(origin, format!("`/edges/{index}` is left out: {cause}")),
        }
    }
    Ok(())
}
