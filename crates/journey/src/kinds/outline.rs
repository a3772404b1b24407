//! What a kind's schema says about its fields: enough to offer flags and to fill in defaults.

use std::collections::BTreeMap;

use project_state_base::{JsonBounds, same_word};
use serde::Deserialize;
use serde_json::Value;

use super::row::{self, Form};
use super::table::Kind;
use crate::json::{Json, Object};
use crate::shape::Problem;
use crate::shape::document::Document;
use crate::shape::values::Stamp;

/// Fields that are set to the time of writing.
pub(crate) const TIMES: [&str; 4] = ["created_at", "updated_at", "generated_at", "reviewed_at"];

/// Fields that only `supersede` and `retire` write.
pub(crate) const CLOSING_FIELDS: [&str; 5] =
    ["superseded_by", "superseded_at", "changed_because", "retired_reason", "retired_at"];

/// A field that `add` takes.
#[derive(Debug, Clone)]
pub struct Field {
    /// Its key in JSON.
    pub name: String,
    /// What it holds, or what each item holds.
    pub holds: FieldType,
    /// Whether it is a list.
    pub is_list: bool,
    /// Whether a new record must bring it.
    pub is_required: bool,
    /// Whether `update` may revise it.
    pub is_adjustable: bool,
    /// The words that it takes; none if it takes any.
    pub words: Vec<String>,
    /// The keys that each object must bring.
    pub keys: Vec<String>,
}

/// What a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each variant is a JSON type")]
pub enum FieldType {
    String,
    Integer,
    Number,
    Boolean,
    Object,
    Array,
    Null,
}

