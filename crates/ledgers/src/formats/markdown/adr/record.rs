//! One decision record.

use std::collections::BTreeSet;

use project_state_base::Result;
use project_state_base::text::clipped;

use super::status::standing;
use crate::formats::markdown::front_matter;
use crate::formats::markdown::page::Page;
use crate::formats::text::first_digits;
use crate::model::{Class, DecisionRecord, Finding, Kind, Standing, Uri, title_from};
use crate::paths::{named_paths, normal};
use crate::source::Source;

const STATUS_LABELS: [&str; 10] =
    ["status", "estado", "statut", "stato", "статус", "상태", "状态", "狀態", "状態", "ステータス"];
const DATE_LABELS: [&str; 3] = ["date", "日期", "日付"];
const DECISION_HEADINGS: [&str; 9] =
    ["decision", "decision outcome", "decisions", "the decision", "proposal", "决策", "決策", "决定", "決定"];
/// A status or a date further down than this is that of something else.
const HEADER_LINES: usize = 30;
const LONGEST_QUOTED_STATUS: usize = 60;
const LONGEST_DECISION: usize = 4000;
const LONGEST_BODY: usize = 32 << 10;

/// The record, and the words in it that may be ids. None for a template.
pub(super) fn read(file: &Source, findings: &mut Vec<Finding>) -> Result<Option<(DecisionRecord, Vec<String>)>> {
    let stem = file.file_name().trim_end_matches(".md");
    let is_filler = |word: &&str| word.eq_ignore_ascii_case("adr") || word.parse::<u64>().is_ok();
    if stem.split(['-', '_']).filter(|word| !is_filler(word)).map(str::to_lowercase).eq(["template"]) {
        return Ok(None);
    }
    let Some(page) = Page::read(file, findings)? else { return Ok(None) };
    let keys = front_matter::read(&page).unwrap_or_else(|error| {
        findings.push(Finding::of_error(Class::WrongShape, file.path(), &error, "so its front matter is left out"));
        None
    });
    let key = |name: &str| keys.as_ref()?.get(name).and_then(front_matter::text);

    let section = page.section(&STATUS_LABELS).map(|lines| Vec::from_iter(page.prose(lines).map(|(_, text)| text)));
    let section = section.unwrap_or_default();
    let first_line = section.iter().map(|line| plain(line)).find(|line| line.contains(char::is_alphabetic));
    let status = key("status").or_else(|| field(&page, &STATUS_LABELS)).or(first_line);
    let header = page.prose(page.body()).take(HEADER_LINES).map(|(_, text)| text);
    let relations =
        header.filter(|line| plain(line).to_lowercase().starts_with("super")).chain(section.iter().copied());
    let successor = status.as_deref().into_iter().chain(relations).find_map(successor_in);
    let standing = standing(status.as_deref().unwrap_or_default(), successor.is_some());
    let status = status.and_then(|status| title_from(&status));
    if let (None, Some(status)) = (standing, &status) {
        findings.push(unknown_status(&page, status));
    }

    let heading = page.headings.iter().find(|heading| heading.level == 1).map(|it| without_number(&it.text).to_owned());
    let body = page.lines(page.body()).trim();
    let decision = page.section(&DECISION_HEADINGS).map_or(body, |lines| page.lines(lines).trim());
    let date = key("date").or_else(|| field(&page, &DATE_LABELS));
    let record = DecisionRecord {
        uri: Uri::new(Kind::Decision, stem),
        title: key("title").or(heading).and_then(|title| title_from(&title)).unwrap_or_else(|| stem.into()),
        standing: standing.unwrap_or(Standing::Accepted),
        status,
        successor,
        date: date.and_then(|date| format!("{}T00:00:00Z", date.get(..10)?).parse().ok()),
        decision: clipped(decision, LONGEST_DECISION),
        about: subjects(body, file.path()),
        text: clipped(body, LONGEST_BODY),
        path: file.path().into(),
    };
    let ids = BTreeSet::from_iter(words(body).filter(|word| word.contains('-') && !word.contains('/')));
    Ok(Some((record, ids.into_iter().map(String::from).collect())))
}

