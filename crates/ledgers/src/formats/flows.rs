//! `progress/flows.yaml`, and the flows inside the contract map, which have the same shape.

use project_state_base::Result;

use super::yaml_files::{is_shadowed, yaml_paths};
use crate::declarations::{Declarations, Declared, Relation};
use crate::fields;
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Kind, Uri};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};
use crate::yaml::Record;

const STEM: &str = "progress/flows";

pub(crate) struct Flows;

impl Ledger for Flows {
    fn name(&self) -> &'static str {
        "flows"
    }

    fn setting_name(&self) -> &'static str {
        super::CONTRACT_MAP
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        yaml_paths(STEM).iter().map(|path| Pattern::path(path)).collect()
    }

    fn is_enough(&self) -> bool {
        false
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn files_for(&self, uri: &Uri) -> Vec<String> {
        if uri.kind() == Some(Kind::Flow) { yaml_paths(STEM).into() } else { Vec::new() }
    }

    fn read(&self, source: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        if is_shadowed(source, context, declarations) {
            return Ok(());
        }
        declarations.read_yaml(source, |root, declarations| {
            if root.node.entry("flows").is_none() {
                root.report(Class::WrongShape, "it has no `flows`, so nothing is read from it".into());
            }
            declare(&root, declarations)
        })
    }
}

pub(super) fn declare(root: &Record<'_>, declarations: &mut Declarations) -> Result<()> {
    for (id, record) in root.named("flows", &["id"]) {
        let uri = Uri::new(Kind::Flow, id);
        let record = record.about(uri.as_str());
        let mut flow = Declared::read(Kind::Flow, uri, &record, None)?;
        flow.references.extend(fields::references(&record, "path", Relation::Visits)?);
        declarations.entities.push(flow);
    }
    Ok(())
}
