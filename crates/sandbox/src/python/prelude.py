def _as_it_is_now(value):
    # A generator's values are all collected first, and backtracking goes on changing a list that it has yielded.
    return value.copy() if type(value) in (list, set, dict) else value


def _delete_slice(items, start, stop, step):
    for index in sorted(range(len(items))[start:stop:step], reverse=True):
        items.pop(index)


def _assign_slice(items, start, stop, step, values):
    changed = list(items)
    values = list(values)
    if step is None:
        head = changed[:start] if start is not None else []
        changed = head + values + changed[len(head) + len(changed[start:stop]) :]
    else:
        for index, value in zip(range(len(items))[start:stop:step], values, strict=True):
            changed[index] = value
    items.clear()
    items.extend(changed)


def _is_integer(number):
    return number % 1 == 0 if isinstance(number, (int, float)) else number.is_integer()


def _bit_length(number):
    return len(bin(abs(number))) - 2 if number else 0


def _union(first, *others):
    if not isinstance(first, (set, frozenset)):
        return first.union(*others)
    return first.union([item for other in others for item in other])


def _intersection(first, *others):
    for other in others:
        first = first.intersection(other)
    return first


def _round(number, ndigits=None):
    # Monty scales a float before it rounds, so 2.675 would become 2.68, where CPython gives 2.67.
    if isinstance(number, float) and ndigits is not None and ndigits >= 0:
        return float(f"{number:.{ndigits}f}")
    return round(number, ndigits)


def _unavailable(name, cure):
    def refuse(*args, **kwargs):
        raise RuntimeError(f"{name}() does not exist here; {cure}")

    return refuse


input = _unavailable("input", "put the values in the program")
open = _unavailable("open", "there are no files")
eval = _unavailable("eval", "write the expression itself as code")
exec = _unavailable("exec", "write the statements themselves as code")


def format(value, spec=""):
    return f"{value:{spec}}"


def exit(code=None):
    if code:
        raise RuntimeError(f"the program exited with {code!r}")
    raise SystemExit


quit = exit
