//! The tools. A client loads their list into every session, so a few tools hold many commands, as their ops.

use project_state_base::{Error, Result};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use super::arguments::{self, refusal};
use crate::command::{Op, Row, Table};
use crate::command_line::{Invocation, built};

/// The tool that turns pages, and runs no command.
pub(super) const MORE: &str = "more";

/// What a tool says of itself. Its ops and arguments come from the table of commands.
struct Tool {
    name: &'static str,
    description: &'static str,
    effect: Effect,
    /// Arguments that it does not list, to keep the list small.
    unlisted: &'static [&'static str],
    /// Arguments of its commands that it does not take, each with why.
    refused: &'static [(&'static str, &'static str)],
    /// Whether its ops have too many arguments to list, and take them inside `args` and `fields`.
    nests_arguments: bool,
}

/// The most that any of a tool's ops does to what is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    None,
    Adds,
    /// It can end, drop or replace what stands, although the history stays.
    Changes,
}

const READS: Tool =
    Tool { name: "", description: "", effect: Effect::None, unlisted: &[], refused: &[], nests_arguments: false };
const WRITES: Tool = Tool { effect: Effect::Changes, ..READS };

const TOOLS: &[Tool] = &[
    Tool {
        name: "state",
        description: "The brief: decisions, tasks, claims, repo drift, ready work and the design journey. Read it first, \
            and after a compaction. since: a checkpoint id.",
        unlisted: &["preview"],
        ..READS
    },
    Tool {
        name: "query",
        description: "Ask the fresh, verified project graph. next_buildable(under, label): work that can start. progress: \
            counts by feature. focus_pack(uri): what you need to start on it. impact(uri): what to retest. \
            affected(base or files): tests for a change. why(uri): what holds it up; with to, how it depends on \
            that. search(text): find a uri. resolve(uri): where it is declared. by_status(status). diff(from, \
            to): between promoted generations. at: ask an earlier generation.",
        unlisted: &["no_include_observations", "no_self_heal", "relevance"],
        ..READS
    },
    Tool {
        name: "list",
        description: "Read coordination records: tasks(status, branch), claims(all), checkpoints(branch, limit), branches, \
            checkpoint(id), compare(a, b). standup(since): everybody's work. recall(words or about): find \
            decisions and notes.",
        ..READS
    },
    Tool {
        name: "claim",
        description: "Take work so that nobody else does. next(agent, resume, under, label, intent): choose and claim in \
            one step. create(agent, and task_id, uri or scope). renew, done, abandon(id, note); done with close \
            also closes the item in its ledger. ask(question): wait for a person. block(on): wait for a task. ttl is \
            in hours, wait in seconds.",
        ..WRITES
    },
    Tool {
        name: "task",
        description: "add(text, description, id, intent, blocked_by) work that you found; or done, drop, reopen(id).",
        ..WRITES
    },
    Tool {
        name: "checkpoint",
        description: "create(message, ...): record a turning point. Use add_decisions and drop_decisions: a list that is \
            given whole needs parent. Tasks are added, and a field left out carries over. note(id, \
            text). fork(checkpoint, branch). close_branch(name).",
        ..WRITES
    },
    Tool {
        name: "gate",
        description: "Reconcile and promote the ledgers, and fail if a blocking finding is in the way. Pass it before \
            marking work INTEGRATED or VERIFIED.",
        unlisted: &["claim_uuid", "skip_claim_check", "skip_heartbeat"],
        effect: Effect::Adds,
        ..WRITES
    },
    Tool {
        name: "journey_read",
        description: "Read the design record. show(revision): a summary. list(kind, status; both optional), get(id), \
            why(id), history(limit), diff(a, b). gate: advice on building.",
        unlisted: &["allow_sensitive", "apply"],
        refused: &[("apply", "only `journey_write` applies the gate")],
        ..READS
    },
    Tool {
        name: "journey_write",
        description: "Write the design record, which is never overwritten. add(kind, fields); with args {template: true} \
            it gives an example instead. update(id, fields). Other ops take args named as their command's flags, \
            such as supersede {id, by, because}, retire {id, reason}, assumption {id, status, evidence_id}. A \
            refusal lists what an op takes.",
        nests_arguments: true,
        ..WRITES
    },
];

/// One command that a tool runs.
struct Target {
    /// None if it is the tool's only one.
    op: Option<&'static str>,
    words: Vec<String>,
    row: &'static Row,
}

pub(super) struct Toolbox {
    table: Table,
    program: clap::Command,
}

impl Toolbox {
    pub(super) fn new(table: Table) -> Self {
        Self { table, program: built(table) }
    }

