//! YAML's two file endings.

use crate::declarations::Declarations;
use crate::ledger::Context;
use crate::model::{Class, Finding, Origin};
use crate::source::Source;

/// `path` without its ending, if it is a YAML file's.
pub(super) fn yaml_stem(path: &str) -> Option<&str> {
    path.strip_suffix(".yaml").or_else(|| path.strip_suffix(".yml"))
}

/// The two paths that a file with this `stem` can have, the usual one first.
pub(super) fn yaml_paths(stem: &str) -> [String; 2] {
    ["yaml", "yml"].map(|ending| format!("{stem}.{ending}"))
}

/// Whether `file` ends in `.yml` and has a twin in `.yaml`, which is read instead. That is reported.
pub(super) fn is_shadowed(file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> bool {
    let Some(twin) = file.path().strip_suffix(".yml").and_then(|stem| context.file(&format!("{stem}.yaml"))) else {
        return false;
    };
    let message = format!("this file is not read, because {} exists too", twin.path());
    declarations.findings.push(Finding::in_file(Class::RepeatedId, Origin::file(file.path()), message));
    true
}
