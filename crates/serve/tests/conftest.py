"""The real binary, in front of a scripted upstream, behind the official client."""

import http.client
import json
import os
import re
import subprocess
from pathlib import Path

import openai
import pytest

from upstream import Upstream

BINARY = os.environ.get("THOUGHTLOOM", Path(__file__).parents[3] / "target" / "debug" / "thoughtloom")


class Served:
    upstream_key = "sk-upstream-0123456789abcdef"

    def __init__(self, home, flags, key):
        environment = {"THOUGHTLOOM_HOME": str(home), "OPENAI_API_KEY": self.upstream_key}
        environment |= {"THOUGHTLOOM_API_KEY": key} if key else {}
        command = [BINARY, "serve", "--port", "0", *flags]
        self.process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        self.log, self.port = "", 0
        for line in self.process.stderr:
            self.log += line
            if address := re.search(r"Serving at http://\S+:(\d+)/v1", line):
                self.port = int(address[1])
                break
        self.client = openai.OpenAI(
            base_url=f"http://127.0.0.1:{self.port}/v1",
            api_key=key or "none",
            http_client=openai.DefaultHttpxClient(trust_env=False),
        )

    def chat(self, model="agot", **parameters):
        return self.chat_with_headers(model, **parameters)[0]

    def chat_with_headers(self, model="agot", **parameters):
        parameters.setdefault("messages", [{"role": "user", "content": "How many legs have three spiders?"}])
        response = self.client.chat.completions.with_raw_response.create(model=model, **parameters)
        return response.parse(), response.headers

    def open(self, path, body=None, headers=(), method=None):
        """A request that the client would not make, or whose bytes matter."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(method or ("POST" if body else "GET"), path, body, dict(headers))
        return connection

    def fetch(self, *arguments, **named):
        response = self.open(*arguments, **named).getresponse()
        response.text = response.read().decode()
        return response


@pytest.fixture
def upstream():
    with Upstream() as upstream:
        yield upstream
        upstream.gate.set()
        upstream.shutdown()


@pytest.fixture
def serve(upstream, tmp_path):
    started = []

    def serve(*flags, key=None, model="openai/m"):
        started.append(Served(tmp_path, ["--model", model, "--base-url", upstream.url, *flags], key))
        return started[-1]

    yield serve
    for served in started:
        served.process.kill()
        assert "panicked" not in served.process.communicate()[1]


@pytest.fixture
def served(serve):
    return serve()
