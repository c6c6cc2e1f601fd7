import re as _re

_abs, _all, _any, _max, _min, _modular_pow = abs, all, any, max, min, pow

_ARITHMETIC = {
    "__add__": lambda a, b: a + b,
    "__sub__": lambda a, b: a - b,
    "__mul__": lambda a, b: a * b,
    "__truediv__": lambda a, b: a / b,
    "__floordiv__": lambda a, b: a // b,
    "__mod__": lambda a, b: _interpolate(a, b) if isinstance(a, str) else a % b,
    "__pow__": lambda a, b: a**b,
    "__and__": lambda a, b: a & b,
    "__or__": lambda a, b: a | b,
    "__xor__": lambda a, b: a ^ b,
    "__lshift__": lambda a, b: a << b,
    "__rshift__": lambda a, b: a >> b,
}

# Each operator's method, that of the right operand, and what is done without either.
_COMPARISONS = {
    "<": ("__lt__", "__gt__", lambda a, b: a < b),
    ">": ("__gt__", "__lt__", lambda a, b: a > b),
    "<=": ("__le__", "__ge__", lambda a, b: a <= b),
    ">=": ("__ge__", "__le__", lambda a, b: a >= b),
    "==": ("__eq__", "__eq__", lambda a, b: a == b),
}

_BUILT_IN = (int, float, str, list, tuple, set, dict)


def _interpolate(template, values):
    values = iter(values if isinstance(values, tuple) else [values])
    text, end = "", 0
    for found in _re.finditer(r"%(-?)([+ 0-9.]*)([a-zA-Z%])", template):
        left, spec, kind = found.groups()
        text += template[end : found.start()]
        end = found.end()
        if kind == "%":
            text += "%"
        elif kind in "sr":
            text += format((str if kind == "s" else repr)(next(values)), ("<" if left else ">") + spec)
        elif kind in "di":
            text += format(int(next(values)), ("<" if left else "") + spec + "d")
        else:
            text += format(next(values), ("<" if left else "") + spec + kind)
    return text + template[end:]


def _method(value, name):
    return None if isinstance(value, _BUILT_IN) else getattr(value, name, None)


def _dispatch(name, reflected, plain, left, right):
    for method, other in ((_method(left, name), right), (_method(right, reflected), left)):
        if method is not None:
            result = method(other)
            if result is not NotImplemented:
                return result
    if isinstance(left, bool) and isinstance(right, bool) and name in ("__and__", "__or__", "__xor__"):
        return plain(int(left), int(right)) == 1
    if isinstance(left, str):
        return plain(left, right)
    return plain(int(left) if isinstance(left, bool) else left, int(right) if isinstance(right, bool) else right)


def _binary(name, left, right):
    return _dispatch(name, "__r" + name[2:], _ARITHMETIC[name], left, right)


def _in_place(name, left, right):
    if isinstance(left, list) and name == "__add__":
        left += right
    elif isinstance(left, set) and name == "__or__":
        left |= right
    elif isinstance(left, set) and name == "__sub__":
        left -= right
    elif isinstance(left, set) and name == "__and__":
        left &= right
    else:
        return _binary(name, left, right)
    return left


def _holds(sign, left, right):
    if sign == "!=":
        return not _holds("==", left, right)
    if sign != "==" and isinstance(left, (set, frozenset)):
        is_within = left.issubset(right) if "<" in sign else left.issuperset(right)
        return is_within and ("=" in sign or len(left) != len(right))
    if isinstance(left, (tuple, list)) and type(left) is type(right):
        for one, other in zip(left, right):
            if not _holds("==", one, other):
                return _holds(sign, one, other)
        return _holds(sign, len(left), len(right))
    name, reflected, plain = _COMPARISONS[sign]
    return _dispatch(name, reflected, plain, left, right)


def _compare(left, chain):
    for sign, right in chain:
        if not _holds(sign, left, right):
            return False
        left = right
    return True


def _overloadable(name, plain):
    def call(value=0, *rest, **named):
        method = _method(value, name)
        if method is not None:
            return method(*rest, **named)
        # Monty's types refuse even an empty `**`.
        return plain(value, *rest, **named) if named else plain(value, *rest)

    return call


_bool = _overloadable("__bool__", bool)
_negate = _overloadable("__neg__", lambda value: -value)
_int = _overloadable("__int__", int)
_float = _overloadable("__float__", float)
abs = _overloadable("__abs__", _abs)
_round = _overloadable("__round__", _round)


def _and(left, right):
    return right() if _bool(left) else left


def _or(left, right):
    return left if _bool(left) else right()


def any(values):
    return _any([_bool(value) for value in values])


def all(values):
    return _all([_bool(value) for value in values])


def pow(base, exp, mod=None):
    return _binary("__pow__", base, exp) if mod is None else _modular_pow(base, exp, mod)


def sum(values, start=0):
    for value in values:
        start = _binary("__add__", start, value)
    return start


def _extreme(sign, plain):
    def find(*values, key=None, **default):
        values = list(values[0] if len(values) == 1 else values)
        if not values:
            return plain(values, **default)
        best = values[0]
        for value in values[1:]:
            if _holds(sign, key(value) if key else value, key(best) if key else best):
                best = value
        return best

    return find


min = _extreme("<", _min)
max = _extreme(">", _max)


def sorted(values, key=None, reverse=False):
    ordered = []
    for value in values:
        rank = key(value) if key else value
        low, high = 0, len(ordered)
        while low < high:
            middle = (low + high) // 2
            if _holds(">" if reverse else "<", rank, ordered[middle][0]):
                high = middle
            else:
                low = middle + 1
        ordered.insert(low, (rank, value))
    return [value for _, value in ordered]


def _sorter(items):
    def sort(key=None, reverse=False):
        _assign_slice(items, None, None, None, sorted(items, key, reverse))

    return sort if isinstance(items, list) else items.sort
