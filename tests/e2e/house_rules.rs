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
    files
        .filter(|(path, bytes)| !path.to_string_lossy().contains("tests") && holds(bytes))
        .map(|(path, _)| path.to_string_lossy().into_owned())
        .collect()
}

fn crates() -> Vec<String> {
    let folders = fs::read_dir(repository().join("crates")).unwrap();
    folders.map(|folder| folder.unwrap().file_name().into_string().unwrap()).collect()
}

/// The files of any crate that hold any of `words` outside their tests, from `crates/`.
fn all_files_with(words: &[&str]) -> Vec<String> {
    let of_crate = |member: String| files_with(&member, words).into_iter().map(move |path| format!("{member}/{path}"));
    let mut files: Vec<String> = crates().into_iter().flat_map(of_crate).collect();
    files.sort();
    files
}

#[test]
fn crates_depend_only_downwards_and_only_the_edges_are_async() {
    let layers = BTreeMap::from([
        ("base", ""),
        ("storage", "base"),
        ("git", "base storage tokio"),
        ("events", "base storage"),
        ("ledgers", "base"),
        ("projector", "base ledgers storage"),
        ("setup", "base storage"),
        ("promoter", "base events storage"),
        ("postgres", "base storage tokio"),
        ("journey", "base git storage"),
        ("workspace", "base git journey ledgers postgres projector promoter storage"),
        ("coordination", "base git journey ledgers postgres projector storage workspace"),
        ("actors", "kameo base coordination events git ledgers projector promoter storage workspace tokio"),
        (
            "cli",
            "clap actors base coordination events git journey ledgers projector promoter setup storage workspace tokio",
        ),
    ]);
    for member in crates() {
        let manifest = fs::read_to_string(repository().join(format!("crates/{member}/Cargo.toml"))).unwrap();
        let table = manifest.split_once("[dependencies]").unwrap().1.split("\n[").next().unwrap();
        let layered = table.lines().filter_map(|line| line.split(['.', ' ']).next()).filter_map(|name| {
            name.strip_prefix("project-state-").or(["tokio", "kameo", "clap"].contains(&name).then_some(name))
        });
        assert_eq!(layers.get(&*member).copied(), Some(&*layered.collect::<Vec<_>>().join(" ")), "{member}");
    }
}

/// A module, by its path from its crate's root.
type Module = Vec<String>;

/// Each path that `code`, which is in `module`, starts with `crate`, `super` or `self`. Lists in braces are spread out.
fn paths_named(module: &Module, code: &str) -> Vec<Module> {
    let code: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join(" ").replace(", ", ",");
    let mut paths = Vec::new();
    for start in ["crate::", "super::", "self::"] {
        for (at, _) in code.match_indices(start).filter(|(at, _)| !code[..*at].ends_with(':')) {
            let rest = &code[at..];
            let (stem, list) = rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).unwrap());
            let list = list.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
            for last in list.split(',') {
                let mut path = module.clone();
                for word in stem.split("::").chain(last.trim().split("::")) {
                    match word {
                        "crate" => path.clear(),
                        "super" => drop(path.pop()),
                        "self" | "" => {}
                        name => path.push(name.into()),
                    }
                }
                paths.push(path);
            }
        }
    }
    paths
}