fn unknown_status(page: &Page, status: &str) -> Finding {
    let line = (0..page.len()).find(|line| plain(page.line(*line)).contains(status)).unwrap_or(0);
    let message = format!(
        "`{}` is not a known status, so the record stands; add `accepted`, `proposed` or `rejected` to it",
        clipped(status, LONGEST_QUOTED_STATUS)
    );
    page.finding(Class::UnknownWord, line, message)
}

/// `line` without a list marker or emphasis.
fn plain(line: &str) -> String {
    line.replace(['*', '`'], "").trim_matches(|c: char| c.is_whitespace() || "-+>#_".contains(c)).into()
}

/// The value of `Label: value` near the top, in a line, a bullet or a table.
fn field(page: &Page, labels: &[&str]) -> Option<String> {
    let cells = |line: usize| {
        let text = if line < page.len() { plain(page.line(line)) } else { String::new() };
        let cells = text.trim_start_matches('|').split('|');
        Vec::from_iter(cells.map(|cell| cell.trim().to_owned()))
    };
    let is_label = |cell: &str| labels.contains(&&*cell.trim_end_matches([':', '：', ' ', '_']).to_lowercase());
    let value_at = |(line, _): (usize, &str)| {
        let row = cells(line);
        let is_header = row.len() > 1 && cells(line + 1).iter().any(|cell| cell.contains("--"));
        let column = row.iter().position(|cell| is_label(cell));
        match (column, row[0].split_once([':', '：'])) {
            (Some(column), _) if is_header && (column > 0 || row.get(2).is_some_and(|it| !it.is_empty())) => {
                cells(line + 2).get(column).cloned()
            }
            (Some(0), _) => row.get(1).cloned(),
            (_, Some((key, value))) if is_label(key) => Some(value.trim_start_matches('_').trim().into()),
            _ => None,
        }
    };
    page.prose(page.body()).take(HEADER_LINES).filter_map(value_at).find(|value| !value.is_empty())
}

/// The record that `Superseded by …` links to. One that is named by its number has that as its URI, for now.
fn successor_in(line: &str) -> Option<Uri> {
    let lower = line.to_ascii_lowercase().replace("superceded", "superseded").replace("superseded-by", "superseded by");
    let rest = &line[lower.find("superseded by")?..];
    let linked = rest.split_once(".md").and_then(|(link, _)| link.rsplit(['/', '(', '[', ' ']).next());
    let body = linked.map(String::from).or_else(|| number_in(rest).map(|number| number.to_string()))?;
    Some(Uri::new(Kind::Decision, body))
}

/// The first number in `text`.
pub(super) fn number_in(text: &str) -> Option<u64> {
    first_digits(text)?.parse().ok()
}

/// `Flat fares` for `9. Flat fares` and `ADR-0009: Flat fares`, but `2FA` stays.
fn without_number(title: &str) -> &str {
    let start = title.strip_prefix("ADR").map_or(title, |rest| rest.trim_start_matches([' ', '-', '_']));
    let rest = start.trim_start_matches(|c: char| c.is_ascii_digit());
    let name = rest.trim_start_matches([' ', '.', ':', '：', '-', '–', '—']);
    if rest.len() < start.len() && name.len() < rest.len() && !name.is_empty() { name } else { title }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| c.is_whitespace() || "`\"'()[]<>,;*|".contains(c));
    words.map(|word| word.trim_end_matches(['.', ':', '!', '?']))
}

/// The URIs and paths in the `text` of the record at `own_path`.
fn subjects(text: &str, own_path: &str) -> Vec<String> {
    let uris = words(text).filter(|word| Uri::parse(word).is_some_and(|uri| uri.kind().is_some()));
    // A top folder would make the record one about every task.
    let paths = named_paths(text).into_iter().filter(|path| !path.ends_with('/') || path.matches('/').count() > 1);
    let is_record = |path: &String| path.ends_with(".md") && path.starts_with(|c: char| c.is_ascii_digit());
    let from_root =
        |path: String| if path.starts_with("../") { normal(&format!("{own_path}/../{path}")) } else { path };
    uris.map(String::from).chain(paths.filter(|path| !is_record(path)).map(from_root)).collect()
}
