//! What must hold of our own parsers on any input. Each check panics where it does not.
//! `fuzz/run` feeds them from libFuzzer, and the test below from seeded edits of `fuzz/seeds/`.
#![allow(clippy::unwrap_used, reason = "a check fails by panicking")]

mod import;
mod json;
mod ledgers;

/// A check of one input.
pub type Check = fn(&[u8]);

/// The checks, each named as its seed is.
pub const TARGETS: [(&str, Check); 4] =
    [("table", ledgers::table), ("uris", ledgers::uris), ("json", json::canonical), ("import", import::import)];

/// Bad input is the user's to mend, and never a fault of ours.
fn assert_is_refusal(error: &project_state_base::Error) {
    assert!(error.code != project_state_base::Code::Internal && !error.next_step.is_empty(), "{error}");
}

#[test]
fn every_check_holds_on_seeded_edits() {
    for (name, check) in TARGETS {
        let sample = std::fs::read(format!("{}/seeds/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        for seed in 0..120 {
            let (mut rng, mut input) = (fastrand::Rng::with_seed(seed), sample.clone());
            for _ in 0..seed % 4 {
                let (at, from) = (rng.usize(..input.len()), rng.usize(..sample.len()));
                let piece = &sample[from..sample.len().min(from + rng.usize(..12))];
                input.splice(at..input.len().min(at + rng.usize(..6)), piece.iter().copied());
            }
            assert!(std::panic::catch_unwind(|| check(&input)).is_ok(), "{name}, seed {seed}");
        }
    }
}
