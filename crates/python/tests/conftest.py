"""The installed package and its command, in front of a scripted server."""

import re
import subprocess

import pytest
import thoughtloom
from thoughtloom_command import EXECUTABLE

from upstream import Upstream


def prompt_of(received):
    return "\n".join(message["content"] or "" for message in received.body["messages"])


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("THOUGHTLOOM_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def upstream():
    with Upstream() as upstream:

        def reply(rule):
            upstream.respond = lambda exchange: exchange.say(rule(prompt_of(exchange.received)))

        upstream.reply = reply
        upstream.prompts = lambda: [prompt_of(received) for received in upstream.received]
        upstream.shout = lambda: reply(lambda prompt: re.search("<(.*?)>", prompt, re.DOTALL)[1].upper())
        yield upstream
        upstream.gate.set()
        upstream.shutdown()


@pytest.fixture
def loom(upstream):
    return thoughtloom.Loom("openai/m", base_url=upstream.url)


@pytest.fixture
def command(upstream):
    def run(*arguments):
        flags = ["--model", "openai/m", "--base-url", upstream.url, "--strategy", "io"]
        ran = subprocess.run([EXECUTABLE, *arguments, *flags], capture_output=True, text=True)
        assert "panicked" not in ran.stderr
        return ran

    return run
