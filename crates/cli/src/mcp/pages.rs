//! Divides a long reply into pages. They are kept, so turning one neither repeats a write nor sees
//! a later state.

use std::collections::VecDeque;

use project_state_base::{Code, Error, Result};
use project_state_projector::query::count_tokens;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};

use super::replies::{Body, ToolReply};

/// Clients cut a result from 10,000 tokens on. The count is an estimate, and must stay under 8,000 by the real one.
const WHOLE: usize = 7_450;
/// Leaves room for the page's heading.
const PAGE: usize = 7_200;
/// Text costs at least a token for so many bytes, which keeps a page under 30,000 characters.
const BYTES_PER_TOKEN: usize = 4;
const REPLIES_KEPT: usize = 8;
const HOW_TO_JOIN: &str =
    "This reply is paged. Call `more` with the cursor; lists, maps and texts go on under the same keys.";

#[derive(Default)]
pub(super) struct Pager {
    replies: VecDeque<(u64, Vec<Body>)>,
    count: u64,
}

impl Pager {
    /// The whole reply, or its first page.
    pub(super) fn first(&mut self, ToolReply { body, is_failure }: ToolReply) -> CallToolResult {
        let mut result = match body {
            Body::Json(json) if json_cost(&json) <= WHOLE => CallToolResult::structured(json),
            Body::Text(text) if cost(&text) <= WHOLE => text_result(text),
            Body::Json(json) => self.keep(divide(json, PAGE).into_iter().map(Body::Json)),
            Body::Text(text) => self.keep(divide_text(&text, PAGE).into_iter().map(Body::Text)),
        };
        result.is_error = Some(is_failure);
        result
    }

    /// Gives the first of `pages`.
    fn keep(&mut self, pages: impl Iterator<Item = Body>) -> CallToolResult {
        self.count += 1;
        self.replies.truncate(REPLIES_KEPT - 1);
        self.replies.push_front((self.count, pages.collect()));
        self.page(self.count, 1).unwrap_or_default()
    }

    pub(super) fn next(&self, cursor: &str) -> Result<CallToolResult> {
        let page =
            cursor.split_once('.').and_then(|(reply, number)| self.page(reply.parse().ok()?, number.parse().ok()?));
        page.ok_or_else(|| {
            Error::new(Code::PartNotFound, "that cursor is unknown, or too old", "ask the question again")
        })
    }

