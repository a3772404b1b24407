//! All YAML reading and writing. No other module names the parser, so it can be swapped here.

mod build;
mod guard;
mod node;
mod prescan;
mod record;
mod rewrite;
mod tabs;

use std::borrow::Cow;

use project_state_base::{Code, Error, Input, Place, Result};
use serde::de::DeserializeOwned;
use serde_yaml::Location;

use self::build::{Fault, Tree};
pub(crate) use self::node::{Node, Without};
pub(crate) use self::record::{Document, Record};
pub(crate) use self::rewrite::open_map;
pub use self::rewrite::to_yaml;
use crate::Source;
use crate::source::offset_in;

const CORRECT_IT: &str = "correct the file at that place, then run the command again";

/// Reads a small file of a fixed shape, such as the settings.
pub fn from_yaml<T: DeserializeOwned>(source: &Source) -> Result<T> {
    let yaml = Yaml::of(source.input())?;
    let Tree { root, has_merges } = yaml.tree()?;
    if !has_merges {
        return serde_yaml::from_str(yaml.content()).map_err(|cause| explain(yaml.path, &yaml.text, &cause));
    }
    // serde_yaml applies no merges, so it reads the tree that has them applied, which has no lines.
    let merged = root.in_brackets(&yaml.text);
    serde_yaml::from_str(&merged).map_err(|cause| explain(yaml.path, &merged, &cause).at(Place::file(yaml.path)))
}

/// The text of a file, which serde_yaml can safely load.
pub(crate) struct Yaml<'a> {
    path: &'a str,
    text: Cow<'a, str>,
}

impl<'a> Yaml<'a> {
    pub(crate) fn of(input: Input<'a>) -> Result<Self> {
        let text = input.text()?;
        let text = tabs::without_stray(&text).map_or(text, Cow::from);
        guard::check(&text)
            .map_err(|(at, fault)| invalid(&fault, CORRECT_IT, Place::at(input.name, at.line(), at.col() + 1)))?;
        Ok(Self { path: input.name, text })
    }

    fn tree(&self) -> Result<Tree<'_>> {
        build::tree(self.content()).map_err(|fault| match fault {
            Fault::Invalid(cause) => explain(self.path, &self.text, &cause),
            Fault::PastLimit { message, at } => {
                let (line, column) = line_and_column(at);
                invalid(&message, CORRECT_IT, Place::at(self.path, line, column))
            }
            Fault::SecondDocument => {
                let place = Place::at(self.path, line_of_second_document(&self.text), 1);
                invalid("a second YAML document starts here", "keep one document in the file", place)
            }
        })
    }

    /// A `---` at the very end, as front matter has it, starts no second document.
    fn content(&self) -> &str {
        let is_idle = |line: &str| matches!(line.trim_start().chars().next(), None | Some('#'));
        let last = self.text.lines().rev().find(|line| !is_idle(line));
        let rule =
            last.filter(|line| line.strip_prefix("---").is_some_and(|rest| !rest.starts_with('#') && is_idle(rest)));
        rule.and_then(|rule| offset_in(&self.text, rule)).map_or(&self.text, |end| &self.text[..end])
    }
}

/// Whether `scalar` is written without quotes.
fn is_bare(file: &str, scalar: &str) -> bool {
    offset_in(file, scalar).is_some_and(|offset| !file[..offset].ends_with(['"', '\'']))
}

fn invalid(message: &str, next_step: &str, place: Place) -> Error {
    Error::new(Code::LedgerInvalid, message, next_step).at(place)
}

fn line_and_column(at: Option<Location>) -> (usize, usize) {
    at.map_or((1, 1), |at| (at.line(), at.column()))
}

fn line_of_second_document(text: &str) -> usize {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.starts_with(['#', '%']);
    let mut later = text.lines().zip(1..).filter(|(line, _)| is_content(line)).skip(1);
    later.find(|(line, _)| line.starts_with("---") || line.starts_with("...")).map_or(1, |(_, number)| number)
}

fn explain(path: &str, text: &str, cause: &serde_yaml::Error) -> Error {
    let (line, column) = line_and_column(cause.location());
    // The parser puts a character that it cannot take at the start of the file, wherever it is.
    if (line, column) == (1, 1)
        && let Some(offset) = text.find(|c: char| c.is_control() && !"\t\n\r\u{85}".contains(c))
    {
        return invalid("it holds a control character", "remove that character", Place::after(path, &text[..offset]));
    }
    let place = Place::at(path, line, column);
    let (before, after) = cause.location().and_then(|at| text.split_at_checked(at.index())).unwrap_or_default();
    let whole_line = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let has_tab = whole_line.trim_start_matches(' ').starts_with('\t');
    // A key after a tab can pass for more of the text above it, and then the parser stops only at its colon.
    if has_tab && after.starts_with(['\t', ':']) {
        return invalid("a tab is used for indentation", "indent with spaces", place);
    }
    if whole_line.starts_with("```") {
        return invalid("it holds a Markdown code fence", "keep only the YAML", place);
    }
    if stopped_in_anchor_name(before, after) {
        return invalid("this `*` or `&` starts no valid alias or anchor", "put such a text in quotes", place);
    }
    let message = cause.to_string().replacen(&format!(" at line {line} column {column}"), "", 1);
    invalid(&format!("invalid YAML: {}", clipped_start(&message)), CORRECT_IT, place)
}

