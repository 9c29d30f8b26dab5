#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Go's own programs are too large to mutate, so this has one function with one inlined call.
set -eu

gcc -nostdlib -static -s -Wl,-n,-e,0,--build-id=none,--no-warn-rwx-segments -o "$1/program" -xassembler - <<'END'
text:	.skip 8
	.section .noptrdata, "aw"
	.quad header, names, 0, 0, units, 0, 0, files, 0, 0, values, 0, 0
	.quad functions, tree - functions, 0, functions, 2, 2, 0, 0, 0, text
	.skip 17 * 8
	.quad tree
	.section .gopclntab, "a"
header:	.long 0xfffffff1, 0x08010000
names:	.asciz "main.f", "main.g"
units:	.long 0
files:	.asciz "f.go"
values:	.byte 0, 2, 2, 16, 6, 0, 2, 8, 0, 0, 4, 2, 4, 0
functions: .long 0, 12, 8
	.long 0, 0, 0, 0, 1, 6, 1, 3, 0, 1, 0x04000000, 0, 0, 9, -1, -1, -1, 0
tree:	.long 0, 7, 1, 1
END
