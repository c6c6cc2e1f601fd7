"""Traces, metrics, guards, limits and shutting down."""

import base64
import json
import signal
import socket

import openai
import pytest

from upstream import eventually

ASKED = {"model": "io", "messages": [{"role": "user", "content": "Why?"}]}
CHAT = "/v1/chat/completions"


def test_a_response_names_its_trace_and_metrics_count_it(served):
    completion, headers = served.chat_with_headers()
    assert completion.thoughtloom["trace"] == headers["x-thoughtloom-trace"]
    trace = json.loads(served.fetch(f"/runs/{headers['x-thoughtloom-trace']}.json").text)
    assert (trace["answer"], len(trace["calls"])) == (completion.choices[0].message.content, 23)
    assert {
        'thoughtloom_responses_total{status="200"} 1',
        'thoughtloom_calls_total{strategy="agot"} 23',
        'thoughtloom_tokens_total{strategy="agot",kind="input"} 2300',
    } <= set(served.fetch("/metrics").text.splitlines())


@pytest.mark.parametrize(("kept", "statuses"), [("2", [404, 200, 200]), ("0", [404] * 3)])
def test_retention_is_bounded_and_can_be_turned_off(serve, kept, statuses):
    served = serve("--keep-runs", kept)
    traces = [served.chat("io").thoughtloom["trace"] for _ in range(3)]
    assert [served.fetch(f"/runs/{trace}").status for trace in traces] == statuses
    assert served.fetch("/runs").text.count("three spiders") == int(kept)


def test_loopback_checks_host_and_origin(serve):
    served = serve("--allow-host", "app.test", "--allow-origin", "http://page.test")
    assert "http://127.0.0.1:" in served.log
    allowed = [{"host": "localhost:1"}, {"host": "app.test:1"}, {"origin": f"http://127.0.0.1:{served.port}"}]
    refused = [{"host": "other.test"}, {"host": "127.0.0.1.test"}, {"origin": "http://other.test"}, {"origin": "null"}]
    for path, body in [(CHAT, ASKED), ("/runs", None)]:
        assert [served.fetch(path, body, headers).status for headers in allowed + refused] == [200] * 3 + [403] * 4
    preflight = served.fetch(CHAT, headers={"origin": "http://page.test"}, method="OPTIONS")
    assert (preflight.status, preflight.headers["access-control-allow-origin"]) == (204, "http://page.test")


def test_another_address_needs_a_key(serve):
    refused = serve("--host", "0.0.0.0")
    assert refused.process.wait() == 2 and "THOUGHTLOOM_API_KEY" in refused.log


def test_the_key_guards_all_but_health(serve, upstream):
    served = serve(key="open-sesame")
    trace = served.chat("io").thoughtloom["trace"]
    pages = ["/runs", f"/runs/{trace}", f"/runs/{trace}.json", "/metrics"]
    assert [served.fetch(path).status for path in [*pages, "/v1/models", "/health"]] == [401] * 5 + [200]
    as_browser = {"authorization": "Basic " + base64.b64encode(b"me:open-sesame").decode()}
    assert [served.fetch(path, headers=as_browser).status for path in pages] == [200] * 4
    assert served.fetch(CHAT, ASKED, as_browser).status == 401
    served.client.api_key = "open-sesame-2"
    with pytest.raises(openai.AuthenticationError):
        served.chat("other")
    assert len(upstream.received) == 1


def test_a_client_cannot_choose_an_address_a_path_or_a_download(served, upstream, tmp_path):
    names = ["local/owner/repository", f"local/{tmp_path}/model.gguf", "anthropic/other", "http://127.0.0.1:1/v1"]
    for name in names:
        served.chat(f"io/{name}", extra_body={"base_url": "http://127.0.0.1:1/v1"})
    assert [request.body["model"] for request in upstream.received] == names
    assert not (tmp_path / "models").exists()

    (tmp_path / "schema.json").write_text('{"type": "integer"}')
    address = (tmp_path / "schema.json").as_uri()
    with pytest.raises(openai.BadRequestError, match="image_url"):
        served.chat(messages=[{"role": "user", "content": [{"type": "image_url", "image_url": {"url": address}}]}])
    with pytest.raises(openai.BadRequestError, match="schema"):
        served.chat(response_format={"type": "json_schema", "json_schema": {"name": "a", "schema": {"$ref": address}}})


def test_a_client_cannot_raise_the_limits(serve, upstream, tmp_path):
    (tmp_path / "config.toml").write_text(
        '[prices."openai/m"]\ninput = 1\noutput = 1\n[models.own]\nmodel = "ollama/unpriced"'
    )
    served = serve("--max-depth", "0", "--max-calls", "20", "--max-cost", "5")
    assert served.chat().thoughtloom["calls"] == 14
    assert served.chat("self-consistency:samples=500", extra_body={"max_calls": 500}).thoughtloom["calls"] <= 20
    with pytest.raises(openai.BadRequestError, match="limit of 0"):
        served.chat("agot:max_depth=1")
    with pytest.raises(openai.NotFoundError, match="no price"):
        served.chat("agot/unpriced")
    with pytest.raises(openai.NotFoundError, match="not served"):
        served.chat("own")


def test_a_stalled_model_holds_up_no_other(serve, upstream):
    upstream.respond = (
        lambda exchange: (exchange.received.body["model"] == "m" or exchange.wait()) and exchange.answer()
    )
    served = serve("--concurrency", "1")
    stalled = served.open(CHAT, ASKED | {"model": "io/slow"})
    eventually(lambda: upstream.received)
    assert served.fetch(CHAT, ASKED).status == 200
    stalled.close()


def test_a_large_body_is_refused(serve):
    served = serve("--max-body", "1")
    assert served.fetch(CHAT, method="POST", headers={"content-length": 2**20 + 1}).status == 413
    assert served.fetch(CHAT, iter([b" " * 2**20, b"{}"])).status == 413
    assert served.fetch(CHAT, ASKED | {"unknown": [0] * 50_000}).status == 413
    assert served.fetch(CHAT, ASKED | {"unknown": '\\",' * 100_000}).status == 200


def test_overload_gets_429_until_there_is_room(serve, upstream):
    upstream.hold()
    served = serve("--max-requests", "2")
    held = [served.open(CHAT, ASKED) for _ in range(2)]
    eventually(lambda: len(upstream.received) == 2)
    refused = served.fetch(CHAT, ASKED)
    assert (refused.status, refused.headers["retry-after"], served.fetch("/health").status) == (429, "1", 200)
    upstream.gate.set()
    assert [connection.getresponse().status for connection in held] + [served.fetch(CHAT, ASKED).status] == [200] * 3


def test_sigterm_drains(served, upstream):
    upstream.hold()
    half_asked = socket.create_connection(("127.0.0.1", served.port))
    half_asked.sendall(b"GET /hea")
    stream = served.chat(stream=True)
    served.process.send_signal(signal.SIGTERM)
    assert "Finishing" in served.process.stderr.readline()
    upstream.gate.set()
    assert (list(stream)[-1].choices[0].finish_reason, served.process.wait(60)) == ("stop", 0)


def test_draining_has_an_end(serve, upstream):
    upstream.hold()
    served = serve("--drain", "100ms")
    stream = served.chat(stream=True)
    served.process.send_signal(signal.SIGTERM)
    with pytest.raises(openai.APIError, match="stopped"):
        list(stream)
    assert served.process.wait() == 0
