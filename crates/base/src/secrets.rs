//! Recognises credentials in text. The journal and the journey never drop anything, so none may get into either.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// Each matches to the end of the secret. Its group `name`, if it has one, is no part of that.
const PATTERNS: [(&str, &str); 4] = [
    ("a private key", r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$)"),
    (
        "an access key or a token",
        concat!(
            r"\b(?:(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30}|eyJ[\w-]{8,}\.eyJ[\w-]{8}|xox[abeprs]-[\w-]{10}",
            r"|(?:gh[oprsu]|github_pat|hf|npm|[rs]k_live|[rs]k_test|whsec)_\w{16}|glpat-[\w-]{16}",
            r"|Authorization: Basic \S{8}|hooks\.slack\.com/services/\w+/",
            r"|sk-(?:ant-|proj-|live-|test-)[\w-]{12}|sk-[A-Za-z0-9]{20}|[Bb]earer [\w.~+/-]*[0-9][\w.~+/-]{12})[\w.~+/=-]*",
        ),
    ),
    (
        "a password or a key",
        concat!(
            r"(?<name>(?:_TOKEN|(?i:passw(?:or)?d|passphrase|secret|(?:api|access|secret|private)[ _-]?key|(?:\b|access_|auth_|api_)token))",
            r#"["']?\s*(?:=|:|\b(?i:is)\b)\s*["']?)(?:[^\s0-9]*[0-9]\S{5}|\S{5,}[0-9])\S*"#,
        ),
    ),
    ("a password in an address", r"(?<name>://[^\s/:@]+:)[^\s/@]+@"),
];

/// Any value of a variable or a flag that is named like a secret. Masking one in error costs little; refusing it would not.
const NAMED_VALUE: &str = concat!(
    r"(?<name>\b[A-Z0-9_]*(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|_KEY|_PASS|_PWD)=",
    r#"|--[a-z-]*(?:token|secret|password|api-key)[= ])(?:"[^"\n]+"|'[^'\n]+'|[^\s$'"-][^\s'"]*)"#,
);

/// A test fails if one does not compile.
static KINDS: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| PATTERNS.iter().filter_map(|(kind, source)| Some((*kind, Regex::new(source).ok()?))).collect());
static NAMED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(NAMED_VALUE).ok());

/// What sort of secret `text` seems to hold, if any.
pub fn kind_in(text: &str) -> Option<&'static str> {
    KINDS.iter().find(|(_, pattern)| pattern.is_match(text)).map(|(kind, _)| *kind)
}

/// `text` with [`MASK`] for all that may be a secret.
pub fn masked(text: &str) -> String {
    let mask = |found: &Captures<'_>| format!("{}{MASK}", found.name("name").map_or("", |name| name.as_str()));
    KINDS.iter().map(|(_, pattern)| pattern).chain(&*NAMED).fold(text.to_owned(), |text, pattern| {
        if let Cow::Owned(changed) = pattern.replace_all(&text, mask) { changed } else { text }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made up, and built here so that no scanner takes this file for a leak.
    fn filler() -> String {
        "a1B2c3D4".repeat(5)
    }

    #[test]
    fn each_kind_is_recognised_and_masked_whole() {
        let filler = filler();
        let key = format!("-----BEGIN RSA {0} KEY-----\n{filler}\n-----END RSA {0} KEY-----", "PRIVATE");
        let tokens = ["ghp_", "sk-", "sk-ant-", "xoxb-", "AIza", "Bearer ", "eyJabcdefgh.eyJ"];
        let names = ["password: ", "API_KEY=", "the token is ", "\"client_secret\": \"", "DEPLOY_TOKEN="];
        for (kind, texts) in [
            ("a private key", vec![key]),
            ("an access key or a token", tokens.map(|start| format!("{start}{filler}")).into()),
            ("a password or a key", names.map(|start| format!("{start}{filler}")).into()),
            ("a password in an address", vec![format!("postgres://app:{filler}@db/main")]),
        ] {
            for text in texts.iter().map(|text| format!("use {text} today")) {
                let masked = masked(&text);
                assert_eq!((kind_in(&text), kind_in(&masked)), (Some(kind), None), "{text}");
                assert!(masked.starts_with("use ") && masked.ends_with(" today") && !masked.contains("D4"), "{masked}");
            }
        }
    }

    #[test]
    fn a_command_keeps_all_but_its_secrets() {
        for (command, expected) in [
            ("env PGPASSWORD=swordfish make test", "env PGPASSWORD=[masked] make test"),
            ("sh -c 'SIGNING_KEY=\"two words\" ./check'", "sh -c 'SIGNING_KEY=[masked] ./check'"),
            ("deploy --auth-token swordfish --dry", "deploy --auth-token [masked] --dry"),
            ("API_TOKEN=$TOKEN cargo test token:: --token --all", "API_TOKEN=$TOKEN cargo test token:: --token --all"),
        ] {
            assert_eq!([masked(command), masked(expected)], [expected; 2]);
        }
    }
}