    /// The cursor comes first, where a client that cuts the page even so leaves it.
    fn page(&self, reply: u64, number: usize) -> Option<CallToolResult> {
        let (_, pages) = self.replies.iter().find(|(kept, _)| *kept == reply)?;
        let cursor = (number < pages.len()).then(|| format!("{reply}.{}", number + 1));
        Some(match pages.get(number.checked_sub(1)?)?.clone() {
            Body::Json(mut json) => {
                let heading = json!({"number": number, "of": pages.len(), "cursor": cursor, "note": HOW_TO_JOIN});
                // Written by hand, since a `Value` sorts its keys.
                let mut result = text_result(format!(r#"{{"page":{heading},{}"#, json.to_string().strip_prefix('{')?));
                json["page"] = heading;
                result.structured_content = Some(json);
                result
            }
            Body::Text(text) => {
                let next = cursor.map(|cursor| format!(r#" For the next, call `more` with the cursor "{cursor}"."#));
                text_result(format!("Page {number} of {}.{}\n{text}", pages.len(), next.unwrap_or_default()))
            }
        })
    }
}

fn text_result(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

fn cost(text: &str) -> usize {
    let by_length = text.len().div_ceil(BYTES_PER_TOKEN);
    // Counting megabytes would take a while.
    if by_length > WHOLE { by_length } else { by_length.max(count_tokens(text)) }
}

fn json_cost(value: &Value) -> usize {
    cost(&value.to_string())
}

/// Parts of `text` within `budget`. They end with a line, unless the line is very long.
fn divide_text(text: &str, budget: usize) -> Vec<String> {
    // A token is at least a byte.
    let pieces = text.split_inclusive('\n').flat_map(|line| slices(line, budget / 2));
    pack(pieces.map(String::from), budget, |piece| cost(piece), |part, piece| *part += &piece)
}

/// `text` in slices of about `bytes`.
fn slices(mut text: &str, bytes: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (slice, rest) = text.split_at(text.ceil_char_boundary(bytes.max(1)));
        text = rest;
        Some(slice).filter(|slice| !slice.is_empty())
    })
}

/// Joins neighbouring `pieces` for as long as they stay within `budget`.
fn pack<T>(
    pieces: impl IntoIterator<Item = T>,
    budget: usize,
    cost: impl Fn(&T) -> usize,
    join: impl Fn(&mut T, T),
) -> Vec<T> {
    let (mut parts, mut used) = (Vec::new(), 0);
    for piece in pieces {
        let size = cost(&piece);
        used += size;
        match parts.last_mut().filter(|_| used <= budget) {
            Some(part) => join(part, piece),
            None => {
                parts.push(piece);
                used = size;
            }
        }
    }
    parts
}

/// Parts of `value`, each of its type and within `budget`. An item that is too long for a page is
/// continued as the next item.
fn divide(value: Value, budget: usize) -> Vec<Value> {
    if json_cost(&value) <= budget {
        return vec![value];
    }
    let inner = |key: &str| budget.saturating_sub(count_tokens(key) + 8).max(budget / 2);
    let pieces: Vec<Value> = match value {
        Value::Array(items) => {
            items.into_iter().flat_map(|item| divide(item, inner(""))).map(|it| json!([it])).collect()
        }
        Value::Object(members) => {
            let mut divided: Vec<Vec<Value>> = (members.into_iter())
                .map(|(key, value)| divide(value, inner(&key)).into_iter().map(|part| json!({&key: part})).collect())
                .collect();
            // A failure first, then the counts and ids before the long lists.
            divided.sort_by_cached_key(|parts| {
                let is_failure = parts.iter().any(|part| part.get("failure").is_some());
                (!is_failure, parts.len(), parts.first().map(json_cost))
            });
            divided.concat()
        }
        // A token is at least a byte, and a byte is at most six when it is escaped.
        Value::String(text) => slices(&text, budget / 7).map(Value::from).collect(),
        scalar => vec![scalar],
    };
    pack(pieces, budget, json_cost, join)
}

fn join(whole: &mut Value, part: Value) {
    match (whole, part) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (Value::String(text), Value::String(more)) => *text += &more,
        (Value::Object(members), Value::Object(more)) => {
            more.into_iter().for_each(|(key, value)| join(members.entry(key).or_insert(Value::Null), value));
        }
        (whole, part) => *whole = part,
    }
}

#[test]
fn the_parts_fit_and_join_to_the_whole() {
    let rows: Vec<Value> =
        (0..300).map(|row| json!({"uri": format!("component://part-{row}"), "needs": [1, 2]})).collect();
    let by_name = Value::from_iter(rows.iter().enumerate().map(|(row, value)| (format!("key-{row}"), value.clone())));
    let whole = json!({"total": 300, "rows": rows, "deep": {"by_name": by_name, "text": "é\u{1}😀 word".repeat(900)}});
    let (parts, mut joined) = (divide(whole.clone(), 500), Value::Null);
    assert!(parts.iter().all(|part| json_cost(part) <= 500) && parts[0]["total"] == 300);
    parts.into_iter().for_each(|part| join(&mut joined, part));
    assert_eq!(joined, whole);
}

#[test]
fn the_parts_of_a_text_fit_and_join_to_the_whole() {
    let whole = format!("{}{}\n{}", "a short line\n".repeat(900), "é😀".repeat(2000), " ".repeat(9000));
    let parts = divide_text(&whole, 500);
    assert!(parts.iter().all(|part| count_tokens(part) <= 500 && part.len() <= 2000) && parts[0].ends_with('\n'));
    assert_eq!(parts.concat(), whole);
}
