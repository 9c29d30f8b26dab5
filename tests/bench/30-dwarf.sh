#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --call-graph dwarf: the cost of a replay and of a live run, and how many stacks are whole.

# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

export PERF_BUILDID_DIR=$PWD/cache

record() {
	perf record -q -N -e cpu-clock:u --call-graph dwarf -m 4096 -o perf.data "$@" >/dev/null
}

# The percentage of samples whose stack has a frame that matches the pattern.
xtop_reaches() {
	"$XTOP" report -i perf.data --format folded 2>/dev/null |
		awk -v frame="(^|;)($1)[; ]" '{ all += $NF } $0 ~ frame { hit += $NF } END { printf "%.2f", 100 * hit / all }'
}

perf_reaches() {
	perf script -i perf.data --no-inline --max-stack 1000 -F period,ip,sym 2>/dev/null |
		awk -v RS= -v frame=" ($1)(\n|$)" '$0 ~ frame { hit++ } END { printf "%.2f", 100 * hit / NR }'
}

record -F 4400 "$WORKLOADS/stacks-nofp" 1 5
beside_released "DWARF replay, 22,000 samples" 9 measure_xtop report -i perf.data --children --stdio
measure_best 3 "$XTOP" report -i perf.data --children --stdio
ours=$CPU
measure perf report -i perf.data --children --no-inline --stdio
ratio_row "DWARF replay, 22,000 samples" "$ours" "perf report" "$CPU" s 20
if command -v samply >/dev/null; then
	measure_best 3 samply import perf.data --save-only -o profile.json
	ratio_row "DWARF replay, 22,000 samples" "$ours" "samply import" "$CPU" s 2
else
	skip_row "DWARF replay beside samply" "samply is not on PATH"
fi
ours=$(xtop_reaches worker)
row "DWARF stacks that reach the thread's function" "$ours%" "perf: $(perf_reaches worker)%" "$ours%" "99%" "$ours >= 99"

record -F 1000 /usr/bin/python3 -c 'import json, re
for i in range(150000): re.sub("[0-9]+", "n", json.dumps(sorted(json.loads("[3, 1, %d]" % i))))'
ours=$(xtop_reaches '_start') theirs=$(perf_reaches '_start')
row "whole DWARF stacks, Debian's python3" "$ours%" "perf: $theirs%" "$(calc "$ours - $theirs") points" "no fewer" "$ours >= $theirs"

watch_live() {
	spawn "$WORKLOADS/stacks-nofp" 1 12
	measure "$XTOP" top -p $! -e cpu-clock -F 4000 --call-graph dwarf --duration 10 -d 2 --iterations 5 --format json
	wait
}

beside_released "live DWARF, 4 kHz, one busy thread" 3 watch_live
watch_live
lost=$(jq -s 'map(.health.lost + .health.dropped) | add' out)
share=$(calc "100 * $CPU / $WALL")
row "live DWARF, 4 kHz, one busy thread" "$share% of a core, $lost lost" "" "$share%" "under 5%, 0 lost" "$share < 5 && $lost == 0"
