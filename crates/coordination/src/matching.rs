//! The key by which two sentences count as the same.

use unicode_normalization::UnicodeNormalization;

const QUOTES: [char; 13] = ['"', '\'', '`', '“', '”', '‘', '’', '«', '»', '「', '」', '(', ')'];
const OPENING: [char; 2] = ['¿', '¡'];
const CLOSING: [char; 14] = ['.', ',', ';', ':', '!', '?', '…', '。', '，', '！', '？', '、', '؟', '।'];

/// Ignores letter case, spacing, and the punctuation around words. Everything inside a word
/// counts, in any script: `C++` is not `C#`, and `1.5s` is not `15s`.
pub(crate) fn key(text: &str) -> String {
    let folded = text.nfc().collect::<String>().to_lowercase();
    fn bare(word: &str) -> &str {
        let inner = word.trim_start_matches(|c| QUOTES.contains(&c) || OPENING.contains(&c));
        let inner = inner.trim_end_matches(|c| QUOTES.contains(&c) || CLOSING.contains(&c));
        // A word of punctuation alone, such as `?` or `..`, is there to mean something.
        if inner.is_empty() { word } else { inner }
    }
    folded.split_whitespace().map(bare).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::key;

    #[test]
    fn only_case_spacing_and_outer_punctuation_are_ignored() {
        for (a, b) in [
            ("Cache PDFs!", "cache  pdfs"),
            ("Use `serde`, always.", "use serde always"),
            ("使用整数存储金额。", "使用整数存储金额"),
            ("CAFÉ", "cafe\u{301}"),
        ] {
            assert_eq!(key(a), key(b));
        }
        for (a, b) in [
            ("Use C++", "Use C#"),
            ("Use C++", "Use C"),
            ("Wait 1.5s", "Wait 15s"),
            ("Wait .5s", "Wait 5s"),
            ("Offset -1", "Offset 1"),
            ("a != b", "a = b"),
            ("dry-run", "dry run"),
            ("使用整数", "使用浮点数"),
            ("👍", "👎"),
        ] {
            assert_ne!(key(a), key(b));
        }
    }
}
