#!/usr/bin/env bash
# Scores the embedded model's real answers. Name `graphs` or `hops` to run that part alone.
# It works in the current folder, and resumes there.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
thoughtloom=${THOUGHTLOOM:-$root/target/release/thoughtloom}
# No trace of this seed's instances was read while the prompts were written.
common=(--seed 360 --no-cache)

graphs() {
  "$thoughtloom" eval gtbench --sizes 6-8 --limit 100 --as nl --strategy io gta --out graphs.db "${common[@]}" \
    --task bipartite,connectivity,eulerian-circuit,eulerian-path,hamiltonian-circuit,hamiltonian-path
}

hops() {
  "$thoughtloom" eval "${THOUGHTLOOM_TEST_DATA:-$root/../shared/data}/morehopqa" \
    --strategy io cot agot:max_depth=0 --equal-cost --out hops.db "${common[@]}"
}

[ $# -gt 0 ] || set -- graphs hops
for part in "$@"; do "$part"; done