/// Whether the parser stopped in the name after a `*` or `&`, as it does in `*.py` and `**bold**`.
fn stopped_in_anchor_name(before: &str, after: &str) -> bool {
    let before_name = before.trim_end_matches(prescan::is_in_anchor_name);
    let Some(before_sign) = before_name.strip_suffix(['*', '&']) else { return false };
    let starts_a_value = before_sign.chars().last().is_none_or(|last| last.is_whitespace() || "[{,".contains(last));
    let is_valid_name =
        before_name.len() < before.len() && prescan::ends_anchor_name(after) && !after.starts_with(char::is_alphabetic);
    // At a colon or a backslash, the sign is part of a text that has some other fault.
    starts_a_value && !is_valid_name && !after.starts_with([':', '\\'])
}

/// The parser puts the whole path to a node before its cause.
fn clipped_start(message: &str) -> &str {
    const LONGEST: usize = 300;
    &message[message.ceil_char_boundary(message.len().saturating_sub(LONGEST))..]
}

#[cfg(test)]
mod tests {
    use project_state_base::{canonical, limits};

    use super::*;

    fn read(yaml: impl Into<Vec<u8>>) -> Result<String, String> {
        let source = Source::new("f.yaml", yaml);
        let json = Yaml::of(source.input()).and_then(|yaml| canonical::to_string(&yaml.tree()?.root));
        json.map_err(|error| error.to_string())
    }

