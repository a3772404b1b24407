//! The architecture's invariants that the compiler does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::support::{files_under, repository};

/// A source file up to its tests.
fn product_code(file: &[u8]) -> &str {
    str::from_utf8(file).unwrap().split("#[cfg(test)]\nmod tests {").next().unwrap()
}

/// The files of a crate's `src/` that hold any of `words` outside their tests.
fn files_with(member: &str, words: &[&str]) -> Vec<String> {
    let holds = |bytes: &[u8]| words.iter().any(|word| product_code(bytes).contains(word));
    let files = files_under(&repository().join(format!("crates/{member}/src"))).into_iter();
    files.filter(|(_, bytes)| holds(bytes)).map(|(path, _)| path.to_string_lossy().into_owned()).collect()
}

#[test]
fn crates_depend_only_downwards_and_only_the_edges_are_async() {
    for (member, allowed) in [
        ("base", ""),
        ("storage", "base"),
        ("events", "base storage"),
        ("ledgers", "base"),
        ("projector", "base ledgers storage"),
        ("setup", "base storage"),
        ("promoter", "base events storage"),
        ("postgres", "base storage tokio"),
        ("journey", "base storage"),
        ("coordination", "base journey postgres projector storage"),
    ] {
        let manifest = fs::read_to_string(repository().join(format!("crates/{member}/Cargo.toml"))).unwrap();
        let dependencies = manifest.lines().filter_map(|line| line.strip_suffix(".workspace = true"));
        let layered = dependencies.filter_map(|name| {
            name.strip_prefix("project-state-").or(["tokio", "kameo", "clap"].contains(&name).then_some(name))
        });
        assert_eq!(layered.collect::<Vec<_>>().join(" "), allowed, "{member}");
    }
}

/// For each top-level module of a crate, the others that it names, directly or through the crate's root.
fn module_graph(member: &str) -> BTreeMap<String, BTreeSet<String>> {
    let words = |text: &str| Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from));
    let folder = repository().join(format!("crates/{member}/src"));
    let mut homes = BTreeMap::new();
    let root = if member == "cli" { "main.rs" } else { "lib.rs" };
    for export in fs::read_to_string(folder.join(root)).unwrap().split("use ").skip(1) {
        let names = words(export.split(';').next().unwrap());
        homes.extend(names.iter().filter(|name| !name.is_empty()).map(|name| (name.clone(), names[0].clone())));
    }
    let mut graph = BTreeMap::<String, BTreeSet<String>>::new();
    for (path, bytes) in files_under(&folder).into_iter().filter(|(path, _)| !path.ends_with("tests.rs")) {
        let module = words(path.to_str().unwrap()).remove(0);
        let named = product_code(&bytes).split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
            Some(list) => words(list.split('}').next().unwrap()),
            None => words(rest.lines().next().unwrap())[..1].to_vec(),
        });
        let others = named.map(|name| homes.get(&name).cloned().unwrap_or(name)).filter(|other| *other != module);
        graph.entry(module.clone()).or_default().extend(others);
    }
    graph
}

#[test]
fn modules_depend_one_way() {
    for entry in fs::read_dir(repository().join("crates")).unwrap() {
        let member = entry.unwrap().file_name().into_string().unwrap();
        let mut graph = module_graph(&member);
        while let Some(leaf) = graph.keys().find(|it| graph[*it].iter().all(|other| !graph.contains_key(other))) {
            graph.remove(&leaf.clone());
        }
        assert!(graph.is_empty(), "a cycle in {member}: {graph:?}");
    }
}

#[test]
fn the_projector_and_the_ledgers_touch_no_disk_clock_or_environment() {
    let impure =
        ["std::fs", "std::env", "std::net", "disk::", "git::", "journal::", "::now(", "::generate(", "random_bytes"];
    assert_eq!(files_with("projector", &impure), [""; 0]);
    assert_eq!(files_with("ledgers", &impure), [""; 0]);
}

#[test]
fn only_the_journeys_store_and_service_touch_disk_or_clock() {
    let impure = files_with("journey", &["std::fs", "std::env", "disk::", "::now(", "random_bytes"]);
    assert!(
        impure.iter().all(|path| path.starts_with("store/") || path == "service.rs" || path.starts_with("tests")),
        "{impure:?}"
    );
}

#[test]
fn latest_is_written_in_one_place_and_the_command_line_only_sends_messages() {
    assert_eq!(files_with("promoter", &["replace(LATEST", "stage(LATEST"]), ["promote.rs"]);
    assert_eq!(
        files_with("cli", &["std::fs", "disk::", "Store::", "Draft::link", "Service {"]),
        ["github.rs", "input.rs", "manual.rs", "pictures.rs"]
    );
}

#[test]
fn every_dependency_is_used() {
    let members = fs::read_dir(repository().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let mut manifests = String::new();
    for member in members.chain([repository().join("fuzz")]) {
        let manifest = fs::read_to_string(member.join("Cargo.toml")).unwrap();
        let outside = ["tests/e2e", "benches"].map(|folder| repository().join(folder));
        let folders = [member.clone()].into_iter().chain(outside.into_iter().filter(|_| member.ends_with("cli")));
        let files = folders.flat_map(|folder| files_under(&folder));
        let sources = files.filter(|(path, _)| path.extension().is_some_and(|it| it == "rs"));
        let code: String = sources.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect();
        let declared =
            manifest.split_once("[dependencies]").unwrap().1.lines().filter(|line| line.contains("workspace"));
        for name in declared.filter_map(|line| line.split(['.', ' ']).next()).filter(|name| *name != "workspace") {
            let path = name.replace('-', "_");
            let uses = [format!("{path}::"), format!("with = \"{path}\"")];
            assert!(uses.iter().any(|it| code.contains(it)), "{name} in {}", member.display());
        }
        manifests += &manifest;
    }
    let workspace = fs::read_to_string(repository().join("Cargo.toml")).unwrap();
    let table = workspace.split_once("[workspace.dependencies]").unwrap().1.split("\n[").next().unwrap();
    for (name, _) in table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = ")) {
        assert!([".", " "].iter().any(|after| manifests.contains(&format!("\n{name}{after}"))), "{name}");
    }
}
