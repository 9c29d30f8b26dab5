#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Many CPUs, and many threads.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

read -r hz written lost counted cpu mib < <("$TOOLS/bench-rings" 256 20)
work="generated rings of 256 busy CPUs, $hz Hz, frame pointers"
row "$work: CPU" "$(calc "$cpu / 20") cores" "" "$(calc "$cpu / 20") cores" "under one core" "$cpu < 20"
row "$work: memory" "$mib MiB, the rings included" "" "$mib MiB" "under 512 MiB" "$mib < 512"
row "$work: loss" "$counted of $written samples counted" "" "$lost lost" "0 lost" "$lost == 0"

# With too few descriptors, root would watch whole CPUs.
if [ "$(ulimit -Hn)" -lt $((6001 * $(getconf _NPROCESSORS_CONF) + 2000)) ]; then
	skip_row "attach to 6,000 threads" "needs a higher ulimit -n"
	exit
fi
ulimit -n hard
spawn "$WORKLOADS/idler" -p 6000
crowd=$!
wait_until test -e ready.$crowd
measure_best 3 perf record -q -N -B --no-bpf-event -e cpu-clock -o perf.data -p $crowd -- true
peer=$WALL
measure_best 3 "$XTOP" -e cpu-clock -p $crowd -- true
ratio_row "attach to 6,000 threads, and end" "$WALL" "perf record -p" "$peer" s 1
