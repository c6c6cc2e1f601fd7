"""The `async` form of each function, and ending work early."""

import asyncio
import atexit
import contextlib
import contextvars
import functools
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

from . import _native

P = ParamSpec("P")
T = TypeVar("T")

_cancelled: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("cancelled", default=None)

atexit.register(_native.finish)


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
        work = _on_a_thread(lambda: context.run(function, *args, **kwargs))
        try:
            return await asyncio.wrap_future(work)
        except asyncio.CancelledError:
            cancelled.set()
            # Once it has wound down, its run file is free for the next run.
            with contextlib.suppress(Exception, asyncio.CancelledError):
                await asyncio.wrap_future(work)
            raise

    return run


def _on_a_thread(function: Callable[[], T]) -> Future[T]:
    """A pool would limit the questions in flight, and at exit would wait for them rather than cancel them."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function())
        except BaseException as exception:
            future.set_exception(exception)

    threading.Thread(target=run, name="thoughtloom", daemon=True).start()
    return future
