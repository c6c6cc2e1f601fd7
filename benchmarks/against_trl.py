"""Checks our losses and gradients against TRL and PEFT on one batch, and the embedded model's logits against ours."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import torch
from datasets import load_dataset
from huggingface_hub import snapshot_download
from peft import LoraConfig, PeftModel, get_peft_model, get_peft_model_state_dict
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from common import BINARY, EXAMPLES, TRAINED_MODEL, Record, write_lines

TOLERANCE = 1e-3
PAIRS = [
    ("Is a tree bipartite?", "Yes: colour it by depth.", "No."),
    ("Is a 5-cycle bipartite? It has 5 edges.", '{"answer": "no"}', '{"answer": "yes"}'),
    (
        "Name a way to find bridges in Zürich's roads.",
        "Search depth first,\nand keep low links.",
        "Count the roads twice.",
    ),
]


def turn(role: str, content: str) -> list[Record]:
    return [{"role": role, "content": content}]


def write_data(folder: Path) -> tuple[Path, Path]:
    examples, pairs = [], []
    for question, chosen, rejected in PAIRS:
        prompt = turn("system", "You know graphs.") + turn("user", question)
        examples.append({"prompt": prompt, "completion": turn("assistant", chosen)})
        pairs.append({"prompt": prompt, "chosen": turn("assistant", chosen), "rejected": turn("assistant", rejected)})
    return write_lines(folder / "sft.jsonl", examples), write_lines(folder / "dpo.jsonl", pairs)


def load(base: str, adapter: Path | None = None) -> Any:
    model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
    return PeftModel.from_pretrained(model, adapter, is_trainable=True) if adapter else model


def ours(*arguments: str | Path) -> Record:
    return dict(json.loads(subprocess.check_output([EXAMPLES / "one_batch", *arguments])))


def compare(method: str, trainer: Any, result: Record, gradient: Path) -> None:
    """Each tensor's error is relative to its own length."""
    trainer.model.train()
    loss = trainer.compute_loss(trainer.model, trainer.data_collator(list(trainer.train_dataset)))
    loss.backward()
    slopes = {name: weight.grad for name, weight in trainer.model.named_parameters() if weight.grad is not None}
    expected = get_peft_model_state_dict(trainer.model, slopes)
    found = load_file(gradient / "adapter_model.safetensors")
    assert found.keys() == expected.keys()
    worst = max(float((found[name] - expected[name]).norm() / expected[name].norm()) for name in found)
    print(f"{method}: loss {result['loss']:.6f}, TRL's {loss.item():.6f}; worst of {len(found)} gradients {worst:.1e}")
    assert abs(result["loss"] - loss.item()) < TOLERANCE and worst < TOLERANCE


def compare_logits(whose: str, model: Any, tokens: list[int], result: Record) -> None:
    trainer = torch.tensor(result["trainer"])
    with torch.no_grad():
        adapted = model(torch.tensor([tokens])).logits[0, -len(trainer) - 1 : -1]
        with model.disable_adapter():
            bare = model(torch.tensor([tokens])).logits[0, -len(trainer) - 1 : -1]
    others = {"PEFT": adapted, "F16": torch.tensor(result["F16"]), "Q8_0": torch.tensor(result["Q8_0"]), "none": bare}
    gaps = {name: float((logits - trainer).abs().mean()) for name, logits in others.items()}
    print(
        f"{whose} adapter, mean gap to the trainer's logits:",
        ", ".join(f"{name} {gap:.2g}" for name, gap in gaps.items()),
    )
    assert gaps["PEFT"] < TOLERANCE and gaps["F16"] < gaps["none"] / 50


def main() -> None:
    base = snapshot_download(TRAINED_MODEL, allow_patterns=["*.json", "model.safetensors"], ignore_patterns="*/*")
    tokenizer = AutoTokenizer.from_pretrained(base)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (examples, pairs), trained, theirs, out = write_data(folder), folder / "ours", folder / "theirs", folder / "out"
        flags = ["--model", base, "--validation", "0", "--quiet"]
        subprocess.run([BINARY, "train", "sft", examples, "--out", trained, *flags], check=True)
        torch.manual_seed(0)
        settings = LoraConfig(r=4, lora_alpha=6, use_rslora=True, target_modules=["q_proj", "k_proj", "down_proj"])
        foreign = get_peft_model(load(base), settings)
        for name, weight in foreign.named_parameters():
            if "lora_B" in name:
                torch.nn.init.normal_(weight, std=0.1)
        foreign.save_pretrained(theirs)

        def data(file: Path) -> Record:
            rows = load_dataset("json", data_files=str(file), split="train", cache_dir=str(folder))
            return {"train_dataset": rows, "processing_class": tokenizer}

        plain = {"output_dir": str(folder), "use_cpu": True, "bf16": False, "report_to": "none"}
        sft = SFTTrainer(load(base, trained), SFTConfig(**plain), **data(examples))
        tokens, result = sft.train_dataset[0]["input_ids"], ours(base, trained, examples, out)
        compare_logits("our", load(base, trained), tokens, result)
        compare_logits("PEFT's", foreign, tokens, ours(base, theirs, examples, folder / "other"))
        compare("SFT", sft, result, out)

        # The policy has moved from its reference, or every margin would be zero.
        moved = folder / "moved"
        subprocess.run([BINARY, "train", "dpo", pairs, "--out", moved, *flags[2:], "--model", trained], check=True)
        reference = load(base, trained).merge_and_unload()
        dpo = DPOTrainer(load(base, moved), reference, DPOConfig(beta=0.1, **plain), **data(pairs))
        compare("DPO", dpo, ours(base, moved, pairs, out, trained), out)


if __name__ == "__main__":
    main()
