"""What a request means under a strategy, whole and streamed, in both dialects."""

import json

import openai
import pydantic
import pytest

from upstream import eventually

PICTURE = "data:image/png;base64,iVBORw0KGgo="
ASKED = {"model": "agot", "messages": [{"role": "user", "content": "Why?"}]}


class Count(pydantic.BaseModel):
    legs: int


def assert_every_call_saw(upstream, *texts):
    assert len(upstream.received) == 23
    assert [text for request in upstream.received for text in texts if text not in request.raw.decode()] == []


def test_every_call_sees_the_whole_conversation(served, upstream):
    parts = [{"type": "text", "text": "And these?"}, {"type": "image_url", "image_url": {"url": PICTURE}}]
    turns = [("system", "Be exact."), ("developer", "Use digits."), ("user", "One spider?"), ("assistant", "Eight.")]
    served.chat(messages=[{"role": role, "content": content} for role, content in [*turns, ("user", parts)]])
    assert_every_call_saw(upstream, *[text for _, text in turns], "And these?", PICTURE)


def test_responses_take_a_conversation_and_their_own_output(served, upstream):
    first = served.client.responses.create(model="agot", input="One spider?")
    assert (first.status, first.usage.total_tokens) == ("completed", 23 * 120)
    upstream.received.clear()
    parts = [{"type": "input_text", "text": "And these?"}, {"type": "input_image", "image_url": PICTURE}]
    turns = [{"role": "user", "content": "One spider?"}, *first.output, {"role": "user", "content": parts}]
    served.client.responses.create(model="agot", instructions="Be exact.", input=turns)
    assert_every_call_saw(upstream, "Be exact.", "One spider?", first.output_text, "And these?", PICTURE)


def test_a_format_shapes_the_final_answer(served):
    completion = served.client.chat.completions.parse(**ASKED, response_format=Count)
    assert completion.choices[0].message.parsed == Count(legs=42)
    assert served.client.responses.parse(model="agot", input="Why?", text_format=Count).output_parsed == Count(legs=42)


def test_json_mode_gives_an_object(served, upstream):
    upstream.respond = lambda exchange: exchange.say('{"answer": {"legs": 24}}')
    content = served.chat("io", response_format={"type": "json_object"}).choices[0].message.content
    assert json.loads(content) == {"legs": 24}


@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_a_token_limit_caps_the_final_answer_alone(served, upstream, name):
    [choice] = served.chat(**{name: 2}).choices
    assert (len(choice.message.content), choice.finish_reason) == (8, "length")
    caps = [request.body.get("max_tokens") or request.body["max_completion_tokens"] for request in upstream.received]
    assert len(caps) == 23 and min(caps) > 100
    response = served.client.responses.create(model="agot", input="Why?", max_output_tokens=2)
    assert (response.status, response.incomplete_details.reason) == ("incomplete", "max_output_tokens")


def test_known_parameters_are_honoured_and_unknown_ones_listed(served, upstream):
    harmless = {"n": 1, "top_p": 1.0, "presence_penalty": 0, "user": "app-7", "tools": []}
    completion, headers = served.chat_with_headers(
        temperature=0.25, seed=5, stop=[" "], extra_body={"models": ["dear"], "né\n": 1}, **harmless
    )
    assert completion.choices[0].message.content == "answer"
    assert {(request.body["temperature"], "seed" in request.body) for request in upstream.received} == {(0.25, True)}
    assert headers["x-thoughtloom-ignored"] == r"models, n\u{e9}\n"
    assert "app-7" in served.fetch(f"/runs/{headers['x-thoughtloom-trace']}.json").text


def test_a_models_own_parameters_reach_every_call(served, upstream):
    own = {"top_k": 3, "chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "low", "top_p": 0.5}
    completion, headers = served.chat_with_headers(extra_body=own, store=True)
    assert len(upstream.received) > 1 and all(own.items() <= request.body.items() for request in upstream.received)
    assert headers["x-thoughtloom-ignored"] == "store"
    assert served.fetch(f"/runs/{completion.id}.json").status == 200


def test_no_parameter_that_the_client_knows_is_ignored(served):
    """Each is given a value that nothing could honour, so all but the labels must be refused."""
    labels = {"user", "metadata", "safety_identifier", "prompt_cache_key"}
    chat = openai.types.chat.completion_create_params.CompletionCreateParamsBase
    responses = openai.types.responses.response_create_params.ResponseCreateParamsBase
    accepted = []
    for route, known, asked in [("chat/completions", chat, ASKED), ("responses", responses, {"input": "Why?"})]:
        for name in set(known.__annotations__) - labels - {"tools", "functions"}:
            response = served.fetch(f"/v1/{route}", {**asked, "model": "io", name: -7})
            if response.status != 400 or json.loads(response.text)["error"]["param"] != name:
                accepted.append(name)
    assert accepted == ["seed"]


def test_the_cache_is_off_unless_asked_for(serve, upstream):
    for flags, calls in [((), 2), (("--cache",), 1)]:
        upstream.received.clear()
        served = serve(*flags)
        assert served.chat("io", seed=1).usage == served.chat("io", seed=1).usage
        assert len(upstream.received) == calls


def test_a_stream_starts_at_once_and_shows_thoughts_before_the_answer(served, upstream):
    upstream.hold()
    stream = served.chat(stream=True, stream_options={"include_usage": True})
    assert next(stream).choices[0].delta.role == "assistant"
    upstream.gate.set()
    *thoughts, answer, ending, counted = stream
    assert len(thoughts) > 9 and all(chunk.choices[0].delta.reasoning_content for chunk in thoughts)
    assert answer.choices[0].delta.content == served.chat().choices[0].message.content
    assert (ending.choices[0].finish_reason, counted.choices, counted.usage.total_tokens) == ("stop", [], 23 * 120)


def test_thoughts_arrive_while_the_graph_grows_and_comments_fill_the_silence(serve, upstream):
    upstream.hold(after=1)
    lines = serve("--keep-alive", "20ms").open("/v1/chat/completions", {**ASKED, "stream": True}).getresponse()
    assert next(line for line in lines if b"reasoning_content" in line).startswith(b"data: {")
    assert next(line for line in lines if line.startswith(b":")).strip() == b":"
    upstream.gate.set()
    assert lines.read().endswith(b"data: [DONE]\n\n")


def test_responses_stream_in_the_order_that_the_client_assembles(served):
    with served.client.responses.stream(model="agot", input="Why?") as stream:
        events, final = list(stream), stream.get_final_response()

    def joined(kind):
        return "".join(event.delta for event in events if event.type == f"response.{kind}.delta")

    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert joined("output_text") == final.output_text != ""
    assert joined("reasoning_summary_text") == final.output[0].summary[0].text != ""
    openai.types.responses.Response.model_validate(final.to_dict(warnings=False))


@pytest.mark.parametrize("more", [{}, {"stream": True}, {"model": "other"}])
def test_a_client_that_leaves_cancels_its_calls(served, upstream, more):
    upstream.hold()
    connection = served.open("/v1/chat/completions", ASKED | more)
    eventually(lambda: upstream.received)
    connection.close()
    eventually(lambda: "thoughtloom_requests_in_flight 0" in served.fetch("/metrics").text)
    assert len(eventually(lambda: upstream.abandoned)) == len(upstream.received) == 1
