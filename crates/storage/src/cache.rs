//! Values that are kept only to save time. An entry that is missing, damaged, made under another
//! key or made from other bytes is a miss, and one that cannot be written is not mentioned.

use project_state_base::Digest;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::Folder;
use crate::key::Key;

/// Raise it with any change to a type that is cached.
const FORMAT: &str = concat!("project-state cache 4 ", env!("CARGO_PKG_VERSION"));

/// A folder of entries. Each is a MAC over its origin and its content, then the content.
#[derive(Clone)]
pub struct Cache {
    folder: Folder,
    key: [u8; 32],
}

/// A kind of entry.
#[derive(Debug, Clone, Copy)]
pub struct CacheKind {
    /// The ending of its files.
    pub name: &'static str,
    /// How many are kept.
    pub capacity: usize,
}

impl Cache {
    /// The cache in `folder`, as far as holders of `key` made it.
    pub fn new(folder: Folder, key: &Key) -> Self {
        Self { folder, key: key.sign(FORMAT.as_bytes()).to_bytes() }
    }

    /// The value that was made from `origin`.
    pub fn get<T: DeserializeOwned>(&self, kind: CacheKind, origin: Digest) -> Option<T> {
        let file = self.folder.read(&file_name(kind, origin)).ok()??;
        let (mac, content) = file.split_first_chunk::<32>()?;
        // This comparison takes constant time.
        (self.mac(kind, origin, content) == *mac).then(|| rmp_serde::from_slice(content).ok())?
    }

    /// Keeps `value`, which was made from `origin` alone.
    pub fn put(&self, kind: CacheKind, origin: Digest, value: &impl Serialize) {
        let mut file = vec![0; 32];
        if rmp_serde::encode::write(&mut file, value).is_ok() {
            let (mac, content) = file.split_at_mut(32);
            mac.copy_from_slice(self.mac(kind, origin, content).as_bytes());
            self.folder.evict(kind.name, kind.capacity.saturating_sub(1));
            let _ = self.folder.replace_lightly(&file_name(kind, origin), &file);
        }
    }

    fn mac(&self, kind: CacheKind, origin: Digest, content: &[u8]) -> blake3::Hash {
        let mut mac = blake3::Hasher::new_keyed(&self.key);
        // BLAKE3 hashes 16 chunks of 1 KiB side by side, if the content starts on such a boundary.
        let mut label = [0; 16 << 10];
        label[..32].copy_from_slice(&origin.to_bytes());
        label[32..64].copy_from_slice(blake3::hash(kind.name.as_bytes()).as_bytes());
        mac.update(&label).update(content).finalize()
    }
}

/// For a field whose type leaves fields out when it is written. Entries are stored without their
/// fields' names, which such a type needs.
pub mod with_names {
    use serde::de::{DeserializeOwned, Error as _};
    use serde::ser::Error as _;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    /// Writes `value` with its fields' names.
    pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&rmp_serde::to_vec_named(value).map_err(S::Error::custom)?)
    }

    /// Reads what [`serialize`] wrote.
    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        rmp_serde::from_slice(&serde_bytes::ByteBuf::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

fn file_name(kind: CacheKind, origin: Digest) -> String {
    format!("{}.{}", origin.short(), kind.name)
}

#[cfg(test)]
mod tests {
    use super::*;

    const KIND: CacheKind = CacheKind { name: "words", capacity: 2 };

    #[test]
    fn only_what_was_put_for_those_bytes_under_that_key_comes_back() {
        let root = tempfile::tempdir().unwrap();
        let folder = Folder::new(root.path(), "cache");
        let under = |key: &str| Cache::new(folder.clone(), &Key::new("key", key.as_bytes()).unwrap());
        let [a, b] = ["a", "b"].map(Digest::of);
        under("one").put(KIND, a, &"value");
        assert_eq!(under("one").get(KIND, a), Some(String::from("value")));
        assert_eq!(under("two").get::<String>(KIND, a), None);

        let whole = folder.read(&file_name(KIND, a)).unwrap().unwrap();
        folder.replace_lightly(&file_name(KIND, b), &whole).unwrap();
        assert_eq!(under("one").get::<String>(KIND, b), None);
        for at in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &whole[..at]] {
                folder.replace_lightly(&file_name(KIND, a), damaged).unwrap();
                assert_eq!(under("one").get::<String>(KIND, a), None);
            }
        }
        ["c", "d", "e"].map(Digest::of).into_iter().for_each(|origin| under("one").put(KIND, origin, &1));
        assert_eq!(folder.list().unwrap().len(), KIND.capacity);
    }
}
