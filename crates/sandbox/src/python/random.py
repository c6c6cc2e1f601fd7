# The seed is fixed, so that a program gives the same output when its run is replayed.
_state = [1]


def seed(a=0):
    _state[0] = hash(a) % 2**31


def _step():
    _state[0] = _state[0] * 48271 % (2**31 - 1) or 1
    return _state[0] >> 5


def random():
    return (_step() * 2**26 + _step()) / 2**52


def uniform(a, b):
    return a + (b - a) * random()


def choice(seq):
    return seq[int(random() * len(seq))]


def randrange(*bounds):
    return choice(range(*bounds))


def randint(a, b):
    return randrange(a, b + 1)


def shuffle(x):
    for at in range(len(x) - 1, 0, -1):
        other = randint(0, at)
        x[at], x[other] = x[other], x[at]


def sample(population, k):
    items = list(population)
    if not 0 <= k <= len(items):
        raise ValueError("the sample is larger than the population, or negative")
    shuffle(items)
    return items[:k]
