"""Python functions as scorers, tools and strategies."""

import asyncio
import functools
import inspect
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import PydanticUserError, TypeAdapter, validate_call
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
    try:
        checked, parameters = validate_call(function), TypeAdapter(function).json_schema()
    except PydanticUserError as error:
        raise _native.InputError(f"the tool {_name(function)} must take what JSON can hold: {error}") from error

    def call(arguments: dict[str, Any]) -> str:
        output = _finished(checked(**arguments))
        return output if isinstance(output, str) else json.dumps(to_jsonable_python(output, fallback=str))

    return Tool(_wrapped(function, call), inspect.getdoc(function) or "", parameters)


def check_names(functions: Sequence[str | Function]) -> None:
    """Results go by name, so one of two functions that share a name would be lost."""
    names = [function.name for function in functions if isinstance(function, Function)]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise _native.InputError(f"two functions are called {repeated}; give each a __name__ of its own")


def _wrapped(function: Callable[..., Any], call: Callable[..., Any]) -> Function:
    identity = getattr(function, "version", None) or _identity(function)
    return Function(_name(function), zlib.crc32(repr(identity).encode()) >> 1, call)


def _identity(value: Any, depth: int = 0) -> object:
    """A function's code and the constants bound to it. Lists and dicts are left out, since they may be its state."""
    if isinstance(value, str | int | float):
        return value
    if depth > 3 or not (callable(value) or isinstance(value, tuple)):
        return None
    if isinstance(value, tuple):
        parts = list(value)
    elif isinstance(value, functools.partial):
        parts = [value.func, *value.args, *value.keywords.items()]
    elif inspect.isfunction(value):
        bound = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).items()]
        parts = [_source(value), *bound, *inspect.getclosurevars(value).nonlocals.items()]
    else:
        owner = getattr(value, "__self__", value)
        parts = [_source(type(owner)), *getattr(owner, "__dict__", {}).items()]
    return [_identity(part, depth + 1) for part in parts]


def _source(value: Any) -> str:
    try:
        return inspect.getsource(value)
    except (OSError, TypeError):
        code = getattr(value, "__code__", None)
        return repr((code.co_code, code.co_names, _identity(code.co_consts))) if code else ""


def _name(function: Callable[..., Any]) -> str:
    named = getattr(function, "func", function)
    return str(getattr(function, "__name__", getattr(named, "__name__", type(named).__name__))).strip("<>")


def _finished(result: Any) -> Any:
    """Functions run on threads of their own, so an `async` one gets a loop of its own."""
    return asyncio.run(result) if inspect.iscoroutine(result) else result
