"""Puts bursts of 1,000 AGoT questions to the server, over a slow upstream that sometimes fails, and watches memory."""

import asyncio
import json
import re
import resource
import subprocess
import time
from collections import Counter

from common import EXAMPLES, megabytes, running, serving

REQUESTS, BURSTS = 1000, 4
# What the upstream fails with. Any other error would be the server's own.
TRUE_ERRORS = {"402 insufficient_quota", "429 rate_limit_exceeded", "503 overloaded", "502 unusable_reply"}


async def outcome(port: int, number: int) -> str:
    is_streamed = number % 2 == 0
    question = {"role": "user", "content": f"Question {number}. " + "Some context. " * 100}
    body = json.dumps({"model": "agot", "messages": [question], "stream": is_streamed})
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = f"POST /v1/chat/completions HTTP/1.0\r\nhost: localhost\r\ncontent-length: {len(body)}\r\n\r\n"
    writer.write((head + body).encode())
    head, _, text = (await reader.read()).decode().partition("\r\n\r\n")
    writer.close()
    objects = [json.loads(line) for line in (re.findall(r"^data: (\{.*)", text, re.M) if is_streamed else [text])]
    if error := objects[-1].get("error"):
        return f"{objects[-1]['status'] if is_streamed else head.split()[1]} {error['code']}"
    said = objects[-2]["choices"][0]["delta"] if is_streamed else objects[0]["choices"][0]["message"]
    assert said["content"] and objects[-1]["choices"][0]["finish_reason"] == "stop"
    return "answer"


async def burst(port: int) -> Counter[str]:
    return Counter(await asyncio.gather(*(outcome(port, number) for number in range(REQUESTS))))


def main() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with running(EXAMPLES / "slow_server", stdout=subprocess.PIPE) as upstream:
        assert upstream.stdout
        url = upstream.stdout.readline().strip()
        with serving(url, "--concurrency", str(REQUESTS)) as (port, process):
            asyncio.run(outcome(port, 0))
            print(f"{megabytes(process, 'VmRSS')} MB after one question")
            for _ in range(BURSTS):
                start = time.perf_counter()
                outcomes = asyncio.run(burst(port))
                assert set(outcomes) <= {"answer", *TRUE_ERRORS}, outcomes
                print(
                    f"{dict(outcomes)} in {time.perf_counter() - start:.0f} s; {megabytes(process, 'VmHWM')} MB at most"
                )
                time.sleep(8)
                print(f"{megabytes(process, 'VmRSS')} MB 8 s later")
            time.sleep(100)
            print(f"{megabytes(process, 'VmRSS')} MB once the idle connections to the upstream have closed")


if __name__ == "__main__":
    main()
