//! `.design-ledger/entity-lifecycle/`: what each entity used to be called.

use project_state_events::Result;

use super::{Declarations, Format, History, Relation, fields, yaml_stem};
use crate::Source;
use crate::model::{Class, Uri};
use crate::yaml::Record;

pub(super) const FORMAT: Format = Format {
    name: "lifecycle",
    folder: ".design-ledger/entity-lifecycle",
    accepts: |name| yaml_stem(name).is_some_and(|stem| stem.ends_with(".history")),
    is_enough: false,
    read,
};

fn read(files: &[&Source], declarations: &mut Declarations) -> Result<()> {
    files.iter().try_for_each(|source| {
        declarations.read_yaml(source, |root, declarations| {
            declarations.histories.push(history(&root)?);
            Ok(())
        })
    })
}

fn history(root: &Record<'_>) -> Result<History> {
    root.expect_content();
    let mut history = History {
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
