"""What the scripts in this folder share."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Record = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("THOUGHTLOOM", str(ROOT / "target" / "release" / "thoughtloom"))


def generate(*flags: str) -> Iterator[Record]:
    """Each instance of GT Bench, once."""
    command = [BINARY, "gtbench", "generate", "--as", "sl", "--output", "-", *flags]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return map(json.loads, output.splitlines())
