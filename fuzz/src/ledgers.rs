//! The integration ledger's table, and URIs.

use project_state_base::{Result, canonical};
use project_state_ledgers::{Catalog, Source, Sources};
use project_state_projector::model::Projection;
use project_state_projector::query::{FocusRequest, Query};
use project_state_projector::{Draft, View};
use serde_json::json;

use crate::assert_is_refusal;

const MAP: &str = "progress/contract-map.yaml";

fn project<const N: usize>(files: [Source; N]) -> Result<Projection> {
    let (catalog, sources): (_, Sources) = (Catalog::standard(), files.into_iter().collect());
    Ok(Draft::link(catalog.layout(&sources).parse(&sources, &())?, &catalog)?.with_observations(None))
}

/// Line ends change nothing, and neither does a fenced row at the start.
pub(crate) fn table(input: &[u8]) {
    let entities = |ledger: &[u8]| {
        let files = [Source::new(MAP, "components: [a, b]"), Source::new("progress/integration-ledger.md", ledger)];
        project(files).inspect_err(assert_is_refusal).ok().map(|projection| projection.entities)
    };
    let plain = entities(input);
    let Ok(text) = str::from_utf8(input) else { return };
    if !text.contains('\r') {
        assert_eq!(entities(text.replace('\n', "\r\n").as_bytes()), plain);
    }
    if !text.starts_with(['-', '=', '\u{feff}']) {
        assert_eq!(entities(format!("```\n| WP-9 | a | BLOCKED | 0 | b |\n```\n{text}").as_bytes()), plain);
    }
}

/// The lines are an id, the id of a capability, and names that are needed or asked for. Every URI
/// that is printed is accepted back, and no name that is asked for is a fault of ours.
pub(crate) fn uris(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let [id, capability, names @ ..] = &Vec::from_iter(text.lines())[..] else { return };
    let map = json!({"components": [{"id": id, "capabilities": [capability]}, {"id": "b", "dependencies": names}]});
    let Ok(projection) = project([Source::new(MAP, map.to_string())]).inspect_err(assert_is_refusal) else { return };
    let view = View::read(&canonical::to_string(&projection).unwrap()).unwrap();
    for entity in &projection.entities {
        assert_eq!(view.find(entity.uri.as_str()).unwrap().uri(), entity.uri);
    }
    for name in names.iter().take(8) {
        let uri = || name.to_string();
        for query in
            [Query::Resolve { uri: uri() }, Query::Impact { uri: uri() }, Query::FocusPack(FocusRequest::of(*name))]
        {
            drop(query.answer(&view).inspect_err(assert_is_refusal));
        }
    }
}
