"""The scenarios that record.py records. Changing them changes no recording that exists."""

import json
import shutil
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/ferry-booking"
MAP = "progress/contract-map.yaml"
LEDGER = "progress/integration-ledger.md"
LATEST = ".project-state/latest.json"
CLAIM = "6f1c2d3e-4a5b-4c6d-8e7f-90a1b2c3d4e5"

SMALL_MAP = """components:
- {id: piers, status: VERIFIED, source_paths: [src/piers/], test_paths: {unit: tests/piers.py}}
- {id: tides, purpose: Predict low water., dependencies: [piers], source_paths: [src/tides.py]}
- {id: berths, purpose: Assign a berth., dependencies: [tides], entry_point: cli}
- {id: fuel, dependencies: [piers], entry_point: cron}
"""
FAULTY_MAP = """components:
- {id: a, dependencies: [b]}
- {id: b, dependencies: [a]}
- {id: c, dependencies: [ghost]}
- {id: d, status: ALMOST, entry_point: cli}
- {id: d}
"""


def nothing(_):
    pass


def commit(project):
    project.do("git", "init --initial-branch trunk")
    project.do("git", "add progress/contract-map.yaml")
    project.do("git", "commit --message first")


def example_ledgers(project):
    others = shutil.ignore_patterns(".design-council", ".project-state*", ".ledger")
    shutil.copytree(EXAMPLE, project.workspace.root, ignore=others, dirs_exist_ok=True)


def tracker_files(project):
    def bead(number, title, status, priority, *needs):
        dependencies = [
            {"issue_id": f"pier-{number}", "depends_on_id": f"pier-{need}", "type": kind} for kind, need in needs
        ]
        item = {"id": f"pier-{number}", "title": title, "description": f"{title} before the season."}
        item |= {"status": status, "priority": priority, "issue_type": "task", "updated_at": "2024-02-01T09:00:00Z"}
        return json.dumps(item | {"dependencies": dependencies}) + "\n"

    def task(number, title, status, *needs, **more):
        item = {"id": number, "title": title, "description": f"{title} for the new route.", "status": status}
        return item | {"dependencies": needs} | more

    beads = [
        bead(1, "Survey the ramp", "closed", 1),
        bead(2, "Mend the ramp", "open", 1, ("blocks", 1)),
        bead(3, "Paint the ramp", "open", 2, ("blocks", 2)),
        bead(4, "Open the ramp", "open", 2, ("blocks", 3)),
        bead(5, "Light the pier", "open", 3),
        bead(6, "Buy lamps", "in_progress", 3, ("parent-child", 5)),
        bead(7, "Dredge the berth", "deferred", 4),
    ]
    subtasks = [task(1, "Draft the fares", "pending"), task(2, "Print the fares", "pending", 1)]
    tasks = [
        task(1, "Chart the crossing", "done", priority="high"),
        task(2, "Set the fares", "pending", 1, priority="medium", subtasks=subtasks),
        task(3, "Hire a band", "cancelled", priority="low"),
    ]
    project.do("write", ".beads/issues.jsonl", "".join(beads))
    project.do("write", ".taskmaster/tasks/tasks.json", json.dumps({"master": {"tasks": tasks}}, indent=2) + "\n")


def small_map(project):
    project.do("write", MAP, SMALL_MAP)


def command_line(project):
    pending = [""]
    while pending:
        command = pending.pop(0)
        subcommands = project.do("help", command)["subcommands"]
        pending += [f"{command} {name}".strip() for name in subcommands if name != "help"]
    project.do("mcp", "tools/list", {})
    for command in ["--version", "completions bash", "man"]:
        project.do("status", command)
    for command in ["no-such-command", "query impact", "gate --to NOWHERE", "claim next --agent a --ttl 0"]:
        project.run(command, exit=2)
    for command in ["query orphans", "journey show --json", "claim next --agent a --json", "checkpoint show --json"]:
        project.run(command, exit=1)
    project.run("init --starter --json")
    project.do("read", ".mcp.json")
    project.run("query next_buildable")
    project.run("doctor --json")
    project.run("init --uninstall --json")


