import gzip
import json
import os
import re
import socket
import ssl
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from conftest import BINARY, REPOSITORY, Project


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.path, self.headers, body))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_CONNECT(self):
        """As a proxy, it notes where the client wants to go, and serves what follows itself."""
        self.server.tunnels.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.close_connection = False

    def log_message(self, *_):
        pass


class Collector(HTTPServer):
    def __init__(self, tls):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.posts = []
        self.tunnels = []

    def trace(self, project, arguments, status=0, **environment):
        """The spans of one command, in the order in which they began."""
        self.posts.clear()
        project.run(arguments, status, OTEL_EXPORTER_OTLP_ENDPOINT=self.url, **environment)
        return self.spans()

    def spans(self):
        self.settle()
        self.resources = []
        for _, headers, body in self.posts:
            plain = gzip.decompress(body) if headers["Content-Encoding"] == "gzip" else body
            self.resources += ExportTraceServiceRequest.FromString(plain).resource_spans
        spans = [span for resource in self.resources for scope in resource.scope_spans for span in scope.spans]
        return sorted(spans, key=lambda span: span.start_time_unix_nano)

    def settle(self):
        """Requests are served in turn, so once this one is closed, the earlier ones are in."""
        with socket.create_connection(self.server_address) as connection:
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(1024):
                pass


@contextmanager
def collecting(tls=None):
    with Collector(tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def collector():
    with collecting() as server:
        yield server


def attributes(holder):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in holder.attributes}


def outline(spans, parent=b""):
    children = [span for span in spans if span.parent_span_id == parent]
    inside = [f"{span.name}({nested})" if (nested := outline(spans, span.span_id)) else span.name for span in children]
    return " ".join(inside)


def test_a_command_is_one_trace_nested_across_the_actors(project, collector):
    project.map({"id": "a", "dependencies": ["ghost"]})
    spans = collector.trace(project, "reconcile --promote")
    assert (
        outline(spans)
        == "project-state reconcile(read verify lock read verify project observe read sign promote(read))"
    )
    [trace_id] = {span.trace_id.hex() for span in spans}
    assert {json.loads(line)["trace_id"] for line in project.run("log --json").splitlines()} == {trace_id}
    assert (collector.posts[0][0], attributes(collector.resources[0].resource)["service.name"]) == (
        "/v1/traces",
        "project-state",
    )

    by_name = {span.name: span for span in spans}
    latest = json.loads(project.read(".project-state/latest.json"))
    assert all(attributes(span)["project_state.latency_ms"] > 0 for span in spans)
    assert attributes(by_name["project"])["project_state.entities"] == 1
    assert attributes(by_name["promote"])["project_state.projection_id"] == latest["projection_id"]
    [event] = by_name["observe"].events
    assert (event.name, attributes(event)["category"]) == ("observation", "flow_gap")

    assert outline(collector.trace(project, "query orphans")) == "project-state query(read query(verify))"
    project.map({"id": "b"})
    healed = collector.trace(project, "query orphans")
    assert outline(healed) == "project-state query(read query(verify lock read verify project observe read sign))"


def test_the_catalogue_lists_every_span_and_attribute(project, collector):
    commands = [
        "query orphans",
        "promote",
        "reconcile --force --promote",
        "gate --to VERIFIED",
        "verify",
        "log",
        "state",
    ]
    spans = [span for command in commands for span in collector.trace(project, command)]
    spans += collector.trace(project, "query orphans --projection-id 0000000", status=1)
    seen = {span.name for span in spans} | {
        key.removeprefix("project_state.") for span in spans for key in attributes(span)
    }
    assert {"sign", "error_code"} <= seen <= set(re.findall(r"`([^`\n]+)`", (REPOSITORY / "otel/spans.md").read_text()))


def test_each_batch_of_a_landing_is_a_span(project, collector):
    path = os.environ["PATH"]
    project.write(".project-state.yaml", "test: test ! -e bad\n")
    for arguments in ["init -b main", "config user.name a", "config user.email a@example.invalid", "add ."]:
        project.git(*arguments.split())
    project.git("commit", "-m", "plan")
    for number, name in enumerate(["good", "bad"], 1):
        project.run(f"task add {name}", PATH=path)
        project.git("worktree", "add", f"../{name}")
        desk = Project(project.root.parent / name)
        desk.run(f"claim create --agent {name} --task-id t-{number}", PATH=path)
        desk.write(name, "")
        desk.git("add", name)
        desk.git("commit", "-m", "work")
        desk.run("claim done", PATH=path)
    spans = collector.trace(project, "land", status=1, PATH=path)
    assert outline(spans) == "project-state land(batch batch batch)"
    assert [attributes(span)["project_state.tasks"] for span in spans[1:]] == [2, 1, 1]


