"""Times `run` on a table of 100,000 rows against an instant server, and checks another run that it kills twice."""

import csv
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

from common import BINARY, instant_server, run_measured

ROWS = 100_000
CONCURRENCY = 16


def write_table(path: Path) -> None:
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "customer", "opened", "text"])
        for row in range(ROWS):
            text = f"Order {row} has not arrived, though the tracking page says that it was delivered on Monday."
            writer.writerow([row, f"customer {row % 997}", "2026-03-01", text])


def check(output: Path) -> None:
    with output.open(newline="") as file:
        rows = [(row["id"], row["stop"]) for row in csv.DictReader(file)]
    assert rows == [(str(row), "answered") for row in range(ROWS)]


def stored(run_file: Path) -> int:
    """The rows that are answered, or whose reply is in the journal."""
    try:
        with closing(sqlite3.connect(f"file:{run_file}?mode=ro", uri=True)) as connection:
            query = "SELECT (SELECT count(*) FROM outcomes) + (SELECT count(*) FROM journal)"
            return int(connection.execute(query).fetchone()[0])
    except sqlite3.OperationalError:
        return 0


def main() -> None:
    with tempfile.TemporaryDirectory() as name, instant_server() as url:
        folder = Path(name)
        os.environ.update(THOUGHTLOOM_HOME=name)
        write_table(folder / "in.csv")
        command = ["run", str(folder / "in.csv"), "--prompt", "Which team should take this? {{ text }}", "--json"]
        command += ["--strategy", "io", "--model", "openai/m", "--base-url", url, "--concurrency", str(CONCURRENCY)]

        _, seconds, megabytes = run_measured(*command, "--output", str(folder / "whole.csv"))
        check(folder / "whole.csv")
        print(f"{ROWS:,} rows in {seconds:.1f} s, {ROWS / seconds:,.0f} a second, {megabytes:.0f} MB at its peak")

        command += ["--output", str(folder / "killed.csv"), "--quiet"]
        for rows in (ROWS // 3, 2 * ROWS // 3):
            with subprocess.Popen([BINARY, *command]) as process:
                while stored(folder / "killed.csv.db") < rows and process.poll() is None:
                    time.sleep(0.5)
                process.kill()
        kept = stored(folder / "killed.csv.db")
        output, _, megabytes = run_measured(*command)
        check(folder / "killed.csv")
        calls = json.loads(output)["spent"]["calls"]
        assert kept + calls == ROWS, (kept, calls)
        print(f"Killed twice, it kept {kept:,} replies, and made the other {calls:,} calls in {megabytes:.0f} MB.")


if __name__ == "__main__":
    main()
