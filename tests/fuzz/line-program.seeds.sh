#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu

for version in 3 5; do
	gcc -O1 -gdwarf-$version -o "$1/program" tests/workloads/symbols/spin.c
	objcopy --dump-section ".debug_line=$1/dwarf-$version" "$1/program"
done
rm "$1/program"
