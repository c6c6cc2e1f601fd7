# shellcheck shell=bash
# Installs what is missing, and says so first. The other scripts source this file.

# Every feature but those that need a GPU.
# shellcheck disable=SC2034
ALL_FEATURES=thoughtloom/train,thoughtloom/cluster

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages "DEBIAN NAMES" "FEDORA NAMES" "HOMEBREW NAMES"
# shellcheck disable=SC2086
install_packages() {
  if command -v apt-get >/dev/null; then
    echo "Installing with apt-get: $1"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $1 >/dev/null
  elif command -v dnf >/dev/null; then
    echo "Installing with dnf: $2"
    as_root dnf install -y -q $2
  elif command -v brew >/dev/null; then
    echo "Installing with Homebrew: $3"
    brew install $3
  else
    echo "Please install your system's versions of these packages, and run this again: $1"
    return 1
  fi
} >&2 </dev/null

has_libclang() {
  # Apple's command line tools include it.
  [ -n "${LIBCLANG_PATH:-}" ] || [ "$(uname)" = Darwin ] ||
    compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null || compgen -G '/usr/lib*/libclang.so' >/dev/null
}

# llama.cpp needs a C++ compiler, Make and CMake; its Rust bindings need libclang.
need_build_tools() {
  if ! { command -v c++ && command -v make && command -v cmake && has_libclang; } >/dev/null; then
    install_packages "build-essential cmake libclang-dev" "gcc-c++ make cmake clang-devel" "cmake"
  fi
  PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
  if ! command -v cargo >/dev/null; then
    command -v curl >/dev/null || install_packages "curl ca-certificates" "curl" "curl"
    echo "Installing Rust with rustup" >&2
    curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
  fi
}

need_browser() {
  command -v "${CHROMEDRIVER:-chromedriver}" >/dev/null ||
    install_packages "chromium chromium-driver" "chromium chromedriver" "google-chrome chromedriver"
}

# What the manual's examples use.
need_shell_tools() {
  { command -v curl && command -v jq && command -v sqlite3; } >/dev/null ||
    install_packages "curl jq sqlite3" "curl jq sqlite" "curl jq sqlite"
}

# need_program VARIABLE PROGRAM PACKAGE FOLDER: sets VARIABLE to the program, installing conda-forge's PACKAGE into
# FOLDER if there is no other.
need_program() {
  export "$1=${!1:-$(command -v "$2" || echo "$4/bin/$2")}"
  [ -x "${!1}" ] && return
  local conda
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "Please put $2, or micromamba to install it, on PATH, and run this again" >&2
    return 1
  fi
  echo "Installing $3 from conda-forge into $4" >&2
  "$conda" create --yes --quiet --prefix "$4" --override-channels --channel conda-forge "$3" >&2
}

# need_python FOLDER: puts a virtual environment with the packages of the tests and benchmarks on PATH.
need_python() {
  python3 -c 'import ensurepip' 2>/dev/null || install_packages "python3 python3-venv" "python3" "python"
  [ -x "$1/bin/pip" ] || python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --requirement scripts/requirements.txt
  PATH="$1/bin:$PATH"
}

# link_python_package FOLDER: lets that virtual environment import the package, with the debug build's module and command.
link_python_package() {
  local package=$PWD/crates/python/package module=$PWD/target/debug/libthoughtloom_native
  mkdir -p "$package/thoughtloom/bin"
  ln -sf "$PWD/target/debug/thoughtloom" "$package/thoughtloom/bin/thoughtloom"
  ln -sf "$module.$([ "$(uname)" = Darwin ] && echo dylib || echo so)" "$package/thoughtloom/_native.abi3.so"
  echo "$package" >"$("$1/bin/python" -c 'import site; print(site.getsitepackages()[0])')/thoughtloom.pth"
}
