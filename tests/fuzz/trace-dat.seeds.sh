#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

seed() {
	"$XTOP_BUILD/tests/tools/gen-ftrace" --cpus 2 --events 16 --page 512 --lose "$@" >/dev/null
}

seed "$1/v6"
seed --big-endian --long 4 --vendor 4 "$1/big-endian"
for codec in none zlib zstd; do
	seed --version 7 --codec $codec "$1/$codec"
done
seed --print '"%pS %pI6c %pISpc %pU %*ph %-5.*s %#lx %c", (void *)REC->ip, REC->addr, REC->addr, REC->addr,
	3, REC->addr, 2, __get_str(name), (u8)~REC->seq / -1 % REC->value << 2, REC->addr[1] ? '"'y'"' : 0' "$1/conversions"
seed --print '"%s %s %s %s %s", __print_symbolic(REC->seq, { 1, "a" }, { X, "b" }), __get_bitmask(name), REC->ip,
	__print_hex(REC->addr, __get_dynamic_array_len(name)), __print_array(REC->addr, 4, sizeof(u32))' "$1/helpers"
printf '%s\n' '1 0 100 funcgraph_entry f0 0' '2 0 100 funcgraph_entry f1 1' '3 0 100 funcgraph_exit f1 1 0 2 3' '0 0 0 lost' \
	'4 0 100 funcgraph_exit f2 3 0 3 4' '5 0 100 funcgraph_exit f0 0 0 1 5' | seed --script "$1/graph"
printf '%s\n' '1 0 100 function f0 f1' '2 0 100 kernel_stack 3 f0 f1 f2' | seed --script "$1/function"
