//! Sentences, chains and tables about order: "US2 depends on US1", "Phase 3 → Phase 4", `| US2 | US1 |`.
//!
//! This only reads the words. `stated_order` decides what they mean for the plan.

use super::line::{is_task_id, story_id};
use crate::formats::vocabulary::{self, CHOICES, FILLERS, NEEDS, NEGATIONS, PRECEDES, RELEASES};

/// What a sentence calls a part of the plan.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Name {
    /// By its epic, which most plans leave empty, and its number.
    Story(String, u32),
    /// By its number or its letter, or by a word such as `setup`.
    Phase(String),
    Task(String),
    AllStories,
}

/// Each of `later` comes after each of `earlier`.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Statement {
    pub(super) later: Vec<Name>,
    pub(super) earlier: Vec<Name>,
    /// Whether it names nothing else that is needed.
    pub(super) is_complete: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Token {
    Name(Name),
    Needs,
    Precedes,
    Release,
    Choice,
    Negation,
    Arrow,
    Colon,
    /// The end of a clause.
    Stop,
    Filler,
    Other,
}

/// A range counts for so many, and a line for so many names.
const MOST_NAMES: usize = 32;
pub(super) const SHARED_PHASES: [&str; 4] = ["setup", "foundational", "polish", "convergence"];

/// Nobody states an order further into a line, and it bounds the search.
const LONGEST_LINE: usize = 1000;
/// An arrow on a line with one of these is part of a drawing, and may come from another line.
const DRAWING: [char; 9] = ['│', '├', '┤', '┌', '┐', '└', '┘', '┬', '┴'];

impl Name {
    /// The story that `word` is the id of.
    pub(super) fn of_story(word: &str) -> Option<Self> {
        story_id(word).map(|(epic, number)| Self::Story(epic.into(), number))
    }
}

impl Token {
    /// Whether it can be part of a bare list of names.
    fn is_plain(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Filler)
    }

    fn ends_clause(&self) -> bool {
        matches!(self, Self::Stop | Self::Colon)
    }
}

/// What `line` states. A clause without a subject is about the names that the line opens with.
pub(super) fn in_line(line: &str) -> Vec<Statement> {
    let tokens = tokens(line);
    let has_chains = !tokens.contains(&Token::Choice) && !line.contains(DRAWING);
    let (mut subject, mut statements) = (Vec::new(), Vec::<Statement>::new());
    for (at, clause) in tokens.split_inclusive(Token::ends_clause).enumerate() {
        let (opening, rest) = clause.split_at(clause.iter().take_while(|token| token.is_plain()).count());
        let own = names(opening);
        // "Depends on: US1" is a list that goes on after its colon.
        if let Some(last) = statements.last_mut().filter(|last| last.earlier.is_empty() && !own.is_empty()) {
            (last.earlier, last.is_complete) = (own, rest.iter().all(|token| *token == Token::Stop));
            continue;
        }
        // A label may have a title, as "US2 Refund a fare:" does.
        let is_label = rest.iter().all(Token::ends_clause) || rest.ends_with(&[Token::Colon]) && names(rest).is_empty();
        if at == 0 && (is_label || rest.contains(&Token::Needs)) {
            subject.clone_from(&own);
        }
        if has_chains {
            statements.extend(chain(clause));
        }
        statements.extend(in_clause(rest, if own.is_empty() { &subject } else { &own }, !own.is_empty()));
    }
    statements.retain(|statement| !statement.later.is_empty() && !statement.earlier.is_empty());
    statements
}

/// The parts of the plan that `text` names.
pub(super) fn names_in(text: &str) -> Vec<Name> {
    names(&tokens(text))
}

/// Those that `text` names before it says anything about their order.
pub(super) fn subjects_in(text: &str) -> Vec<Name> {
    let is_verb = |token: &Token| matches!(token, Token::Needs | Token::Precedes | Token::Release | Token::Negation);
    names(tokens(text).split(is_verb).next().unwrap_or_default())
}

/// What a table's cell under "Depends on" says that `later` needs.
pub(super) fn in_cell(cell: &str, later: &[Name]) -> Option<Statement> {
    let tokens: Vec<Token> = [Token::Needs].into_iter().chain(tokens(cell)).collect();
    in_clause(&tokens, later, true).into_iter().next().filter(|statement| !statement.earlier.is_empty())
}

fn names(tokens: &[Token]) -> Vec<Name> {
    tokens.iter().filter_map(|token| if let Token::Name(name) = token { Some(name.clone()) } else { None }).collect()
}

