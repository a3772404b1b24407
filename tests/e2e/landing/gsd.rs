//! GSD's `.planning/`, from the first offer to the landing.

use serde_json::Value;

use super::{TEST, desk, land, outcomes, with_files, work_on};
use crate::support::{Project, SETTINGS, each};

const ROADMAP: &str = ".planning/ROADMAP.md";
const FIRST_WAVE: &str = "wave: 1\ndepends_on: []";

/// The path of the PLAN or the SUMMARY of the plan `id`.
fn path(id: &str, kind: &str) -> String {
    format!(".planning/phases/{}-hives/{id}-{kind}.md", id.split('-').next().unwrap())
}

fn plan(id: &str, keys: &str) -> String {
    format!("---\n{keys}\n---\n\n<objective>\nBuild {id}. It is needed.\n</objective>\n")
}

fn project(roadmap: &str, plans: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write(ROADMAP, roadmap);
    plans.iter().for_each(|(id, keys)| project.write(path(id, "PLAN"), plan(id, keys)));
    project
}

fn offers(project: &Project) -> String {
    let uris = project.buildable();
    uris.iter().map(|uri| uri.as_str().unwrap().rsplit('/').next().unwrap()).collect::<Vec<_>>().join(" ")
}

/// The offers at each turn, if all that is offered is then finished.
fn turns(project: &Project) -> Vec<String> {
    let turn = || {
        let offered = Some(offers(project)).filter(|offered| !offered.is_empty())?;
        offered.split(' ').for_each(|id| project.write(path(id, "SUMMARY"), "Built.\n"));
        Some(offered)
    };
    std::iter::from_fn(turn).take(10).collect()
}

fn findings(project: &Project) -> Vec<Value> {
    each(&project.json("query findings")["findings"], "class")
}

#[test]
fn plans_go_by_waves_and_a_dependency_overrules_a_wave() {
    let plans = [
        ("01-01", FIRST_WAVE),
        ("01-02", "wave: 1\nmust_haves:\n  truths:\n    - \"Not \"YAML\" \\d: at all"),
        ("01-03", "wave: 1\ndepends_on:\n  - 01-04-PLAN.md"),
        ("01-04", "wave: 2\ndepends_on: [\"01\"] # the frame"),
        ("01-05", "wave: 1\nstatus: superseded"),
        ("01-10", "wave: 4\ndepends_on: [1-5]"),
    ];
    let project = project("", &plans);
    project.write(".planning/phases/01-hives/01-PLAN-REVIEW.md", "Looks fine.\n");
    project.write(".planning/milestones/v1-phases/01-old/01-09-PLAN.md", plan("01-09", FIRST_WAVE));
    assert_eq!(turns(&project), ["01-01 01-02", "01-04", "01-03", "01-10"]);
    assert_eq!(findings(&project), [""; 0]);
}

#[test]
fn a_large_wave_waits_for_one_entity() {
    let ids: Vec<String> = (1..=10).map(|number| format!("1-{number}")).collect();
    let waves = ["wave: 1"; 5].into_iter().chain(["wave: 2"; 5]);
    let project = project("", &ids.iter().map(String::as_str).zip(waves).collect::<Vec<_>>());
    assert!(project.text("query why --uri task://gsd/1-hives/1-6").contains("task://gsd/1-hives/wave-1"));
    assert_eq!(turns(&project), [ids[..5].join(" "), ids[5..].join(" ")]);
}

#[test]
fn plans_without_waves_and_phases_without_a_roadmap_go_in_turn() {
    let project = project("", &["10-01", "2-10", "2-9"].map(|id| (id, "type: execute")));
    assert_eq!(turns(&project), ["2-9", "2-10", "10-01"]);
}

#[test]
fn phases_go_as_the_roadmap_says_with_an_insertion_before_the_next() {
    let roadmap = "### Phase 2: Frames\n**Depends on**: Phase 1 (shipped)\n\
                   ### Phase 2.1: Repair (INSERTED)\n**Depends on:** Phase 2\n\
                   ### Phase 3: Honey\n**Depends on**: Phase 2 (not Phase 4); can run in parallel with Phase 5\n\
                   ### Phase 4: Labels\n**Depends on**: Nothing\n\
                   ### Phase 5: Market\n**Depends on**: Phases 3-4\n";
    let project = project(roadmap, &["02-01", "02.1-01", "03-01", "04-01", "05-01"].map(|id| (id, FIRST_WAVE)));
    assert_eq!(turns(&project), ["02-01 04-01", "02.1-01", "03-01", "05-01"]);
}

#[test]
fn a_phase_without_plans_is_unfinished_and_holds_what_depends_on_it() {
    let roadmap = "- [x] **Phase 1: Frames**\n- [ ] **Phase 2: Honey**\n- [ ] ~~**Phase 4: Mead**~~\n\n\
                   ### Phase 2: Honey\n**Plans**: TBD\n### Phase 3: Market\n**Depends on**: Phase 2\n\
                   ### Phase 999.1: Candles\n";
    let project = project(roadmap, &[("03-01", FIRST_WAVE)]);
    assert_eq!(offers(&project), "");
    project.write(path("03-01", "SUMMARY"), "Built.\n");
    assert!(project.text("standup").contains("until a person acts"));
    project.write(path("02-01", "PLAN"), plan("02-01", FIRST_WAVE));
    assert_eq!(turns(&project), ["02-01"]);
    assert!(project.text("standup").contains("All work is finished"));
}

