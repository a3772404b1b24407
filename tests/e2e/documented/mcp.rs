//! The MCP server's tools, and its replies in both forms.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::{Form, PLAN, Transcript, claim_of, newest_checkpoint, shop, with_line_breaks, worktree};
use crate::support::{Outcome, Project, assert_transcript, mcp_call, mcp_opening};

/// Every client puts the list of tools in its agent's context.
const MOST_BYTES_OF_TOOLS: usize = 10_000;

struct Client {
    command: Command,
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
    transcript: Transcript,
    calls: u32,
}

impl Client {
    fn start(project: &Project, form: Form) -> Self {
        let mut command = project.command(&format!("mcp --replies {}", form.name()));
        let mut server = command.stdin(Stdio::piped()).spawn().unwrap();
        let replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client = Self { command, server, replies, transcript: Transcript::new(form), calls: 0 };
        let [initialize, initialized] = mcp_opening();
        client.request(&initialize);
        client.send(&initialized);
        client
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, message: &Value) -> Value {
        self.send(message);
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    /// Gives the text of the result, without recording it.
    fn ask(&mut self, tool: &str, arguments: Value) -> String {
        self.calls += 1;
        let reply = self.request(&mcp_call(self.calls, tool, arguments));
        let Some(result) = reply.get("result") else { return format!("[protocol error] {}", reply["error"]) };
        let [content] = &result["content"].as_array().unwrap()[..] else { panic!("{reply}") };
        let text = content["text"].as_str().unwrap();
        // So the text stands for both in the snapshot.
        let structured = (self.transcript.form == Form::Json).then(|| serde_json::from_str::<Value>(text).unwrap());
        assert_eq!(result.get("structuredContent"), structured.as_ref());
        if result["isError"] == true { format!("{text}\n[tool error]") } else { text.into() }
    }

    fn call(&mut self, tool: &str, arguments: Value) {
        let heading = format!("> {tool} {arguments}\n");
        let reply: String = self.ask(tool, arguments).lines().map(|line| with_line_breaks(line) + "\n").collect();
        self.transcript.entries.push(heading + &reply);
    }

    /// Ends the server, and records how it went.
    fn finish(mut self) -> Transcript {
        self.transcript.entries.push(Outcome::wait(&self.command, self.server).exits(0).to_string());
        self.transcript
    }
}

fn sorted(list: &Value) -> String {
    let names: BTreeSet<&str> = list.as_array().into_iter().flatten().map(|name| name.as_str().unwrap()).collect();
    names.into_iter().collect::<Vec<_>>().join(", ")
}

fn describe_argument((name, schema): (&String, &Value)) -> String {
    let items = schema["items"]["type"].as_str().map(|kind| format!(" of {kind}")).unwrap_or_default();
    let values = schema.get("enum").map(|values| format!(" ({})", sorted(values))).unwrap_or_default();
    format!("  {name}: {}{items}{values}\n", schema["type"].as_str().unwrap())
}

fn describe_tool(tool: &Value) -> String {
    let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
    let arguments: BTreeSet<String> = schema["properties"].as_object().unwrap().iter().map(describe_argument).collect();
    let arguments: String = arguments.into_iter().collect();
    format!("{name} {}\n  required: [{}]\n{arguments}\n", tool["annotations"], sorted(&schema["required"]))
}

#[test]
fn the_tools_keep_their_arguments_and_their_list_stays_small() {
    let project = shop();
    let mut client = Client::start(&project, Form::Json);
    let reply = client.request(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}));
    client.finish();
    let tools = &reply["result"]["tools"];
    let bytes = tools.to_string().len();
    assert!(bytes < MOST_BYTES_OF_TOOLS, "{bytes} bytes");
    let described: BTreeSet<String> = tools.as_array().unwrap().iter().map(describe_tool).collect();
    assert_transcript("documented_mcp_tools", &project, &described.into_iter().collect::<String>());
}

