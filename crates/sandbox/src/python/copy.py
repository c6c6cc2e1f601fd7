from collections import defaultdict as _defaultdict


def copy(value):
    if isinstance(value, _defaultdict):
        return _defaultdict(value.default_factory, value)
    return value if isinstance(value, (int, float, str, tuple, frozenset)) or value is None else value.copy()


def deepcopy(value):
    if isinstance(value, dict):
        result = copy(value)
        for key, item in value.items():
            result[key] = deepcopy(item)
        return result
    if type(value) in (list, tuple):
        return type(value)([deepcopy(item) for item in value])
    return copy(value)
