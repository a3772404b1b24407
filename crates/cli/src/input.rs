//! What a user hands in through a file or standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Input, Place, Result, limits};
use serde::Deserialize;

/// The name and the content of `path`, or of standard input for `-`.
pub(crate) fn read(path: &Path, most_bytes: u64) -> Result<(String, Vec<u8>)> {
    read_within(path, most_bytes, |_| false)
}

/// The same for an export. One that starts as `export` prints it has no limit, so that any store can be restored.
pub(crate) fn read_export(path: &Path) -> Result<(String, Vec<u8>)> {
    read_within(path, limits::IMPORT_BYTES, |start| start.starts_with(b"{\"events\":"))
}

fn read_within(path: &Path, most_bytes: u64, may_be_larger: fn(&[u8]) -> bool) -> Result<(String, Vec<u8>)> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "stdin".into() } else { path.display().to_string() };
    let read = || {
        let mut source: Box<dyn Read> = match is_stdin {
            true if io::stdin().is_terminal() => return Err(io::Error::other("nothing is piped in")),
            true => Box::new(io::stdin()),
            false => Box::new(File::open(path)?),
        };
        // Reserved at once, so that growing never holds two copies. Untouched pages cost nothing.
        let mut bytes = Vec::with_capacity(most_bytes as usize + 1);
        if source.by_ref().take(most_bytes + 1).read_to_end(&mut bytes)? as u64 > most_bytes {
            if !may_be_larger(&bytes) {
                return Err(io::Error::other(limits::too_large(most_bytes)));
            }
            source.read_to_end(&mut bytes)?;
        }
        Ok(bytes)
    };
    match read() {
        Ok(bytes) => Ok((name, bytes)),
        Err(cause) => {
            let error = Error::new(Code::InputInvalid, format!("cannot read it: {cause}"), "see the command's --help");
            Err(error.at(Place::file(name)))
        }
    }
}

/// What a client tells its hook on standard input; nothing, if that cannot be read.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Hook {
    pub(crate) cwd: Option<PathBuf>,
    pub(crate) tool_input: ToolInput,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct ToolInput {
    pub(crate) file_path: String,
}

pub(crate) fn hook() -> Hook {
    // Not held to a command's bounds: it quotes the whole of a file that the agent wrote.
    let parsed = read(Path::new("-"), limits::IMPORT_BYTES).and_then(|(name, bytes)| {
        let input = Input { name: &name, bytes: &bytes, code: Code::InputInvalid };
        input.parse_object(&input.text()?)
    });
    parsed.unwrap_or_default()
}
