//! The top level of a projection's text, which is all that checking one needs to parse.

use std::collections::BTreeMap;

use project_state_base::Digest;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::{ENVELOPE_FIELDS, Facts, Flaw, Header, SIGNED_FIELDS, Signature};

/// The top level of a JSON object, its values left as text.
pub(super) struct Members<'a>(pub(super) BTreeMap<&'a str, &'a str>);

impl<'a> Members<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, Flaw> {
        let members: BTreeMap<&str, &RawValue> = serde_json::from_str(text).map_err(Flaw::malformed)?;
        Ok(Self(members.into_iter().map(|(key, value)| (key, value.get())).collect()))
    }

    pub(super) fn of(members: &'a BTreeMap<String, String>) -> Self {
        Self(members.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect())
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, Flaw> {
        let value = self.0.get(key).ok_or_else(|| Flaw::Malformed(format!("no `{key}`")))?;
        serde_json::from_str(value).map_err(|_| Flaw::Malformed(format!("`{key}` has the wrong shape")))
    }

    /// The canonical object of the wanted members, piece by piece.
    pub(super) fn pieces(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a str> {
        let members = self.0.iter().filter(move |(key, _)| wanted(key));
        let inside = members.flat_map(|(key, value)| [",", "\"", key, "\":", value]).skip(1);
        ["{"].into_iter().chain(inside).chain(["}"])
    }

    pub(super) fn object(&self, wanted: impl Fn(&str) -> bool) -> String {
        self.pieces(wanted).collect::<Vec<_>>().concat()
    }

    pub(super) fn signed_payload(&self) -> String {
        self.object(|key| SIGNED_FIELDS.contains(&key))
    }

    pub(super) fn intact_id(&self) -> Result<Digest, Flaw> {
        let stated = self.get("projection_id")?;
        let content = self.pieces(|key| !ENVELOPE_FIELDS.contains(&key));
        let actual = Digest::of_pieces(content);
        if actual == stated { Ok(actual) } else { Err(Flaw::ContentChanged) }
    }

    pub(super) fn facts(&self) -> Result<Facts, Flaw> {
        let spans = self.0.iter().scan(0, |end, (key, value)| {
            let start = *end + r#",""#.len() + key.len() + r#"":"#.len();
            *end = start + value.len();
            Some((key.to_string(), start..*end))
        });
        Ok(Facts { header: self.header()?, spans: spans.collect() })
    }

    fn header(&self) -> Result<Header, Flaw> {
        Ok(Header {
            projection_id: self.get("projection_id")?,
            generation: self.get("projection_generation")?,
            // Another tool may describe these its own way; that only makes its projection stale.
            generated_by: self.get("generated_by").unwrap_or_default(),
            generated_from: self.get("generated_from").unwrap_or_default(),
            signature: self.get::<Signature>("signature")?.digest,
        })
    }
}
