use std::time::Duration;

use project_state_base::Timestamp;

use super::*;

/// What the listener of `name` shows for `output`, and its account.
fn heard(name: &str, output: &str, exit_code: Option<i32>) -> (Vec<String>, Account) {
    let mut listener = Client::preset(name, Vec::new()).unwrap().listener();
    let shown = output.lines().filter_map(|line| listener.hear(line)).collect();
    (shown, listener.account(exit_code))
}

fn trouble(name: &str, output: &str, exit_code: i32) -> Option<Trouble> {
    heard(name, output, Some(exit_code)).1.trouble
}

fn invocation(name: &str, more_flags: &[&str]) -> Invocation {
    let client = Client::preset(name, more_flags.iter().map(|&flag| flag.into()).collect()).unwrap();
    let assignment = Assignment {
        order: "Price a fare",
        root: Path::new("/nowhere/ferry"),
        scratch: Path::new("/nowhere/scratch"),
        tests: &["cargo test && ./lint".into()],
        variables: &[("PROJECT_STATE_STORE", "postgres://ana:sesame@db/ferry".into())],
        budget: Some(Cost::from(1.5)),
    };
    client.invocation(&assignment).unwrap()
}

#[test]
fn no_preset_puts_the_order_or_a_secret_on_its_command_line() {
    for name in Client::PRESETS {
        let Invocation { words, variables, input } = invocation(name, &["--model", "small"]);
        let passed = format!("{words:?} {variables:?}");
        assert!(!passed.contains("sesame") && !passed.contains("Price a fare"), "{passed}");
        assert!(words.ends_with(&["--model".into(), "small".into()]), "{words:?}");
        assert_eq!(input, b"Price a fare");
    }
}

#[test]
fn claude_is_given_each_test_and_the_budget() {
    let words = invocation("claude", &[]).words;
    for flag in ["--allowedTools=Bash(cargo test *)", "--allowedTools=Bash(./lint *)", "--max-budget-usd=1.5"] {
        assert!(words.contains(&flag.into()), "{flag} in {words:?}");
    }
}

#[test]
fn the_users_choice_of_permissions_replaces_ours() {
    let has_ours = |more_flags| invocation("codex", more_flags).words.contains(&"--sandbox=workspace-write".into());
    assert!(has_ours(&["--model=small"]));
    assert!(!has_ours(&["--sandbox=read-only"]));
    assert!(!has_ours(&["-s", "read-only"]));
}

