# SPDX-License-Identifier: GPL-2.0
"""usage: callers.py SCENE CALL_SECONDS TOTAL_SECONDS

Two functions with frames of one size call one helper, so a sample in it cannot tell them apart.
What the helper calls gives the truth away: usual() leads to for_usual(), and rare(), which makes
one call in 100, to for_rare(). SCENE is one of these:

    direct      just that
    phases      the two callers take turns of 0.2 s
    native      the helper calls zlib's crc32() for usual(), and adler32() for rare()
    recursion, generator, callback      this lies between the callers and the helper
"""
import random
import sys
import time
import zlib


def for_usual(n):
    for _ in range(n):
        pass


def for_rare(n):
    for _ in range(n):
        pass


def helper(function, argument):
    function(argument)


def usual(function, argument):
    helper(function, argument)


def rare(function, argument):
    helper(function, argument)


def descend(depth, function, argument):
    descend(depth - 1, function, argument) if depth else helper(function, argument)


def produce(function, argument):
    yield helper(function, argument)


ROUTES = {
    "recursion": lambda function, argument: descend(3, function, argument),
    "generator": lambda function, argument: [None for _ in produce(function, argument)],
    "callback": lambda function, argument: list(map(descend, [0], [function], [argument])),
}


def size_for(seconds, function, make):
    argument = make(1 << 20)
    start = time.thread_time()
    function(argument)
    return make(int((1 << 20) * seconds / (time.thread_time() - start)))


def main(scene, call, total):
    global usual, rare
    if scene == "native":
        first = zlib.crc32, size_for(call, zlib.crc32, bytes)
        second = zlib.adler32, size_for(call, zlib.adler32, bytes)
    else:
        n = size_for(call, for_usual, int)
        first, second = (for_usual, n), (for_rare, n)
    if scene in ROUTES:
        def usual(function, argument):
            ROUTES[scene](function, argument)

        def rare(function, argument):
            ROUTES[scene](function, argument)
    start = time.thread_time()
    while (spent := time.thread_time() - start) < total:
        is_rare = int(spent / 0.2) % 2 if scene == "phases" else random.random() < 0.01
        function, argument = second if is_rare else first
        (rare if is_rare else usual)(function, argument)


main(sys.argv[1], float(sys.argv[2]), float(sys.argv[3]))
