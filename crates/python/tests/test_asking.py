import asyncio
import datetime
import os
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest
import thoughtloom
from pydantic import BaseModel, field_validator

from upstream import eventually


class Order(BaseModel):
    item: str
    due: datetime.date

    @field_validator("item")
    @classmethod
    def is_sold(cls, item):
        assert item != "moon"
        return item


def test_an_answer_comes_with_its_cost_and_a_trace_that_draws_itself(upstream):
    upstream.reply(lambda prompt: "<script>3 times 8</script>\nAnswer: 24")
    loom = thoughtloom.Loom("openai/m", base_url=upstream.url, price=(1, 5), params={"top_k": 3})
    solved = thoughtloom.ask("Legs?", model=loom, strategy="cot", system="Be brief.", context={"zoo": "3 spiders"})
    assert (solved.answer, solved.stop, solved.usage.calls, solved.usage.cost) == ("24", "answered", 1, 0.0002)
    assert all(words in upstream.prompts()[0] for words in ["Legs?", "Be brief.", "3 spiders"])
    assert upstream.received[0].body["top_k"] == 3

    drawn = solved.trace._repr_html_()
    assert drawn.startswith("<iframe sandbox") and drawn.count("<") == 2 and "Legs?" in drawn
    solved.trace.save("trace.json")
    assert thoughtloom.Trace.load("trace.json").json() == solved.trace.json()


def test_a_schema_is_a_model_a_type_or_json(loom, upstream):
    upstream.reply(lambda prompt: '{"answer": {"item": "pen", "due": "2026-03-01"}}')
    order = thoughtloom.ask("What?", model=loom, strategy="io", schema=Order).answer
    assert order == Order(item="pen", due=datetime.date(2026, 3, 1))

    upstream.reply(lambda prompt: '{"answer": [1, 2]}')
    for schema in [list[int], {"type": "array"}]:
        assert thoughtloom.ask("What?", model=loom, strategy="io", schema=schema).answer == [1, 2]

    upstream.reply(lambda prompt: '{"answer": {"item": "moon", "due": "2026-03-01"}}')
    with pytest.raises(thoughtloom.Unanswered, match="not its type"):
        thoughtloom.ask("What else?", model=loom, strategy="io", schema=Order)


def test_errors_name_arguments_and_keep_the_trace(loom, upstream):
    with pytest.raises(thoughtloom.InputError, match="cto"):
        thoughtloom.ask("Why?", model=loom, strategy="cto")
    with pytest.raises(thoughtloom.InputError, match="missing.pdf"):
        thoughtloom.ask("Why?", model=loom, context="missing.pdf")
    with pytest.raises(thoughtloom.InputError, match="base_url=…"):
        thoughtloom.ask("Why?", model="azure/m")
    upstream.respond = lambda exchange: exchange.fail(401, "invalid_api_key", "not sk-0123456789abcdef")
    keyed = thoughtloom.Loom("openai/m", base_url=upstream.url, api_key="sk-0123456789abcdef")
    with pytest.raises(thoughtloom.Unanswered) as raised:
        thoughtloom.ask("Why?", model=keyed, strategy="io")
    assert raised.value.trace.json()["stop"] == "rejected"
    assert "0123456789" not in f"{raised.value} {keyed} {raised.value.trace.json()}"


def test_a_function_is_a_tool_and_its_exception_goes_to_the_model(upstream):
    def stock(item: str, shelf: int = 1) -> dict:
        """Says how many are in the warehouse."""
        return {"count": {"lamp": 12}[item], "shelf": shelf}

    def respond(exchange):
        item = {1: "moon", 2: "lamp"}.get(len(upstream.received))
        call = {"id": "1", "type": "function", "function": {"name": "stock", "arguments": f'{{"item": "{item}"}}'}}
        exchange.say(None, tool_calls=[call]) if item else exchange.say("Answer: 12")

    upstream.respond = respond
    loom = thoughtloom.Loom("openai/m", base_url=upstream.url, tools=[stock])
    calls = thoughtloom.ask("Lamps?", model=loom, strategy="react").trace.json()["tool_calls"]
    assert [call["output"] or call["error"] for call in calls] == ["KeyError: 'moon'", '{"count": 12, "shelf": 1}']
    offered = upstream.received[0].body["tools"][-1]["function"]
    assert (offered["description"], offered["parameters"]["required"]) == (stock.__doc__, ["item"])


