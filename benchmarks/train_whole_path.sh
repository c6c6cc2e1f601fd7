#!/usr/bin/env bash
# Every command of docs/training.md, very small, with the embedded model as the executor and the teacher.
# It works in the current folder, and resumes there.
set -euo pipefail
thoughtloom=${THOUGHTLOOM:-$(dirname "$0")/../target/release/thoughtloom}
small=(--task bipartite,connectivity --sizes 6 --per-setting 20 --max-output-tokens 128 --seed 1)
short=generator=off,max_steps=1

"$thoughtloom" train collect selector --strategy gta:generator=off,decomposer=off --limit 12 --out data "${small[@]}"
"$thoughtloom" train fit data/collect.db --out fitted.json
"$thoughtloom" train sft data/selector-sft.jsonl --out selector-sft
"$thoughtloom" train dpo data/selector-dpo.jsonl --model selector-sft --out selector-dpo

teacher=local/HuggingFaceTB/SmolLM2-360M-Instruct
"$thoughtloom" train collect decomposer --strategy "gta:$short" --teacher $teacher --limit 8 --out teacher "${small[@]}"
"$thoughtloom" train sft teacher/decomposer-sft.jsonl --out decomposer-sft
"$thoughtloom" train collect decomposer --strategy "gta:$short,decomposer=decomposer-sft" --limit 20 --out samples "${small[@]}"
"$thoughtloom" train dpo samples/decomposer-dpo.jsonl --model decomposer-sft --out decomposer-dpo

"$thoughtloom" eval gtbench --limit 8 --as nl --out ablations.db "${small[@]}" --strategy \
  "gta:$short,selector=none" "gta:$short" "gta:$short,selector=fitted.json" \
  "gta:$short,selector=selector-sft,decomposer=decomposer-sft" \
  "gta:$short,selector=selector-dpo,decomposer=decomposer-dpo"
