"""Gives full marks to a reply of up to four words, and less to a longer one."""

import json
import sys

for line in sys.stdin:
    words = len(json.loads(line)["answer"].split())
    print(json.dumps({"score": min(1, 4 / max(words, 1)), "feedback": f"{words} words"}), flush=True)
