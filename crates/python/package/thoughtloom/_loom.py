"""A model with its settings."""

import functools
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from . import _cancelling, _native
from ._functions import as_tool

StrPath: TypeAlias = str | os.PathLike[str]

logger = logging.getLogger("thoughtloom")


class Listener:
    """Hears the library's news, on any thread."""

    def __init__(self, on_progress: Callable[[int, int], object] | None) -> None:
        self.on_progress = on_progress
        self.step = ""
        self.exception: BaseException | None = None

    def note(self, text: str) -> None:
        logger.warning(text)

    def preparing(self, step: str) -> None:
        if step != self.step:
            self.step = step
            logger.warning(step)

    def evaluating(self, done: int, total: int) -> None:
        if self.on_progress:
            self.on_progress(done, total)

    def failed(self, exception: BaseException) -> None:
        """Ctrl-C may be raised in one of the methods above, and must still end the work."""
        self.exception = exception

    def check(self) -> None:
        exception, self.exception = self.exception, None
        if exception:
            raise exception
        _cancelling.check()


class Loom:
    """A model, its settings and the budget for each question. Pass it as `model`.

    What is not set comes from the user's configuration file, as for the command. Times are in seconds, and `price` is
    dollars for a million tokens in and out. `on_progress` hears how many results there are, and how many are wanted.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        config: StrPath | None = None,
        cache: bool | None = None,
        seed: int | None = None,
        concurrency: int | None = None,
        thinking: bool | int | None = None,
        max_output_tokens: int | None = None,
        context_window: int | None = None,
        threads: int | None = None,
        price: tuple[float, float] | None = None,
        params: Mapping[str, Any] | None = None,
        agent_models: Mapping[str, str] | None = None,
        agent_instructions: Mapping[str, str] | None = None,
        escalate_to: str | None = None,
        tools: Sequence[Callable[..., Any]] = (),
        mcp: Sequence[str] = (),
        tool_timeout: float | None = None,
        max_calls: int | None = None,
        max_tool_calls: int | None = None,
        max_total_tokens: int | None = None,
        max_cost: float | None = None,
        timeout: float | None = None,
        on_progress: Callable[[int, int], object] | None = None,
    ) -> None:
        settings = {
            "model": model or os.environ.get("THOUGHTLOOM_MODEL") or None,
            "base_url": base_url,
            "api_key": api_key,
            "config": path_or_none(config),
            "cache": cache,
            "seed": seed,
            "concurrency": concurrency,
            "thinking": None if thinking is None else {"True": "on", "False": "off"}.get(str(thinking), str(thinking)),
            "max_output_tokens": max_output_tokens,
            "context_window": context_window,
            "threads": threads,
            "price": price,
            "params": dict(params or {}),
            "agent_models": dict(agent_models or {}),
            "agent_instructions": dict(agent_instructions or {}),
            "escalate_to": escalate_to,
            "mcp": [mcp] if isinstance(mcp, str) else list(mcp),
            "tool_timeout": tool_timeout,
            "max_calls": max_calls,
            "max_tool_calls": max_tool_calls,
            "max_total_tokens": max_total_tokens,
            "max_cost": max_cost,
            "timeout": timeout,
            "sandbox_executable": str(Path(__file__).parent / "bin" / "thoughtloom"),
        }
        listener = Listener(on_progress)
        self._native = _native.Loom(settings, [as_tool(tool) for tool in tools], listener)
        self._check = listener.check

    def __repr__(self) -> str:
        return f"Loom({self._native.model()!r})"


def loom_of(model: str | Loom | None) -> Loom:
    return model if isinstance(model, Loom) else _named(model)


@functools.cache
def _named(model: str | None) -> Loom:
    """Kept, so that an embedded model is loaded once."""
    return Loom(model)


def path_or_none(path: StrPath | None) -> str | None:
    return None if path is None else os.fspath(path)
