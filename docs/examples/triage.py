"""Sorts tickets into typed records, scores them by field, and fails on a worse prompt."""

import sys
from pathlib import Path
from typing import Literal

import pandas as pd
import thoughtloom
from pydantic import BaseModel


class Ticket(BaseModel):
    team: Literal["billing", "shipping", "technical"]
    order: int | None
    urgent: bool


tickets = pd.read_csv("tickets.csv")
triage, short = (Path(name).read_text().strip() for name in ["triage.txt", "short.txt"])

inbox = tickets[["text"]].head(3)
print(thoughtloom.run(inbox, triage, schema=Ticket, strategy="io", run_file="sorted.db")[["team", "order", "urgent"]])

for prompt, run_file in [(triage, "old.db"), (short, "new.db")]:
    print(thoughtloom.evaluate(tickets, "io", prompts=prompt, schema=Ticket, run_file=run_file).scores)

if thoughtloom.Report("new.db", baseline="old.db").has_regression:
    sys.exit("The short prompt is worse.")
