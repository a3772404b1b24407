//! Snapshots of whole commands, in which only what varies between runs is masked.

use project_state_base::Timestamp;

use super::Project;

const HOUR: i64 = 3600;
/// A time further from now than this was read from a file, and is the same in each run.
const MOST_HOURS_FROM_NOW: i64 = 48;
/// The values of these keys are hashes of what the ledgers say, and so the same in each run.
const CONTENT_HASHES: [&str; 4] = ["projection_id", "provenance", "root_set_hash", "statuses_id"];

/// Compares `transcript`, which commands printed in `project` or beside it, with `snapshots/{name}.snap`.
#[track_caller]
pub(crate) fn assert_transcript(name: &str, project: &Project, transcript: &str) {
    let scratch = project.scratch.path().canonicalize().unwrap();
    let transcript =
        transcript.replace(project.root.to_str().unwrap(), "<root>").replace(scratch.to_str().unwrap(), "<scratch>");
    let commits = String::from_utf8(project.try_git("rev-list --all").stdout).unwrap();
    let transcript = with_numbered_ids(&with_relative_times(&transcript), &commits);
    let filters = vec![
        (r#""elapsed_s":[\d.]+"#, r#""elapsed_s":<seconds>"#),
        (r"[\d.]+ s\n", "<seconds> s\n"),
        // On a busy machine a test can last over a minute.
        (r"\b\dm ago", "just now"),
    ];
    insta::with_settings!({
        filters => filters, omit_expression => true, prepend_module_to_snapshot => false,
        snapshot_path => "../snapshots",
    }, {
        insta::assert_snapshot!(name, transcript);
    });
}

/// Calls `replace` at the start of each word, with the text before it and the text from there on. It gives the length
/// of what it found there, and what stands for it.
fn replace_words(text: &str, mut replace: impl FnMut(&str, &str) -> Option<(usize, String)>) -> String {
    let (mut replaced, mut rest) = (String::new(), text);
    while let Some(next) = rest.chars().next() {
        let starts_word = !replaced.ends_with(char::is_alphanumeric);
        let found = if starts_word { replace(&replaced, rest) } else { None };
        let (length, replacement) = found.unwrap_or_else(|| (next.len_utf8(), next.into()));
        replaced += &replacement;
        rest = &rest[length..];
    }
    replaced
}

/// `<now>`, or `<now+4h>`, which still shows how long a claim lasts.
fn with_relative_times(text: &str) -> String {
    let now = Timestamp::now();
    replace_words(text, |_, rest| {
        let length = rest.find(|letter: char| !letter.is_ascii_digit() && !"-T:.".contains(letter))? + 1;
        let time: Timestamp = rest.get(..length).filter(|time| time.ends_with('Z'))?.parse().ok()?;
        match (time.seconds_since(now) + HOUR / 2).div_euclid(HOUR) {
            0 => Some((length, "<now>".into())),
            hours => (hours.abs() <= MOST_HOURS_FROM_NOW).then(|| (length, format!("<now{hours:+}h>"))),
        }
    })
}

/// The UUID, or the seven or more hex digits, with which `text` starts.
fn leading_id(text: &str) -> Option<&str> {
    let is_hex = |word: &str| word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let is_uuid = |word: &&str| word.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && word.split('-').all(is_hex);
    let word = text.split(|letter: char| !letter.is_alphanumeric()).next()?;
    text.get(..36).filter(is_uuid).or((word.len() >= 7 && is_hex(word)).then_some(word))
}

fn is_content_hash(before: &str, id: &str) -> bool {
    // Text shows a projection's id as a word of twelve digits.
    let is_in_text = id.len() == 12 && before.ends_with(' ');
    let key = before.strip_suffix("\":\"");
    is_in_text || key.is_some_and(|key| CONTENT_HASHES.iter().any(|name| key.ends_with(name)))
}

/// A UUID becomes `<id1>`, and its first seven digits `<id1:7>`, so a snapshot shows which record is meant and how it
/// is spelled. Git's `commits` stay, since the tests make them at a fixed time.
fn with_numbered_ids(text: &str, commits: &str) -> String {
    let mut seen: Vec<String> = Vec::new();
    replace_words(text, |before, rest| {
        let id = leading_id(rest)?;
        if commits.lines().any(|commit| commit.starts_with(id)) || is_content_hash(before, id) {
            return None;
        }
        let digits = id.replace('-', "");
        let known = seen.iter().position(|other| other.starts_with(&digits) || digits.starts_with(other));
        let number = 1 + known.unwrap_or_else(|| {
            seen.push(digits);
            seen.len() - 1
        });
        Some((id.len(), if id.contains('-') { format!("<id{number}>") } else { format!("<id{number}:{}>", id.len()) }))
    })
}
