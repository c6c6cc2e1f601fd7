"""A scripted OpenAI-style server on loopback, which records what it is sent."""

import json
import select
import threading
import time
import zlib
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def eventually(has_happened):
    deadline = time.monotonic() + 60
    while not (result := has_happened()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result


def fill(schema, name, tag):
    match name, schema.get("type"):
        case "complex" | "final", _:
            return False
        case "parents", _:
            return [1]
        case _, "object":
            return {name: fill(field, name, tag) for name, field in schema.get("properties", {}).items()}
        case _, "array":
            return [fill(schema["items"], name, f"{tag}-{item}") for item in range(3)]
        case _, "integer":
            return 42
    return f"{name} {tag}"


@dataclass
class Received:
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


class Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        self.received = Received(self.path, {name.lower(): value for name, value in self.headers.items()}, raw)
        self.server.received.append(self.received)
        self.server.respond(self)

    def log_message(self, *_):
        pass

    def head(self, status, kind, headers=()):
        self.send_response(status)
        for name, value in {"content-type": kind, **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.head(status, "application/json", {"content-length": len(data), **dict(headers)})
        self.wfile.write(data)

    def fail(self, status, code, message="no", headers=()):
        self.send(status, {"error": {"message": message, "type": code, "code": code}}, headers)

    def say(self, content, **fields):
        choice = {"index": 0, "message": {"role": "assistant", "content": content, **fields}, "finish_reason": "stop"}
        self.send(200, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}})

    def answer(self):
        """Fills in the schema that was asked for, with texts that depend on the prompt."""
        schema = self.received.body.get("response_format", {}).get("json_schema", {}).get("schema")
        tag = f"{zlib.crc32(json.dumps(self.received.body['messages']).encode()):08x}"
        self.say(json.dumps(fill(schema, "", tag)) if schema else f"answer {tag}")

    def chunk(self, content):
        delta = {"choices": [{"index": 0, "delta": {"content": content}}]}
        self.wfile.write(f"data: {json.dumps(delta)}\n\n".encode())

    def wait(self):
        """Waits until the test opens the gate. False if the caller hangs up first."""
        while not self.server.gate.is_set():
            if select.select([self.connection], [], [], 0.01)[0]:
                self.server.abandoned.append(self.received)
                return False
        return True


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.received, self.abandoned, self.gate = [], [], threading.Event()
        self.respond = Exchange.answer
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def hold(self, after=0):
        """Answers so many calls, and holds the rest at the gate."""
        self.respond = lambda exchange: (len(self.received) <= after or exchange.wait()) and exchange.answer()
