#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

python3 - "$1" <<'PYTHON'
import struct, sys

for name, order, pad, bias in ("v8", "<", 0xdeadbeef, 64), ("swapped", ">", 0, 0):
    def record(kind, time, body):
        return struct.pack(order + "IIQ", kind, 16 + len(body), time) + body

    with open(f"{sys.argv[1]}/{name}", "wb") as out:
        out.write(struct.pack(order + "6I2Q", 0x4a695444, 1, 40, 62, pad, 7, 1, 0))
        out.write(record(2, 2, struct.pack(order + "3Q2I", 4096, 1, 4096 + bias, 3, 0) + b"/a.js\0"))
        out.write(record(0, 3, struct.pack(order + "2I4Q", 7, 7, 4096, 4096, 8, 0) + b"JS:*f /a.js:1:1\0" + bytes(8)))
        out.write(record(1, 4, struct.pack(order + "2I5Q", 7, 7, 8192, 4096, 8192, 8, 0)))
PYTHON
