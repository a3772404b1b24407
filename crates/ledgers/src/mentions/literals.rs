//! The quoted texts in a file of any language.
//!
//! Each pair of neighbouring quotes is judged by itself, so a stray one, as in a comment or a regular expression, cannot
//! hide what follows it.

const LONGEST: usize = 1024;
/// How far back a literal's line is read. A minified file is one line.
const LONGEST_LEAD: usize = 160;

pub(super) struct Literal<'a> {
    pub(super) text: &'a str,
    /// All of the file up to its opening quote.
    pub(super) before: &'a str,
    /// The part of that since the last literal.
    pub(super) gap: &'a str,
}

/// Those that could be a name, a path or a command.
pub(super) fn literals(file: &str) -> Vec<Literal<'_>> {
    let bytes = file.as_bytes();
    let (mut literals, mut opening, mut last_end) = (Vec::new(), None, 0);
    for quote in memchr::memchr3_iter(b'"', b'\'', b'`', bytes) {
        match opening.replace(quote) {
            Some(start) if bytes[start] == bytes[quote] && is_plausible(&bytes[start + 1..quote]) => {
                literals.push(Literal {
                    text: &file[start + 1..quote],
                    before: &file[..start],
                    gap: &file[last_end..start],
                });
                (opening, last_end) = (None, quote + 1);
            }
            _ => {}
        }
    }
    literals
}

/// What lies between two literals starts or ends with a space or an operator.
fn is_plausible(text: &[u8]) -> bool {
    let (Some(first), Some(last)) = (text.first(), text.last()) else { return false };
    text.len() <= LONGEST
        && !matches!(first, b' ' | b',' | b':' | b';' | b')' | b']' | b'}' | b'+' | b'=' | b'>')
        && !matches!(last, b' ' | b',' | b':' | b'(' | b'[' | b'+' | b'=')
        && !text.contains(&b'\n')
}

/// The start of the line that `before` ends in, without its indent.
pub(super) fn lead(before: &str) -> &str {
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_LEAD))..];
    near.rsplit_once('\n').map_or(near, |(_, line)| line).trim_ascii_start()
}

/// The name that `text` ends with.
pub(super) fn last_word(text: &str) -> &str {
    let length = text.bytes().rev().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
    &text[text.len() - length..]
}

impl<'a> Literal<'a> {
    /// Whether its line is a comment that no tool acts on. Rust's `///` can be a test, and TypeScript's a reference.
    pub(super) fn is_in_comment(&self) -> bool {
        let lead = lead(self.before);
        ["// ", "* ", "# "].iter().any(|start| lead.starts_with(start))
            && !["@import", "import(", "include"].iter().any(|directive| lead.contains(directive))
    }

    /// The function that it seems to be an argument of.
    pub(super) fn callee(&self) -> &'a str {
        let call = lead(self.before.trim_ascii_end()).rsplit_once('(');
        call.map_or("", |(callee, _)| last_word(callee.trim_end_matches('!')))
    }

    /// Whether JavaScript or a style sheet loads it as a module.
    pub(super) fn is_imported(&self) -> bool {
        let before = self.before.trim_ascii_end();
        match before.strip_suffix('(') {
            Some(call) => {
                let callee = last_word(call);
                matches!(callee, "import" | "require" | "mock" | "doMock" | "unmock")
                    || callee.ends_with("Actual")
                    || call.ends_with("require.resolve")
                    || call.ends_with("meta.resolve")
            }
            None => matches!(last_word(before), "from" | "import" | "use" | "forward") || before.ends_with("types="),
        }
    }
}
