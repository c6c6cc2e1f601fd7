"""One question, its answer and its trace."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic

from pydantic import ValidationError
from typing_extensions import TypeVar

from . import _native
from ._cancelling import awaitable
from ._functions import Strategy, as_strategy
from ._loom import Loom, StrPath, loom_of
from ._notebook import framed
from ._schemas import Shape

T = TypeVar("T", default=Any)


@dataclass(frozen=True)
class Usage:
    """What some calls used. The cost is in dollars, or None if a model's price is unknown."""

    calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost: float | None
    thinking_tokens: int = 0


class Trace:
    """Every thought, prompt and reply of a run. In a notebook it draws itself."""

    def __init__(self, native: _native.Trace) -> None:
        self._native = native

    @classmethod
    def load(cls, path: StrPath, result: int | None = None) -> "Trace":
        """Reads a saved trace, or that of a run file's result."""
        return cls(_native.Trace.load(path, None if result is None else int(result)))

    def save(self, path: StrPath) -> None:
        """Writes it as JSON, which `thoughtloom view` opens."""
        self._native.save(path)

    def json(self) -> dict[str, Any]:
        return dict(json.loads(self._native.json()))

    def html(self) -> str:
        return self._native.html()

    def svg(self) -> str:
        return self._native.svg()

    def _repr_html_(self) -> str:
        return framed(self.html(), 560)


class Unanswered(_native.Error):
    """A question was asked and not answered. The trace shows how far it got."""

    def __init__(self, message: str, trace: Trace) -> None:
        super().__init__(message)
        self.trace = trace


@dataclass(frozen=True)
class Solved(Generic[T]):
    """An answer. `stop` is "answered", or else what cut the method short, which `reason` puts in words."""

    answer: T
    stop: str
    reason: str | None
    confidence: float | None
    usage: Usage
    notes: list[str]
    trace: Trace = field(repr=False)

    def _repr_html_(self) -> str:
        return self.trace._repr_html_()


def ask(
    question: str,
    *,
    model: str | Loom | None = None,
    strategy: Strategy | None = None,
    schema: type[T] | dict[str, Any] | None = None,
    system: str | None = None,
    context: StrPath | Sequence[StrPath] | Mapping[str, str] = (),
) -> Solved[T]:
    """Answers a question. `context` names files to answer from, or maps names to texts.

    A spent budget gives the best answer so far. Only a run with no answer raises `Unanswered`.
    """
    if not question.strip():
        raise _native.InputError("the question is empty")
    loom, shape = loom_of(model), Shape(schema)
    paths = [context] if isinstance(context, str | os.PathLike) else [] if isinstance(context, Mapping) else context
    options = {
        "question": question,
        "system": system,
        "schema": shape.json_schema,
        "files": [os.fspath(path) for path in paths],
        "documents": list(context.items()) if isinstance(context, Mapping) else [],
    }
    chosen = None if strategy is None else as_strategy(strategy)
    return solved(_native.ask(loom._native, chosen, options, loom._check), shape)


ask_async = awaitable(ask)


def solved(native: _native.Trace, shape: Shape) -> Solved[Any]:
    trace, summary = Trace(native), json.loads(native.summary())
    if not summary["is_answered"]:
        raise Unanswered(summary["reason"], trace)
    try:
        answer = shape.parse(summary["answer"])
    except ValidationError as error:
        raise Unanswered(f"the answer fits its schema but not its type: {error}", trace) from error
    usage = Usage(**summary["usage"])
    return Solved(answer, summary["stop"], summary["reason"], summary["confidence"], usage, summary["notes"], trace)
