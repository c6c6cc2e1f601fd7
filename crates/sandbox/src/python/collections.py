from collections import Counter, defaultdict, deque, namedtuple

OrderedDict = dict
