"""Marks pairs of mathematical answers with our scorer and with Math-Verify. Half of the pairs are near misses."""

import csv
import json
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

from math_verify import parse, verify

from common import BINARY, ROOT, Record, write_lines

PAIRS = ROOT / "benchmarks" / "answers" / "pairs.tsv"


def reply(pair: Record) -> str:
    return f"So it is $\\boxed{{{pair['answer']}}}$."


def credited_by_ours(pairs: list[Record]) -> int:
    items = (
        {"id": at, "question": pair["question"], "answer": pair["reference"]} for at, pair in enumerate(pairs, start=1)
    )
    replies = ({"id": at, "reply": reply(pair)} for at, pair in enumerate(pairs, start=1))
    with tempfile.TemporaryDirectory() as folder:
        data = write_lines(Path(folder) / "pairs.jsonl", items)
        command = [BINARY, "score", str(data), "--replies", str(write_lines(Path(folder) / "replies.jsonl", replies))]
        report = subprocess.run([*command, "--json"], check=True, capture_output=True).stdout
    return int(json.loads(report)["results"][0]["correct"])


def credited_by_math_verify(pairs: list[Record]) -> int:
    return sum(verify(parse(f"${pair['reference']}$"), parse(reply(pair))) for pair in pairs)


def main() -> None:
    with PAIRS.open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    print(f"| answers credited | ours | Math-Verify {version('math-verify')} |\n|---|---|---|")
    for label in ("right", "wrong"):
        labelled = [pair for pair in pairs if pair["label"] == label]
        print(f"| of {len(labelled)} {label} | {credited_by_ours(labelled)} | {credited_by_math_verify(labelled)} |")


if __name__ == "__main__":
    main()
