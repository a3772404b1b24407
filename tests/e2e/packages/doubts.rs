//! What keeps `affected` from proving that fewer than all tests will do, and the changes that it must not miss.

use serde_json::{Value, json};

use super::{javascript, summary, verdict, with_files, workspace};
use crate::support::Project;

fn asked_of_git(project: &Project, flags: &str) -> String {
    summary(&project.json(format!("query affected {flags}").trim()))
}

#[test]
fn a_package_that_no_workspace_lists_is_a_doubt_once_the_change_reaches_it() {
    let suite = r#"{"scripts": {"test": "mocha"}, "dependencies": {"first": "file:../p/a"}}"#;
    let project = javascript(&[("checks/package.json", suite), ("p/b/fixtures/x/package.json", "{")]);
    assert_eq!(verdict(&project, "p/b/index.js"), "some changed: b");
    assert_eq!(verdict(&project, "p/a/index.js"), "all unlisted_package: a");
    for format in ["text", "github"] {
        let printed = project.text(&format!("query affected --format {format} --files package.json"));
        assert!(printed.contains("(cd ./checks && npm run test"), "{printed}");
    }
    project.write("p/c/native/Cargo.toml", "package.name = 'native'");
    assert_eq!(verdict(&project, "p/c/native/src/lib.rs"), "all unlisted_package: c");
    project.write(".project-state.yaml", "affected_ignore: [checks/]");
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed: a");
}

#[test]
fn tests_and_their_settings_outside_every_package_are_a_doubt_once_the_change_reaches_them() {
    let setup = ("scripts/before.js", "require('a')");
    for (file, text, expected) in [
        ("e2e/sail.js", "require('a')", "all unowned_user: a"),
        ("vitest.config.js", "export default {setupFiles: ['scripts/before.js']}", "all unowned_user: a"),
        ("vitest.config.js", "export default {exclude: ['p/a/index.js', 'p/*/dist']}", "some changed: a"),
        ("scripts/release.js", "require('a'); readdir('p')", "some changed: a"),
    ] {
        assert_eq!(verdict(&javascript(&[setup, (file, text)]), "p/a/index.js"), expected, "{text}");
    }
    let project = javascript(&[("vitest.config.js", "export default {setupFiles: 'p/b/before.js'}")]);
    project.write("p/b/index.js", "require('a')");
    project.write("p/b/before.js", "require('assert')");
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed undeclared_use: a b");
    assert_eq!(verdict(&project, "p/b/before.js"), "all unowned_user: b");
    project.write("p/b/before.js", "require('./index')");
    assert_eq!(verdict(&project, "p/a/index.js"), "all unowned_user: a b");
}

#[test]
fn prose_is_no_longer_ignored_among_tests_or_where_it_is_named() {
    let project = workspace();
    assert_eq!(verdict(&project, "tests/data/expected.md"), "all unowned_file:");
    project.write("Cargo.toml", "[workspace]\nmembers = ['crates/*']\npackage.readme = 'README.md'");
    assert_eq!(verdict(&project, "README.md"), "all unowned_user:");

    let project = Project::with_map("components: [{id: a, source_paths: [src/], test_paths: [tests/]}]");
    project.write("tests/test_manual.py", "open('docs/manual.md')");
    assert_eq!(verdict(&project, "docs/manual.md"), "all unowned_user:");
    assert_eq!(verdict(&project, "docs/other.md"), "none only_ignored:");
}

