"""Evaluates on a server that takes 4 calls at once and refuses the rest, at the default concurrency and at 4."""

import json
import tempfile
import time
from pathlib import Path
from threading import Semaphore

from common import Handler, run_measured, scripted_server, write_lines

ITEMS, SLOTS, SECONDS_A_CALL = 48, 4, 1.5


def handler(refusal_headers: dict[str, str]) -> type[Handler]:
    slots = Semaphore(SLOTS)

    class Busy(Handler):
        def do_POST(self) -> None:
            self.read_json()
            if not slots.acquire(blocking=False):
                self.send_json(429, {"error": {"message": "Too many requests"}}, refusal_headers)
                return
            time.sleep(SECONDS_A_CALL)
            slots.release()
            self.say("Answer: 1")

    return Busy


def seconds_to_evaluate(url: str, *flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        items = ({"question": f"What is {number} / {number}?", "answer": 1} for number in range(1, ITEMS + 1))
        files = [str(write_lines(Path(folder) / "quiz.jsonl", items)), "--out", f"{folder}/run.db"]
        model = ["--strategy", "cot", "--model", "openai/m", "--base-url", url]
        output, seconds, _ = run_measured("eval", *files, *model, "--json", *flags)
    assert json.loads(output)["results"][0]["correct"] == ITEMS
    return seconds


def main() -> None:
    print(f"| refusals say | at the default | at {SLOTS} | ratio |\n|---|---|---|---|")
    for name, headers in [("`Retry-After: 1`", {"retry-after": "1"}), ("no wait", {})]:
        with scripted_server(handler(headers)) as url:
            default, fitted = seconds_to_evaluate(url), seconds_to_evaluate(url, "--concurrency", str(SLOTS))
        print(f"| {name} | {default:.1f} s | {fitted:.1f} s | {default / fitted:.2f} |")


if __name__ == "__main__":
    main()
