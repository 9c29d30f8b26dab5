#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop report beside perf report, each printing its table without call trees.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

record() {
	perf record -q -N -e cpu-clock -m 4096 "$@" >/dev/null
}

samples() {
	"$XTOP" report -i "$1" --format json -E 1 2>/dev/null | jq '.events[0].samples'
}

# compare NAME TARGET FILE OPTION
compare() {
	local peer

	beside_released "$1" 9 measure_xtop report -g none "$4" -i "$3"
	measure_best 2 perf report --stdio -g none "$4" -i "$3"
	peer=$CPU
	measure_best 5 "$XTOP" report -g none "$4" -i "$3"
	ratio_row "$1, $(samples "$3") samples" "$CPU" "perf report" "$peer" s "$2"
}

record -g -F 20000 -o stacks.data "$WORKLOADS/stacks" 2 12
compare "replay, stacks.c, --children" 30 stacks.data --children
long_cpu=$CPU long_mib=$MIB

record -g -F 2000 -o tenth.data "$WORKLOADS/stacks" 2 12
measure_best 5 "$XTOP" report -g none --children -i tenth.data
times=$(calc "$(samples stacks.data) / $(samples tenth.data)")
row "replay of ${times}x the samples: CPU" "$(calc "$long_cpu") s" "itself: $(calc "$CPU") s" \
	"$(calc "$long_cpu / $CPU")x" "at most 11x" "$long_cpu / $CPU <= 11"
row "replay of ${times}x the samples: memory" "$long_mib MiB" "itself: $MIB MiB" "$(calc "$long_mib / $MIB")x" \
	"well under ${times}x" "$long_mib / $MIB < $times / 3"

record -F 20000 -o flat.data "$WORKLOADS/stacks" 2 12
compare "replay, stacks.c, flat" 2 flat.data --no-children

record -g -F 20000 -o compiler.data -- sh -c "for i in 1 2 3; do gcc -O2 -c -o /dev/null $ROOT/tests/workloads/stacks.c; done"
compare "replay, gcc, --children" 30 compiler.data --children
compare "replay, gcc, flat" 2 compiler.data --no-children

for depth in 100 1000; do
	"$ROOT/tests/tools/weights.py" deep $depth "$WORKLOADS/stacks" | "$TOOLS/script-perf-data" >deep.data
	shallow=$CPU
	measure_best 5 "$XTOP" report -i deep.data
done
row "text call trees of 10x the depth: CPU" "$(calc "$CPU") s" "itself: $(calc "$shallow") s" \
	"$(calc "$CPU / $shallow")x" "at most 12x" "$CPU / $shallow <= 12"
