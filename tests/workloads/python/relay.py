# SPDX-License-Identifier: GPL-2.0
"""usage: relay.py SECONDS

Passes values up through generators, so that most of its time goes on entering and leaving them.
"""
import sys
import time


def first():
    for i in range(100000):
        yield i


def second():
    yield from first()


def third():
    yield from second()


def main(seconds):
    while time.thread_time() < seconds:
        for _ in third():
            pass


main(float(sys.argv[1]))
