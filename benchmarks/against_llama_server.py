"""The embedded model's speed beside llama-server's, on the same file and the same calls.

Each case runs on the embedded model first. Its trace is then replayed on a new server: the same prompts and schemas,
each call waiting for the calls that it waited for, and each reply held to the length that it had. Loading is not timed.
Name cases to run those alone.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from common import BINARY, ROOT, Record, free_port, running

SERVER = "llama-server"
CORES = len(os.sched_getaffinity(0))
QUESTIONS = [
    "Who was born first, the author of Hamlet or the painter of the Mona Lisa?",
    "A baker sells 14 loaves at $3 each and 9 cakes at $12 each. Flour cost her $38, and eggs half as much as flour. "
    "She shares what is left equally with her two sisters. How much does each get?",
]
CASES = {"plain": "cot", "vote": "self-consistency:early_stop=off", "agot": "agot"}


def default_model_file() -> Path:
    home = Path(os.environ.get("THOUGHTLOOM_HOME", ROOT / "target" / "against_llama_server"))
    command = [BINARY, "ask", "Hi", "--strategy", "io", "--quiet"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env={**os.environ, "THOUGHTLOOM_HOME": str(home)})
    return next(home.glob("models/HuggingFaceTB--SmolLM3-3B--default/*.gguf"))


def embedded(model: Path, strategy: str, question: str) -> Record:
    with tempfile.TemporaryDirectory() as home:
        trace = Path(home) / "trace.json"
        flags = [
            "--model",
            f"local/{model}",
            "--strategy",
            strategy,
            "--seed",
            "1",
            "--no-cache",
            "--trace",
            str(trace),
        ]
        environment = {**os.environ, "THOUGHTLOOM_HOME": home}
        subprocess.run([BINARY, "ask", question, *flags], check=True, capture_output=True, env=environment)
        return dict(json.loads(trace.read_text()))


def request_for(call: Record, trace: Record) -> Record:
    def text(turn: Record) -> str:
        return "\n\n".join(trace["parts"][part]["text"] for part in turn["parts"])

    request: Record = {
        "messages": [{"role": turn["role"], "content": text(turn)} for turn in call["prompt"]],
        "temperature": call["temperature"],
        "max_tokens": call["usage"]["output_tokens"],
        "chat_template_kwargs": {"enable_thinking": False},
        "seed": 1,
    }
    if call["schema"] is None:
        return {**request, "ignore_eos": True}
    # A reply under a schema cannot be made longer, so the server may write less than we did, but never more.
    return {
        **request,
        "response_format": {"type": "json_schema", "json_schema": {"schema": trace["schemas"][call["schema"]]}},
    }


def wait_until_loaded(url: str) -> None:
    for _ in range(600):
        try:
            urllib.request.urlopen(f"{url}/health").close()
            return
        except urllib.error.URLError:
            time.sleep(0.1)
    sys.exit("llama-server did not start")


def replay(model: Path, trace: Record) -> tuple[float, int]:
    """The server's seconds, and the tokens that it wrote."""
    port = str(free_port())
    url = f"http://127.0.0.1:{port}"
    flags = [
        "--port",
        port,
        "--threads",
        str(CORES),
        "--ctx-size",
        "16384",
        "--parallel",
        "8",
        "--kv-unified",
        "--jinja",
    ]

    def send(call: Record, earlier: list["Future[int]"]) -> int:
        for future in earlier:
            future.result()
        body = json.dumps(request_for(call, trace)).encode()
        request = urllib.request.Request(f"{url}/v1/chat/completions", body, {"content-type": "application/json"})
        with urllib.request.urlopen(request) as response:
            return int(json.load(response)["usage"]["completion_tokens"])

    with running(SERVER, "--model", model, *flags, stderr=subprocess.DEVNULL), ThreadPoolExecutor(256) as pool:
        wait_until_loaded(url)
        start = time.perf_counter()
        sent: list[tuple[int, Future[int]]] = []
        for call in trace["calls"]:
            earlier = [future for end, future in sent if end <= call["start_ms"]]
            sent.append((call["start_ms"] + call["latency_ms"], pool.submit(send, call, earlier)))
        written = sum(future.result() for _, future in sent)
        return time.perf_counter() - start, written


def compare(model: Path, case: str) -> None:
    ours = theirs = 0.0
    for question in QUESTIONS:
        trace = embedded(model, CASES[case], question)
        seconds, written = replay(model, trace)
        usage = trace["usage"]
        print(
            f"  {usage['calls']} calls, {usage['input_tokens']} tokens in: {trace['duration_ms'] / 1000:.1f} s for "
            f"{usage['output_tokens']} out, against {seconds:.1f} s for {written}",
            flush=True,
        )
        ours, theirs = ours + trace["duration_ms"] / 1000, theirs + seconds
    print(f"{case}: {ours:.1f} s against {theirs:.1f} s, which is {theirs / ours:.2f} times as fast", flush=True)


def contend(model: Path) -> None:
    alone = embedded(model, "cot", QUESTIONS[1])["duration_ms"] / 1000
    with ExitStack() as busy:
        for _ in range(CORES):
            busy.enter_context(running(sys.executable, "-c", "while True: pass"))
        beside = embedded(model, "cot", QUESTIONS[1])["duration_ms"] / 1000
    print(
        f"busy: {beside:.1f} s beside {CORES} busy processes against {alone:.1f} s, which is {beside / alone:.2f} times"
    )


def main() -> None:
    model = default_model_file()
    for command in ([BINARY, "--version"], [SERVER, "--version"]):
        subprocess.run(command, check=True)
    for case in sys.argv[1:] or [*CASES, "busy"]:
        if case == "busy":
            contend(model)
        else:
            compare(model, case)


if __name__ == "__main__":
    main()
