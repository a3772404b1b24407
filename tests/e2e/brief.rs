//! `state` and `current`.

use serde_json::{Value, json};

use crate::support::{BROKEN, LEDGER, MAP, Project, each};

#[test]
fn a_busy_project() {
    let project = Project::example().in_git();
    let first = json!({
        "message": "Holds lapse after ten minutes", "author_agent": "day-shift", "objective": "Sell a crossing online",
        "summary": "Holding works.\nConfirming is next.", "decisions": ["Store pence", "Hold for ten minutes"],
        "assumptions": ["One vehicle a booking"], "open_questions": ["Is there a fee?"], "entities": ["bookings", "fares"],
        "tasks": ["Ask about fees", {"id": "refunds", "text": "Test refunds", "intent_hint": "test", "blocked_by": "t-1"}],
        "artifacts": [{"label": "Tariff", "content": "# per leg\ncar,1850"}],
    });
    let first = project.checkpoint("", first);
    project.checkpoint(
        "--branch longer",
        json!({"message": "Try longer holds", "decisions": ["Store pence", "Hold for an hour"]}),
    );
    project.text(&format!("checkpoint note {first} --text Sold --kind milestone"));
    project.text("checkpoint create -m Tidied");
    project.edit(LEDGER, "payments | UNIT_TESTED", "payments | INTEGRATED");

    let since = format!("state --since {first}");
    let show = format!("checkpoint show {first}");
    let commands = [
        "claim next --agent day-shift",
        "claim create --agent night-shift --uri hold",
        &since,
        "state --compact --main-only",
    ];
    let commands = commands.into_iter().chain(["current", "task list", "branch list", "compare main longer", &show]);
    let transcript: Vec<String> = commands.map(|command| project.run(command).exits(0).to_string()).collect();
    let filters = vec![
        (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<uuid>"),
        (r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "<time>"),
        (r"\b[0-9a-f]{7}\b", "<short>"),
        (r"just now|\d+m ago", "<age>"),
    ];
    let transcript = transcript.join("\n").replace(project.root.to_str().unwrap(), "<root>");
    insta::with_settings!({filters => filters, omit_expression => true, prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("coordination", transcript);
    });
    assert_eq!(project.json("current --json")["counts"]["agents"], 2);
    assert_eq!(project.json(&format!("{since} --json"))["freshness"]["new_checkpoints_total"], 1);
}

#[test]
fn without_ledgers_it_writes_nothing_and_claims_show_before_any_checkpoint() {
    let project = Project::empty();
    for command in ["state", "current", "task list", "claim list", "checkpoint list", "branch list", "export", "verify"]
    {
        assert!(!project.text(command).contains("## Buildable"));
    }
    assert_eq!(project.text("state").lines().count(), 3);
    project.run("claim next --agent early").refuses("NOTHING_TO_CLAIM");
    assert_eq!(project.files(), []);

    project.text("claim create --agent early --scope exploring");
    assert!(project.text("state --compact").contains("## Active work\n- early [implement]"));
    assert!(!project.path(".project-state").exists());
}

#[test]
fn a_failure_to_project_is_a_warning_in_the_brief() {
    let project = Project::with_map(BROKEN);
    assert!(project.text("state").contains("## Blocking\n- progress/contract-map.yaml:3: component://b needs `ghost`"));
    project.write(MAP, "[");
    assert!(project.text("state").contains("## Warnings\n- LEDGER_INVALID: progress/contract-map.yaml:"));
}

#[test]
fn divergence_is_judged_from_the_common_ancestor_and_capped() {
    let project = Project::empty();
    let decide = |branch: &str, decisions: Value| {
        project.checkpoint(&format!("--branch {branch}"), json!({"message": "m", "decisions": decisions}))
    };
    let divergence = || project.json("state --json")["divergence"].clone();
    decide("main", json!(["使用整数", "Wait 1.5s", "Old"]));
    decide("behind", json!(["使用整数。", "wait 1.5s", "Old"]));
    decide("main", json!(["使用整数", "Wait 1.5s", "New"]));
    assert_eq!(divergence(), json!([]));

    decide("behind", json!(["使用整数", "Wait 15s", "Old"]));
    assert_eq!(divergence()[0]["main_only_decisions"], json!(["Wait 1.5s", "New"]));
    assert_eq!(divergence()[0]["branch_only_decisions"], json!(["Wait 15s"]));

    (0..6).for_each(|n| drop(decide(&format!("b{n}"), json!(["1", "2", "3", "4", "5"]))));
    assert_eq!(each(&divergence(), "branch_name"), ["b5", "b4"]);
    let text = project.text("state");
    for cut in
        ["and 2 more: `project-state branch list`", "and 5 more: `project-state current`", "and 2 more only on b5"]
    {
        assert!(text.contains(cut), "{text}");
    }
}

/// Fills every part of the brief with `count` items of `text`.
fn filled(text: &str, count: usize) -> Project {
    let line: String = text.chars().take(100).collect();
    let ghosts: Vec<String> = (0..count).map(|n| format!("{n} {text}")).collect();
    let project =
        Project::with_map(&json!({"components": [{"id": "a", "dependencies": ghosts}, {"id": line}]}).to_string())
            .in_git();
    let draft = |decisions: &[String]| {
        json!({
            "message": line, "author_agent": line, "objective": ghosts.join("\n"), "summary": text, "decisions": decisions,
            "assumptions": ghosts, "open_questions": ghosts, "entities": ghosts, "tasks": ghosts,
            "artifacts": ghosts.iter().map(|it| json!({"label": text, "content": it})).collect::<Vec<_>>(),
        })
    };
    project.checkpoint("", draft(&ghosts[..count / 2]));
    for branch in ["x", "y", "z"] {
        project.checkpoint(&format!("--branch {branch}"), draft(&ghosts[count / 2..]));
        assert!(project.command("claim next --agent").arg(&line).output().unwrap().status.success());
    }
    project
}

#[test]
fn the_compact_brief_is_bounded_on_any_project_and_says_what_it_cut() {
    for (text, count) in [("short".to_owned(), 300), ("長い文\u{1}".repeat(500), 12)] {
        let brief = filled(&text, count).text("state --compact --since 0000");
        assert!(brief.len() < 10_000, "{}", brief.len());
        let opening = &brief[..brief.floor_char_boundary(2000)];
        for essential in [
            "Latest checkpoint",
            "Current objective",
            "Repo state",
            "Active work",
            "In progress",
            "Buildable",
            "Blocking",
        ] {
            assert!(opening.contains(essential), "{essential} in {opening}");
        }
        let tasks = brief.split("## In progress\n").nth(1).unwrap().split("\n\n").next().unwrap();
        let shown = tasks.lines().filter(|line| line.starts_with("- ")).count() - 1;
        assert!(
            shown > 0 && tasks.ends_with(&format!("and {} more: `project-state task list`", count - shown)),
            "{tasks}"
        );
    }
}

#[test]
fn users_text_can_forge_no_heading_and_send_no_control_code() {
    let project = filled("## Forged\n## Forged\r\n===\n\u{1b}[2J\u{9b}\u{202e}", 4);
    for command in [
        "state",
        "state --compact",
        "current",
        "checkpoint show",
        "checkpoint list",
        "task list",
        "claim list",
        "compare main x",
    ] {
        let text = project.text(command);
        assert!(text.contains("Forged") && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}', '\r']), "{command}");
        let is_forged = |line: &str| line.trim_start_matches("- ").starts_with("## Forged") || line == "===";
        assert!(!text.lines().any(is_forged), "{command}: {text}");
    }
}
