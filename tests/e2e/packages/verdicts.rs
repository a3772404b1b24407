use serde_json::{Value, json};

use super::{add_crate, verdict, workspace};
use crate::support::{Outcome, Project};

#[test]
fn in_doubt_everything_is_tested() {
    let project = workspace();
    project.write("crates/app/macros/Cargo.toml", "[package]\nname = \"macros\"");
    add_crate(&project, "app", "[dependencies]\nfares.path = \"../fares\"\nmacros.path = \"macros\"");
    for (files, expected) in [
        ("crates/money/src/lib.rs", "some changed: app bench fares money"),
        ("crates/app/macros/src/lib.rs", "some changed: app macros"),
        ("crates/app/src/main.rs README.md", "some changed: app"),
        ("crates/fares/README.md", "some changed: app bench fares"),
        ("crates/money/tests/sums.rs", "some changed: money"),
        ("crates/fares/tests/a.rs crates/money/src/lib.rs", "some changed: app bench fares money"),
        ("crates/bench", "some changed: bench docs"),
        ("crates", "some changed: app bench docs fares macros money"),
        ("README.md docs/a.md LICENSE-MIT .changeset/config.json .beads/issues.jsonl", "none only_ignored:"),
        ("crates/moneybox/lib.rs", "all unowned_file:"),
        ("progress", "all unowned_file:"),
        ("../elsewhere.rs", "all unowned_file:"),
        ("Cargo.lock crates/docs/a.rs", "all root_file: docs"),
        (".cargo/config.toml build.sh", "all root_file unowned_file:"),
    ] {
        assert_eq!(verdict(&project, files), expected, "{files}");
    }
    let answer = project.json("query affected --files crates/bench/src/lib.rs README.md");
    assert_eq!(answer["commands"], json!({"cargo": ["cargo", "test", "-p", "bench", "-p", "docs"]}));
    assert_eq!(answer["via"], json!({"package://cargo/docs": "package://cargo/bench"}));
    assert_eq!((&answer["ignored"], &answer["unowned"]), (&json!(["README.md"]), &json!(["README.md"])));
    let whole = json!({"cargo": ["cargo", "test", "--workspace"]});
    assert_eq!(project.json("query affected --files Cargo.toml")["commands"], whole);
}

#[test]
fn the_settings_add_to_what_is_ignored_or_turn_the_defaults_off() {
    let project = workspace();
    project.write(".project-state.yaml", "affected_ignore: [site/, '**/*.png']\naffected_ignore_defaults: false");
    assert_eq!(verdict(&project, "site/index.html crates/money/logo.png"), "none only_ignored:");
    assert_eq!(verdict(&project, "README.md"), "all unowned_file:");
    project.write(".project-state.yaml", "affected_ignore: ['!keep.md']");
    project.run("query affected --files a").refuses("SETTING_INVALID").says("`!keep.md`");
}

#[test]
fn a_root_package_answers_neither_for_another_ecosystem_nor_for_a_folder_that_a_member_uses() {
    let project = workspace();
    project.write("package.json", r#"{"name": "tools"}"#);
    project.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"vendor\"]");
    add_crate(&project, "bench", "[dependencies]\nclock = { path = \"../../vendor/clock\" }");
    assert_eq!(verdict(&project, "release.js"), "some changed: tools");
    assert_eq!(verdict(&project, "clippy.toml"), "all unowned_file: tools");
    assert_eq!(verdict(&project, "README.md"), "none only_ignored:");
    assert!(verdict(&project, "vendor/clock/src/lib.rs").ends_with(": bench docs tools"));
}

