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
        self.required_by_rules().iter().for_each(|(name, value)| record.set(name, value));
        record
    }

    /// The paths of the fields in `record` that still hold one of the template's placeholders.
    pub(crate) fn unfilled_fields(self, record: &Object) -> Vec<String> {
        let mut bracketed = Vec::new();
        for (field, value) in record.iter() {
            find_bracketed(field, value, &mut bracketed);
        }
        if bracketed.is_empty() {
            return Vec::new();
        }
        // Other text in angle brackets, such as `<dialog>`, is the user's own.
        let template = Json::Object(self.template());
        let mut examples = Vec::new();
        template.each_text("", &mut |_, text| examples.push(text));
        bracketed.into_iter().filter(|(_, text)| examples.contains(text)).map(|(path, _)| path).collect()
    }

    /// The example's values that the rules require and the schema does not describe.
    fn required_by_rules(self) -> Object {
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

/// Collects each string that starts with `<`, with its path.
fn find_bracketed<'a>(path: &str, value: &'a Json, found: &mut Vec<(String, &'a str)>) {
    if let Some(text) = value.as_text().map(str::trim).filter(|text| text.starts_with('<')) {
        found.push((path.into(), text));
    }
    for (key, member) in value.members() {
        find_bracketed(&format!("{path}.{key}"), member, found);
    }
    for (index, item) in value.items().iter().enumerate() {
        find_bracketed(&format!("{path}[{index}]"), item, found);
    }
}

fn placeholder(name: &str) -> String {
    format!("<{}>", name.replace('_', " "))
}
