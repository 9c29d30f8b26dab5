#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

# With the build id of this machine's libc, each run would load that one's debug information.
readelf -n /lib/*/libc.so.6 /lib/*/ld-linux*.so.? | awk '/Build ID/ { print $3 }' | python3 -c '
import pathlib, sys
data = pathlib.Path("tests/recordings/v1.data").read_bytes()
for build_id in map(bytes.fromhex, sys.stdin):
    data = data.replace(build_id, build_id[::-1])
sys.stdout.buffer.write(data)' >"$1/v1"
