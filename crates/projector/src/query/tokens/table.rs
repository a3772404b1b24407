//! The layout of the token table, shared by the build script that writes it and the counter that
//! reads it: open addressing, each slot a little-endian `u64` of hash bits above a rank.

pub(crate) const RANK_BITS: u32 = 18;
pub(crate) const SLOTS: usize = 1 << RANK_BITS;
pub(crate) const EMPTY: u64 = u64::MAX;

/// The bits that identify `token` in a slot, and the slots where it may be, in order.
pub(crate) fn probe(token: &[u8]) -> (u64, impl Iterator<Item = usize> + use<>) {
    let mix = |hash: u64, byte: &u8| (hash.rotate_left(23) ^ u64::from(*byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = token.iter().fold(0xcbf2_9ce4_8422_2325, mix);
    let first = (hash >> (u64::BITS - RANK_BITS)) as usize;
    (hash >> RANK_BITS, (first..SLOTS).chain(0..first))
}
