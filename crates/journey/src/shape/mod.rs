//! The stored format, as types. Reading a value as its type is what validates it, and the published
//! schemas and the flags of `add` are derived from the same types.

pub(crate) mod artifact;
pub(crate) mod common;
pub(crate) mod document;
pub(crate) mod inquiry;
pub(crate) mod learning;
pub(crate) mod persona;
mod problem;
mod reader;
pub(crate) mod session;
pub(crate) mod values;

use std::fmt;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(crate) use self::problem::Problem;
use crate::json::Json;

/// Declares closed objects. A field in the first block must be present, even as null; one in the
/// `optional` block may be left out, and is null only if its type is an `Option`.
macro_rules! shapes {
    ($(
        $(#[$meta:meta])*
        $name:ident { $($field:ident: $type:ty),* $(,)? } $(optional { $($extra:ident: $extra_type:ty),* $(,)? })?
    );+ $(;)?) => {$(
        #[derive(Debug, Clone, ::serde::Serialize, ::serde::Deserialize, ::schemars::JsonSchema)]
        #[schemars(deny_unknown_fields)]
        #[serde(expecting = "an object")]
        $(#[$meta])*
        pub(crate) struct $name {
            $(#[serde(deserialize_with = "::serde::Deserialize::deserialize")] pub(crate) $field: $type,)*
            $($(
                #[serde(default, skip_serializing_if = "Option::is_none")]
                pub(crate) $extra: $crate::shape::values::Optional<$extra_type>,
            )*)?
        }
    )+};
}
pub(crate) use shapes;

/// Declares closed vocabularies. A valid file spells a word exactly; what users type is respelled first.
macro_rules! words {
    ($case:literal: $($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $word:ident),+ $(,)? })+) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(::serde::Serialize, ::serde::Deserialize, ::schemars::JsonSchema)]
        #[serde(rename_all = $case)]
        #[allow(missing_docs, unreachable_pub, clippy::enum_variant_names, reason = "each variant is its word, and some are arguments")]
        pub enum $name {
            $($(#[$meta])* $word),+
        }

        impl $crate::shape::Vocabulary for $name {
            const ALL: &[Self] = &[$(Self::$word),+];
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::serde::Serialize::serialize(self, f)
            }
        }
    )+};
}
pub(crate) use words;

/// A closed set of words.
pub trait Vocabulary: Copy + fmt::Display + 'static {
    /// Every word, in order.
    const ALL: &[Self];
}

/// A record's type.
pub(crate) trait Shape: DeserializeOwned + JsonSchema {
    /// The conflicts between fields that are each valid alone.
    fn conflicts(&self) -> Vec<Problem> {
        Vec::new()
    }
}

/// Reads `json` as a `T`, overlooking keys that do not belong.
pub(crate) fn read<T: DeserializeOwned>(json: &Json) -> Result<T, Problem> {
    reader::read(json).0
}

/// Reads `json` as a `T`, or gives all that is wrong with it.
pub(crate) fn read_exactly<T: Shape>(json: &Json) -> Result<T, Vec<Problem>> {
    let (value, mut problems) = reader::read::<T>(json);
    problems.extend(value.as_ref().map_or_else(|problem| vec![problem.clone()], T::conflicts));
    value.ok().filter(|_| problems.is_empty()).ok_or(problems)
}

pub(crate) fn check<T: Shape>(json: &Json) -> Vec<Problem> {
    read_exactly::<T>(json).err().unwrap_or_default()
}
