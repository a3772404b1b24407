//! The limits on what users hand in. Each is far above real use; `docs/formats.md` states them.

/// The bytes of a ledger, `project.json` or any other file of the user's.
pub const FILE_BYTES: u64 = 32 << 20;
/// Its lines.
pub(crate) const LINES: usize = 5_000_000;
/// The bytes of `active.yaml`. A fault in it stops nothing, so a build reads even a faulty one several times.
pub const OBSERVATION_BYTES: u64 = 16 << 20;
/// The bytes of a file that is imported, unless it starts as `export` prints it.
pub const IMPORT_BYTES: u64 = 96 << 20;
/// The bytes of a client's settings. The tree that keeps their layout takes hundreds of times as much.
pub const CLIENT_SETTINGS_BYTES: u64 = 1 << 20;
/// The bytes of the JSON that a command takes.
pub const ARGUMENT_BYTES: u64 = 16 << 20;
/// The levels of that JSON. It is stored inside a file, which must stay within [`DEPTH`].
pub(crate) const ARGUMENT_DEPTH: usize = 32;
/// Its keys and values.
pub(crate) const ARGUMENT_VALUES: usize = 100_000;
/// The levels of a file. A reply that quotes one stays within the 128 that JSON readers commonly allow.
pub const DEPTH: usize = 100;
/// Its keys and values.
pub const VALUES: usize = 3_000_000;
/// The bytes of one string, or of one line of Markdown.
pub const TEXT_BYTES: usize = 1 << 20;
/// The bytes of an entity's URI, which is repeated at each of its edges.
pub const URI_BYTES: usize = 1024;
/// The anchors of a YAML file.
pub const ANCHORS: usize = 250_000;
/// The values that its aliases add to it.
pub const ALIASED_VALUES: usize = 1_000_000;
/// The bytes of text that they add.
pub const ALIASED_BYTES: usize = 16 << 20;
/// The components and capabilities of a YAML file, or the items of a beads file.
pub const ENTITIES: usize = 250_000;
/// The parts of one file that cannot be read. With more, it is not the ledger that its name says.
pub const FINDINGS: usize = 10_000;

/// Says that a limit on depth is passed.
pub fn too_deep(limit: usize) -> String {
    format!("it nests deeper than the limit of {limit} levels")
}

/// Says that [`TEXT_BYTES`] is passed.
pub fn too_long() -> String {
    format!("a text is longer than the limit of {} MiB", TEXT_BYTES >> 20)
}

/// Says that a limit on keys and values is passed.
pub fn too_many_values(limit: usize) -> String {
    format!("it has more than the limit of {limit} keys and values")
}

/// Says that [`ALIASED_VALUES`] or [`ALIASED_BYTES`] is passed.
pub fn too_many_aliases() -> String {
    format!("its aliases expand past the limit of {ALIASED_VALUES} values or {} MiB", ALIASED_BYTES >> 20)
}

/// Says that [`ENTITIES`] is passed.
pub fn too_many_entities() -> String {
    format!("it declares more than the limit of {ENTITIES} entities")
}

/// Says that a limit in bytes is passed.
pub fn too_large(limit: u64) -> String {
    format!("it is larger than the limit of {} MiB", limit >> 20)
}