    #[test]
    fn ordinary_yaml_reads_as_its_writers_mean_it() {
        for (yaml, json) in [
            ("\u{feff}---\r\na: 1\r\n...\r\n", r#"{"a":1}"#),
            ("on: no\n1.10: 007\nday: 2026-03-02", r#"{"1.10":"007","day":"2026-03-02","on":"no"}"#),
            ("[1e3, 1.50, .inf, !custom 2.5, ~]", r#"["1e3",1.5,".inf",2.5,null]"#),
            ("{'<<': [0o7, 7, 1.5e3, 1.5e+3, -.5]}", r#"{"<<":["0o7",7,"1.5e3",1500.0,"-.5"]}"#),
            ("[123456789012345678901234]", r#"["123456789012345678901234"]"#),
            ("a: &a {x: 1, y: 0.5}\nb: {<<: *a, x: 2}", r#"{"a":{"x":1,"y":0.5},"b":{"x":2,"y":0.5}}"#),
            ("---\nid: [0x1F, +5, 0b11, -5]\n---\n", r#"{"id":["0x1F","+5","0b11",-5]}"#),
            ("a: b\n\t\n \t# c\nd: |\n e\n \t\n\t\nf: True\n\t", r#"{"a":"b","d":"e\n\t\n","f":true}"#),
            ("[0xFFFFFFFFFFFFFFFFFF, -0x1F]", r#"["0xFFFFFFFFFFFFFFFFFF","-0x1F"]"#),
            ("'\u{3000}a': 1\n--- # end\n\n# of file", "{\"\u{3000}a\":1}"),
            ("a: &a 'x'#1\n\t\nb: [-, *a]", r#"{"a":"x","b":["-","x"]}"#),
            ("a: |\n   x\n \t\nb: >\n y\n \t# z\n", r#"{"a":"x\n","b":"y\n\t# z\n"}"#),
            ("<<: [{x: 1}, {x: 2, y: 3}]", r#"{"x":1,"y":3}"#),
        ] {
            assert_eq!(read(yaml).as_deref(), Ok(json), "{yaml}");
        }
        let utf16: Vec<u8> = "\u{feff}é: 😀".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read(utf16).as_deref(), Ok(r#"{"é":"😀"}"#));
    }

    /// A parser that keeps to YAML 1.2 refuses these, or reads them differently.
    #[test]
    fn what_only_yaml_1_1_readers_allow_is_read() {
        for (yaml, json) in [
            ("a: \"x\"# note\nb: [y]# note", r#"{"a":"x","b":["y"]}"#),
            ("a:\n  b: [x,\n  y]", r#"{"a":{"b":["x","y"]}}"#),
            ("a:\n  b: [\n\tx,\n\ty\n  ]", r#"{"a":{"b":["x","y"]}}"#),
            ("a: [-]\nb: {c: -}", r#"{"a":["-"],"b":{"c":"-"}}"#),
            ("a:\n|\n  x\n", r#"{"a":"x\n"}"#),
            // PyYAML indents what follows a line separator.
            ("a: 'x\u{2028}  y'", "{\"a\":\"x\u{2028}y\"}"),
        ] {
            assert_eq!(read(yaml).as_deref(), Ok(json), "{yaml}");
        }
    }

    #[test]
    fn what_is_ambiguous_is_refused_with_its_line() {
        for (yaml, expected) in [
            (&b"a: 1\nb: 2\na: 3"[..], "f.yaml:3:1: invalid YAML: the key `a` is repeated"),
            (b"a:\n\tb: 1", "f.yaml:2:1: a tab is used for indentation"),
            (b"a: 1\n<<<<<<< HEAD\n", "f.yaml:2:1: it holds merge-conflict markers"),
            (b"---\na: 1\n---\na: 2", "f.yaml:3:1: a second YAML document starts here"),
            (b"a: 1\nb: caf\xe9", "f.yaml:2:7: it is not valid UTF-8 or UTF-16 text"),
            (b"a: 1\n=======\na: 2", "f.yaml:2:1: it holds merge-conflict markers"),
            (b"a: &s 1\nb: &s 2\nc: *s\nd: &t 3", "f.yaml:2:4: the anchor `&s` is defined twice"),
            (b"a: |\n  Steps\n\t#1 is lost", "f.yaml:3:1: a tab is used for indentation"),
            (b"a: &s.a 1\nb: &s.b [*.py]", "f.yaml:1:6: this `*` or `&` starts no valid alias or anchor"),
            (
                b"[\n\t'a'\n\t'b']",
                "f.yaml:3:2: invalid YAML: did not find expected ',' or ']', while parsing a flow sequence",
            ),
            ("é: **b**".as_bytes(), "f.yaml:1:5: this `*` or `&` starts no valid alias or anchor"),
            (b"a: b\n  \tc: d", "f.yaml:2:5: a tab is used for indentation"),
            (b"a: &b]", "f.yaml:1:6: invalid YAML: did not find expected key, while parsing a block mapping"),
            (b"a: Use *b: c", "f.yaml:1:10: invalid YAML: mapping values are not allowed in this context"),
            ("é:\n    b: 1\n  \tc: 2".as_bytes(), "f.yaml:3:3: a tab is used for indentation"),
            (b"{\n\t'a': 1,\n\t'a': 2}", "f.yaml:3:2: invalid YAML: the key `a` is repeated"),
            (b"a: &s\n- *s", "f.yaml:2:3: this alias is inside its own anchor"),
            (b"<<: {a: 1}\n<<: {a: 2}", "f.yaml:2:1: invalid YAML: the key `<<` is repeated"),
            (
                "a: 1\n\u{a0}b: 2".as_bytes(),
                "f.yaml:2:1: invalid YAML: a no-break or wide space is used for indentation",
            ),
            (b"```yaml\na: 1\n```", "f.yaml:1:1: it holds a Markdown code fence"),
            (b"a: 1\nb: \x00", "f.yaml:2:4: it holds a control character"),
        ] {
            assert_eq!(read(yaml), Err(expected.into()));
        }
    }

    #[test]
    fn a_repeated_key_is_found_in_a_large_map() {
        let keys: String = (0..100).chain([60]).map(|n| format!("k{n}: 1\n")).collect();
        assert_eq!(read(keys), Err("f.yaml:101:1: invalid YAML: the key `k60` is repeated".into()));
    }

    #[test]
    fn nesting_and_text_are_limited_in_every_style() {
        for (opening, closing) in [("- ", ""), ("[", "]"), ("{a: ", "}")] {
            let nested = |depth: usize| read(format!("{}x{}", opening.repeat(depth), closing.repeat(depth)));
            nested(limits::DEPTH).unwrap();
            assert!(nested(limits::DEPTH + 1).unwrap_err().ends_with(&limits::too_deep(limits::DEPTH)), "{opening}");
        }
        for (start, end) in [("", ""), ("'", "'"), ("|-\n ", "")] {
            let of_length = |bytes: usize| read(format!("a: {start}{}{end}\nb: c", "x".repeat(bytes)));
            of_length(limits::TEXT_BYTES).unwrap();
            assert_eq!(of_length(limits::TEXT_BYTES + 1), Err(format!("f.yaml:1:4: {}", limits::too_long())));
        }
    }

    #[test]
    fn explosive_input_is_refused_and_harmless_lookalikes_are_not() {
        assert!(read("[".repeat(500_000)).unwrap_err().contains("100 levels"));
        let aliases = format!("a: &a [{}]\nb: [{}]", "x,".repeat(5000), "*a,".repeat(5000));
        // The guard's parser stops at this comment, and serde_yaml does not.
        assert!(read(format!("c: 'x'#\n{}", aliases.replace(',', ", "))).unwrap_err().contains("aliases expand"));
        assert!(read(aliases).unwrap_err().contains("aliases expand"));
        // Too few values for the guard, and too many repeats for serde_yaml.
        let doublings: String = (0..14).map(|n| format!("- &a{} [*a{n}, *a{n}]\n", n + 1)).collect();
        assert_eq!(read(format!("- &a0 x\n{doublings}")), Err(format!("f.yaml:1:1: {}", limits::too_many_aliases())));
        read("- range [0, 1)\n".repeat(3000)).unwrap();
    }
}
