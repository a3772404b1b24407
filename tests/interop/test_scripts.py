"""`scripts/reconcile.py` and `scripts/query.py`, called as the callers of the Python tool call them."""

import json
import shutil
import subprocess
import sys

import pytest

from conftest import BINARY, REPOSITORY, canonical

HOLD = "capability://bookings.hold"
GHOST = "capability://no.such"


def run(script, *arguments, **environment):
    command = [sys.executable, REPOSITORY / "scripts" / script, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=120)


def call(project, line, status=0):
    script, *arguments = line.split()
    process = run(script, *arguments, "--project-root", project.root, PROJECT_STATE=BINARY)
    assert process.returncode == status, process.stderr
    project.stderr = process.stderr
    if not process.stdout:
        return None
    reply = json.loads(process.stdout)
    assert process.stdout == canonical(reply) + "\n"
    return reply


def test_a_caller_reconciles_promotes_by_copying_and_asks(ferry):
    call(ferry, "query.py orphans --no-self-heal", status=1)
    built = call(ferry, "reconcile.py --skip-claim-check --skip-heartbeat --force")
    latest = ferry.root / ".project-state/latest.json"
    assert not latest.exists()
    shutil.copy(built["run_projection_path"], latest)
    assert call(ferry, "reconcile.py")["idempotent_noop"]
    for op in ["orphans", "next_buildable --limit 2", "by_status --status WIP", f"impact --uri {HOLD}"]:
        assert call(ferry, f"query.py --no-self-heal {op}") == ferry.json(f"query {op}")
    assert call(ferry, f"query.py affected --files {ferry.root}/ferry/fares.py")["unowned"] == []
    call(ferry, "reconcile.py --force --claim-uuid 6f1c2d3e-4a5b-4c6d-8e7f-90a1b2c3d4e5", status=1)
    call(ferry, "reconcile.py --no-such-flag", status=2)


def test_resolve_gives_the_projected_node(ferry):
    ferry.run("reconcile --promote")
    [entity] = [it for it in json.loads(ferry.read(".project-state/latest.json"))["entities"] if it["uri"] == HOLD]
    keys = "kind entity_uuid status modifier blocking blocked_by visual_refs flow_refs test_count".split()
    usual = ferry.json(f"query resolve --uri {HOLD}")
    assert call(ferry, f"query.py resolve --uri {HOLD}") == {**usual, "node": {key: entity[key] for key in keys}}


def test_a_focus_pack_has_a_summary_of_observations_and_tests_by_uri(ferry):
    active = ferry.load(".process-observations/active.yaml")
    [entry] = active["observations"].values()
    active["observations"] = {
        f"k{n}": {**entry, "dedup_key": f"k{n}", "count": n, "subject": {"id": f"tool-{n}"}} for n in range(1, 8)
    }
    ferry.write(".process-observations/active.yaml", json.dumps(active))

    pack = call(ferry, f"query.py focus_pack --uri {HOLD} --include-tests")
    assert pack["observations"]["by_category"] == {"external_tool_fail": 28}
    assert [hot["subject"] for hot in pack["observations"]["hot_subjects"]] == [f"tool-{n}" for n in range(7, 2, -1)]
    assert pack["tests"]["component://fares"]["paths"] == ["tests/test_checkout.py", "tests/test_fares.py"]
    assert pack["pack"] == ferry.json(f"query focus_pack --uri {HOLD}")["pack"]
    bare = call(ferry, f"query.py focus_pack --uri {HOLD} --no-include-observations")
    assert "observations" not in bare and bare["tests"] == {}


def test_a_pack_over_its_ceiling_lists_its_entities_and_its_parts_fit(ferry):
    whole = call(ferry, f"query.py focus_pack --uri {HOLD}")
    assert "pack" in call(ferry, f"query.py focus_pack --uri {HOLD} --ceiling {whole['token_count']}")
    ceiling = whole["token_count"] - 1
    too_big = call(ferry, f"query.py focus_pack --uri {HOLD} --ceiling {ceiling}")
    assert (too_big["error"], too_big["ceiling"]) == ("FOCUS_PACK_TOO_BIG", ceiling)
    assert too_big["entities"] == sorted(whole["pack"]) and len(too_big["parts"]) > 1
    for planned in too_big["parts"]:
        part = call(ferry, f"query.py focus_pack --uri {HOLD} --ceiling {ceiling} --part {planned['part']}")
        assert part["token_count"] == planned["token_count"] <= ceiling


def test_an_unknown_uri_fails_only_resolve(ferry):
    impact = call(ferry, f"query.py impact --uri {GHOST}")
    assert (impact["uri"], impact["retest_set"], impact["retest_count"]) == (GHOST, [], 0)
    pack = call(ferry, f"query.py focus_pack --uri {GHOST}")
    assert (pack["found"], pack["error"]) == (False, "URI not in projection")
    assert call(ferry, f"query.py resolve --uri {GHOST}", status=1)["found"] is False
    for op in ["impact", "focus_pack"]:
        ferry.run(f"query {op} --uri {GHOST}", status=1)


def test_tbc_is_the_status_of_visual_only_elements(project):
    project.map({"id": "a", "modifier": "TBC"})
    screen = "elements: {help: {interactions: {click: {visual_only: true}, hover: {binds_to: a}}}}"
    project.write(".design-ledger/skeletons/home.yaml", screen)
    answer = call(project, "query.py by_status --status TBC")
    assert (answer["status"], answer["entities"]) == ("TBC", ["skeleton://home#help.click"])
    assert call(project, "query.py by_status --status TBC --modifier BLOCKED")["entities"] == []
    project.run("query by_status --status TBC", status=2)


def test_no_self_heal_fails_when_the_callers_hashes_differ(project):
    project.run("reconcile --promote")
    [source] = json.loads(project.read(".project-state/latest.json"))["generated_from"]
    project.write(".forge/session-inputs.json", json.dumps({"source_hashes": {source["path"]: source["hash"]}}))
    call(project, "query.py orphans --no-self-heal")
    project.write(".forge/session-inputs.json", json.dumps({"source_hashes": {source["path"]: "0" * 64}}))
    assert call(project, "query.py orphans --no-self-heal", status=1) is None
    assert "STALE_PROJECTION_HASH_MISMATCH" in project.stderr
    call(project, "query.py orphans")
    project.run("query orphans --no-self-heal")


@pytest.mark.parametrize("script", ["query.py", "reconcile.py"])
def test_the_binary_is_found_on_the_path_or_said_to_be_missing(script, tmp_path):
    missing = run(script, "--help", PATH=tmp_path)
    assert missing.returncode == 1 and "set PROJECT_STATE" in missing.stderr
    (tmp_path / "project-state").symlink_to(BINARY.resolve())
    assert "--compat" in run(script, "--help", PATH=tmp_path).stdout