#[test]
fn the_work_loop_through_tools() {
    for form in [Form::Text, Form::Json] {
        let project = shop();
        let folder = worktree(&project, "agent-1").root;
        let mut client = Client::start(&project, form);
        client.call("claim", json!({"op": "next", "agent": "agent-1", "worktree": folder}));
        client.call("claim", json!({"op": "create", "agent": "agent-2", "uri": "T001"}));
        client.call("claim", json!({"op": "renew", "ttl": 8, "note": "Halfway there", "worktree": folder}));
        client.call("task", json!({"op": "add", "text": "Test refunds", "id": "refund-test", "intent": "test"}));
        client.call("task", json!({"op": "add", "text": "Describe refunds", "blocked_by": ["refund-test"]}));
        for op in ["drop", "reopen", "done"] {
            client.call("task", json!({"op": op, "id": "t-1"}));
        }
        client.call("claim", json!({"op": "create", "agent": "agent-2", "task_id": "refund-test"}));
        client.call(
            "checkpoint",
            json!({
                "op": "create", "message": "Prices add up", "author_agent": "agent-1", "summary": "Tax is next",
                "add_decisions": ["Store pence"], "add_open_questions": ["Is there a fee?"],
                "tasks": ["Ask about fees"],
            }),
        );
        let first = newest_checkpoint(&project);
        client.call("checkpoint", json!({"op": "note", "id": first, "text": "First order", "kind": "milestone"}));
        client.call("checkpoint", json!({"op": "fork", "checkpoint": first, "branch": "pounds"}));
        client.call(
            "checkpoint",
            json!({
                "op": "create", "message": "Try pounds", "branch": "pounds", "parent": first,
                "decisions": ["Store pounds"],
            }),
        );
        client.call("state", json!({}));
        client.call("state", json!({"agent": "agent-1", "compact": true, "main_only": true, "since": first}));
        client.call("list", json!({"op": "claims"}));
        client.call("claim", json!({"op": "abandon", "id": claim_of(&project, "agent-2"), "note": "No test card"}));
        client.call("claim", json!({"op": "done", "close": true, "worktree": folder}));
        for arguments in [
            json!({"op": "tasks", "status": "open"}),
            json!({"op": "claims", "all": true}),
            json!({"op": "checkpoints", "branch": "main", "limit": 1}),
            json!({"op": "branches"}),
            json!({"op": "checkpoint", "id": first}),
            json!({"op": "compare", "a": "main", "b": "pounds"}),
            json!({"op": "standup", "since": "36h"}),
            json!({"op": "recall", "words": "store pence"}),
            json!({"op": "recall", "about": "total.py"}),
        ] {
            client.call("list", arguments);
        }
        client.call("checkpoint", json!({"op": "close_branch", "name": "pounds", "disposition": "abandoned"}));
        client.finish().assert_matches("mcp_work_loop", &project);
    }
}

#[test]
fn questions_and_the_journey_through_tools() {
    for form in [Form::Text, Form::Json] {
        let project = shop();
        let mut client = Client::start(&project, form);
        client.call("gate", json!({"to": "INTEGRATED"}));
        project.edit(PLAN, "[ ] T001", "[x] T001");
        client.call("gate", json!({"to": "VERIFIED", "uri": "T003", "strict": true}));
        for arguments in [
            json!({"op": "next_buildable", "limit": 1}),
            json!({"op": "progress", "at": 1}),
            json!({"op": "focus_pack", "uri": "T002", "depth": 1}),
            json!({"op": "why", "uri": "T003", "to": "T002"}),
            json!({"op": "search", "text": "the tax"}),
            json!({"op": "affected", "files": ["tax.py", "README.md"]}),
            json!({"op": "affected", "files": []}),
            json!({"op": "resolve", "uri": "T009"}),
            json!({"op": "diff"}),
            json!({"op": "diff", "from": "2", "to": "1"}),
        ] {
            client.call("query", arguments);
        }

        let evidence = json!({
            "claim": "The deck was full", "provenance": "AUTHORITATIVE_RESEARCH", "confidence": 0.9, "strength": 4,
            "source_ref": ["the log"],
        });
        let assumption = json!({"statement": "They forget", "risk": "HIGH", "importance": "LOW"});
        for arguments in [
            json!({"op": "init", "args": {"name": "Ferry", "prompt": "Queues", "project_id": "DC-FERRY"}}),
            json!({"op": "add", "kind": "assumption", "args": {"template": true}}),
            json!({"op": "add", "kind": "assumption", "fields": assumption}),
            json!({"op": "add-evidence", "args": evidence}),
            json!({"op": "update", "id": "E-001", "fields": {"confidence": 0.8}}),
            json!({"op": "assumption", "args": {"id": "A-001", "status": "FALSIFIED", "evidence_id": "E-001"}}),
            json!({"op": "gate", "args": {"apply": true}}),
        ] {
            client.call("journey_write", arguments);
        }
        for arguments in [
            json!({"op": "show", "revision": 2}),
            json!({"op": "list"}),
            json!({"op": "list", "kind": "assumption", "status": "FALSIFIED"}),
            json!({"op": "get", "id": "E-001"}),
            json!({"op": "why", "id": "A-001"}),
            json!({"op": "history", "limit": 2}),
            json!({"op": "diff", "a": 3, "b": 4}),
            json!({"op": "burndown"}),
            json!({"op": "gate"}),
            json!({"op": "validate"}),
            json!({"op": "verify"}),
        ] {
            client.call("journey_read", arguments);
        }
        client.finish().assert_matches("mcp_questions", &project);
    }
}

