//! What `doctor` asks of `.project-state/`, beside `verify`.

use project_state_base::{Code, Error, Place};

use crate::RunStore;
use crate::promote::PROMOTE_LOCK;
use crate::runs::BUILD_LOCK;

impl RunStore {
    /// What is wrong with the signing key, or with who may use the folder.
    pub fn permission_problems(&self) -> Vec<Error> {
        let exposed =
            self.key_files().into_iter().filter(|(folder, name)| folder.is_exposed(name)).map(|(folder, name)| {
                let path = folder.relative_path(name);
                let message = "other users can read or replace this key, and so forge a projection";
                Error::new(Code::KeyExposed, message, format!("run `chmod 600 {path}`")).at(Place::file(path))
            });
        exposed.chain(self.key().err()).chain(self.folder.try_writing().err()).collect()
    }

    /// Which of the locks of a build and of a promotion are held now.
    pub fn held_locks(&self) -> Vec<Error> {
        [BUILD_LOCK, PROMOTE_LOCK].into_iter().filter_map(|name| self.folder.held(name)).collect()
    }
}
