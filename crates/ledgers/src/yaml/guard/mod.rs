//! Measures YAML against the limits before serde_yaml sees it.
//!
//! serde_yaml loads a whole file before it hands out a value, takes quadratic time on nested
//! brackets, and gives an alias the wrong value once an anchor's name is used twice. A parser that
//! streams would find those, but takes seconds to reach the end of a large file. This pass only
//! follows the nesting, and its tests hold it to what serde_yaml then reads.

mod census;
mod lexer;
mod tally;

use project_state_base::limits::{VALUES, too_many_values};

use self::census::Census;
use self::lexer::{Context, Lexer, Shape, Token};
use self::tally::Tally;

/// Enough for each value to have a tag and a separator. Stray marks are no values, yet take as long to pass.
const TOKENS: usize = 3 * VALUES;

/// What the pass learnt of a text that is within the limits.
#[derive(Default)]
pub(super) struct Survey {
    /// The text without tabs that indent nothing, if it has any. libyaml would refuse them.
    pub(super) tidied: Option<String>,
    /// Whether a boolean or an integer may be spelled as it would not be printed.
    pub(super) has_odd_spellings: bool,
    pub(super) has_merges: bool,
}

/// Fails with the offset and cause of the first fault.
pub(super) fn survey(text: &str) -> Result<Survey, (usize, String)> {
    Guard::default().run(text)
}

/// How an open list or map is written.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Indented {
        column: usize,
    },
    Bracketed,
    /// A map of one entry and no braces, as in `[a: b]`.
    Pair,
}

#[derive(Clone, Copy)]
struct Start {
    offset: usize,
    column: usize,
}

#[derive(Default)]
struct Guard<'a> {
    open: Vec<(Shape, Style)>,
    /// Where the node starts that a colon would make a key.
    key: Option<Start>,
    tally: Tally<'a>,
    census: Census,
    survey: Survey,
}

impl<'a> Guard<'a> {
    fn run(&mut self, text: &'a str) -> Result<Survey, (usize, String)> {
        let (mut lexer, mut tidied, mut copied) = (Lexer::new(text), String::new(), 0);
        for _ in 0..=TOKENS {
            let starts_line = lexer.skip_to_token(|tab| {
                tidied.push_str(&text[copied..tab.start]);
                copied = tab.end;
            });
            let start = Start { offset: lexer.offset(), column: lexer.column() };
            if starts_line && !self.is_in_brackets() {
                // A `|` cannot start a key, so libyaml takes it for a value even in the column of the keys.
                self.start_line(start.column + usize::from(lexer.is_at_block_scalar()), lexer.is_at_dash());
            }
            let Some(token) = lexer.token(self.context()) else {
                return Ok(Survey { tidied: (copied > 0).then(|| tidied + &text[copied..]), ..self.survey });
            };
            self.take(token, start)
                .and_then(|()| self.census.take(token, self.open.len(), self.is_in_brackets()))
                .map_err(|fault| (start.offset, fault))?;
        }
        Err((lexer.offset(), too_many_values(VALUES)))
    }

    fn context(&self) -> Context {
        match self.open.last() {
            None => Context::Block { margin: 0 },
            Some((_, Style::Indented { column })) => Context::Block { margin: column + 1 },
            Some(_) => Context::Brackets,
        }
    }

    fn is_in_brackets(&self) -> bool {
        matches!(self.context(), Context::Brackets)
    }

    /// Ends what a line that starts at `start` is outside of.
    fn start_line(&mut self, start: usize, has_dash: bool) {
        self.key = None;
        while let Some(&(shape, Style::Indented { column })) = self.open.last() {
            match shape {
                _ if column < start => return,
                // A list may stand in the column of its key.
                Shape::Map if column == start && has_dash => return,
                _ if column == start && (shape == Shape::Map || has_dash) => return self.end_value(),
                _ => self.close(),
            }
        }
    }

    fn take(&mut self, token: Token<'a>, start: Start) -> Result<(), String> {
        let (level, in_brackets) = (self.open.len(), self.is_in_brackets());
        let key = if in_brackets { start } else { *self.key.get_or_insert(start) };
        match token {
            Token::Scalar(written) => {
                self.survey.note(written);
                self.tally.scalar(written.len())
            }
            Token::Anchor(name) => self.tally.anchor(name, start.offset, level),
            Token::Alias(name) => self.tally.alias(name, level),
            Token::OpeningBracket(shape) => self.open_entry(shape, Style::Bracketed),
            Token::Dash if !in_brackets => self.indented_entry(Shape::List, start),
            Token::QuestionMark | Token::Colon if !in_brackets => self.indented_entry(Shape::Map, key),
            Token::QuestionMark | Token::Colon => {
                self.end_value();
                let is_pair = self.open.last().is_some_and(|(shape, _)| *shape == Shape::List);
                if is_pair { self.open_entry(Shape::Map, Style::Pair) } else { Ok(()) }
            }
            Token::Comma if in_brackets => {
                self.end_bracketed_entry();
                self.count_entry()
            }
            Token::ClosingBracket if in_brackets => {
                self.end_bracketed_entry();
                self.close();
                Ok(())
            }
            Token::DocumentMark => {
                self.key = None;
                Ok(())
            }
            // Here these are syntax errors, which are serde_yaml's to explain, or they are tags.
            Token::Ignored | Token::Dash | Token::Comma | Token::ClosingBracket => Ok(()),
        }
    }

    fn indented_entry(&mut self, shape: Shape, start: Start) -> Result<(), String> {
        let style = Style::Indented { column: start.column };
        self.key = None;
        self.tally.end_key(start.offset);
        if self.open.last() == Some(&(shape, style)) { self.count_entry() } else { self.open_entry(shape, style) }
    }

    fn open_entry(&mut self, shape: Shape, style: Style) -> Result<(), String> {
        self.open.push((shape, style));
        self.count_entry()
    }

    fn count_entry(&mut self) -> Result<(), String> {
        let has_key = matches!(self.open.last(), Some((Shape::Map, _)));
        self.tally.count(1 + usize::from(has_key), self.open.len())
    }

    fn end_bracketed_entry(&mut self) {
        self.open.pop_if(|(_, style)| *style == Style::Pair);
        self.end_value();
    }

    fn end_value(&mut self) {
        self.tally.end_value(self.open.len());
    }

    fn close(&mut self) {
        self.open.pop();
        self.end_value();
    }
}

impl Survey {
    fn note(&mut self, scalar: &[u8]) {
        match scalar {
            b"<<" => self.has_merges = true,
            b"True"
            | b"TRUE"
            | b"False"
            | b"FALSE"
            | [b'+', ..]
            | [b'-', b'0', ..]
            | [b'0', b'b' | b'o' | b'x', ..] => {
                self.has_odd_spellings = true;
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests;
