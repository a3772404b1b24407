use std::os::unix::fs::symlink;

use serde_json::json;

use super::{add_crate, graph, names, verdict, workspace};
use crate::support::Project;

const GRAPH: &str = "app(fares;) bench(;fares) docs(bench;) fares(money;) money(;)";

#[test]
fn a_package_is_known_to_every_query_about_code() {
    let project = workspace();
    assert_eq!(graph(&project), GRAPH);
    let impact = project.json("query impact --uri money");
    assert_eq!(names(&impact["retest_set"]), "app bench fares");
    assert_eq!(impact["via"]["package://cargo/bench"], "package://cargo/fares");
    let path = &project.json("query why --uri bench --to package://cargo/money")["path"];
    assert_eq!((&path[0]["kind"], &path[0]["jsonpointer"]), (&json!("tests_with"), &json!("/dev-dependencies/fares")));
    assert_eq!(project.json("query why --uri docs --to money")["depends"], false);
    assert_eq!(project.json("query search --text fares")["matches"][0]["uri"], "package://cargo/fares");
    assert_eq!(project.json("query resolve --uri fares")["path"], "crates/fares/Cargo.toml");
    assert!(project.json("query focus_pack --uri fares")["pack"]["package://cargo/bench"].is_object());
    assert!(project.text("graph").contains("tests with"));
}

#[test]
fn a_change_to_any_manifest_is_seen_by_the_next_answer() {
    let project = workspace();
    assert_eq!(graph(&project), GRAPH);
    add_crate(&project, "docs", "[dependencies]\nlater = { path = \"../../tools/later\" }");
    assert_eq!(verdict(&project, "crates/app/a.rs"), "all broken_manifest: app");
    project.write("tools/later/Cargo.toml", "[package]\nname = \"later\"");
    assert_eq!(graph(&project), "app(fares;) bench(;fares) docs(later;) fares(money;) later(;) money(;)");
    project.remove("crates/app/Cargo.toml");
    assert!(graph(&project).starts_with("bench"));
}