/// For each module of a crate, the siblings that it or anything under it names, also through a re-export.
fn sibling_graph(member: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut named = BTreeMap::new();
    for (path, bytes) in files_under(&repository().join(format!("crates/{member}/src"))) {
        let Some(path) = path.to_str().unwrap().strip_suffix(".rs") else { continue };
        let module: Module =
            path.split('/').filter(|name| !["mod", "lib", "main"].contains(name)).map(String::from).collect();
        if !module.contains(&"tests".into()) {
            // A crate's root re-exports without `self`.
            let code =
                product_code(&bytes).replace("\npub use ", if module.is_empty() { "\nuse self::" } else { "\nuse " });
            named.insert(module.clone(), paths_named(&module, &code));
        }
    }
    let home = |path: &Module| {
        let (name, parent) = path.split_last().unwrap();
        let reexport = named.get(parent).and_then(|paths| paths.iter().find(|other| other.last() == Some(name)));
        reexport.filter(|_| !named.contains_key(path)).unwrap_or(path).clone()
    };
    let mut graph = BTreeMap::<Module, BTreeSet<Module>>::new();
    for (module, paths) in &named {
        for target in paths.iter().filter(|path| !path.is_empty()).map(home) {
            let shared = module.iter().zip(&target).take_while(|(a, b)| a == b).count();
            if let (Some(from), Some(to)) = (module.get(..=shared), target.get(..=shared)) {
                graph.entry(from.into()).or_default().insert(to.into());
            }
        }
    }
    graph
}

#[test]
fn files_depend_one_way() {
    let mut cycles = Vec::new();
    for member in crates() {
        let mut graph = sibling_graph(&member);
        assert!(!graph.is_empty() || member == "events", "nothing was understood of {member}");
        let is_off_every_cycle = |graph: &BTreeMap<Module, BTreeSet<Module>>, module: &Module| {
            graph[module].iter().all(|other| !graph.contains_key(other))
                || graph.values().all(|others| !others.contains(module))
        };
        while let Some(module) = graph.keys().find(|module| is_off_every_cycle(&graph, module)).cloned() {
            graph.remove(&module);
        }
        cycles.extend(graph.keys().map(|module| format!("{member}/{}", module.join("/"))));
    }
    assert_eq!(cycles, [""; 0]);
}

#[test]
fn one_module_starts_processes_and_one_crate_runs_git() {
    assert_eq!(
        all_files_with(&["process::Command", "Child, Command"]),
        ["git/process/group.rs", "git/process/mod.rs", "git/process/signals.rs"]
    );
    assert_eq!(all_files_with(&["Job::new(\"git\""]), ["git/question.rs", "git/version.rs"]);
}

#[test]
fn no_code_reads_a_message() {
    let readings = ["contains(", "starts_with(", "ends_with("].map(|reading| format!("message.{reading}"));
    assert_eq!(all_files_with(&readings.each_ref().map(String::as_str)), [""; 0]);
}

#[test]
fn the_board_touches_no_disk_clock_git_or_environment() {
    let impure = files_with(
        "coordination",
        &["std::fs", "std::env", "disk::", "_git::", "::now(", "crate::store", "crate::workplace"],
    );
    assert!(impure.iter().all(|path| !path.starts_with("board/") && !path.starts_with("model/")), "{impure:?}");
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
    assert!(impure.iter().all(|path| path.starts_with("store/") || path == "service.rs"), "{impure:?}");
}

#[test]
fn latest_is_written_in_one_place() {
    assert_eq!(all_files_with(&["replace(LATEST", "stage(LATEST"]), ["promoter/promote.rs"]);
}

#[test]
fn the_command_line_touches_only_the_files_that_its_user_names() {
    let files =
        ["commands/man.rs", "commands/merge_driver.rs", "commands/query/packages.rs", "commands/report.rs", "input.rs"];
    let mut found = files_with("cli", &["std::fs", "{fs", "disk::"]);
    found.retain(|path| !["reference.rs", "schemas.rs"].contains(&path.as_str()));
    assert_eq!(found, files);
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
            let is_in_a_macro = name == "schemars" && code.contains("checked_text!");
            assert!(is_in_a_macro || uses.iter().any(|it| code.contains(it)), "{name} in {}", member.display());
        }
        manifests += &manifest;
    }
    let workspace = fs::read_to_string(repository().join("Cargo.toml")).unwrap();
    let table = workspace.split_once("[workspace.dependencies]").unwrap().1.split("\n[").next().unwrap();
    for (name, _) in table.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = ")) {
        assert!([".", " "].iter().any(|after| manifests.contains(&format!("\n{name}{after}"))), "{name}");
    }
}
