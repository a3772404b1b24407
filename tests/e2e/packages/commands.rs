use project_state_base::text::command_line;
use serde_json::{Value, json};

use crate::support::Project;

fn command(project: &Project, files: &str) -> String {
    let answer = project.json(&format!("query affected --files {files}"));
    let commands = answer["commands"].as_object().unwrap();
    command_line(&serde_json::from_value::<Vec<String>>(commands.values().next().unwrap().clone()).unwrap())
}

/// The member `own` has a test script, and `bare` and `plain` have none.
fn javascript(root: &Value) -> Project {
    let project = Project::empty();
    project.write("package.json", root.to_string());
    project.write("pnpm-workspace.yaml", "packages: ['*']");
    project.write("own/package.json", r#"{"name": "own", "scripts": {"test": "mocha"}}"#);
    project.write("bare/package.json", r#"{"name": "bare"}"#);
    project.write("plain/package.json", r#"{"name": "plain"}"#);
    project
}

#[test]
fn the_roots_script_tests_the_members_that_have_none_unless_it_only_runs_theirs() {
    let only_theirs = "pnpm --filter bare run --if-present test";
    for (script, expected) in [
        ("vitest run", "pnpm run test --passWithNoTests bare/"),
        ("make check", "pnpm run test"),
        ("yarn mocha -r esm", "pnpm run test"),
        ("tap && npm test --workspaces", "pnpm run test"),
        ("pnpm test", "pnpm run test"),
        ("pnpm -r run test:unit", "pnpm run test"),
        ("pnpm -r exec bun test", "pnpm run test"),
        ("pnpm -r --filter=own test", "pnpm run test"),
        ("nx run-many -t test", "pnpm run test"),
        ("npm run test --workspaces", only_theirs),
        ("pnpm run unit && yarn workspaces foreach run test", only_theirs),
    ] {
        let project = javascript(&json!({"scripts": {"test": script, "unit": "pnpm -r test"}}));
        assert_eq!(command(&project, "bare/a.ts"), expected, "{script}");
        assert_eq!(command(&project, "own/a.ts"), "pnpm --filter own run --if-present test", "{script}");
    }
}

#[test]
fn what_the_root_builds_for_its_tests_is_built_for_a_members() {
    let after_root = "sh -c 'pnpm run test && pnpm --filter own run --if-present test'";
    for (scripts, expected) in [
        (json!({"test": "turbo run test"}), "pnpm exec turbo run test --filter own"),
        (json!({"pretest": "make", "test": "pnpm -r test"}), after_root),
        (json!({"build": "make", "test": "pnpm build && vitest"}), after_root),
        (json!({"test": "tsc --noEmit && vitest"}), "pnpm --filter own run --if-present test"),
    ] {
        assert_eq!(command(&javascript(&json!({"scripts": scripts})), "own/a.ts"), expected, "{scripts}");
    }
}

#[test]
fn a_script_that_only_prints_is_none() {
    let project = javascript(&json!({"scripts": {"test": "jest"}}));
    project.write("own/package.json", r#"{"name": "own", "scripts": {"test": "echo tested from the root && exit 0"}}"#);
    assert_eq!(command(&project, "own/a.ts"), "pnpm run test --passWithNoTests own/");
}

#[test]
fn the_roots_script_never_takes_the_place_of_a_members_own() {
    let project = javascript(&json!({"scripts": {"test": "vitest"}}));
    assert_eq!(
        command(&project, "own/a.ts bare/a.ts"),
        "sh -c 'pnpm --filter bare --filter own run --if-present test && pnpm run test --passWithNoTests bare/'"
    );
    assert_eq!(
        command(&project, "package.json"),
        "sh -c 'pnpm --filter bare --filter own --filter plain run --if-present test && pnpm run test'"
    );
    assert_eq!(command(&javascript(&json!({"scripts": {"test": "turbo test"}})), "package.json"), "pnpm run test");
    let narrowed = command(&javascript(&json!({"scripts": {"test": "turbo test --filter bare"}})), "package.json");
    assert!(narrowed.contains("--filter own"), "{narrowed}");
}

#[test]
fn a_root_with_tests_of_its_own_is_retested_with_the_members_that_it_uses() {
    let root = |script| json!({"name": "root", "scripts": {"test": script}, "dependencies": {"own": "workspace:*"}});
    let own = "pnpm --filter own run --if-present test";
    assert_eq!(command(&javascript(&root("tap")), "own/a.ts"), format!("sh -c '{own} && pnpm run test'"));
    assert_eq!(command(&javascript(&root("tap")), "own/a.test.ts"), own);
    // This root has no code, so what it installs is for the members.
    let each = "pnpm --filter bare --filter own --filter plain run --if-present test";
    assert_eq!(command(&javascript(&root("lerna run test")), "own/a.ts"), each);
}

#[test]
fn a_matrix_runs_the_roots_script_once() {
    let project = javascript(&json!({"scripts": {"test": "make check"}}));
    let outputs = project.text("query affected --format github --files bare/a.ts plain/a.ts own/a.ts");
    assert_eq!((outputs.matches("\"command\"").count(), outputs.matches("pnpm run test").count()), (2, 1), "{outputs}");
}

#[test]
fn a_matrix_for_everything_runs_the_roots_whole_script_unless_it_only_runs_the_members() {
    let commands = |project: &Project| {
        let outputs = project.text("query affected --format github --files package.json");
        let matrix = outputs.lines().find_map(|line| line.strip_prefix("matrix=")).unwrap();
        let matrix: Value = serde_json::from_str(matrix).unwrap();
        Vec::from_iter(matrix["include"].as_array().unwrap().iter().map(|job| job["command"].clone()))
    };
    let own_and_root = ["pnpm --filter own run --if-present test", "pnpm run test"];
    for script in ["vitest", "make check"] {
        let project = javascript(&json!({"scripts": {"test": script}}));
        assert_eq!(commands(&project), own_and_root, "{script}");
        project.write("pnpm-workspace.yaml", "packages: [own]");
        assert_eq!(commands(&project), own_and_root, "{script}");
    }
    let each = ["bare", "own", "plain"].map(|name| format!("pnpm exec turbo run test --filter {name}"));
    assert_eq!(commands(&javascript(&json!({"scripts": {"test": "turbo test"}}))), each);
}

#[test]
fn the_tests_in_a_python_root_that_is_no_package_run_with_any_member() {
    let project = Project::empty();
    project.write("pyproject.toml", "[tool.uv.workspace]\nmembers = ['libs/*']");
    project.write("libs/a/pyproject.toml", "[project]\nname = 'a'");
    assert_eq!(command(&project, "libs/a/a.py"), "uv run --all-packages pytest ./libs/a");
    project.write("tests/test_a.py", "");
    assert_eq!(command(&project, "libs/a/a.py"), "uv run --all-packages pytest ./libs/a tests");
    project.run("verify").exits(0);
    project
        .write("pyproject.toml", "project.name = 'root'\n[tool.uv]\npackage = false\nworkspace.members = ['libs/*']");
    assert_eq!(command(&project, "libs/a/a.py"), "uv run --all-packages pytest ./libs/a tests");
}

#[test]
fn pytests_own_choice_of_folders_counts_only_for_a_lone_package() {
    let project = Project::empty();
    project.write("pyproject.toml", "project.name = 'root'");
    assert_eq!([command(&project, "a.py"), command(&project, "pyproject.toml")], ["python -m pytest"; 2]);
    project.write("pyproject.toml", "project.name = 'root'\ntool.uv.workspace.members = ['a']");
    project.write("a/pyproject.toml", "project.name = 'a'");
    assert_eq!(command(&project, "pyproject.toml"), "uv run --all-packages pytest .");
}

#[test]
fn a_python_member_with_its_own_settings_has_its_own_run_and_a_matrix_has_the_tests_between_members() {
    let project = Project::empty();
    project.write("pyproject.toml", "tool.uv.workspace.members = ['a', 'b']");
    project.write("a/pyproject.toml", "project.name = 'a'");
    project.write("b/pyproject.toml", "project.name = 'b'\ntool.pytest.ini_options.python_files = 'check_*.py'");
    let run = |arguments: &str| format!("(uv run --all-packages pytest {arguments} || test $? = 5)");
    assert_eq!(command(&project, "b/b.py"), "uv run --all-packages pytest ./b");
    assert_eq!(command(&project, "a/a.py b/b.py"), format!("sh -c '{} && {}'", run("./a"), run("./b")));
    assert_eq!(command(&project, "uv.lock"), format!("sh -c '{} && {}'", run(". --ignore=./b"), run("./b")));
    let outputs = project.text("query affected --format github --files uv.lock");
    assert!(outputs.contains(&run(". --ignore=./a --ignore=./b")), "{outputs}");
}
