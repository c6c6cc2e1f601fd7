import math as _math
from math import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atan2,
    atanh,
    cbrt,
    copysign,
    cos,
    cosh,
    degrees,
    e,
    erf,
    erfc,
    exp,
    exp2,
    expm1,
    fabs,
    fmod,
    frexp,
    gamma,
    inf,
    isclose,
    isfinite,
    isinf,
    isnan,
    ldexp,
    lgamma,
    log1p,
    modf,
    nan,
    nextafter,
    pi,
    radians,
    remainder,
    sin,
    sinh,
    tan,
    tanh,
    tau,
    ulp,
)

# Monty's own take neither fractions nor integers of more than 64 bits.


def _is_fraction(number):
    return not isinstance(number, (int, float))


def floor(x):
    if isinstance(x, int):
        return x
    return x.numerator // x.denominator if _is_fraction(x) else _math.floor(x)


def ceil(x):
    if isinstance(x, int):
        return x
    return -(-x.numerator // x.denominator) if _is_fraction(x) else _math.ceil(x)


def trunc(x):
    return floor(x) if x >= 0 else ceil(x)


def _real(number):
    if isinstance(number, float):
        return number
    return number.numerator / number.denominator if _is_fraction(number) else number * 1.0


def sqrt(x):
    return _math.sqrt(_real(x))


def pow(x, y):
    return _math.pow(_real(x), _real(y))


def log(x, *base):
    return _math.log(_real(x), *base)


def log2(x):
    return _math.log2(_real(x))


def log10(x):
    return _math.log10(_real(x))


def isqrt(n):
    if n < 1 << 62:
        return _math.isqrt(n)
    root, better = n, (n + 1) // 2
    while better < root:
        root, better = better, (better + n // better) // 2
    return root


def prod(iterable, start=1):
    for factor in iterable:
        start = start * factor
    return start


def factorial(n):
    return _math.factorial(n) if n <= 20 else prod(range(2, n + 1))


def perm(n, k=None):
    if k is None:
        return factorial(n)
    if n < 0 or k < 0:
        raise ValueError("n and k must be non-negative integers")
    return prod(range(n - k + 1, n + 1)) if k <= n else 0


def comb(n, k):
    fewer = min(k, n - k) if k <= n else k
    return perm(n, fewer) // factorial(fewer)


def gcd(*integers):
    result = 0
    for integer in integers:
        result = _gcd(result, integer)
    return result


def lcm(*integers):
    result = 1
    for integer in integers:
        result = abs(result * integer) // (gcd(result, integer) or 1)
    return result


def fsum(values):
    # Neumaier's compensated sum.
    total = lost = 0.0
    for value in values:
        later = total + value
        lost += (total - later) + value if abs(total) >= abs(value) else (value - later) + total
        total = later
    return total + lost


def hypot(*coordinates):
    return sqrt(sum([coordinate * coordinate for coordinate in coordinates]))


def dist(p, q):
    return hypot(*[one - other for one, other in zip(p, q, strict=True)])
