# SPDX-License-Identifier: GPL-2.0
"""usage: scenes.py SCENE...

Small programs whose stacks are known. Tests find a line by the comment at its end.
"""
import os
import sys
import threading
import time
import zlib


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(5000): pass  # noqa: E701, line of spin


def squeeze(data):
    return zlib.compress(data, 9)  # line of squeeze


def größe(data):
    return squeeze(data)


def native():
    data = os.urandom(1 << 20)
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        sorted([data], key=größe)


def one():
    spin(0.2)


def two():
    spin(0.2)


def threads():
    both = [threading.Thread(target=one), threading.Thread(target=two)]
    for thread in both:
        thread.start()
    for thread in both:
        thread.join()


def forks():
    if not os.fork():
        one()
        os._exit(0)
    os.wait()
    two()


async def step():
    spin(0.3)


async def task():
    await step()


def coroutines():
    import asyncio
    asyncio.run(task())


def nap():
    time.sleep(0.25)  # line of nap


def naps():
    for _ in range(4):
        nap()


def listen():
    print("ready", flush=True)
    os.read(os.pipe()[0], 1)  # line of listen


def waits():
    listen()


def descend(depth):
    return descend(depth - 1) if depth else spin(0.3)


def deep():
    descend(40)


def churns():
    """Each function takes the memory of the one before, and spends its time in a C function of its own."""
    data = bytes(1 << 21)
    end = time.thread_time() + 0.4
    while time.thread_time() < end:
        for name in "crc32", "adler32":
            scope = {"call": getattr(zlib, name), "data": data}
            exec(f"def in_{name}(): call(data)\nin_{name}()", scope)
            scope.clear()


for scene in sys.argv[1:]:
    globals()[scene]()
