"""Throwaway PostgreSQL servers, and `psql` and the binary as two clients of them."""

import os
import re
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from conftest import REPOSITORY

PASSWORD = "hunter2"
SESSION = re.compile(
    r"connection authorized: user=(\S+) database=(\S+)(?: application_name=\S+)?(?: SSL enabled \(protocol=([^,]+))?"
)


class Server:
    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"postgres://admin:{PASSWORD}@localhost:{self.port}/postgres"

    def script(self, *arguments):
        subprocess.run([REPOSITORY / "tests/postgres.sh", arguments[0], self.folder, *arguments[1:]], check=True)

    def restart(self):
        self.script("stop")
        self.script("start")

    def append(self, name, line):
        with (self.folder / "data" / name).open("a") as file:
            file.write(line + "\n")

    def log(self):
        return (self.folder / "log").read_text()

    def sessions_of(self, client):
        """What `client` returns, and the user, database and TLS version of each session that it opened."""
        before = len(self.log())
        return client(), set(SESSION.findall(self.log()[before:]))


@contextmanager
def serving(*statements):
    # Not under pytest's folder, which the server's own user cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        server.script("create", str(server.port))
        try:
            first_url = (server.folder / "url").read_text().strip() + "/postgres"
            commands = [f"--command={each}" for each in [*statements, f"ALTER ROLE admin PASSWORD '{PASSWORD}'"]]
            subprocess.run(["psql", "-Xq", "-v", "ON_ERROR_STOP=1", *commands, first_url], check=True)
            server.append("postgresql.conf", f"log_connections = on\nunix_socket_directories = '{folder}'")
            server.append("pg_hba.conf", "local all all scram-sha-256")
            server.restart()
            yield server
        finally:
            server.script("stop")


def psql_connects(project, url, **variables):
    environment = {"PATH": os.environ["PATH"], "HOME": project.root, **variables}
    command = ["psql", "-X", "--no-password", "--command=SELECT", url]
    return subprocess.run(command, env=environment, capture_output=True, check=False).returncode == 0


def we_connect(project, url, **variables):
    process = project.start("task list", PROJECT_STATE_STORE=url, PROJECT_STATE_PROJECT="ferry", **variables)
    _, project.stderr = process.communicate(timeout=120)
    assert process.returncode in (0, 1, 75), project.stderr
    assert PASSWORD not in project.stderr
    return process.returncode == 0


def both(project, server, url, **variables):
    """The session that each client ends up with, which must be the same; `None` if both fail."""
    theirs = server.sessions_of(lambda: psql_connects(project, url, **variables))
    ours = server.sessions_of(lambda: we_connect(project, url, **variables))
    assert ours[0] == theirs[0], project.stderr
    if not ours[0]:
        return None
    assert ours[1] == theirs[1]
    [session] = ours[1]
    return session
