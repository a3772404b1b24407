//! Hands libFuzzer's inputs to the check that `FUZZ_TARGET` names. `fuzz/run` builds and starts it.
#![no_main]

use std::sync::LazyLock;

use project_state_fuzz::{Check, TARGETS};

static CHECK: LazyLock<Check> = LazyLock::new(|| {
    let wanted = std::env::var("FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|(name, _)| *name == wanted).map_or_else(|| std::process::exit(2), |(_, check)| *check)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHECK(input));
