# SPDX-License-Identifier: GPL-2.0
"""usage: library.py ROUNDS | FOLDED

Says "ready", waits for SIGUSR1, and does the same work in the standard library in each round:
short calls, recursion, generators, coroutines and calls through C.

With FOLDED, a profile from after it was ready, it traces every call of
its own, and prints how many of that file's samples have a stack that it has never had.
"""
import ast
import asyncio
import copy
import difflib
import io
import json
import os
import pprint
import re
import signal
import sys
import textwrap
import tokenize

with open(textwrap.__file__) as file:
    SOURCE = file.read()[:9000].rpartition("\n    def ")[0]


async def chat(n):
    for _ in range(n):
        await asyncio.sleep(0)


async def chats():
    await asyncio.gather(chat(20), chat(30))


def work(loop):
    text = ast.unparse(ast.parse(SOURCE))
    tokens = [token.string for token in tokenize.generate_tokens(io.StringIO(text).readline)]
    list(difflib.unified_diff(SOURCE.splitlines(), text.splitlines()))
    nested = {token: [tokens[i:i + 3], {"at": i}] for i, token in enumerate(tokens[:60])}
    pprint.pformat(copy.deepcopy(nested))
    json.dumps(nested, indent=1)
    re.purge()
    re.compile(tokenize.Number)
    loop.run_until_complete(chats())


def name_of(code):
    return f"py::{getattr(code, 'co_qualname', code.co_name)}:{code.co_filename}"


def true_stacks(loop):
    """A line for each, as ^;root;...;leaf;"""
    stacks = set()

    def trace(frame, event, arg):
        stack = []
        while event == "call" and frame:
            stack.append(frame.f_code)
            frame = frame.f_back
        stacks.add(tuple(code for code in reversed(stack) if code is not true_stacks.__code__))

    work(loop)
    sys.setprofile(trace)
    work(loop)
    sys.setprofile(None)
    return "\n".join("^;" + "".join(name_of(code) + ";" for code in stack) for stack in stacks)


def judge(path, truth):
    counts = {"samples": 0, "unconfirmed": 0, "no_leaf": 0, "impossible": 0}
    with open(path) as folded:
        for line in folded:
            stack, _, weight = line.replace("[truncated]", "[unconfirmed]").rpartition(" ")
            frames = [f for f in stack.split(";") if f.startswith(("py::", "[unconfirmed]"))]
            parts = ";".join(["^", *frames, ""]).split("[unconfirmed]")
            counts["samples"] += int(weight)
            counts["unconfirmed"] += int(weight) * (len(parts) > 1)
            counts["no_leaf"] += int(weight) * (parts[-1] == ";")
            if any(part not in truth for part in parts):
                counts["impossible"] += int(weight)
                print(line, end="", file=sys.stderr)
    print(json.dumps(counts))


def main():
    loop = asyncio.new_event_loop()
    if not sys.argv[1].isdigit():
        judge(sys.argv[1], true_stacks(loop))
        return
    work(loop)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
    print("ready", flush=True)
    signal.sigwaitinfo([signal.SIGUSR1])
    for _ in range(int(sys.argv[1])):
        work(loop)
    os._exit(0)


main()
