//! How a text names a task. A name gives the start of the task's id, such as `task-`, and its number.

use super::line::is_task_id;
use crate::formats::marking::Mark;
use crate::formats::vocabulary::{self, STAGE_WORDS, TASK_WORDS};

/// The number of the task or the stage that `text` starts by naming.
pub(super) fn number_of(text: &str) -> Option<&str> {
    task_number(text).or_else(|| stage_number(text)).map(|(_, number)| number)
}

/// `Task 3`, `T003` or `U3`.
pub(super) fn task_number(text: &str) -> Option<(String, &str)> {
    let first = first_token(without_ornaments(text));
    match first.strip_prefix(['U', 'u']) {
        _ if is_task_id(first) => Some((String::new(), first)),
        Some(number) if number.starts_with(|c: char| c.is_ascii_digit()) => Some(("U".into(), number)),
        _ => word_and_number(TASK_WORDS, text),
    }
}

/// `Phase 3`, `Step 3` and the like.
pub(super) fn stage_number(text: &str) -> Option<(String, &str)> {
    word_and_number(STAGE_WORDS, text)
}

/// One of `words`, and then a number such as `3`, `3.1`, `B2` or `B`.
fn word_and_number<'t>(words: &'static str, text: &'t str) -> Option<(String, &'t str)> {
    vocabulary::each(words).find_map(|word| {
        let (start, rest) = without_ornaments(text).split_at_checked(word.len())?;
        let number = first_token(rest.strip_prefix([' ', '-'])?.trim_start_matches('#'));
        let is_number = match number.strip_prefix(|c: char| c.is_ascii_uppercase()) {
            Some("") => true,
            after_letter => after_letter.unwrap_or(number).starts_with(|c: char| c.is_ascii_digit()),
        };
        (start.eq_ignore_ascii_case(word) && is_number).then(|| (format!("{word}-"), number))
    })
}

/// `text` without the box or the emoji that it starts with.
fn without_ornaments(text: &str) -> &str {
    let text = ["[x]", "[X]"].iter().find_map(|tick| text.strip_prefix(tick)).unwrap_or(text);
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

fn first_token(text: &str) -> &str {
    let token = text.split(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c)).next().unwrap_or_default();
    token.trim_end_matches(['.', '-'])
}

/// "Blocked by T003" is no reason to withhold a task, since it ends when T003 does.
pub(super) fn is_only_a_need(mark: &Mark) -> bool {
    let words = mark.words.trim_start_matches(|c: char| !c.is_alphabetic());
    let Some(rest) = ["blocked by", "blocked on"].iter().find_map(|phrase| vocabulary::after(phrase, words)) else {
        return false;
    };
    let need =
        rest.trim_start_matches([':', '*', '_', ' ']).split([' ', ',', ')', '–', '_']).next().unwrap_or_default();
    is_task_id(need)
        || vocabulary::has("none|nothing|task|tasks", need)
        || need.starts_with(|c: char| c.is_ascii_digit())
}
