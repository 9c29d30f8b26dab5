#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Installs what is missing, builds, and finds the stall in a bundled service, with its cause.
# Arguments take the place of that command: `demo.sh -g` browses a live profile of the same service.
set -euo pipefail
cd "$(dirname "$0")/.."

workload=build/tests/workloads/chains
scripts/install-deps.sh build
make -s -j"$(nproc)" all $workload >&2

# Only root sees wake-ups, and Debian's kernel lets only root profile at all. sudo resets PATH, so env sets it.
as_root=()
if [ "$(id -u)" != 0 ] && [[ $# = 0 || $(cat /proc/sys/kernel/perf_event_paranoid) -gt 2 ]]; then
	echo "This needs root's privileges, so the demo runs through sudo." >&2
	as_root=(sudo)
fi

if [ $# = 0 ]; then
	echo "A client's requests usually take under a millisecond, but now and then one is slow. Watching for 5 s." >&2
	set -- why --duration 5 --thread client --overhead none
elif [ ! -t 1 ]; then
	set -- "$@" --duration 3
fi
exec "${as_root[@]}" env PATH="$PWD/build:$PATH" perf xtop "$@" -- $workload 600 /dev/null