def example_queries(project):
    project.run("query orphans --no-self-heal", exit=1)
    project.run("reconcile --promote")
    project.do("read", LATEST)
    for query in [
        "next_buildable",
        "next-buildable --limit 1 --no-self-heal",
        "impact --uri timetable",
        "impact --uri capability://payments.refund",
        "resolve --uri fares",
        "resolve --uri capability://bookings.reserve",
        "resolve --uri flow://storm-refund",
        "resolve --uri skeleton://checkout#pay_form.submit",
        "resolve --uri token://color.harbour",
        "by_status --status VERIFIED",
        "by_status --status SCAFFOLDED",
        "by_status --status PLANNED --modifier BLOCKED",
        "orphans",
        "findings",
        "search --text deck space --limit 3",
        "why --uri bookings.cancel",
        "why --uri bookings.cancel --to timetable",
        "why --uri timetable --to fares",
        "critical_path",
        "affected --files ferry/fares.py ferry/deck/lanes.py notes.txt",
        "focus_pack --uri refund --include-tests --include-observations",
        "focus_pack --uri bookings.hold --depth 1 --relevance strict",
    ]:
        project.run(f"query {query}")
    project.run("query resolve --uri faress", exit=1)
    project.run("query orphans --projection-id 0000000", exit=1)
    project.run("query orphans --at 9", exit=1)
    project.run("query focus_pack --uri refund --part 9", exit=1)
    project.run("gate --to VERIFIED --uri fares")
    project.run("state --json")
    project.do("mcp", "tools/call", {"name": "query", "arguments": {"op": "impact", "uri": "fares"}})
    project.do("mcp", "tools/call", {"name": "gate", "arguments": {"to": "INTEGRATED"}})
    for command in ["graph", "graph --format dot --uri fares", "report --out report.html", "state --compact"]:
        project.do("status", command)


def tracker_queries(project):
    project.run("reconcile --promote")
    project.do("read", LATEST)
    for query in [
        "next_buildable",
        "critical_path",
        "findings",
        "orphans",
        "by_status --status VERIFIED",
        "search --text ramp",
        "impact --uri task://beads/pier-2",
        "why --uri task://beads/pier-4",
        "resolve --uri task://beads/pier-3",
        "resolve --uri task://master/2.2",
        "focus_pack --uri task://master/2.1",
    ]:
        project.run(f"query {query}")
    project.run("gate --to INTEGRATED")
    project.run("claim next --agent early --json")
    project.run("state --json")


def promote_three_generations(project, last_component):
    project.run("reconcile")
    project.run("promote")
    project.run("promote")
    project.run("reconcile")
    project.do("write", LEDGER, "| WP-1 | tides | SCAFFOLDED | 0 | piers |\n")
    project.run("gate --to INTEGRATED")
    terms = "expected_generations: {tides: 0}\nlease_until: '2999-01-01T00:00:00Z'\n"
    project.do("write", f".ledger/claims/{CLAIM}.claim.yaml", f"claim_uuid: {CLAIM}\n{terms}")
    project.do("edit", MAP, "- {id: fuel,", f"- {last_component}\n- {{id: fuel,")
    project.run(f"reconcile --claim-uuid {CLAIM} --skip-heartbeat")
    project.run(f"promote --claim-uuid {CLAIM}")


def read_generations(project):
    for command in ["log --json", "log --json --type Promoted --limit 1", "diff", "diff 1 2"]:
        project.run(command)
    for query in ["next_buildable --at 1", "focus_pack --uri tides --at 2", "findings --at 3"]:
        project.run(f"query {query}")


def pipeline(project):
    promote_three_generations(project, "{id: crew, dependencies: [berths]}")
    read_generations(project)
    project.run("verify")
    project.run("reconcile --force --promote")
    project.run("reconcile --claim-uuid 00000000-0000-4000-8000-000000000000 --force", exit=1)

    project.do("edit", LATEST, "Assign a berth", "Assign a bench")
    project.run("query orphans", exit=1)
    project.run("verify", exit=1)
    project.run("reconcile --force --promote")

    project.do("write", MAP, FAULTY_MAP)
    project.run("promote", exit=1)
    project.run("query findings")
    project.run("query why --uri c")
    project.run("gate --to VERIFIED", exit=1)
    project.run("gate --to VERIFIED --uri d")
    for refused in ["components: [a\n", "components: []\ncomponents: []\n", "<<<<<<< ours\ncomponents: []\n", ""]:
        project.do("write", MAP, refused)
        project.run("reconcile", exit=1)


