"""Which strategies earn their tokens on the default model. It resumes from study/run.db.gz, and saves there as it goes.

The items are 100 each of GSM8K, BIG-Bench Hard and small balanced GT Bench, which study/*.txt list.
"""

import argparse
import gzip
import math
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from statistics import mean, stdev

from common import BINARY, ROOT

STUDY = ROOT / "benchmarks" / "study"
SAVED = STUDY / "run.db.gz"
RUN_FILE = ROOT / "target" / "study" / "run.db"
STRATEGIES = [
    "io",
    "cot",
    "self-consistency:samples=3",
    "self-consistency",
    "agot:max_depth=0,max_layers=2",
    "gta",
    "program",
    "react",
    "auto",
]
DATASETS = ["gsm8k", "bbh", "gtbench"]
# With its quantisation named, it is converted from the original weights, so every machine has the same file.
MODEL = "local/HuggingFaceTB/SmolLM3-3B:Q4_K_M"
FLAGS = ["--model", MODEL, "--seed", "2026", "--max-output-tokens", "512", "--no-cache"]
GRAPH_FLAGS = ["--sizes", "6-8", "--per-setting", "10", "--as", "nl"]
# Of each dataset, between saves.
ITEMS_A_ROUND = 5

Item = tuple[str, str]


def source(dataset: str) -> str:
    """A sample on this machine if there is one, or else the name that downloads it. Ids are the same in both."""
    samples = Path(os.environ.get("THOUGHTLOOM_TEST_DATA", ROOT.parent / "shared" / "data"))
    sample = {"gsm8k": samples / "gsm8k" / "test.jsonl", "bbh": samples / "bbh"}.get(dataset)
    return str(sample) if sample and sample.exists() else dataset


def evaluate(datasets: list[str], strategies: list[str], items: int) -> None:
    command = [BINARY, "eval", *map(source, datasets), *FLAGS, "--limit", str(items), "--out", str(RUN_FILE)]
    command += [f"--only={STUDY / dataset}.txt" for dataset in datasets]
    command += GRAPH_FLAGS if "gtbench" in datasets else []
    try:
        subprocess.run([*command, "--strategy", *strategies], check=True, stdout=subprocess.DEVNULL)
    finally:
        save()


def restore() -> None:
    RUN_FILE.parent.mkdir(parents=True, exist_ok=True)
    if SAVED.exists() and not RUN_FILE.exists():
        RUN_FILE.write_bytes(gzip.decompress(SAVED.read_bytes()))


def save() -> None:
    copy = RUN_FILE.with_suffix(".copy")
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(RUN_FILE)) as connection:
        connection.execute("VACUUM INTO ?", [str(copy)])
    copy.write_bytes(gzip.compress(copy.read_bytes(), mtime=0))
    shutil.move(copy, SAVED)


def wilson(right: int, total: int) -> str:
    z = 1.96
    centre, spread = right + z * z / 2, z * math.sqrt(right * (total - right) / total + z * z / 4)
    return f"{100 * (centre - spread) / (total + z * z):.0f} to {100 * (centre + spread) / (total + z * z):.0f}%"


def print_table(title: str, results: dict[str, dict[Item, sqlite3.Row]]) -> None:
    """On the first strategy's items that `cot` has too, each strategy that has answered them all."""
    shared = set(next(iter(results.values())))
    shared &= set(results.get("cot", shared))
    results = {strategy: rows for strategy, rows in results.items() if shared <= set(rows)}
    if len(shared) < 2:
        return
    print(f"\n{title}, {len(shared)} items\n")
    print("| strategy | right | 95% interval | against `cot`, in points | unparsed | calls | tokens in | out |")
    print("|---|---|---|---|---|---|---|---|")
    for strategy, of_item in results.items():
        rows = [of_item[item] for item in shared]
        right, unparsed = (sum(row["grade"] == grade for row in rows) for grade in ("correct", "unparsed"))
        lead = ""
        if strategy != "cot" and "cot" in results:
            gaps = [100 * (of_item[item]["score"] - results["cot"][item]["score"]) for item in shared]
            lead = f"{mean(gaps):+.0f} ± {1.96 * stdev(gaps) / math.sqrt(len(gaps)):.0f}"
        calls, read, written = (mean(row[key] for row in rows) for key in ("calls", "input_tokens", "output_tokens"))
        cells = [f"`{strategy}`", f"{right} ({right / len(rows):.0%})", wilson(right, len(rows)), lead, str(unparsed)]
        print(f"| {' | '.join(cells)} | {calls:.1f} | {read:,.0f} | {written:,.0f} |")


def report(strategies: list[str]) -> None:
    with closing(sqlite3.connect(RUN_FILE)) as connection:
        connection.row_factory = sqlite3.Row
        rows = connection.execute("SELECT * FROM results").fetchall()

    def select(strategies: list[str], datasets: list[str]) -> dict[str, dict[Item, sqlite3.Row]]:
        chosen = [row for row in rows if row["dataset"] in datasets]
        return {
            strategy: {(row["dataset"], row["item"]): row for row in chosen if row["strategy"] == strategy}
            for strategy in strategies
        }

    print_table("All three", select([strategy for strategy in strategies if strategy != "gta"], DATASETS))
    print_table("gsm8k and bbh", select(strategies, ["gsm8k", "bbh"]))
    for dataset in DATASETS:
        print_table(dataset, select(strategies, [dataset]))
    print_table("gsm8k, with cot alone", select(["cot"], ["gsm8k"]))
    print_table("gtbench, with auto alone", select(["auto"], ["gtbench"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100, help="of each dataset; 0 only prints the tables")
    parser.add_argument("--strategies", nargs="+", choices=STRATEGIES, default=STRATEGIES)
    options = parser.parse_args()
    restore()
    if options.items > 0:
        evaluate(["gsm8k"], ["cot"], 60)
        for items in [*range(ITEMS_A_ROUND, options.items, ITEMS_A_ROUND), options.items]:
            evaluate(DATASETS, options.strategies, items)
    report(options.strategies)


if __name__ == "__main__":
    main()
