#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Records ledger.c in the test guest, as NAME.data, NAME-flight.data and NAME-shed.data here.
# Run it once for each new version of the format. The files of earlier versions stay as they are.
#
# usage: make.sh BUILD_DIR NAME
set -euo pipefail

build=$(realpath "$1")
cd "$(dirname "$0")"
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT
gcc -O1 -g -pthread -ffile-prefix-map="$PWD=/src" -o "$bin/ledger" ledger.c
PATH=$bin:$PATH ../../scripts/guest.sh --cpus 2 --program ledger --output . \
	--file "$build/perf-xtop" --file "$build/plugins/sorted-raw.so" -- bash -ec "
	'$build/perf-xtop' record -F 100 --locks -o '$2.data' -- ledger
	'$build/perf-xtop' record -F 100 --last 1 --overhead none -z -o '$2-flight.data' -- ledger
	'$build/perf-xtop' record -F 100 --overhead 0.1 -o '$2-shed.data' -- ledger"
chmod 644 "$2"{,-flight,-shed}.data
