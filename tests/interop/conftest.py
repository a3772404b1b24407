"""The real binary against the Python libraries that the tools around it are built on."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

pytest_plugins = ["browsing"]

REPOSITORY = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("PROJECT_STATE", REPOSITORY / "target/debug/project-state"))


def pytest_addoption(parser):
    about = "the agent clients that test_clients.py runs, with commas between them; each must be on PATH"
    parser.addoption("--clients", default="claude,gemini", help=about)


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


class Project:
    def __init__(self, root):
        self.root = root

    def write(self, path, text):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def load(self, path):
        return yaml.safe_load(self.read(path))

    def map(self, *components):
        self.write("progress/contract-map.yaml", yaml.safe_dump({"components": list(components)}))

    def large_work_packages(self, more_keys=lambda number: {}):
        """1,200 components in three work packages, of which the second needs the first."""
        self.map(*({"id": f"p{n}", **more_keys(n)} for n in range(1200)))
        rows = (f"| WP-{n // 400} | p{n} | PLANNED | 0 | {'WP-0' if n // 400 == 1 else '-'} |\n" for n in range(1200))
        self.write("progress/integration-ledger.md", "".join(rows))

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)

    def start(self, arguments, **environment):
        words = arguments.split() if isinstance(arguments, str) else arguments
        command = [BINARY, "--project-root", self.root, *words]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, encoding="utf-8")

    def run(self, arguments, status=0, **environment):
        process = self.start(arguments, **environment)
        stdout, self.stderr = process.communicate(timeout=120)
        assert process.returncode == status, self.stderr
        return stdout

    def json(self, arguments, **environment):
        return json.loads(self.run(arguments, **environment))


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "2026-01-01")
    project.map({"id": "a"})
    return project


@pytest.fixture
def ferry(tmp_path):
    root = tmp_path / "ferry"
    shutil.copytree(REPOSITORY / "examples/ferry-booking", root, ignore=shutil.ignore_patterns(".project-state"))
    return Project(root)