#[test]
fn work_is_shown_and_a_mention_of_a_limit_is_no_trouble() {
    let runs = [
        (
            "claude",
            r#"{"type":"system","subtype":"api_retry","error_status":429,"error":"rate_limit"}
               {"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"make"}}]}}
               {"type":"user","message":{"content":[{"type":"tool_result","content":"Not logged in","is_error":true}]}}
               {"type":"assistant","message":{"content":[{"type":"text","text":"Added a\nrate limit"}]}}
               {"type":"result","is_error":false,"result":"Added a rate limit","total_cost_usd":0.25}"#,
            &["rate_limit", "Bash make", "Added a rate limit"][..],
            Some(0.25),
        ),
        (
            "codex",
            r#"{"type":"item.completed","item":{"type":"error","message":"No metadata for this model"}}
               {"type":"item.started","item":{"type":"mcp_tool_call","server":"project-state","tool":"task"}}
               {"type":"error","message":"Reconnecting (429 Too Many Requests)"}
               {"type":"turn.completed","usage":{"input_tokens":9}}"#,
            &["project-state task", "Reconnecting (429 Too Many Requests)"],
            None,
        ),
        (
            "gemini",
            r#"Error executing tool: quota.rs was not found
               {"type":"message","role":"user","content":"Add a rate limit"}
               {"type":"tool_use","tool_name":"write_file","parameters":{"file_path":"quota.rs"}}
               {"type":"result","status":"success"}"#,
            &["write_file quota.rs"],
            None,
        ),
        (
            "opencode",
            r#"{"type":"tool_use","part":{"tool":"bash","state":{"input":{"command":"make"}}}}
               {"type":"step_finish","part":{"cost":0.25}}
               {"type":"text","part":{"text":"Added a rate limit"}}
               {"type":"step_finish","part":{"cost":0.5}}"#,
            &["bash make", "Added a rate limit"],
            Some(0.75),
        ),
        (
            "copilot",
            r#"{"type":"assistant.message","data":{"content":""}}
               {"type":"tool.execution_start","data":{"toolName":"create","arguments":{"path":"quota.rs"}}}
               {"type":"result","exitCode":0}"#,
            &["create quota.rs"],
            None,
        ),
        (
            "cursor",
            r#"{"type":"tool_call","subtype":"started","tool_call":{"readToolCall":{"args":{"path":"quota.rs"}}}}
               {"type":"result","is_error":false,"result":"Added a rate limit"}"#,
            &["quota.rs"],
            None,
        ),
    ];
    for (name, output, expected, dollars) in runs {
        let (shown, account) = heard(name, output, Some(0));
        assert_eq!(shown, expected, "{name}");
        assert_eq!(account, Account { cost: dollars.map(Cost::from), trouble: None }, "{name}");
        assert_eq!(Client::preset(name, Vec::new()).unwrap().reports_cost(), dollars.is_some(), "{name}");
    }
}

/// Each client's last event when the model's server answers with `status`, and its exit code.
fn refusals(status: i32) -> [(&'static str, String, i32); 4] {
    let events = [
        ("claude", r#"{"type":"result","is_error":true,"api_error_status":STATUS,"result":"No"}"#, 0),
        ("gemini", r#"{"type":"result","status":"error","error":{"message":"No"}}"#, status % 256),
        ("opencode", r#"{"type":"error","error":{"data":{"message":"No","statusCode":STATUS}}}"#, 1),
        ("copilot", r#"{"type":"session.error","data":{"message":"No","statusCode":STATUS}}"#, 1),
    ];
    events.map(|(name, event, exit_code)| (name, event.replace("STATUS", &status.to_string()), exit_code))
}

#[test]
fn a_refusal_is_judged_by_its_status_whatever_the_exit_code() {
    let verdicts =
        [(400, Trouble::Failed("No".into())), (401, Trouble::Unusable("No".into())), (429, Trouble::RateLimited(None))];
    for (status, verdict) in verdicts {
        for (name, event, exit_code) in refusals(status) {
            assert_eq!(trouble(name, &event, exit_code).as_ref(), Some(&verdict), "{name} {status}");
        }
    }
}

#[test]
fn a_refusal_without_a_status_is_judged_by_its_words() {
    let codex =
        |message| trouble("codex", &format!(r#"{{"type":"turn.failed","error":{{"message":"{message}"}}}}"#), 1);
    assert_eq!(codex("status: 429 Too Many Requests"), Some(Trouble::RateLimited(None)));
    assert_eq!(codex("status 401 Unauthorized"), Some(Trouble::Unusable("status 401 Unauthorized".into())));
    assert_eq!(codex("the stream broke"), Some(Trouble::Failed("the stream broke".into())));
    let cursor = "{\"type\":\"system\"}\nYou have reached your usage limit";
    assert_eq!(trouble("cursor", cursor, 1), Some(Trouble::RateLimited(None)));
    assert_eq!(trouble("cursor", cursor, 0), None);
    let claude = r#"{"type":"result","is_error":true,"api_error_status":null,"result":"Not logged in"}"#;
    assert_eq!(trouble("claude", claude, 1), Some(Trouble::Unusable("Not logged in".into())));
}

#[test]
fn a_client_that_fails_before_its_first_event_is_unusable() {
    let output = "Warning: few colours\nError: who are you?\n\nTry one of these:\n  log in";
    assert_eq!(trouble("copilot", output, 1), Some(Trouble::Unusable("Error: who are you?".into())));
    let output = "Warning: few colours\nChoose a way to sign in\n    at main (cli.js)";
    assert_eq!(trouble("gemini", output, 41), Some(Trouble::Unusable("Choose a way to sign in".into())));
    assert_eq!(heard("gemini", output, None).1.trouble, None);
}

#[test]
fn a_limit_lasts_as_long_as_the_client_says() {
    let opencode = r#"{"type":"error","error":{"data":{"statusCode":429,"responseHeaders":{"retry-after":"90"}}}}"#;
    assert_eq!(trouble("opencode", opencode, 1), Some(Trouble::RateLimited(Some(Duration::from_secs(90)))));

    let in_an_hour = Timestamp::now().seconds_since(Timestamp::EPOCH) + 3600;
    let limit =
        format!(r#"{{"type":"rate_limit_event","rate_limit_info":{{"status":"rejected","resetsAt":{in_an_hour}}}}}"#);
    let failed = format!("{limit}\n{}", r#"{"type":"result","is_error":true,"api_error_status":429}"#);
    let Some(Trouble::RateLimited(Some(wait))) = trouble("claude", &failed, 1) else { panic!("no wait") };
    assert!((3500..=3600).contains(&wait.as_secs()), "{wait:?}");
    // Paid usage goes on beyond a plan's limit.
    assert_eq!(trouble("claude", &format!("{limit}\n{}", r#"{"type":"result","is_error":false}"#), 0), None);
}

#[test]
fn a_client_that_is_ended_while_it_waits_out_a_limit_was_limited() {
    let retry = |status| format!(r#"{{"type":"system","subtype":"api_retry","error_status":{status},"error":"x"}}"#);
    assert_eq!(heard("claude", &retry(429), None).1.trouble, Some(Trouble::RateLimited(None)));
    assert_eq!(heard("claude", &retry(500), None).1.trouble, None);
}

#[test]
fn odd_lines_do_no_harm() {
    let output = r#"[1]
        {"type":"result","total_cost_usd":"much","is_error":7}
        {"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1e300}}
        {"type":"assistant","message":{"content":[{"text":"cut of"#;
    assert_eq!(heard("claude", output, Some(0)), (Vec::new(), Account::default()));
}

#[test]
fn a_command_of_the_users_is_shown_and_not_judged() {
    let mut listener = Client::Command(vec!["./agent".into()]).listener();
    assert_eq!(listener.hear("Error:  rate limit").as_deref(), Some("Error: rate limit"));
    assert_eq!(listener.account(Some(1)), Account::default());
}
