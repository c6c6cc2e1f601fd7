import itertools as _itertools
import re as _re

# A program may give these names to things of its own.
_enumerate, _filter, _iter, _map, _next, _pow, _reversed, _zip = enumerate, filter, iter, map, next, pow, reversed, zip
_END = []


def _as_it_is_now(value):
    # A generator's values are all collected first, and backtracking goes on changing a list that it has yielded.
    return value.copy() if type(value) in (list, set, dict) else value


class _Zip:
    def __init__(self, *iterables):
        self.longest = _itertools.zip_longest(*iterables, fillvalue=_END)

    def __iter__(self):
        return self

    def __next__(self):
        items = _next(self.longest)
        for item in items:
            if item is _END:
                raise StopIteration
        return items


def _as_iterator(function):
    if function not in (_enumerate, _zip, _map, _filter, _reversed):
        return function
    return lambda *args, **named: _iter(function(*args, **named) if named else function(*args))


def _lazy(function):
    # A loop may change what it goes through, as a sieve does.
    if function == _enumerate:
        return lambda iterable, start=0: _Zip(_itertools.count(start), iterable)
    if function == _zip:
        return lambda *iterables, strict=False: _zip(*iterables, strict=True) if strict else _Zip(*iterables)
    if function == _map:
        return lambda call, *iterables: _itertools.starmap(call, _Zip(*iterables))
    if function == _filter:
        return lambda test, items: _itertools.filterfalse(lambda item: not (test(item) if test else item), items)
    if function == _reversed:
        return _backwards
    return function


def _backwards(items):
    if not isinstance(items, list):
        return _reversed(items)
    return _itertools.starmap(lambda at: items[at], _Zip(range(len(items) - 1, -1, -1)))


def _split_by_pattern(pattern, string, maxsplit=0, flags=0):
    # Monty's leaves out what the groups matched.
    pieces, start = [], 0
    found = _re.finditer(pattern, string, flags) if isinstance(pattern, str) else pattern.finditer(string)
    for separator in list(found)[: maxsplit or None]:
        pieces += [string[start : separator.start()], *separator.groups()]
        start = separator.end()
    return pieces + [string[start:]]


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


def _gcd(a, b):
    # Monty's own takes no integer of more than 64 bits.
    while b:
        a, b = b, a % b
    return a if a >= 0 else -a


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


def pow(base, exp, mod=None):
    if mod is None:
        return base**exp
    if exp >= 0:
        return _pow(base, exp, mod)
    # The inverse, by the extended Euclidean algorithm.
    rest, next_rest, inverse, next_inverse = mod, base % mod, 0, 1
    while next_rest:
        times = rest // next_rest
        rest, next_rest = next_rest, rest - times * next_rest
        inverse, next_inverse = next_inverse, inverse - times * next_inverse
    if abs(rest) != 1:
        raise ValueError("base is not invertible for the given modulus")
    return _pow(inverse * rest % mod, -exp, mod)


def format(value, spec=""):
    return f"{value:{spec}}"


def exit(code=None):
    if code:
        raise RuntimeError(f"the program exited with {code!r}")
    raise SystemExit


quit = exit
