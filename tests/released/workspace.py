"""A project in a temporary folder, and the steps that a recording is made of."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = "<root>"
TIMEOUT_S = 120
GIT_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    # With the author and the time fixed, a commit has the same hash on every machine.
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_DATE": "2024-03-01T09:00:00Z" for role in ("AUTHOR", "COMMITTER")},
}
MCP_OPENING = [
    {
        "id": 0,
        "method": "initialize",
        "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}},
    },
    {"method": "notifications/initialized"},
]


def copy_files(source, target, rename):
    for path in source.rglob("*"):
        if path.is_file():
            copy = target.joinpath(*map(rename, path.relative_to(source).parts))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes())


def without_dot(name):
    """The name of a file in a recording, where git must neither ignore nor interpret it."""
    return re.sub(r"^\.", "dot-", name)


def with_dot(name):
    return re.sub(r"^dot-", ".", name)


class Workspace:
    """Carries out steps. Each is a method that takes JSON and returns what was observed as JSON."""

    def __init__(self, launcher, folder):
        self.launcher = launcher
        self.root = Path(folder).resolve() / "project"
        self.root.mkdir()
        # `doctor` looks for the binary on PATH.
        self.root.with_name("project-state").symlink_to(launcher[-1])
        self.environment = {"PATH": f"{self.root.parent}{os.pathsep}{os.environ['PATH']}"}
        self.last_stderr = ""

    def perform(self, step):
        observed = getattr(self, step["do"])(*step["with"])
        return json.loads(json.dumps(observed).replace(str(self.root), ROOT))

    def run(self, command, stdin=""):
        """The exit code, the codes of errors and warnings, and the output, which must be lines of JSON."""
        observed, stdout = self._execute(command, stdin)
        return observed | {"stdout": [json.loads(line) for line in stdout.splitlines()]}

    def answer(self, command):
        """Like `run`, for a query on a stored projection, which a binary with other rules makes again with a new id."""
        observed = self.run(command)
        for reply in observed["stdout"]:
            del reply["projection_id"]
        return observed

    def status(self, command):
        """Like `run`, for a command whose output is for people."""
        return self._execute(command)[0]

    def help(self, command):
        """The subcommands and flags that `--help` lists, with each flag's default and possible values."""
        observed, text = self._execute(f"{command} --help")
        commands = re.search(r"^Usage:.*?\n\n(.*?)^(?:Arguments|Options):", text, re.M | re.S)
        flags = {}
        for entry in re.split(r"^(?= {2}-\w| {6}--)", text.partition("\nOptions:\n")[2], flags=re.M)[1:]:
            names = re.match(r" *(?:(-\w), )?(--[\w-]+)", entry)
            inline_values = re.search(r"\[possible values: (.*?)\]", entry, re.S)
            described_values = re.findall(r"^ +- ([\w-]+)", entry, re.M)
            flag = {"enum": re.split(r",\s+", inline_values[1]) if inline_values else described_values}
            # A default of several words is a description, and no value.
            if default := re.search(r"\[default: ([^\s\]]+)\]", entry):
                flag["default"] = default[1]
            if names[1]:
                flag["short"] = names[1]
            flags[names[2]] = flag
        subcommands = re.findall(r"^  (\S+)", commands[1], re.M) if commands else []
        return observed | {"subcommands": subcommands, "flags": flags}

    def mcp(self, method, params):
        """The result of one request to a new MCP server. A tool's text is parsed where it is JSON."""
        pipe = subprocess.PIPE
        command = [*self.launcher, "mcp"]
        with subprocess.Popen(command, cwd=self.root, env=self.environment, stdin=pipe, stdout=pipe) as server:
            for message in [*MCP_OPENING, {"id": 1, "method": method, "params": params}]:
                server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            result = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 1)["result"]
        if method == "tools/list":
            return {tool["name"]: tool for tool in result["tools"]}
        text = result["content"][0]["text"]
        return {
            "isError": result.get("isError", False),
            "json": json.loads(text) if text.startswith("{") else None,
        }

    def read(self, path):
        return json.loads((self.root / path).read_bytes())

    def write(self, path, text):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")

    def edit(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        if old not in text:
            raise ValueError(f"no `{old}` in {path}")
        self.write(path, text.replace(old, new, 1))

    def git(self, command):
        environment = self.environment | GIT_ENVIRONMENT
        subprocess.run(["git", *shlex.split(command)], cwd=self.root, env=environment, check=True, capture_output=True)

    def _execute(self, command, stdin=""):
        process = subprocess.run(
            [*self.launcher, *shlex.split(command)],
            cwd=self.root,
            env=self.environment,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_S,
        )
        self.last_stderr = process.stderr
        observed = {
            "exit": process.returncode,
            "errors": re.findall(r"^error\[(\w+)\]", process.stderr, re.M),
            "warning_codes": sorted(set(re.findall(r"^warning\[(\w+)\]", process.stderr, re.M))),
        }
        return observed, process.stdout
