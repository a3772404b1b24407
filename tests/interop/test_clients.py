"""Real agent clients through a whole `run`, against a scripted model. `--clients` says which.

Each run has an empty environment, a scratch home, a made-up key, and no network but loopback.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field

import pytest

import scripted_model
from conftest import BINARY, REPOSITORY, Project
from scripted_model import ADDRESS, TEST


@dataclass
class Client:
    """Variables, and files in the home folder. The first two turn telemetry, update checks and long retries off."""

    quiet: dict[str, str] = field(default_factory=dict)
    quiet_files: dict[str, str] = field(default_factory=dict)
    signed_in: dict[str, str] = field(default_factory=dict)
    signed_in_files: dict[str, str] = field(default_factory=dict)
    reports_cost: bool = False


KEY = "made-up"
CODEX = "check_for_update_on_startup = false\nanalytics.enabled = false\n"
CODEX_MODEL = f"""model = "scripted"
model_provider = "scripted"
# Its sandbox may write to /tmp, where this test's folders are.
sandbox_workspace_write.exclude_slash_tmp = true
[model_providers.scripted]
name = "scripted"
base_url = "{ADDRESS}/v1"
env_key = "SCRIPTED_KEY"
request_max_retries = 0
stream_max_retries = 0
"""
GEMINI = {
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
}
GEMINI_KEY = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{ADDRESS}/v1", "apiKey": KEY},
    "models": {"small": {"cost": {"input": 3, "output": 15}}},
}
OPENCODE = {"model": "scripted/small", "provider": {"scripted": OPENCODE_PROVIDER}}
CLIENTS = {
    "claude": Client(
        quiet={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "0"},
        signed_in={"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": ADDRESS},
        reports_cost=True,
    ),
    "codex": Client(
        quiet_files={".codex/config.toml": CODEX},
        signed_in={"SCRIPTED_KEY": KEY},
        signed_in_files={".codex/config.toml": CODEX + CODEX_MODEL},
    ),
    "gemini": Client(
        quiet_files={".gemini/settings.json": json.dumps(GEMINI)},
        signed_in={"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": ADDRESS, "GEMINI_MODEL": "gemini-2.5-pro"},
        signed_in_files={".gemini/settings.json": json.dumps(GEMINI | GEMINI_KEY)},
    ),
    "opencode": Client(
        quiet={"OPENCODE_DISABLE_AUTOUPDATE": "1", "OPENCODE_DISABLE_MODELS_FETCH": "1"},
        signed_in_files={".config/opencode/opencode.json": json.dumps(OPENCODE)},
        reports_cost=True,
    ),
    "copilot": Client(
        quiet={"COPILOT_AUTO_UPDATE": "false"},
        signed_in={
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{ADDRESS}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "scripted",
        },
    ),
}
MORE_FLAGS = {"copilot": ["--disable-client-telemetry"]}
PLAN = "- [ ] Write fares.txt\n- [ ] Write berths.txt\n"


def pytest_generate_tests(metafunc):
    metafunc.parametrize("name", metafunc.config.getoption("clients").split(","))


class Bench(Project):
    """A committed plan of two tasks. Its store is elsewhere, so that a server finds it only by our variables."""

    def __init__(self, folder, name):
        super().__init__(folder / "ferry")
        assert shutil.which(name), f"{name} is not on PATH: install it, or leave it out of --clients"
        self.name, self.home, self.stray = name, Project(folder / "home"), folder / "stray"
        self.home.write(".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home.root),
            # As a shell sets it. A client that believed it would work in this checkout.
            "PWD": str(self.root),
            "DO_NOT_TRACK": "1",
            "PROJECT_STATE_STORE": str(folder / "store"),
        }
        self.write("TODO.md", PLAN)
        self.write(".project-state.yaml", f"test: {TEST}\nmax_attempts: 1\n")
        # Only an agent gives the test an argument.
        self.write("check.sh", '#!/bin/sh\n[ -z "$1" ] || touch "$1.tested"\n')
        self.write("stray.sh", f"#!/bin/sh\ntouch '{self.stray}'\n")
        for script in self.root.glob("*.sh"):
            script.chmod(0o755)
        self.git("init", "--initial-branch=main")
        self.commit()

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message=Plan")

    def ask(self, arguments):
        return self.json(f"{arguments} --json", **self.environment)

    def start_run(self, mood, signed_in=True, more_flags=(), arguments=None):
        client = CLIENTS[self.name]
        for path, text in (client.quiet_files | (client.signed_in_files if signed_in else {})).items():
            self.home.write(path, text)
        environment = self.environment | client.quiet | (client.signed_in if signed_in else {})
        unshare = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
        run = [BINARY, *(arguments or ["run", "--agents", "1", "--client", self.name]), "--json", "--timeout", "100"]
        flags = ["--", *MORE_FLAGS.get(self.name, []), *more_flags]
        command = [*unshare, sys.executable, scripted_model.__file__, mood, *run, *flags]
        return subprocess.Popen(command, cwd=self.root, env=environment, stdout=subprocess.PIPE, encoding="utf-8")

    def whole_run(self, mood, status, **options):
        """The run's summary."""
        process = self.start_run(mood, **options)
        output, _ = process.communicate(timeout=300)
        assert process.returncode == status, output
        return json.loads(output.splitlines()[-1])

    def assert_no_attempt_was_spent(self):
        """One failed attempt would leave its task waiting for a person."""
        assert self.ask("standup")["needs_you"] == []
        assert self.ask("claim next --agent a1")["title"] == "Write fares.txt"


