//! What `doctor` asks of the ledgers.

use project_state_base::{Checkup, Code, Error, Place, Result};
use project_state_ledgers::paths::DeclaredPath;

use crate::model::{Finding, Modifier, Quoted, Status};
use crate::{Node, View};

/// Blocking findings are problems; the others are notes, as is having no ledgers.
pub fn findings(view: Option<&View>) -> Result<Checkup> {
    let Some(view) = view else {
        let next_step = "for queries, keep a plan in one of the places that were looked in, or run `project-state \
                         init --starter`; coordination needs none";
        return Ok(Checkup::of_notes([Error::new(Code::LedgerMissing, "the project has no ledgers", next_step)]));
    };
    let as_error = |it: Finding| Error::new(Code::Finding, it.message, "fix the ledger there").at((&it.place).into());
    let mut problems: Vec<Error> = view.findings()?.into_iter().map(as_error).collect();
    let notes = problems.split_off(view.finding_counts().blocking);
    Ok(Checkup { problems, notes })
}

/// Code that is past PLANNED should have the paths that it declares; of a glob, the folder that it starts in.
pub fn missing_paths(view: &View, exists: impl Fn(&str) -> bool) -> Result<Checkup> {
    let mut problems = Vec::new();
    let begun = view.nodes().filter(|node| node.status != Status::Planned && node.modifier != Some(Modifier::Retired));
    for node in begun.filter(Node::is_code) {
        let entity = view.entity(node)?;
        for written in Quoted::of(&entity.detail).source_paths().iter().chain(&entity.tests) {
            let declared = DeclaredPath::new(written);
            let path = declared.fixed_part(&exists);
            if !exists(path) {
                let message = format!("{} is past PLANNED, but its `{path}` does not exist", entity.uri);
                let next_step = "correct `source_paths` or `test_paths`, or add the file";
                problems
                    .push(Error::new(Code::PathMissing, message, next_step).at(Place::file(&*entity.source_ledger)));
            }
        }
    }
    Ok(Checkup::of_problems(problems))
}