#[test]
fn a_root_package_does_not_answer_for_the_settings_of_all_members() {
    let project = Project::empty();
    project.write("package.json", r#"{"name": "root", "workspaces": [".", "a"]}"#);
    project.write("a/package.json", r#"{"name": "a"}"#);
    for own in ["index.js", "lib/config.ts", "src/rates.json", "test/fixtures/a.txt", "README.md"] {
        assert_eq!(verdict(&project, own), "some changed: root", "{own}");
    }
    let in_javascript = ["jest.config.js", ".babelrc.js", "karma.conf.js", "scripts/test.js", "config/paths.js"];
    for shared in in_javascript.into_iter().chain(["tsconfig.json", "scripts/test.sh", ".github/workflows/ci.yml"]) {
        assert_eq!(verdict(&project, shared), "all unowned_file: root", "{shared}");
    }
    assert_eq!(verdict(&project, "a/go.sum"), "all root_file: a");
}

#[test]
fn a_member_among_the_tests_of_another_retests_that_one_too() {
    let project = Project::empty();
    project.write("package.json", r#"{"workspaces": ["a", "b", "a/**/test/**", "a/plugins/*"]}"#);
    project.write("a/package.json", r#"{"name": "a"}"#);
    project.write("b/package.json", r#"{"name": "b", "dependencies": {"a": "file:../a"}}"#);
    project.write("a/plugins/x/package.json", r#"{"name": "plugin"}"#);
    project.write("a/test/x/package.json", r#"{"name": "fixture"}"#);
    project.write("a/test/y/package.json", r#"{"name": "suite", "scripts": {"test": "vitest"}}"#);
    assert_eq!(verdict(&project, "a/test/x/index.js"), "some changed: a fixture");
    project.write("a/test/x/apps/z/package.json", r#"{"name": "inner"}"#);
    assert_eq!(verdict(&project, "a/test/x/apps/z/index.js"), "some changed: a inner");
    project.write("a/src/sync/test/z/package.json", r#"{"name": "beside-source"}"#);
    assert_eq!(verdict(&project, "a/src/sync/test/z/index.js"), "some changed: a beside-source");
    assert_eq!(verdict(&project, "a/test/y/index.js"), "some changed: suite");
    assert_eq!(verdict(&project, "a/plugins/x/index.js"), "some changed: plugin");
}

#[test]
fn a_change_spreads_through_an_excluded_crate() {
    let project = workspace();
    project.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"vendor\"]");
    add_crate(&project, "docs", "[dependencies]\nclock.path = \"../../vendor/clock\"");
    let clock = "[package]\nname = \"clock\"\n[dependencies]\nfares.path = \"../../crates/fares\"";
    project.write("vendor/clock/Cargo.toml", clock);
    assert_eq!(verdict(&project, "crates/money/src/lib.rs"), "some changed: app bench docs fares money");
    assert_eq!(verdict(&project, "crates/app/src/lib.rs"), "some changed: app");
}

#[test]
fn a_package_that_is_built_from_a_crate_is_retested_with_it() {
    let project = workspace();
    project.write("package.json", r#"{"workspaces": ["crates/app", "web"]}"#);
    project.write("crates/app/package.json", r#"{"name": "bindings"}"#);
    project.write("web/package.json", r#"{"name": "web", "dependencies": {"bindings": "workspace:*"}}"#);
    assert_eq!(verdict(&project, "crates/fares/src/lib.rs"), "some changed: app bench fares bindings web");
    let via = &project.json("query affected --files crates/fares/src/lib.rs")["via"];
    assert_eq!(via["package://npm/bindings"], "package://cargo/app");
}

#[test]
fn with_a_map_a_component_without_tests_asks_for_all() {
    let project = Project::with_map(
        "components:
- {id: money, source_paths: [src/money/], test_paths: [tests/money/]}
- {id: fares, source_paths: [src/fares/], test_paths: [tests/fares/]}
- {id: app, source_paths: [src/app/], calls: [fares]}",
    );
    for (files, expected) in [
        ("src/money/a.py", "some changed: money"),
        ("src/fares/a.py", "all no_tests: app fares"),
        ("tests/fares/test_a.py", "some changed_tests:"),
        ("README.md progress/contract-map.yaml", "none only_ignored:"),
        ("uv.lock", "all root_file:"),
    ] {
        assert_eq!(verdict(&project, files), expected, "{files}");
    }
}

#[test]
fn github_gets_the_verdict_and_a_matrix_and_no_line_from_a_files_name() {
    let project = workspace();
    project
        .write("crates/x\nverdict=none/Cargo.toml", "[package]\nname = \"odd\"\n[dependencies]\napp.path = \"../app\"");
    project.write("outputs", "earlier=1\n");
    let mut command = project.command("query affected --format github --files crates/app/a.rs");
    let printed = Outcome::of(command.env("GITHUB_OUTPUT", project.path("outputs"))).exits(0).stdout;
    assert_eq!(project.read("outputs"), format!("earlier=1\n{printed}"));
    let [verdict, matrix, _tests] = Vec::from_iter(printed.lines())[..] else { panic!("{printed}") };
    assert_eq!(verdict, "verdict=some");
    let matrix: Value = serde_json::from_str(matrix.strip_prefix("matrix=").unwrap()).unwrap();
    let app = json!({"name": "app", "path": "crates/app", "ecosystem": "cargo", "command": "cargo test -p app"});
    assert_eq!((&matrix["include"][0], &matrix["include"][1]["name"]), (&app, &json!("odd")));
    project.run("query packages --format github").exits(2).says("only for 'query affected'");
}

#[test]
fn a_random_workspace_is_retested_as_repeated_passes_over_its_edges_say() {
    for seed in 0..10 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let project = Project::empty();
        project.write("Cargo.toml", "workspace.members = [\"crates/*\"]");
        let edges = Vec::from_iter((0..14).map(|_| (rng.usize(..10), rng.usize(..10), rng.bool())));
        for user in 0..10 {
            let table = |is_dev| {
                let own = edges.iter().enumerate().filter(|(_, edge)| (edge.0, edge.2) == (user, is_dev));
                String::from_iter(own.map(|(at, edge)| format!("d{at} = {{ path = \"../p{}\" }}\n", edge.1)))
            };
            add_crate(
                &project,
                &format!("p{user}"),
                &format!("[dependencies]\n{}[dev-dependencies]\n{}", table(false), table(true)),
            );
        }
        let changed = rng.usize(..10);
        let mut built = [false; 10];
        built[changed] = true;
        for (user, used, is_dev) in edges.repeat(10) {
            built[user] |= built[used] && !is_dev;
        }
        let retested = (0..10).filter(|it| built[*it] || edges.iter().any(|edge| edge.0 == *it && built[edge.1]));
        let expected = Vec::from_iter(retested.map(|it| format!("p{it}"))).join(" ");
        assert_eq!(
            verdict(&project, &format!("crates/p{changed}/a.rs")),
            format!("some changed: {expected}"),
            "{seed}"
        );
    }
}