def test_a_program_runs_in_the_sandbox_that_the_package_ships(loom, upstream):
    upstream.reply(lambda prompt: "```python\nprint(2 ** 10)\n```")
    assert thoughtloom.ask("2 to the 10?", model=loom, strategy="program").answer == "1024"


def plan_and_vote(question, cx):
    plan = cx.text("Make a plan.")
    answers = [*cx.sample(3, f"Follow this: {plan}"), cx.delegate("io", f"{question} Be quick.")]
    return Counter(answers).most_common(1)[0][0]


def test_a_function_is_a_strategy_within_the_budget(loom, upstream):
    upstream.reply(lambda prompt: "Count them." if "Make a plan" in prompt else "Answer: 24")
    solved = thoughtloom.ask("Legs?", model=loom, strategy=plan_and_vote)
    trace = solved.trace.json()
    assert (solved.answer, trace["strategy"], len(trace["calls"])) == ("24", "plan_and_vote", 5)
    assert sum("Follow this: Count them." in prompt for prompt in upstream.prompts()) == 3

    poor = thoughtloom.Loom("openai/m", base_url=upstream.url, max_calls=1)
    with pytest.raises(thoughtloom.Unanswered) as raised:
        thoughtloom.ask("Legs?", model=poor, strategy=plan_and_vote)
    assert raised.value.trace.json()["stop"] == "budget"
    with pytest.raises(ZeroDivisionError):
        thoughtloom.ask("Legs?", model=loom, strategy=lambda question, cx: 1 / 0)


def test_a_context_makes_no_call_once_its_run_is_over(loom, upstream):
    kept = []
    thoughtloom.ask("Legs?", model=loom, strategy=lambda question, cx: kept.append(cx) or "24")
    with pytest.raises(asyncio.CancelledError):
        kept[0].text("More?")
    assert upstream.received == []


def test_coroutines_run_at_once_and_cancelling_one_hangs_up(loom, upstream):
    upstream.hold()

    async def main():
        asked = [asyncio.create_task(thoughtloom.ask_async(f"{n}?", model=loom, strategy="io")) for n in range(12)]
        await asyncio.to_thread(eventually, lambda: len(upstream.received) == 12)
        asked[0].cancel()
        with pytest.raises(asyncio.CancelledError):
            await asked[0]
        await asyncio.to_thread(eventually, lambda: len(upstream.abandoned) == 1)
        upstream.gate.set()
        return await asyncio.gather(*asked[1:])

    assert [solved.stop for solved in asyncio.run(main())] == ["answered"] * 11


def test_ctrl_c_cancels_the_calls_and_the_loom_still_works(loom, upstream):
    upstream.hold()
    threading.Thread(
        target=lambda: eventually(lambda: upstream.received) and os.kill(os.getpid(), signal.SIGINT)
    ).start()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        thoughtloom.ask("Why?", model=loom, strategy=plan_and_vote)
    signal.signal(signal.SIGINT, previous)
    eventually(lambda: upstream.abandoned)
    upstream.gate.set()
    assert thoughtloom.ask("Why?", model=loom, strategy="io").stop == "answered"


@pytest.mark.parametrize(
    "work",
    [
        "ask(strategy=lambda question, cx: [time.sleep(0.01) for _ in range(99)])",
        "ask(strategy=lambda question, cx: thoughtloom.ask('Why?', model=patient))",
        "asyncio.new_event_loop().run_until_complete(start_and_leave())",
    ],
)
def test_python_exits_cleanly_while_work_is_under_way(upstream, work):
    upstream.hold()
    program = f"""
import asyncio, time, thoughtloom
from contextlib import suppress
hasty, patient = (thoughtloom.Loom("openai/m", base_url="{upstream.url}", timeout=limit) for limit in [0.3, None])
ask = lambda **arguments: thoughtloom.ask("Why?", model=hasty, **arguments)
ask_async = lambda: thoughtloom.ask_async("Why?", model=patient)
async def start_and_leave():
    await asyncio.wait([asyncio.create_task(ask_async())], timeout=0.3)
with suppress(thoughtloom.Unanswered):
    {work}
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert ended.returncode == 0, ended.stderr


def test_the_stubs_describe_the_native_module():
    checked = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "thoughtloom._native"], capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout
