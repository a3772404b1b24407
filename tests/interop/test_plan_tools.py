"""Our answers against those of the real `backlog` and `openspec` commands, which also read what `--close` wrote."""

import json
import os
import random
import subprocess
from pathlib import Path
from typing import Any

import pytest

from conftest import Project

QUIET = {"DO_NOT_TRACK": "1", "OPENSPEC_TELEMETRY": "0", "OPENSPEC_NO_UPDATE_CHECK": "1", "CI": "1"}
CONFIG = """project_name: Ferry
task_prefix: fer
statuses: [To Do, In Progress, Review, Shipped]
filesystem_only: true
onStatusChange: touch ran
"""


@pytest.fixture
def plan(tmp_path: Path) -> Project:
    return Project(tmp_path / "ferry")


def tool(plan: Project, command: str) -> Any:
    environment = {"PATH": os.environ["PATH"], "HOME": str(plan.root.parent), **QUIET}
    done = subprocess.run(
        command.split(), cwd=plan.root, env=environment, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def close(plan: Project, how: str) -> str:
    """Claims and closes one item, and gives the last part of its URI."""
    claim = plan.json(f"claim {how} --agent a1 --json")
    assert plan.json(f"claim done {claim['id']} --close --json")["closed"]
    return str(claim["uri"].rsplit("/", 1)[1])


def write_backlog(plan: Project, seed: int) -> dict[str, str]:
    """Sixty random tasks. Gives the parent of each subtask."""
    rng = random.Random(seed)
    plan.write("backlog/config.yml", CONFIG)
    parents = {}
    for number in range(1, 61):
        folder = rng.choice(["tasks"] * 7 + ["completed", "archive/tasks", "drafts"])
        status = rng.choice(["To Do", "To Do", "To Do", "In Progress", "Review", "Shipped", "shipped", "'Shipped'"])
        spellings = ["FER-{}"] * 6 + ["fer-{}", "FER-0{}", "{}", "task-{}"]
        needs = [rng.choice(spellings).format(rng.randrange(1, number)) for _ in range(rng.randrange(3)) if number > 1]
        keys = [f"id: {rng.choice(['FER', 'fer'])}-{number}", f"title: >-\n  Step\n  {number}", f"status: {status}"]
        keys += [f"dependencies: {json.dumps(needs)}", rng.choice(["assignee: []", "assignee: @a1", "assignee: [@a1]"])]
        # Nothing needs the last few, so none waits for its own parent.
        if number <= 55 and rng.random() < 0.2:
            parents[f"fer-{number}"] = f"fer-{rng.randrange(56, 61)}"
            keys.append(f"parent_task_id: {parents[f'fer-{number}']}")
        if number > 55:
            keys[3] = f"dependencies: {rng.choice(['[]', '[FER-999]'])}"
        text = "\n".join(["---", *keys, rng.choice(["---\n", "---"]) + "## Description", "運賃", ""])
        plan.write(f"backlog/{folder}/fer-{number} - Step.md", text.replace("\n", rng.choice(["\n", "\r\n"])))
    plan.write("backlog/tasks/readme.md", "Not a task.")
    return parents


def assert_same_ready_list(plan: Project, parents: dict[str, str]) -> set[str]:
    tasks = tool(plan, "backlog task list --json")["tasks"]
    unfinished = {task["id"].lower() for task in tasks if task["status"].lower() != "shipped"}
    theirs = {task["id"].lower() for task in tool(plan, "backlog task list --ready --json")["tasks"]}
    ours = {row["uri"].removeprefix("task://backlog/") for row in plan.json("query next_buildable")["next_buildable"]}
    assert ours == theirs - {parent for child, parent in parents.items() if child in unfinished}
    assert 5 < len(ours) < len(unfinished)
    return unfinished


@pytest.mark.parametrize("seed", range(3))
def test_the_ready_list_is_backlogs_less_parents_of_open_tasks_before_and_after_closing(
    plan: Project, seed: int
) -> None:
    parents = write_backlog(plan, seed)
    unfinished = assert_same_ready_list(plan, parents)
    closed = {close(plan, "next") for _ in range(3)}
    assert assert_same_ready_list(plan, parents) == unfinished - closed
    assert len(closed & unfinished) == 3
    assert not (plan.root / "ran").exists()


def test_we_differ_from_backlog_only_where_the_last_status_is_not_the_finishing_one(plan: Project) -> None:
    def configure(statuses: str) -> None:
        plan.write("backlog/config.yml", CONFIG.replace("Review, Shipped", statuses))

    def theirs() -> set[str]:
        return {task["id"].lower() for task in tool(plan, "backlog task list --ready --json")["tasks"]}

    configure("Done, Blocked")
    tasks = [("Done", ""), ("Blocked", ""), ("To Do", "FER-1"), ("To Do", "FER-2")]
    for number, (status, need) in enumerate(tasks, 1):
        keys = f"id: FER-{number}\ntitle: Step {number}\nstatus: {status}\ndependencies: [{need}]"
        plan.write(f"backlog/tasks/fer-{number} - Step.md", f"---\n{keys}\n---\n")
    # It offers the work that is done, and the work that waits for a blocked task.
    assert theirs() == {"fer-1", "fer-4"}
    assert [row["uri"] for row in plan.json("query next_buildable")["next_buildable"]] == ["task://backlog/fer-3"]
    assert close(plan, "next") == "fer-3"
    # With `Done` last it agrees, but for offering the blocked task itself.
    configure("Blocked, Done")
    assert theirs() == {"fer-2"}
    assert plan.json("query next_buildable")["next_buildable"] == []


ODD_BOXES = """## 1. Fares
- [x] 1.1 Done
* [X] 1.2 Done too
+ [ ] 1.3 Open
  - [~] 1.3.1 Partly
\t- [] 1.3.2 Empty
1. [ x ] Padded
2) [-] Dropped
-[ ]Tight
- [1] A digit
- [WIP] No task
- [A](https://example.com)
- [ ](https://example.com)
> - [ ] Quoted
### [ ] A heading
```
- [ ] In a fence
```
<!--
- [x] In a comment
-->
- [ ] 1.3 Repeated
- [ ]
"""
SCHEMA = """name: lean
version: 1
artifacts: [{id: steps, generates: steps.md, description: Steps, template: steps.md, requires: []}]
apply: {requires: [steps], tracks: steps.md}
"""


def same_counts(plan: Project) -> dict[str, tuple[int, int]]:
    theirs = {
        it["name"]: (it["completedTasks"], it["totalTasks"]) for it in tool(plan, "openspec list --json")["changes"]
    }
    groups = plan.json("query progress")["groups"]
    assert {it["uri"].removeprefix("task://openspec/"): (it["finished"], it["total"]) for it in groups} == theirs
    return theirs


def test_the_counts_are_openspecs_before_and_after_closing(plan: Project) -> None:
    plan.write("openspec/config.yaml", "schema: spec-driven\n")
    plan.write("openspec/changes/odd/tasks.md", ODD_BOXES)
    plan.write("openspec/changes/windows/tasks.md", "\ufeff- [ ] 1.1 運賃\r\n- [ ] 1.2 Round\r\n")
    plan.write("openspec/changes/idea/proposal.md", "## Why\nBecause.\n")
    plan.write("openspec/changes/archive/2026-01-01-old/tasks.md", "- [ ] 1.1 Left open\n")
    plan.write("openspec/schemas/lean/schema.yaml", SCHEMA)
    plan.write("openspec/changes/lean/.openspec.yaml", "schema: lean\n")
    plan.write("openspec/changes/lean/steps.md", "- [x] One\n- [ ] Two\n")
    assert same_counts(plan) == {"odd": (4, 14), "windows": (0, 2), "idea": (0, 0), "lean": (1, 2)}

    close(plan, "create --uri task://openspec/windows/1.2")
    tasks = tool(plan, "openspec instructions apply --change windows --json")["tasks"]
    assert [task["done"] for task in tasks] == [False, True]
    while plan.json("query next_buildable")["next_buildable"]:
        close(plan, "next")
    # The dropped box stays open. Once it is ticked, the box before a link is a link to both of us, and not counted.
    assert same_counts(plan) == {"odd": (12, 13), "windows": (2, 2), "idea": (0, 0), "lean": (2, 2)}
