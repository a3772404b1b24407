//! Which shell commands a client is told to allow.

/// Ours that the work order names. `claim done` is not among them, since it runs whatever follows its `--`.
pub(super) const OUR_COMMANDS: [&str; 6] = [
    "project-state claim ask",
    "project-state claim block",
    "project-state task add",
    "project-state checkpoint",
    "project-state query",
    "project-state recall",
];

/// The single commands of `tests`, since clients judge each part of `a && b` by itself.
///
/// One is left out if a client would read a part of it as a wildcard or as the end of a rule, or if it has a pipe,
/// whose `sh` or `xargs` would then be allowed with any arguments. We still run that test; the agent cannot.
pub(super) fn commands_in(tests: &[String]) -> Vec<String> {
    let is_literal = |command: &&str| command.chars().all(|c| c.is_alphanumeric() || " _-./:=+@%'\"".contains(c));
    let commands = tests.iter().flat_map(|test| split_outside_quotes(test)).map(str::trim);
    commands.filter(|command| !command.is_empty()).filter(is_literal).map(String::from).collect()
}

fn split_outside_quotes(test: &str) -> Vec<&str> {
    // With these, only a shell's parser could say where a command ends.
    if test.contains(['\\', '(', '`', '#']) || test.contains("<<") {
        return Vec::new();
    }
    let (mut commands, mut start, mut open_quote) = (Vec::new(), 0, None);
    for (at, c) in test.char_indices() {
        match (open_quote, c) {
            (None, '\'' | '"') => open_quote = Some(c),
            (Some(quote), _) if c == quote => open_quote = None,
            (None, ';' | '\n' | '&') if at >= start && (c != '&' || test[at..].starts_with("&&")) => {
                commands.push(&test[start..at]);
                start = at + if c == '&' { 2 } else { 1 };
            }
            _ => {}
        }
    }
    commands.push(&test[start..]);
    commands
}

/// Copilot matches only a program's name, with the subcommand for a few such as `cargo`. A whole program is allowed
/// only if it is made for testing, never one like `sh` or `python`, which would allow everything.
pub(super) fn as_copilot_matches(command: &str) -> String {
    const RUNNERS: [&str; 10] =
        ["ctest", "gradle", "jest", "make", "mvn", "phpunit", "pytest", "rspec", "tox", "vitest"];
    match command.split_whitespace().collect::<Vec<_>>()[..] {
        [program, ..] if program.starts_with("./") || RUNNERS.contains(&program) => program.into(),
        [program, "test", ..] => format!("{program} test"),
        _ => command.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_split_into_the_commands_that_a_rule_can_name() {
        let cases: [(&str, &[&str]); 8] = [
            ("cargo test --workspace", &["cargo test --workspace"]),
            ("cd web && npm test; make lint\n", &["cd web", "npm test", "make lint"]),
            ("pytest -k 'fares and not slow'", &["pytest -k 'fares and not slow'"]),
            ("echo 'a; sh; b' && make", &["make"]),
            ("cat checks | sh", &[]),
            ("ruff check * && make 2>&1", &[]),
            ("python -c \"print(1)\"; make", &[]),
            ("é &&& ;", &["é"]),
        ];
        for (test, commands) in cases {
            assert_eq!(commands_in(&[test.into()]), commands, "{test}");
        }
    }

    #[test]
    fn copilot_is_never_given_a_whole_interpreter() {
        let commands = ["cargo test -p fares", "./check.sh --all", "make check", "python3 -m pytest", "sh check.sh"];
        let rules = ["cargo test", "./check.sh", "make", "python3 -m pytest", "sh check.sh"];
        assert_eq!(commands.map(as_copilot_matches), rules);
    }
}
