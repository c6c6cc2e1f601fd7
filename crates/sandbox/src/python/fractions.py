import math as _math


def _ratio(value):
    if isinstance(value, Fraction):
        return value.numerator, value.denominator
    if isinstance(value, float):
        mantissa, exponent = _math.frexp(value)
        return int(mantissa * 2**53) * 2 ** max(exponent - 53, 0), 2 ** max(53 - exponent, 0)
    if not isinstance(value, str):
        return value + 0, 1
    if "/" in value:
        top, bottom = value.split("/")
        return int(top), int(bottom)
    digits, _, exponent = value.strip().lower().partition("e")
    whole, _, decimals = digits.partition(".")
    power = int(exponent or "0") - len(decimals)
    return int(whole + decimals) * 10 ** max(power, 0), 10 ** max(-power, 0)


def _operate(left, right, exact, inexact):
    if isinstance(left, float) or isinstance(right, float):
        return inexact(float(left), float(right))
    if isinstance(left, (int, Fraction)) and isinstance(right, (int, Fraction)):
        return exact(*_ratio(left), *_ratio(right))
    return NotImplemented


def _add(left, right):
    return _operate(left, right, lambda a, b, c, d: Fraction(a * d + c * b, b * d), lambda x, y: x + y)


def _subtract(left, right):
    return _operate(left, right, lambda a, b, c, d: Fraction(a * d - c * b, b * d), lambda x, y: x - y)


def _multiply(left, right):
    return _operate(left, right, lambda a, b, c, d: Fraction(a * c, b * d), lambda x, y: x * y)


def _divide(left, right):
    return _operate(left, right, lambda a, b, c, d: Fraction(a * d, b * c), lambda x, y: x / y)


def _floor_divide(left, right):
    return _operate(left, right, lambda a, b, c, d: (a * d) // (b * c), lambda x, y: x // y)


def _power(base, exponent):
    if isinstance(base, float) or isinstance(exponent, float) or _ratio(exponent)[1] != 1:
        return float(base) ** float(exponent)
    top, bottom = _ratio(base)
    times = _ratio(exponent)[0]
    return Fraction(top**times, bottom**times) if times >= 0 else Fraction(bottom**-times, top**-times)


def _compare_with(fraction, other, holds):
    if isinstance(other, float) and not _math.isfinite(other):
        return holds(0.0, other)
    if not isinstance(other, (int, float, Fraction)):
        return NotImplemented
    top, bottom = _ratio(other)
    return holds(fraction.numerator * bottom, top * fraction.denominator)


class Fraction:
    def __init__(self, numerator=0, denominator=1):
        a, b = _ratio(numerator)
        c, d = _ratio(denominator)
        if c == 0:
            raise ZeroDivisionError(f"Fraction({numerator}, 0)")
        divisor = _gcd(a * d, b * c) * (1 if c > 0 else -1)
        self.numerator = a * d // divisor
        self.denominator = b * c // divisor

    def limit_denominator(self, max_denominator=1000000):
        if self.denominator <= max_denominator:
            return self
        # The last two convergents of the continued fraction that are within the limit.
        older, newer = (0, 1), (1, 0)
        top, bottom = self.numerator, self.denominator
        while older[1] + top // bottom * newer[1] <= max_denominator:
            term = top // bottom
            older, newer = newer, (older[0] + term * newer[0], older[1] + term * newer[1])
            top, bottom = bottom, top % bottom
        term = (max_denominator - older[1]) // newer[1]
        between = Fraction(older[0] + term * newer[0], older[1] + term * newer[1])
        return min(Fraction(*newer), between, key=lambda near: abs(near - self))

    def as_integer_ratio(self):
        return self.numerator, self.denominator

    def is_integer(self):
        return self.denominator == 1

    def __str__(self):
        return str(self.numerator) if self.denominator == 1 else f"{self.numerator}/{self.denominator}"

    def __repr__(self):
        return f"Fraction({self.numerator}, {self.denominator})"

    def __hash__(self):
        return hash(self.numerator if self.denominator == 1 else self.numerator / self.denominator)

    def __bool__(self):
        return self.numerator != 0

    def __float__(self):
        return self.numerator / self.denominator

    def __int__(self):
        return abs(self.numerator) // self.denominator * (1 if self.numerator > 0 else -1)

    def __round__(self, ndigits=None):
        if ndigits is not None:
            scale = Fraction(10) ** ndigits
            return round(self * scale) / scale
        whole, rest = divmod(self.numerator, self.denominator)
        return whole + (2 * rest > self.denominator or (2 * rest == self.denominator and whole % 2 == 1))

    def __neg__(self):
        return Fraction(-self.numerator, self.denominator)

    def __abs__(self):
        return Fraction(abs(self.numerator), self.denominator)

    def __add__(self, other):
        return _add(self, other)

    def __radd__(self, other):
        return _add(other, self)

    def __sub__(self, other):
        return _subtract(self, other)

    def __rsub__(self, other):
        return _subtract(other, self)

    def __mul__(self, other):
        return _multiply(self, other)

    def __rmul__(self, other):
        return _multiply(other, self)

    def __truediv__(self, other):
        return _divide(self, other)

    def __rtruediv__(self, other):
        return _divide(other, self)

    def __floordiv__(self, other):
        return _floor_divide(self, other)

    def __rfloordiv__(self, other):
        return _floor_divide(other, self)

    def __pow__(self, other):
        return _power(self, other)

    def __rpow__(self, other):
        return _power(other, self)

    def __mod__(self, other):
        return self - self // other * other

    def __rmod__(self, other):
        return other - other // self * self

    def __eq__(self, other):
        return _compare_with(self, other, lambda a, b: a == b)

    def __lt__(self, other):
        return _compare_with(self, other, lambda a, b: a < b)

    def __le__(self, other):
        return _compare_with(self, other, lambda a, b: a <= b)

    def __gt__(self, other):
        return _compare_with(self, other, lambda a, b: a > b)

    def __ge__(self, other):
        return _compare_with(self, other, lambda a, b: a >= b)
