"""Each method of `tune` on the default model. Run it again to resume; the run files are in target/tune.

GEPA learns which desk gets a customer's message, which the starting prompt leaves out. A model wrote the 150
messages, and their labels follow a rule: late parcels and trouble signing in are blue, bills green, damage amber,
cancellations violet. The other methods get a few GSM8K items, which is enough to show that they run, and too few to
show a gain.
"""

import argparse
import subprocess

from common import BINARY, ROOT
from study import MODEL, source

ROUTING = [str(ROOT / "benchmarks" / "routing" / "messages.csv"), "--strategy", "io", "--split", "30,20,100"]
ROUTING += ["--prompt", "Which desk gets this message: amber, blue, green or violet? Message: {{ text }}"]
SUMS = [source("gsm8k"), "--strategy", "io", "--limit", "14", "--split", "4,4,6", "--minibatch", "1"]

SEARCHES = {
    "gepa": [*ROUTING, "--budget", "150", "--minibatch", "8", "--max-output-tokens", "128"],
    "aflow": [*SUMS, "--budget", "22", "--max-output-tokens", "320"],
    "maas": [*SUMS, "--budget", "24", "--max-output-tokens", "320"],
    "adas": [*SUMS, "--budget", "44", "--max-output-tokens", "320"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=SEARCHES, default=list(SEARCHES))
    for method in parser.parse_args().methods:
        output = ROOT / "target" / "tune" / f"{method}.toml"
        flags = ["--method", method, "--model", MODEL, "--seed", "2026", "--concurrency", "16", "--output", str(output)]
        subprocess.run([BINARY, "tune", *SEARCHES[method], *flags], check=True)


if __name__ == "__main__":
    main()
