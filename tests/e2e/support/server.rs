//! Real PostgreSQL servers, which `tests/postgres.sh` makes. The benchmark uses this file too.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub(crate) struct Server {
    pub(crate) folder: PathBuf,
    own: Option<TempDir>,
}

impl Server {
    /// The one that `PROJECT_STATE_TEST_SERVER` names the folder of, or else a new one.
    pub(crate) fn shared() -> Self {
        std::env::var_os("PROJECT_STATE_TEST_SERVER").map_or_else(Self::own, |it| Self { folder: it.into(), own: None })
    }

    /// One that can be killed.
    pub(crate) fn own() -> Self {
        let own = tempfile::tempdir().unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { folder: own.path().into(), own: Some(own) };
        assert!(server.script("create").arg(port.to_string()).status().unwrap().success(), "is PostgreSQL installed?");
        server
    }

    pub(crate) fn script(&self, action: &str) -> Command {
        let mut script = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/postgres.sh"));
        script.arg(action).arg(&self.folder);
        script
    }

    /// Makes an empty database, and gives its address for the superuser.
    pub(crate) fn database(&self) -> String {
        let server = fs::read_to_string(self.folder.join("url")).unwrap();
        let (server, name) = (server.trim_end(), format!("test_{}", fastrand::u64(..)));
        sql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
        format!("{server}/{name}")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if self.own.is_some() {
            let _ = self.script("stop").status();
        }
    }
}

/// What `psql` prints for `statements`, which must succeed.
#[track_caller]
pub(crate) fn sql(url: &str, statements: &str) -> String {
    let output = Command::new("psql").args(["-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statements, url]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}
