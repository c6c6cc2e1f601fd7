"""Errors keep their status and their envelope, and do not make the client run a question again."""

import json

import openai
import pytest

from upstream import eventually

FAULTS = [(401, "invalid_api_key"), (404, "model_not_found"), (429, "insufficient_quota")]


@pytest.mark.parametrize("model", ["agot", "other"])
@pytest.mark.parametrize(("status", "code"), [*FAULTS, (400, "context_length_exceeded")])
def test_an_upstream_error_keeps_its_status_but_not_its_key(served, upstream, model, status, code):
    upstream.respond = lambda exchange: exchange.fail(status, code, f"no, {served.upstream_key}")
    served.client.max_retries = 0
    with pytest.raises(openai.APIStatusError) as raised:
        served.chat(model)
    assert (raised.value.status_code, raised.value.code) == (status, code)
    assert served.upstream_key not in raised.value.response.text + served.fetch("/runs").text


def test_the_client_does_not_rerun_a_question_after_an_outage(served, upstream):
    upstream.respond = lambda exchange: exchange.fail(503, "overloaded")
    with pytest.raises(openai.InternalServerError) as raised:
        served.chat("io")
    assert (raised.value.status_code, len(upstream.received)) == (503, 5)
    trace = served.fetch(f"/runs/{raised.value.response.headers['x-thoughtloom-trace']}.json")
    assert json.loads(trace.text)["stop"] == "outage"


@pytest.mark.parametrize(("status", "code"), FAULTS)
def test_streams_raise_it_too(served, upstream, status, code):
    upstream.respond = lambda exchange: exchange.fail(status, code)
    for stream in [served.chat(stream=True), served.client.responses.create(model="agot", input="Why?", stream=True)]:
        with pytest.raises(openai.APIError) as raised:
            list(stream)
        assert raised.value.code == code


def test_a_models_refusal_is_a_reply_and_no_error(served, upstream):
    upstream.respond = lambda exchange: exchange.say(None, refusal="Not that.")
    message = served.chat("cot").choices[0].message
    assert message.content is None and "Not that." in message.refusal
    chunks = served.chat("cot", stream=True)
    assert "".join(choice.delta.refusal or "" for chunk in chunks for choice in chunk.choices) == message.refusal
    with served.client.responses.stream(model="cot", input="Why?") as stream:
        response = stream.get_final_response()
    assert (response.status, response.output[-1].content[0].refusal) == ("completed", message.refusal)


def test_a_proxys_page_gets_an_envelope(served, upstream):
    upstream.respond = lambda exchange: exchange.send(504, b"<h1>Gateway Timeout</h1>")
    with pytest.raises(openai.InternalServerError, match="Gateway Timeout") as raised:
        served.chat("other")
    assert (raised.value.status_code, raised.value.code) == (504, "upstream_error")


def test_a_time_limit_without_an_answer_is_a_timeout(serve, upstream):
    upstream.hold()
    with pytest.raises(openai.InternalServerError) as raised:
        serve("--timeout", "200ms").chat()
    assert (raised.value.status_code, raised.value.code) == (504, "timeout")


def saying(content, role="user"):
    return {"model": "agot", "messages": [{"role": role, "content": content}]}


