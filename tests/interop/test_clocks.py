"""The real binary under clocks that faketime has set wrong."""

import json
import subprocess

import pytest

from conftest import BINARY


def run_at(project, clock, arguments):
    command = ["faketime", "-f", clock, BINARY, *arguments.split(), "--project-root", project.root]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert ended.returncode == 0 and "panicked" not in ended.stderr, ended.stderr
    return ended.stdout


def test_a_claim_from_the_future_is_flagged_and_can_be_taken_over(project):
    run_at(project, "+3650d", "claim next --agent early --ttl 1")
    project.run("claim list")
    assert "CLAIM_FROM_THE_FUTURE" in project.stderr
    assert "dated after the present" in project.run("doctor", status=1)
    order = project.json("claim next --agent now --json")
    assert [(attempt["agent"], attempt["status"]) for attempt in order["attempts"]] == [("early", "taken_over")]


def test_a_slightly_fast_clock_frees_nothing_and_a_renewal_mends_a_very_fast_one(project):
    claim = json.loads(run_at(project, "+10m", "claim next --agent early --json"))
    project.run("claim next --agent now", status=1)
    run_at(project, "+3650d", f"claim renew {claim['id']}")
    project.run(f"claim renew {claim['id']}")
    project.run("claim next --agent now", status=1)


@pytest.mark.parametrize("clock", ["@1969-06-01 00:00:00", "@1970-01-01 00:00:00", "+8100y"])
def test_no_clock_causes_a_panic(project, clock):
    for arguments in [
        "reconcile --promote",
        "query next_buildable",
        "claim next --agent a",
        "checkpoint create -m m",
        "state",
        "standup",
        "journey init --name n --prompt p",
        "verify",
    ]:
        run_at(project, clock, arguments)
