//! Recognises credentials in text. The journal and the journey never drop anything, so none may get into either.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// What stands in place of a secret.
pub const MASK: &str = "[masked]";

/// What a token can follow in a log or an address. A colour code or an escape ends in a letter or a digit itself.
macro_rules! boundary {
    () => {
        r"(?<name>^|[^A-Za-z0-9]|\[[0-9;]*m|\\[nrt]|%[0-9A-Fa-f]{2})"
    };
}

/// Each matches to the end of the secret. Its group `name` is no part of that, and its group `value` is a secret only if
/// [`is_harmless`] does not say otherwise.
const PATTERNS: [(&str, &str); 6] = [
    (
        "a private key",
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY(?:.*?-----END [A-Z ]*-----|[A-Z ]*-*(?:(?:\s|\\n)+[A-Za-z0-9+/=]{16,})*)",
    ),
    (
        "an access key or a token",
        concat!(
            boundary!(),
            r"(?:(?:AKIA|ASIA)[0-9A-Z]{16}|AIza[\w-]{30}|eyJ[\w-]{8,}\.eyJ[\w-]{8}|xox[abeprs]-[\w-]{10}",
            r"|(?:gh[oprsu]|github_pat|hf|npm|[rs]k_live|[rs]k_test|whsec)_[A-Za-z0-9]{16}|glpat-[\w-]{16}|pypi-AgE[\w-]{16}",
            r"|Authorization: Basic \S{8}|hooks\.slack\.com/services/\w+/",
            r"|sk-(?:ant-|proj-|live-|test-)[\w-]{12}|sk-[A-Za-z0-9]{20}|[Bb]earer [\w.~+/-]*[0-9][\w.~+/-]{12})[\w.~+/=-]*",
        ),
    ),
    (
        "a password or a key",
        concat!(
            r"(?<name>(?:_TOKEN|_PASS|(?i:passw(?:or)?d|passphrase|pwd|secret|(?:\b|access_|auth_|api_)token",
            r#"|(?:api|access|account|secret|private)[ _-]?key(?:_base)?))["'*]*\s*(?:=|:|\b(?i:is)\b)[\s*]*["']?"#,
            r"|--[a-z-]*(?:token|secret|password|api-key) )(?<value>(?:[^\s0-9]*[0-9]\S{5}|\S{5,}[0-9])\S*)",
        ),
    ),
    ("a password or a key", r#"(?<name>[A-Z]_KEY=["']?)(?<value>[\w+/-]*[0-9][\w+/=-]{15,})"#),
    ("a password in an address", r"(?<name>://[^\s/:@]*:)(?<value>[^\s/@]+)@"),
    ("a password in an address", r"(?<name>://)[A-Za-z0-9]{32,}@"),
];

/// The values that people write beside the name of a secret when they speak of it.
const HARMLESS: &str = concat!(
    // A part of a path in code, a variable, a placeholder or a style's property.
    r"^(?::|\$[{(A-Z]|[<{%]|--|\[masked\]|(?i:pass(?:word|wd)?|secret|x+|\*+)$",
    // An address, a file or a date.
    r"|[a-z]+://|[.~]*/[a-z0-9_./-]+\W*$|[\w.-]+/[\w./-]*\.[a-z]{1,4}\W*$|\d{4}-\d\d-\d\d",
    // A call or a type.
    r"|[\w.]+\(.*\)\W*$|(?:Big)?(?:Ui|I)nt\d+(?:Array)?\W*$|\w+<.*>\W*$|&?\[u8)",
);

/// Any value of a variable or a flag that is named like a secret. Masking one in error costs little; refusing it would not.
const NAMED_VALUE: &str = concat!(
    r"(?<name>\b[A-Z0-9_]*(?:TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|_KEY|_KEY_BASE|_PASS|_PWD)=",
    r"|--[a-z-]*(?:token|secret|password|api-key)[= ]|\bcurl [^\n]*?(?:-u|--user) [^\s:]*:|\bmysql\w* (?:[^\n]*? )?-p)",
    r#"(?:"[^"\n]+"|'[^'\n]+'|[^\s$'"-][^\s'"]*)"#,
);

/// A test fails if one does not compile.
static KINDS: LazyLock<Vec<(&str, Regex)>> =
    LazyLock::new(|| PATTERNS.iter().filter_map(|(kind, source)| Some((*kind, Regex::new(source).ok()?))).collect());
static HARMLESS_VALUE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(HARMLESS).ok());
static NAMED: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(NAMED_VALUE).ok());

