"""Prints the tokens that `transformers` gives some conversations, which a test holds the embedded model to.

python benchmarks/chat_tokens.py > crates/local/tests/fixtures/chat-tokens.jsonl
"""

import json
import time

from transformers import AutoTokenizer

MODELS = ["HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM3-3B"]
CONVERSATIONS = [
    [("user", "What is 12345 * 6.78?")],
    [("system", "Be brief.\n"), ("user", "  Où est   l'été?\r\n\n\tIt's 東京 🙂, isn't it…")],
    [("user", "Hi"), ("assistant", "Hello.\n\nFinal answer: 4"), ("user", 'Now `def f(x):\n    return {"a": [x]}`')],
]


def main() -> None:
    for model in MODELS:
        tokenizer = AutoTokenizer.from_pretrained(model)
        for turns in CONVERSATIONS:
            for thinks in (False, True):
                text = tokenizer.apply_chat_template(
                    [{"role": role, "content": content} for role, content in turns],
                    tokenize=False,
                    add_generation_prompt=True,
                    enable_thinking=thinks,
                )
                # The embedded model gives every template this date.
                text = text.replace(time.strftime("%d %B %Y"), "01 January 2026")
                tokens = tokenizer.encode(text, add_special_tokens=False)
                print(json.dumps({"model": model, "turns": turns, "thinks": thinks, "tokens": tokens}))


if __name__ == "__main__":
    main()
