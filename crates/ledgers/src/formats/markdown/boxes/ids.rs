//! The id that an item's own line gives it, which no other line can change.

use project_state_base::Digest;

use super::item::Item;
use super::line::is_task_id;

const LONGEST_SLUG: usize = 32;

pub(super) fn own_id(item: &Item<'_>) -> String {
    match (item.mark, item.label.number) {
        _ if !item.id.is_empty() => item.id.clone(),
        (None, Some(number)) if !is_task_id(number) => format!("section-{number}"),
        (_, Some(number)) => number.into(),
        (None, None) => heading_id(&item.label.text),
        (Some(_), None) => format!("{}{}", slug(&item.label.text), short_hash(&item.label.text)),
    }
}

/// The first words of `text` in lower case, each followed by a hyphen.
fn slug(text: &str) -> String {
    let mut slug = String::new();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.len() + word.len() > LONGEST_SLUG {
            break;
        }
        slug += &(word.to_lowercase() + "-");
    }
    slug
}

/// Tells apart texts that start alike, whatever other boxes there are.
fn short_hash(text: &str) -> String {
    Digest::of(Vec::from_iter(text.split_whitespace()).join(" ")).to_string()[..6].into()
}

/// `phase-3` for `Phase 3: Fares`, and `section-fares` for `Fares`.
fn heading_id(text: &str) -> String {
    let slug = slug(text.split(':').next().filter(|start| is_phase(start)).unwrap_or(text));
    match slug.trim_end_matches('-') {
        "" => format!("section-{}", short_hash(text)),
        slug if is_phase(text) => slug.into(),
        slug => format!("section-{slug}"),
    }
}

pub(super) fn is_phase(text: &str) -> bool {
    let words = text.trim_start_matches(|c: char| !c.is_alphabetic());
    words.get(.."phase".len()).is_some_and(|start| start.eq_ignore_ascii_case("phase"))
}
