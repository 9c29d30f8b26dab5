#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

gcc -O1 -g -shared -fPIC -o "$1/library" tests/workloads/symbols/spin.c
objcopy --compress-debug-sections=zstd "$1/library"
head -c 4096 /dev/zero | cat - "$1/library" >"$1/archive"
