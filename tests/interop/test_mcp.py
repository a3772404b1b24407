"""The official MCP client against the real server."""

import asyncio
import fcntl
import json
import re
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from conftest import BINARY, Project

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
OPENING = [{"id": 1, "method": "initialize", "params": HELLO}, {"method": "notifications/initialized"}]


def client(project, *flags, **options):
    server = StdioServerParameters(command=str(BINARY), args=["mcp", "--project-root", str(project.root), *flags])
    return Client(server, read_timeout_seconds=120, **options)


async def call(agent, tool, /, refused=False, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert bool(result.is_error) == refused, result
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def text(agent, tool, /, refused=False, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert (bool(result.is_error), result.structured_content) == (refused, None), result
    [block] = result.content
    return block.text


def lines(*messages):
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def tool_call(number, tool, **arguments):
    return {"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


async def buildable(agent):
    return [row["uri"] for row in (await call(agent, "query", op="next_buildable"))["next_buildable"]]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_goes_through_the_whole_loop(project, mode):
    project.map({"id": "a"}, {"id": "b", "dependencies": ["a"], "entry_point": "cli"})

    async def loop():
        async with client(project, mode=mode) as agent:
            await call(agent, "checkpoint", op="create", message="--start", decisions=["Begin with a"])
            assert "Begin with a" in json.dumps(await call(agent, "state", main_only=True))
            await call(agent, "claim", op="next", agent="first")
            [claim] = (await call(agent, "state"))["active_claims"]
            assert (claim["agent"], claim["uri"]) == ("first", "component://a")
            assert await call(agent, "query", op="impact", uri="a") == project.json("query impact --uri a")
            await call(agent, "query", op="focus_pack", uri="a")

            assert await buildable(agent) == ["component://a"]
            project.map({"id": "a", "status": "VERIFIED"}, {"id": "b", "dependencies": ["a"], "entry_point": "cli"})
            assert await buildable(agent) == ["component://b"]

            await call(agent, "checkpoint", op="create", message="a is done")
            await call(agent, "claim", op="done", id=claim["id"])
            await call(agent, "gate", to="VERIFIED")
            assert (await call(agent, "state"))["active_claims"] == []
            assert "a is done" in json.dumps(await call(agent, "list", op="checkpoints"))

            await call(agent, "journey_write", op="init", args={"name": "Ferry", "prompt": "Late boats"})
            fields = {"statement": "They forget the time", "risk": "HIGH", "importance": "HIGH"}
            receipt = await call(agent, "journey_write", op="add-assumption", args=fields)
            assert "They forget the time" in json.dumps(await call(agent, "journey_read", op="get", id=receipt["id"]))
            template = await call(agent, "journey_write", op="add", kind="study", args={"template": True})
            assert (await call(agent, "journey_write", op="add", kind="study", fields=template))["id"] == "STUDY-001"
            listed = await call(agent, "journey_read", op="list")
            assert [record["id"] for record in listed["records"]] == ["A-001", "STUDY-001"]

    asyncio.run(loop())
    assert project.json("verify")["latest"] == "fresh"


def test_an_agent_hands_over_and_another_closes_the_item_but_no_command_is_run(project):
    tasks = ".taskmaster/tasks/tasks.json"
    project.write(tasks, json.dumps({"master": {"tasks": [{"id": 1, "title": "Fares", "status": "pending"}]}}))

    async def loop():
        async with client(project) as agent:
            first = await call(agent, "claim", op="next", agent="first", under="task://master")
            await call(agent, "checkpoint", op="create", message="Begun", add_decisions=["Store pence"])
            await call(agent, "claim", op="abandon", id=first["id"], note="The table is missing")

            second = await call(agent, "claim", op="next", agent="second", under="task://master", resume=True)
            assert (second["title"], second["attempts"][0]["last_note"]) == ("Fares", "The table is missing")
            assert [decision["text"] for decision in second["decisions"]] == ["Store pence"]
            [hit] = (await call(agent, "list", op="recall", words="pence"))["hits"]
            assert (hit["author"], hit["about"]) == ("first", ["task://master/1"])

            marker = str(project.root / "ran")
            await call(agent, "claim", refused=True, op="done", id=second["id"], command=["touch", marker])
            assert (await call(agent, "claim", op="done", id=second["id"], close=True))["closed"]
            [finished] = (await call(agent, "list", op="standup", since="1h"))["finished"]
            assert (finished["agent"], finished["closed"], finished["checked"]) == ("second", True, None)

    asyncio.run(loop())
    assert project.load(tasks)["master"]["tasks"][0]["status"] == "done"
    assert not (project.root / "ran").exists()


def test_the_tools_are_few_and_small_and_every_op_is_a_command(project):
    async def ask():
        async with client(project) as agent:
            listed = await agent.list_tools()
            for tool in listed.tools:
                for op in tool.input_schema["properties"].get("op", {}).get("enum", []):
                    reply = json.dumps((await agent.call_tool(tool.name, {"op": op})).structured_content)
                    assert "is not one of" not in reply and "INTERNAL" not in reply
            return listed

    listed = asyncio.run(ask())
    assert len(listed.tools) <= 10
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True)) < 8500
    read_only = [tool.name for tool in listed.tools if tool.annotations.read_only_hint]
    assert read_only == ["state", "query", "list", "journey_read", "more"]
    assert [tool.annotations.open_world_hint for tool in listed.tools] == [False] * len(listed.tools)
    schemas = [schema for tool in listed.tools for schema in tool.input_schema["properties"].values()]
    assert all("properties" in schema for schema in schemas if schema["type"] == "object")


def test_a_refusal_is_a_tool_error_with_the_next_step(project):
    async def ask():
        async with client(project) as agent:
            for tool, arguments in [
                ("query", {"op": "impact", "uri": "ghost"}),
                ("query", {"op": "impact"}),
                ("query", {"op": "orphans", "project_root": "/"}),
                ("query", {"op": "rm"}),
                ("claim", {"op": "done", "id": "0000000"}),
                ("journey_read", {"op": "gate", "apply": True}),
                ("journey_write", {"op": "init", "args": {"name": "n", "prompt": "p"}, "fields": {"junk": 1}}),
                ("query", {"op": "diff", "to": 1}),
                ("more", {"cursor": "9.9"}),
            ]:
                assert (await call(agent, tool, refused=True, **arguments))["failure"]["next_step"]
            no_such_work = await call(agent, "claim", refused=True, op="next", agent="first", intent="docs")
            assert "without an intent" in no_such_work["failure"]["next_step"]
            assert await buildable(agent) == ["component://a"]

    asyncio.run(ask())


def test_a_tool_cannot_store_a_text_that_is_too_long_to_read_back(project):
    async def ask():
        async with client(project) as agent:
            arguments = {"name": "n", "prompt": "p" * (2**20 + 1), "allow_sensitive": True}
            reply = await call(agent, "journey_write", refused=True, op="init", args=arguments)
            assert "limit of 1 MiB" in reply["failure"]["message"]

    asyncio.run(ask())
    assert not (project.root / ".design-council").exists()


def test_a_failed_call_keeps_its_notices(project):
    (project.root / "progress/contract-map.yaml").write_text("components: [{id: a, dependencies: [ghost]}]")

    async def ask():
        async with client(project) as agent:
            reply = await call(agent, "query", refused=True, op="orphans", projection_id="0000000")
            assert reply["failure"]["code"] == "PROJECTION_ID_MISMATCH"
            assert "ghost" in reply["notices"][0]["message"]

    asyncio.run(ask())


def test_a_long_reply_is_paged_and_the_pages_join_to_the_whole(project):
    project.map(*({"id": f"part-{number}"} for number in range(2500)))

    async def ask():
        async with client(project) as agent:
            results = [await agent.call_tool("query", {"op": "orphans"})]
            while cursor := results[-1].structured_content["page"]["cursor"]:
                results.append(await agent.call_tool("more", {"cursor": cursor}))
            return results

    results = asyncio.run(ask())
    pages, texts = [it.structured_content for it in results], [it.content[0].text for it in results]
    assert len(pages) == pages[0]["page"]["of"] > 1
    assert [json.loads(page) for page in texts] == pages
    assert all(page.startswith('{"page":') and '"cursor"' in page[:60] and len(page) < 30_000 for page in texts)
    assert [row for page in pages for row in page.get("orphans", [])] == project.json("query orphans")["orphans"]


def test_pages_of_text_start_with_their_cursor_and_join_to_what_the_command_prints(project):
    project.map(*({"id": f"part-{number}"} for number in range(2500)))

    async def ask():
        async with client(project, "--replies", "text") as agent:
            pages = [await text(agent, "query", op="orphans")]
            while cursor := re.match(r'Page .* the cursor "(.+)"', pages[-1]):
                pages.append(await text(agent, "more", cursor=cursor[1]))
            return pages

    pages = asyncio.run(ask())
    assert len(pages) > 1 and all(len(page) < 30_000 for page in pages)
    assert "".join(page.partition("\n")[2] for page in pages) + "\n" == project.run("query orphans --format text")


def test_text_replies_are_what_the_commands_print_and_a_receipt_is_a_line(project):
    async def ask():
        async with client(project, "--replies", "text") as agent:
            assert await text(agent, "state") + "\n" == project.run("state")
            claim = (await text(agent, "claim", op="next", agent="first")).split()[1]
            receipts = [
                await text(agent, "checkpoint", op="create", message="Begun", add_decisions=["One", "Two"]),
                await text(agent, "task", op="add", text="Later"),
                await text(agent, "claim", op="renew", id=claim, note="Half\nway"),
                await text(agent, "claim", op="done", id=claim),
                await text(agent, "journey_write", op="init", args={"name": "Ferry", "prompt": "Late boats"}),
            ]
            assert [len(receipt.splitlines()) for receipt in receipts] == [1] * 5, receipts
            assert "Still open" in receipts[3]
            for arguments in [{"op": "impact", "uri": "ghost"}, {"op": "rm"}]:
                assert re.match(r"error\[\w+]: .+\n  next: ", await text(agent, "query", refused=True, **arguments))

    asyncio.run(ask())


def test_the_pack_in_a_claim_has_the_ceiling_of_focus_pack(project):
    users = ({"id": f"user-{number}", "dependencies": ["a"], "purpose": "word " * 60} for number in range(200))
    project.map({"id": "a"}, *users)
    assert 18_000 < project.json("query focus_pack --uri a")["token_count"] < 60_000

    async def ask():
        async with client(project) as agent:
            asked = await call(agent, "query", op="focus_pack", uri="a")
            for resume in [False, True]:
                pack = (await call(agent, "claim", op="next", agent="first", resume=resume))["focus_pack"]
                assert (pack["error"], pack["ceiling"]) == (asked["error"], asked["ceiling"])

    asyncio.run(ask())


def test_a_call_is_about_the_worktree_that_it_names_and_no_other_repository(project, tmp_path):
    worktree, stranger = Project(tmp_path / "worktree"), Project(tmp_path / "stranger")
    stranger.map({"id": "theirs"})
    for repository in [project, stranger]:
        for step in [["init"], ["add", "--all"], ["commit", "--message", "first"]]:
            repository.git(*step)
    project.git("worktree", "add", worktree.root)
    worktree.map({"id": "a", "dependencies": ["ghost"]})

    async def ask():
        async with client(project) as agent:
            for folder in [worktree.root, worktree.root / "progress"]:
                closed = await call(agent, "gate", refused=True, to="VERIFIED", worktree=str(folder))
                assert "ghost" in json.dumps(closed["reasons"])
            assert (await call(agent, "gate", to="VERIFIED"))["passed"]

            await call(agent, "claim", op="create", agent="first", scope="Mend it", worktree=str(worktree.root))
            [claim] = (await call(agent, "state"))["active_claims"]
            assert claim["project_root"] == str(worktree.root.resolve())

            project.git("worktree", "remove", "--force", worktree.root)
            for folder in [stranger.root, tmp_path, worktree.root]:
                refusal = await call(agent, "query", refused=True, op="orphans", worktree=str(folder))
                assert refusal["failure"]["code"] == "PROJECT_NOT_FOUND"
            await call(agent, "state", refused=True, worktree=7)

    asyncio.run(ask())
    assert not (stranger.root / ".project-state").exists()


def test_a_call_that_is_cancelled_while_it_waits_its_turn_makes_no_claim(project):
    project.write(".project-state/.build.lock", "")
    command = [BINARY, "mcp", "--project-root", project.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def exchange(*messages):
            """Sends them, and gives the reply to the last."""
            server.stdin.write(lines(*messages))
            server.stdin.flush()
            return next(reply for reply in map(json.loads, server.stdout) if reply["id"] == messages[-1]["id"])

        exchange(*OPENING, {"id": 2, "method": "ping"})
        with open(project.root / ".project-state/.build.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            waiting = [tool_call(3, "gate", to="VERIFIED"), tool_call(4, "claim", op="next", agent="cancelled")]
            exchange(*waiting, {"id": 5, "method": "ping"})
            exchange({"method": "notifications/cancelled", "params": {"requestId": 4}}, {"id": 6, "method": "ping"})
        exchange(tool_call(7, "claim", op="next", agent="patient"))
    assert [claim["agent"] for claim in project.json("claim list --all --json")["claims"]] == ["patient"]


def test_two_clients_racing_for_a_task_get_one_winner(project):
    async def race():
        async with client(project) as one, client(project) as other:
            for lap in range(10):
                await call(one, "task", op="add", text="Race", id=f"lap-{lap}")
                claims = [
                    agent.call_tool("claim", {"op": "create", "agent": name, "task_id": f"lap-{lap}"})
                    for name, agent in [("one", one), ("other", other)]
                ]
                assert sorted(bool(result.is_error) for result in await asyncio.gather(*claims)) == [False, True]
            assert len((await call(other, "state"))["active_claims"]) == 10

    asyncio.run(race())


def test_it_answers_what_it_was_asked_prints_only_protocol_and_ends_with_its_input(project):
    command = [BINARY, "mcp", "--log-level", "info", "--project-root", project.root]
    for sent, answered in [(lines(*OPENING, tool_call(2, "gate", to="VERIFIED")), [1, 2]), ("", [])]:
        ended = subprocess.run(command, input=sent, capture_output=True, text=True, timeout=120, check=True)
        assert [json.loads(line)["id"] for line in ended.stdout.splitlines()] == answered
