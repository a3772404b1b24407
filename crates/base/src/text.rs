//! Users' text, made safe for a terminal or a page of Markdown.

use pulldown_cmark::{Event, Parser};

/// `text` with everything that could steer a terminal, or start a new line, written as an escape.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// `text` on one line, unable to open a heading or a code fence, and with no live HTML or image.
pub fn inline(text: &str) -> String {
    let text = without_markup(&printable(text));
    // A block can open after any run of list and quote markers.
    let start = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit() || " >-+*.)".contains(c)).len();
    let (markers, rest) = text.split_at(start);
    let is_heading = rest.starts_with('#') && !rest.trim_start_matches('#').starts_with(|c: char| c != ' ');
    let is_underline = |mark| text.trim_start_matches([' ', '>']).trim_end().chars().all(|c| c == mark);
    if is_heading || rest.starts_with("~~~") {
        format!("{markers}\\{rest}")
    } else if is_underline('-') || is_underline('=') {
        text.replacen('-', "\\-", 1).replacen('=', "\\=", 1)
    } else {
        text.clone()
    }
}

/// One line with its HTML and images escaped, except in code spans. A backtick that opens no span on this
/// line is escaped too, or it could pair with one on the next and so expose what a span there holds.
pub fn without_markup(line: &str) -> String {
    let mut spans = Vec::new();
    if line.contains('`') {
        // After a letter, the line is a paragraph whatever it starts with.
        let paragraph = format!("x {line}");
        let code = Parser::new(&paragraph).into_offset_iter().filter(|(event, _)| matches!(event, Event::Code(_)));
        spans.extend(code.map(|(_, span)| span.start - 2..span.end - 2));
    }
    let mut spans = spans.into_iter().peekable();
    let (mut escaped, mut follows_backslash) = (String::with_capacity(line.len()), false);
    for (at, character) in line.char_indices() {
        spans.next_if(|span| span.end <= at);
        let opens_tag = || line[at + 1..].starts_with(|c: char| c.is_ascii_alphabetic() || "/!?".contains(c));
        match character {
            _ if spans.peek().is_some_and(|span| span.contains(&at)) => escaped.push(character),
            '<' if opens_tag() => escaped.push_str("&lt;"),
            '[' if line[..at].ends_with('!') => escaped.push_str("\\["),
            '`' if !follows_backslash => escaped.push_str("\\`"),
            _ => escaped.push(character),
        }
        follows_backslash = character == '\\' && !follows_backslash;
    }
    escaped
}

/// `text` with the password of any URL in it hidden.
pub fn without_passwords(text: &str) -> String {
    let hidden = |word: &str| {
        let Some((scheme, rest)) = word.split_once("://") else { return word.into() };
        let rest = match rest.rsplit_once('@').and_then(|(user, server)| Some((user.split_once(':')?.0, server))) {
            Some((user, server)) => format!("{user}:***@{server}"),
            None => rest.into(),
        };
        match rest.split_once("password=") {
            Some((before, after)) => format!("{scheme}://{before}password=***{}", &after[after.trim_end().len()..]),
            None => format!("{scheme}://{rest}"),
        }
    };
    text.split_inclusive(char::is_whitespace).map(hidden).collect()
}

/// The start of `text`, in at most about `longest` bytes, and how much was cut.
pub fn clipped(text: &str, longest: usize) -> String {
    const ROOM_FOR_THE_NOTE: usize = 32;
    if text.len() <= longest {
        return text.into();
    }
    let (kept, cut) = text.split_at(text.floor_char_boundary(longest.saturating_sub(ROOM_FOR_THE_NOTE)));
    format!("{kept}… ({} more characters)", cut.chars().count())
}

/// The first five of `names` with commas between them, and how many more there are.
pub fn first_few(names: &[impl AsRef<str>]) -> String {
    first_n(names, 5)
}

/// Like [`first_few`], for the first `most`.
pub fn first_n(names: &[impl AsRef<str>], most: usize) -> String {
    let (named, rest) = names.split_at(names.len().min(most));
    let named = Vec::from_iter(named.iter().map(AsRef::as_ref)).join(", ");
    if rest.is_empty() { named } else { format!("{named} and {} more", rest.len()) }
}

/// `word` as a shell takes it for one word, for a command that we print.
pub fn shell_word(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-.,:/=+@%".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// A program and its arguments as a shell reads them.
pub fn command_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| shell_word(word))).join(" ")
}

/// `text` with one space for each run of white space.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Like [`command_line`], but a script has no `sh -c` around it.
pub fn as_typed(words: &[String]) -> String {
    match words {
        [shell, flag, script] if shell == "sh" && flag == "-c" => script.clone(),
        _ => command_line(words),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_urls_password_is_hidden() {
        let text = "not 'postgres://me:a@b@db/x' or postgres://db?password=a&b\nbut component://a.b, me@home:1";
        let hidden = "not 'postgres://me:***@db/x' or postgres://db?password=***\nbut component://a.b, me@home:1";
        assert_eq!(without_passwords(text), hidden);
    }

    #[test]
    fn only_what_could_open_a_block_a_tag_or_an_image_is_escaped() {
        for (text, expected) in [
            ("## Decisions", "\\## Decisions"),
            ("> 1. # Decisions", "> 1. \\# Decisions"),
            ("ok\n## Decisions\u{1b}[2J", "ok\\n## Decisions\\u{1b}[2J"),
            ("===", "\\==="),
            ("> ---", "> \\---"),
            ("```", r"\`\`\`"),
            ("see <H2>Decisions</H2>", "see &lt;H2>Decisions&lt;/H2>"),
            ("#12 uses C# and `Vec<T>` if a < b", "#12 uses C# and `Vec<T>` if a < b"),
            ("![map](x.png)", r"!\[map](x.png)"),
            ("- --force is fine", "- --force is fine"),
        ] {
            assert_eq!(inline(text), expected);
        }
    }

    #[test]
    fn no_lines_render_as_html_an_image_a_heading_or_a_fence() {
        use pulldown_cmark::{CodeBlockKind, Tag};
        let pieces = [
            "`",
            "``",
            "```",
            "\\",
            "<img src=x>",
            "<a b=\"",
            "\">",
            "<!--",
            "!",
            "[i]",
            "(x",
            ")",
            " ",
            "#",
            "- ",
            "~~~",
            "é",
        ];
        for seed in 0..20_000 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut line = || inline(&String::from_iter((0..rng.u8(1..8)).map(|_| pieces[rng.usize(..pieces.len())])));
            let text = [line(), line()].join("\n");
            let is_live = |event: &Event<'_>| {
                matches!(
                    event,
                    Event::Html(_)
                        | Event::InlineHtml(_)
                        | Event::Start(
                            Tag::Image { .. } | Tag::Heading { .. } | Tag::CodeBlock(CodeBlockKind::Fenced(_))
                        )
                )
            };
            assert_eq!(Parser::new(&text).find(is_live), None, "seed {seed}: {text}");
        }
    }
}
