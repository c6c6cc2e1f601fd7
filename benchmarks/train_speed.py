"""Times a LoRA step on one example of 256 tokens, half of them the reply, beside PyTorch and PEFT on the same cores."""

import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, AutoTokenizer

from common import TRAINED_MODEL, Record, run_measured, write_lines

TOKENS, REPLY, FEW, MANY = 256, 128, 3, 23


def example(seed: int) -> Record:
    """Each digit is a token, and the turns' marks make up the rest."""
    digits = "".join(random.Random(seed).choices("0123456789", k=TOKENS))
    prompt = [{"role": "system", "content": "0"}, {"role": "user", "content": digits[: TOKENS - REPLY - 15]}]
    return {"prompt": prompt, "completion": [{"role": "assistant", "content": digits[2 - REPLY :]}]}


def time_ours(base: str, folder: Path) -> tuple[float, float]:
    """Two runs of different lengths, so that loading and saving cancel out."""
    flags = ["--model", base, "--epochs", "1", "--accumulation", "1", "--validation", "0", "--quiet"]
    runs = []
    for steps in (FEW, MANY):
        data = write_lines(folder / f"{steps}.jsonl", map(example, range(steps)))
        runs.append(run_measured("train", "sft", str(data), "--out", str(folder / str(steps)), *flags))
    return (runs[1][1] - runs[0][1]) / (MANY - FEW), runs[1][2]


def step_pytorch(base: str, precision: str) -> None:
    """Prints the seconds of a step. Like ours, it works out logits for the reply alone."""
    model = AutoModelForCausalLM.from_pretrained(base, dtype=getattr(torch, precision))
    model = get_peft_model(model, LoraConfig(r=16, lora_alpha=32, target_modules="all-linear")).train()
    weights, tokenizer = (
        [weight for weight in model.parameters() if weight.requires_grad],
        AutoTokenizer.from_pretrained(base),
    )
    optimizer, times = torch.optim.AdamW(weights, lr=5e-4), []
    for line in map(example, range(MANY)):
        tokens = tokenizer.apply_chat_template(line["prompt"] + line["completion"], return_tensors="pt")["input_ids"]
        assert tokens.shape == (1, TOKENS), tokens.shape
        times.append(time.perf_counter())
        logits = model(tokens[:, :-1], logits_to_keep=REPLY, use_cache=False).logits
        torch.nn.functional.cross_entropy(logits[0].float(), tokens[0, -REPLY:]).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        optimizer.zero_grad()
    print((time.perf_counter() - times[FEW]) / (MANY - FEW))


def main() -> None:
    base = snapshot_download(TRAINED_MODEL, allow_patterns=["*.json", "model.safetensors"], ignore_patterns="*/*")
    with tempfile.TemporaryDirectory() as folder:
        seconds, megabytes = time_ours(base, Path(folder))
    print(f"ours: {seconds:.2f} s a step, {megabytes:.0f} MB at its peak")
    for precision in ("float32", "bfloat16"):
        command = ["/usr/bin/time", "--format", "%M", sys.executable, __file__, base, precision]
        done = subprocess.run(command, check=True, capture_output=True)
        theirs, peak = float(done.stdout), int(done.stderr.splitlines()[-1]) / 1024
        ratios = f"ours takes {seconds / theirs:.2f} of its time and {megabytes / peak:.2f} of its memory"
        print(f"PyTorch in {precision}: {theirs:.2f} s a step, {peak:.0f} MB; {ratios}")


if __name__ == "__main__":
    step_pytorch(*sys.argv[1:]) if sys.argv[1:] else main()
