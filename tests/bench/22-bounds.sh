#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Memory under the loads that make a profiler grow, and whether its totals stay exact.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

LIMIT_MIB=256

# The text result keeps the stacks for its call trees, and counts its samples apart from its rows.
report() {
	local taken counted loss

	taken=$(sed -n '1s/.*: \([0-9]*\) samples.*/\1/p' out)
	counted=$(awk '/^ +[0-9.]+% +[0-9.]+% +[0-9]+ / { sum += $3 } END { print sum }' out)
	loss=$(sed -n '1s/.*lost \([0-9]*\), dropped \([0-9]*\).*/\1 + \2/p' out)
	row "$1: memory" "$MIB MiB" "$2" "$MIB MiB" "under $LIMIT_MIB MiB" "$MIB < $LIMIT_MIB"
	row "$1: totals" "$counted of $taken samples in rows, $(calc "$loss") lost" "" \
		"$(calc "$taken - $counted") missing" "exact" "$taken == $counted && $loss == 0"
}

# A command would have its own CPU time counted, so this attaches.
watch_for_20_s() {
	spawn "$@"
	measure "$XTOP" -n -e cpu-clock --call-graph fp -F 20000 --duration 20 -p $!
	kill $! 2>/dev/null || true
	wait $! || true
}

# perf top gets a sixth of the time, which is enough to show its trend.
spawn "$WORKLOADS/random-stacks" 75
workload=$!
mkfifo keys
measure timeout --preserve-status -s INT 10 perf top --stdio -e cpu-clock --call-graph fp -F 20000 -p $workload <>keys
peer="perf top: $MIB MiB after 10 s"
measure "$XTOP" -n -e cpu-clock --call-graph fp -F 20000 --duration 60 -p $workload
report "live, 40-deep random stacks, 60 s" "$peer"
kill $workload 2>/dev/null || true
beside_released "live, 40-deep random stacks, 20 s" 2 watch_for_20_s "$WORKLOADS/random-stacks" 30

measure "$XTOP" -n -e cpu-clock --call-graph fp -F 20000 -- "$WORKLOADS/storm" 50000
report "live, 50,000 short processes" ""
beside_released "live, short processes, 20 s" 2 watch_for_20_s "$WORKLOADS/storm" 50000
