"""Measures how well guessing does on the whole of GT Bench, and fails if the balanced profile misses its bounds."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from statistics import mean

from sklearn.model_selection import KFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from common import Record, generate

TREE_TASKS = ("connectivity", "bipartite", "hamiltonian-path", "hamiltonian-circuit")
BOUNDS = {"constant, worst": 0.55, "constant, mean": 0.35, "counts, worst": 0.60, "tree, worst": 0.65}


def best_guess(records: list[Record], key: Callable[[Record], Hashable]) -> float:
    """The score of the best table from `key` to an answer, fitted on the records that it is scored on."""
    answers: defaultdict[Hashable, Counter[object]] = defaultdict(Counter)
    for record in records:
        answers[key(record)][record["answer"]] += 1
    return sum(max(counts.values()) for counts in answers.values()) / len(records)


def features(record: Record) -> list[int]:
    degree = Counter(end for edge in record["edges"] for end in edge[:2])
    degrees = [degree[vertex] for vertex in range(1, record["n"] + 1)]
    queried = sorted(degree[vertex] for vertex in record["vertices"])
    return [record["n"], len(record["edges"]), min(degrees), max(degrees), *queried]


def tree_score(records: list[Record]) -> float:
    """A depth-3 decision tree's held-out score. The folds keep the two instances of one size together."""
    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    answers = [record["answer"] for record in records]
    return float(cross_val_score(tree, [features(record) for record in records], answers, cv=KFold(5)).mean())


def measure(profile: str) -> dict[str, float]:
    settings: defaultdict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in generate("--profile", profile):
        settings[record["task"], record["graph_type"]].append(record)
    yes_no = [records for records in settings.values() if isinstance(records[0]["answer"], bool)]
    constant = [best_guess(records, lambda _: None) for records in settings.values()]
    return {
        "constant, worst": max(constant),
        "constant, mean": mean(constant),
        "constant, mean of yes/no": mean(best_guess(records, lambda _: None) for records in yes_no),
        "counts, worst": max(best_guess(records, lambda r: (r["n"], len(r["edges"]))) for records in yes_no),
        "tree, worst": max(tree_score(records) for records in yes_no if records[0]["task"] in TREE_TASKS),
    }


def main() -> int:
    balanced, paper = measure("balanced"), measure("paper")
    for name, score in balanced.items():
        print(f"{name:26} balanced {score:6.1%}   paper {paper[name]:6.1%}")
    return 0 if all(balanced[name] <= bound for name, bound in BOUNDS.items()) else 1


if __name__ == "__main__":
    sys.exit(main())