/// What sort of secret `text` seems to hold, if any.
pub fn kind_in(text: &str) -> Option<&'static str> {
    let holds = |pattern: &Regex| pattern.captures_iter(text).any(|found| !is_harmless(&found));
    KINDS.iter().find(|(_, pattern)| holds(pattern)).map(|(kind, _)| *kind)
}

/// A command or its output, with [`MASK`] for all that may be a secret.
pub fn masked(text: &str) -> String {
    NAMED.iter().fold(masked_prose(text), masked_by)
}

/// A person's words, with [`MASK`] for what [`kind_in`] finds. What follows a flag there is mostly the rest of a sentence.
pub fn masked_prose(text: &str) -> String {
    KINDS.iter().map(|(_, pattern)| pattern).fold(text.to_owned(), masked_by)
}

fn masked_by(text: String, pattern: &Regex) -> String {
    let mask = |found: &Captures<'_>| {
        let name = found.name("name").map_or("", |name| name.as_str());
        if is_harmless(found) { found[0].to_owned() } else { format!("{name}{MASK}") }
    };
    if let Cow::Owned(changed) = pattern.replace_all(&text, mask) { changed } else { text }
}

fn is_harmless(found: &Captures<'_>) -> bool {
    found.name("value").zip(HARMLESS_VALUE.as_ref()).is_some_and(|(value, harmless)| harmless.is_match(value.as_str()))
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
        let tokens = ["ghp_", "sk-", "sk-ant-", "xoxb-", "AIza", "Bearer ", "eyJabcdefgh.eyJ", "pypi-AgE"];
        let leads = ["\x1b[31m", "one\\n", "a%20", "MY_"].map(|lead| format!("{lead}ghp_"));
        let tokens = [&tokens[..], &leads.each_ref().map(String::as_str)].concat();
        let names = ["password: ", "API_KEY=", "the token is ", "\"client_secret\": \"", "DEPLOY_TOKEN="];
        let more = ["SECRET_KEY_BASE=", "DB_PASS=", "STRIPE_KEY=", "--token ", "**Password**: ", "Pwd=", "AccountKey="];
        let filled = |starts: &[&str]| Vec::from_iter(starts.iter().map(|start| format!("{start}{filler}")));
        for (kind, texts) in [
            ("a private key", vec![key]),
            ("an access key or a token", filled(&tokens)),
            ("a password or a key", [filled(&names), filled(&more)].concat()),
            (
                "a password in an address",
                ["postgres://app:", "redis://:", "https://"].map(|start| format!("{start}{filler}@db/main")).into(),
            ),
        ] {
            for text in texts.iter().map(|text| format!("use {text} today")) {
                let masked = masked(&text);
                assert_eq!((kind_in(&text), kind_in(&masked)), (Some(kind), None), "{text}");
                assert!(masked.starts_with("use ") && masked.ends_with(" today") && !masked.contains("D4"), "{masked}");
            }
        }
    }

    #[test]
    fn speaking_of_a_secret_is_none() {
        for text in [
            "test auth::token::expires_after_30_days ... FAILED",
            "token: Uint8Array, secret: Vec<u8>, password: z.string().min(8)",
            "The secret is /run/secrets/db2_password, and the token: src/auth/v2/token.rs.",
            "token: https://example.org/oauth2/token",
            "password=${DB2_PASSWORD} in postgres://user:password@db/main",
            "Rotate the secret: 2030-01-31, and name the token: --colour-500",
            "Add a --token flag, and read npm_config_registry_address",
        ] {
            assert_eq!((kind_in(text), &*masked_prose(text)), (None, text));
        }
    }

    #[test]
    fn the_start_of_a_key_does_not_hide_the_rest_of_a_log() {
        let log = format!("expected -----BEGIN {} KEY-----\n{}\n1 test failed", "PRIVATE", filler());
        assert_eq!(masked(&log), "expected [masked]\n1 test failed");
    }

    #[test]
    fn a_command_keeps_all_but_its_secrets() {
        for (command, expected) in [
            ("env PGPASSWORD=swordfish make test", "env PGPASSWORD=[masked] make test"),
            ("sh -c 'SIGNING_KEY=\"two words\" ./check'", "sh -c 'SIGNING_KEY=[masked] ./check'"),
            ("deploy --auth-token swordfish --dry", "deploy --auth-token [masked] --dry"),
            (
                "curl -s -u app:swordfish host && mysql -u app -pswordfish db",
                "curl -s -u app:[masked] host && mysql -u app -p[masked] db",
            ),
            ("API_TOKEN=$TOKEN cargo test token:: --token --all", "API_TOKEN=$TOKEN cargo test token:: --token --all"),
        ] {
            assert_eq!([masked(command), masked(expected)], [expected; 2]);
        }
    }
}
