//! The journey under real git: stashes, merges, rebases and picks.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::inquiry::{STUDY, draft};
use super::{STATE, snapshot};
use crate::support::{Fault, HEALTHY, MAP, Project, each, files_under};

impl Project {
    fn suppose(&self, statement: &str) -> Value {
        self.did(&format!("add-assumption --statement {statement} --risk HIGH --importance HIGH"))["id"].clone()
    }

    pub(super) fn journey_files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        files_under(&self.path(".design-council"))
    }

    /// Commits what `theirs` does on the branch `f`, and then what `ours` does on `trunk`.
    fn diverge(&self, theirs: impl FnOnce(&Self), ours: impl FnOnce(&Self)) {
        self.git("checkout -b f");
        theirs(self);
        self.commit_all("work");
        self.git("checkout trunk");
        ours(self);
        self.commit_all("work");
    }

    #[track_caller]
    fn conflicts(&self, git: &str) {
        assert!(!self.try_git(git).status.success() && !self.git("ls-files --unmerged").is_empty(), "{git}");
    }

    /// Merges the journey, which must then be sound, and tells git.
    #[track_caller]
    fn resolve(&self) -> Value {
        let merged = self.did("merge");
        assert_eq!(self.did("validate")["warnings"], json!([]));
        self.did("verify");
        self.git("add --all");
        merged
    }

    /// Each assumption's statement, in the order of the ids from A-001.
    fn assumed(&self) -> Vec<Value> {
        let assumptions = &self.state()["assumptions"];
        let ids = each(assumptions, "id");
        assert_eq!(ids, Vec::from_iter((1..=ids.len()).map(|number| format!("A-{number:03}"))));
        each(assumptions, "statement")
    }
}

fn assumes(statements: &'static str) -> impl FnOnce(&Project) {
    move |project| statements.split(' ').for_each(|statement| drop(project.suppose(statement)))
}

fn after_a_stash() -> Project {
    let project = Project::with_journey().in_git();
    project.suppose("stashed");
    project.git("stash");
    project
}

#[test]
fn no_read_changes_what_git_shows_whatever_state_the_journey_is_in() {
    let damages: [&dyn Fn(&Project); 3] = [
        &|it| it.write(STATE, it.read(snapshot(1))),
        &|it| [snapshot(2), ".design-council/seals.jsonl".into()].iter().for_each(|path| it.remove(path)),
        &|it| it.edit(STATE, "OPEN_HIGH_RISK", "open_high_risk"),
    ];
    for damage in damages {
        let project = Project::with_journey();
        project.write(MAP, HEALTHY);
        project.suppose("s");
        damage(&project);
        let project = project.in_git();
        let before = project.journey_files();
        let of_journey = "show,show --json,list,list need,get A-001,why A-001,history,diff 1,burndown,gate,validate,\
            verify,hook,add need --template";
        let others = ["state", "state --compact", "recall s", "report --out ../report.html", "doctor", "after-edit"];
        for command in of_journey.split(',').map(|it| format!("journey {it}")).chain(others.map(String::from)) {
            let outcome = project.run(&command);
            assert!(matches!(outcome.code, Some(0 | 1)), "{outcome}");
            assert!(project.journey_files() == before, "{outcome}");
            assert!(!outcome.stderr.contains("copy "), "{outcome}");
        }
        assert_eq!(project.git("status --porcelain"), "");
    }
}

#[test]
fn a_stashed_revision_stays_in_its_stash() {
    let project = after_a_stash();
    assert_eq!(project.journey("list assumption").exits(0).says("git stash pop").stdout, "No assumptions.\n");
    project.wont("add need --statement s", "journey repair");
    project.git("stash pop");
    assert_eq!(project.assumed(), ["stashed"]);
    project.did("verify");
}

#[test]
fn snapshots_that_are_set_aside_come_back_with_their_stash() {
    let project = Project::with_journey().in_git();
    assumes("a b")(&project);
    let whole = project.read(snapshot(2));
    project.git("stash");
    assert_eq!(project.did("repair")["set_aside"].as_array().unwrap().len(), 2);
    project.did("verify");
    project.git("stash pop");
    project.warns("add need --statement s", "rev-000002.json was missing, and is restored");
    assert_eq!(project.read(snapshot(2)), whole);
    project.did("verify");
}

