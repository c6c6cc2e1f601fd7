"""A client's own functions, under a strategy."""

import json

import openai
import pytest

PARAMETERS = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
WEATHER = {"name": "weather", "description": "Today's weather.", "parameters": PARAMETERS}
TOOLS = [{"type": "function", "function": WEATHER}]
ASKED = [{"role": "user", "content": "Is it raining in Oslo?"}]


def deciding(upstream, *answers):
    """Reasons in prose, and then gives these answers in turn, the last from then on."""
    left = list(answers)

    def respond(exchange):
        if "Now give that answer" not in json.dumps(exchange.received.body):
            return exchange.say("I need the weather.")
        exchange.say(json.dumps({"answer": left.pop(0) if len(left) > 1 else left[0]}))

    upstream.respond = respond


def calling(city):
    return {"calls": [{"name": "weather", "arguments": {"city": city}}], "message": ""}


def test_a_vote_settles_the_call_and_its_result_leads_to_a_message(served, upstream):
    deciding(upstream, calling("Bergen"), calling("Oslo"))
    create = served.client.chat.completions.create
    [choice] = create(model="self-consistency:samples=3", messages=ASKED, tools=TOOLS).choices
    [call] = choice.message.tool_calls
    assert (choice.finish_reason, choice.message.content) == ("tool_calls", None)
    assert (call.function.name, json.loads(call.function.arguments)) == ("weather", {"city": "Oslo"})

    deciding(upstream, {"calls": [], "message": "Yes."})
    turns = [*ASKED, choice.message, {"role": "tool", "tool_call_id": call.id, "content": "heavy rain"}]
    [choice] = create(model="cot", messages=turns, tools=TOOLS).choices
    assert (choice.finish_reason, choice.message.content, choice.message.tool_calls) == ("stop", "Yes.", None)
    assert "heavy rain" in json.dumps(upstream.received[-1].body)


def test_calls_are_streamed_in_both_dialects(served, upstream):
    deciding(upstream, calling("Oslo"))
    with served.client.chat.completions.stream(model="cot", messages=ASKED, tools=TOOLS) as stream:
        [call] = stream.get_final_completion().choices[0].message.tool_calls
    assert json.loads(call.function.arguments) == {"city": "Oslo"}

    tools = [{"type": "function", **WEATHER}]
    with served.client.responses.stream(model="cot", input=ASKED, tools=tools) as stream:
        call = stream.get_final_response().output[-1]
    assert (call.type, call.name, json.loads(call.arguments)) == ("function_call", "weather", {"city": "Oslo"})

    deciding(upstream, {"calls": [], "message": "Yes."})
    made = {"type": "function_call", "call_id": call.call_id, "name": call.name, "arguments": call.arguments}
    turns = [*ASKED, made, {"type": "function_call_output", "call_id": call.call_id, "output": "rain"}]
    assert served.client.responses.create(model="cot", input=turns, tools=tools).output_text == "Yes."


@pytest.mark.parametrize(
    ("answer", "parameters"),
    [
        ({"calls": [{"name": "invented", "arguments": {}}], "message": ""}, {}),
        ({"calls": [{"name": "weather", "arguments": {"town": "Oslo"}}], "message": ""}, {}),
        ({"calls": [], "message": "No."}, {"tool_choice": "required"}),
        ({"calls": calling("Oslo")["calls"] * 2, "message": ""}, {"parallel_tool_calls": False}),
    ],
)
def test_a_choice_that_the_request_does_not_allow_is_never_returned(served, upstream, answer, parameters):
    deciding(upstream, answer)
    with pytest.raises(openai.InternalServerError):
        served.client.chat.completions.create(model="cot", messages=ASKED, tools=TOOLS, **parameters)
