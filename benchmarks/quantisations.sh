#!/usr/bin/env bash
# What each quantisation of the default model costs to make, how fast it runs, and how far it strays from Q8_0.
# It works in the current folder, and needs llama.cpp's tools on PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
thoughtloom=${THOUGHTLOOM:-$root/target/release/thoughtloom}
export THOUGHTLOOM_HOME=$PWD

python - "${THOUGHTLOOM_TEST_DATA:-$root/../shared/data}/gsm8k/train.jsonl" >solutions.txt <<'PYTHON'
import json, sys
records = map(json.loads, list(open(sys.argv[1]))[:12])
print("\n\n".join(record["question"] + "\n" + record["answer"] for record in records), end="")
PYTHON
scoring=(--ctx-size 256 --batch-size 256 --kl-divergence-base logits.bin)

for kind in Q8_0 Q4_K_M Q4_0; do
  "$thoughtloom" ask Hi --model "local/HuggingFaceTB/SmolLM3-3B:$kind" --strategy io --no-cache 2>&1 |
    while read -r line; do echo "$SECONDS s: $line"; done
  file=models/HuggingFaceTB--SmolLM3-3B--${kind,,}/model.gguf
  llama-bench --model "$file" --n-prompt 1,4,64 --n-gen 0 --flash-attn 1
  if [ $kind = Q8_0 ]; then
    llama-perplexity --model "$file" --file solutions.txt --chunks 3 "${scoring[@]}" 2>&1 | grep 'Final estimate'
  else
    llama-perplexity --model "$file" --kl-divergence "${scoring[@]}" 2>&1 | grep -E 'Mean +KLD|Same top p:|Mean PPL\(Q\) '
  fi
done
