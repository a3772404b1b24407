//! Everything that is wrong with the fields that a user gave.
//!
//! Reading a record stops at its first wrong value. So each value is read in a probe: a record that holds it alone.

use project_state_base::same_word;

use super::outline::{Outline, TIMES};
use super::table::Kind;
use crate::json::{Json, Object};
use crate::shape::Problem;

/// The place of a value in a record.
struct Probe<'a> {
    kind: Kind,
    path: String,
    /// Its path in the probe, where each list has one item.
    probe_path: String,
    /// Makes the probe.
    wrap: &'a dyn Fn(Json) -> Json,
}

impl Kind {
    /// Every fault in the shape of `record`.
    pub(crate) fn faults(self, record: &Json) -> Vec<Problem> {
        let first = self.check(record);
        match record {
            Json::Object(fields) if !first.is_empty() => {
                Some(self.field_faults(fields)).filter(|all| !all.is_empty()).unwrap_or(first)
            }
            _ => first,
        }
    }

    /// The fields that are wrong in themselves, and those that the user must give and did not.
    pub(crate) fn field_faults(self, record: &Object) -> Vec<Problem> {
        let outline = self.outline();
        // A complete experiment has no default verdict.
        let is_filled_in = |name: &str| {
            TIMES.contains(&name) || self.default_of(name).is_some() && (self != Self::Experiment || name == "id")
        };
        let missing = quoted(outline.missing(record).filter(|name| !is_filled_in(name)));
        let missing = missing.map(|names| Problem::new("", format!("a new {} needs {names}", self.noun())));
        let root = Probe { kind: self, path: String::new(), probe_path: String::new(), wrap: &|record| record };
        missing.into_iter().chain(root.member_faults(&outline, record)).collect()
    }

    /// A warning for each field of an open record that was probably meant as one that the kind knows.
    pub(crate) fn near_misses(self, given: &Object) -> Vec<String> {
        if !self.is_open() {
            return Vec::new();
        }
        let outline = self.outline();
        let known: Vec<&str> =
            outline.properties.keys().map(String::as_str).chain(self.row().adjustable.iter().copied()).collect();
        let warning = |(key, _): (&str, &Json)| {
            let meant = known.iter().find(|name| is_near(key, name))?;
            Some(format!("`{key}` is stored as a field of its own; did you mean `{meant}`?"))
        };
        given.iter().filter(|(key, _)| !known.contains(key)).filter_map(warning).collect()
    }
}

fn is_near(key: &str, name: &str) -> bool {
    let most_typos = match name.len() {
        0..4 => 0,
        4..8 => 1,
        _ => 2,
    };
    let stem = name.strip_suffix("_ids").or(name.strip_suffix("_id")).unwrap_or(name);
    same_word(key, stem)
        || key.len().abs_diff(name.len()) <= most_typos && strsim::osa_distance(&key.to_lowercase(), name) <= most_typos
}

fn quoted<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    Some(names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty())
}

impl Probe<'_> {
    /// The faults in the parts of `value`, or else those of the whole.
    fn faults(&self, outline: &Outline, value: &Json) -> Vec<Problem> {
        let in_parts: Vec<Problem> = match (value, outline.items.as_deref()) {
            (Json::Object(fields), _) if !outline.properties.is_empty() => {
                let missing = quoted(outline.missing(fields));
                let missing = missing.map(|names| Problem::new(&self.path, format!("it needs {names}")));
                missing.into_iter().chain(self.member_faults(outline, fields)).collect()
            }
            (Json::List(items), Some(outline)) => self.item_faults(outline, items),
            _ => Vec::new(),
        };
        if !in_parts.is_empty() {
            return in_parts;
        }
        // The fields that the probe leaves out are reported at shorter paths.
        let own = |problem: Problem| {
            let below = problem.path.strip_prefix(&self.probe_path)?;
            Some(Problem::new(format!("{}{below}", self.path), problem.message))
        };
        self.kind.check(&(self.wrap)(value.clone())).into_iter().filter_map(own).collect()
    }

    fn member_faults(&self, outline: &Outline, fields: &Object) -> Vec<Problem> {
        let (mut faults, unknown) = (Vec::new(), Outline::default());
        for (key, value) in fields.iter() {
            let below = |path: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
            let wrap = |value: Json| (self.wrap)(Json::Object(Object::default().with(key, &value)));
            let probe =
                Probe { kind: self.kind, path: below(&self.path), probe_path: below(&self.probe_path), wrap: &wrap };
            faults.extend(probe.faults(outline.properties.get(key).unwrap_or(&unknown), value));
        }
        faults
    }

    fn item_faults(&self, outline: &Outline, items: &[Json]) -> Vec<Problem> {
        let wrap = |item: Json| (self.wrap)(Json::List(vec![item]));
        let faults = |(index, item): (usize, &Json)| {
            let (path, probe_path) = (format!("{}[{index}]", self.path), format!("{}[0]", self.probe_path));
            Probe { kind: self.kind, path, probe_path, wrap: &wrap }.faults(outline, item)
        };
        items.iter().enumerate().flat_map(faults).collect()
    }
}
