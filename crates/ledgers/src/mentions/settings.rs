//! The settings of JavaScript's tools, in JSON or in code.
//!
//! A root's settings name most members, to find their tests or to give them aliases. So a value's key has to tell
//! whether the tool loads it.

use super::code::javascript_module;
use super::literals::{last_word, literals};
use super::mention::Mention;
use crate::model::Ecosystem;

/// Parts of the keys whose values a tool loads.
const LOADING_KEYS: [&str; 14] = [
    "environment",
    "extends",
    "import",
    "loader",
    "plugin",
    "preset",
    "reporter",
    "require",
    "resolver",
    "runner",
    "serializer",
    "setup",
    "teardown",
    "transform",
];

pub(super) fn read(text: &str) -> Vec<Mention> {
    let mut literals = literals(text);
    literals.retain(|literal| !literal.is_in_comment());
    let (mut mentions, mut values) = (Vec::new(), Vec::<(&str, String)>::new());
    let (mut key, mut previous) = ("", "");
    for (place, literal) in literals.iter().enumerate() {
        if let Some((before, _)) = literal.gap.rsplit_once([':', '=']) {
            key = match last_word(before.trim_end()) {
                // The key is in quotes, or this is Vite's `{find: NAME, replacement: PATH}`.
                "" | "replacement" => previous,
                word => word,
            };
        }
        previous = literal.text;
        let is_key = literals.get(place + 1).is_some_and(|next| next.gap.trim_start().starts_with(':'))
            && !literal.gap.trim_end().ends_with('?');
        let is_joined = literal.gap.trim() == "," && matches!(literal.callee(), "join" | "resolve");
        match values.last_mut() {
            _ if literal.is_imported() => mentions.extend(javascript_module(literal)),
            Some((_, path)) if is_joined => *path = format!("{path}/{}", literal.text),
            _ if is_key => {}
            _ => values.push((key, literal.text.into())),
        }
    }
    let base = values.iter().find(|(key, _)| *key == "baseUrl").map(|(_, base)| base);
    for (key, value) in values.iter().filter(|(key, _)| *key != "baseUrl") {
        mentions.extend(setting(key, value));
        mentions.extend(base.into_iter().flat_map(|base| setting(key, &format!("{base}/{value}"))));
    }
    mentions
}

/// What `value` names under `key`.
pub(super) fn setting(key: &str, value: &str) -> Vec<Mention> {
    let is_word = key.chars().all(char::is_alphanumeric);
    let is_loading = is_word && LOADING_KEYS.iter().any(|word| key.to_ascii_lowercase().contains(word));
    // The keys of Jest's `transform` are expressions for file endings.
    if is_loading || key.is_empty() || key.contains("\\.") {
        return Mention::path(value).into_iter().chain([Mention::Module(Ecosystem::Npm, value.into())]).collect();
    }
    // Jest writes its aliases as regular expressions, and `path` in TypeScript's `references` is none.
    let alias = key.trim_start_matches('^').trim_end_matches('$').replace("(.*)", "*").replace("(.+)", "*");
    vec![Mention::Setting { key: if key == "path" { String::new() } else { alias }, value: value.replace("$1", "*") }]
}
