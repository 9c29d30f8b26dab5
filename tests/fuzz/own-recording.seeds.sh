#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

# With the build id of this machine's libc, each run would load that one's debug information.
readelf -n /lib/*/libc.so.6 /lib/*/ld-linux*.so.? | awk '/Build ID/ { print $3 }' | python3 -c '
import pathlib, sys
build_ids = list(map(bytes.fromhex, sys.stdin))
for name in "v1.data", "v1-shed.data":
    data = pathlib.Path("tests/recordings", name).read_bytes()
    for build_id in build_ids:
        data = data.replace(build_id, build_id[::-1])
    pathlib.Path(sys.argv[1], name).write_bytes(data)' "$1"