def write_coordination(project):
    commit(project)
    project.run("task add 'Test the tides' --intent test --json")
    project.run("task add 'Describe the tides' --id docs --intent-hint docs --blocked-by t-1 --json")
    project.run("task add 'Ask the harbour office' --id ask --json")
    draft = {
        "message": "Tides are modelled",
        "objective": "Never strand a ferry",
        "summary": "Spring tides are next.",
        "decisions": ["Store metres"],
        "assumptions": ["The gauge is right"],
        "open_questions": ["Which datum?"],
        "entities": ["tides"],
        "tasks": [{"id": "gauge", "text": "Read the gauge", "intent_hint": "investigate"}],
        "artifacts": [{"label": "Reading", "content": "1.4 m"}],
        "author_agent": "early",
    }
    first = project.run("checkpoint create --json", json.dumps(draft))["id"]
    project.run(f"checkpoint note {first} --text 'Checked at the pier' --kind milestone --json")
    project.run(f"fork {first} --branch feet --json")
    project.run("checkpoint create -m 'Try feet' --branch feet --decision 'Store feet' --agent early --json")
    project.run("checkpoint create -m 'Try fathoms' --branch fathoms --agent early --json")
    project.run("branch close fathoms --disposition abandoned --json")
    project.run(f"checkpoint create -m 'Datum chosen' --parent {first} --agent early --json")
    project.run(f"checkpoint create -m Late --parent {first} --json", exit=1)

    finished = project.run("claim next --agent early --intent test --json")["id"]
    project.run("claim create --agent late --task-id t-1 --json", exit=1)
    project.run(f"claim renew {finished} --ttl 8 --json")
    project.run(f"claim done {finished} --json")
    abandoned = project.run("claim create --agent late --uri fuel --json")["id"]
    project.run(f"claim abandon {abandoned} --json")
    project.run("claim create --agent late --uri tides --intent-type implement --json")
    project.run("claim create --agent night --scope 'Reading the logs' --json")
    for command in ["drop ask", "reopen ask", "done gauge"]:
        project.run(f"task {command} --json")


def read_coordination(project):
    oldest = project.run("checkpoint list --json")["checkpoints"][-1]["id"]
    for command in [
        "state",
        f"state --main-only --since {oldest}",
        "current",
        "checkpoint show",
        f"restore {oldest}",
        "branch list",
        "compare main feet",
        "task list",
        "task list --status open",
        "claim list",
        "claim list --all",
    ]:
        project.run(f"{command} --json")


def coordination(project):
    write_coordination(project)
    read_coordination(project)
    project.run("task done nothing --json", exit=1)
    project.run("checkpoint create --json", '{"message": 1}', exit=1)
    project.do("write", "src/tides.py", "")
    project.run("query affected")
    for name, arguments in [
        ("task", {"op": "add", "text": "Oil the winch"}),
        ("claim", {"op": "create", "agent": "noon", "task_id": "ask"}),
        ("claim", {"op": "create", "agent": "dusk", "task_id": "ask"}),
        ("checkpoint", {"op": "create", "message": "Winch oiled", "author_agent": "early"}),
        ("list", {"op": "tasks"}),
        ("state", {}),
    ]:
        project.do("mcp", "tools/call", {"name": name, "arguments": arguments})