/// `tokens` are what follows the subject. "Before" is common in advice, so it counts only after a subject of its own.
fn in_clause(tokens: &[Token], subject: &[Name], has_own_subject: bool) -> Vec<Statement> {
    let mut statements = Vec::new();
    for (at, verb) in tokens.iter().enumerate() {
        let is_object = |token: &&Token| matches!(token, Token::Name(_) | Token::Filler | Token::Other | Token::Colon);
        let length = tokens[at + 1..].iter().take_while(is_object).count();
        let object = &tokens[at + 1..at + 1 + length];
        let is_denied = tokens[at.saturating_sub(2)..at].contains(&Token::Negation);
        // "After US1 or in parallel" leaves the choice open.
        let is_choice = match &tokens[at + 1 + length..] {
            [Token::Choice, rest @ ..] => rest.iter().take(4).any(|token| *token == Token::Release),
            _ => false,
        };
        match verb {
            Token::Needs if !is_denied && !is_choice => statements.push(Statement {
                later: subject.to_vec(),
                earlier: names(object),
                is_complete: !object.contains(&Token::Other)
                    && object.iter().any(|token| matches!(token, Token::Name(_))),
            }),
            Token::Precedes if !is_denied && has_own_subject && at < 4 => {
                statements.push(Statement { later: names(object), earlier: subject.to_vec(), is_complete: false });
            }
            _ => {}
        }
    }
    statements
}

/// The steps of `US1 → US2 + US3 → US4`.
fn chain(clause: &[Token]) -> Vec<Statement> {
    let steps: Vec<&[Token]> = clause.split(|token| *token == Token::Arrow).collect();
    if steps[0].contains(&Token::Release) {
        return Vec::new();
    }
    let is_plain = |token: &&Token| token.is_plain();
    let step = |pair: &[&[Token]]| {
        let (tail, head) =
            (pair[0].iter().rev().take_while(is_plain).count(), pair[1].iter().take_while(is_plain).count());
        Statement {
            earlier: names(&pair[0][pair[0].len() - tail..]),
            later: names(&pair[1][..head]),
            is_complete: false,
        }
    };
    steps.windows(2).map(step).filter(|statement| !statement.earlier.is_empty()).collect()
}

fn tokens(line: &str) -> Vec<Token> {
    let words = words(line);
    let (mut tokens, mut at, mut named) = (Vec::<Token>::new(), 0, 0);
    while let Some(&word) = words.get(at).filter(|_| named < MOST_NAMES) {
        at += 1;
        if word == "(" {
            // A remark in brackets repeats what is before it, unless that is only a word, as in "Docs (Phase 7)".
            let length = words[at..].iter().position(|word| *word == ")").unwrap_or(words.len() - at);
            if tokens.iter().all(|token| matches!(token, Token::Other | Token::Filler))
                && name_at(&words[at..at + length]).is_some()
            {
                tokens.clear();
            } else {
                at += length;
            }
            continue;
        }
        if let Some((names, length)) = name_at(&words[at - 1..]) {
            named += names.len();
            tokens.extend(names.into_iter().map(Token::Name));
            at += length - 1;
            continue;
        }
        let is_in = |known| {
            vocabulary::has(known, word)
                || !word.is_ascii() && vocabulary::each(known).any(|known| !known.is_ascii() && word.contains(known))
        };
        tokens.push(match word {
            "→" => Token::Arrow,
            ":" | "：" => Token::Colon,
            ";" | "." | "—" | "-" | "but" | "so" | "。" => Token::Stop,
            ")" | "–" => Token::Filler,
            _ if is_in(NEGATIONS) => Token::Negation,
            _ if is_in(CHOICES) => Token::Choice,
            _ if is_in(RELEASES) => Token::Release,
            _ if is_in(NEEDS) => Token::Needs,
            _ if is_in(PRECEDES) => Token::Precedes,
            _ if is_in(FILLERS) => Token::Filler,
            _ => Token::Other,
        });
    }
    tokens
}

/// The names that `words` start with, and how many words they take.
fn name_at(words: &[&str]) -> Option<(Vec<Name>, usize)> {
    let is = |at: usize, known| words.get(at).is_some_and(|word| vocabulary::has(known, word));
    let first = words.first()?.trim_end_matches("'s");
    let story: fn(&str) -> Option<Name> =
        |word| Name::of_story(word).or_else(|| word.parse().ok().map(|number| Name::Story(String::new(), number)));
    let phase: fn(&str) -> Option<Name> = |word| {
        (word.starts_with(|c: char| c.is_ascii_digit())
            || word.len() == 1 && word.starts_with(|c: char| c.is_ascii_uppercase()))
        .then(|| Name::Phase(word.to_lowercase()))
    };
    let (name_of, start) = match () {
        _ if is(0, "all") => {
            let length = (1..4)
                .find(|at| is(*at, "stories"))
                .filter(|end| (1..*end).all(|at| is(at, "other|user|desired|previous|the")))?;
            return Some((vec![Name::AllStories], length + 1));
        }
        _ if is(0, "user") && is(1, "story|stories") => (story, 2),
        _ if is(0, "story|stories|US") && first != "us" => (story, 1),
        _ if story_id(first).is_some() => (story, 0),
        _ if is(0, "phase|phases") => (phase, 1),
        _ if is_task_id(first) => return Some((vec![Name::Task(first.into())], 1)),
        _ if is(0, "foundation") => return Some((vec![Name::Phase(SHARED_PHASES[1].into())], 1)),
        _ => {
            return SHARED_PHASES
                .iter()
                .find(|shared| shared.eq_ignore_ascii_case(first) && first.starts_with(char::is_uppercase))
                .map(|shared| (vec![Name::Phase((*shared).into())], 1));
        }
    };
    let mut names = vec![name_of(words.get(start)?.trim_end_matches("'s"))?];
    let mut at = start + 1;
    // `US1–US3`, and the bare numbers of "Stories 1, 2 and 3".
    while let Some(word) = words.get(at).filter(|_| names.len() < MOST_NAMES) {
        let number = |word: &str| word.trim_start_matches("US").parse::<u32>().ok();
        match (*word, number(words[at - 1]).zip(words.get(at + 1).and_then(|word| number(word)))) {
            ("–", Some((first, last))) => {
                names.extend((first..=last).skip(1).take(MOST_NAMES).filter_map(|number| name_of(&number.to_string())))
            }
            ("and", Some((_, last))) if start > 0 && !words[at + 1].starts_with("US") => {
                names.extend(name_of(&last.to_string()))
            }
            _ if start > 0 && word.parse::<u8>().is_ok() => {
                names.extend(name_of(word));
                at += 1;
                continue;
            }
            _ => break,
        }
        at += 2;
    }
    Some((names, at))
}

