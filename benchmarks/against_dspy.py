"""The calls that GEPA takes here and in DSPy to learn one scripted task, on the same items and the same budget.

Each item is of one of eight kinds, and the scripted model is right only if its prompt has that kind's rule. The
scripted proposer keeps the rules that it is shown, and adds those of the items in its feedback. Calls are counted at
the server, until a prompt with every rule has been scored on every validation item.
"""

import json
import logging
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import dspy

from common import BINARY, Handler, scripted_server, write_lines

KINDS = 8
ITEMS = 160
BUDGET = 600
SEEDS = 20


class Model(Handler):
    calls = 0
    # The validation items that no prompt with every rule has answered yet, and the calls so far when none was left.
    unanswered: set[int] = set()
    calls_to_learn: int | None = None

    def do_POST(self) -> None:
        request = self.read_json()
        prompt = json.dumps(request["messages"])
        rules = set(map(int, re.findall(r"Rule for kind (\d+)\.", prompt)))
        items = list(map(int, re.findall(r"Label item (\d+)\.", prompt)))
        Model.calls += 1
        if request["model"] == "proposer":
            known = sorted(rules | {item % KINDS for item in items})
            text = " ".join(f"Rule for kind {kind}." for kind in known)
            # Each asks for the new instructions in a form of its own.
            return self.say(
                json.dumps({"new_instruction": text}) if "new_instruction" in prompt else f"```\n{text}\n```"
            )
        if len(rules) == KINDS:
            Model.unanswered.discard(items[-1])
            if not Model.unanswered and Model.calls_to_learn is None:
                Model.calls_to_learn = Model.calls
        answer = label(items[-1]) if items[-1] % KINDS in rules else "unknown"
        self.say(f"[[ ## answer ## ]]\n{answer}\n\n[[ ## completed ## ]]" if "[[ ##" in prompt else answer)


def label(item: int) -> str:
    return ["ash", "beech", "cedar", "elm", "fir", "larch", "oak", "yew"][item % KINDS]


def question(item: int) -> str:
    return f"Label item {item}."


def start_counting(validation: list[int]) -> None:
    Model.calls, Model.unanswered, Model.calls_to_learn = 0, set(validation), None


def run_ours(url: str, seed: int, folder: Path, name: str, budget: int) -> Path:
    rows = ({"id": item, "question": question(item), "answer": label(item)} for item in range(ITEMS))
    command = [BINARY, "tune", str(write_lines(folder / "items.jsonl", rows)), "--strategy", "io", "--quiet"]
    command += ["--model", "openai/m", "--proposer", "openai/proposer", "--base-url", url, "--seed", str(seed)]
    command += ["--budget", str(budget), "--output", str(folder / f"{name}.toml")]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env={"THOUGHTLOOM_HOME": str(folder)})
    return folder / f"{name}.toml.db"


def items_of(run_file: Path, part: str) -> list[int]:
    query = "SELECT questions.name FROM questions JOIN datasets ON datasets.id = dataset WHERE datasets.name = ?"
    with closing(sqlite3.connect(run_file)) as connection:
        return [int(name) for (name,) in connection.execute(query, [f"items {part}"])]


def run_dspy(url: str, seed: int, training: list[int], validation: list[int]) -> None:
    def examples(items: list[int]) -> list[Any]:
        return [dspy.Example(question=question(item), answer=label(item)).with_inputs("question") for item in items]

    def metric(gold: Any, pred: Any, trace: Any = None, pred_name: Any = None, pred_trace: Any = None) -> Any:
        return dspy.Prediction(score=float(pred.answer == gold.answer), feedback=f"The right answer is: {gold.answer}")

    settings = {"model_type": "chat", "api_base": url, "api_key": "-", "cache": False}
    model, proposer = (dspy.LM(f"openai/{name}", **settings) for name in ["m", "proposer"])
    stop = {"stop_callbacks": [lambda _: Model.calls_to_learn is not None]}
    gepa = dspy.GEPA(metric, max_metric_calls=BUDGET, reflection_lm=proposer, seed=seed, gepa_kwargs=stop)
    with dspy.context(lm=model, adapter=dspy.ChatAdapter()):
        gepa.compile(dspy.Predict("question -> answer"), trainset=examples(training), valset=examples(validation))


def main() -> None:
    logging.disable(logging.INFO)
    calls: dict[str, list[float]] = {"ours": [], f"DSPy {dspy.__version__}": []}
    ours, theirs = calls.values()
    with scripted_server(Model) as url:
        for seed in range(SEEDS):
            with tempfile.TemporaryDirectory() as name:
                # A first, short search tells how this seed splits the items.
                run_file = run_ours(url, seed, Path(name), "split", 87)
                training, validation = items_of(run_file, "training"), items_of(run_file, "validation")
                start_counting(validation)
                run_ours(url, seed, Path(name), "best", BUDGET)
                ours.append(Model.calls_to_learn or float("inf"))
            start_counting(validation)
            run_dspy(url, seed, training, validation)
            theirs.append(Model.calls_to_learn or float("inf"))
    for name, counts in calls.items():
        print(f"{name}: a median of {median(counts)} calls, from {min(counts)} to {max(counts)}")


if __name__ == "__main__":
    main()