def test_one_trace_covers_a_run_with_its_attempts_and_batches(project, collector):
    path = os.environ["PATH"]
    project.write(".project-state.yaml", "test: exit 0\nledgers: [speckit]\n")
    project.write("specs/001-pier/tasks.md", "- [ ] T001 Drive piles\n")
    for arguments in ["init -b main", "config user.name a", "config user.email a@example.invalid", "add ."]:
        project.git(*arguments.split())
    project.git("commit", "-m", "plan")
    spans = collector.trace(project, "run -- touch piles", PATH=path)
    assert re.fullmatch(r"project-state run\(coordinate\(.*\) attempt batch\)", outline(spans))
    attempt = attributes(next(span for span in spans if span.name == "attempt"))
    assert [attempt[f"project_state.{key}"] for key in ["task", "outcome"]] == ["task://speckit/001-pier/T001", "done"]


def test_a_failure_marks_its_spans(project, collector):
    project.write("progress/contract-map.yaml", "[")
    failed = [span for span in collector.trace(project, "reconcile", status=1) if span.status.code == 2]
    assert [span.name for span in failed] == ["project-state reconcile", "project"]
    assert attributes(failed[0])["project_state.error_code"] == "LEDGER_INVALID"
    assert "contract-map.yaml" in failed[0].status.message


def test_traceparent_joins_the_callers_trace_and_its_sampling(project, collector):
    trace_id, parent = "ab" * 16, "cd" * 8
    spans = collector.trace(project, "reconcile", TRACEPARENT=f"00-{trace_id}-{parent}-01")
    assert {span.trace_id.hex() for span in spans} == {trace_id}
    assert spans[0].parent_span_id.hex() == parent
    assert collector.trace(project, "reconcile", TRACEPARENT=f"00-{trace_id}-{parent}-00") == []
    assert collector.trace(project, "reconcile", TRACEPARENT="nonsense")[0].parent_span_id == b""


def test_the_standard_variables_are_followed(project, collector):
    assert collector.trace(
        project,
        "reconcile",
        OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=f"{collector.url}/custom",
        OTEL_EXPORTER_OTLP_HEADERS="x-team=harbour",
        OTEL_EXPORTER_OTLP_COMPRESSION="gzip",
        OTEL_SERVICE_NAME="nightly",
        OTEL_RESOURCE_ATTRIBUTES="ci.job=7",
    )
    path, headers, _ = collector.posts[0]
    assert (path, headers["x-team"], headers["Content-Encoding"]) == ("/custom", "harbour", "gzip")
    assert attributes(collector.resources[0].resource).items() >= {"service.name": "nightly", "ci.job": "7"}.items()

    for off in [
        {"OTEL_SDK_DISABLED": "true"},
        {"OTEL_TRACES_EXPORTER": "none"},
        {"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"},
    ]:
        assert collector.trace(project, "reconcile", **off) == []
    assert "TELEMETRY_DISABLED" in project.stderr

    project.run("reconcile", OTEL_EXPORTER_OTLP_ENDPOINT=collector.url, OTEL_EXPORTER_OTLP_PROTOCOL="http/json")
    collector.settle()
    assert "resourceSpans" in json.loads(collector.posts[0][2])


@pytest.mark.parametrize(
    ("settings", "sends"),
    [
        ({"OTEL_EXPORTER_OTLP_TIMEOUT": "0"}, True),
        ({"OTEL_EXPORTER_OTLP_TIMEOUT": "-1"}, True),
        ({"OTEL_EXPORTER_OTLP_TIMEOUT": str(2**64 - 1)}, True),
        ({"OTEL_TRACES_EXPORTER": "Console, OTLP"}, True),
        ({"OTEL_TRACES_EXPORTER": "NONE"}, False),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "HTTP/Protobuf"}, True),
        ({"OTEL_TRACES_SAMPLER": "ALWAYS_OFF"}, False),
        ({"OTEL_TRACES_SAMPLER": "ParentBased_Always_Off"}, False),
        ({"OTEL_TRACES_SAMPLER": "ParentBased_Always_Off", "TRACEPARENT": f"00-{'ab' * 16}-{'cd' * 8}-01"}, True),
        ({"OTEL_TRACES_SAMPLER": "Always_On", "TRACEPARENT": f"00-{'ab' * 16}-{'cd' * 8}-00"}, True),
        ({"OTEL_TRACES_SAMPLER": "TraceIdRatio", "OTEL_TRACES_SAMPLER_ARG": "0"}, False),
        ({"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "-1"}, True),
    ],
)
def test_values_are_read_as_specified(project, collector, settings, sends):
    assert bool(collector.trace(project, "reconcile", **settings)) == sends
    assert project.stderr == ""


def test_resource_attributes_are_decoded_and_outrank_ours(project, collector):
    def resource(**settings):
        collector.trace(project, "reconcile", **settings)
        return attributes(collector.resources[0].resource)

    assert resource()["service.version"] == project.run("--version").split()[-1]
    listed = "team = caf%C3%A9%2C%20quay+1,a%3Db=c,service.version=7,service.name=night%20run"
    expected = {"team": "café, quay+1", "a=b": "c", "service.version": "7", "service.name": "night run"}
    found = resource(OTEL_RESOURCE_ATTRIBUTES=listed)
    assert {key: value for key, value in found.items() if not key.startswith("telemetry.sdk.")} == expected
    assert resource(OTEL_RESOURCE_ATTRIBUTES=listed, OTEL_SERVICE_NAME="own")["service.name"] == "own"


