//! Keeps secrets and direct identifiers out. Snapshots are never edited, so what is stored stays.

use project_state_base::{Code, Error, Result, secrets};

use crate::json::Json;
use crate::shape::values::{Pattern, pattern};

static IDENTIFIERS: [(&str, Pattern); 4] = [
    ("an email address", pattern!(r#"[^\s@/"'(<]@[^\s@/]*[^\s@/.]\.[A-Za-z]{2,}\b"#)),
    ("a card number", pattern!(r"(?:^|[^\w-])[3-6][0-9]{3}(?:[ -][0-9]{4}){3}(?:$|[^\w-])")),
    (
        "a phone number",
        pattern!(concat!(
            r"(?:^|[^\w.+-])(?:\+[1-9](?:[ ().-]{0,2}[0-9]){7,14}|(?:1[ .-])?\(?[2-9][0-9]{2}(?:\) ?|[ .-])[0-9]{3}[ .-][0-9]{4}",
            r"|\(?0[1-9][0-9]{1,3}\)?[ -]?[0-9]{3,4}[ -]?[0-9]{3,4}|0[1-9](?:[ .][0-9]{2}){4}",
            r"|(?i:phone|tel|mobile|cell|call)\b[^0-9]{1,12}(?:[0-9]{9,12}|[0-9]{3}-[0-9]{4}))(?:$|[^\w-])",
        )),
    ),
    ("a social security number", pattern!(r"(?:^|[^\w-])[0-9]{3}-[0-9]{2}-[0-9]{4}(?:$|[^\w-])")),
];

/// An image's scale, a git remote, and three clock times in a row.
static FALSE_POSITIVES: Pattern =
    pattern!(r"@[0-9]x\.|\bgit@|\b[012][0-9][0-5][05] [012][0-9][0-5][05] [012][0-9][0-5][05]\b");

/// What sort of secret or direct identifier `text` seems to hold, if any.
fn sensitive_kind(text: &str) -> Option<&'static str> {
    let text = &FALSE_POSITIVES.find_all(text).fold(text.to_owned(), |text, harmless| text.replacen(harmless, " ", 1));
    secrets::kind_in(text)
        .or_else(|| IDENTIFIERS.iter().find(|(_, pattern)| pattern.is_match(text)).map(|(what, _)| *what))
}

/// Refuses `input` if it matches a sensitive pattern, naming the field and never the text.
pub(crate) fn refuse_sensitive(input: &Json) -> Result<()> {
    find("", "", input).map_or(Ok(()), |(path, what)| {
        Err(Error::new(
            Code::SensitiveText,
            format!("`{}` seems to hold {what}; nothing was stored", path.trim_start_matches('.')),
            "take it out, and name people by participant id; if this is a false alarm, add --allow-sensitive",
        ))
    })
}

fn find(path: &str, key: &str, value: &Json) -> Option<(String, &'static str)> {
    match value {
        Json::Object(object) => object.iter().find_map(|(key, value)| match sensitive_kind(key) {
            Some(what) => Some((format!("{path}.<a key>"), what)),
            None => find(&format!("{path}.{key}"), key, value),
        }),
        Json::List(items) => {
            items.iter().enumerate().find_map(|(index, it)| find(&format!("{path}[{index}]"), key, it))
        }
        // The key is included, since only the key identifies `"password": "…"`.
        Json::Text(text) | Json::Literal(text) => {
            sensitive_kind(&format!("{key}: {text}")).map(|what| (path.into(), what))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pattern_is_recognised() {
        for (what, texts) in [
            ("a password in an address", vec!["postgres://app:pw@db/main".into()]),
            ("an email address", ["desk@example.org", "ask (é.x+1@mail.example.co.uk)."].map(String::from).into()),
            (
                "a phone number",
                [
                    "+44 20 7946 0958",
                    "ring (415) 555-0134.",
                    "415-555-0134",
                    "1-415-555-0134",
                    "07700 900123",
                    "06 39 98 12 34",
                    "phone: 4155550134",
                ]
                .map(String::from)
                .into(),
            ),
            ("a card number", vec!["4111 1111 1111 1111".into()]),
            ("a social security number", vec!["078-05-1120".into()]),
        ] {
            texts.iter().for_each(|text| assert_eq!(sensitive_kind(text), Some(what), "{text}"));
        }
    }

    #[test]
    fn ordinary_research_notes_pass() {
        for text in [
            "2026-03-02T09:00:00+01:00, then 2026-03-02 09:00 and 01.02.2026",
            "E-001, transcript:P-001#4 and doi:10.1016/0749-5978(91)90020-T",
            "6f1c2d3e-0123-4567-8901-012345678901",
            "1,200,000 trips; 300 400 500 a day; up +12.5% on 2019-2024; 0.123456789012",
            "The token is valid for 30 days, and the secret is timing",
            "risk-assessment-for-the-second-quarter and task-management-applications",
            "https://example.org/@desk/notes.html, react@18.2.0, @mention",
            "logo@2x.png from git@example.org:a/b.git, for sailings at 0700 0930 1200",
            "ISBN 978-0-306-40615-7",
            "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855",
        ] {
            assert_eq!(sensitive_kind(text), None, "{text}");
        }
    }
}
