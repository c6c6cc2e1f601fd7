from itertools import (
    accumulate,
    batched,
    chain,
    compress,
    count,
    cycle,
    dropwhile,
    filterfalse,
    islice,
    pairwise,
    repeat,
    starmap,
    takewhile,
    zip_longest,
)


class _Selections:
    """Tuples with an item of each pool, in order and one at a time, since a search often stops early.

    `first` gives the lowest index that may follow those so far, and `last` the highest for a place.
    """

    def __init__(self, pools, first, last, distinct=False):
        self.pools, self.first, self.last, self.distinct = pools, first, last, distinct
        self.indices = []
        self.has_begun = False

    def __iter__(self):
        return self

    def __next__(self):
        indices, pools = self.indices, self.pools
        if self.has_begun and not indices:
            raise StopIteration
        index = indices.pop() + 1 if self.has_begun else 0
        self.has_begun = True
        while len(indices) < len(pools):
            if index > self.last(len(indices)):
                if not indices:
                    raise StopIteration
                index = indices.pop() + 1
            elif self.distinct and index in indices:
                index += 1
            else:
                indices.append(index)
                index = self.first(index)
        return tuple([pool[at] for pool, at in zip(pools, indices)])


def product(*iterables, repeat=1):
    pools = [tuple(iterable) for iterable in iterables] * repeat
    return _Selections(pools, lambda index: 0, lambda place: len(pools[place]) - 1)


def permutations(iterable, r=None):
    pool = tuple(iterable)
    r = len(pool) if r is None else r
    return _Selections([pool] * r, lambda index: 0, lambda place: len(pool) - 1 if r <= len(pool) else -1, True)


def combinations(iterable, r):
    pool = tuple(iterable)
    return _Selections([pool] * r, lambda index: index + 1, lambda place: len(pool) - r + place)


def combinations_with_replacement(iterable, r):
    pool = tuple(iterable)
    return _Selections([pool] * r, lambda index: index, lambda place: len(pool) - 1)


def groupby(iterable, key=None):
    groups = []
    for item in iterable:
        name = key(item) if key else item
        if not groups or groups[-1][0] != name:
            groups.append((name, []))
        groups[-1][1].append(item)
    return iter([(name, iter(items)) for name, items in groups])


def tee(iterable, n=2):
    items = list(iterable)
    return tuple([iter(items) for _ in range(n)])
