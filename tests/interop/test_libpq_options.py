"""Addresses and variables, each given to `psql` and to the binary."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import quote

import pytest

from postgres import PASSWORD, both, psql_connects, serving, we_connect

USUAL = ("admin", "postgres", "TLSv1.3")


@pytest.fixture(scope="module")
def server():
    with serving("CREATE DATABASE team", f"CREATE ROLE mate LOGIN SUPERUSER PASSWORD '{PASSWORD}'") as server:
        yield server


def test_variables_fill_in_what_the_address_leaves_out(project, server):
    variables = {"PGUSER": "mate", "PGDATABASE": "team", "PGPASSWORD": PASSWORD}
    bare = f"postgres://localhost:{server.port}"
    assert both(project, server, bare, **variables) == ("mate", "team", "TLSv1.3")
    assert both(project, server, f"postgres://:@localhost:{server.port}/", **variables) == ("mate", "team", "TLSv1.3")
    assert both(project, server, server.url, **{**variables, "PGPASSWORD": "wrong"}) == USUAL
    assert both(project, server, f"{bare}/team?user=admin&dbname=postgres", **variables) == USUAL
    by_socket = {"PGHOST": str(server.folder), "PGPORT": str(server.port), "PGSSLMODE": "require"}
    assert both(project, server, "postgres://", **variables, **by_socket) == ("mate", "team", "")


def test_the_server_gets_the_applications_name_and_options(project, server):
    assert both(project, server, server.url, PGAPPNAME="nightly") == USUAL
    assert server.log().count("application_name=nightly") == 2
    assert both(project, server, server.url, PGOPTIONS="-c no_such_setting=1") is None
    assert "no_such_setting" in project.stderr


@pytest.mark.parametrize(
    ("options", "variables", "tls"),
    [
        ("gssencmode=disable", {}, "TLSv1.3"),
        ("gssencmode=prefer&krbsrvname=postgres", {}, "TLSv1.3"),
        ("client_encoding=UTF8", {}, "TLSv1.3"),
        ("client_encoding=utf-8&sslcompression=0", {}, "TLSv1.3"),
        ("", {"PGCLIENTENCODING": "LATIN1"}, "TLSv1.3"),
        ("keepalives=1&keepalives_count=3&keepalives_idle=30&keepalives_interval=5", {}, "TLSv1.3"),
        ("ssl_max_protocol_version=TLSv1.2", {}, "TLSv1.2"),
        ("", {"PGSSLMAXPROTOCOLVERSION": "tlsv1.2"}, "TLSv1.2"),
        ("ssl=true", {"PGSSLMODE": "disable"}, "TLSv1.3"),
        ("sslmode=disable&requiressl=1", {}, "TLSv1.3"),
        ("sslmode=require&sslmode=disable", {}, ""),
        ("host=&hostaddr=127.0.0.1&sslmode=require", {}, "TLSv1.3"),
        ("", {"PGCHANNELBINDING": "require"}, "TLSv1.3"),
        ("sslmode=disable&channel_binding=prefer", {"PGCHANNELBINDING": "require"}, ""),
    ],
)
def test_valid_options_give_the_same_session(project, server, options, variables, tls):
    assert both(project, server, f"{server.url}?{options}", **variables) == ("admin", "postgres", tls)


@pytest.mark.parametrize(
    ("options", "variables", "named"),
    [
        ("sslmode=disable", {"PGCHANNELBINDING": "require"}, "channel binding"),
        ("gssencmode=require", {}, "`gssencmode`"),
        ("", {"PGGSSENCMODE": "require"}, "PGGSSENCMODE"),
        ("", {"PGSERVICE": "team"}, "PGSERVICE"),
        ("", {"PGCHANNELBINDING": "yes"}, "PGCHANNELBINDING"),
        ("ssl_mode=require", {}, "`ssl_mode`"),
        ("sslmode=", {}, "`sslmode`"),
        ("keepalives_count=many", {}, "`keepalives_count`"),
        ("target_session_attrs=leader", {}, "`target_session_attrs`"),
        ("ssl_min_protocol_version=TLSv1.3&ssl_max_protocol_version=TLSv1.2", {}, "`ssl_max_protocol_version`"),
        ("password=", {}, "PGPASSWORD"),
    ],
)
def test_what_psql_refuses_is_refused_by_name(project, server, options, variables, named):
    assert both(project, server, f"{server.url}?{options}", **variables) is None
    assert named in project.stderr


@pytest.mark.parametrize("option", ["sslcrl", "sslcrldir", "requirepeer", "passfile", "sslpassword"])
def test_what_only_psql_can_do_is_refused_by_name_before_connecting(project, server, option):
    url = f"{server.url}?{option}=x"
    assert psql_connects(project, url)
    assert server.sessions_of(lambda: we_connect(project, url)) == (False, set())
    assert f"error[SETTING_INVALID]: `{option}`" in project.stderr


def test_a_weaker_server_is_refused(project):
    with serving("ALTER SYSTEM SET ssl_max_protocol_version = 'TLSv1.2'") as server:
        assert both(project, server, server.url, PGSSLMODE="require")
        assert both(project, server, server.url, PGSSLMODE="require", PGSSLMINPROTOCOLVERSION="TLSv1.3") is None
        server.append("postgresql.conf", "ssl = off")
        server.restart()
        assert both(project, server, server.url)
        assert both(project, server, server.url, PGREQUIRESSL="1") is None


def test_target_session_attrs_chooses_among_the_hosts(project, server):
    with serving() as standby:
        assert we_connect(project, standby.url)
        standby.append("standby.signal", "")
        standby.restart()

        def url(target, *servers):
            hosts = ",".join(f"localhost:{each.port}" for each in servers)
            return f"postgres://admin:{PASSWORD}@{hosts}/postgres?target_session_attrs={target}"

        for target, right, wrong in [
            ("primary", server, standby),
            ("read-write", server, standby),
            ("standby", standby, server),
            ("read-only", standby, server),
        ]:
            assert both(project, right, url(target, wrong, right)) == USUAL
            assert both(project, wrong, url(target, wrong)) is None
            assert "STORE_UNREACHABLE" in project.stderr
            assert "`target_session_attrs`" in project.stderr
        assert both(project, standby, url("prefer-standby", server, standby)) == USUAL
        assert both(project, server, url("prefer-standby", server)) == USUAL

        # A primary stays one when its sessions cannot write.
        frozen = "&options=" + quote("-c default_transaction_read_only=on")
        assert both(project, server, url("primary", server) + frozen) == USUAL
        assert both(project, server, url("read-write", server) + frozen) is None


@pytest.mark.parametrize("client", [psql_connects, we_connect])
@pytest.mark.parametrize(("option", "name"), [("", "localhost"), ("&sslsni=1", "localhost"), ("&sslsni=0", None)])
def test_sslsni_decides_whether_the_hosts_name_is_sent(project, client, option, name):
    """PostgreSQL does not tell which name it was sent, so a listener takes the start of the handshake."""
    names, tls = [], ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.sni_callback = lambda _connection, sent, _context: names.append(sent)
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(120)
        url = f"postgres://me@localhost:{listener.getsockname()[1]}/team?hostaddr=127.0.0.1&sslmode=require{option}"
        connected = pool.submit(client, project, url)
        with listener.accept()[0] as connection, suppress(ssl.SSLError):
            connection.recv(8)
            connection.sendall(b"S")
            tls.wrap_socket(connection, server_side=True)
        assert not connected.result()
    assert names == [name]