#[test]
fn a_dependency_from_a_registry_is_no_member_whatever_it_is_called() {
    let project = workspace();
    project
        .write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n[patch.crates-io]\nbench.path = \"crates/bench\"");
    add_crate(&project, "app", "[dependencies]\nfares = \"1\"\nbench = \"2\"");
    assert!(graph(&project).starts_with("app(;)"));

    let project = Project::empty();
    project.write("package.json", r#"{"workspaces": {"packages": ["*"]}}"#);
    for name in ["a", "b", "c"] {
        project.write(format!("{name}/package.json"), json!({"name": name, "version": "1.0.0"}).to_string());
    }
    project
        .write("z/package.json", r#"{"name": "z", "dependencies": {"a": "^2", "b": "npm:other@1", "x": "npm:c@^1"}}"#);
    assert_eq!(graph(&project), "a(;) b(;) c(;) z(c;)");
    // pnpm links no plain version unless it is told to.
    project.write("pnpm-lock.yaml", "");
    assert_eq!(graph(&project), "a(;) b(;) c(;) z(;)");
    project.write(".npmrc", "link-workspace-packages = true\r\n");
    assert_eq!(graph(&project), "a(;) b(;) c(;) z(c;)");
}

#[test]
fn npm_links_a_plain_version_to_the_root_only_if_it_is_listed() {
    for (members, expected) in [(json!(["a", "."]), "a(root;) root(;)"), (json!(["a"]), "a(;)")] {
        let project = Project::empty();
        project.write("package.json", json!({"name": "root", "version": "1.0.0", "workspaces": members}).to_string());
        project.write("a/package.json", r#"{"name": "a", "dependencies": {"root": "^1"}}"#);
        assert_eq!(graph(&project), expected);
    }
}

#[test]
fn a_member_is_found_in_a_nested_workspace_a_catalog_of_bun_or_around_a_link() {
    let project = Project::empty();
    let root = json!({"workspaces": {"packages": ["*"], "catalog": {"a": "^1"}}, "catalogs": {"next": {"b": "^1"}}});
    project.write("package.json", root.to_string());
    project.write("a/package.json", r#"{"name": "a", "version": "1.0.0", "workspaces": ["in/*", "!in/old"]}"#);
    project.write("b/package.json", r#"{"name": "b", "version": "1.0.0", "dependencies": {"x": "link:../a/dist"}}"#);
    project.write("c/package.json", r#"{"name": "c", "dependencies": {"a": "catalog:", "b": "catalog:next"}}"#);
    project.write("a/in/new/package.json", r#"{"name": "nested", "dependencies": {"b": "workspace:*"}}"#);
    project.write("a/in/old/package.json", r#"{"name": "old"}"#);
    assert_eq!(graph(&project), "a(;) b(a;) c(a b;)");
    project.write(".yarnrc.yml", "");
    assert_eq!(graph(&project), "a(;) b(a;) c(a b;) nested(b;)");
}

#[test]
fn dynamic_python_dependencies_are_read_from_a_hook_or_else_assumed() {
    let project = Project::empty();
    project.write(
        "pyproject.toml",
        "[tool.uv]\nworkspace.members = ['*']\nsources = {a.workspace = true, b.workspace = true}",
    );
    let dynamic = "dynamic = ['dependencies']";
    let hooked = format!("{dynamic}\n[tool.hatch.metadata.hooks.versions]\ndependencies = ['a=={{{{ version }}}}']");
    for (name, rest) in [("a", ""), ("b", ""), ("hidden", dynamic), ("hooked", &hooked)] {
        project.write(format!("{name}/pyproject.toml"), format!("[project]\nname = '{name}'\n{rest}"));
    }
    assert_eq!(graph(&project), "a(;) b(;) hidden(a b;) hooked(a;)");
}

#[test]
fn a_lone_package_counts_however_its_manifest_was_saved() {
    for (path, text, uri, command) in [
        ("Cargo.toml", "[package]\nname = \"ferry\"\n", "cargo/ferry", "cargo test -p ferry"),
        ("package.json", "{\n\"name\": \"@sea/ferry\"\n}\n", "npm/@sea/ferry", "npm run test"),
        ("pyproject.toml", "[project]\nname = \"Ferry_App\"\n", "python/ferry-app", "python -m pytest"),
        ("go.mod", "// Ours.\nmodule \"sea.test/ferry\"\n", "go/sea.test/ferry", "go test ./..."),
    ] {
        let project = Project::empty();
        project.write(path, format!("\u{feff}{}", text.replace('\n', "\r\n")));
        let answer = project.json("query affected --files src/code");
        assert_eq!((&answer["verdict"], &answer["retest_set"]), (&json!("some"), &json!([format!("package://{uri}")])));
        assert_eq!(answer["commands"][uri.split('/').next().unwrap()], json!(Vec::from_iter(command.split(' '))));
    }
}

#[test]
fn a_broken_manifest_is_a_warning_with_its_place_and_hides_no_other() {
    for (path, text, said) in [
        ("crates/app/Cargo.toml", "[package]\nname = ", "crates/app/Cargo.toml:2: invalid TOML"),
        ("crates/app/Cargo.toml", "[package]\nname = \"money\"", "has the name `money` too"),
        ("crates/app/Cargo.toml", "[package]\nname = \"--all\"", "cannot be the name"),
        ("crates/app/Cargo.toml", "[package]\nname = \"a\"\n[dependencies]\nb.workspace = true", "it inherits `b`"),
        ("package.json", "{\"name\": \"a\",\n<<<<<<< HEAD\n", "package.json:2: it holds merge-conflict markers"),
        ("package.json", r#"{"dependencies": {"a": "workspace:*"}}"#, "asks the workspace for `a`"),
        ("pnpm-workspace.yaml", "packages: ['a/!(b)*']", "is not a glob that can be read"),
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = [\"../a\"]", "is outside the project"),
        ("go.work", "use (\n./a\n", "go.work:1: this `(` is not closed"),
        ("go.work", "use ./a\n", "there is no a/go.mod"),
    ] {
        let project = workspace();
        project.write(path, text);
        let findings = project.text("query findings --format text");
        assert!(findings.contains("warning") && !findings.contains("blocking"), "{findings}");
        project.run("reconcile --force").exits(0).says(said);
        assert!(verdict(&project, "crates/fares/a.rs").starts_with("all broken_manifest"), "{text}");
        assert!(graph(&project).contains("fares("), "{text}");
        assert_eq!(verdict(&project, ""), "none no_change:");
    }
}

#[test]
fn the_users_of_a_member_that_cannot_be_read_are_not_called_broken() {
    for (manifest, root, user) in [
        ("package.json", r#"{"workspaces": ["*"]}"#, r#"{"name": "a", "dependencies": {"b": "workspace:*"}}"#),
        (
            "pyproject.toml",
            "[tool.uv]\nworkspace.members = ['*']\nsources.b.workspace = true",
            "[project]\nname = 'a'\ndependencies = ['b']",
        ),
    ] {
        let project = Project::empty();
        project.write(manifest, root);
        project.write(format!("a/{manifest}"), user);
        let broken = || project.json("query affected --files a/code")["reasons"][0]["subjects"].clone();
        assert_eq!(broken(), json!([format!("a/{manifest}")]));
        project.write(format!("b/{manifest}"), "{");
        assert_eq!(broken(), json!([format!("b/{manifest}")]));
    }
}

#[test]
fn what_is_excluded_or_installed_is_not_read() {
    let project = Project::empty();
    project.write("package.json", r#"{"workspaces": ["**", "!fixtures/**"]}"#);
    project.write("a/package.json", r#"{"name": "a"}"#);
    project.write("a/target/package.json", r#"{"name": "called-target"}"#);
    for folder in ["fixtures/broken", "node_modules/b", "a/node_modules/@s/c", "a/target/debug"] {
        project.write(format!("{folder}/package.json"), "{");
    }
    symlink("..", project.path("a/loop")).unwrap();
    assert_eq!(graph(&project), ".(;) a(;) called-target(;)");
    assert_eq!(project.json("query findings")["findings"], json!([]));
}
