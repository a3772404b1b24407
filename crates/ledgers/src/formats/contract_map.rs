//! `progress/contract-map.yaml`: components, their capabilities, and flows.

use project_state_base::text::shell_word;
use project_state_base::{Code, Error, Place, Result};

use super::flows;
use super::yaml_files::{is_shadowed, yaml_paths};
use crate::declarations::{Declarations, Declared, Relation};
use crate::fields;
use crate::ledger::{Closing, Context, Ledger};
use crate::model::{Class, Entity, Kind, Uri};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};
use crate::yaml::{Node, Record};

pub(crate) struct ContractMap;

impl Ledger for ContractMap {
    fn name(&self) -> &'static str {
        "map"
    }

    fn setting_name(&self) -> &'static str {
        super::CONTRACT_MAP
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        yaml_paths("progress/contract-map").iter().map(|path| Pattern::path(path)).collect()
    }

    fn is_enough(&self) -> bool {
        true
    }

    /// Its flows only describe.
    fn is_work(&self, kind: Kind) -> bool {
        kind != Kind::Flow
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn close(&self, _: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        let component = item.component().unwrap_or(&item.uri).body();
        Ok(Some(Closing::NextStep(format!(
            "pass `project-state gate --to VERIFIED --uri {}`, then have the row of `{component}` in {} moved on, \
             or without a row its `status` at {}#{}",
            shell_word(item.uri.as_str()),
            super::integration::PATH,
            item.source_ledger,
            item.source_jsonpointer,
        ))))
    }

    fn read(&self, source: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        if is_shadowed(source, context, declarations) {
            return Ok(());
        }
        declarations.read_yaml(source, |map, declarations| {
            require_components(&map, source)?;
            declarations.describe(|entry| entry.revision = map.number("revision"));
            declarations.entities.extend(map.read_named("components", &["id"], component)?);
            let entry_points = fields::references(&map, "visual_entry_points", Relation::EntersAt)?;
            declarations.mentions.extend(entry_points.into_iter().map(|uri| (source.path().to_owned(), uri)));
            flows::declare(&map, declarations)
        })
    }
}

/// A map without components is most likely cut short, and must not project as an empty project.
fn require_components(map: &Record<'_>, source: &Source) -> Result<()> {
    let components = map.field("components");
    let cause = match &components {
        None if *map.node == Node::Null => "the contract map is empty".into(),
        None => "the contract map has no `components`; it may be truncated".into(),
        Some(field) => match field.node {
            empty @ (Node::List(_) | Node::Map(_)) if empty.children().next().is_none() => {
                field.report(Class::WrongShape, "the contract map declares no components".into());
                return Ok(());
            }
            Node::List(_) | Node::Map(_) => return field.require_few_entities(),
            other => format!("`components` is {}, not a list", other.shape()),
        },
    };
    let line = components.and_then(|field| field.origin().line).unwrap_or(1);
    let next_step = "list the components under `components:`, or restore the file from version control";
    Err(Error::new(Code::LedgerInvalid, cause, next_step).at(Place::at(source.path(), line, 1)))
}

fn component(id: &str, record: Record<'_>) -> Result<Declared> {
    let uri = Uri::new(Kind::Component, id);
    let record = record.about(uri.as_str());
    let capabilities = record.named("capabilities", &["id", "name"]);
    let children_key = (!capabilities.is_empty()).then_some("capabilities");
    let mut component = Declared::read(Kind::Component, uri, &record, children_key)?;
    for (name, node) in capabilities {
        let uri = Uri::new(Kind::Capability, format_args!("{id}.{name}"));
        let mut capability = Declared::read(Kind::Capability, uri, &node, None)?;
        capability.entity.parent = Some(component.entity.uri.clone());
        component.children.push(capability);
    }
    Ok(component)
}