def write_journey(project):
    for command in [
        "init --name Pier --prompt 'Vans wait at low water' --project-id DC-PIER",
        "set --frame 'Nobody knows when the ramp is usable' --outcome 'No wasted trips'",
        "set --reversibility EASY --consequence-of-error MEDIUM",
        "add-evidence --claim 'The ramp is dry twice a day' --provenance AUTHORITATIVE_RESEARCH"
        " --confidence 0.9 --strength 4 --source-ref 'tide tables'",
        "add-assumption --statement 'Drivers read notices' --risk HIGH --importance HIGH",
        "add-assumption --statement 'Low water closes the ramp' --risk MEDIUM --importance HIGH",
        "assumption A-002 --status RESOLVED --evidence-id E-001",
        "add pov --user 'A driver' --need 'a sign' --insight 'signs are late' --evidence-id E-001",
        "add pov --user 'A driver' --need 'a forecast' --insight 'tides are known' --evidence-id E-001",
        "supersede POV-001 --by POV-002 --because E-001",
        "add need --statement 'Know before leaving' --set weight=1.50",
        "add idea --statement 'A floating ramp' --territory RADICAL --origin USER",
        "retire IDEA-001 --reason 'Too dear'",
        "add council-round --task 'Frame it' --selected-members mei-tanaka",
        "participate-start --activity POV_HMW --mode COLLABORATE",
        "participate-add --session-id PS-001 --kind HMW --content 'How might we warn drivers?'",
    ]:
        project.run(f"journey {command} --json")


def read_journey(project):
    for command in [
        "show",
        "show --revision 3",
        "list assumption",
        "list council-round",
        "get E-001",
        "get UC-001",
        "why POV-001",
        "history",
        "diff 4 9",
        "burndown",
        "verify",
        "export",
    ]:
        project.run(f"journey {command} --json")
    project.run("journey gate")
    project.run("journey validate")


def journey(project):
    write_journey(project)
    read_journey(project)
    project.do("read", ".design-council/project.json")
    project.run("state --json")
    project.run("journey hook", '{"cwd": "."}')
    project.do("mcp", "tools/call", {"name": "journey_read", "arguments": {"op": "get", "id": "A-001"}})
    project.do("mcp", "tools/call", {"name": "journey_write", "arguments": {"op": "view", "args": {"mode": "COMPACT"}}})
    for refused in [
        "init --name Again --prompt again",
        "get E-009",
        "assumption A-001 --status RESOLVED",
        "add need --statement 'Write to skipper@example.org'",
    ]:
        project.run(f"journey {refused} --json", exit=1)


def store_everything(project):
    small_map(project)
    # The cycle is a finding, so that observations are stored too.
    promote_three_generations(project, "{id: crew, dependencies: [crew], entry_point: cli}")
    write_journey(project)
    write_coordination(project)


def open_everything(project):
    commit(project)
    exported = project.do("run", "export")["stdout"]
    read_generations(project)
    read_journey(project)

    # From here on the stored projection is stale, whether or not the binary projects by the same rules.
    project.do("edit", LEDGER, "SCAFFOLDED", "UNIT_TESTED")
    project.run("verify")
    project.run("reconcile --promote")
    project.run("diff")
    read_coordination(project)

    lines = (json.dumps(line, sort_keys=True, separators=(",", ":"), ensure_ascii=False) for line in exported)
    project.run("import --store imported --json", "\n".join(lines) + "\n")
    project.run("claim list --all --store imported --json")
    project.run("claim create --agent noon --uri tides --json")
    project.run("checkpoint create -m 'Carried on' --agent early --json")
    project.run("journey add need --statement 'A dry wait' --json")
    project.run("journey verify --json")


def store_a_fresh_projection(project):
    small_map(project)
    project.run("reconcile --promote")
    project.run("query focus_pack --uri tides")


def ask_the_stored_projection(project):
    for query in ["next_buildable", "focus_pack --uri tides", "impact --uri piers"]:
        project.do("answer", f"query {query}")


# Each scenario's preparation, of which the resulting files are kept, and the steps that are recorded on those files.
SCENARIOS = {
    "command-line": (nothing, command_line),
    "ledgers": (example_ledgers, example_queries),
    "trackers": (tracker_files, tracker_queries),
    "pipeline": (small_map, pipeline),
    "coordination": (small_map, coordination),
    "journey": (nothing, journey),
    "promoted": (store_a_fresh_projection, ask_the_stored_projection),
    "stored": (store_everything, open_everything),
}
