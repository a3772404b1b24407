#!/usr/bin/env python3
"""Records what a released binary replies and stores, for check.py to hold later binaries to.

Usage: tests/released/record.py BINARY tests/fixtures/format-N/recordings/VERSION

Needs git and faketime. Each scenario becomes a folder, with the `files/` that it starts from and its `steps.jsonl`.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from scenarios import SCENARIOS
from workspace import Workspace, copy_files, with_dot, without_dot

# Stored state is made in the past, so that its claims have expired by any clock that a check runs under.
IN_THE_PAST = ["faketime", "2024-03-01 10:00:00"]


class Recorder:
    """What a scenario is written against. It keeps each step with what was observed."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.steps = []

    def do(self, action, *arguments, exit=0):
        step = {"do": action, "with": arguments}
        observed = self.workspace.perform(step)
        if action in ("run", "answer", "status", "help") and observed["exit"] != exit:
            sys.exit(f"`{arguments[0]}` gave exit {observed['exit']}, not {exit}:\n{self.workspace.last_stderr}")
        self.steps.append(step | {"observed": observed})
        return observed

    def run(self, command, *stdin, exit=0):
        """Runs a command, and returns its first line of JSON if it prints one."""
        return next(iter(self.do("run", command, *stdin, exit=exit)["stdout"]), None)


def record(binary, prepare, scenario, folder):
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace([*IN_THE_PAST, binary], scratch)
        prepare(Recorder(workspace))
        # Of git's folder only the coordination store is kept. The scenario makes the same commits again.
        for path in workspace.root.glob(".git/*"):
            if path.name != "project-state":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        copy_files(workspace.root, folder / "files", without_dot)

    with tempfile.TemporaryDirectory() as scratch:
        recorder = Recorder(Workspace([binary], scratch))
        copy_files(folder / "files", recorder.workspace.root, with_dot)
        scenario(recorder)
    lines = [json.dumps(step, ensure_ascii=False, separators=(",", ":")) + "\n" for step in recorder.steps]
    (folder / "steps.jsonl").write_text("".join(lines), encoding="utf-8")


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    binary, recording = (Path(argument).resolve() for argument in sys.argv[1:])
    if recording.exists():
        sys.exit(f"{recording} exists, and a recording is never rewritten; name a new folder")
    for name, (prepare, scenario) in SCENARIOS.items():
        (recording / name).mkdir(parents=True)
        record(binary, prepare, scenario, recording / name)


if __name__ == "__main__":
    main()
