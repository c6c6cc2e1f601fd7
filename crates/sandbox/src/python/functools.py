from functools import partial, reduce


def cache(function):
    results = {}

    def cached(*args, **kwargs):
        key = (args, tuple(kwargs.items()))
        if key not in results:
            results[key] = function(*args, **kwargs)
        return results[key]

    return cached


def lru_cache(maxsize=128, typed=False):
    return cache if maxsize is None or isinstance(maxsize, int) else cache(maxsize)


def wraps(wrapped):
    return lambda wrapper: wrapper
