"""The command's export of spans, to a collector on loopback."""

from upstream import Upstream


def test_spans_are_sent_only_when_asked_for_and_hold_no_text(command, upstream, monkeypatch):
    upstream.reply(lambda prompt: "twenty-four")
    with Upstream() as collector:
        collector.respond = lambda exchange: exchange.send(200, b"")
        address = collector.url.removesuffix("/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-hush")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", address)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=ours")
        assert (command("ask", "Legs of spiders?").returncode, collector.received) == (0, [])

        monkeypatch.setenv("THOUGHTLOOM_OTLP_ENDPOINT", address)
        assert command("ask", "Legs of spiders?", "--no-cache").returncode == 0
        [sent] = collector.received
        assert (sent.path, sent.headers["x-team"]) == ("/v1/traces", "ours")
        assert all(name in sent.raw for name in [b"question", b"gen_ai.usage.input_tokens", b"openai/m"])
        assert not any(secret in sent.raw for secret in [b"spiders", b"twenty-four", b"sk-hush"])

        collector.respond = lambda exchange: exchange.send(400, b"")
        refused = command("ask", "Legs of spiders?")
        assert (refused.returncode, refused.stdout) == (0, "twenty-four\n") and "could not be sent" in refused.stderr
        collector.shutdown()
