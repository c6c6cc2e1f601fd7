"""The `async` form of each function, and ending work early."""

import asyncio
import contextlib
import contextvars
import functools
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_cancelled: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("cancelled", default=None)

# Each thread only waits. asyncio's own pool has so few that it would limit the questions in flight.
_threads = ThreadPoolExecutor(256, "thoughtloom")


def check() -> None:
    """Native work calls this as it goes, and winds down if it raises. Ctrl-C is raised in here too."""
    cancelled = _cancelled.get()
    if cancelled is not None and cancelled.is_set():
        raise asyncio.CancelledError


def awaitable(function: Callable[P, T]) -> Callable[P, Coroutine[Any, Any, T]]:
    """The function as a coroutine. Cancelling that cancels the calls in flight."""

    @functools.wraps(function)
    async def run(*args: P.args, **kwargs: P.kwargs) -> T:
        cancelled = threading.Event()
        context = contextvars.copy_context()
        context.run(_cancelled.set, cancelled)
        work = _threads.submit(lambda: context.run(function, *args, **kwargs))
        try:
            return await asyncio.wrap_future(work)
        except asyncio.CancelledError:
            cancelled.set()
            # Once it has wound down, its run file is free for the next run.
            with contextlib.suppress(Exception, asyncio.CancelledError):
                await asyncio.wrap_future(work)
            raise

    return run
