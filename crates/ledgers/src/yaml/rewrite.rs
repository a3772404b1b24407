//! Writing YAML for readers that speak YAML 1.1, and reading a file in order to write it back.

use project_state_base::{Code, Error, Place, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Node, Yaml};
use crate::Source;

/// YAML that a 1.1 reader and a 1.2 reader both load to `value`.
pub fn to_yaml(value: &impl Serialize) -> Result<String> {
    // Block scalars cannot hold every string, and nothing here is long.
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    serde_saphyr::to_string_with_options(value, options).map_err(Error::internal)
}

/// The whole of a file that other programs also write, keys that we do not know included.
pub(crate) fn open_map(source: &Source) -> Result<Map<String, Value>> {
    let yaml = Yaml::of(source.input())?;
    match value(&yaml.tree()?.root, &yaml.text) {
        Value::Object(map) => Ok(map),
        Value::Null => Ok(Map::new()),
        _ => {
            let error = Error::new(Code::LedgerInvalid, "its top level is not a map", "correct or remove the file");
            Err(error.at(Place::at(source.path(), 1, 1)))
        }
    }
}

fn value(node: &Node<'_>, file: &str) -> Value {
    match node {
        Node::Null => Value::Null,
        Node::Bool(flag, _) => (*flag).into(),
        Node::Integer(number) => (*number).into(),
        Node::Float(number, _) => (*number).into(),
        Node::List(items) => items.iter().map(|item| value(item, file)).collect(),
        Node::Map(entries) => entries
            .iter()
            .map(|(key, node)| match node {
                // As a number, the id `1.10` would be written back as `1.1`.
                Node::Float(_, id) if key == "id" || key == "wp" || key.ends_with("_id") => {
                    (key.as_ref(), (**id).into())
                }
                _ => (key.as_ref(), value(node, file)),
            })
            .collect(),
        // Written back in quotes, a bare `no` would turn from false into a non-empty string.
        Node::Text(text) => {
            node.flag().filter(|_| super::is_bare(file, text)).map_or_else(|| text.as_ref().into(), Value::from)
        }
    }
}
