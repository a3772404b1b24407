//! `.wiring/latest.json`: the run-time edges that were extracted from the code.

use project_state_base::canonical::Json;
use project_state_base::{JsonBounds, Result, same_word};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::loose::{Loose, text};
use crate::declarations::{Declarations, Endpoint, WiringEdge};
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Finding, Kind, Origin, Uri};
use crate::pattern::Pattern;
use crate::source::{Lines, Source, Sources};

const PATH: &str = ".wiring/latest.json";

pub(crate) struct Wiring;

impl Ledger for Wiring {
    fn name(&self) -> &'static str {
        "wiring"
    }

    fn setting_name(&self) -> &'static str {
        super::CONTRACT_MAP
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::path(PATH)]
    }

    fn is_enough(&self) -> bool {
        false
    }

    fn is_work(&self, _: Kind) -> bool {
        false
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn files_for(&self, uri: &Uri) -> Vec<String> {
        Vec::from_iter((uri.kind() == Some(Kind::Wire)).then(|| PATH.into()))
    }

    fn read(&self, source: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let content = source.input().json_text(JsonBounds::FILE)?;
        let snapshot: Snapshot<'_> = source.input().parse_object(&content)?;
        declarations.describe(|entry| {
            entry.snapshot_id = snapshot.snapshot_id.and_then(Loose::text).map(String::from);
            entry.snapshot_generation = snapshot.snapshot_generation.and_then(|it| it.text()?.parse().ok());
        });
        let file = Origin::file(source.path());
        let mut report = |origin, message: String| {
            declarations.findings.push(Finding::in_file(Class::WrongShape, origin, message));
        };
        if snapshot.edges.is_none() {
            report(file.clone(), "the snapshot has no `edges`, so nothing is read from it".into());
        }
        let lines = Lines::of(&content);
        for (index, raw) in snapshot.edges.into_iter().flatten().enumerate() {
            let origin = file.node(lines.number(raw.get()), &format!("/edges/{index}"));
            match edge(Loose(raw), &origin) {
                Ok(edge) => declarations.wiring.push(edge),
                Err(cause) => report(origin, format!("`/edges/{index}` is left out: {cause}")),
            }
        }
        Ok(())
    }
}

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
struct Edge<'a> {
    #[serde(borrow)]
    src_component: Loose<'a>,
    dst_component: Loose<'a>,
    src_symbol: Option<Loose<'a>>,
    dst_symbol: Option<Loose<'a>>,
    status: String,
}

const STATUSES: [&str; 4] = ["live", "stale", "orphan", "suppressed"];

fn edge(written: Loose<'_>, origin: &Origin) -> Result<WiringEdge, String> {
    let edge: Edge<'_> = written.object()?;
    let endpoint = |component: Loose<'_>, symbol| {
        let component = component.text().ok_or("one of its components has no name")?.into();
        Ok::<_, String>(Endpoint { component, symbol: text(symbol).map(String::from) })
    };
    let status = STATUSES.into_iter().find(|known| same_word(&edge.status, known));
    let status = status.ok_or_else(|| format!("its status is not one of {}", STATUSES.join(", ")))?;
    let node = written.to_value()?;
    Ok(WiringEdge {
        from: endpoint(edge.src_component, edge.src_symbol)?,
        to: endpoint(edge.dst_component, edge.dst_symbol)?,
        is_live: status == "live",
        origin: origin.clone(),
        node: Json::of(&node).map_err(|error| error.message)?,
    })
}
