"""Tests the mechanism of training, on the real base model, against a scripted executor that follows hidden rules.

The executor is right exactly when its rule is met, so an evaluation's accuracy is the share of right choices. None of
these figures is any model's accuracy on graphs. Name `fitted`, `selector` or `decomposer` to run that part alone.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import BINARY, Record

FORMS = ["nl", "sl", "al", "am"]
SIX_TASKS = ["--task", "bipartite,connectivity,mst,bridge-count,triangle-count,shortest-path", "--sizes", "10-25"]
ONE_CALL = "generator=off,decomposer=off"
STEPS = [
    "List the edges.",
    "Find each degree.",
    "Search from vertex 1.",
    "Look for short cycles.",
    "Sort the vertices.",
]
ENDINGS = ["Check the result, and answer.", "Answer at once."]

Rule = Callable[[Record, str], bool]


def hidden_forms(example: Record) -> list[str]:
    return random.Random(example["task"] + example["graph_type"]).sample(FORMS, 2)


def by_setting(example: Record, _: str) -> bool:
    return bool(example["representation"] == hidden_forms(example)[0])


def by_setting_and_size(example: Record, _: str) -> bool:
    return bool(example["representation"] == hidden_forms(example)[example["n"] >= 18])


def by_last_step(_: Record, prompt: str) -> bool:
    return ENDINGS[0] in prompt


def thoughtloom(*arguments: str) -> Record:
    return dict(json.loads(subprocess.check_output([BINARY, *arguments, "--json"])))


@contextmanager
def executor(rule: Rule, *shape: str) -> Iterator[list[str]]:
    """Works in a new folder that holds train.jsonl and test.jsonl, and gives the flags that name the model."""
    examples: dict[str, Record] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            asked = json.loads(self.rfile.read(int(self.headers["content-length"])))
            prompt = asked["messages"][-1]["content"]
            if example := examples.get(re.split(" Answer (?:yes or no|with)", prompt)[0]):
                answer = {"True": "yes", "False": "no"}.get(str(example["answer"]), str(example["answer"]))
                wrong = {"yes": "no", "no": "yes"}.get(answer, "-7")
                reply = f"Scripted.\nFinal answer: {answer if rule(example, prompt) else wrong}"
            else:
                luck = random.Random(f"{asked.get('seed')} {prompt}")
                reply = json.dumps({"steps": [luck.choice(STEPS), luck.choice(ENDINGS)]})
            choice = {"message": {"content": reply}, "finish_reason": "stop"}
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps({"choices": [choice]}).encode())

    with tempfile.TemporaryDirectory() as folder, ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        os.chdir(folder)
        for seed, name in enumerate(["train.jsonl", "test.jsonl"]):
            subprocess.run([BINARY, "gtbench", "generate", "--seed", str(seed), *shape, "-o", name], check=True)
            examples |= {example["prompt"]: example for example in map(json.loads, Path(name).read_text().splitlines())}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield ["--model", "openai/scripted", "--base-url", url, "--concurrency", "4", "--no-cache", "--seed", "1"]
        server.shutdown()


def collect_and_fit(model: list[str]) -> None:
    thoughtloom("train", "collect", "selector", "train.jsonl", "--strategy", f"gta:{ONE_CALL}", "--out", ".", *model)
    thoughtloom("train", "fit", "collect.db", "--out", "fitted.json")


def show_choices(model: list[str], *selectors: str) -> None:
    strategies = [f"gta:selector={selector},{ONE_CALL}" for selector in selectors]
    report = thoughtloom("eval", "test.jsonl", "--limit", "440", "--strategy", *strategies, "--out", "test.db", *model)
    for result in report["results"]:
        print(f"  {result['strategy']}: {result['correct']} of {result['items']} unseen instances", flush=True)


def fit_by_setting() -> None:
    with executor(by_setting, "--per-setting", "10") as model:
        print("A rule by setting, on all 44:")
        collect_and_fit(model)
        show_choices(model, "heuristic", "fitted.json")


def learn_by_size() -> None:
    with executor(by_setting_and_size, "--per-setting", "84", *SIX_TASKS) as model:
        print("A rule by setting and size, on 12 settings:")
        collect_and_fit(model)
        print(" ", thoughtloom("train", "sft", "selector-sft.jsonl", "--epochs", "5", "--lr", "1e-3", "--out", "sft"))
        show_choices(model, "heuristic", "fitted.json", "sft")


def prefer_steps() -> None:
    with executor(by_last_step, "--per-setting", "8", *SIX_TASKS) as model:
        print("A rule for decompositions:")
        collect = ["train", "collect", "decomposer", "train.jsonl", "--strategy", "gta:generator=off", "--out", "."]
        thoughtloom(*collect, *model, "--teacher", "openai/teacher")
        thoughtloom(*collect, *model, "--samples", "3")
        print(" ", thoughtloom("train", "sft", "decomposer-sft.jsonl", "--epochs", "1", "--out", "sft"))
        flags = ["--model", "sft", "--epochs", "1", "--validation", "0.25", "--out", "dpo"]
        print(" ", thoughtloom("train", "dpo", "decomposer-dpo.jsonl", *flags))


if __name__ == "__main__":
    parts = {"fitted": fit_by_setting, "selector": learn_by_size, "decomposer": prefer_steps}
    for part in sys.argv[1:] or parts:
        parts[part]()
