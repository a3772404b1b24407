//! npm's version ranges, in terms of Cargo's, which the `semver` crate evaluates.

use semver::{Version, VersionReq};

/// Whether a package at `version` is what `range` asks for. A tag such as `latest`, or a URL, is no range.
pub(super) fn is_satisfied(range: &str, version: Option<&str>) -> bool {
    if matches!(range.trim(), "" | "*") {
        return true;
    }
    let Some(version) = version.and_then(|text| Version::parse(without_v(text)).ok()) else { return false };
    range.split("||").filter_map(requirement).any(|requirement| requirement.matches(&version))
}

fn requirement(range: &str) -> Option<VersionReq> {
    let words = Vec::from_iter(range.split_whitespace());
    let words = if let [lowest, "-", highest] = words[..] { vec![">=", lowest, "<=", highest] } else { words };
    let (mut comparators, mut operator) = (Vec::new(), "");
    for word in words {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        if version.len() < word.len() {
            operator = &word[..word.len() - version.len()];
        }
        if version.is_empty() {
            continue;
        }
        // Without an operator npm means exactly that version, where Cargo means any compatible one.
        let own = match std::mem::take(&mut operator) {
            "" => "=",
            "~>" => "~",
            other => other,
        };
        let parts = Vec::from_iter(without_v(version).splitn(3, '.').take_while(|it| !matches!(*it, "x" | "X" | "*")));
        comparators.push(if parts.is_empty() { ">=0.0.0".into() } else { format!("{own}{}", parts.join(".")) });
    }
    VersionReq::parse(&comparators.join(", ")).ok()
}

fn without_v(version: &str) -> &str {
    version.trim().trim_start_matches('v')
}

#[cfg(test)]
mod tests {
    use super::is_satisfied;

    #[test]
    fn a_range_means_what_it_does_to_npm() {
        for (range, inside, outside) in [
            ("1.2.3", "1.2.3", "1.2.4"),
            ("v1.2", "1.2.9", "1.3.0"),
            ("1.x", "1.9.0", "2.0.0"),
            ("^0.2.1", "0.2.5", "0.3.0"),
            ("~1.2.x", "1.2.7", "1.3.0"),
            (">= 1.2 <2", "1.5.0", "2.0.0"),
            ("1.0.0 - 1.4", "1.4.9", "1.5.0"),
            ("^1 || ^3", "3.1.0", "2.1.0"),
            ("^2.0.0-beta.1", "2.0.0-beta.2", "2.1.0-beta.1"),
            ("x", "7.0.0", "7.0.0-rc.1"),
        ] {
            assert!(is_satisfied(range, Some(inside)) && !is_satisfied(range, Some(outside)), "{range}");
        }
        assert!(is_satisfied("*", None) && !is_satisfied("^1", None));
        assert!(!["latest", "github:a/b", "https://a.test/b.tgz"].iter().any(|it| is_satisfied(it, Some("1.0.0"))));
    }
}