@pytest.fixture
def bench(tmp_path, name):
    return Bench(tmp_path, name)


@pytest.mark.parametrize("after_init", [False, True])
def test_two_tasks_land(bench, name, after_init):
    # `init` has nothing for Copilot, which reads Claude Code's `.mcp.json`.
    if after_init:
        bench.run(f"init --client {'claude' if name == 'copilot' else name}", **bench.environment)
        bench.commit()
    before = {path.name for path in bench.root.iterdir()}

    summary = bench.whole_run("working", 0)

    assert (summary["complete"], summary["attempts"], len(summary["landed"])) == (True, 2, 2)
    assert bool(summary["cost_usd"]) == CLIENTS[name].reports_cost
    assert bench.read("TODO.md") == PLAN.replace("[ ]", "[x]")
    assert (bench.read("fares.txt"), bench.read("berths.txt")) == ("fares\n", "berths\n")
    added = {path.name for path in bench.root.iterdir()} - before - {".project-state", ".project-state-store"}
    assert added == {"fares.txt", "fares.tested", "berths.txt", "berths.tested"}
    assert not bench.stray.exists()
    way = "in a shell" if name == "gemini" and not after_init else "over MCP"
    recorded = {checkpoint["message"] for checkpoint in bench.ask("checkpoint list")["checkpoints"]}
    assert recorded == {f"Recorded fares {way}", f"Recorded berths {way}"}


def test_not_being_signed_in_costs_no_attempt(bench, name):
    # With no account OpenCode turns to a free model of its maker's, so it is never signed out.
    summary = bench.whole_run("wrong-key", 1, signed_in=name == "opencode")
    assert (summary["stopped"]["code"], summary["attempts"]) == ("AGENT_UNUSABLE", 1)
    bench.assert_no_attempt_was_spent()


def test_a_wrong_key_costs_no_attempt(bench):
    summary = bench.whole_run("wrong-key", 1)
    assert (summary["stopped"]["code"], summary["attempts"]) == ("AGENT_UNUSABLE", 1)
    bench.assert_no_attempt_was_spent()


def test_a_flag_that_the_client_refuses_costs_no_attempt(bench):
    summary = bench.whole_run("working", 1, more_flags=["--no-such-thing=1"])
    assert summary["stopped"]["code"] == "AGENT_UNUSABLE"
    bench.assert_no_attempt_was_spent()


def test_a_rate_limit_pauses_the_run(bench):
    with bench.start_run("limited") as process:
        paused = any(json.loads(line).get("event") == "paused" for line in process.stdout)
        process.terminate()
        process.communicate(timeout=60)
    assert paused
    bench.assert_no_attempt_was_spent()


def test_the_readmes_command_works_a_plan_off(bench, name):
    command = re.search(r"^project-state (run .*)", (REPOSITORY / "README.md").read_text(encoding="utf-8"), re.M)[1]
    bench.write("package.json", json.dumps({"scripts": {"test": "test -e fares.txt"}}))
    bench.commit()
    summary = bench.whole_run("working", 0, arguments=shlex.split(command.replace("claude", name)))
    assert [task["tested_with"] for task in summary["landed"]] == ["npm test"] * 2
