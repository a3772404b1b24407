//! Sealing, and each way in which a sealed file can be wrong.

use serde_json::{Value, json};

use super::*;

fn key(bytes: &str) -> Key {
    Key::new("key", bytes.as_bytes()).unwrap()
}

fn sealed() -> Sealed {
    let body = json!({"entities": [{"status": "WIP", "weight": 1e-7}], "generated_by": "t", "generated_from": []});
    Content::of(&body).unwrap().seal(4, "2026-03-02T09:00:00Z".parse().unwrap(), &key("one")).unwrap()
}

fn flaw_in(text: String) -> Flaw {
    Sealed::verify(text.into_bytes(), &key("one")).unwrap_err().flaw
}

#[test]
fn what_is_sealed_is_canonical_and_verifies_in_any_layout() {
    let sealed = sealed();
    let value: Value = serde_json::from_str(&sealed.text().unwrap()).unwrap();
    assert_eq!(canonical::to_string(&value).unwrap(), sealed.text().unwrap());
    for layout in [sealed.text().unwrap().into_owned(), format!("{value:#}\n")] {
        let verified = Sealed::verify(layout.into_bytes(), &key("one")).unwrap();
        assert_eq!((verified.header(), verified.text().unwrap()), (sealed.header(), sealed.text().unwrap()));
    }
}

#[test]
fn each_kind_of_edit_is_named() {
    let sealed = sealed();
    let text = &*sealed.text().unwrap();
    assert_eq!(flaw_in(text.replace("WIP", "VERIFIED")), Flaw::ContentChanged);
    assert_eq!(flaw_in(text.replace("generation\":4", "generation\":5")), Flaw::WrongSignature);
    assert_eq!(flaw_in(text.replace("HMAC-SHA256", "none")), Flaw::WrongSignature);
    assert!(matches!(flaw_in(text[..text.len() / 2].into()), Flaw::Malformed(_)));
    assert_eq!(Sealed::verify(text.into(), &key("two")).unwrap_err().flaw, Flaw::WrongSignature);
}

#[test]
fn a_smuggled_duplicate_key_never_reaches_a_reader() {
    let sealed = sealed();
    let smuggled = sealed.text().unwrap().replacen('{', r#"{"entities":[],"#, 1);
    assert_eq!(Sealed::verify(smuggled.into_bytes(), &key("one")).unwrap().text().unwrap(), sealed.text().unwrap());
}
