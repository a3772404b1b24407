//! Canonical JSON, against serde_json.

use project_state_base::{JsonBounds, canonical};
use serde_json::Value;

pub(crate) fn canonical(input: &[u8]) {
    let Ok(text) = str::from_utf8(input) else { return };
    let fault = JsonBounds::FILE.first_fault(text);
    assert!(fault.as_ref().is_none_or(|(at, _)| text.is_char_boundary(*at)));
    let Ok(value) = serde_json::from_str::<Value>(text) else { return };

    let written = canonical::to_string(&value).unwrap();
    let read_back: Value = serde_json::from_str(&written).unwrap();
    assert_eq!((&read_back, canonical::to_string(&read_back).unwrap()), (&value, written.clone()));

    // A tree keeps one of each key, so it has fewer than the text exactly if one is repeated.
    let lossless: project_state_journey::Json = serde_json::from_str(text).unwrap();
    let is_repeated = colons(&lossless.to_string()) > colons(&written);
    if fault.as_ref().is_none_or(|(_, fault)| !fault.contains("the limit of")) {
        assert_eq!(fault.is_some(), is_repeated);
    }
}

/// Those outside strings.
fn colons(json: &str) -> usize {
    let unescaped = json.replace("\\\\", "").replace("\\\"", "");
    unescaped.split('"').step_by(2).map(|outside| outside.matches(':').count()).sum()
}
