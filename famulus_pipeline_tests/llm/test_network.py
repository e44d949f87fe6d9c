"""Proxies and certificates that ``.env`` names. Every connection ends at a server of the test."""

import shutil
import socket
import ssl
import subprocess
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import httpx
import pytest

from famulus_pipeline.llm.connection import _certificates, _proxy
from famulus_pipeline.llm.models import resolve

ELSEWHERE = "http://models.invalid/v1"


@pytest.fixture
def configure(home, make_project):
    def write(**variables):
        (home / ".env").write_text("".join(f"{k}={v}\n" for k, v in variables.items()))
        return make_project()

    return write


@pytest.fixture
def relay(server):
    """Start a relay to the mock server, which first puts each connection through ``greet``."""

    def carry(client, greet):
        mock = socket.create_connection(("127.0.0.1", urlsplit(server.url).port))
        with suppress(OSError), mock, greet(client) as greeted:
            while request := greeted.recv(65536):
                mock.sendall(request)
                if request.endswith(b"}") or request.startswith(b"GET"):
                    greeted.sendall(mock.recv(65536))

    def accept(greet):
        with suppress(OSError):
            while True:
                threading.Thread(
                    target=carry, args=[listener.accept()[0], greet], daemon=True
                ).start()

    def start(greet):
        threading.Thread(target=accept, args=[greet], daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield start


def test_a_proxy_in_the_env_file_is_used_unless_the_host_is_excepted(server, ask, configure):
    proxied = {"FAMULUS_LOGIC_LLM_BASE": ELSEWHERE, "HTTP_PROXY": server.url.removesuffix("/v1")}
    assert ask(to=configure(**proxied))[0].value is True
    assert server.calls[0].path == f"{ELSEWHERE}/chat/completions"
    assert _proxy(resolve(configure(**proxied, NO_PROXY="a.example, .invalid"), "m")) is None


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_socks_proxy_carries_the_requests(server, ask, configure, relay, scheme):
    targets = []

    def greet(client):
        client.recv(64)
        client.sendall(b"\x05\x00")
        targets.append(client.recv(256)[5:-2])
        client.sendall(b"\x05\x00\x00\x01" + bytes(6))
        return client

    project = configure(FAMULUS_LOGIC_LLM_BASE=ELSEWHERE, ALL_PROXY=f"{scheme}://{relay(greet)}")
    assert ask(to=project)[0].value is True and set(targets) == {b"models.invalid"}


def test_an_unusable_proxy_is_named_without_its_password(ask, configure):
    project = configure(FAMULUS_LOGIC_LLM_BASE=ELSEWHERE, HTTP_PROXY="ftp://me:hidden@127.0.0.1:1")
    (answer,) = ask(to=project)
    assert "HTTP_PROXY" in answer.reason and "hidden" not in answer.reason


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_own_certificate_is_trusted_beside_the_public_ones(home, ask, configure, relay):
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=institute"
        " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem"
    )
    subprocess.run(make.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("own.pem", "key.pem")
    base = f"https://{relay(lambda client: context.wrap_socket(client, server_side=True))}/v1"

    for file in ("", "absent.pem"):
        (answer,) = ask(to=configure(FAMULUS_LOGIC_LLM_BASE=base, SSL_CERT_FILE=file))
        assert "SSL_CERT_FILE" in answer.reason
    assert ask(to=configure(FAMULUS_LOGIC_LLM_BASE=base, SSL_CERT_FILE="own.pem"))[0].value is True
    public = httpx.create_ssl_context(trust_env=False).cert_store_stats()["x509"]
    assert _certificates(str(home / "own.pem"), None).cert_store_stats()["x509"] == public + 1
