"""The official MCP client against the real server."""

import asyncio
import json
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from conftest import BINARY


def client(project, **options):
    server = StdioServerParameters(command=str(BINARY), args=["mcp", "--project-root", str(project.root)])
    return Client(server, read_timeout_seconds=120, **options)


async def call(agent, tool, /, refused=False, **arguments):
    result = await agent.call_tool(tool, arguments)
    assert bool(result.is_error) == refused, result
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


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
            pages = [await call(agent, "query", op="orphans")]
            while cursor := pages[-1]["page"]["cursor"]:
                pages.append(await call(agent, "more", cursor=cursor))
            return pages

    pages = asyncio.run(ask())
    assert len(pages) == pages[0]["page"]["of"] > 1
    assert [row for page in pages for row in page.get("orphans", [])] == project.json("query orphans")["orphans"]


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
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "gate", "arguments": {"to": "VERIFIED"}}},
    ]
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    command = [BINARY, "mcp", "--log-level", "info", "--project-root", project.root]
    for sent, answered in [(lines, [1, 2]), ("", [])]:
        ended = subprocess.run(command, input=sent, capture_output=True, text=True, timeout=120, check=True)
        assert [json.loads(line)["id"] for line in ended.stdout.splitlines()] == answered
