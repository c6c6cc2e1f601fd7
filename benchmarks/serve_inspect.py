"""Has Inspect evaluate strategies through the server, in both dialects. The upstream says yes to everything."""

import tempfile

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match
from inspect_ai.solver import generate

from common import instant_server, serving

SAMPLES = [Sample(input=f"Is {number} even?", target="no" if number % 2 else "yes") for number in range(10)]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, instant_server() as upstream, serving(upstream) as (port, _):
        for model in ("openai-api/loom/self-consistency", "openai/self-consistency"):
            [log] = eval(
                Task(dataset=SAMPLES, solver=generate(), scorer=match()),
                model=model,
                model_base_url=f"http://127.0.0.1:{port}/v1",
                model_args={"api_key": "none"},
                log_dir=folder,
                display="none",
            )
            assert log.status == "success" and log.results, log.error
            accuracy = log.results.scores[0].metrics["accuracy"].value
            assert accuracy == 0.5
            print(
                f"{model}: {log.results.completed_samples} samples, {log.stats.model_usage[model].total_tokens} tokens"
            )


if __name__ == "__main__":
    main()
