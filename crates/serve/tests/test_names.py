"""What a model's name stands for, and passing through."""

import json

import openai
import pytest

from upstream import eventually

CUSTOM = [{"type": "custom", "custom": {"name": "shell"}}]
CALL = {"id": "1", "type": "function", "function": {"name": "count", "arguments": "{}"}}


@pytest.mark.parametrize(
    ("name", "calls", "model"),
    [("agot", 23, "m"), ("AGoT:max_depth=0", 14, "m"), ("cot/other", 1, "other"), ("io/vendor/a:b", 1, "vendor/a:b")],
)
def test_the_name_picks_the_strategy_and_the_model(served, upstream, name, calls, model):
    completion = served.chat(name)
    assert (completion.model, completion.choices[0].finish_reason) == (name, "stop")
    assert [request.body["model"] for request in upstream.received] == [model] * calls
    assert (completion.usage.prompt_tokens, completion.usage.total_tokens) == (100 * calls, 120 * calls)


def test_every_listed_name_answers(serve, upstream, tmp_path):
    named = f'[models.best]\nmodel = "openai/b"\nbase_url = "{upstream.url}"\nstrategy = "agot:max_depth=0"'
    (tmp_path / "config.toml").write_text(named)
    served = serve()
    served.chat("best")
    assert [request.body["model"] for request in upstream.received] == ["b"] * 14
    names = {model.id for model in served.client.models.list()}
    assert {"agot", "auto", "best", "m", "agot/openai/m"} <= names
    assert served.client.models.retrieve("agot:max_depth=2").id == "agot:max_depth=2"
    about_graphs = {"gta", "graphteam", "graphwiz"}
    for name in names - about_graphs:
        assert served.chat(name).choices[0].message.content, name
    for name in about_graphs:
        with pytest.raises(openai.BadRequestError, match="graph"):
            served.chat(name)


def test_another_name_passes_through_byte_for_byte(served, upstream):
    reply = b'{"choices": [], "novel":  1.50}'
    upstream.respond = lambda exchange: exchange.send(200, reply, {"x-request-id": "7", "set-cookie": "a=b"})
    sent = '{"novel": [1.50, 1e400], "model":"other", "messages": [], "top_k": 3}'
    response = served.fetch("/v1/chat/completions", sent, {"authorization": "Bearer clients-own"})
    assert (upstream.received[0].raw.decode(), response.text) == (sent, reply.decode())
    assert upstream.received[0].headers["authorization"] == f"Bearer {served.upstream_key}"
    headers = [response.headers[name] for name in ("x-request-id", "set-cookie", "x-thoughtloom-passthrough")]
    assert headers == ["7", None, "model"]


def stream_two_chunks(exchange):
    exchange.head(200, "text/event-stream")
    exchange.chunk("first")
    if exchange.wait():
        exchange.chunk("second")


def test_a_passed_stream_is_not_buffered(served, upstream):
    upstream.respond = stream_two_chunks
    stream = served.chat("other", stream=True)
    assert next(stream).choices[0].delta.content == "first"
    upstream.gate.set()
    assert [chunk.choices[0].delta.content for chunk in stream] == ["second"]


def test_leaving_a_passed_stream_cancels_it(served, upstream):
    upstream.respond = stream_two_chunks
    with served.chat("other", stream=True) as stream:
        next(stream)
    assert eventually(lambda: upstream.abandoned) == upstream.received


def test_a_passed_stream_that_breaks_off_raises(served, upstream):
    def break_off(exchange):
        exchange.head(200, "text/event-stream", {"content-length": 9999})
        exchange.chunk("first")

    upstream.respond = break_off
    with pytest.raises(openai.APIError, match="broke off"):
        list(served.chat("other", stream=True))


def test_tools_that_are_no_functions_pass_through_whole(served, upstream):
    upstream.respond = lambda exchange: exchange.say(None, tool_calls=[CALL])
    completion, headers = served.chat_with_headers("agot", tools=CUSTOM, top_p=0.5)
    assert (completion.choices[0].message.tool_calls[0].id, headers["x-thoughtloom-passthrough"]) == ("1", "tools")
    [body] = [request.body for request in upstream.received]
    assert (body["model"], body["tools"], body["top_p"]) == ("m", CUSTOM, 0.5)

    retired_call = {"role": "assistant", "function_call": CALL["function"]}
    turns = [retired_call, {"role": "function", "name": "f", "content": "24"}]
    served.chat("agot/other", messages=turns)
    assert [request.body for request in upstream.received[1:]] == [{"messages": turns, "model": "other"}]


def test_responses_pass_through_or_fall_back_to_chat(served, upstream):
    upstream.respond = lambda exchange: exchange.send(200, {"id": "theirs"})
    assert served.client.responses.create(model="other", input="Hi").id == "theirs"

    upstream.respond = lambda exchange: (
        exchange.say("Hello") if "chat" in exchange.path else exchange.send(404, b"Not Found")
    )
    assert served.client.responses.create(model="other", input="Hi").output_text == "Hello"
    assert "Hi" in json.dumps(upstream.received[-1].body["messages"])


def test_a_names_own_instruction_reaches_no_other_model(serve, upstream, tmp_path):
    (tmp_path / "config.toml").write_text(
        '[models.best]\nmodel = "openai/m"\nstrategy = "cot"\nagents.answer.instruction = "Be terse."'
    )
    served = serve(model="best")
    for name in ("best", "cot/other"):
        served.chat(name)
    assert [b"Be terse." in request.raw for request in upstream.received] == [True, False]
