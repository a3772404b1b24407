//! Counts the entities that a ledger spells out, since parsing too many of them takes seconds.

use project_state_base::limits;

use super::lexer::Token;

/// The keys under which each entry is an entity.
const KEYS: [&[u8]; 2] = [b"components", b"capabilities"];

#[derive(Default)]
pub(super) struct Census {
    entities: usize,
    /// The levels of the open maps whose current key is one of [`KEYS`].
    holders: Vec<usize>,
    previous: Previous,
}

#[derive(Default, PartialEq)]
enum Previous {
    OneOfTheKeys,
    /// An opening bracket or a comma, which an entity follows unless the brackets close.
    Separator,
    #[default]
    Other,
}

impl Census {
    /// Notes a token that leaves `level` collections open.
    pub(super) fn take(&mut self, token: Token<'_>, level: usize, in_brackets: bool) -> Result<(), String> {
        let ends_value = matches!(token, Token::Colon | Token::Comma | Token::QuestionMark);
        while self.holders.pop_if(|holder| *holder > level || *holder == level && ends_value).is_some() {}
        let is_among_entities = self.holders.last().is_some_and(|holder| holder + 1 == level);
        self.entities += usize::from(match token {
            Token::ClosingBracket => false,
            Token::Dash | Token::Colon if !in_brackets => is_among_entities,
            _ => self.previous == Previous::Separator,
        });
        if matches!(token, Token::Colon) && self.previous == Previous::OneOfTheKeys {
            self.holders.push(level);
        }
        self.previous = match token {
            Token::Scalar([b'"' | b'\'', text @ .., _] | text) if KEYS.contains(&text) => Previous::OneOfTheKeys,
            Token::OpeningBracket(_) | Token::Comma if is_among_entities => Previous::Separator,
            _ => Previous::Other,
        };
        if self.entities > limits::ENTITIES { Err(limits::too_many_entities()) } else { Ok(()) }
    }
}
