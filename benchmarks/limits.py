"""Tries each limit on input files from both sides, under a cap on memory and time. Needs Linux and GNU time.

The limits on requests and on a model's replies are tried by the tests of the server and of the providers.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from common import BINARY

MIB = 1 << 20
# A cap on memory, in MiB, and one on time, in seconds.
TO_REFUSE, TO_READ = (512, 5), (6144, 120)
DEEP = 200_000
PNG = b"\x89PNG\r\n\x1a\n"

DRY = "--model openai/m --dry-run"
SOLVE = "graph solve FILE --task bipartite"
ITEMS = "items FILE --limit 1"


@dataclass
class Case:
    name: str
    command: str
    # The file's text; or its size, and then it is mostly a hole.
    contents: Callable[[], str] | int
    # What the refusal says, if the file is past the limit.
    refusal: str = ""
    # For a limit that shows only once much has been read.
    is_slow: bool = False


def edges(count: int) -> str:
    return "".join(f"{edge % 2_000_003} {edge * 7 % 1_999_993}\n" for edge in range(count))


def questions(size: int) -> str:
    row = "What is the sum of these? " + "1 + " * 240
    return "question,answer\n" + "".join(f"{row}{number:09},1\n" for number in range(size // (len(row) + 12) - 1))


def schema(objects: int) -> str:
    return json.dumps({"properties": {f"p{number}": {"type": "integer"} for number in range(objects)}})


def columns(count: int) -> str:
    others = range(count - 2)
    return "question,answer" + "".join(f",c{other}" for other in others) + "\n1?,1" + ",x" * len(others)


def bench_line(vertices: int) -> str:
    command = [BINARY, "gtbench", "generate", "--task", "bipartite", "--per-setting", "2", "--output", "-"]
    line = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()[0]
    return json.dumps(json.loads(line) | {"n": vertices})


CASES = [
    Case("a question of 16 MiB", f"ask - {DRY} < FILE", lambda: "a" * (16 * MIB)),
    Case("an endless question", f"ask - {DRY} < <(yes)", 0, "16 MiB"),
    Case("a document of 16 MiB", f"ask why --context FILE {DRY}", lambda: "a" * (16 * MIB)),
    Case("a larger document", f"ask why --context FILE {DRY}", lambda: "a" * (16 * MIB + 1), "16 MiB"),
    Case("a picture of 20 MiB", f"ask why --context FILE {DRY}", 20 * MIB),
    Case("a larger picture", f"ask why --context FILE {DRY}", 20 * MIB + 1, "20 MiB"),
    Case("a schema of 5,000 objects", f"ask why --schema FILE {DRY}", lambda: schema(4998)),
    Case("a schema of more", f"ask why --schema FILE {DRY}", lambda: schema(5001), "5,000"),
    Case("a schema past 1 MiB", f"ask why --schema FILE {DRY}", MIB + 1, "1 MiB"),
    Case("a deep schema", f"ask why --schema FILE {DRY}", lambda: '{"not":' * (DEEP // 2), "recursion"),
    Case("a configuration past 1 MiB", f"ask why --config FILE {DRY}", MIB + 1, "1 MiB"),
    Case("a deep configuration", f"ask why --config FILE {DRY}", lambda: "a = " + "[" * DEEP, "recurs"),
    Case("a trace past 256 MiB", "view FILE --format dot", 256 * MIB + 1, "256 MiB"),
    Case("a deep trace", "view FILE --format dot", lambda: '{"version":1,"graph":' + "[" * DEEP, "FILE"),
    Case("a graph of 20 million edges", SOLVE, lambda: edges(20_000_000)),
    Case("a graph of more", SOLVE, lambda: edges(20_000_001), "20 million", is_slow=True),
    Case("a graph file past 512 MiB", SOLVE, 512 * MIB + 1, "512 MiB"),
    Case("deep DOT", SOLVE, lambda: "graph {" + "{" * DEEP, "64"),
    Case("deep GraphML", SOLVE, lambda: "<graphml>" + "<graph><node>" * DEEP, "64"),
    Case("deep GML", SOLVE, lambda: "graph [ " + "node [ " * DEEP, "FILE"),
    Case("a deep graph in JSON", SOLVE, lambda: '{"edges":' + "[" * DEEP, "FILE"),
    Case("a weight of many digits", "graph solve FILE --task mst", lambda: "a b 1e99999\nb c 1", "digits"),
    Case("a matrix past 2,000 vertices", "graph render FILE --as am", lambda: edges(2000), "2,000"),
    Case("a dataset of 1 GiB", ITEMS, lambda: questions(1024 * MIB)),
    Case("a larger dataset", ITEMS, 1024 * MIB + 1, "1024 MiB"),
    Case("a dataset of 1,000 columns", ITEMS, lambda: columns(1000)),
    Case("a dataset of more", ITEMS, lambda: columns(1001), "1000"),
    Case("a deep dataset", ITEMS, lambda: '[{"question":' + "[" * DEEP, "FILE"),
    Case("an instance past 100,000 vertices", ITEMS, lambda: bench_line(10**9), "100000"),
    Case("replies past 1 GiB", "score gtbench --per-setting 2 --replies FILE", 1024 * MIB + 1, "1024 MiB"),
    Case("training data past 256 MiB", "train sft FILE --out adapter", 256 * MIB + 1, "256 MiB"),
]


def passes(case: Case) -> bool:
    file = Path("FILE")
    if isinstance(case.contents, int):
        file.write_bytes(PNG)
        os.truncate(file, case.contents)
    else:
        file.write_text(case.contents())
    memory, time = TO_REFUSE if case.refusal and not case.is_slow else TO_READ
    script = f'ulimit -d {memory * 1024}; /usr/bin/time --quiet --format "%e %M" timeout {time} "$0" {case.command}'
    done = subprocess.run(["bash", "-c", script, BINARY], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    *said, measured = done.stderr.splitlines()
    seconds, kilobytes = measured.split()
    is_right = done.returncode == (2 if case.refusal else 0) and case.refusal in "".join(said)
    outcome = ("refused" if case.refusal else "read") if is_right else f"WRONG: {done.returncode} {said}"
    print(f"{case.name}: {outcome} in {seconds} s and {int(kilobytes) // 1024} MB", flush=True)
    return is_right


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["THOUGHTLOOM_HOME"] = folder
        wrong = [case.name for case in CASES if not passes(case)]
    assert not wrong, wrong


if __name__ == "__main__":
    main()
