# SPDX-License-Identifier: GPL-2.0
"""usage: shares.py CALL_SECONDS TOTAL_SECONDS

Spends CPU time in a known call tree, and prints each leaf's share of it by its own timers. The
leaves' frames are of one size, so each takes the place in memory that the one before has left.
"""
import json
import random
import sys
import time


def small(n):
    x = 0
    for i in range(n):
        x += i
    return x


def medium(n):
    x = 0
    for i in range(n):
        x += i
    return x


def large(n):
    x = 0
    for i in range(n):
        x += i
    return x


def left(n):
    return small(n)


def middle(n):
    return medium(n)


def right(n):
    return sorted([n], key=large)


def main(call, total):
    clock = time.thread_time
    start = clock()
    small(200000)
    spent = {"small": clock() - start, "medium": 0, "large": 0}
    n = int(200000 * call / spent["small"])
    calls = [("small", left)] + [("medium", middle)] * 2 + [("large", right)] * 3
    while clock() - start < total:
        random.shuffle(calls)
        for name, function in calls:
            before = clock()
            function(n)
            spent[name] += clock() - before
    print(json.dumps({name: 100 * t / sum(spent.values()) for name, t in spent.items()}))


main(float(sys.argv[1]), float(sys.argv[2]))
