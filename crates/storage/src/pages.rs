//! A large file that is checksummed whole and then read in parts, without being held in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use project_state_base::{Digest, both};

use crate::disk;

/// The least that BLAKE3's widest code takes at once.
const PAGE: usize = 16 << 10;
/// Small enough to stay in the processor's cache. Fresh memory costs more than checksumming it does.
const READ_BUFFER: usize = 8 * PAGE;
/// From this size on, a second thread pays for itself.
const SHARED_SCAN_BYTES: usize = 2 << 20;

/// Bytes of which every part, whenever it is read, is known to be what the checksum covered.
#[derive(Debug)]
pub struct Pages {
    content: Content,
    length: usize,
    checksum: Digest,
}

#[derive(Debug)]
enum Content {
    Memory(Vec<u8>),
    File {
        file: File,
        hashes: Vec<blake3::Hash>,
        /// The page that was read last, since neighbours tend to be read together.
        recent: Mutex<Option<(usize, Vec<u8>)>>,
    },
}

fn checksum(hashes: &[blake3::Hash]) -> Digest {
    let bytes: Vec<u8> = hashes.iter().flat_map(blake3::Hash::as_bytes).copied().collect();
    Digest::from_bytes(blake3::hash(&bytes).into())
}

/// The [`Pages::checksum`] of `bytes`.
pub fn checksum_of(bytes: &[u8]) -> Digest {
    checksum(&bytes.chunks(PAGE).map(blake3::hash).collect::<Vec<_>>())
}

/// The hash of each page before `end`, which is a multiple of [`READ_BUFFER`].
fn hash_until(file: &File, end: usize) -> io::Result<Vec<blake3::Hash>> {
    let (mut hashes, mut buffer) = (Vec::new(), vec![0; READ_BUFFER]);
    for start in (0..end).step_by(READ_BUFFER) {
        disk::read_at(file, &mut buffer, start)?;
        hashes.extend(buffer.chunks(PAGE).map(blake3::hash));
    }
    Ok(hashes)
}

/// The hash of each page from `start` on, and where the file ends.
fn hash_from(mut file: &File, start: usize) -> io::Result<(Vec<blake3::Hash>, usize)> {
    file.seek(SeekFrom::Start(start as u64))?;
    let (mut hashes, mut end, mut buffer) = (Vec::new(), start, Vec::with_capacity(READ_BUFFER));
    loop {
        buffer.clear();
        end += file.take(READ_BUFFER as u64).read_to_end(&mut buffer)?;
        hashes.extend(buffer.chunks(PAGE).map(blake3::hash));
        if buffer.len() < READ_BUFFER {
            return Ok((hashes, end));
        }
    }
}

impl disk::Folder {
    /// Checksums `name`, if it exists, and keeps it open for reading in parts.
    pub fn scan(&self, name: &str) -> project_state_base::Result<Option<Pages>> {
        self.read_with(name, Pages::scan)
    }
}

impl Pages {
    /// Bytes that are in memory anyway.
    pub(crate) fn of(bytes: Vec<u8>) -> Self {
        Self { checksum: checksum_of(&bytes), length: bytes.len(), content: Content::Memory(bytes) }
    }

    /// Reads through `file` once. It stays open, so replacing it by a rename changes nothing here.
    pub fn scan(file: File) -> io::Result<Self> {
        let size = file.metadata()?.len() as usize;
        let middle = if size < SHARED_SCAN_BYTES { 0 } else { size / 2 / READ_BUFFER * READ_BUFFER };
        let (start, rest) = match middle {
            0 => (Ok(Vec::new()), hash_from(&file, 0)),
            _ => both(|| hash_until(&file, middle), || hash_from(&file, middle)),
        };
        let (mut hashes, (later_hashes, length)) = (start?, rest?);
        hashes.extend(later_hashes);
        Ok(Self {
            checksum: checksum(&hashes),
            length,
            content: Content::File { file, hashes, recent: Mutex::default() },
        })
    }

    /// The BLAKE3 hash of the hashes of its pages.
    pub fn checksum(&self) -> Digest {
        self.checksum
    }

    /// The SHA-256 of the same bytes.
    pub fn sha256(&self) -> io::Result<Digest> {
        let mut failure = Ok(());
        let parts =
            (0..self.length).step_by(READ_BUFFER).map(|start| self.read(start..self.length.min(start + READ_BUFFER)));
        let digest = Digest::of_pieces(parts.map_while(|part| part.map_err(|error| failure = Err(error)).ok()));
        failure.map(|()| digest)
    }

    /// The number of bytes.
    pub fn size(&self) -> usize {
        self.length
    }

    /// The bytes in `range`. Fails if the file was written to since it was scanned.
    pub fn read(&self, range: Range<usize>) -> io::Result<std::borrow::Cow<'_, [u8]>> {
        if range.start > range.end || range.end > self.length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let (file, hashes, recent) = match &self.content {
            Content::Memory(bytes) => return Ok(bytes[range].into()),
            Content::File { file, hashes, recent } => (file, hashes, recent),
        };
        let mut recent = recent.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::with_capacity(range.len());
        for (number, hash) in hashes.iter().enumerate().take(range.end.div_ceil(PAGE)).skip(range.start / PAGE) {
            let start = number * PAGE;
            let (known, mut page) = recent.take().unwrap_or((usize::MAX, Vec::new()));
            if known != number {
                page.resize(PAGE.min(self.length - start), 0);
                disk::read_at(file, &mut page, start)?;
                if blake3::hash(&page) != *hash {
                    return Err(io::Error::other("it was written to while it was being read"));
                }
            }
            bytes.extend_from_slice(&page[range.start.saturating_sub(start)..page.len().min(range.end - start)]);
            *recent = Some((number, page));
        }
        Ok(bytes.into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn file_of(bytes: &[u8]) -> File {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(bytes).and_then(|()| file.rewind()).unwrap();
        file
    }

    #[test]
    fn any_range_of_a_file_is_that_range_of_its_bytes() {
        let mut rng = fastrand::Rng::with_seed(3);
        for length in [0, 1, PAGE, PAGE + 1, READ_BUFFER, 2 * READ_BUFFER + 5, SHARED_SCAN_BYTES + PAGE + 5] {
            let bytes: Vec<u8> = (0..length).map(|_| rng.u8(..)).collect();
            let pages = Pages::scan(file_of(&bytes)).unwrap();
            assert_eq!(pages.checksum(), Pages::of(bytes.clone()).checksum());
            for _ in 0..50 {
                let start = rng.usize(..=length);
                let range = start..rng.usize(start..=length);
                assert_eq!(*pages.read(range.clone()).unwrap(), bytes[range]);
            }
            assert_eq!(pages.sha256().unwrap(), Digest::of(&bytes));
            pages.read(0..length + 1).unwrap_err();
        }
    }

    #[test]
    fn a_write_after_the_scan_is_never_served() {
        let mut file = file_of(&[1; 3 * PAGE]);
        let pages = Pages::scan(file.try_clone().unwrap()).unwrap();
        file.rewind().and_then(|()| file.write_all(&[2])).unwrap();
        pages.read(5..9).unwrap_err();
        assert_eq!(*pages.read(PAGE..PAGE + 2).unwrap(), [1, 1]);
    }
}
