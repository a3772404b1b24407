//! The edit that ticks one box or marks one heading, and changes no other byte.

use std::ops::Range;

use project_state_base::Result;

use super::Feature;
use super::heading_tasks::CLOSED;
use super::line::State;
use super::outline::Outline;
use crate::formats::markdown::page::Page;
use crate::ledger::Closing;
use crate::model::Entity;
use crate::source::Source;

pub(in crate::formats::markdown) fn tick(feature: &Feature, file: &Source, item: &Entity) -> Result<Option<Closing>> {
    let Some(page) = Page::read(file, &mut Vec::new())?.map(Page::with_plain_spaces) else { return Ok(None) };
    let items = Outline::of(&page, feature, &mut Vec::new())?.items;
    let id = item.uri.as_str().strip_prefix(feature.uri.as_str()).and_then(|rest| rest.strip_prefix('/'));
    let Some(found) = items.iter().find(|it| Some(it.id.as_str()) == id && (it.mark.is_some() || it.is_work)) else {
        return Ok(Some(Closing::NextStep(format!("{} is finished once the boxes under it are ticked", item.uri))));
    };
    if found.state == State::Done {
        return Ok(Some(Closing::AlreadyClosed));
    }
    let count = |mark| items.iter().filter(|it| it.mark == Some(mark)).count();
    let mark = if count('X') > count('x') { "X" } else { "x" };
    let by_hand =
        || Closing::NextStep(format!("tick the box on line {} of {}, which is not UTF-8", found.line + 1, file.path()));
    let bytes = file.input().bytes;
    let edited = line_in(bytes, found.line).and_then(|line| match found.mark {
        Some(_) => with_mark(bytes, line.start, mark),
        None => {
            let end = line.start + bytes[line].trim_ascii_end().len();
            Some([&bytes[..end], CLOSED.as_bytes(), &bytes[end..]].concat())
        }
    });
    Ok(Some(edited.map_or_else(by_hand, Closing::Edit)))
}

/// Where `line` is in `bytes`; none in UTF-16. The decoded text cannot be edited instead, since its line ends are
/// changed and invalid bytes are lost.
fn line_in(bytes: &[u8], line: usize) -> Option<Range<usize>> {
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        return None;
    }
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|at| !bytes[*at..].starts_with(b"\r\n"));
    let mut starts = [0].into_iter().chain(ends.map(|end| end + 1)).skip(line);
    Some(starts.next()?..starts.next().unwrap_or(bytes.len()))
}

/// `bytes` with `mark` in the box on the line that starts at `line_start`.
fn with_mark(bytes: &[u8], line_start: usize, mark: &str) -> Option<Vec<u8>> {
    let start = line_start + memchr::memchr(b'[', &bytes[line_start..])? + 1;
    let inside = str::from_utf8(&bytes[start..start + memchr::memchr(b']', &bytes[start..])?]).ok()?;
    let inside = inside.strip_suffix('\\').filter(|rest| !rest.is_empty()).unwrap_or(inside);
    let old = inside.char_indices().find(|(_, it)| !it.is_whitespace()).or(inside.char_indices().next());
    let (at, length) = old.map_or((start, 0), |(at, old)| (start + at, old.len_utf8()));
    Some([&bytes[..at], mark.as_bytes(), &bytes[at + length..]].concat())
}
