"""A prompt over every row of a table."""

import json
import math
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import ValidationError

from . import _native
from ._cancelling import awaitable
from ._functions import Strategy, as_strategy
from ._loom import Loom, StrPath, logger, loom_of, path_or_none
from ._schemas import Shape

if TYPE_CHECKING:
    import pandas

Table: TypeAlias = "StrPath | pandas.DataFrame | list[dict[str, Any]]"


def run(
    table: Table,
    prompt: str,
    *,
    model: str | Loom | None = None,
    strategy: Strategy = "cot",
    schema: type | dict[str, Any] | None = None,
    system: str | None = None,
    sheet: str | None = None,
    limit: int | None = None,
    run_file: StrPath | None = None,
    retry_failed: bool = False,
    max_run_cost: float | None = None,
    rate_limit: int | None = None,
) -> Any:
    """Answers a prompt for every row, in which `{{ column }}` stands for a cell, and adds the answers as columns.

    A pandas DataFrame gives a new one. A file or a list of dicts gives a list of dicts. With `run_file`, the traces are
    kept, and the same call goes on after an interruption.
    """
    loom, shape = loom_of(model), Shape(schema)
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "answers.jsonl")
        options = {
            "table": as_file(table, Path(folder)),
            "sheet": sheet,
            "prompt": prompt,
            "system": system,
            "schema": shape.json_schema,
            "limit": limit,
            "output": str(output),
            "run_file": path_or_none(run_file),
            "retry_failed": retry_failed,
            "max_run_cost": max_run_cost,
            "rate_limit": rate_limit,
        }
        if warning := _native.run(loom._native, as_strategy(strategy), options, loom._check):
            logger.warning(warning)
        rows = [json.loads(line) for line in output.read_bytes().splitlines()]
    if refused := sum(not _validate(row, shape) for row in rows):
        logger.warning(f"the schema's validators refuse {refused} of the answers; the column reason says why")

    if isinstance(table, str | os.PathLike):
        return rows
    # The caller's own cells are kept, since JSON has lost their types.
    originals = len(_names(table))
    added = [dict(list(row.items())[originals:]) for row in rows]
    if isinstance(table, list):
        return [{**row, **cells} for row, cells in zip(table, added, strict=False)]
    import pandas

    kept = table.iloc[: len(rows)]
    columns = {name: [cells[name] for cells in added] for name in added[0]}
    return kept.assign(
        **{name: pandas.Series(values, dtype=object).convert_dtypes().array for name, values in columns.items()}
    )


run_async = awaitable(run)


def _validate(row: dict[str, Any], shape: Shape) -> bool:
    """Runs the schema's validators on a row's answer. One that they refuse is emptied and marked."""
    # By place, since a new column whose name was taken has another.
    *names, stop, reason, _cost, _confidence, _result = row
    names = names[-max(1, len((shape.json_schema or {}).get("properties", ()))) :]
    cells = [row[name] for name in names]
    if row[stop] != "answered" and all(cell is None for cell in cells):
        return True
    try:
        row.update(zip(names, shape.validate_cells(cells), strict=True))
    except ValidationError as error:
        problems = "; ".join(problem["msg"] for problem in error.errors())
        row.update(dict.fromkeys(names), **{stop: "unreadable", reason: f"{json.dumps(cells)} is refused: {problems}"})
        return False
    return True


def as_file(table: Table, folder: Path) -> str:
    """The path of a file, or of a copy in `folder` of a table that is in memory."""
    if isinstance(table, str | os.PathLike):
        return os.fspath(table)
    names = _names(table)
    if len(set(map(str, names))) < len(names):
        raise _native.InputError("two columns have one name; rename one")
    if isinstance(table, list):
        rows = [[row.get(name) for name in names] for row in table]
    else:
        rows = [list(row) for row in zip(*(column.array for _, column in table.items()), strict=True)]
    if not rows:
        raise _native.InputError("the table has no rows")
    records = [{str(name): plain(value) for name, value in zip(names, row, strict=True)} for row in rows]
    path = folder / "table.json"
    path.write_text(json.dumps(records, indent=0), encoding="utf-8")
    return str(path)


def plain(value: Any) -> Any:
    """The value in JSON's types. NumPy's and pandas' own become those, and each of their ways to be missing is null."""
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(name): plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple) or (hasattr(value, "ndim") and value.ndim > 0):
        return [plain(each) for each in value]
    if kind in ("b", "i", "u"):
        return value.item()
    text = str(value)
    if text in ("nan", "NaT", "<NA>"):
        return None
    if (kind == "f" or isinstance(value, float)) and math.isfinite(number := float(text)):
        # pandas makes floats of a column of integers that has a gap.
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text.removesuffix(" 00:00:00")


def _names(table: "pandas.DataFrame | list[dict[str, Any]]") -> list[Any]:
    if isinstance(table, list):
        return list(dict.fromkeys(name for row in table for name in row))
    if not hasattr(table, "iloc"):
        raise _native.InputError(
            "a table is a path, a pandas DataFrame or a list of dicts; from Polars, pass to_dicts()"
        )
    return list(table.columns)