/// Words and the punctuation that matters, without the list's marker. A hyphen in a range is `–`.
fn words(line: &str) -> Vec<&str> {
    let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
    let line = super::line::after_marker(line).filter(|rest| rest.starts_with(' ')).unwrap_or(line);
    let mut words = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        let is_of_word = |c: char| {
            if first.is_ascii() {
                c.is_ascii_alphanumeric() || "'.-_".contains(c)
            } else {
                !c.is_ascii() && c.is_alphabetic()
            }
        };
        let length = if first.is_alphanumeric() { rest.find(|c| !is_of_word(c)).unwrap_or(rest.len()) } else { 0 };
        let word = rest[..length].trim_end_matches(['.', '-', '_']);
        let length = word.len().max(first.len_utf8());
        let is_range = |(from, to): &(&str, &str)| {
            from.ends_with(|c: char| c.is_ascii_digit()) && to.ends_with(|c: char| c.is_ascii_digit())
        };
        match word.split_once('-').filter(is_range) {
            Some((from, to)) => words.extend([from, "–", to]),
            None if !word.is_empty() => words.push(word),
            None if first == '>' && words.last() == Some(&"-") => words.splice(words.len() - 1.., ["→"]).for_each(drop),
            None if "►⟶".contains(first) => words.push("→"),
            None if "(（".contains(first) => words.push("("),
            None if ")）".contains(first) => words.push(")"),
            None if "→:：;.—–-。".contains(first) => words.push(&rest[..length]),
            None => {}
        }
        rest = &rest[length..];
    }
    words
}

#[cfg(test)]
mod tests {
    use super::{Name, in_line};

    #[test]
    fn a_sentence_gives_what_waits_for_what() {
        let spell = |names: &[Name]| {
            let spell = |name: &Name| match name {
                Name::Story(epic, number) => format!("{epic}US{number}"),
                Name::Phase(name) | Name::Task(name) => name.clone(),
                Name::AllStories => "all".into(),
            };
            names.iter().map(spell).collect::<Vec<_>>().join(",")
        };
        for (line, expected) in [
            ("- **User Story 2 (P2)**: Depends on US1 - it edits a booking", "US2<US1"),
            ("- **US3 (Phase 5)**: Needs the fares of US1; independent of US2", "US3<US1"),
            ("- US3 and US4 are both P2, and can go in parallel after US1/US2", "US3,US4<US1,US2"),
            ("- **US2**: Can start after Foundational - May integrate with US1", "US2<foundational"),
            ("- **US4 Print or mail (Phase 6)**: Depends on the forms of US1-US3", "US4<US1,US2,US3"),
            ("- **US2 Refunds**: Needs Setup and benefits from US1", "US2<setup"),
            ("- US2 unlike US3: needs US1", ""),
            ("- **US2**: Does not depend on US1", ""),
            ("- **US2**: can run in parallel with US1", ""),
            ("- **Docs (Phase 7)**: Depends on Phases 3-5", "7<3,4,5"),
            ("- Phase 4 (sign-in) blocks Phase 5.", "5<4"),
            ("Order: US1 -> US2 + US3", "US2,US3<US1"),
            ("- US1 → US2 (by priority) OR can run in parallel", ""),
            ("- **US2**: After US1, or in parallel with it", ""),
            ("  ├─→ US1 ─→ US2 │", ""),
            ("- **PAY-US2**: Depends on TASK-US1", "PAYUS2<TASKUS1"),
            ("- Or in turn, US1 → US2", ""),
            ("- **US5**: Depends on all other stories", "US5<all"),
            ("- **US2**: Depends on: US1", "US2<US1"),
            ("- **US2 (運賃)**: 依賴 US1", "US2<US1"),
            ("- **US2**: 不依賴 US1", ""),
            ("- Within US1: tests before T009", ""),
        ] {
            let statements =
                in_line(line).into_iter().map(|found| format!("{}<{}", spell(&found.later), spell(&found.earlier)));
            assert_eq!(statements.collect::<Vec<_>>().join(" "), expected, "{line}");
        }
    }
}
