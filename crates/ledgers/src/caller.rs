//! The hashes that a caller believes the ledgers to have. They never stand in for the disk's.

use std::collections::BTreeMap;

use project_state_base::SourceEntry;
use serde::Deserialize;

use crate::source::Source;

/// Where a session records its hashes, from the project root.
pub const INPUTS_PATH: &str = ".forge/session-inputs.json";

#[derive(Default, Deserialize)]
struct Inputs {
    source_hashes: BTreeMap<String, String>,
}

/// The paths for which `inputs` disagree with the `sources` on disk. A file that does not parse
/// says nothing.
pub fn paths_behind(inputs: &Source, sources: &[SourceEntry]) -> Vec<String> {
    let inputs: Inputs =
        inputs.input().text().ok().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let agrees = |path: &str, hash: &str| {
        let hash = hash.strip_prefix("sha256:").unwrap_or(hash).parse();
        sources.iter().any(|source| source.path == path && Ok(source.hash) == hash)
    };
    inputs.source_hashes.into_iter().filter(|(path, hash)| !agrees(path, hash)).map(|(path, _)| path).collect()
}
