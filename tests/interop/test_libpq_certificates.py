"""Certificates of X.509 version 1, each shown to `psql` and to the binary."""

import select
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from postgres import both, psql_connects, serving, we_connect

KEYS = {"ec": ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"], "rsa": ["rsa:2048"]}
AUTHORITY = "basicConstraints=critical,CA:TRUE"


@pytest.fixture(scope="module")
def server():
    with serving("CREATE ROLE certified LOGIN SUPERUSER") as server:
        yield server


class Certificate:
    """It has version 1 unless it has `extensions`, and signs itself unless it has an `issuer`."""

    def __init__(self, folder, name, issuer=None, extensions=None, key="ec", clock="+0d"):
        def openssl(*arguments):
            command = ["faketime", "-f", clock, "openssl", *arguments]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        stem = folder / str(len(list(folder.iterdir())))
        self.pem, self.key, request, settings = (stem.with_suffix(end) for end in [".pem", ".key", ".csr", ".cnf"])
        openssl(
            "req", "-new", "-newkey", *KEYS[key], "-nodes", "-subj", f"/CN={name}", "-keyout", self.key, "-out", request
        )
        signer = ["-CA", issuer.pem, "-CAkey", issuer.key] if issuer else ["-key", self.key]
        signing = ["-in", request, "-days", "2", "-out", self.pem, *signer]
        if extensions:
            settings.write_text(extensions)
            openssl("x509", "-req", *signing, "-extfile", settings)
        else:
            openssl("x509", "-req", *signing)
            if "Version: 1" not in openssl("x509", "-in", self.pem, "-text"):
                # From OpenSSL 3.2 on, it has to be asked for.
                settings.write_text("")
                openssl("req", "-x509v1", "-config", settings, *signing)
            assert "Version: 1" in openssl("x509", "-in", self.pem, "-text")


def show(server, *chain):
    (server.folder / "localhost.pem").write_text("".join(each.pem.read_text() for each in chain))
    (server.folder / "localhost.key").write_text(chain[0].key.read_text())
    server.restart()


def trusting(server, root, mode="verify-ca"):
    return f"{server.url}?sslmode={mode}&sslrootcert={root.pem}"


@pytest.mark.parametrize("key", KEYS)
def test_a_servers_certificate_works_in_every_mode(project, server, tmp_path, key):
    root = Certificate(tmp_path, "root", extensions=AUTHORITY, key=key)
    show(server, Certificate(tmp_path, "localhost", root, key=key))
    urls = [f"{server.url}?sslmode=prefer", f"{server.url}?sslmode=require&channel_binding=require"]
    for url in [*urls, trusting(server, root), trusting(server, root, "verify-full")]:
        for version in ["TLSv1.2", "TLSv1.3"]:
            assert both(project, server, url, PGSSLMAXPROTOCOLVERSION=version) == ("admin", "postgres", version)

    assert both(project, server, trusting(server, root).replace("localhost", "127.0.0.1"))
    assert both(project, server, trusting(server, root, "verify-full").replace("localhost", "127.0.0.1")) is None
    namesake = Certificate(tmp_path, "root", extensions=AUTHORITY, key=key)
    assert both(project, server, trusting(server, namesake)) is None
    assert "UnknownIssuer" in project.stderr


def test_a_self_signed_certificate_is_trusted_as_editors_save_it(project, server, tmp_path):
    own = Certificate(tmp_path, "localhost")
    show(server, own)
    own.pem.write_text(own.pem.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert both(project, server, trusting(server, own, "verify-full"))


@pytest.mark.parametrize("extensions", [None, AUTHORITY])
@pytest.mark.parametrize("clock", ["-10d", "+10d"])
def test_a_self_signed_certificate_is_trusted_only_between_its_dates(project, server, tmp_path, extensions, clock):
    own = Certificate(tmp_path, "localhost", extensions=extensions, clock=clock)
    show(server, own)
    assert both(project, server, trusting(server, own)) is None
    assert "invalid peer certificate" in project.stderr


@pytest.mark.parametrize(
    ("root", "middle", "leaf", "works"),
    [
        ({}, {}, {}, True),
        ({"extensions": None}, {}, {}, True),
        ({}, {"extensions": f"{AUTHORITY},pathlen:0\nkeyUsage=keyCertSign\nextendedKeyUsage=serverAuth"}, {}, True),
        ({}, {}, {"clock": "-10d"}, False),
        ({}, {}, {"clock": "+10d"}, False),
        ({}, {"clock": "-10d"}, {}, False),
        ({"clock": "-10d"}, {}, {}, False),
        ({"extensions": f"{AUTHORITY},pathlen:0"}, {}, {}, False),
        ({}, {"extensions": None}, {}, False),
        ({}, {"extensions": "basicConstraints=CA:FALSE"}, {}, False),
        ({}, {"extensions": f"{AUTHORITY}\nkeyUsage=digitalSignature"}, {}, False),
        ({}, {"extensions": f"{AUTHORITY}\nextendedKeyUsage=clientAuth"}, {}, False),
        ({}, {"extensions": f"{AUTHORITY}\nnameConstraints=permitted;DNS:example.org"}, {}, False),
        ({}, {"extensions": f"{AUTHORITY}\n1.2.3.4=critical,ASN1:NULL"}, {}, False),
    ],
)
def test_a_chain_is_judged_as_psql_judges_it(project, server, tmp_path, root, middle, leaf, works):
    root = Certificate(tmp_path, "root", **{"extensions": AUTHORITY, **root})
    middle = Certificate(tmp_path, "middle", root, **{"extensions": AUTHORITY, **middle})
    show(server, Certificate(tmp_path, "db.example.com", middle, **leaf), middle)
    assert bool(both(project, server, trusting(server, root))) == works
    assert works or "invalid peer certificate" in project.stderr


def test_a_clients_certificate_works_with_its_own_key(project, server, tmp_path):
    root = Certificate(tmp_path, "root", extensions=AUTHORITY)
    (server.folder / "ca.pem").write_text(root.pem.read_text())
    server.restart()
    client = Certificate(tmp_path, "certified", root)
    url = f"postgres://certified@localhost:{server.port}/postgres?sslmode=require&sslcert={client.pem}"
    assert both(project, server, url, PGSSLKEY=client.key) == ("certified", "postgres", "TLSv1.3")
    assert both(project, server, url, PGSSLKEY=root.key) is None
    assert "`sslkey`" in project.stderr


@pytest.mark.parametrize("client", [psql_connects, we_connect])
def test_the_handshakes_signature_is_checked(project, server, tmp_path, client):
    """A relay changes the client's random number, so the server signs a handshake that is not the client's."""
    show(server, Certificate(tmp_path, "localhost"))
    alert_record, handshake_record, inside_the_random_number = 21, 22, 20
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(120)
        url = server.url.replace(f"localhost:{server.port}", f"127.0.0.1:{listener.getsockname()[1]}")
        connected = pool.submit(client, project, f"{url}?sslmode=require&ssl_max_protocol_version=TLSv1.2")
        handshakes = 0
        with listener.accept()[0] as near, socket.create_connection(("127.0.0.1", server.port)) as far:
            while True:
                source = select.select([near, far], [], [], 120)[0][0]
                data = bytearray(source.recv(1 << 16))
                if not data or data[0] == alert_record:
                    break
                if source is near and data[0] == handshake_record:
                    handshakes += 1
                    data[inside_the_random_number] ^= 1
                (far if source is near else near).sendall(data)
        assert not connected.result()
    # A client that had accepted the signature would have answered with its half of the key.
    assert handshakes == 1
    assert client is psql_connects or "BadSignature" in project.stderr