/// The parts of a JSON Schema that matter here.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Outline {
    #[serde(rename = "type")]
    types: Option<Types>,
    #[serde(rename = "enum")]
    pub(super) choices: Vec<Value>,
    pub(super) properties: BTreeMap<String, Outline>,
    pub(super) required: Vec<String>,
    pub(super) items: Option<Box<Outline>>,
    pub(super) min_items: usize,
    pub(super) min_length: usize,
    pub(super) minimum: u64,
    pub(super) pattern: String,
    pub(super) format: String,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Types {
    One(FieldType),
    Nullable(FieldType, #[allow(dead_code, reason = "it is always null")] FieldType),
}

impl Outline {
    pub(super) fn of(form: Form) -> Self {
        let flags = |names: &[&str]| Self {
            properties: names.iter().map(|name| (name.to_string(), Self::inferred(name))).collect(),
            ..Self::default()
        };
        match form {
            Form::Closed { schema, .. } => Self::deserialize(schema().to_value()).unwrap_or_default(),
            Form::Open(names) => flags(&[names, &["id"]].concat()),
            Form::Text => Self { required: vec!["text".into()], ..flags(&["text"]) },
        }
    }

    /// The outline of `project.json` as a whole.
    pub(crate) fn of_document() -> Self {
        Self::deserialize(row::schema::<Document>().to_value()).unwrap_or_default()
    }

    /// The type of a field of an open record, inferred from its name.
    fn inferred(name: &str) -> Self {
        let of_type = |holds| Self { types: Some(Types::One(holds)), ..Self::default() };
        match name {
            "confidence" => of_type(FieldType::Number),
            _ if name.ends_with("_ids") => Self { items: Some(Box::default()), ..of_type(FieldType::Array) },
            _ => Self::default(),
        }
    }

    pub(super) fn holds(&self) -> FieldType {
        self.types.as_ref().map_or(FieldType::String, |(Types::One(holds) | Types::Nullable(holds, _))| *holds)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.choices.iter().filter_map(Value::as_str)
    }

    pub(crate) fn has(&self, field: &str) -> bool {
        self.properties.contains_key(field)
    }

    /// Whether `field` takes `word`.
    pub(crate) fn takes(&self, field: &str, word: &str) -> bool {
        self.properties.get(field).is_some_and(|field| field.words().any(|known| known == word))
    }

    /// The default of a required field: its only allowed value, or an empty one if that is allowed.
    fn default_value(&self) -> Option<Json> {
        match (self.holds(), self.choices.as_slice()) {
            (_, [only]) => Some(Json::of(only)),
            (FieldType::Array, _) if self.min_items == 0 => Some(Json::List(Vec::new())),
            (FieldType::Object, _) if self.required_without_default().next().is_none() => {
                Some(Json::Object(Object::default()))
            }
            _ => None,
        }
    }

    fn required_without_default(&self) -> impl Iterator<Item = &String> {
        self.required
            .iter()
            .filter(|name| self.properties.get(*name).is_some_and(|field| field.default_value().is_none()))
    }

    /// The required fields that `record` lacks.
    pub(super) fn missing<'a>(&'a self, record: &'a Object) -> impl Iterator<Item = &'a String> {
        self.required.iter().filter(|name| record.get(name).is_none())
    }

    /// Fills in defaults at every depth, spells words as the format does, and empties blank text.
    fn complete(&self, value: &mut Json) {
        match value {
            Json::Object(object) => self.complete_object(object),
            Json::List(list) => self.items.iter().for_each(|item| list.iter_mut().for_each(|it| item.complete(it))),
            Json::Text(text) if text.trim().is_empty() => text.clear(),
            Json::Text(_) | Json::Literal(_) => self.respell(value),
        }
    }

    /// Writes words, times and empty lists as the format does, at every depth. No meaning changes.
    fn respell(&self, value: &mut Json) {
        match value {
            Json::Object(object) => self.respell_members(object),
            Json::List(list) => self.items.iter().for_each(|item| list.iter_mut().for_each(|it| item.respell(it))),
            Json::Text(text) if self.format == "date-time" => {
                if let Ok(Stamp(time)) = text.replacen(' ', "T", 1).to_uppercase().try_into() {
                    *text = time;
                }
            }
            Json::Text(text) => {
                if let Some(word) = self.words().find(|word| same_word(text, word)) {
                    *text = word.into();
                }
            }
            Json::Literal(literal) if literal == "null" && matches!(self.types, Some(Types::One(FieldType::Array))) => {
                *value = Json::List(Vec::new());
            }
            Json::Literal(_) => {}
        }
    }

    pub(crate) fn respell_members(&self, object: &mut Object) {
        for (name, field) in &self.properties {
            if let Some(value) = object.get_mut(name) {
                field.respell(value);
            }
        }
    }

    pub(crate) fn complete_object(&self, object: &mut Object) {
        for (name, field) in &self.properties {
            if let Some(default_value) = field.default_value().filter(|_| self.required.contains(name)) {
                object.set_default(name, &default_value);
            }
            if let Some(value) = object.get_mut(name) {
                field.complete(value);
            }
        }
    }

    pub(crate) fn complete_field(&self, name: &str, value: &mut Json) {
        if let Some(field) = self.properties.get(name) {
            field.complete(value);
        }
    }

    /// Puts the id and the required fields first.
    pub(crate) fn order_fields(&self, record: &mut Object) {
        let place = |key: &str| self.required.iter().position(|name| name == key).unwrap_or(usize::MAX);
        record.sort_by_key(|key| (key != "id", place(key)));
    }

    /// Adds what `--name text` says to `record`. The singular of a list's name names the list.
    pub(crate) fn apply_flag(&self, record: &mut Object, name: &str, text: &str) -> Result<(), Problem> {
        let plural = format!("{name}s");
        let name = if !self.has(name) && self.has(&plural) { &plural } else { name };
        let inferred = Self::inferred(name);
        let field = self.properties.get(name).unwrap_or(&inferred);
        let holds = field.items.as_deref().unwrap_or(field).holds();
        let value = match holds {
            FieldType::String => {
                let list = serde_json::from_str::<Vec<String>>(text).ok().filter(|_| field.items.is_some());
                Some(list.map_or_else(|| Json::Text(text.trim().into()), |list| Json::of(&list)))
            }
            FieldType::Number => text.trim().parse().ok().filter(|it: &f64| it.is_finite()).map(|it| Json::of(&it)),
            _ => match JsonBounds::ARGUMENT.first_fault(text) {
                Some((_, fault)) => return Err(Problem::new(name, fault)),
                None => serde_json::from_str(text).ok(),
            },
        };
        let expected = match holds {
            FieldType::Boolean => "true or false",
            FieldType::Integer | FieldType::Number => "a number",
            _ => "a JSON object",
        };
        match value.ok_or_else(|| Problem::new(name, format!("it must be {expected}")))? {
            Json::List(items) if field.items.is_some() => items.into_iter().for_each(|item| record.push(name, item)),
            item if field.items.is_some() => record.push(name, item),
            value => record.set(name, &value),
        }
        Ok(())
    }

    pub(super) fn fields(&self, kind: Kind) -> Vec<Field> {
        let row = kind.row();
        let describe = |(name, field): (&String, &Self)| {
            let item = field.items.as_deref().unwrap_or(field);
            Field {
                name: name.clone(),
                holds: item.holds(),
                is_list: field.items.is_some(),
                is_required: self.required_without_default().any(|it| it == name) && kind.default_of(name).is_none(),
                is_adjustable: row.adjustable.contains(&name.as_str()),
                words: item.words().map(String::from).collect(),
                keys: item.required_without_default().cloned().collect(),
            }
        };
        let is_offered = |(name, field): &(&String, &Self)| {
            field.choices.len() != 1 && !TIMES.contains(&name.as_str()) && !CLOSING_FIELDS.contains(&name.as_str())
        };
        let mut fields: Vec<Field> = self.properties.iter().filter(is_offered).map(describe).collect();
        let place = |field: &Field| self.required.iter().position(|name| *name == field.name).unwrap_or(usize::MAX);
        fields.sort_by_key(|field| (!field.is_required, !row.headline.contains(&field.name.as_str()), place(field)));
        fields
    }
}
