"""How many of the programs in the study's run file ran in the sandbox, at once or after one repair.

No program is tried on CPython, since a model's programs run only in the sandbox. So it lists the errors, to be read.
"""

import json
import sqlite3
from contextlib import closing

from study import RUN_FILE, restore

QUERY = "SELECT item, trace FROM results JOIN traces ON outcome = result WHERE strategy = 'program' ORDER BY item"


def main() -> None:
    restore()
    with closing(sqlite3.connect(RUN_FILE)) as connection:
        runs = {item: json.loads(trace).get("tool_calls", [])[:2] for item, trace in connection.execute(QUERY)}
    at_once = repaired = 0
    for item, calls in runs.items():
        errors = [call["error"] for call in calls if call["error"]]
        at_once += bool(calls) and not errors
        repaired += 0 < len(errors) < len(calls)
        for error in errors:
            print(f"{item}: {error!r}")
    written = sum(map(bool, runs.values()))
    print(f"{written} of {len(runs)} questions got a whole program.")
    print(f"{at_once} of those ran at once, and {repaired} more after one repair.")


if __name__ == "__main__":
    main()