#[test]
fn a_member_that_may_have_lost_its_users_is_a_doubt() {
    let project = javascript(&[("p/b/package.json", r#"{"name": "b", "dependencies": {"a": "^1"}}"#)]).in_git();
    project.edit("p/a/package.json", "1.0.0", "2.0.0");
    assert_eq!(asked_of_git(&project, ""), "some changed undeclared_use: a b");
    assert_eq!(verdict(&project, "p/a/package.json"), "all renamed_member: a b");
    project.edit("p/a/package.json", "\"a\"", "\"z\"");
    project.commit_all("rename");
    assert_eq!(asked_of_git(&project, "--base HEAD~1"), "all renamed_member: z");

    project.write("package.json", r#"{"workspaces": ["p/*", "p/b/inner"]}"#);
    project.write("p/b/inner/package.json", r#"{"name": "inner"}"#);
    project.commit_all("nest");
    project.remove("p/b/inner/package.json");
    assert_eq!(asked_of_git(&project, ""), "all renamed_member: b");
}

#[test]
fn sources_that_cannot_be_seen_are_a_doubt() {
    let project = javascript(&[]).in_git();
    std::fs::File::create(project.path("p/b/index.js")).unwrap().set_len(33 << 20).unwrap();
    assert_eq!(verdict(&project, "p/a/index.js"), "all unread_source: a");
    project.git("checkout -q .");
    project.git("sparse-checkout set p/a p/c");
    assert_eq!(verdict(&project, "p/a/index.js"), "all not_checked_out: a");
    assert_eq!(verdict(&project, "README.md"), "all not_checked_out:");
    project.write(".project-state.yaml", "affected_ignore: [p/b/]");
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed: a");
}

#[test]
fn a_submodule_is_searched_and_no_setting_hides_a_change_to_it() {
    let project = javascript(&[("../library/index.js", "require('a')")]).in_git();
    project.at("../library").in_git();
    project.git("-c protocol.file.allow=always submodule add ../library p/b/library");
    project.git("config -f .gitmodules submodule.p/b/library.ignore all");
    project.commit_all("library");
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed undeclared_use: a b");
    project.write("p/b/library/index.js", "");
    assert_eq!(asked_of_git(&project, ""), "some changed: b");
    project.at("p/b/library").commit_all("edit");
    project.git("add -f p/b/library");
    project.git("commit -qm bump");
    assert_eq!(asked_of_git(&project, "--base HEAD~1"), "some changed: b");
    project.git("submodule deinit -f p/b/library");
    assert_eq!(verdict(&project, "p/a/index.js"), "all not_checked_out: a");
}

#[test]
fn the_commits_under_a_claim_count_until_it_ends() {
    let project = javascript(&[("specs/001-fares/tasks.md", "- [ ] T001 [P] Sail\n- [ ] T002 [P] Moor\n")]).in_git();
    project.git("worktree add -q ../second");
    let second = project.at("../second");
    project.run("claim next --agent a1").exits(0);
    second.run("claim next --agent a2").exits(0);
    for (checkout, member) in [(&project, "a"), (&second, "b")] {
        checkout.write(format!("p/{member}/index.js"), "// New.");
        checkout.commit_all("work");
        assert_eq!(asked_of_git(checkout, ""), format!("some changed: {member}"));
    }
    project.run("claim done --agent a1").exits(0);
    assert_eq!(asked_of_git(&project, ""), "none no_change:");
}

#[test]
fn a_list_in_one_argument_is_taken_apart() {
    let project = javascript(&[("my notes.md", "")]);
    let asked = |files: &str| summary(&project.run_with_text("query affected --files", files).exits(0).json());
    assert_eq!(asked("README.md\r\np/a/index.js\nNEWS.md\n"), "some changed: a");
    assert_eq!(asked("README.md p/a/index.js,NEWS.md"), "some changed: a");
    assert_eq!(asked("my notes.md"), "none only_ignored:");
}

#[test]
fn gits_own_refusal_is_passed_on() {
    let project = workspace().in_git();
    for flags in ["--base HEAD", "--files crates/app/a.rs"] {
        let mut command = project.command(&format!("query affected {flags}"));
        let output = command.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1").output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("safe.directory") && !printed.contains("\"some\""), "{printed}");
    }
}

#[test]
fn a_matrix_has_every_test_path_in_at_most_256_jobs() {
    let component = |number| format!("- {{id: c{number}, source_paths: [src/], test_paths: [t/{number}.py]}}\n");
    let project = Project::with_map(&format!("components:\n{}", (0..600).map(component).collect::<String>()));
    let outputs = project.text("query affected --format github --files src/a.py");
    let matrix: Value =
        serde_json::from_str(outputs.lines().find_map(|line| line.strip_prefix("matrix=")).unwrap()).unwrap();
    let jobs = matrix["include"].as_array().unwrap();
    let paths = jobs.iter().flat_map(|job| job["paths"].as_array().unwrap());
    assert_eq!((jobs.len(), paths.count(), &jobs[0]["path"]), (200, 600, &json!("t/0.py t/1.py t/10.py")));
}

#[test]
fn a_plugin_that_a_root_package_loads_for_all_tests_is_a_doubt() {
    let root = "project.name = 'root'\ntool.uv.workspace.members = ['a']\ntool.pytest.addopts = ['-p', 'clock']";
    let project = with_files(&[("pyproject.toml", root), ("a/pyproject.toml", "project.name = 'a'")]);
    assert_eq!(verdict(&project, "a/clock.py"), "all unowned_user: a root");
}

#[test]
fn a_root_manifest_that_cannot_be_read_leaves_a_command_that_fails_on_it() {
    let answer = with_files(&[("Cargo.toml", "[package")]).json("query affected --files Cargo.toml");
    assert_eq!(answer["commands"], json!({"cargo": ["cargo", "test", "--workspace"]}));
}