#[test]
fn loose_arguments_are_understood_and_wrong_ones_refused() {
    for form in [Form::Text, Form::Json] {
        let project = shop();
        project.text("journey init --name Ferry --prompt Queues");
        let mut client = Client::start(&project, form);
        let evidence = json!({
            "claim": "The deck was full", "provenance": "authoritative_research", "confidence": "0.9", "strength": "4",
            "source_refs": ["the log", "the purser"],
        });
        for (tool, arguments) in [
            // A number as a string, a null, and one string for a list.
            ("query", json!({"op": "next_buildable", "limit": "1", "under": null})),
            ("claim", json!({"op": "create", "agent": "agent-1", "scope": "Reading", "ttl": "2"})),
            ("task", json!({"op": "add", "text": "--Describe refunds", "blocked_by": "refund-test"})),
            ("query", json!({"op": "affected", "files": "tax.py"})),
            // A plural for a repeated flag, a flag's own spelling, and `fields` for `args`.
            ("journey_write", json!({"op": "add-evidence", "args": evidence})),
            ("journey_read", json!({"op": "get", "id": "E-001"})),
            ("claim", json!({"op": "create", "agent": "agent-2", "task-id": "t-1"})),
            ("journey_write", json!({"op": "view", "fields": {"mode": "COMPACT"}})),
            // Unknown arguments, among them those of another op and those that only the command line has.
            ("state", json!({"colour": true})),
            ("task", json!({"op": "done", "id": "t-1", "text": "Done"})),
            ("checkpoint", json!({"op": "create", "message": "Begun", "colour": "red"})),
            ("query", json!({"op": "orphans", "project_root": "."})),
            ("claim", json!({"op": "done", "command": ["true"]})),
            ("journey_read", json!({"op": "gate", "apply": true})),
            // Unknown ops, kinds and tools.
            ("task", json!({"op": "list"})),
            ("list", json!({})),
            ("journey_read", json!({"op": "retire", "id": "E-001"})),
            ("journey_write", json!({"op": "add", "kind": "wish", "fields": {}})),
            ("export", json!({})),
            // Missing arguments.
            ("gate", json!({})),
            ("query", json!({"op": "impact"})),
            ("list", json!({"op": "compare", "b": "main"})),
            ("checkpoint", json!({"op": "create"})),
            ("journey_write", json!({"op": "retire", "id": "E-001"})),
            ("more", json!({})),
            // Wrong values. A checkpoint is read as JSON, where one string is no list.
            ("checkpoint", json!({"op": "create", "message": "Begun", "add_decisions": "Store pence"})),
            ("query", json!({"op": "next_buildable", "limit": "many"})),
            ("state", json!({"compact": "yes"})),
            ("task", json!({"op": "add", "text": "Wander", "intent": "wander"})),
            ("journey_write", json!({"op": "view", "args": "COMPACT"})),
            ("state", json!({"worktree": project.scratch.path().canonicalize().unwrap()})),
            ("more", json!({"cursor": "9.9"})),
        ] {
            client.call(tool, arguments);
        }
        client.finish().assert_matches("mcp_arguments", &project);
    }
}

#[test]
fn a_long_reply_goes_on_in_more() {
    for form in [Form::Text, Form::Json] {
        let project = shop();
        let text = |number: usize| format!("Task {number}:{}", " and so on".repeat(900));
        let tasks: Vec<String> = (1..=4).map(text).collect();
        project.checkpoint("", json!({"message": "Long", "tasks": tasks}));
        let mut client = Client::start(&project, form);
        client.call("list", json!({"op": "tasks"}));
        client.call("more", json!({"cursor": "1.2"}));
        let mut transcript = client.finish();
        for entry in &mut transcript.entries {
            *entry = entry.replace(&" and so on".repeat(100), " <1,000 characters>");
        }
        transcript.assert_matches("mcp_pages", &project);
    }
}
