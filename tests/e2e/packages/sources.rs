//! Uses that no manifest declares as a dependency, and that the answer follows.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::{add_crate, graph, javascript, verdict, with_files, workspace};

#[test]
fn javascript_uses_a_member_by_name_by_path_or_through_an_alias() {
    let aliases = r#"{"compilerOptions": { // Ours.
        "baseUrl": "p", "paths": {"@sea/*": ["*/index.js"]}}, "references": [{"path": "./p/a"}]}"#;
    let bundler = "export default {resolve: {alias: {first: path.resolve(__dirname, 'p', 'a')}}}";
    for (file, text, is_use) in [
        ("index.js", "// It's here.\nimport {\n x\n} from 'a/deep'", true),
        ("index.js", "const quote = /'/; const a = require(\n  \"a\")", true),
        ("index.ts", "export * from '../a/index'", true),
        ("index.js", "import('../a/dist/built.js')", true),
        ("index.js", "read(path.join(__dirname, '..', 'a', 'index.js'))", true),
        ("index.js", "run(`node ${root}/p/a/index.js --fast`)", true),
        ("index.js", "import x from '@sea/a'", true),
        ("index.js", "import x from 'first'", true),
        ("index.js", "import x from 'p/a/index'", true),
        ("page.vue", "<script>import a from 'a'</script>", true),
        ("look.scss", "@use 'a/colours';", true),
        ("jest.config.js", "module.exports = {preset: 'a'}", true),
        (".mocharc.yml", "require:\n  - ../a/index.js", true),
        ("codegen.yml", "schema: ../a/index.js", true),
        ("test/all.js", "const members = path.join(__dirname, '..', '..'); fs.readdirSync(members)", true),
        ("test/all.js", "const root = path.join(__dirname, '../../..'); fs.readdirSync(root)", true),
        ("index.js", "import path from 'path'; const letter = 'a', up = '..'", false),
        ("index.js", "// import a from 'a'", false),
    ] {
        let project =
            javascript(&[(&format!("p/b/{file}"), text), ("tsconfig.json", aliases), ("vite.config.js", bundler)]);
        let expected = if is_use { "some changed undeclared_use: a b" } else { "some changed: a" };
        assert_eq!(verdict(&project, "p/a/index.js"), expected, "{text}");
    }
}

#[test]
fn a_use_spreads_from_code_and_ends_in_tests() {
    let project = javascript(&[
        ("p/b/b.test.js", "require('a'); require('../c/test/helper')"),
        ("p/c/index.js", "require('b')"),
        ("p/c/test/helper.js", ""),
    ]);
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed undeclared_use: a b");
    assert_eq!(verdict(&project, "p/c/test/helper.js"), "some changed undeclared_use: b c");
    project.write("p/b/index.js", "require('../../shared/util')");
    project.write("shared/util.js", "require('a')");
    let answer = project.json("query affected --files p/a/index.js");
    assert_eq!(answer["via"], json!({"package://npm/b": "package://npm/a", "package://npm/c": "package://npm/b"}));
    assert_eq!(answer["reasons"][1]["subjects"], json!(["p/b/index.js", "p/c/index.js"]));
}

