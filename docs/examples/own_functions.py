"""A tool, a strategy and a scorer as plain functions, and a route through a networkx graph."""

import asyncio

import networkx as nx
import thoughtloom


def stock(item: str) -> int:
    """Says how many of an item are in the warehouse."""
    return {"lamp": 12, "chair": 5}[item.lower().removesuffix("s")]


def plan_first(question: str, cx: thoughtloom.Context) -> str:
    plan = cx.text("Name the steps to take, in one sentence.")
    return str(cx.answer(f"Follow this plan: {plan}"))


def is_brief(case: thoughtloom.Case) -> bool:
    return len(case.answer) <= 20


loom = thoughtloom.Loom(tools=[stock], max_calls=10)
solved = asyncio.run(thoughtloom.ask_async("How many lamps are in stock?", model=loom, strategy="react", schema=int))
print(solved.answer + 1)
solved.trace.save("trace.json")

report = thoughtloom.evaluate("questions.csv", plan_first, scorers=["auto", is_brief], limit=2, run_file="run.db")
print(report.json()["results"][0]["metrics"])

route = thoughtloom.solve_graph(nx.grid_2d_graph(2, 3), "shortest-path", source=(0, 0), target=(1, 2), avoid=[(1, 1)])
print(route.answer, route.witness)
