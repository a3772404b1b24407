//! Writes the `o200k_base` vocabulary as the table that `query::tokens` reads.

#[path = "src/query/tokens/table.rs"]
mod table;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/query/tokens/table.rs");
    let tokenizer = tiktoken_rs::o200k_base()?;
    let mut slots = vec![table::EMPTY; table::SLOTS];
    // Ordinary tokens have every rank from 0 up; a gap comes before the special ones.
    for (rank, token) in (0..).map_while(|rank| Some((rank, tokenizer.decode_bytes(&[rank]).ok()?))) {
        let (identity, mut candidates) = table::probe(&token);
        let free = candidates.find(|at| slots[*at] == table::EMPTY).ok_or_else(|| io::Error::other("table full"))?;
        slots[free] = identity << table::RANK_BITS | u64::from(rank);
    }
    let bytes: Vec<u8> = slots.into_iter().flat_map(u64::to_le_bytes).collect();
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("o200k_base.table"), bytes)?)
}
