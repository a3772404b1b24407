//! A list of `u32` that is kept as bytes, so that loading it from the cache is one copy.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Positions and offsets. No file is over 1 GiB, so 32 bits hold each.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Numbers(#[serde(with = "serde_bytes")] Vec<u8>);

impl Numbers {
    pub(crate) fn len(&self) -> usize {
        self.0.len() / 4
    }

    pub(crate) fn get(&self, index: usize) -> usize {
        u32::from_le_bytes(self.0.as_chunks().0[index]) as usize
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = usize> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Whether `number` is within `range`, where the numbers must be sorted.
    pub(crate) fn has(&self, range: Range<usize>, number: usize) -> bool {
        let sorted: &[[u8; 4]] = &self.0.as_chunks().0[range];
        sorted.binary_search_by_key(&number, |bytes| u32::from_le_bytes(*bytes) as usize).is_ok()
    }

    /// From the number at `index` to the next; empty past the end.
    pub(crate) fn span(&self, index: usize) -> Range<usize> {
        if index + 1 < self.len() { self.get(index)..self.get(index + 1) } else { 0..0 }
    }
}

impl FromIterator<usize> for Numbers {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        Self(numbers.into_iter().flat_map(|number| (number as u32).to_le_bytes()).collect())
    }
}
