//! Packages from their manifests, and the verdict of `affected`. The graphs are compared with the real
//! tools' in `tests/interop/test_package_tools.py`.

mod commands;
mod doubts;
mod manifests;
mod sources;
mod verdicts;
mod with_plans;

use serde_json::Value;

use crate::support::Project;

/// `app` needs `fares`, which needs `money`. `docs` needs `bench`, whose tests need `fares`.
fn workspace() -> Project {
    let project = Project::empty();
    project.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n");
    add_crate(&project, "money", "");
    add_crate(&project, "fares", "[dependencies]\nmoney = { path = \"../money\" }");
    add_crate(&project, "app", "[dependencies]\nfares = { path = \"../fares\" }");
    add_crate(&project, "bench", "[dev-dependencies]\nfares = { path = \"../fares\" }");
    add_crate(&project, "docs", "[dependencies]\nbench = { path = \"../bench\" }");
    project
}

fn add_crate(project: &Project, name: &str, rest: &str) {
    project.write(
        format!("crates/{name}/Cargo.toml"),
        format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\n{rest}\n"),
    );
}

fn with_files(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    files.iter().for_each(|(path, text)| project.write(path, text));
    project
}

/// The members `a`, `b` and `c` declare no dependency, and have `files` beside them.
fn javascript(files: &[(&str, &str)]) -> Project {
    let project = with_files(&[("package.json", r#"{"workspaces": ["p/*"]}"#)]);
    for name in ["a", "b", "c"] {
        let manifest = format!(r#"{{"name": "{name}", "version": "1.0.0", "scripts": {{"test": "mocha"}}}}"#);
        project.write(format!("p/{name}/package.json"), manifest);
        project.write(format!("p/{name}/index.js"), "");
    }
    files.iter().for_each(|(path, text)| project.write(path, text));
    project
}

/// The last part of each URI.
fn names(uris: &Value) -> String {
    let names = uris.as_array().unwrap().iter().map(|uri| uri.as_str().unwrap().rsplit('/').next().unwrap());
    Vec::from_iter(names).join(" ")
}

/// Each package as `name(dependencies; dev-dependencies)`.
fn graph(project: &Project) -> String {
    let row = |it: &Value| {
        format!("{}({};{})", it["name"].as_str().unwrap(), names(&it["dependencies"]), names(&it["dev_dependencies"]))
    };
    Vec::from_iter(project.json("query packages")["packages"].as_array().unwrap().iter().map(row)).join(" ")
}

/// The verdict, the kinds of its reasons, and what is retested.
fn verdict(project: &Project, files: &str) -> String {
    summary(&project.json(&format!("query affected --files {files}")))
}

fn summary(answer: &Value) -> String {
    let kinds = Vec::from_iter(answer["reasons"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()));
    format!("{} {}: {}", answer["verdict"].as_str().unwrap(), kinds.join(" "), names(&answer["retest_set"]))
        .trim()
        .into()
}
