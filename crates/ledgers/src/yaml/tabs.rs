//! Tabs that indent only a comment or nothing. YAML allows them, but serde_yaml refuses them.

use std::ops::Range;

use granit_parser::{Event, ScalarStyle};

use super::guard;

/// The bytes after a `|` or `>` and its key, where a tab may be part of the text.
struct BlockScalar {
    bytes: Range<usize>,
    indent: usize,
}

/// `text` without such indentation, if it has any.
pub(super) fn without_stray(text: &str) -> Option<String> {
    let lines = || text.split_inclusive(['\n', '\r']);
    if !text.contains('\t') || !lines().any(is_stray) {
        return None;
    }
    // The parser is given spaces for the tabs, which keeps every offset.
    let spaced: String =
        lines().map(|line| if is_stray(line) { line.replace('\t', " ") } else { line.into() }).collect();
    let mut blocks = block_scalars(&spaced).into_iter().peekable();
    let (mut tidied, mut start) = (String::with_capacity(text.len()), 0);
    for line in lines() {
        while blocks.next_if(|block| block.bytes.end < start).is_some() {}
        let block = blocks.peek().filter(|block| block.bytes.start <= start);
        // Straight after a block scalar, what looks like a comment may have been meant as a line of it.
        let may_be_text = block.is_some_and(|block| line.contains('#') || line.find('\t') >= Some(block.indent));
        tidied.push_str(if is_stray(line) && !may_be_text { unindented(line) } else { line });
        start += line.len();
    }
    Some(tidied)
}

fn unindented(line: &str) -> &str {
    line.trim_start_matches([' ', '\t'])
}

fn is_stray(line: &str) -> bool {
    line.trim_start_matches(' ').starts_with('\t')
        && matches!(unindented(line).chars().next(), None | Some('\n' | '\r' | '#'))
}

fn block_scalars(text: &str) -> Vec<BlockScalar> {
    let (mut blocks, mut read) = (Vec::new(), 0);
    for event in guard::events(text) {
        let Ok((event, span)) = event else {
            // What follows a syntax error is unknown, but without one of these it holds no block scalar.
            let first = text[read..].find(['|', '>']);
            blocks.extend(first.map(|at| BlockScalar { bytes: read + at..text.len(), indent: 1 }));
            break;
        };
        let end = span.end.byte_offset().unwrap_or(read).max(read);
        if let Event::Scalar { style: ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }, .. } = event {
            let header = read + text[read..end].find(['|', '>']).unwrap_or_default();
            blocks.push(BlockScalar { bytes: header + 1..end, indent: span.start.col().max(1) });
        }
        read = end;
    }
    blocks
}