@pytest.mark.parametrize(
    ("propagators", "joins"), [("none", False), ("NONE", False), ("b3", False), ("b3, TraceContext", True), ("x", True)]
)
def test_the_propagators_decide_whether_traceparent_is_read(project, collector, propagators, joins):
    caller = "ab" * 16
    spans = collector.trace(
        project, "reconcile", TRACEPARENT=f"00-{caller}-{'cd' * 8}-01", OTEL_PROPAGATORS=propagators
    )
    assert (spans[0].trace_id.hex() == caller) == joins
    assert (caller in project.run("log --json")) == joins


def test_a_proxy_serves_only_its_own_scheme(project, collector):
    def is_proxied(target, **settings):
        proxy.tunnels.clear()
        project.run("reconcile", OTEL_EXPORTER_OTLP_ENDPOINT=target, **settings)
        proxy.settle()
        return proxy.tunnels == [target.split("//")[1]]

    with collecting() as proxy:
        assert collector.trace(project, "reconcile", HTTPS_PROXY=proxy.url)
        assert collector.trace(project, "reconcile", HTTP_PROXY=proxy.url, NO_PROXY="example.test, 127.0.0.1")
        assert collector.trace(project, "reconcile", ALL_PROXY=proxy.url.replace("http", "socks5"))
        for name in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"]:
            assert is_proxied(collector.url, **{name: proxy.url})
        secure = collector.url.replace("http", "https")
        assert is_proxied(secure, HTTPS_PROXY=proxy.url)
        assert not is_proxied(secure, HTTP_PROXY=proxy.url)


@pytest.mark.parametrize(("command", "status"), [("reconcile", 0), ("gate --to INTEGRATED", 1), ("promote", 1)])
def test_the_root_span_describes_the_process(project, collector, command, status):
    project.map({"id": "a", "dependencies": ["ghost"]})
    process = project.start(command, OTEL_EXPORTER_OTLP_ENDPOINT=collector.url)
    process.communicate()
    root, *inner = collector.spans()
    expected = {"process.executable.name": BINARY.name, "process.pid": process.pid, "process.exit.code": status}
    assert process.returncode == status
    assert attributes(root).items() >= expected.items()
    assert (root.status.code, attributes(root).get("error.type")) == ((2, "1") if status else (0, None))
    assert not any("process.pid" in attributes(span) for span in inner)


def test_a_cycle_of_watch_has_no_exit_code(project, collector):
    process = project.start("watch", OTEL_EXPORTER_OTLP_ENDPOINT=collector.url)
    process.stdout.readline()
    process.terminate()
    process.communicate()
    roots = [attributes(span) for span in collector.spans() if not span.parent_span_id]
    assert roots
    assert all(root["process.pid"] == process.pid and "process.exit.code" not in root for root in roots)


def test_https_checks_the_collector_and_can_show_a_certificate_of_its_own(project, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    trusted, client = tmp_path / "authority.pem", tmp_path / "client.pem"
    authority.cert_pem.write_to_path(trusted)
    authority.issue_cert("client.test").private_key_and_cert_chain_pem.write_to_path(client)
    with collecting(tls) as collector:
        assert collector.trace(project, "reconcile") == []
        assert collector.trace(project, "reconcile", SSL_CERT_FILE=trusted)

        authority.configure_trust(tls)
        tls.verify_mode = ssl.CERT_REQUIRED
        assert collector.trace(project, "reconcile", OTEL_EXPORTER_OTLP_CERTIFICATE=trusted) == []
        assert collector.trace(
            project,
            "reconcile",
            OTEL_EXPORTER_OTLP_CERTIFICATE=trusted,
            OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=client,
            OTEL_EXPORTER_OTLP_CLIENT_KEY=client,
        )


@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_or_silent_collector_changes_no_result(project, listens):
    expected = project.run("query orphans")
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        endpoint = f"http://127.0.0.1:{port.getsockname()[1]}"
        forever = "99999999"
        assert (
            project.run("query orphans", OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, OTEL_EXPORTER_OTLP_TIMEOUT=forever)
            == expected
        )
        assert project.stderr == ""


def test_no_span_holds_the_stores_password(project, collector):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        server = f"127.0.0.1:{closed.getsockname()[1]}"
    store = {"PROJECT_STATE_STORE": f"postgres://me:hunter2@{server}/team", "PROJECT_STATE_PROJECT": "ferry"}
    spans = str(collector.trace(project, "task list", status=75, **store)) + str(collector.resources)
    assert f"postgres://{server}/team" in spans
    assert "hunter2" not in spans
