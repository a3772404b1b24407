//! Source and test paths, as people write them.

use project_state_projector::health::missing_paths;
use project_state_projector::query::{AffectedRequest, Content, Listing, Query, SourceTree};
use serde_json::json;

use crate::{MAP, Projected, project, strings};

fn declaring(path: &str) -> Projected {
    project(&[(MAP, &json!({"components": [{"id": "a", "status": "WIP", "source_paths": [path]}]}).to_string())])
}

#[test]
fn a_path_covers_what_its_writer_means_and_nothing_else() {
    for (path, covered, not_covered) in [
        ("src/**/*.{ts,tsx}", "src/a.ts src/x/y/b.tsx", "src/a.js lib/a.ts"),
        ("src/*.{ts, tsx}", "src/a.ts src/a.tsx", "src/x/a.ts"),
        ("{src/,lib/core}", "src/a lib/core/b", "lib/b srcs/a"),
        ("a{,.test}.{js,{m,c}js}", "a.js a.test.mjs", "ab.js"),
        ("src/*.{ts}", "src/a.ts", "src/a.js"),
        ("src/**.ts", "src/a.ts src/x/a.ts", "a.ts"),
        ("**/fares/*.py", "fares/a.py x/fares/a.py", "fares/x/a.py"),
        ("src/a[0-9].py", "src/a1.py", "src/ab.py"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/[slug]/page.tsx"),
        ("app/[id]/**/*.tsx", "app/[id]/page.tsx app/[id]/x/page.tsx", "app/[id]/a.css app/id/page.tsx"),
        ("app/[user-id]/*", "app/[user-id]/page.tsx", "app/u/page.tsx"),
        ("app/**/[[...slug]]/*.ts", "app/x/[[...slug]]/a.ts", "app/x/a.ts"),
        ("pages/[id].{ts,tsx}", "pages/[id].tsx", "pages/id.tsx"),
        ("app/{[id],(shop)}/*.ts", "app/[id]/a.ts app/(shop)/a.ts", "app/shop/a.ts"),
        (r"app/\(shop\)/\[id\]/*.ts", "app/(shop)/[id]/a.ts", "app/shop/[id]/a.ts"),
        ("app/[[]id[]]/*.ts", "app/[id]/a.ts", "app/id/a.ts"),
        (r"app\[id]\*.ts", "app/[id]/a.ts", "app/a.ts"),
        ("{{name}}/é/*.py", "{{name}}/é/a.py", "other/é/a.py"),
    ] {
        let projected = declaring(path);
        assert_eq!(projected.findings(), [""; 0], "{path}");
        let files = covered.split(' ').chain(not_covered.split(' ')).map(String::from).collect();
        let mut unowned: Vec<&str> = not_covered.split(' ').collect();
        unowned.sort_unstable();
        assert_eq!(strings(&projected.ask(&affected_by(files))["unowned"]), unowned, "{path}");
    }
}

#[test]
fn a_glob_that_does_not_parse_is_a_finding_and_still_matches_itself() {
    let too_long = "*a".repeat(3000);
    for path in ["src/*.{ts,tsx", "src/[ab", "src/a}", "src/[z-a].ts", "src/*.@(ts|tsx)", "!src/made/**", &too_long] {
        let projected = declaring(path);
        assert_eq!(projected.findings(), ["invalid_pattern component://a"], "{path}");
        assert_eq!(projected.ask(&affected_by(vec![path.into()]))["unowned"], json!([]), "{path}");
    }
    let in_tests = project(&[(MAP, "components: [{id: a, test_paths: {unit: 't/{a', flow: 't.py::case[1'}}]")]);
    assert_eq!(in_tests.findings(), ["invalid_pattern component://a"]);
}

#[test]
fn a_missing_path_is_sought_through_bracketed_folders_and_not_past_a_glob() {
    let exists = |path: &str| ["", "app/", "app/[id]/", "app/[id]/page.tsx"].contains(&path);
    for (path, missing) in [
        ("app/[id]/page.tsx", 0),
        ("app/[id]/gone.tsx", 1),
        ("app/[id]/gone/*.tsx", 1),
        ("app/{a,b}/page.tsx", 0),
        ("{app,lib}/", 0),
        ("gone/*.{ts,tsx}", 1),
    ] {
        assert_eq!(missing_paths(&declaring(path).1, exists).unwrap().problems.len(), missing, "{path}");
    }
}

/// A project with no file but its ledgers.
#[derive(Debug)]
struct NoCode;

impl SourceTree for NoCode {
    fn list(&self) -> project_state_base::Result<Listing> {
        Ok(Listing::default())
    }

    fn read(&self, paths: &[&str]) -> Vec<Content> {
        paths.iter().map(|_| Content::Gone).collect()
    }

    fn read_former(&self, _: &[&str]) -> Option<Vec<(String, project_state_ledgers::mentions::Mentions)>> {
        None
    }
}

fn affected_by(files: Vec<String>) -> Query {
    let tree = std::sync::Arc::new(NoCode);
    Query::Affected(AffectedRequest { files, unknown_changes: None, ignore: Default::default(), tree })
}
