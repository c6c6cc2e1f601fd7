#!/usr/bin/env bash
# Installs the committed code in each of three ways, outside the checkout, and has each copy answer a question.
# Name `git`, `crates` or `wheel` to try those alone. The wheel needs maturin and auditwheel on PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export THOUGHTLOOM_HOME=$work/home
# Shared, so that the dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target/install}

from_git() {
  cargo install --quiet --locked --git "file://$root" thoughtloom --root git
}

# The packages take the place of a registry's.
from_crates() {
  git clone --quiet "$root" clone
  (cd clone && cargo package --quiet --locked --no-verify --workspace --exclude thoughtloom-testkit \
    --exclude thoughtloom-fuzz --exclude thoughtloom-python --target-dir ../packed)
  mkdir unpacked .cargo
  echo "[patch.crates-io]" >.cargo/config.toml
  for package in packed/package/*.crate; do
    name=$(basename "${package%-*}")
    mkdir "unpacked/$name" && tar -xzf "$package" --strip-components 1 -C "unpacked/$name"
    [ "$name" = thoughtloom ] || echo "$name.path = 'unpacked/$name'" >>.cargo/config.toml
  done
  cargo install --quiet --locked --path unpacked/thoughtloom --root crates
  rm -r clone .cargo
}

from_wheel() {
  git clone --quiet "$root" clone
  SOURCE_DATE_EPOCH=1767225600 clone/scripts/wheel wheels
  python3 -m venv wheel
  # With nothing on PATH, there is no compiler.
  PATH=/nonexistent wheel/bin/pip install --quiet --disable-pip-version-check wheels/*.whl
  wheel/bin/pip install --quiet --disable-pip-version-check --requirement clone/scripts/requirements.txt
  PATH=/nonexistent wheel/bin/pytest --quiet clone/crates/python/tests
  PATH=/nonexistent wheel/bin/mypy --strict clone/docs/examples/{triage,own_functions}.py
  rm -rf clone
  du -h wheels/*.whl
}

[ $# -gt 0 ] || set -- git crates wheel
for way in "$@"; do
  SECONDS=0
  "from_$way"
  echo "$way: installed in $SECONDS s"
  PATH=/nonexistent "$way/bin/thoughtloom" doctor
  PATH=/nonexistent "$way/bin/thoughtloom" ask "What is the capital of France?" --strategy cot --no-cache
done
