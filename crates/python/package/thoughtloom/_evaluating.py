"""Comparing strategies and prompts, and the report on that."""

import json
import os
import sqlite3
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._cancelling import awaitable
from ._functions import Scorer, Strategy, as_scorer, as_strategy, check_names
from ._loom import Loom, StrPath, logger, loom_of, path_or_none
from ._notebook import framed
from ._schemas import Shape
from ._tables import Table, as_file

if TYPE_CHECKING:
    import pandas


class Report:
    """Scores, costs and a verdict, from a run file. It prints as text, and in a notebook it draws its page.

    With `baseline`, each arm is compared with its counterpart in that earlier run file. `by` names table columns.
    """

    def __init__(self, run_file: StrPath, *, baseline: StrPath | None = None, by: Sequence[str] = ()) -> None:
        self.run_file = Path(run_file)
        self._native = _native.Report(run_file, path_or_none(baseline), [by] if isinstance(by, str) else by)
        # Holds a run file that the caller did not name, for as long as the report lives.
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def json(self) -> dict[str, Any]:
        """Every figure, with the fields of `thoughtloom report --json`."""
        return dict(json.loads(self._native.json()))

    @property
    def scores(self) -> dict[str, float]:
        """Each arm's score from 0 to 1, by its label. An arm with no results yet is left out."""
        arms = [arm for arm in self.json()["results"] if arm["items"]]
        return {arm["label"]: arm["metrics"][arm["primary_metric"]] for arm in arms}

    @property
    def verdict(self) -> str:
        return "\n".join(verdict["text"] for verdict in self.json()["verdicts"])

    @property
    def has_regression(self) -> bool:
        """Whether an arm has dropped from its baseline by more than chance explains."""
        regression = self.json()["regression"]
        if regression is None:
            raise _native.InputError("this report has no baseline; open it as Report(run_file, baseline=…)")
        return bool(regression)

    @property
    def is_complete(self) -> bool:
        """Whether every planned result is there, and none met an outage."""
        return self._native.is_complete()

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each answer."""
        import pandas

        with closing(sqlite3.connect(f"{self.run_file.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            return pandas.read_sql("SELECT * FROM results", connection)

    def save(self, path: StrPath) -> None:
        """Writes a page, a table, a document or JUnit XML, as the path ends in .html, .csv, .md or .xml."""
        self._native.save(path)

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return framed(self._native.html(), 720)


def evaluate(
    data: Table,
    strategies: Strategy | Sequence[Strategy] = "cot",
    *,
    model: str | Loom | None = None,
    prompts: str | Mapping[str, str] | None = None,
    schema: type | dict[str, Any] | None = None,
    system: str | None = None,
    scorers: Scorer | Sequence[Scorer] = (),
    judge: str | None = None,
    run_file: StrPath | None = None,
    limit: int | None = None,
    repeats: int = 1,
    equal_cost: bool = False,
    sheet: str | None = None,
    question_column: str | None = None,
    answer_column: str | None = None,
    id_column: str | None = None,
    context_column: str | None = None,
    choice_columns: Sequence[str] = (),
    retry_failed: bool = False,
    max_run_cost: float | None = None,
    rate_limit: int | None = None,
) -> Report:
    """Finds which strategy or prompt wins on a table or a benchmark, and at what cost.

    `prompts` is one template, or several by name. The first scorer gives the grade. With `run_file`, the results are
    kept, and the same call goes on after an interruption.
    """
    loom = loom_of(model)
    folder = tempfile.TemporaryDirectory()
    run_file = Path(folder.name, "run.db") if run_file is None else run_file
    options = {
        "data": as_file(data, Path(folder.name)),
        "sheet": sheet,
        "prompts": [("prompt", prompts)] if isinstance(prompts, str) else list((prompts or {}).items()),
        "system": system,
        "schema": Shape(schema).json_schema,
        "question_column": question_column,
        "answer_column": answer_column,
        "id_column": id_column,
        "context_column": context_column,
        "choice_columns": _listed(choice_columns),
        "limit": limit,
        "repeats": repeats,
        "equal_cost": equal_cost,
        "judge": judge,
        "run_file": os.fspath(run_file),
        "retry_failed": retry_failed,
        "max_run_cost": max_run_cost,
        "rate_limit": rate_limit,
    }
    arms = [as_strategy(strategy) for strategy in _listed(strategies)]
    rules = [as_scorer(scorer) for scorer in _listed(scorers)]
    check_names(arms)
    check_names(rules)
    for warning in _native.evaluate(loom._native, arms, rules, options, loom._check):
        logger.warning(warning)
    report = Report(run_file)
    report._folder = folder
    return report


evaluate_async = awaitable(evaluate)


def _listed(one_or_several: Any) -> list[Any]:
    return [one_or_several] if isinstance(one_or_several, str) or callable(one_or_several) else list(one_or_several)
