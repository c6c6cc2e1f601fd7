import math as _math


def fmean(data):
    data = list(data)
    return sum(data) / len(data)


def mean(data):
    data = list(data)
    total = sum(data)
    return total // len(data) if isinstance(total, int) and total % len(data) == 0 else total / len(data)


def median(data):
    data = sorted(data)
    middle = len(data) // 2
    return data[middle] if len(data) % 2 else (data[middle - 1] + data[middle]) / 2


def mode(data):
    data = list(data)
    return max(data, key=lambda value: data.count(value))


def _spread(data, lost):
    data = list(data)
    centre = mean(data)
    return sum([(value - centre) ** 2 for value in data]) / (len(data) - lost)


def pvariance(data):
    return _spread(data, 0)


def variance(data):
    return _spread(data, 1)


def pstdev(data):
    return _math.sqrt(pvariance(data))


def stdev(data):
    return _math.sqrt(variance(data))
