import asyncio
import functools
import json
import re

import numpy as np
import pandas as pd
import pytest
import thoughtloom
from pydantic import BaseModel, field_validator

from upstream import eventually

SHOUT = "Shout <{{ text }}>"
WORDS = [{"text": f"w{n}", "answer": f"W{n}"} for n in range(8)]


class Ticket(BaseModel):
    team: str
    order: int | None


def test_a_frame_keeps_its_index_and_types_and_gains_typed_columns(loom, upstream):
    def sort(prompt):
        order = re.search(r"order (\d+)", prompt)
        return json.dumps({"answer": {"team": "billing", "order": order and int(order[1])}})

    upstream.reply(sort)
    days = pd.to_datetime(["2026-03-01", None, "2026-03-03"])
    tickets = pd.DataFrame({"text": ["order 7", "help", None], "team": [1.0, None, 3.0], "day": days}, index=[5, 5, 2])
    done = thoughtloom.run(tickets, "{{ text }} {{ team }} {{ day }}.", model=loom, strategy="io", schema=Ticket)

    pd.testing.assert_frame_equal(done[list(tickets)], tickets)
    assert (list(done["team_2"]), list(done["order"].fillna(-1)), done["order"].dtype) == (
        ["billing"] * 3,
        [7, -1, -1],
        "Int64",
    )
    assert any("order 7 1 2026-03-01." in prompt for prompt in upstream.prompts())
    assert not any(re.search("nan|NaT|None", prompt) for prompt in upstream.prompts())


def test_a_schemas_validators_and_defaults_apply_to_each_row(loom, upstream):
    class Order(BaseModel):
        code: str
        count: int = 1

        @field_validator("code")
        @classmethod
        def known(cls, code):
            assert code != "zz", "no such code"
            return code.upper()

    upstream.reply(lambda prompt: json.dumps({"answer": {"code": re.search("<(.*)>", prompt)[1]}}))
    rows = [{"text": "ab"}, {"text": "zz"}, {"text": ""}]
    good, bad, empty = thoughtloom.run(rows, SHOUT, model=loom, strategy="io", schema=Order)
    assert (good["code"], good["count"], good["stop"], empty["stop"]) == ("AB", 1, "answered", "skipped")
    assert (bad["code"], bad["stop"]) == (None, "unreadable") and "no such code" in bad["reason"]


def test_records_and_files_give_records_and_a_run_file_resumes(loom, upstream, tmp_path):
    upstream.shout()
    rows = [{"text": "a", "tags": ("x",)}, {"text": "b"}, {"text": ""}]
    thoughtloom.run(rows, SHOUT, model=loom, strategy="io", run_file="run.db", limit=1)
    done = thoughtloom.run(rows, SHOUT, model=loom, strategy="io", run_file="run.db")
    assert [(row["answer"], row["stop"]) for row in done] == [("A", "answered"), ("B", "answered"), (None, "skipped")]
    assert (done[0]["tags"], len(upstream.received)) == (("x",), 2)
    assert thoughtloom.Trace.load("run.db", done[1]["result"]).json()["answer"] == "B"

    (tmp_path / "in.csv").write_text("text\nc\n")
    assert thoughtloom.run(tmp_path / "in.csv", SHOUT, model=loom, strategy="io")[0]["answer"] == "C"
    with pytest.raises(thoughtloom.InputError, match="txet"):
        thoughtloom.run(rows, "{{ txet }}", model=loom)


def test_a_cancelled_run_keeps_its_answers(loom, upstream):
    upstream.hold(after=3)

    async def main():
        running = asyncio.create_task(
            thoughtloom.run_async(WORDS, SHOUT, model=watched, strategy="io", run_file="run.db")
        )
        await asyncio.to_thread(eventually, lambda: (3, 8) in progress)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running

    progress = []
    watched = thoughtloom.Loom(
        "openai/m", base_url=upstream.url, concurrency=1, on_progress=lambda *news: progress.append(news)
    )
    asyncio.run(main())
    upstream.shout()
    done = thoughtloom.run(WORDS, SHOUT, model=loom, strategy="io", run_file="run.db")
    assert sum(row["answer_2"] == row["answer"] for row in done) == 5