@pytest.mark.parametrize(
    ("body", "place"),
    [
        ("{", None),
        ("[]", None),
        ('{"model": "agot", "messages": ' + "[" * 100_000, None),
        ({"messages": []}, "model"),
        (saying("Why?") | {"model": "agot:depth=1"}, "model"),
        (saying(" "), "messages"),
        (saying("Why?", "wizard"), "messages[0].role"),
        (saying(7), "messages[0].content"),
        (saying([{"type": "input_audio"}]), "messages[0].content[0]"),
        (
            saying("Why?") | {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": 7}}}},
            "response_format",
        ),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_where(served, upstream, body, place):
    response = served.fetch("/v1/chat/completions", body)
    error = json.loads(response.text)["error"]
    assert (response.status, error["type"], error["param"], upstream.received) == (
        400,
        "invalid_request_error",
        place,
        [],
    )


def test_a_base_url_without_v1_is_told_so(served):
    response = served.fetch("/chat/completions", saying("Why?"))
    assert response.status == 404 and "/v1" in json.loads(response.text)["error"]["message"]


@pytest.mark.parametrize("kind", ["application/json", "text/event-stream"])
def test_a_key_inside_a_passed_200_is_cut_out(served, upstream, kind):
    def echo(exchange):
        exchange.head(200, kind)
        exchange.wfile.write(f'{{"error": "bad {served.upstream_key}"}}'.encode())

    upstream.respond = echo
    assert served.fetch("/v1/chat/completions", {"model": "other"}).text == '{"error": "bad [key]"}'


def test_a_passed_error_keeps_its_code_and_may_be_retried(served, upstream):
    upstream.respond = lambda exchange: exchange.send(503, {"code": "warming_up"}, {"retry-after-ms": 1})
    with pytest.raises(openai.InternalServerError) as raised:
        served.chat("other")
    assert (raised.value.code, len(upstream.received)) == ("warming_up", 3)

    upstream.respond = lambda exchange: exchange.fail(404, "previous_response_not_found")
    with pytest.raises(openai.NotFoundError):
        served.client.responses.create(model="other", input="Hi", previous_response_id="1")


@pytest.mark.parametrize(("links", "status"), [(490, 200), (10_000, 400)])
def test_a_chain_of_references_cannot_overflow_the_stack(served, upstream, links, status):
    upstream.respond = lambda exchange: exchange.say('{"answer": 1}')
    chain = {str(link): {"$ref": f"#/$defs/{link + 1}"} for link in range(links)} | {str(links): {"type": "integer"}}
    shape = {"type": "json_schema", "json_schema": {"schema": {"$ref": "#/$defs/0", "$defs": chain}}}
    assert (
        served.fetch("/v1/chat/completions", saying("Why?") | {"model": "io", "response_format": shape}).status
        == status
    )


def test_one_clients_odd_value_changes_no_other_request(served, upstream):
    upstream.respond = lambda exchange: (
        exchange.answer()
        if exchange.received.body.get("temperature", 0) <= 1
        else exchange.fail(400, "bad", "temperature must be at most 1")
    )
    for temperature in (1.5, 0.5):
        served.chat("io", temperature=temperature)
    assert [request.body.get("temperature") for request in upstream.received] == [1.5, None, 0.5]


def test_a_key_is_cut_from_a_header_and_across_the_chunks_of_a_stream(served, upstream):
    def echo(exchange):
        exchange.head(200, "text/event-stream", {"x-request-id": served.upstream_key})
        exchange.wfile.write(f": ping\ndata: {served.upstream_key[:9]}".encode())
        exchange.wait()
        exchange.wfile.write(f"{served.upstream_key[9:]} sk-".encode())

    upstream.respond = echo
    response = served.open("/v1/chat/completions", {"model": "other"}).getresponse()
    opening = response.read(7)
    upstream.gate.set()
    assert (opening + response.read(), response.headers["x-request-id"]) == (b": ping\ndata: [key] sk-", "[key]")


def test_a_body_that_is_not_read_keeps_its_place(serve, upstream):
    served = serve("--max-requests", "2")
    upstream.respond = lambda exchange: exchange.say("a" * (12 << 20))
    stalled = [served.open("/v1/chat/completions", {"model": "other"}).getresponse() for _ in range(3)]
    assert [response.status for response in stalled] == [200, 200, 429]
    stalled[0].read()
    eventually(lambda: served.fetch("/v1/chat/completions", {"model": "other"}).status == 200)


def test_a_body_of_too_many_values_is_refused(served):
    assert served.fetch("/v1/chat/completions", {"model": "cot", "messages": [{}] * 100_000}).status == 413
