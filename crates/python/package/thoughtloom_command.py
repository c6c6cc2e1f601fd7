"""Starts the `thoughtloom` command that the wheel holds. It is outside the package, which takes longer to import."""

import os
import sys

EXECUTABLE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "thoughtloom", "bin", "thoughtloom")


def main() -> None:
    os.execv(EXECUTABLE, ["thoughtloom", *sys.argv[1:]])
