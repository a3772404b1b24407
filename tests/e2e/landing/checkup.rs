//! What `doctor` says of the settings for landing.

use super::{TEST, add_hook, desk, with_plan};
use crate::support::{Project, SETTINGS};

/// The messages of the check's problems and notes, each after its kind.
fn findings(checkout: &Project) -> Vec<String> {
    let reply = checkout.run("doctor --json").json();
    let check = reply["checks"].as_array().unwrap().iter().find(|check| check["name"] == "landing").unwrap();
    let scratch = checkout.root.parent().unwrap().to_str().unwrap();
    let of_kind = |kind: &'static str| {
        let found = check[kind].as_array().unwrap().iter();
        found.map(move |error| format!("{kind}: {}", error["message"].as_str().unwrap().replace(scratch, "")))
    };
    of_kind("problems").chain(of_kind("notes")).collect()
}

#[test]
fn a_program_that_is_missing_is_named_and_no_command_is_run() {
    let missing = |kind, key, program| {
        vec![format!("{kind}: `{key}` runs `{program}`, which is neither on PATH nor committed to trunk")]
    };
    for (settings, expected) in [
        (TEST, vec![]),
        ("test: CI=1 anything\nsetup: touch ran\non_land: [sh, -c, touch ran]\n", vec![]),
        ("test: carog test\n", missing("problems", "test", "carog")),
        ("on_land: [bdd, close]\n", missing("problems", "on_land", "bdd")),
        ("setup: 'true'\ntest: node_modules/.bin/jest\n", missing("notes", "test", "node_modules/.bin/jest")),
    ] {
        let lead = with_plan("-", settings);
        assert_eq!(findings(&lead), expected);
        assert!(!lead.path("ran").exists());
    }
    let lead = with_plan("-", "test: ./check.sh --all\n");
    add_hook(&lead, "check.sh", "");
    assert_eq!(findings(&lead), missing("problems", "test", "./check.sh"));
    lead.commit_all("check");
    assert_eq!(findings(&lead), [""; 0]);
}

#[test]
fn commands_that_the_trunk_lacks_are_a_problem_and_an_older_branch_is_not() {
    let differs = "`test`, `setup`, `on_land` or `merge` is not as trunk has it, where `land` reads them";
    let lead = with_plan("-", "");
    let ann = desk(&lead, "ann");
    lead.write(SETTINGS, TEST);
    assert_eq!(findings(&lead), [format!("problems: {differs}")]);
    lead.commit_all("test");
    assert_eq!((findings(&lead), findings(&ann)), (vec![], vec![format!("notes: {differs}")]));
}

#[test]
fn our_worktree_needs_a_place_that_can_be_written_and_that_git_does_not_see() {
    let lead = with_plan("-", "worktrees: yard\n");
    let inside =
        "problems: our worktree /the projèct/yard/land is inside the repository, where `git add` would take it";
    assert_eq!(findings(&lead), [inside]);
    lead.write(".gitignore", "/yard/\n");
    assert_eq!(findings(&lead), [""; 0]);
    lead.write("yard/land/precious", "");
    assert_eq!(findings(&lead), ["problems: /the projèct/yard/land exists, and is not ours"]);
    lead.remove("yard");
    lead.write("yard", "a file");
    let cause = "cannot be made, since /the projèct/yard is no folder that can be written to";
    assert_eq!(findings(&lead), [format!("problems: our worktree /the projèct/yard/land {cause}")]);
}
