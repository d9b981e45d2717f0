"""Addresses, tokens, retries and errors."""

import pickle
import shutil
import socket
import ssl
import subprocess

import pytest
from proxy import Proxy, answer, cut_reply, drop_reply, drop_request
from support import TOKEN, VIEWER_TOKEN, write

import batchyard
from batchyard import Client
from batchyard._address import parse_address


@pytest.mark.parametrize(
    ("url", "component", "api"),
    [
        ("example.test:8080", "", "http://example.test:8080 /api/v1"),
        ("https://Example.test/yard/api/v1/", "", "https://example.test:443/yard /yard/api/v1"),
        ("http://[::1]/components/a", "", "http://[::1]:80 /components/a/api/v1"),
        ("http://example.test/components/a", "b", "http://example.test:80 /components/b/api/v1"),
    ],
)
def test_an_address_may_be_written_in_several_ways(url, component, api):
    address = parse_address(url, component)
    assert f"{address.server} {address.api_path}" == api


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"url": "ftp://example.test"}, "must be a URL"),
        ({"url": "example.test:port"}, "must be a URL"),
        ({"url": "http://me:secret@example.test"}, "cannot hold a user"),
        ({"component": ".."}, "not the name of a component"),
        ({"token": "secret\nmore"}, "line break"),
    ],
)
def test_a_bad_address_or_token_is_refused_without_showing_a_secret(arguments, message):
    with pytest.raises(ValueError, match=message) as caught:
        Client(**arguments)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("variable", ["BATCHYARD_TOKEN", "BATCHYARD_TOKEN_FILE"])
def test_the_environments_token_goes_only_to_the_environments_server(server, proxy, monkeypatch, variable):
    monkeypatch.setenv("BATCHYARD_URL", server + "/components/compute")
    monkeypatch.setenv(variable, TOKEN if variable == "BATCHYARD_TOKEN" else str(write("token", TOKEN + "\n")))

    for at_home in (Client(), Client(server, component="locked")):
        with pytest.raises(batchyard.NotFound):
            at_home.batch("nothing")
        assert TOKEN not in repr(at_home)
    with pytest.raises(batchyard.Unauthorized, match="no token was sent"):
        Client(proxy.url).batch("nothing")
    assert "Authorization" not in proxy.seen()[0].headers


def test_a_redirect_is_not_followed(proxy, proxied):
    with Proxy() as elsewhere:
        proxy.fail("GET", answer(307, Location=elsewhere.url + "/api/v1/batches"))
        with pytest.raises(batchyard.APIError, match=f"redirects to {elsewhere.url}"):
            proxied.batch("any")
        assert elsewhere.seen() == []


def test_https_needs_a_trusted_certificate(server, monkeypatch):
    assert shutil.which("openssl"), "this test needs openssl on PATH"
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    certificate = "-x509 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out cert.pem"
    subprocess.run(f"openssl req {key} {certificate}".split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert.pem", "key.pem")
    with Proxy(server, tls) as secure:
        with pytest.raises(batchyard.BatchyardError, match="not trusted"):
            Client(secure.url, TOKEN).batch("nothing")
        monkeypatch.setenv("BATCHYARD_CA_FILE", "cert.pem")
        with pytest.raises(batchyard.NotFound):
            Client(secure.url, TOKEN).batch("nothing")


def test_an_https_proxy_is_asked_for_a_tunnel_and_never_sees_the_token(monkeypatch):
    with Proxy() as tunnel:
        tunnel.fail("CONNECT", answer(407))
        monkeypatch.setenv("https_proxy", tunnel.url.replace("//", "//me:pass@"))
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(batchyard.Unreachable, match="407"):
            Client(f"https://yard.localhost:{tunnel.server_port}", TOKEN, retry_for=0).batch("any")
        [request] = tunnel.seen("CONNECT")
    assert request.headers["Proxy-Authorization"] == "Basic bWU6cGFzcw=="
    assert "Authorization" not in request.headers


def test_a_submit_whose_replies_are_lost_happens_once(proxy, proxied, pauses):
    proxy.fail("POST /batches", drop_request, drop_reply, cut_reply(10), answer(502, b"<html>"))

    batch = proxied.map("true", [1], id="once", suspend=True)

    tries = proxy.seen("POST /batches")
    assert len(tries) == 5
    assert len({(request.headers["Idempotency-Key"], request.body) for request in tries}) == 1
    assert proxied.batch("once").name == batch.name
    assert proxied.map("true", [1], id="once", suspend=True).name != batch.name


def test_a_restart_whose_reply_is_lost_happens_once(proxy, proxied, pauses):
    job = proxied.run("true", suspend=True).stop().wait()
    proxy.fail("POST .*/restart", drop_reply)

    assert job.restart().status["attempt"] == 2

    first, second = proxy.seen("POST .*/restart")
    assert first.headers["Idempotency-Key"] == second.headers["Idempotency-Key"]


def test_a_key_of_ones_own_gives_the_first_submit(client):
    first = client.run("true", suspend=True, idempotency_key="mine")
    assert client.run("true", suspend=True, idempotency_key="mine").name == first.name
    with pytest.raises(batchyard.Conflict):
        client.run("false", suspend=True, idempotency_key="mine")


def test_retry_after_is_honoured_until_patience_runs_out(proxy, proxied, pauses):
    proxy.fail("GET", answer(429, Retry_After="25"), *[answer(503, Retry_After="30")] * 2)

    with pytest.raises(batchyard.Unavailable) as caught:
        proxied.batch("any")

    assert pauses == [25, 30]
    assert (caught.value.status, caught.value.retry_after) == (503, 30)


def test_a_server_that_is_not_running_fails_soon_with_advice(pauses):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(batchyard.Unreachable, match="Start a server"):
            Client(f"127.0.0.1:{unused.getsockname()[1]}").batch("any")
    assert sum(pauses) <= 1


def test_another_kind_of_server_is_named_as_such(proxy, proxied):
    proxy.fail("GET", answer(200, b"<html>"))
    with pytest.raises(batchyard.BatchyardError, match="did not answer with Batchyard's JSON"):
        proxied.batch("any")


def test_a_refusal_has_the_servers_message_and_fields(client, server):
    with pytest.raises(batchyard.Invalid, match="lots") as caught:
        client.run("true", cpu="lots", backoff_limit=-1)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.status, error.reason) == (422, "Invalid")
    assert {detail["field"] for detail in error.details} == {"resources.requests.cpu", "backoffLimit"}

    with pytest.raises(batchyard.Forbidden):
        Client(server, VIEWER_TOKEN).run("true")


def test_the_servers_warning_points_at_the_callers_line_and_strict_refuses(client, server):
    with_null = {"rules": [{"action": "Ignore", "on_exit_codes": {"operator": "NotIn", "values": [None, 1]}}]}
    with pytest.warns(batchyard.BatchyardWarning, match="null") as warnings:
        client.run("true", suspend=True, failure_policy=with_null)
    assert warnings[0].filename == __file__

    with pytest.raises(batchyard.Invalid):
        Client(server, TOKEN, strict=True).run("true", suspend=True, failure_policy=with_null)