    pub(super) fn list(&self) -> Vec<model::Tool> {
        let more = Tool { name: MORE, description: "The next page of a reply that was paged.", ..READS };
        let cursor = JsonObject::from_iter([("cursor".into(), json!({"type": "string"}))]);
        TOOLS.iter().map(|tool| self.describe(tool)).chain([more.with(cursor, vec!["cursor".into()])]).collect()
    }

    /// The command that a call stands for, and the JSON that it is to take as its standard input.
    pub(super) fn invocation(&self, name: &str, mut arguments: JsonObject) -> Result<(Invocation, Option<Value>)> {
        arguments::require_within_limits(&arguments)?;
        arguments.retain(|_, value| !value.is_null());
        let tool =
            TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| Error::internal("there is no such tool"))?;
        let Target { op, words, row } = self.target(tool, arguments.remove("op"))?;
        unnest("args", &mut arguments)?;
        let json = (row.take_json)(op.unwrap_or_default(), &mut arguments);
        unnest("fields", &mut arguments)?;
        if let Some((_, why)) = tool.refused.iter().find(|(argument, _)| arguments.contains_key(*argument)) {
            return Err(refusal(*why));
        }
        Ok((arguments::parse(&self.program, words, arguments, |matches| Invocation::of(matches, self.table))?, json))
    }

    fn target(&self, tool: &Tool, asked: Option<Value>) -> Result<Target> {
        let (targets, asked) = (self.targets(tool), asked.as_ref().and_then(Value::as_str));
        let ops: Value = targets.iter().filter_map(|target| target.op).collect();
        let found = targets.into_iter().find(|target| target.op.is_none() || target.op == asked);
        found.ok_or_else(|| refusal(format!("`op` must be one of {ops}")))
    }

    fn targets(&self, tool: &Tool) -> Vec<Target> {
        let mut targets = Vec::new();
        for row in self.table {
            let target = |op, below: Option<&str>| Target {
                op,
                words: row.path.split(' ').chain(below).map(String::from).collect(),
                row,
            };
            for op in row.ops {
                match *op {
                    Op::Whole(name) if name == tool.name => targets.push(target(None, None)),
                    Op::Named(name, op) if name == tool.name => targets.push(target(Some(op), None)),
                    Op::Subcommands(name, ops) if name == tool.name => {
                        targets.extend(ops.iter().map(|op| target(Some(*op), Some(op))));
                    }
                    _ => {}
                }
            }
        }
        targets
    }

    fn describe(&self, tool: &Tool) -> model::Tool {
        let (targets, text) = (self.targets(tool), json!({"type": "string"}));
        let commands = targets.iter().filter_map(|target| arguments::find(&self.program, &target.words).ok());
        let listed =
            commands.flat_map(arguments::offered).filter(|arg| !tool.unlisted.contains(&arg.get_id().as_str()));
        let mut properties = JsonObject::from_iter([("worktree".into(), text.clone())]);
        if tool.nests_arguments {
            let object = json!({"type": "object", "properties": {}, "additionalProperties": true});
            let nested = [("kind", &text), ("id", &text), ("fields", &object), ("args", &object)];
            properties.extend(nested.map(|(name, schema)| (name.into(), schema.clone())));
        }
        let mut required = Vec::new();
        for arg in listed.filter(|_| !tool.nests_arguments) {
            let (name, schema) = (arg.get_id().to_string(), arguments::schema(arg));
            required.extend(arg.is_required_set().then(|| name.clone()));
            // Where two ops disagree, text will do for both.
            let known = properties.entry(name).or_insert(schema.clone());
            if *known != schema {
                *known = text.clone();
            }
        }
        let ops: Vec<&str> = targets.iter().filter_map(|target| target.op).collect();
        if !ops.is_empty() {
            properties.insert("op".into(), json!({"type": "string", "enum": ops}));
            required = vec!["op".into()];
        }
        tool.with(properties, required)
    }
}

impl Tool {
    fn with(&self, properties: JsonObject, required: Vec<String>) -> model::Tool {
        let mut schema =
            JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
        schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
        let is_read_only = self.effect == Effect::None;
        let annotations = ToolAnnotations::new().read_only(is_read_only).open_world(false);
        let annotations =
            if is_read_only { annotations } else { annotations.destructive(self.effect == Effect::Changes) };
        model::Tool::new(self.name, self.description, schema).with_annotations(annotations)
    }
}

/// Moves the members of the object `group` up among the other arguments.
fn unnest(group: &str, arguments: &mut JsonObject) -> Result<()> {
    match arguments.remove(group) {
        Some(Value::Object(members)) => arguments.extend(members.into_iter().filter(|(_, value)| !value.is_null())),
        Some(_) => return Err(refusal(format!("`{group}` must be an object"))),
        None => {}
    }
    Ok(())
}
