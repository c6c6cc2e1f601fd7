def _search(items, low, high, goes_after):
    high = len(items) if high is None else high
    while low < high:
        middle = (low + high) // 2
        if goes_after(items[middle]):
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a, x, lo=0, hi=None, key=None):
    return _search(a, lo, hi, lambda item: (key(item) if key else item) < x)


def bisect_right(a, x, lo=0, hi=None, key=None):
    return _search(a, lo, hi, lambda item: not x < (key(item) if key else item))


def insort_left(a, x, lo=0, hi=None, key=None):
    a.insert(bisect_left(a, key(x) if key else x, lo, hi, key), x)


def insort_right(a, x, lo=0, hi=None, key=None):
    a.insert(bisect_right(a, key(x) if key else x, lo, hi, key), x)


bisect = bisect_right
insort = insort_right
