//! Finds where each YAML token ends, by libyaml's rules. It decodes nothing and judges no syntax.

use std::ops::Range;

/// The bytes at which a scalar without quotes needs a closer look.
const MAY_END_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] =
            matches!(byte as u8, b':' | b'#' | b',' | b'[' | b']' | b'{' | b'}' | b'\n' | b'\r' | 0xC2 | 0xE2);
        byte += 1;
    }
    table
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    List,
    Map,
}

#[derive(Clone, Copy)]
pub(super) enum Token<'a> {
    Scalar(&'a [u8]),
    Anchor(&'a [u8]),
    Alias(&'a [u8]),
    /// A tag, or a broken anchor or alias.
    Ignored,
    Dash,
    QuestionMark,
    Colon,
    Comma,
    OpeningBracket(Shape),
    ClosingBracket,
    /// A directive, `---` or `...`.
    DocumentMark,
}

/// What surrounds a token, on which its end depends.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Brackets,
    /// A line that starts left of `margin` does not continue a scalar.
    Block {
        margin: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'a> {
    bytes: &'a [u8],
    at: usize,
    line_start: usize,
    follows_block_scalar: bool,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), at: 0, line_start: 0, follows_block_scalar: false }
    }

    pub(super) fn offset(&self) -> usize {
        self.at
    }

    pub(super) fn column(&self) -> usize {
        self.at - self.line_start
    }

    pub(super) fn is_at_dash(&self) -> bool {
        self.rest().starts_with(b"-") && self.is_space(1)
    }

    pub(super) fn is_at_block_scalar(&self) -> bool {
        matches!(self.rest(), [b'|' | b'>', ..])
    }

    /// Goes to the next token, and says whether it is the first of its line. Indentation that has
    /// a tab, and indents only a comment or nothing, goes to `stray_tab`.
    pub(super) fn skip_to_token(&mut self, mut stray_tab: impl FnMut(Range<usize>)) -> bool {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        loop {
            let (start, starts_line) = (self.at, self.column() == 0);
            if starts_line && self.rest().starts_with(BYTE_ORDER_MARK) {
                // It takes one column.
                self.at += BYTE_ORDER_MARK.len();
                self.line_start = self.at - 1;
            }
            self.skip_while(is_blank);
            if !self.rest().starts_with(b"#") && !self.is_at_line_end() {
                return starts_line;
            }
            // Its writer may have meant this as a line of the text above.
            let is_doubtful = self.follows_block_scalar && !self.is_at_line_end();
            if start == self.line_start && !is_doubtful && self.bytes[start..self.at].contains(&b'\t') {
                stray_tab(start..self.at);
            }
            self.skip_to_line_end();
            if !self.skip_breaks() {
                return false;
            }
        }
    }

    pub(super) fn token(&mut self, context: Context) -> Option<Token<'a>> {
        let (start, first, in_brackets) = (self.at, *self.rest().first()?, matches!(context, Context::Brackets));
        self.follows_block_scalar = self.is_at_block_scalar();
        if self.is_at_document_mark() {
            self.at += "---".len();
            return Some(Token::DocumentMark);
        }
        self.at += 1;
        match (first, context) {
            (b'[', _) => return Some(Token::OpeningBracket(Shape::List)),
            (b'{', _) => return Some(Token::OpeningBracket(Shape::Map)),
            (b']' | b'}', _) => return Some(Token::ClosingBracket),
            (b',', _) => return Some(Token::Comma),
            (b'-', _) if self.is_space(0) => return Some(Token::Dash),
            (b'?', _) if in_brackets || self.is_space(0) => return Some(Token::QuestionMark),
            (b':', _) if in_brackets || self.is_space(0) => return Some(Token::Colon),
            (b'&', _) => return Some(self.name().map_or(Token::Ignored, Token::Anchor)),
            (b'*', _) => return Some(self.name().map_or(Token::Ignored, Token::Alias)),
            (b'!', _) => {
                self.tag();
                return Some(Token::Ignored);
            }
            (b'%', _) if start == self.line_start => {
                self.skip_to_line_end();
                return Some(Token::DocumentMark);
            }
            (b'\'' | b'"', _) => self.quoted(first),
            (b'|' | b'>', Context::Block { margin }) => self.block_scalar(margin),
            _ => self.plain(context),
        }
        Some(Token::Scalar(self.bytes[start..self.at].trim_ascii_end()))
    }

    /// None if it goes on with a character that no name may have.
    fn name(&mut self) -> Option<&'a [u8]> {
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'));
        let is_whole = self.is_space(0) || self.rest().first().is_some_and(|next| b"?:,]}%@`".contains(next));
        is_whole.then(|| &self.bytes[start..self.at])
    }

    fn tag(&mut self) {
        if self.rest().starts_with(b"<") {
            self.skip_while(|byte| byte.is_ascii_graphic() && byte != b'>');
        }
        self.skip_while(|byte| byte.is_ascii_graphic() && byte != b',');
    }

    fn quoted(&mut self, quote: u8) {
        loop {
            self.skip_while(|byte| byte != quote && byte != b'\\');
            match (quote, self.rest()) {
                (b'"', [b'\\', _, ..]) | (b'\'', [b'\'', b'\'', ..]) => self.at += 2,
                (_, [b'\\', ..]) => self.at += 1,
                (_, rest) => return self.at += rest.len().min(1),
            }
        }
    }

    fn plain(&mut self, context: Context) {
        loop {
            self.skip_while(|byte| !MAY_END_PLAIN[usize::from(byte)]);
            let mut ahead = *self;
            while ahead.skip_breaks() {
                ahead.skip_while(is_blank);
            }
            let is_at_end = match (ahead.rest().first(), context) {
                (None, _) | (Some(b',' | b'[' | b']' | b'{' | b'}'), Context::Brackets) => true,
                (_, Context::Block { margin }) if ahead.column() < margin => true,
                (Some(b':'), _) => ahead.is_space(1),
                (Some(b'#'), _) => ahead.column() == 0 || is_blank(ahead.bytes[ahead.at - 1]),
                _ => ahead.is_at_document_mark(),
            };
            if is_at_end {
                return;
            }
            *self = Self { at: ahead.at + 1, ..ahead };
        }
    }

    fn block_scalar(&mut self, margin: usize) {
        let stated = match self.rest() {
            [digit @ b'1'..=b'9', ..] | [b'+' | b'-', digit @ b'1'..=b'9', ..] => Some(usize::from(digit - b'0')),
            _ => None,
        };
        let (mut indent, mut least) = (stated.map(|more| margin.saturating_sub(1) + more), margin.max(1));
        self.skip_to_line_end();
        let mut ahead = *self;
        while ahead.skip_breaks() {
            ahead.skip_while(|byte| byte == b' ');
            least = least.max(ahead.column());
            if !ahead.is_at_line_end() && ahead.column() >= *indent.get_or_insert(least) {
                ahead.skip_to_line_end();
                *self = ahead;
            }
            ahead.skip_while(is_blank);
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|byte| is_skipped(**byte)).count();
    }

    fn skip_to_line_end(&mut self) {
        while !self.is_at_line_end() {
            self.at += 1;
            self.skip_while(|byte| !matches!(byte, b'\n' | b'\r' | 0xC2 | 0xE2));
        }
    }

    fn skip_breaks(&mut self) -> bool {
        let length = break_length(self.rest());
        if length > 0 {
            self.at += length;
            self.skip_while(|byte| matches!(byte, b'\n' | b'\r'));
            self.line_start = self.at;
        }
        length > 0
    }

    fn is_at_line_end(&self) -> bool {
        self.rest().is_empty() || break_length(self.rest()) > 0
    }

    fn is_at_document_mark(&self) -> bool {
        self.column() == 0 && matches!(self.rest().first_chunk(), Some(b"---" | b"...")) && self.is_space(3)
    }

    /// Whether white space, or the end of the text, is so many bytes on.
    fn is_space(&self, ahead: usize) -> bool {
        let rest = self.rest().get(ahead..).unwrap_or_default();
        rest.first().is_none_or(|byte| is_blank(*byte)) || break_length(rest) > 0
    }
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// YAML 1.1 also ends a line at U+0085, U+2028 and U+2029.
fn break_length(rest: &[u8]) -> usize {
    match rest {
        [b'\n' | b'\r', ..] => 1,
        [0xC2, 0x85, ..] => 2,
        [0xE2, 0x80, 0xA8 | 0xA9, ..] => 3,
        _ => 0,
    }
}
