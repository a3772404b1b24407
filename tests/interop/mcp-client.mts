// The official TypeScript MCP client goes through the work loop, on the server that `init` configures.
// PROJECT_STATE names the binary. `.ci/run` compiles and runs this file.
/// <reference types="node" />

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const TASKS = ".taskmaster/tasks/tasks.json";
const binary = resolve(process.env.PROJECT_STATE ?? "target/debug/project-state");
const env = { PATH: `${dirname(binary)}${delimiter}${process.env.PATH}` };

/** A repository that is set up for Claude Code, with two tasks of which the second needs the first. */
function createProject(root: string, worktree: string): void {
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd: root, env, stdio: "pipe" });
  const tasks = [
    { id: 1, title: "Fares", status: "pending" },
    { id: 2, title: "Refunds", status: "pending", dependencies: [1] },
  ];
  mkdirSync(dirname(join(root, TASKS)), { recursive: true });
  writeFileSync(join(root, TASKS), JSON.stringify({ master: { tasks } }));
  run("git", "init");
  run("project-state", "init");
  run("git", "add", "--all");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--message", "first");
  run("git", "worktree", "add", worktree);
}

async function connect(root: string): Promise<Client> {
  const entry = JSON.parse(readFileSync(join(root, ".mcp.json"), "utf8")).mcpServers["project-state"];
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: entry.command, args: entry.args, env: { ...env, ...entry.env }, cwd: root }),
  );
  return client;
}

function firstStatus(root: string): string {
  return JSON.parse(readFileSync(join(root, TASKS), "utf8")).master.tasks[0].status;
}

test("an agent in a worktree reads, claims, records and closes", async (context) => {
  const scratch = mkdtempSync(join(tmpdir(), "project-state-"));
  context.after(() => rmSync(scratch, { recursive: true }));
  const [root, worktree] = [join(scratch, "main"), join(scratch, "worktree")];
  createProject(root, worktree);
  const client = await connect(root);
  context.after(() => client.close());

  async function call(name: string, args: Record<string, unknown>, isRefused = false): Promise<string> {
    const result = await client.callTool({ name, arguments: { ...args, worktree } });
    const [block] = result.content;
    assert(block?.type === "text");
    assert.equal(result.isError, isRefused, block.text);
    assert.equal(result.structuredContent, undefined);
    return block.text;
  }

  const { tools } = await client.listTools();
  assert(tools.some((tool) => tool.name === "claim"));
  assert(tools.every((tool) => tool.annotations?.openWorldHint === false));

  assert.match(await call("state", {}), /task:\/\/master\/1/);
  const order = await call("claim", { op: "next", agent: "first" });
  assert.match(order, /^# Fares$/m);
  const id = order.match(/^Claimed (\S+)/)?.[1];
  assert.match(await call("claim", { op: "create", agent: "second", uri: "task://master/1" }, true), /first/);

  await call("checkpoint", { op: "create", message: "Fares work", add_decisions: ["Store pence"], entities: ["src"] });
  assert.match(await call("list", { op: "recall", about: "src" }), /Store pence/);

  assert.match(await call("claim", { op: "done", id, close: true }), /^.*Closed.*$/);
  assert.deepEqual([firstStatus(worktree), firstStatus(root)], ["done", "pending"]);
  assert.match(await call("query", { op: "next_buildable" }), /task:\/\/master\/2/);
  await call("gate", { to: "VERIFIED" });
});
