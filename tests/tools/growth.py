#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Writes a perf.data that grows along one dimension: growth.py SHAPE N FOLDER.

Read it with: perf xtop report -i FOLDER/perf.data --symfs FOLDER
"""
import itertools
import struct
import sys
from pathlib import Path

MMAP, LOST, COMM, EXIT, FORK, SAMPLE, FINISHED_ROUND = 1, 2, 3, 4, 7, 9, 68
PID, JIT, LIBRARIES = 100, 0x10000000, 0x7F0000000000
CONTEXT_USER = 2**64 - 512
clock = itertools.count(10**9, 1000)
records = []
jit_lines = []


def record(kind, body):
    records.append(struct.pack("<IHH", kind, 2, 8 + len(body)) + body)
    if len(records) % 5000 == 0:
        records.append(struct.pack("<IHH", FINISHED_ROUND, 0, 8))


def task(kind, pid, body, name=b""):
    name += b"\0" * (8 - len(name) % 8) if name else b""
    record(kind, body + name + struct.pack("<IIQ", pid, pid, next(clock)))


def life(kind, pid, tid):
    task(kind, pid, struct.pack("<IIIIQ", pid, PID, tid, PID, next(clock)))


def mmap(pid, start, size, name):
    task(MMAP, pid, struct.pack("<IIQQQ", pid, pid, start, size, 0), name)


def sample(chain, pid=PID, tid=None):
    record(SAMPLE, struct.pack(f"<QIIQQQQ{len(chain)}Q", chain[0], pid, tid or pid, next(clock), 1000,
                               len(chain) + 1, CONTEXT_USER, *chain))


def functions(count):
    """Returns an address in each of so many functions of a JIT."""
    jit_lines.extend(f"{JIT + 64 * i:x} 40 fn{i}" for i in range(count))
    mmap(PID, JIT, 1 << 32, b"//anon")
    return [JIT + 64 * i + 8 for i in range(count)]


def events(n):
    code = functions(20)
    for i in range(n):
        sample(code[i % 10:i % 10 + 8])


def threads(n):
    code = functions(4)
    for tid in range(1000, 1000 + n):
        life(FORK, PID, tid)
        sample(code, tid=tid)


def processes(n):
    functions(1)
    for pid in range(1000, 1000 + n):
        life(FORK, pid, pid)
        mmap(pid, LIBRARIES, 4096, b"/missing/own.so")
        sample([LIBRARIES + 8], pid)


def descending_maps(n):
    """In the order in which the kernel hands out addresses."""
    for i in range(n):
        mmap(PID, LIBRARIES - i * 8192, 4096, b"/missing/%d.so" % i)
        sample([LIBRARIES - i * 8192 + 8])


def forked_maps(n):
    """n maps, and n children that each map one more and exit."""
    for i in range(n):
        mmap(PID, LIBRARIES + i * 8192, 4096, b"/missing/%d.so" % i)
    for child in range(1000, 1000 + n):
        life(FORK, child, child)
        mmap(child, JIT, 4096, b"/missing/own.so")
        sample([JIT + 8], child)
        life(EXIT, child, child)


def wide_jit_line(n):
    """A line for a whole region, then n functions inside it."""
    jit_lines.append(f"{JIT:x} {64 * n:x} region")
    for address in functions(n):
        sample([address])


def stacks(n):
    code = functions(10)
    for i in range(n):
        sample([code[int(digit)] for digit in f"{i:08}"[::-1]])


def depth(n):
    code = functions(n + 50)
    for i in range(2000):
        sample([code[n + i % 50]] + code[:n])


def thread_names(n):
    code = functions(4)
    for i in range(n):
        task(COMM, PID, struct.pack("<II", PID, PID), b"name%d" % i)
        sample(code)


def losses(n):
    code = functions(4)
    for tid in range(1000, 1000 + n):
        task(LOST, PID, struct.pack("<QQ", 0, 1))
        sample(code, tid=tid)


SHAPES = {shape.__name__.replace("_", "-"): shape for shape in (
    events, threads, processes, descending_maps, forked_maps, wide_jit_line, stacks, depth, thread_names, losses)}
if len(sys.argv) != 4 or sys.argv[1] not in SHAPES:
    sys.exit(f"usage: growth.py {'|'.join(SHAPES)} N FOLDER")
folder = Path(sys.argv[3])
task(COMM, PID, struct.pack("<II", PID, PID), b"app")
SHAPES[sys.argv[1]](int(sys.argv[2]))

IP_TID_TIME_CALLCHAIN_PERIOD, SAMPLE_ID_ALL_MMAP_COMM = 1 | 2 | 4 | 32 | 256, 1 << 18 | 1 << 8 | 1 << 9
attr = struct.pack("<IIQQQQQ", 1, 128, 0, 1000, IP_TID_TIME_CALLCHAIN_PERIOD, 0, SAMPLE_ID_ALL_MMAP_COMM)
data = b"".join(records)
header = b"PERFILE2" + struct.pack("<8Q", 104, 144, 104, 144, 248, len(data), 0, 0) + bytes(32)
(folder / "tmp").mkdir(parents=True, exist_ok=True)
(folder / "perf.data").write_bytes(header + attr.ljust(144, b"\0") + data)
(folder / f"tmp/perf-{PID}.map").write_text("".join(line + "\n" for line in jit_lines))
