//! The cached indexes of projections, and the cached parses of ledgers.

use project_state_base::{Digest, Result};
use project_state_ledgers::{Parsed, ParsedLedgers};
use project_state_projector::{Index, View};
use project_state_storage::cache::{Cache, CacheKind};
use project_state_storage::seal::Sealed;

/// Enough for `latest.json` and the newest runs.
const INDEXES: CacheKind = CacheKind { name: "index", capacity: 6 };

/// `sealed`, ready for questions.
pub fn view(cache: Option<&Cache>, sealed: Sealed) -> Result<View> {
    let id = sealed.header().projection_id;
    let index = match cache.and_then(|cache| cache.get(INDEXES, id)) {
        Some(index) => index,
        None => Index::read(&sealed.text()?).inspect(|index| keep_index(cache, id, index))?,
    };
    Ok(View::new(id, index, sealed))
}

/// Saves making `index` again.
pub fn keep_index(cache: Option<&Cache>, projection_id: Digest, index: &Index) {
    if let Some(cache) = cache {
        cache.put(INDEXES, projection_id, index);
    }
}

/// The newest parse of each ledger format, which comes in two halves.
pub struct ParseCache {
    /// None where nothing can be stored.
    pub cache: Option<Cache>,
    /// A forced build parses everything again.
    pub may_reuse: bool,
}

impl ParsedLedgers for ParseCache {
    fn get(&self, format: &'static str, origin: Digest) -> Option<Parsed> {
        self.cache.as_ref().filter(|_| self.may_reuse)?.get(CacheKind { name: format, capacity: 2 }, origin)
    }

    fn put(&self, format: &'static str, origin: Digest, parsed: &Parsed) {
        if let Some(cache) = &self.cache {
            cache.put(CacheKind { name: format, capacity: 2 }, origin, parsed);
        }
    }
}
