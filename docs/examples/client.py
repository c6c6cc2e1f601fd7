"""Asks a served strategy from Python, for a typed answer."""

import os

from openai import OpenAI
from pydantic import BaseModel


class Order(BaseModel):
    """What is read from a customer's message."""

    item: str
    quantity: int


client = OpenAI(base_url=os.environ["LOOM_URL"], api_key="none")
reply = client.chat.completions.parse(
    model="cot",
    messages=[{"role": "user", "content": "What is ordered? 'Please send 3 boxes of 12 pens.' Count the pens."}],
    response_format=Order,
)
print(repr(reply.choices[0].message.parsed))