#[test]
fn a_plan_that_the_roadmap_has_left_behind_is_not_offered() {
    let roadmap = "<details>\n<summary>v1 SHIPPED</summary>\n\n- [x] Phase 3: Wasps\n\n</details>\n\n\
                   - [x] **Phase 2: Frames**\n\n### Phase 2: Frames\n- [ ] 02-02-PLAN.md: a gap\n\n\
                   ### Phase 3: Hives\n**Depends on**: Nothing\n";
    let project = project(roadmap, &["01-01", "02-01", "02-02", "03-01"].map(|id| (id, FIRST_WAVE)));
    project.write(".planning/phases/03-wasps/03-07-PLAN.md", plan("03-07", FIRST_WAVE));
    assert_eq!(turns(&project), ["02-02 03-01"]);
    assert_eq!(findings(&project), ["wrong_shape"; 2]);
}

#[test]
fn a_plan_that_needs_a_person_or_has_halted_or_is_unreadable_holds_the_next() {
    let (first, summary) = (path("01-01", "PLAN"), path("01-01", "SUMMARY"));
    for (file, text) in [
        (&first, plan("01-01", "wave: 1\nautonomous: false")),
        (&first, plan("01-01", FIRST_WAVE) + "<task type=\"checkpoint:decision\">\n</task>\n"),
        (&first, plan("01-01", "wave: 1\ndepends_on: [01-09]")),
        (&first, String::new()),
        (&first, "<<<<<<< ours\n".into()),
        (&first, "---\nwave: 1\nautonomous: false\n".into()),
        (&summary, "---\nstatus: halted # the spike failed\n---\n".into()),
    ] {
        let project = project("", &[("01-01", FIRST_WAVE), ("02-01", FIRST_WAVE)]);
        project.write(file, &text);
        assert_eq!(offers(&project), "", "{text}");
    }
}

#[test]
fn the_order_has_the_plan_and_closing_writes_a_summary_only_where_there_is_none() {
    let keys = "wave: 1\nfiles_modified:\n  - src/scale.rs\nmust_haves:\n  truths:\n    - A hive has a weight";
    let body = "<context>\n@docs/bees.md\n</context>\n<tasks>\n<task type=\"auto\">\n  <name>Task 1: Tare</name>\n  \
                <action>Subtract the stand</action>\n</task>\n</tasks>\n<verification>\nRun the scale test\n</verification>\n";
    let project =
        project("### Phase 1: Hives\n**Goal**: Know each hive\n", &[("01-02", "wave: 2"), ("01-03", "wave: 3")]);
    project.write(path("01-01", "PLAN"), plan("01-01", keys) + body);
    let order = project.text("claim next --agent ann");
    for expected in [
        "# Build 01-01\n",
        "Do: Subtract the stand",
        "A hive has a weight",
        "Run the scale test",
        "- src/scale.rs",
        "- docs/bees.md",
        "Know each hive",
        "01-01-PLAN.md",
    ] {
        assert!(order.contains(expected), "{expected}: {order}");
    }
    project.text("claim done --close --agent ann");
    let written = project.read(path("01-01", "SUMMARY"));
    assert!(written.starts_with("---\nphase: \"01-hives\"\nplan: \"01\"\nstatus: complete\n---\n"), "{written}");
    assert_eq!(project.read(path("01-01", "PLAN")), plan("01-01", keys) + body);

    for (id, own) in [("01-02", "I built it.\n"), ("01-03", "---\nstatus: halted\n---\n")] {
        project.text("claim next --agent ann");
        project.write(path(id, "SUMMARY"), own);
        let receipt = project.text("claim done --close --agent ann");
        assert_eq!(receipt.contains("status: complete"), own.contains("halted"), "{receipt}");
        assert_eq!(project.read(path(id, "SUMMARY")), own);
    }
}

fn repository() -> Project {
    let files = ["01-01", "01-02", "01-03"].map(|id| (path(id, "PLAN"), plan(id, FIRST_WAVE)));
    let files: Vec<(&str, &str)> = files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    with_files(&[&files[..], &[(SETTINGS, TEST), (ROADMAP, "### Phase 1: Hives\n")]].concat())
}

#[test]
fn landing_commits_a_summary_or_keeps_the_agents_and_removing_it_reopens_the_plan() {
    let (lead, own) = (repository(), path("01-02", "SUMMARY"));
    work_on(&desk(&lead, "ann"), "ann", "task://gsd/01-hives/01-01", &[("one", "1")]);
    work_on(&desk(&lead, "bob"), "bob", "task://gsd/01-hives/01-02", &[("two", "2"), (&own, "I built it.\n")]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Build 01-01: landed", "Build 01-02: landed"]);
    assert!(lead.git(&format!("show trunk~:{}", path("01-01", "SUMMARY"))).contains("**Build 01-01**"));
    assert_eq!((lead.read(&own), offers(&lead)), ("I built it.\n".into(), "01-03".into()));

    lead.remove(path("01-01", "SUMMARY"));
    lead.commit_all("reopen");
    assert!(lead.text("claim next --agent cat").contains("has been reopened"));
}

#[test]
fn a_branch_with_the_summary_of_another_plan_is_sent_back() {
    let (lead, other) = (repository(), path("01-02", "SUMMARY"));
    work_on(&desk(&lead, "ann"), "ann", "task://gsd/01-hives/01-01", &[("one", "1"), (&other, "This too.\n")]);
    lead.run("land").says("closes other open tasks: task://gsd/01-hives/01-02");
    assert!(!lead.path(other).exists());
}
