"""Marks replies that loop, at two lengths, to show that the time grows no faster than the reply."""

import tempfile
from pathlib import Path

from common import run_measured, write_lines

LOOPS = ["it is ", "answer is correct ", "The answer is 7. ", "\\boxed{1}, ", "(", "1 + ", "**7**\n"]
REFERENCES = ["7", "B", "Paris"]
SHORT, LONG = 50_000, 400_000


def seconds_to_mark(loop: str, size: int) -> float:
    items = ({"id": answer, "question": "What is it?", "answer": answer} for answer in REFERENCES)
    replies = ({"id": answer, "reply": loop * (size // len(loop)) + "7"} for answer in REFERENCES)
    with tempfile.TemporaryDirectory() as folder:
        data = write_lines(Path(folder) / "quiz.jsonl", items)
        return run_measured("score", str(data), "--replies", str(write_lines(Path(folder) / "replies.jsonl", replies)))[
            1
        ]


def main() -> None:
    print(f"| loop | {SHORT:,} bytes | {LONG:,} bytes | ratio |\n|---|---|---|---|")
    for loop in LOOPS:
        short, long = seconds_to_mark(loop, SHORT), seconds_to_mark(loop, LONG)
        print(f"| {loop!r} | {short:.2f} s | {long:.2f} s | {long / short:.1f} |")


if __name__ == "__main__":
    main()
