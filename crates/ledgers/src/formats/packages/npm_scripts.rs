//! What the `test` script of a `package.json` runs, as far as its words tell.

use serde_json::Value;

use crate::model::RootScript;

const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// The flags with which package managers and task runners leave members out.
const NARROWING_FLAGS: [&str; 8] =
    ["-F", "--filter", "--scope", "--include", "--exclude", "--ignore", "--affected", "--since"];
/// How far scripts that call each other are followed, since they can form a cycle.
const MOST_CALLS: usize = 3;

pub(super) fn test_script(scripts: &Value) -> Option<&str> {
    // `npm init` writes a script that only complains, and members that are tested from the root often keep one.
    let does_something =
        |command: &str| !matches!(command.split_whitespace().next(), None | Some("echo" | "exit" | "true"));
    scripts["test"].as_str().filter(|script| script.split(['&', '|', ';']).any(does_something))
}

/// Whether `scripts` make something of the package's sources, which its users then get.
pub(super) fn is_built(scripts: &Value) -> bool {
    ["build", "prepare", "prepack"].iter().any(|name| scripts[name].is_string())
}

/// Whether the root of an Nx workspace has no `test` script, or one that tests only the default project or those that
/// Nx takes for affected.
pub(super) fn is_left_to_nx(scripts: &Value) -> bool {
    const WORDS: [&str; 7] = ["nx", "test", "affected", "affected:test", "-t", "--target=test", "--targets=test"];
    test_script(scripts).is_none_or(|script| script.split_whitespace().all(|word| WORDS.contains(&word)))
}

/// The kind of the `test` script among the `scripts` of a workspace's root.
pub(super) fn root_script(scripts: &Value) -> Option<RootScript> {
    let script = test_script(scripts)?;
    let commands = commands_in(script, scripts, MOST_CALLS);
    let is_runner = matches!(script.split_whitespace().next(), Some("vitest" | "jest"));
    let written = commands_in(script, scripts, 0);
    Some(if scripts["pretest"].is_string() || written.iter().chain(&commands).any(|words| builds(words)) {
        RootScript::BuildsFirst
    } else if is_runner && !script.contains(['&', '|', ';']) {
        RootScript::TakesFolders
    } else if !commands.is_empty() && commands.iter().all(|words| runs_in_members(words)) {
        let has_turbo = commands.iter().flatten().any(|word| *word == "turbo");
        if has_turbo { RootScript::RunsMembersInTurbo } else { RootScript::RunsMembers }
    } else {
        RootScript::RunsEverything
    })
}

/// The words of each command in `script`, with a call of another of `scripts` replaced by that one's commands.
fn commands_in<'a>(script: &'a str, scripts: &'a Value, calls_left: usize) -> Vec<Vec<&'a str>> {
    let expanded = |command: &'a str| {
        let words = Vec::from_iter(command.split_whitespace());
        let called = match words[..] {
            [] => return Vec::new(),
            [manager, "run", name] | [manager, name] if PACKAGE_MANAGERS.contains(&manager) => scripts[name].as_str(),
            _ => None,
        };
        called.filter(|_| calls_left > 0).map_or(vec![words], |called| commands_in(called, scripts, calls_left - 1))
    };
    script.split(['&', '|', ';']).flat_map(expanded).collect()
}

fn builds(words: &[&str]) -> bool {
    let is_build = |word: &&str| matches!(word.split(':').next(), Some("build" | "compile" | "tsc"));
    words.iter().any(is_build) && !words.contains(&"--noEmit")
}

/// Whether the command runs the `test` script of every member, and no other test.
fn runs_in_members(words: &[&str]) -> bool {
    // Nx is left out, since it also runs targets that no `package.json` has.
    let is_task_runner = |word: &&str| matches!(*word, "turbo" | "lerna");
    let selects_all = |word: &&str| matches!(*word, "-r" | "--recursive" | "-ws" | "--workspaces" | "workspaces");
    let is_manager = words.first().is_some_and(|first| PACKAGE_MANAGERS.contains(first));
    // Later flags belong to the program that the package manager starts, as in `yarn mocha -r esm`.
    let own_flags = || words.iter().skip(1).filter(|word| **word != "run").take(if words[0] == "npm" { 3 } else { 1 });
    let is_in_members = words.iter().take(2).any(is_task_runner) || is_manager && own_flags().any(selects_all);
    let is_narrowed = words.iter().any(|word| NARROWING_FLAGS.contains(&word.split('=').next().unwrap_or_default()));
    is_in_members && !is_narrowed && words.contains(&"test") && !words.contains(&"exec")
}
