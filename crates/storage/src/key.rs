//! The signing key.

use std::fmt;

use hmac::{Hmac, KeyInit, Mac};
use project_state_base::{Digest, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::Sha256;

/// Tells keys apart without revealing them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fingerprint(String);

impl Fingerprint {
    /// Whether `file` mentions this fingerprint, even if it no longer parses.
    pub fn appears_in(&self, file: &[u8]) -> bool {
        String::from_utf8_lossy(file).contains(&self.0)
    }
}

/// An HMAC-SHA256 key.
#[derive(Clone)]
pub struct Key {
    id: String,
    mac: Hmac<Sha256>,
}

impl Key {
    /// A key made of `bytes` exactly as they are, known as `id`.
    pub fn new(id: impl Into<String>, bytes: &[u8]) -> Result<Self> {
        Ok(Self { id: id.into(), mac: Hmac::new_from_slice(bytes).map_err(Error::internal)? })
    }

    /// The key's path from the project root.
    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    /// A MAC rather than a hash: HMAC replaces a long key with its SHA-256, so publishing that
    /// hash would publish the key.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint(hex::encode(&self.sign(b"project-state key fingerprint").to_bytes()[..8]))
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Digest {
        Digest::from_bytes(self.mac.clone().chain_update(message).finalize().into_bytes().into())
    }

    /// Compares in constant time.
    pub(crate) fn signed(&self, message: &[u8], digest: &Digest) -> bool {
        self.mac.clone().chain_update(message).verify_slice(&digest.to_bytes()).is_ok()
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").field("id", &self.id).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_the_second_rfc_4231_vector() {
        let digest = Key::new("key", b"Jefe").unwrap().sign(b"what do ya want for nothing?");
        assert_eq!(digest.to_string(), "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    }
}
