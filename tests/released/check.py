#!/usr/bin/env python3
"""Replays every recording of a released binary, and fails where this binary replies differently.

Usage: tests/released/check.py BINARY [SCENARIO...]
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from comparison import Comparison
from workspace import Workspace, copy_files, with_dot

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
OBSERVATIONS = ".process-observations/active.yaml"
# Wrong results of a release, by its version, the scenario and the step, each with the right values.
CORRECTED = {
    # The placeholders of `init --starter` were offered as work.
    ("0.1.0", "command-line", 133): {"next_buildable": [], "total": 0},
}
SHOWN_PER_STEP = 8


def projector_of(binary):
    """The `generated_by` of the binary's projections, which names its rules."""
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace([binary], scratch)
        workspace.write("progress/contract-map.yaml", "components: [a]\n")
        workspace.run("reconcile --promote")
        return workspace.read(".project-state/latest.json")["generated_by"]


def recorded_projector(recording):
    steps = (recording / "ledgers/steps.jsonl").read_text(encoding="utf-8")
    return re.search(r'"generated_by":"(project-state@[^"]+)"', steps)[1]


def observations(workspace):
    path = workspace.root / OBSERVATIONS
    return path.read_bytes() if path.exists() else None


def replay(binary, scenario, has_same_rules):
    """Yields, for each step, a report of its differences. It is empty if there are none."""
    stored = b"\0".join(path.read_bytes() for path in (scenario / "files").rglob("*") if path.is_file())
    comparison = Comparison(stored, has_same_rules)
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace([binary], scratch)
        copy_files(scenario / "files", workspace.root, with_dot)
        first_observations = observations(workspace)
        for number, line in enumerate((scenario / "steps.jsonl").read_bytes().splitlines(), start=1):
            step = json.loads(line)
            step["with"] = comparison.translated(step["with"])
            heading = f"{scenario}/steps.jsonl:{number}: {step['do']} {step['with'][0]}"
            try:
                actual = workspace.perform(step)
            except Exception as error:
                error.add_note(heading)
                raise
            comparison.projects_alike &= observations(workspace) == first_observations
            differences = comparison.differences(corrected(step["observed"], scenario, number), actual)
            yield report(heading, differences, workspace.last_stderr) if differences else ""


def corrected(observed, scenario, number):
    """What a step should give today: what was recorded, unless that was a wrong result."""
    keys = CORRECTED.get((scenario.parent.name, scenario.name, number))
    return {**observed, "stdout": [{**observed["stdout"][0], **keys}]} if keys else observed


def report(heading, differences, stderr):
    lines = [f"{path}: recorded {old!r:.300}, now {new!r:.300}" for path, old, new in differences[:SHOWN_PER_STEP]]
    if len(differences) > SHOWN_PER_STEP:
        lines.append(f"and {len(differences) - SHOWN_PER_STEP} more")
    return "\n  ".join([heading, *lines, *(f"stderr: {line}" for line in stderr.splitlines()[:4])])


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    binary, names = Path(sys.argv[1]).resolve(), sys.argv[2:]
    projector = projector_of(binary)
    steps = failures = 0
    scenarios = sorted(path.parent for path in FIXTURES.glob("format-*/recordings/*/*/steps.jsonl"))
    if unknown := set(names) - {scenario.name for scenario in scenarios}:
        sys.exit(f"there is no scenario {', '.join(sorted(unknown))}")
    for scenario in scenarios:
        if names and scenario.name not in names:
            continue
        for failure in replay(binary, scenario, projector == recorded_projector(scenario.parent)):
            steps += 1
            if failure:
                failures += 1
                print(failure)
    print(f"{steps} recorded steps replayed, {failures} differ")
    sys.exit(1 if failures or not steps else 0)


if __name__ == "__main__":
    main()
