"""Each method of `tune` on embedded models. Run it again to resume; the run files are in target/tune.

GEPA learns which desk gets a customer's message, which the starting prompt leaves out. A model wrote the 150
messages, and their labels follow a rule: late parcels and trouble signing in are blue, bills green, damage amber,
cancellations violet. The default model both answers and proposes.

The other methods look for a workflow in which a much smaller model gets long sums right. The default model proposes.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path

from common import BINARY, ROOT, write_lines
from study import MODEL

FOLDER = ROOT / "target" / "tune"
SEED = 2026
SMALL_MODEL = "local/HuggingFaceTB/SmolLM2-360M-Instruct"
BUDGETS = {"gepa": 200, "aflow": 80, "maas": 90, "adas": 92}


def routing() -> list[str]:
    schema = FOLDER / "desk.json"
    schema.write_text(json.dumps({"type": "string", "enum": ["amber", "blue", "green", "violet"]}))
    flags = [str(ROOT / "benchmarks" / "routing" / "messages.csv"), "--strategy", "io", "--split", "30,20,100"]
    flags += ["--prompt", "Which desk gets this message? Message: {{ text }}", "--schema", str(schema)]
    return [*flags, "--model", MODEL, "--minibatch", "10"]


def write_sums(path: Path) -> Path:
    draw = random.Random(SEED)
    terms = [[draw.randrange(12, 1000), draw.randrange(12, 100), draw.randrange(100, 1000)] for _ in range(46)]
    return write_lines(path, ({"question": f"What is {a} * {b} + {c}?", "answer": a * b + c} for a, b, c in terms))


def sums() -> list[str]:
    flags = [str(write_sums(FOLDER / "sums.jsonl")), "--strategy", "cot", "--split", "8,8,30", "--minibatch", "2"]
    return [*flags, "--model", SMALL_MODEL, "--proposer", MODEL, "--max-output-tokens", "256"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    FOLDER.mkdir(parents=True, exist_ok=True)
    for method in parser.parse_args().methods:
        flags = ["--method", method, "--budget", str(BUDGETS[method]), "--seed", str(SEED), "--concurrency", "16"]
        task = routing() if method == "gepa" else sums()
        subprocess.run([BINARY, "tune", *task, *flags, "--output", str(FOLDER / f"{method}.toml")], check=True)


if __name__ == "__main__":
    main()
