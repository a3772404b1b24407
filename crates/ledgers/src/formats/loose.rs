//! JSON from other programs, whose types vary.

use std::borrow::Cow;

use project_state_base::without_position;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// A value of any type, as it is spelled: `4.10` is not `4.1`.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Loose<'a>(#[serde(borrow)] pub(super) &'a RawValue);

impl<'a> Loose<'a> {
    /// A string or a number, unless it is blank.
    pub(super) fn text(self) -> Option<Cow<'a, str>> {
        let raw = self.0.get();
        let is_number = raw.starts_with(|first: char| first.is_ascii_digit() || first == '-');
        let text =
            if is_number { raw.into() } else { Cow::Owned(serde_json::from_str::<String>(raw).ok()?.trim().into()) };
        Some(text).filter(|text| !text.is_empty())
    }

    pub(super) fn is_true(self) -> bool {
        matches!(self.0.get(), "true" | "1")
    }

    pub(super) fn items(self) -> Option<Vec<Self>> {
        serde_json::from_str(self.0.get()).ok()
    }

    pub(super) fn to_value(self) -> Result<Value, String> {
        serde_json::from_str(self.0.get()).map_err(|cause| without_position(&cause))
    }

    /// The value as a `T`, which must be written as an object.
    pub(super) fn object<T: Deserialize<'a>>(self) -> Result<T, String> {
        match self.0.get().starts_with('{') {
            true => serde_json::from_str(self.0.get()).map_err(|cause| without_position(&cause)),
            false => Err("it is not an object".into()),
        }
    }
}

pub(super) fn text(value: Option<Loose<'_>>) -> Option<Cow<'_, str>> {
    value?.text()
}
