//! The names of entities.

use std::borrow::Borrow;
use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Kind;

/// An entity's name, as in `component://catalogue`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Uri(Arc<str>);

impl Uri {
    /// The URI of this kind with this body.
    pub fn new(kind: Kind, body: impl fmt::Display) -> Self {
        Self(format!("{}://{body}", kind.scheme()).into())
    }

    /// A URI that was one before it was stored as text.
    pub fn known(text: &str) -> Self {
        Self(text.into())
    }

    /// Takes `text` as it is, if it has a scheme. It may name nothing.
    pub fn parse(text: &str) -> Option<Self> {
        text.contains("://").then(|| Self(text.into()))
    }

    /// The whole URI.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// What follows `://`.
    pub fn body(&self) -> &str {
        self.0.split_once("://").map_or(&self.0, |(_, body)| body)
    }

    /// The kind that its scheme names.
    pub fn kind(&self) -> Option<Kind> {
        let (scheme, _) = self.0.split_once("://")?;
        Kind::ALL.into_iter().find(|kind| kind.scheme() == scheme)
    }

    /// The body without its fragment: for an interaction, its screen.
    pub(crate) fn screen(&self) -> &str {
        self.body().split('#').next().unwrap_or_default()
    }
}

impl Borrow<str> for Uri {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Uri {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
