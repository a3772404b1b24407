//! Looking at files without changing them.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::Folder;

impl Folder {
    /// Whether users other than its owner may read or write `name`.
    pub fn is_exposed(&self, name: &str) -> bool {
        fs::metadata(self.path(name)).is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0)
    }

    /// Fails unless a file can be made in it, which is tried if it exists.
    pub fn try_writing(&self) -> project_state_base::Result<()> {
        let name = format!("probe-{}", std::process::id());
        if self.exists() { self.stage(&name, b"", super::Access::Private).map(drop) } else { Ok(()) }
    }

    /// The same, but a missing folder is tried in its nearest ancestor that exists.
    pub fn try_creating(&self) -> project_state_base::Result<()> {
        let location = self.location();
        let nearest = location.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&location);
        let probe = nearest.join(format!(".project-state-probe-{}", std::process::id()));
        fs::create_dir(&probe).and_then(|()| fs::remove_dir(&probe)).map_err(self.failed("write", ""))
    }

    /// Fails unless the file `name` may be written.
    pub fn try_opening_to_write(&self, name: &str) -> project_state_base::Result<()> {
        fs::OpenOptions::new().append(true).open(self.path(name)).map(drop).map_err(self.failed("write", name))
    }
}

/// Whether a shell would find the program `name`.
pub fn is_on_path(name: &str) -> bool {
    let runs = |path: &Path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).any(|folder| runs(&folder.join(name)))
}
