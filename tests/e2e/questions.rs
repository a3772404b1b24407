//! Trackers, `affected` and history, through the real binary.

use serde_json::{Value, json};

use crate::support::{BROKEN, HEALTHY, LATEST, MAP, Outcome, Project, each};

const OWNED: &str = "components:
- {id: core, source_paths: [./src/core/, 'shared/*.rs'], test_paths: {unit: tests/core.rs}}
- {id: app, source_paths: src/app, dependencies: [core], test_paths: [tests/app.rs::smoke], entry_point: cli}
- {id: tool, source_paths: [src/app_tool.rs], test_paths: [tests/tool/], entry_point: cli}
";

#[test]
fn a_tracker_alone_is_a_project_and_claims_skip_what_is_in_progress() {
    let project = Project::empty();
    let items = [("busy", "in_progress", 0), ("later", "open", 3), ("first", "open", 1)];
    let line = |(id, status, priority)| {
        format!("{}\n", json!({"id": id, "title": "Do it", "status": status, "priority": priority}))
    };
    project.write(".beads/issues.jsonl", items.map(line).concat());
    project.write("src/deep/file", "");
    let project = project.in_git();
    let nested = Outcome::of(project.command("query next_buildable").current_dir(project.path("src/deep"))).json();
    assert_eq!(
        each(&nested["next_buildable"], "uri"),
        ["task://beads/busy", "task://beads/first", "task://beads/later"]
    );
    for query in [
        "orphans",
        "findings",
        "critical_path",
        "affected",
        "search --text do",
        "why --uri later",
        "impact --uri first",
        "resolve --uri first",
        "focus_pack --uri first",
        "by_status --status WIP",
    ] {
        assert_eq!(project.run(&format!("query {query}")).exits(0).stderr, "");
        project.json(&format!("query {query}"));
    }
    for expected in ["task://beads/first", "task://beads/later"] {
        let claim = project.json("claim next --agent a --json");
        assert!(claim["uri"] == expected && claim["scope"] == "Do it", "{claim}");
    }
    project.run("claim next --agent a").refuses("NOTHING_TO_CLAIM");
    assert!(project.text("state").contains("task://beads/first (PLANNED, claimed by a)"));
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn files_lead_to_components_and_tests_and_none_is_ignored() {
    let project = Project::with_map(OWNED);
    let affected = |files: &str| {
        let answer = project.json(&format!("query affected --files {files}"));
        ["retest_set", "tests", "unowned"].map(|key| answer[key].clone())
    };
    let (both, their_tests) =
        (json!(["component://app", "component://core"]), json!(["tests/app.rs::smoke", "tests/core.rs"]));
    for file in ["src/core/deep/a.rs", "./src//core/../core/a.rs", "shared/b.rs"] {
        assert_eq!(affected(file), [both.clone(), their_tests.clone(), json!([])], "{file}");
    }
    assert_eq!(
        affected("src/app_tool.rs shared/deep/b.rs"),
        [json!(["component://tool"]), json!(["tests/tool/"]), json!(["shared/deep/b.rs"])]
    );
    assert_eq!(affected("tests/app.rs"), [json!([]), json!(["tests/app.rs::smoke"]), json!(["tests/app.rs"])]);
    assert_eq!(affected(""), [json!([]), json!([]), json!([])]);
    let absolute = Outcome::of(project.command("query affected --files").arg(project.path("src/app/gone.rs"))).json();
    assert_eq!(absolute["changed"], json!({"component://app": ["src/app/gone.rs"]}));
    project.run("query affected").refuses("GIT_UNAVAILABLE").says("--files");
}

#[test]
fn git_gives_moved_untracked_and_outside_files_since_the_branch_left_its_base() {
    let repository = Project::empty();
    repository.write(format!("service/{MAP}"), OWNED);
    ["service/src/core/é a.rs", "service/src/app_tool.rs", "library.rs"]
        .iter()
        .for_each(|file| repository.write(file, file));
    let repository = repository.in_git();
    let project = repository.at("service");
    repository.git("checkout -b feature");
    project.git("mv src/core src/moved");
    repository.git("commit -m move");
    repository.git("checkout trunk");
    project.write("src/app_tool.rs", "changed on the base only");
    repository.git("commit -am other");
    repository.git("checkout feature");
    repository.write("library.rs", "edited");
    project.write("src/app/new.rs", "");

    let since_base = project.json("query affected --base trunk");
    assert_eq!(
        since_base["changed"],
        json!({"component://app": ["src/app/new.rs"], "component://core": ["src/core/é a.rs"]})
    );
    assert_eq!(since_base["unowned"], json!(["../library.rs", "src/moved/é a.rs"]));
    assert_eq!(project.json("query affected")["retest_set"], json!(["component://app"]));
    for base in ["nowhere", "--output=stolen"] {
        project.run(&format!("query affected --base={base}")).refuses("NOT_FOUND").says("is not a commit here");
    }
}

#[test]
fn the_untracked_files_of_a_build_are_no_change_even_where_git_lists_them() {
    let project = Project::with_map(OWNED).in_git();
    for folder in [".project-state", ".process-observations"] {
        project.write(format!("{folder}/.gitignore"), "# hides nothing\n");
    }
    project.write("new.rs", "");
    assert_eq!(project.json("query affected")["unowned"], json!(["new.rs"]));
}

#[test]
fn a_branch_and_its_base_that_have_merged_each_other_can_be_compared() {
    let project = Project::with_map(OWNED).in_git();
    project.git("checkout -b feature");
    project.write("src/app/early.rs", "");
    project.commit_all("early");
    project.git("checkout trunk");
    project.write("src/app_tool.rs", "");
    project.commit_all("tool");
    project.git("merge --no-edit feature");
    project.git("checkout feature");
    project.git("merge --no-edit trunk^");
    project.write("src/core/late.rs", "");
    project.commit_all("late");
    assert_eq!(project.git("merge-base --all trunk HEAD").lines().count(), 2);

    let affected = project.json("query affected --base trunk");
    assert_eq!(affected["changed"]["component://core"], json!(["src/core/late.rs"]));
}

#[test]
fn diff_and_at_read_the_promoted_generations_that_are_kept() {
    let project = Project::with_map(
        "components:\n- {id: a}\n- {id: old}\n- {id: gone}\n- {id: b, dependencies: [old], entry_point: cli}\n",
    );
    project.run("diff").refuses("GENERATION_NOT_KEPT").says("nothing has been promoted");
    project.json("reconcile --promote");
    project.run("diff").refuses("GENERATION_NOT_KEPT").says("only generation 1");
    let then = project.json("query next_buildable");
    project.write(MAP, "components:\n- {id: a, status: WIP, dependencies: [b]}\n- {id: new}\n- {id: fresh}\n- {id: b, dependencies: [old, a], entry_point: cli}\n");
    let renamed = "events: [{event: renamed, from_uri: 'component://old', to_uri: 'component://new'}]";
    project.write(".design-ledger/entity-lifecycle/1.history.yaml", renamed);
    project.json("reconcile --promote");
    project.write(MAP, "[not even valid");

    let diff = project.json("diff");
    let [a, b] = ["component://a", "component://b"];
    assert_eq!(diff["entities"], json!({"added": ["component://fresh"], "removed": ["component://gone"]}));
    assert_eq!(diff["renamed"], json!({"component://old": "component://new"}));
    assert_eq!((each(&diff["statuses"], "uri"), &diff["statuses"][0]["to"]["status"]), (vec![a.into()], &"WIP".into()));
    assert_eq!(
        diff["edges"],
        json!({"added": [{"from": a, "kind": "blocked_by", "to": b}, {"from": b, "kind": "blocked_by", "to": a}], "removed": []})
    );
    assert_eq!(diff["cycles"], json!({"added": [[a, b]], "removed": []}));
    assert_eq!(diff["orphans"], json!({"added": ["component://fresh"], "removed": [a, "component://gone"]}));
    assert_eq!(project.json("diff 2 1")["edges"]["removed"], diff["edges"]["added"]);
    assert!(project.text("diff 1 --format text").contains("~ status  component://a: PLANNED → WIP"));
    let mut at_one = project.json("query next_buildable --at 1");
    assert_eq!((at_one.as_object_mut().unwrap().remove("at_generation"), at_one), (Some(Value::from(1)), then));
    project.run("query orphans --at 3").refuses("GENERATION_NOT_KEPT").says("1 to 2 are kept");

    project.write(".forge/session.key", "a new session");
    assert_eq!(project.run("diff").exits(0).says("an earlier key").json(), diff);
    project.write(".project-state.yaml", "keep_generations: 1");
    for map in [HEALTHY, BROKEN, HEALTHY] {
        project.write(MAP, map);
        project.json("reconcile --promote");
    }
    project.run("diff 1").refuses("GENERATION_NOT_KEPT").says("generation 1 is not kept; 3 to 5 are kept");
    project.edit(LATEST, "PLANNED", "VERIFIED");
    project.run("query orphans --at 4").refuses("PROJECTION_TAMPERED");
}

#[test]
fn search_ranks_names_above_purposes_and_all_the_words_above_some() {
    let project = Project::with_map(
        "components:
- {id: ledger, purpose: Keeps each refund.}
- {id: refunds, purpose: Returns money.}
- {id: cards, capabilities: {sendRefund: {}}}
- {id: zh, purpose: 检查座位是否空闲}
",
    );
    let found = |words: &str| each(&project.json(&format!("query search --text {words}"))["matches"], "uri");
    assert_eq!(found("REFUND"), ["capability://cards.sendRefund", "component://refunds", "component://ledger"]);
    assert_eq!(found("refunds money")[0], "component://refunds");
    assert_eq!(found("座位"), ["component://zh"]);
    assert_eq!((found("?!").len(), &project.json("query search --text refund --limit 1")["total"]), (0, &3.into()));
}