#[test]
fn revisions_that_git_put_back_are_taken_in_on_request_as_they_were() {
    let project = Project::with_journey().in_git();
    assumes("a b")(&project);
    project.add("internal-study", &draft("internal-study"));
    let whole = project.journey_files();
    project.git("reset --hard");
    assert_eq!(project.did("merge")["revision"], 4);
    assert!(project.journey_files() == whole);
    project.wont("merge", "no snapshot is ahead");
}

#[test]
fn a_merge_replays_their_revisions_with_fresh_ids_and_mended_links() {
    let project = Project::with_journey().in_git();
    let evidence =
        "add-evidence --provenance AUTHORITATIVE_RESEARCH --confidence 1 --strength 4 --source-ref r --claim";
    project.diverge(
        |it| {
            it.suppose("f1");
            it.did(&format!("{evidence} theirs"));
            it.did("override --note n");
            it.did("assumption A-001 --status RESOLVED --evidence-id E-001");
            it.did("add outlier --text odd");
            it.did("retire outlier:1 --reason r");
            it.did("gate --apply");
        },
        |it| {
            it.suppose("m1");
            it.did(&format!("{evidence} ours"));
            it.did("add outlier --text even");
            it.did("gate --apply");
        },
    );
    let ours = project.journey_files();
    project.conflicts("merge f");
    ["list", "add need --statement s", "repair"].iter().for_each(|it| project.wont(it, "journey merge"));
    project.journey("validate").exits(1).says("journey merge");

    let merged = project.resolve();
    assert_eq!(merged["renamed"], json!({"A-001": "A-002", "E-001": "E-002", "outlier:1": "outlier:2"}));
    assert_eq!((&merged["revision"], &merged["unresolved"]), (&json!(12), &json!([])));
    assert_eq!(project.assumed(), ["m1", "f1"]);
    assert_eq!(project.record("A-002")["evidence_ids"], json!(["E-002"]));
    assert_eq!(project.record("DD-001")["review_trigger"], "A-002 is resolved or falsified");
    assert_eq!(project.did("get outlier:2")["closed"]["reason"], "r");
    assert_eq!(project.state()["build_gate"]["unresolved_assumptions"], json!(["A-001"]));
    let files = project.journey_files();
    assert!(ours.iter().filter(|(path, _)| path.starts_with("history")).all(|file| files.contains(file)));
    let kept =
        BTreeSet::from_iter(merged["kept"].as_array().unwrap().iter().map(|it| project.read(it.as_str().unwrap())));
    assert_eq!(kept, (2..=8).map(|revision| project.git(&format!("show f:{}", snapshot(revision)))).collect());
    assert_eq!(project.suppose("next"), "A-003");
}

#[test]
fn a_second_run_keeps_what_was_written_since_the_first() {
    let project = Project::with_journey().in_git();
    project.diverge(|it| drop((it.suppose("f1"), it.did("add need --statement 'as A-001 says'"))), assumes("m1"));
    project.conflicts("merge f");
    project.warns("merge", "`statement` of N-001 still says A-001, which is now A-002");
    project.suppose("since");
    assert_eq!(project.resolve()["replayed"], json!([]));
    assert_eq!(project.assumed(), ["m1", "f1", "since"]);
}

#[test]
fn where_both_changed_one_record_nothing_is_touched_until_that_revision_is_left_out() {
    let supersede = "supersede A-001 --by A-002 --because N-001";
    for theirs in ["update A-001 --owner them", supersede] {
        let project = Project::with_journey();
        assumes("a b")(&project);
        project.did("add need --statement n");
        let project = project.in_git();
        project.diverge(|it| drop((it.did(theirs), it.suppose("f1"))), |it| drop(it.did("update A-001 --owner us")));
        project.conflicts("merge f");
        project.wont("merge", "both sides changed A-001 (their revision 5)");
        project.wont("merge --leave-out 2", "no new revision 2");
        project.did("merge --leave-out 5");
        project.did("verify");
        assert_eq!(project.assumed(), ["a", "b", "f1"]);
        assert_eq!(project.record("A-001")["owner"], "us");
    }
}

