//! All that a manifest names, whether or not its package is a member.

use std::collections::BTreeSet;

use project_state_base::JsonBounds;
use serde_json::Value;

use super::mention::{Mention, Mentions, words};
use super::settings::setting;
use crate::formats::python_name;
use crate::model::Ecosystem;
use crate::source::Source;
use crate::yaml::from_yaml;

/// What the values under some keys are.
enum Role {
    Dependency,
    /// A file that the package is built from.
    Entry,
    /// A file that its tests are built from.
    TestEntry,
    /// A setting of one of its tools.
    Setting,
    /// Options of its test runner, which can name plugins.
    Options,
    Other,
}

pub(super) fn read(file: &Source, ecosystem: Option<Ecosystem>, text: &str) -> Mentions {
    let parsed: Option<Value> = match (ecosystem, file.file_name()) {
        (_, "package.yaml") => from_yaml(file).ok(),
        (_, "package.json") => file.input().json_object(JsonBounds::FILE).ok(),
        (Some(Ecosystem::Cargo | Ecosystem::Python), _) => toml::from_str(text.trim_start_matches('\u{feff}')).ok(),
        _ => None,
    };
    let Some((ecosystem, manifest)) = ecosystem.zip(parsed) else { return by_words(text) };
    let mut mentions = summary(ecosystem, &manifest);
    let mut pending = vec![(Vec::new(), &manifest)];
    while let Some((keys, value)) = pending.pop() {
        match value {
            Value::Object(table) => {
                pending.extend(table.iter().map(|(key, value)| ([&keys[..], &[key.as_str()]].concat(), value)));
            }
            Value::Array(list) => pending.extend(list.iter().map(|value| (keys.clone(), value))),
            _ => add(ecosystem, &keys, value.as_str().unwrap_or_default(), &mut mentions),
        }
    }
    add_scripts(&manifest["scripts"], !file.path().contains('/'), &mut mentions);
    mentions
}

/// Where the syntax is not known, any word can be a dependency.
fn by_words(text: &str) -> Mentions {
    let names = words(text).flat_map(|word| [word.into(), python_name(word)]).map(Mention::Dependency);
    let folders = words(text).filter(|word| word.starts_with("..")).map(|word| Mention::DependencyIn(word.into()));
    let module = text.lines().find_map(|line| words(line.trim_start().strip_prefix("module ")?).next());
    Mentions {
        for_code: names.chain(folders).chain(Mention::paths_in(text)).collect(),
        name: module.map(String::from),
        may_have_tests: true,
        ..Mentions::default()
    }
}

fn summary(ecosystem: Ecosystem, manifest: &Value) -> Mentions {
    let keys = |table: &Value| table.as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect::<Vec<_>>();
    let name = [&manifest["package"], &manifest["project"], &manifest["tool"]["poetry"], manifest]
        .into_iter()
        .find_map(|table| table["name"].as_str());
    let mut programs = [&manifest["bin"], &manifest["project"]["scripts"]].map(keys).concat();
    programs
        .extend(name.filter(|_| manifest["bin"].is_string()).and_then(|it| it.rsplit('/').next()).map(String::from));
    programs
        .extend(manifest["bin"].as_array().into_iter().flatten().filter_map(|bin| Some(bin["name"].as_str()?.into())));
    let is_test = |script: &String| {
        script.starts_with("test")
            && manifest["scripts"][script].as_str().is_some_and(|run| !run.contains("no test specified"))
    };
    let may_have_tests = match ecosystem {
        Ecosystem::Npm => keys(&manifest["scripts"]).iter().any(is_test),
        _ => name.is_some() && manifest.pointer("/package/metadata/cargo-fuzz").is_none(),
    };
    Mentions { name: name.map(String::from), programs, may_have_tests, ..Mentions::default() }
}

