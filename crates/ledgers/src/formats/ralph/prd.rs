//! A `prd.json` as it is written. Models write these, so names and types vary.

use std::collections::BTreeMap;

use project_state_base::{Code, Error, Place, Result, without_position};

use crate::formats::loose::Loose;
use crate::formats::text::first_digits;
use crate::formats::trackers::named_priority;
use crate::source::Source;

const LIST_KEYS: [&str; 3] = ["userStories", "user_stories", "stories"];
const NEED_KEYS: [&str; 4] = ["dependsOn", "depends_on", "dependencies", "blockedBy"];

type Members<'a> = BTreeMap<String, Loose<'a>>;

pub(super) struct Prd<'a> {
    members: Members<'a>,
    /// The JSON pointer to the list of stories.
    pub(super) list_pointer: String,
    pub(super) stories: Vec<Story<'a>>,
}

pub(super) struct Story<'a> {
    pub(super) written: Loose<'a>,
    /// Empty if it is not an object.
    members: Members<'a>,
}

/// Whether `file` has Ralph's keys. It is not parsed, so that a broken plan is still a plan, and gets its finding.
pub(super) fn is_ralphs(file: &Source) -> bool {
    file.input().lossy_text().is_ok_and(|text| {
        let has_key = |key: &str| text.contains(&format!("\"{key}\""));
        (is_bare_list(&text) || wrapping(&text).is_some() || LIST_KEYS.into_iter().any(has_key)) && has_key("passes")
    })
}

/// What a model has put before the JSON in `text`, with its line.
pub(super) fn wrapping(text: &str) -> Option<(&'static str, usize)> {
    let (line, first) = text.lines().map(str::trim).enumerate().find(|(_, line)| !line.is_empty())?;
    let starts =
        [("```", "a code fence"), ("//", "a comment"), ("/*", "a comment"), ("#", "a comment"), ("<!--", "a comment")];
    starts.into_iter().find(|(start, _)| first.starts_with(start)).map(|(_, name)| (name, line + 1))
}

/// Whether the stories are all there is in the file.
fn is_bare_list(text: &str) -> bool {
    text.trim_start().starts_with('[')
}

impl<'a> Prd<'a> {
    /// Parses `text`, the content of `file`. None if it has no list of stories.
    pub(super) fn parse(file: &Source, text: &'a str) -> Result<Option<Self>> {
        let stories = |list: Vec<Loose<'a>>| {
            list.into_iter().map(|written| Story { written, members: written.object().unwrap_or_default() }).collect()
        };
        if is_bare_list(text) {
            let list = serde_json::from_str(text).map_err(|cause| {
                let error = Error::new(
                    Code::LedgerInvalid,
                    format!("invalid JSON: {}", without_position(&cause)),
                    "correct it",
                );
                error.at(Place::line(file.path(), cause.line().max(1)))
            })?;
            return Ok(Some(Self { members: Members::new(), list_pointer: String::new(), stories: stories(list) }));
        }
        let members: Members<'a> = file.input().parse_object(text)?;
        let Some((list_key, list)) = LIST_KEYS.into_iter().find_map(|key| Some((key, members.get(key)?.items()?)))
        else {
            return Ok(None);
        };
        Ok(Some(Self { members, list_pointer: format!("/{list_key}"), stories: stories(list) }))
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.members.get(key)?.text().map(String::from)
    }
}

impl<'a> Story<'a> {
    pub(super) fn get(&self, key: &str) -> Option<Loose<'a>> {
        self.members.get(key).copied()
    }

    pub(super) fn text(&self, key: &str) -> Option<String> {
        self.get(key)?.text().map(String::from)
    }

    pub(super) fn passes(&self) -> bool {
        self.get("passes").is_some_and(Loose::is_true)
            || self.text("passes").is_some_and(|word| word.eq_ignore_ascii_case("true"))
    }

    /// The lowest comes first, and a story without one last.
    pub(super) fn priority(&self) -> f64 {
        let number = |word: String| {
            let named = || named_priority(&word).map(f64::from);
            word.parse().ok().or_else(named).or_else(|| first_digits(&word)?.parse().ok())
        };
        self.text("priority").and_then(number).unwrap_or(f64::INFINITY)
    }

    /// What it names as its dependencies.
    pub(super) fn needs(&self) -> impl Iterator<Item = Loose<'a>> {
        let lists = NEED_KEYS.into_iter().filter_map(|key| self.get(key));
        let needs = lists.flat_map(|list| list.items().unwrap_or_else(|| vec![list]));
        needs.filter(|need| !["null", "\"\"", "\"none\""].contains(&need.0.get().to_lowercase().as_str()))
    }
}