#[test]
fn branches_that_are_merged_again_and_back_take_nothing_twice() {
    for (into, from, expected) in [("trunk", "f", ["m1", "f1", "f2"]), ("f", "trunk", ["f1", "f2", "m1"])] {
        let project = Project::with_journey().in_git();
        project.diverge(assumes("f1"), assumes("m1"));
        project.conflicts("merge f");
        project.resolve();
        project.commit_all("work");
        project.git("checkout f");
        project.suppose("f2");
        project.did("update A-001 --owner them");
        project.commit_all("work");
        project.git(&format!("checkout {into}"));
        project.conflicts(&format!("merge {from}"));
        project.resolve();
        assert_eq!(project.assumed(), expected);
        let owners = each(&project.state()["assumptions"], "owner");
        assert_eq!(owners, expected.map(|it| json!((it == "f1").then_some("them"))));
    }
}

#[test]
fn a_rebase_follows_a_record_through_its_commits_in_a_subfolder() {
    let repository = Project::empty();
    repository.write("app/readme", "");
    let project = repository.at("app");
    project.did("init --name n --prompt p");
    let _repository = repository.in_git();
    let theirs = |it: &Project| {
        it.suppose("f1");
        it.commit_all("work");
        it.did("add unknown --question q --assumption-id A-001");
    };
    project.diverge(theirs, assumes("m1"));
    project.git("checkout f");
    for step in ["rebase trunk", "rebase --continue"] {
        project.conflicts(step);
        project.resolve();
    }
    project.git("rebase --continue");
    assert_eq!(project.assumed(), ["m1", "f1"]);
    assert_eq!(project.record("UNK-001")["assumption_ids"], json!(["A-002"]));
}

#[test]
fn a_pick_takes_only_its_own_revisions_and_no_link_to_another_commit() {
    let project = Project::with_journey().in_git();
    let theirs = |it: &Project| {
        for statement in ["f1", "f2"] {
            it.suppose(statement);
            it.commit_all("work");
        }
        it.did("add unknown --question q --assumption-id A-001");
    };
    project.diverge(theirs, assumes("m1"));
    project.conflicts("cherry-pick f");
    project.wont("merge", "their A-001 is needed");
    project.git("cherry-pick --abort");
    project.conflicts("cherry-pick f~1");
    project.resolve();
    project.git("cherry-pick --continue");
    assert_eq!(project.assumed(), ["m1", "f2"]);
    project.conflicts("merge f");
    project.resolve();
    assert_eq!(project.assumed(), ["m1", "f2", "f1"]);
    assert_eq!(project.record("UNK-001")["assumption_ids"], json!(["A-003"]));
}

#[test]
fn a_stash_is_merged_with_or_without_its_snapshots() {
    for (stash, is_cleaned) in [("stash", false), ("stash", true), ("stash --include-untracked", false)] {
        let project = Project::with_journey().in_git();
        assumes("s1 s2")(&project);
        project.git(stash);
        if is_cleaned {
            project.git("clean --force");
        }
        project.did("repair");
        project.suppose("m1");
        project.commit_all("work");
        project.conflicts("stash pop");
        project.resolve();
        assert_eq!(project.assumed(), ["m1", "s1", "s2"], "{stash}");
    }
}

#[test]
fn a_squash_is_merged_and_a_revert_or_a_second_journey_is_refused() {
    let project = Project::with_journey().in_git();
    project.diverge(assumes("f1 f2"), assumes("m1"));
    project.conflicts("merge --squash f");
    project.resolve();
    project.commit_all("work");
    assert_eq!(project.assumed(), ["m1", "f1", "f2"]);
    project.conflicts("revert HEAD~1");
    project.wont("merge", "a revert");

    let project = Project::empty().in_git();
    let begin = |it: &Project| drop(it.did("init --name n --prompt p"));
    project.diverge(
        |it| drop(it.did("init --name other --prompt p")),
        |it| {
            it.git("clean --force -d");
            begin(it);
        },
    );
    project.conflicts("merge f");
    project.wont("merge", "share no snapshot");
}

