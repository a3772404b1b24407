//! `.design-ledger/entity-lifecycle/`: what each entity used to be called.

use project_state_base::Result;

use crate::declarations::{Declarations, Lifecycle, Relation};
use crate::fields;
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Kind, Uri};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};
use crate::yaml::Record;

pub(crate) struct Lifecycles;

impl Ledger for Lifecycles {
    fn name(&self) -> &'static str {
        "lifecycle"
    }

    fn setting_name(&self) -> &'static str {
        super::CONTRACT_MAP
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::glob(".design-ledger/entity-lifecycle/*.history.{yaml,yml}")]
    }

    fn is_enough(&self) -> bool {
        false
    }

    fn is_work(&self, _: Kind) -> bool {
        false
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        declarations.read_yaml(source, |root, declarations| {
            declarations.histories.push(history(&root)?);
            Ok(())
        })
    }
}

fn history(root: &Record<'_>) -> Result<Lifecycle> {
    root.expect_content();
    let mut history = Lifecycle {
        entity_uuid: root.text("entity_uuid").map(String::from),
        renames: Vec::new(),
        uris: Vec::new(),
        is_expired: false,
        origin: root.origin(),
    };
    for event in root.items("events").into_iter().filter_map(Record::into_map) {
        let uri = |key| Uri::parse(&event.text(key)?);
        match event.text("event").map(|word| word.to_lowercase()).as_deref() {
            Some("created") => history.uris.extend(uri("initial_uri")),
            Some("renamed") => match uri("from_uri").zip(uri("to_uri")) {
                Some(rename) => history.renames.push(rename),
                None => event.report(Class::WrongShape, "a rename needs a `from_uri` and a `to_uri`".into()),
            },
            _ => {}
        }
    }
    if let Some(current) = root.field("current").and_then(Record::into_map) {
        let final_uris = fields::references(&current, "final_uris", Relation::Mentions)?;
        history.uris.extend(final_uris.iter().filter_map(|reference| Uri::parse(&reference.target)));
        history.is_expired = current.text("status").is_some_and(|word| word.eq_ignore_ascii_case("retired"))
            && current.items("successors").is_empty();
    }
    Ok(history)
}
