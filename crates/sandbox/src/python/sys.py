maxsize = 2**63 - 1
exit = quit


def setrecursionlimit(limit):
    pass
