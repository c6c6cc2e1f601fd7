"""Python functions as scorers, tools and strategies."""

import asyncio
import inspect
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import TypeAdapter, validate_call
from pydantic_core import to_jsonable_python

from . import _native


@dataclass(frozen=True)
class Case:
    """What a scorer is given. With a schema, the answer is plain JSON data."""

    id: str
    question: str
    answer: Any
    reference: Any
    row: dict[str, Any]


@dataclass(frozen=True)
class Score:
    """From 0 to 1, with the reason, which reports show. A scorer may also return a number or a bool."""

    score: float
    feedback: str | None = None


class Context:
    """Makes a strategy's calls, within the budget and into the trace. Each sees the question and its documents.

    A call that gives no result raises `CallFailed`. With a schema, answers are plain JSON data.
    """

    def __init__(self, native: _native.Context) -> None:
        self._native = native

    def text(self, instruction: str, *, agent: str = "text", temperature: float | None = None) -> str:
        """Asks for free text, such as a plan or a critique."""
        return str(self._step(kind="text", instruction=instruction, agent=agent, temperature=temperature))

    def answer(self, instruction: str = "", *, agent: str = "answer", temperature: float | None = None) -> Any:
        """Asks for reasoning, and gives the answer that it ends in."""
        return self.sample(1, instruction, agent=agent, temperature=temperature)[0]

    def sample(
        self, count: int, instruction: str = "", *, agent: str = "answer", temperature: float | None = 0.7
    ) -> list[Any]:
        """Asks for several answers at once. There are fewer if some fail, or the budget does not pay for all."""
        step = self._step(kind="answers", count=count, instruction=instruction, agent=agent, temperature=temperature)
        return list(step)

    def delegate(self, strategy: str, question: str | None = None) -> Any:
        """Has a built-in strategy answer the question, or other words in its place."""
        return self._step(kind="delegate", strategy=strategy, question=question)

    def _step(self, **step: object) -> Any:
        return json.loads(self._native.step(step))


Strategy: TypeAlias = str | Callable[[str, Context], Any]
Scorer: TypeAlias = str | Callable[[Case], Any]


@dataclass(frozen=True)
class Function:
    """A user's function as the native module calls it."""

    name: str
    version: int
    call: Callable[..., Any]


@dataclass(frozen=True)
class Tool:
    function: Function
    description: str
    parameters: dict[str, Any]


def as_strategy(strategy: Strategy) -> str | Function:
    if isinstance(strategy, str):
        return strategy

    def call(question: str, native: _native.Context) -> Any:
        answer = _finished(strategy(question, Context(native)))
        if answer is None:
            raise TypeError(f"the strategy {_name(strategy)} returned None; return its answer")
        return to_jsonable_python(answer)

    return _wrapped(strategy, call)


def as_scorer(scorer: Scorer) -> str | Function:
    if isinstance(scorer, str):
        return scorer

    def call(case: dict[str, Any]) -> tuple[float, str | None]:
        returned = _finished(scorer(Case(**case)))
        score = returned if isinstance(returned, Score) else Score(returned)
        if not hasattr(score.score, "__float__") or not 0 <= score.score <= 1:
            raise ValueError(f"the scorer {_name(scorer)} returned {returned!r}; return a bool or a number from 0 to 1")
        return float(score.score), score.feedback

    return _wrapped(scorer, call)


def as_tool(function: Callable[..., Any]) -> Tool:
    """Its name, docstring and annotations are what the model is told."""
    checked = validate_call(function)

    def call(arguments: dict[str, Any]) -> str:
        output = _finished(checked(**arguments))
        return output if isinstance(output, str) else json.dumps(to_jsonable_python(output, fallback=str))

    return Tool(_wrapped(function, call), inspect.getdoc(function) or "", TypeAdapter(function).json_schema())


def _wrapped(function: Callable[..., Any], call: Callable[..., Any]) -> Function:
    return Function(_name(function), getattr(function, "version", None) or _hash_of_code(function), call)


def _hash_of_code(function: Callable[..., Any]) -> int:
    try:
        source = inspect.getsource(function).encode()
    except (OSError, TypeError):
        code = getattr(function, "__code__", None)
        constants = [value for value in code.co_consts if isinstance(value, str | int | float)] if code else []
        source = repr((code.co_code, code.co_names, constants)).encode() if code else b""
    return zlib.crc32(source) >> 1


def _name(function: Callable[..., Any]) -> str:
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def _finished(result: Any) -> Any:
    """Functions run on threads of their own, so an `async` one gets a loop of its own."""
    return asyncio.run(result) if inspect.iscoroutine(result) else result
