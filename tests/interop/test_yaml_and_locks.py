import fcntl
import json
import os
import random
import re
import threading
from contextlib import contextmanager

import pytest
import yaml

ACTIVE = ".process-observations/active.yaml"
CLAIM = "12345678-1234-4234-8234-123456789012"
TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
LOOKALIKES = [
    *"yes No on OFF y n null ~ true 007 0o7 0x1f 0b11 1_000 12:30 1e3 1.5 .inf .nan +1".split(),
    *"= << - ? : # & * ! | > % @ ` ---".split(),
    *["", " padded ", "a: b", "a #b", "two\nlines\n", "tab\t", "'\"\\", "\x7f\x85\xa0\u2028\ufeff", "é😀"],
    *["2026-03-02", "2026-03-02T09:00:00Z", "2026-03-02 09:00:00", "123e456789012345"],
    *["9" * 40, "k" * 2000, "word " * 60],
]


@contextmanager
def flock(path, flags=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX | flags)
        yield


def foreign_content():
    rng = random.Random(5)
    noise = ["".join(rng.choices("01:_-.e+ #'\"\n,[]{}Txo", k=rng.randint(1, 6))) for _ in range(3000)]
    return {
        "strings": LOOKALIKES + noise,
        "keys": dict.fromkeys(LOOKALIKES + noise, 1),
        "others": [None, True, False, 0, -7, 2**62, 0.5, 1.0, 1e16, 1e-7, [], {}, [[1], {"a": [{}]}]],
    }


def assert_same_values(actual, expected):
    """Through JSON, because in Python `1 == 1.0 == True`."""
    assert json.dumps(actual, sort_keys=True, indent=0).split("\n") == json.dumps(
        expected, sort_keys=True, indent=0
    ).split("\n")


def test_active_yaml_loads_to_the_same_values(project):
    theirs = {"status": "open", "last_seen": "2026-03-02T09:00:00Z", "unknown": foreign_content()}
    project.write(ACTIVE, yaml.safe_dump({"observations": {"theirs": theirs}, "note": "no"}, allow_unicode=True))
    project.map({"id": "a", "dependencies": ["on"]})
    for _ in range(2):
        assert project.json("reconcile --force", CLAUDE_SESSION_ID="12:30")["observations_emitted"] == 1

    active = project.load(ACTIVE)
    assert_same_values(active["observations"].pop("theirs"), theirs)
    assert (active["note"], active["project_id"]) == ("no", "2026-01-01")
    [(key, ours)] = active["observations"].items()
    events = [json.loads(line) for line in project.read(".process-observations/events.jsonl").splitlines()]
    assert re.fullmatch(r"[a-z0-9:_-]{1,120}", key) and all(len(event) == 13 for event in events)
    assert TIMESTAMP.fullmatch(active["generated_at"])
    evidence = ["event_id", "observed_by", "session_id", "severity", "ts"]
    shared = ["category", "dedup_key", "related", "root_cause_hypothesis", "severity", "subject", "suggested_fix"]
    assert ours == {
        **{name: events[1][name] for name in [*shared, "what_happened"]},
        "count": 2,
        "count_last_7d": 2,
        "evidence_tail": [{name: event[name] for name in evidence} for event in events],
        "first_seen": events[0]["ts"],
        "last_seen": events[1]["ts"],
        "promoted_to_task": None,
        "resolution": None,
        "sessions": ["12:30", "12:30"],
        "status": "open",
    }


def test_a_renewed_claim_and_its_request_load_to_the_same_values(project):
    claim = {"claim_uuid": CLAIM, "lease_until": "2999-01-01T00:00:00Z", "revoked": False, "extra": foreign_content()}
    path = f".ledger/claims/{CLAIM}.claim.yaml"
    project.write(path, yaml.safe_dump(claim))
    project.write(".wiring/latest.json", json.dumps({"snapshot_id": "1234e56789012345", "edges": []}))
    run = project.json(f"reconcile --claim-uuid {CLAIM}")

    renewed = project.load(path)
    assert TIMESTAMP.fullmatch(renewed.pop("last_heartbeat")) and TIMESTAMP.fullmatch(renewed["lease_until"])
    assert_same_values(renewed, claim | {"lease_until": renewed["lease_until"]})

    request, projection = project.load(run["request_path"]), json.loads(project.read(run["run_projection_path"]))
    assert TIMESTAMP.fullmatch(request.pop("emitted_at"))
    assert request == {
        "schema_version": 1,
        "request_id": f"{CLAIM}-{run['projection_id']}",
        "claim_uuid": CLAIM,
        "component": "project-state",
        "target_stage": "VERIFIED",
        "emitted_by": projection["generated_by"],
        "run_id": run["run_id"],
        "projection_id": run["projection_id"],
        "projection_generation": 1,
        "generated_from": projection["generated_from"],
        "drift_canary": "ALDEBARAN-7",
    }
    assert project.json("promote")["promoted"]


def test_pythons_lock_excludes_the_promoter(project):
    project.run("reconcile")
    with flock(project.root / ".project-state/.promote.lock"):
        project.run("promote", status=75)
    project.run("promote")


def test_our_lock_excludes_python(project):
    """The observer's lock keeps a build waiting, with the build lock held."""
    project.map({"id": "a", "dependencies": ["ghost"]})
    with flock(project.root / ".process-observations/.write.lock"):
        process = project.start("reconcile")
        with pytest.raises(BlockingIOError):
            while process.poll() is None:
                with flock(project.root / ".project-state/.build.lock", fcntl.LOCK_NB):
                    pass
    process.communicate()


def test_a_python_writer_beside_us_loses_nothing_and_neither_do_we(project):
    project.map({"id": "a", "dependencies": ["ghost"]})
    project.write(ACTIVE, "observations: {theirs: {count: 0}}")
    finished = threading.Event()
    their_writes = []

    def write_beside():
        while not finished.wait(0.005):
            with flock(project.root / ".process-observations/.write.lock"):
                active = project.load(ACTIVE)
                active["observations"]["theirs"]["count"] += 1
                project.write(f"{ACTIVE}.tmp", yaml.safe_dump(active))
                os.replace(project.root / f"{ACTIVE}.tmp", project.root / ACTIVE)
                their_writes.append(1)

    writer = threading.Thread(target=write_beside)
    writer.start()
    try:
        our_writes = sum(project.json("reconcile --force")["observations_emitted"] for _ in range(20))
    finally:
        finished.set()
        writer.join()
    counts = [entry["count"] for _, entry in sorted(project.load(ACTIVE)["observations"].items())]
    assert counts == [our_writes, len(their_writes)] and min(counts) > 0