#[test]
fn a_snapshot_with_our_events_and_another_branchs_record_is_not_taken_for_ours() {
    let project = Project::with_journey().in_git();
    project.diverge(assumes("f1 f2"), |it| {
        // What the same command writes in the same second.
        let state = it.git(&format!("show f:{}", snapshot(2))).replace("\"f1\"", "\"m1\"");
        [STATE.into(), snapshot(2)].iter().for_each(|path| it.write(path, &state));
    });
    project.git(&format!("checkout f -- {}", snapshot(3)));
    assert!(project.journey("list assumption").exits(0).stdout.contains("m1"));
    project.journey("verify").exits(1).says("it is ahead");
    project.wont("merge", "on which A-001 is another");
    project.wont("merge --from nowhere", "no commit `nowhere`");
    project.did("merge --from f");
    project.did("verify");
    assert_eq!(project.assumed(), ["m1", "f1", "f2"]);
}

fn with_filed_records_in_conflict() -> Project {
    let file = |title: &'static str| {
        move |it: &Project| {
            let (mut study, mut packet) = (draft("internal-study"), draft("external-packet"));
            (study["title"], packet["solution_blackout"]) = (title.into(), true.into());
            it.add("internal-study", &study);
            it.add("disclosure-review", &draft("disclosure-review"));
            it.add("external-packet", &packet);
        }
    };
    let project = Project::with_journey().in_git();
    project.diverge(file("theirs"), file("ours"));
    project.conflicts("merge f");
    project
}

#[test]
fn filed_records_move_to_their_new_ids_with_their_hashes() {
    let project = with_filed_records_in_conflict();
    let merged = project.resolve();
    assert_eq!(merged["renamed"], json!({"DR-001": "DR-002", "ESP-001": "ESP-002", "STUDY-001": "STUDY-002"}));
    assert_eq!(merged["unresolved"], json!([]));
    assert_eq!(["STUDY-001", "STUDY-002"].map(|id| project.record(id)["title"].clone()), ["ours", "theirs"]);
    let (review, packet) = (project.record("DR-002"), project.record("ESP-002"));
    assert_eq!([&review["study_id"], &packet["disclosure_review_id"]], ["STUDY-002", "DR-002"]);
    assert_eq!(review["original_sha256"], project.state()["history"][4]["details"]["sha256"]);
    assert_ne!(review["original_sha256"], project.record("DR-001")["original_sha256"]);
}

#[test]
fn a_record_that_the_other_tool_filed_on_our_side_keeps_its_id() {
    for is_in_conflict in [true, false] {
        let project = Project::with_journey().in_git();
        let ours = |it: &Project| {
            it.suppose("m1");
            it.write(STUDY, it.git(&format!("show f:{STUDY}")).replace("DRAFT", "ACTIVE"));
        };
        project.diverge(|it| drop(it.add("internal-study", &draft("internal-study"))), ours);
        if is_in_conflict {
            project.conflicts("merge f");
        }
        project.did("merge --from f");
        project.did("verify");
        assert_eq!(["STUDY-001", "STUDY-002"].map(|id| project.record(id)["status"].clone()), ["ACTIVE", "DRAFT"]);
    }
}

#[test]
fn a_checkout_with_windows_line_ends_merges_the_same() {
    let project = Project::with_journey().in_git();
    project.git("config core.autocrlf true");
    project.diverge(assumes("f1 f2"), assumes("m1"));
    project.conflicts("merge f");
    assert!(project.read(STATE).contains("\r\n"));
    assert_eq!(project.resolve()["kept"].as_array().unwrap().len(), 2);
    assert_eq!(project.assumed(), ["m1", "f1", "f2"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_merge_that_is_killed_at_any_step_can_be_run_again() {
    let template = Project::with_journey().in_git();
    template.diverge(assumes("f1 f2"), assumes("m1"));
    template.conflicts("merge f");
    let mut kills = 0;
    for at in 1.. {
        let project = Project::copy_of(&template.root);
        if project.run_with(Fault { mode: "kill", path: ".design-council", at }, "journey merge").1.is_none() {
            break;
        }
        kills += 1;
        project.resolve();
        assert_eq!(project.assumed(), ["m1", "f1", "f2"]);
    }
    assert!(kills > 10, "{kills}");
}
