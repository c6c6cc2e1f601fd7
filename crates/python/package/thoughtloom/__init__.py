"""Make a language model reason harder, and see how it got there and what it cost."""

import os as _os

# llama.cpp's threads spin for milliseconds when they wait, which is slow beside any busy process. OpenMP reads this
# setting once, when the native module loads it.
_is_spin_chosen = "GOMP_SPINCOUNT" in _os.environ or "OMP_WAIT_POLICY" in _os.environ
if not _is_spin_chosen:
    _os.environ["GOMP_SPINCOUNT"] = "400"
from ._native import VERSION as __version__

if not _is_spin_chosen:
    del _os.environ["GOMP_SPINCOUNT"]

from ._asking import Solved, Trace, Unanswered, Usage, ask, ask_async
from ._evaluating import Report, evaluate, evaluate_async
from ._functions import Case, Context, Score
from ._graphs import (
    GraphAnswer,
    Solution,
    ask_graph,
    ask_graph_async,
    graph_tasks,
    read_graph,
    solve_graph,
    solve_graph_async,
)
from ._loom import Loom
from ._native import CallFailed, Error, InputError
from ._tables import run, run_async

__all__ = [
    "CallFailed",
    "Case",
    "Context",
    "Error",
    "GraphAnswer",
    "InputError",
    "Loom",
    "Report",
    "Score",
    "Solution",
    "Solved",
    "Trace",
    "Unanswered",
    "Usage",
    "__version__",
    "ask",
    "ask_async",
    "ask_graph",
    "ask_graph_async",
    "evaluate",
    "evaluate_async",
    "graph_tasks",
    "read_graph",
    "run",
    "run_async",
    "solve_graph",
    "solve_graph_async",
]
