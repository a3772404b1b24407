//! No secret gets into the journal, which could never drop it.

use serde_json::json;

use super::*;
use crate::support::{Outcome, short_id};

/// Made up.
fn token() -> String {
    ["ghp", &"a1B2".repeat(9)].join("_")
}

#[track_caller]
fn assert_not_stored(project: &Project, secret: &str) {
    for command in ["export", "standup --json"] {
        assert!(!project.text(command).contains(secret), "{command}");
    }
}

#[test]
fn typed_text_is_refused_in_every_field_and_nothing_else_happens() {
    let project = with_plan("- [ ] T001 [P] Drive piles\n- [ ] T002 [P] Lay planks\n");
    let checkpoint = short_id(&project.json("checkpoint create --json -m first"));
    project.text("claim next --agent asker");
    project.text("claim ask Why");
    project.text("claim next --agent a");
    let (before, token) = (project.text("export"), token());
    let flags = ["objective", "summary", "decision", "add-decision", "add-assumption", "add-open-question", "entity"];
    let commands = [
        "task add",
        "task add x --description",
        "task add x --blocked-by",
        "checkpoint create -m",
        "claim create --agent b --scope",
        "claim create --scope x --agent",
        "claim renew --note",
        "claim done --close --note",
        "claim abandon --note",
        "claim ask",
        "answer T001",
        "task reopen T001 --note",
        &format!("checkpoint note {checkpoint} --author a --text"),
    ];
    for command in
        commands.map(String::from).into_iter().chain(flags.map(|it| format!("checkpoint create -m m --{it}")))
    {
        let outcome = project.run_with_text(&command, &token).refuses("SENSITIVE_TEXT");
        assert!(!outcome.stderr.contains(&token), "{outcome}");
    }
    for draft in [json!({"tasks": [token]}), json!({"artifacts": [{"label": "log", "content": token}]})] {
        project.pipe("checkpoint create -m m --from-json -", draft.to_string()).refuses("SENSITIVE_TEXT");
    }
    assert_eq!((project.text("export"), project.git("status --porcelain")), (before, String::new()));
}

#[test]
fn a_false_alarm_can_be_stored_and_then_stands_in_nobodys_way() {
    let project = Project::empty();
    project.run_with_text("task add --allow-sensitive", "Hash the token: SHA-256").exits(0);
    project.run_with_text("checkpoint create -m m --allow-sensitive --add-decision", "token: SHA-256").exits(0);
    for command in ["claim next --agent a", "checkpoint create -m m --add-decision more", "claim done"] {
        project.text(command);
    }
    project.run_with_text("task add", "Send mail from desk@example.org").exits(0);
}

#[test]
fn commands_and_their_output_are_masked() {
    let project = with_plan("- [ ] T001 Drive piles\n");
    let token = token();
    project.text("claim next --agent a");
    let done = |script: &str| {
        Outcome::of(
            project.command("claim done -- env PGPASSWORD=swordfish sh -c").arg(format!("echo {token}; {script}")),
        )
    };
    // The line that shows the rest to be a key is not among the last thirty.
    done("echo -----BEGIN PRIVATE KEY-----; for n in $(seq 40); do echo madeupkeypartnumber$n; done; exit 1")
        .refuses("CHECK_FAILED");
    done("true").exits(0);
    ["swordfish", "keypartnumber40", &token].into_iter().for_each(|secret| assert_not_stored(&project, secret));
    assert!(project.text("standup").contains("PGPASSWORD=[masked]"));
}

#[test]
fn a_task_with_a_secret_in_the_plan_is_masked_and_still_known() {
    let token = token();
    let project =
        with_plan(&format!("## Phase 1: {token}\n- [ ] T001 [P] Rotate {token} today\n- [ ] T002 [P] Rest\n"));
    project.text("claim next --agent a");
    project.edit(PLAN, "T001", "T009");
    project.run("claim create --agent b --uri T009").refuses("ALREADY_CLAIMED");
    project.text("claim done --close");
    assert!(project.read(PLAN).contains("[x] T009"));
    assert!(!project.text("export").contains(&token));
}

#[test]
fn a_run_stores_nothing_that_its_agent_or_its_test_has_let_slip() {
    let project = with_plan("- [ ] T001 [P] Drive piles\n- [ ] T002 [P] Lay planks\n");
    project.git("config user.name lead");
    project.git("config user.email lead@example.invalid");
    let token = token();
    let test = format!("echo {token}; test ! -e T002");
    let agent =
        format!("echo {token}; id=${{PROJECT_STATE_TASK##*/}}; test -e once || {{ touch once; exit 1; }}; date > $id");
    Outcome::of(project.command("run --agents 1 --test").args([&test, "--", "sh", "-c", &agent])).exits(1);
    assert!(project.read(PLAN).contains("[x] T001"));
    assert_not_stored(&project, &token);
}
