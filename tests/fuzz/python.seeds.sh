#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For each version, a thread in three functions; and the same with lists that run in circles.
set -eu

python3 - "$1" util/python/layouts.c <<'PYTHON'
import collections, re, struct, sys

BASE, RUNTIME, TID = 0x10000, 512, 7

def image(index, at, circles):
    memory = bytearray(4096)
    free = 1400

    def put(address, value, kind="Q"):
        struct.pack_into(kind, memory, address - BASE, value)

    def new(size, kind=0, length=0):
        nonlocal free
        address, free = BASE + free, free + -size % 16 + size
        memory.extend(bytes(max(free - len(memory), 0)))
        struct.pack_into("3Q", memory, address - BASE, bool(kind), kind, length)
        return address

    def blob(kind, offset, data):
        address = new(offset + len(data) + 8, kind, len(data))
        put(address + offset, data, f"{len(data)}s")
        return address

    def text(data):
        address = blob(types["str"], at["str_ascii_data"], data)
        put(address + at["str_state"], 0x19 << at["str_kind_shift"], "I")
        return address

    def wide_text(data):
        address = blob(types["str"], at["str_wide_data"], data.encode("utf-16-le"))
        put(address + 16, len(data))
        put(address + at["str_state"], 0xa << at["str_kind_shift"], "I")
        return address

    types = {name: new(32) for name in ("code", "bytes", "str")}
    for name, address in types.items():
        put(address + at["type_name"], blob(0, 24, name.encode()) + 24)
    frame = first = 0
    if at["owner_of_entry"]:
        frame = first = new(at["frame_size"])
        put(frame + at["frame_owner"], at["owner_of_entry"], "B")
    for name in b"outer", b"middle", b"inner":
        code = new(at["code_size"] + 16, types["code"], 8)
        put(code + at["code_flags"], 1, "I")
        put(code + at["code_name"], text(name))
        put(code + at["code_file"], wide_text("\u03c0.py"))
        put(code + at["code_lines"], blob(types["bytes"], at["bytes_data"], b"\xeb\x02\xf3\x43\x01\x00\x01\x01"))
        instruction = code + at["code_bytecode"] + 4
        if at["minor"] < 11:
            bytecode = blob(types["bytes"], at["bytes_data"], bytes(16))
            put(code + at["code_bytecode"], bytecode)
            frame, instruction = code, bytecode + at["bytes_data"] + 4
            continue
        frame, previous = new(at["frame_size"]), frame
        first = first or frame
        put(frame + at["frame_code"], code)
        put(frame + at["frame_previous"], previous)
        put(frame + at["frame_instruction"], instruction)
        if at["frame_is_entry"]:
            put(frame + at["frame_is_entry"], not previous, "B")
    if at["minor"] >= 11:
        state, cframe, interpreter = new(256), new(24), new(at["interpreter_threads"] + 24)
        put(BASE + RUNTIME + at["runtime_interpreters"], interpreter)
        put(interpreter + at["interpreter_threads"], state)
        put(state + at["thread_id"], TID)
        put(cframe + at["cframe_frame"], frame)
        put(state + at["thread_frame"], cframe if at["has_cframe"] else frame)
        if circles:
            put(interpreter + at["interpreter_next"], interpreter)
            put(state + at["thread_next"], state)
            put(first + at["frame_previous"], frame)
    put(BASE, index)
    put(BASE + 8 + 8 * 3, frame)
    put(BASE + 8 + 8 * 12, instruction)
    return memory

for index, entry in enumerate(open(sys.argv[2]).read().split("\t{\n")[1:]):
    at = collections.defaultdict(int, {name: int(value) for name, value in re.findall(r"\.([\w.]+) = (\d+)", entry)})
    plain = image(index, at, False)
    open(f"{sys.argv[1]}/3.{at['minor']}", "wb").write(plain * 2)
    open(f"{sys.argv[1]}/3.{at['minor']}-circles", "wb").write(plain + image(index, at, True))
PYTHON