def test_a_worse_prompt_is_a_regression(loom, upstream):
    upstream.shout()
    old = thoughtloom.evaluate(pd.DataFrame(WORDS), "io", prompts=SHOUT, model=loom, run_file="old.db")
    new = thoughtloom.evaluate(
        pd.DataFrame(WORDS), "io", prompts="Shout <no> {{ text }}", model=loom, run_file="new.db"
    )
    assert (list(old.scores.values()), list(new.scores.values()), new.is_complete) == ([1], [0], True)
    assert thoughtloom.Report("new.db", baseline="old.db").has_regression
    assert not thoughtloom.Report("old.db", baseline="new.db").has_regression
    with pytest.raises(thoughtloom.InputError, match="no baseline"):
        assert not new.has_regression


def test_functions_score_and_compete(loom, upstream):
    async def is_even(case):
        return thoughtloom.Score(int(case.row["text"][1]) % 2 == 0 and case.answer == case.reference, "parity")

    def mute(question, cx):
        return "hm"

    upstream.shout()
    report = thoughtloom.evaluate(WORDS, ["io", mute], prompts=SHOUT, scorers=[is_even, "auto"], model=loom)
    assert report.scores == {"io": 0.5, "mute": 0}
    assert report.json()["results"][0]["metrics"] == {"is_even": 0.5, "accuracy": 1}
    assert len(report.to_pandas()) == 16 and report.verdict in repr(report).replace("\n", " ")
    assert report._repr_html_().count("<") == 2


def test_a_scorer_that_raises_or_changes_never_scores(loom, upstream):
    upstream.shout()

    def evaluate(scorer, version=1):
        scorer.__name__, scorer.version = "mine", version
        return thoughtloom.evaluate(WORDS, "io", prompts=SHOUT, scorers=scorer, model=loom, run_file="run.db")

    with pytest.raises(KeyError, match="no such"):
        evaluate(lambda case: case.row["no such"])
    with pytest.raises(ValueError, match="from 0 to 1"):
        evaluate(lambda case: 7)
    assert evaluate(lambda case: 0.25).scores == {"io": 0.25}
    with pytest.raises(thoughtloom.InputError, match="mine"):
        evaluate(lambda case: 1, version=None)


def test_functions_that_differ_are_never_taken_for_one(loom):
    def saying(answer):
        return lambda question, cx: answer

    def say(question, cx, answer):
        return answer

    with pytest.raises(thoughtloom.InputError, match="two functions are called lambda"):
        thoughtloom.evaluate(WORDS, [saying("a"), saying("b")], prompts=SHOUT, model=loom)
    for name, make in [("closure.db", saying), ("partial.db", lambda answer: functools.partial(say, answer=answer))]:
        for _ in range(2):
            thoughtloom.run(WORDS, SHOUT, strategy=make("a"), model=loom, run_file=name)
        with pytest.raises(thoughtloom.InputError, match="the code of .* has changed"):
            thoughtloom.run(WORDS, SHOUT, strategy=make("b"), model=loom, run_file=name)


def test_cells_of_numpy_and_pandas_reach_the_prompt_as_they_print(loom, upstream):
    upstream.shout()
    cells = [np.float32(0.1), np.int64(3), np.bool_(True), [1.5, np.nan], pd.NA, pd.NaT, np.float32("nan")]
    done = thoughtloom.run([{"text": cell} for cell in cells], SHOUT, model=loom, strategy="io")
    assert [row["answer"] and "".join(row["answer"].split()) for row in done] == [
        "0.1",
        "3",
        "TRUE",
        "[1.5,NULL]",
        None,
        None,
        None,
    ]
    frame = pd.DataFrame({"text": np.array([0.1], "float32")})
    assert list(thoughtloom.run(frame, SHOUT, model=loom, strategy="io")["answer"]) == ["0.1"]


def test_an_exception_in_the_listener_ends_its_own_run(upstream):
    loom = thoughtloom.Loom("openai/m", base_url=upstream.url, on_progress=lambda done, total: 1 / (total - done))
    with pytest.raises(ZeroDivisionError):
        thoughtloom.run(WORDS, SHOUT, model=loom, strategy="io")
    assert thoughtloom.ask("Why?", model=loom, strategy="io").stop == "answered"
