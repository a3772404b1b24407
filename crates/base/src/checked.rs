//! Texts that cannot be made wrong. Flags and JSON go through the same parsers.

/// Declares texts that are trimmed and checked on every way in.
#[macro_export]
macro_rules! checked_text {
    ($($(#[$doc:meta])* $name:ident = $check:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, ::serde::Serialize, ::schemars::JsonSchema)]
        pub struct $name(String);

        impl ::std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> ::std::result::Result<Self, String> {
                let check: fn(&str) -> ::std::result::Result<String, String> = $check;
                check(text.trim()).map(Self)
            }
        }

        impl<'de> ::serde::Deserialize<'de> for $name {
            fn deserialize<D: ::serde::Deserializer<'de>>(deserializer: D) -> ::std::result::Result<Self, D::Error> {
                $crate::deserialize_parsed(deserializer)
            }
        }

        impl ::std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

/// Accepts a text that is not blank, of at most so many characters.
pub fn at_most(longest: usize, text: &str) -> Result<String, String> {
    match text.chars().count() {
        0 => Err("it must not be blank".into()),
        length if length > longest => Err(format!("it has {length} characters; the most is {longest}")),
        _ => Ok(text.into()),
    }
}

/// Accepts one word that can stand in a comma-separated list.
pub fn slug(text: &str) -> Result<String, String> {
    // Each load of the board checks every task's id, and most are settled by this first look.
    let is_plain = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let is_separator = |c: char| c.is_whitespace() || c.is_control() || c == ',';
    if text.starts_with('-') || !is_plain && (text.contains("://") || text.contains(is_separator)) {
        return Err("it must be one word: no space, comma or `://`, and no `-` at its start".into());
    }
    at_most(100, text)
}
