# The operators as a script sees them. See script.rs for how they reach the host.
import json as _json

_results = _data["results"]


def _ask(operator, **arguments):
    if _results:
        return _results.pop(0)
    arguments["operator"] = operator
    print("\n" + _data["mark"] + _json.dumps(arguments))
    raise SystemExit


def _flat(given):
    if not isinstance(given, (list, tuple)):
        return [given]
    return [each for part in given for each in _flat(part)]


def _id(given):
    if not isinstance(given, dict) or "id" not in given:
        raise TypeError("expected what an operator returned, not " + repr(given)[:40])
    return given["id"]


def _only(given):
    given = _flat(given)
    if len(given) != 1:
        raise TypeError("expected one candidate, not a list; take one with [0], vote or choose")
    return given[0]


def _shown(given):
    return [each if isinstance(each, str) else _id(each) for each in _flat(given)]


def generate(prompt, context=(), n=1):
    return _ask("generate", prompt=prompt, context=_shown(context), n=n)


def vote(candidates):
    return _ask("vote", candidates=[_id(each) for each in _flat(candidates)])


def choose(candidates):
    return _ask("choose", candidates=[_id(each) for each in _flat(candidates)])


def review(prompt, candidate):
    return _ask("review", prompt=prompt, candidate=_id(_only(candidate)))


def revise(prompt, candidate, critique=()):
    return _ask("revise", prompt=prompt, candidate=_id(_only(candidate)), critique=_shown(critique))


def program(context=()):
    return _ask("program", context=_shown(context))


def strategy(spec):
    return _ask("strategy", spec=spec)


def route():
    return _ask("route")


def _finish(result):
    result = _only(result)
    if not isinstance(result, dict):
        result = {"answer": result}
    if "answer" not in result:
        raise TypeError("`result` must be a candidate")
    _ask("finish", candidate=result.get("id"), answer=result["answer"])