fn add(ecosystem: Ecosystem, keys: &[&str], value: &str, mentions: &mut Mentions) {
    let key = keys.last().copied().unwrap_or_default();
    match role(ecosystem, keys) {
        Role::Dependency => {
            let by_protocol = ["file:", "link:", "portal:"].iter().find_map(|protocol| value.strip_prefix(protocol));
            let folder = by_protocol.or((key == "path").then_some(value));
            let names = keys.iter().skip(1).map(|key| (*key).into()).chain([value.into(), python_name(value)]);
            mentions.for_code.extend(names.map(Mention::Dependency));
            mentions.for_code.extend(folder.map(|folder| Mention::DependencyIn(folder.into())));
        }
        _ if value.is_empty() => {}
        Role::Entry => {
            mentions.for_code.extend(Mention::import(value));
            mentions
                .for_code
                .extend((keys.first() == Some(&"imports")).then(|| Mention::Module(ecosystem, value.into())));
            // Hatch's `force-include` has the path as the key.
            mentions.for_code.extend(key.starts_with("..").then(|| Mention::Import(key.into())));
        }
        Role::TestEntry => mentions.for_tests.extend(Mention::import(value)),
        Role::Setting => mentions.for_tests.extend(setting(key, value)),
        Role::Options => {
            let plugins = words(value).filter(|word| !word.starts_with('-'));
            mentions.for_tests.extend(plugins.map(|word| Mention::Module(ecosystem, word.into())));
        }
        Role::Other => {}
    }
}

fn role(ecosystem: Ecosystem, keys: &[&str]) -> Role {
    let is_table_of_dependencies = |key: &&str| key.ends_with("ependencies") || *key == "dependency-groups";
    match (ecosystem, keys) {
        _ if keys.iter().any(is_table_of_dependencies) => Role::Dependency,
        (Ecosystem::Cargo, ["patch", ..]) | (Ecosystem::Python, ["tool", "uv", "sources", ..]) => Role::Dependency,
        (Ecosystem::Cargo, ["lib" | "bin", "path"] | [.., "package", "build" | "readme"]) => Role::Entry,
        (Ecosystem::Cargo, ["test" | "bench" | "example", "path"]) => Role::TestEntry,
        (Ecosystem::Npm, ["main" | "module" | "browser" | "types" | "typings" | "bin" | "exports" | "imports", ..])
        | (Ecosystem::Npm, ["source" | "style" | "svelte" | "readme" | "man", ..]) => Role::Entry,
        (Ecosystem::Npm, ["files"]) => Role::TestEntry,
        (Ecosystem::Npm, ["jest" | "mocha" | "ava" | "tap" | "babel" | "vitest", ..]) => Role::Setting,
        (Ecosystem::Python, _) if keys.iter().any(|key| *key == "sdist" || key.contains("exclude")) => Role::Other,
        (Ecosystem::Python, ["tool", "hatch", "envs", ..] | ["tool", "poetry", "include", ..]) => Role::Other,
        (Ecosystem::Python, ["project", "readme", ..] | ["tool", "uv", "build-backend", ..])
        | (Ecosystem::Python, ["tool", "hatch" | "setuptools" | "maturin" | "poetry" | "pdm", ..]) => Role::Entry,
        (Ecosystem::Python, ["tool", "pytest", .., "testpaths" | "pythonpath"]) => Role::TestEntry,
        (Ecosystem::Python, ["tool", "pytest", .., "addopts"]) => Role::Options,
        _ => Role::Other,
    }
}

/// A root has scripts for releases and much else, so there only `test` and those that it calls count.
fn add_scripts(scripts: &Value, is_root: bool, mentions: &mut Mentions) {
    let all = scripts.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    let mut pending: Vec<&str> =
        all.filter(|name| !is_root || matches!(*name, "pretest" | "test" | "posttest")).collect();
    let mut seen = BTreeSet::new();
    while let Some(name) = pending.pop() {
        let Some(script) = scripts[name].as_str().filter(|_| seen.insert(name)) else { continue };
        pending.extend(words(script));
        let is_building = ["build", "prepare", "prepack", "install", "generate"].iter().any(|word| name.contains(word));
        let found = if is_building { &mut mentions.for_code } else { &mut mentions.for_tests };
        found.extend(Mention::paths_in(script));
        found.extend(words(script).filter(|_| !is_root).map(|word| Mention::Module(Ecosystem::Npm, word.into())));
    }
}