#[test]
fn running_a_members_program_is_a_use() {
    let project = javascript(&[
        ("p/a/package.json", r#"{"name": "a", "bin": {"fare": "index.js"}}"#),
        ("p/b/b.test.js", "require('child_process').execSync('npx fare --list')"),
        ("p/c/c.test.js", "label('fare')"),
    ]);
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed undeclared_use: a b");
}

#[test]
fn a_crates_manifest_can_turn_on_features_for_every_member() {
    assert!(verdict(&workspace(), "crates/app/Cargo.toml").starts_with("all "));
}

#[test]
fn a_link_uses_what_it_leads_to() {
    let project = javascript(&[("p/a/rates.json", "")]);
    symlink("../a/rates.json", project.path("p/b/rates.json")).unwrap();
    assert_eq!(verdict(&project, "p/a/index.js"), "some changed: a");
    assert_eq!(verdict(&project.in_git(), "p/a/rates.json"), "some changed undeclared_use: a b");
}

#[test]
fn javascripts_manifests_have_more_edges_than_their_dependencies() {
    let c = ("p/c/package.json", r#"{"name": "c", "dependencies": {"b": "*"}}"#);
    for (file, text, expected) in [
        ("p/b/package.json", r#"{"name": "b", "devDependencies": {"a": "*"}}"#, "some changed: a b"),
        ("p/b/package.json", r#"{"name": "b", "private": true, "devDependencies": {"a": "*"}}"#, "some changed: a b c"),
        ("p/b/package.json", r#"{"name": "b", "nx": {"implicitDependencies": ["*"]}}"#, "some changed: a b c"),
        ("p/b/project.json", r#"{"implicitDependencies": ["a"]}"#, "some changed: a b c"),
        ("package.json", r#"{"workspaces": ["p/*"], "devDependencies": {"a": "*"}}"#, "some changed: a b c"),
        ("p/b/package.json", r#"{"name": "b", "main": "../a/index.js"}"#, "some changed undeclared_use: a b c"),
        (
            "p/b/package.json",
            r#"{"name": "b", "scripts": {"test": "node ../a/index.js"}}"#,
            "some changed undeclared_use: a b",
        ),
    ] {
        assert_eq!(verdict(&javascript(&[c, (file, text)]), "p/a/index.js"), expected, "{text}");
    }
}

#[test]
fn nx_tests_the_members_that_have_no_script() {
    let project = with_files(&[
        ("package.json", r#"{"workspaces": ["*"], "scripts": {"test": "nx test"}, "devDependencies": {"nx": "23"}}"#),
        ("nx.json", "{}"),
        ("a/package.json", r#"{"name": "@sea/a"}"#),
        ("a/project.json", r#"{"name": "first"}"#),
    ]);
    let all = "npm exec --no -- nx run-many --targets=test";
    let command = |file: &str| project.json(&format!("query affected --files {file}"))["commands"]["npm"].take();
    assert_eq!(command("a/a.ts"), json!(all.split(' ').chain(["--projects=first"]).collect::<Vec<_>>()));
    assert_eq!(command("nx.json"), json!(all.split(' ').collect::<Vec<_>>()));
}

#[test]
fn members_are_found_under_a_dotted_glob_and_in_yaml() {
    let project = with_files(&[
        ("pnpm-workspace.yaml", "packages: ['p/*', 'p/.*/*']"),
        ("p/a/package.json", r#"{"name": "a"}"#),
        ("p/.hidden/b/package.yaml", "name: b\ndependencies: {a: 'workspace:*'}"),
    ]);
    assert_eq!(graph(&project), "a(;) b(a;)");
}

#[test]
fn a_crate_uses_the_files_that_it_includes_or_that_its_manifest_names() {
    let (sums, prose) = ("crates/money/tests/sums.rs", "docs/guide.md");
    for (file, text, changed, expected) in [
        (
            "docs/src/lib.rs",
            "#[path = \"../../money/tests/sums.rs\"] mod sums;",
            sums,
            "some changed undeclared_use: docs money",
        ),
        (
            "money/src/lib.rs",
            "include!(\"../tests/sums.rs\");",
            sums,
            "some changed undeclared_use: app bench fares money",
        ),
        ("docs/src/lib.rs", "#![doc = include_str!(\"../../../docs/guide.md\")]", prose, "some undeclared_use: docs"),
        ("money/tests/a.rs", "read_dir(root().join(\"docs\"))", prose, "some undeclared_use: money"),
        ("money/tests/a.rs", "glob(\"**/*.md\")", prose, "some undeclared_use: money"),
        ("money/tests/a.rs", "read(\"docs/other.md\")", prose, "none only_ignored:"),
    ] {
        let project = workspace();
        project.write(format!("crates/{file}"), text);
        assert_eq!(verdict(&project, changed), expected, "{text}");
    }
    let project = workspace();
    add_crate(&project, "docs", "readme = '../../README.md'\n[[test]]\npath = '../money/tests/sums.rs'");
    assert_eq!(verdict(&project, sums), "some changed undeclared_use: docs money");
    assert_eq!(project.json("query affected --files README.md NEWS.md")["ignored"], json!(["NEWS.md"]));
    add_crate(&project, "bench", "[lib]\npath = 'examples/lib.rs'");
    add_crate(&project, "docs", "[dependencies]\nbench.path = '../bench'");
    assert_eq!(verdict(&project, "crates/bench/examples/lib.rs"), "some changed undeclared_use: bench docs");
}

#[test]
fn a_crate_is_tested_with_the_features_that_other_members_turn_on() {
    let project = workspace();
    add_crate(&project, "money", "[features]\ndefault = ['euro']\neuro = []\nyen = []\nunused = []");
    add_crate(
        &project,
        "fares",
        "[dependencies]\nmoney.path = '../money'\n[features]\nasia = ['money/yen', 'money/euro']",
    );
    add_crate(&project, "app", "[dependencies]\nfares = { path = '../fares', features = ['asia'] }");
    let answer = project.json("query affected --files crates/money/tests/a.rs");
    assert_eq!(answer["commands"]["cargo"], json!(["cargo", "test", "-p", "money", "--features", "money/yen"]));
}

#[test]
fn python_uses_a_member_by_any_module_that_it_has() {
    for (text, is_use) in [
        ("import os, sea.fares as f", true),
        ("from sea import (\n    tides,  # First.\n    fares,\n)", true),
        ("try: from sea.fares.tax import rate", true),
        ("importlib.import_module('sea.fares')", true),
        ("open(Path(__file__).parents[3] / 'a' / 'src' / 'sea' / 'fares' / 'tax.py')", true),
        ("from sea import tides\n# import sea.fares", false),
    ] {
        let project = with_files(&[
            ("pyproject.toml", "tool.uv.workspace.members = ['*']"),
            ("a/pyproject.toml", "project.name = 'sea-a'"),
            ("a/src/sea/fares/__init__.py", ""),
            ("b/pyproject.toml", "project.name = 'sea-b'"),
            ("b/src/sea/tides.py", text),
        ]);
        let expected = if is_use { "some changed undeclared_use: sea-a sea-b" } else { "some changed: sea-a" };
        assert_eq!(verdict(&project, "a/src/sea/fares/tax.py"), expected, "{text}");
    }
}

#[test]
fn go_uses_the_module_with_the_longest_name_that_fits_an_import() {
    let project = with_files(&[
        ("go.work", "use ./a\nuse ./b\nuse ./a/inner"),
        ("a/go.mod", "module sea.test/a"),
        ("a/inner/go.mod", "module sea.test/a/inner"),
        ("a/testdata/go.mod", "module sample"),
        ("b/go.mod", "module sea.test/b"),
        ("b/b.go", "package b\n\nimport (\n\t_ \"sea.test/a/inner/deep\"\n)\n\nfunc F() { print(\"sea.test/a\") }"),
    ]);
    assert_eq!(verdict(&project, "a/a.go"), "some changed: a");
    assert_eq!(verdict(&project, "a/inner/deep/a.go"), "some changed undeclared_use: inner b");
    assert_eq!(verdict(&project, "a/go.mod"), "all root_file: a");
}

#[test]
fn without_a_workspace_a_nested_go_module_is_a_member_that_is_tested_in_its_folder() {
    let project = with_files(&[
        ("go.mod", "module sea.test/top"),
        ("fines/go.mod", "module sea.test/fines\nrequire sea.test/top v0.0.0\nreplace sea.test/top => ../"),
        ("testdata/go.mod", "module sample"),
    ]);
    assert_eq!(graph(&project), "sea.test/fines(top;) sea.test/top(;)");
    assert_eq!(verdict(&project, "fines/go.sum"), "some changed: fines");
    let printed = project.text("query affected --format text --files top.go");
    assert!(printed.contains("sh -c 'go test ./... && (cd ./fines && export GOWORK=off"), "{printed}");
    project.write("go.work", "use .");
    assert_eq!(verdict(&project, "top.go"), "all unlisted_package: top");
}
