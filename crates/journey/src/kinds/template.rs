//! An example of each kind to fill in, made from the kind's schema.

use super::outline::{FieldType, Outline, TIMES};
use super::row::Form;
use super::table::Kind;
use crate::json::{Json, Object, object};

/// The word that an example takes where a field offers one of these; otherwise it takes the first.
const PREFERRED_WORDS: [&str; 7] =
    ["HUMAN_INTERVIEW", "HUMAN", "BRING_YOUR_OWN", "QUALITATIVE_INTERVIEW", "HIGH", "pending", "inconclusive"];

/// In a part of a record these name the record itself, and are filled in.
const PARENT_FIELDS: [&str; 2] = ["study_id", "round_id"];

impl Kind {
    /// The fields that a new record needs, with `<placeholders>` for words and the first id of each linked kind.
    pub(crate) fn template(self) -> Object {
        let outline = self.outline();
        let mut record = Object::default();
        if let Form::Open(names) = self.row().form {
            names.iter().for_each(|name| record.set(name, &open_example(name)));
        }
        for (name, field) in outline.fields_to_show() {
            if self.default_of(name).is_some() || TIMES.contains(&name) {
                continue;
            }
            // The keys of a list's objects would not show in an empty list.
            match field.items.as_deref().filter(|item| item.holds() == FieldType::Object) {
                Some(item) => record.set(name, &[item.example(name)]),
                None => record.set(name, &field.example(name)),
            }
        }
        self.beyond_the_schema().iter().for_each(|(name, value)| record.set(name, value));
        record
    }

    /// What the rules ask of the example, and the schema does not say.
    fn beyond_the_schema(self) -> Object {
        match self {
            Self::Evidence => object! {
                evidence_strength: 1, source_refs: ["<where the notes are>"], study_id: "STUDY-001",
                participant_id: "P-001",
            },
            Self::Insight => object! { evidence_ids: ["E-001"] },
            Self::SelectedConcept => object! { idea_id: "IDEA-001" },
            Self::Persona => {
                object! { variation_dimensions: object! { experience: "<experience>", setting: "<setting>" } }
            }
            _ => Object::default(),
        }
    }
}

impl Outline {
    /// The required fields, but for those with only one possible value.
    fn fields_to_show(&self) -> impl Iterator<Item = (&str, &Self)> {
        let fields = self.required.iter().filter_map(|name| Some((name.as_str(), self.properties.get(name)?)));
        fields.filter(|(_, field)| field.choices.len() != 1)
    }

    fn example(&self, name: &str) -> Json {
        match self.holds() {
            FieldType::Object => {
                let fields = self.fields_to_show().filter(|(name, _)| !PARENT_FIELDS.contains(name));
                Json::Object(
                    fields.fold(Object::default(), |part, (name, field)| part.with(name, &field.example(name))),
                )
            }
            FieldType::Array => {
                Json::List(self.items.iter().take(self.min_items).map(|item| item.example(name)).collect())
            }
            FieldType::Boolean => Json::of(&(name == "solution_blackout")),
            FieldType::Integer if name == "duration_minutes" => Json::of(&30),
            FieldType::Integer => Json::of(&self.minimum),
            FieldType::Number => Json::of(&0.5),
            FieldType::String | FieldType::Null => Json::Text(self.example_text(name)),
        }
    }

    fn example_text(&self, name: &str) -> String {
        if let Some(word) = self.words().find(|word| PREFERRED_WORDS.contains(word)).or(self.words().next()) {
            return word.into();
        }
        let id_prefix = self.pattern.strip_prefix('^').and_then(|it| it.strip_suffix("[0-9]{3,}$"));
        match (id_prefix, self.format.as_str()) {
            (Some(prefix), _) => format!("{prefix}001"),
            (_, "uri") => "https://example.org/page".into(),
            (_, "date") => "2026-01-31".into(),
            _ if name == "contact" => placeholder("whom to ask: a role or a place, not an email address or a number"),
            _ if self.min_length > 1 => placeholder(&format!("{name}, in {} or more characters", self.min_length)),
            _ => placeholder(name),
        }
    }
}

/// An open kind's links are optional, so the example shows them empty.
fn open_example(name: &str) -> Json {
    match name {
        _ if name.ends_with("_ids") => Json::List(Vec::new()),
        _ if name.ends_with("_id") => Json::of(&None::<()>),
        _ => Json::Text(placeholder(name)),
    }
}

fn placeholder(name: &str) -> String {
    format!("<{}>", name.replace('_', " "))
}
