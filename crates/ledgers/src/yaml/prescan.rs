//! Quick searches of a YAML text, which tell whether a slower pass over it is needed. Each may
//! report what is not there, and never misses what is.

use memchr::{memchr_iter, memchr2, memmem};
use project_state_base::limits;

/// The name after each `&` that may define an anchor.
pub(super) fn anchor_names(text: &str) -> impl Iterator<Item = &str> {
    let starts = memchr_iter(b'&', text.as_bytes()).filter(|at| starts_a_word(text, *at));
    starts.filter_map(|at| {
        let after = text[at + 1..].trim_start_matches(is_in_anchor_name);
        let name = &text[at + 1..text.len() - after.len()];
        (!name.is_empty() && ends_anchor_name(after)).then_some(name)
    })
}

pub(super) fn is_in_anchor_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// Whether serde_yaml may let `after` follow the name of an anchor or an alias.
pub(super) fn ends_anchor_name(after: &str) -> bool {
    !after.starts_with(|next: char| next.is_ascii_graphic() && !"?:,]}%@`".contains(next))
}

/// Whether a boolean or an integer may be spelled as it would not be printed.
pub(super) fn may_have_odd_spellings(text: &str) -> bool {
    let may_be_a_scalar = |at: usize| {
        let after = text[at + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric());
        after.len() < text.len() - at - 1
            && !after.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_alphanumeric())
    };
    ["True", "TRUE", "False", "FALSE", "+", "-0", "0b", "0o", "0x"]
        .into_iter()
        .any(|start| memmem::find_iter(text.as_bytes(), start).any(|at| starts_a_word(text, at) && may_be_a_scalar(at)))
}

/// Without aliases, every key or value needs one of these marks, and no mark makes more than two.
pub(super) fn may_have_too_many_values(text: &str) -> bool {
    let marks = || text.bytes().filter(|byte| matches!(byte, b',' | b':' | b'-' | b'?' | b'[' | b'{')).count();
    2 * text.len() > limits::VALUES && 2 * marks() > limits::VALUES
}

/// A bracket counts as closed only if no quote, comment or tag can have hidden the one that closes it.
pub(super) fn may_nest_brackets_too_deep(text: &str) -> bool {
    let (mut rest, mut open, mut in_doubt) = (text.as_bytes(), 0_usize, 0);
    while open + in_doubt <= limits::DEPTH {
        let next =
            if open == 0 { memchr2(b'[', b'{', rest) } else { rest.iter().position(|byte| b"[]{}".contains(byte)) };
        let Some(at) = next else { return false };
        if open > 0 && may_hide_what_follows(&rest[..at]) {
            in_doubt += std::mem::take(&mut open);
        }
        open = if matches!(rest[at], b'[' | b'{') { open + 1 } else { open.saturating_sub(1) };
        rest = &rest[at + 1..];
    }
    true
}

/// A quote straight after a letter, or the like, is no opening quote and no escaped one.
fn may_hide_what_follows(between: &[u8]) -> bool {
    let ends_a_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"./_)*".contains(byte);
    let may_stay_open = |quote: u8| {
        between.iter().rposition(|byte| *byte == quote).is_some_and(|at| !between[..at].last().is_some_and(ends_a_word))
    };
    between.contains(&b'#') || between.contains(&b'!') || may_stay_open(b'"') || may_stay_open(b'\'')
}

fn starts_a_word(text: &str, at: usize) -> bool {
    !text.as_bytes()[..at].last().is_some_and(u8::is_ascii_alphanumeric)
}
