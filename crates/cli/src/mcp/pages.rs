//! Divides a long reply into pages. They are kept, so turning one neither repeats a write nor sees
//! a later state.

use std::collections::VecDeque;

use project_state_base::{Code, Error, Result};
use project_state_projector::query::count_tokens;
use rmcp::model::JsonObject;
use serde_json::{Value, json};

/// The count is an estimate, and must stay under 20,000 by the real one.
const WHOLE: usize = 19_000;
const PAGE: usize = 18_000;
const REPLIES_KEPT: usize = 8;
const HOW_TO_JOIN: &str =
    "This reply is paged. Call `more` with the cursor; lists, maps and texts go on under the same keys.";

#[derive(Default)]
pub(super) struct Pager {
    replies: VecDeque<(u64, Vec<Value>)>,
    count: u64,
}

impl Pager {
    /// `reply`, or its first page.
    pub(super) fn first(&mut self, mut reply: JsonObject) -> Value {
        // It decides whether the call counts as failed, so it is on the first page.
        let failure = reply.remove("failure");
        let reply = Value::Object(reply);
        let mut first = if cost(&reply) <= WHOLE {
            reply
        } else {
            self.count += 1;
            self.replies.truncate(REPLIES_KEPT - 1);
            self.replies.push_front((self.count, divide(reply, PAGE)));
            self.page(self.count, 1).unwrap_or_default()
        };
        failure.into_iter().for_each(|failure| first["failure"] = failure);
        first
    }

    pub(super) fn next(&self, cursor: &str) -> Result<Value> {
        let page =
            cursor.split_once('.').and_then(|(reply, number)| self.page(reply.parse().ok()?, number.parse().ok()?));
        page.ok_or_else(|| {
            Error::new(Code::PartNotFound, "that cursor is unknown, or too old", "ask the question again")
        })
    }

    fn page(&self, reply: u64, number: usize) -> Option<Value> {
        let (_, pages) = self.replies.iter().find(|(kept, _)| *kept == reply)?;
        let mut page = pages.get(number.checked_sub(1)?)?.clone();
        let cursor = (number < pages.len()).then(|| format!("{reply}.{}", number + 1));
        page["page"] = json!({"number": number, "of": pages.len(), "cursor": cursor, "note": HOW_TO_JOIN});
        Some(page)
    }
}

fn cost(value: &Value) -> usize {
    let text = value.to_string();
    // No token is this long on average, and counting megabytes would take a while.
    if text.len() > 16 * WHOLE { usize::MAX } else { count_tokens(&text) }
}

/// Parts of `value`, each of its type and within `budget`. An item that is too long for a page is
/// continued as the next item.
fn divide(value: Value, budget: usize) -> Vec<Value> {
    if cost(&value) <= budget {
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
            // The counts and ids before the long lists.
            divided.sort_by_cached_key(|parts| (parts.len(), parts.first().map(cost)));
            divided.concat()
        }
        // A token is at least a byte, and a byte is at most six when it is escaped.
        Value::String(text) => {
            let (mut parts, mut rest) = (Vec::new(), text.as_str());
            while !rest.is_empty() {
                let (part, more) = rest.split_at(rest.ceil_char_boundary(budget / 7 + 1));
                (rest, _) = (more, parts.push(part.into()));
            }
            parts
        }
        scalar => vec![scalar],
    };
    let (mut parts, mut used) = (Vec::<Value>::new(), 0);
    for piece in pieces {
        let size = cost(&piece);
        match parts.last_mut().filter(|_| size.saturating_add(used) <= budget) {
            Some(part) => (used, _) = (used + size, join(part, piece)),
            None => (used, _) = (size, parts.push(piece)),
        }
    }
    parts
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
    assert!(parts.iter().all(|part| cost(part) <= 500) && parts[0]["total"] == 300);
    parts.into_iter().for_each(|part| join(&mut joined, part));
    assert_eq!(joined, whole);
}
