#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The sorted-raw plugin beside libtracefs, and perf xtop trace beside trace-cmd, on the same pages.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

EVENTS=2000000

# iterate ARGUMENT...: prints the nanoseconds that an event took.
iterate() {
	measure "$TOOLS/raw-iterate" --quiet "$@"
	assert_eq "$(cat out)" $EVENTS
	calc "$CPU * 1e9 / $EVENTS"
}

for case in "2 9 1.5" "256 3 6"; do
	read -r cpus rounds target <<<"$case"
	"$TOOLS/gen-ftrace" --folder --cpus "$cpus" --events $EVENTS "pages-$cpus" >/dev/null
	mine=() theirs=()
	# In turns, so that a busy spell of the machine falls on both.
	for ((round = 0; round < rounds; round++)); do
		theirs+=("$(iterate --cpus "$cpus" "pages-$cpus")")
		mine+=("$(iterate --plugin "$BUILD/plugins/sorted-raw.so" "pages-$cpus")")
	done
	ratio_row "Merge raw events of $cpus CPUs" "$(least "${mine[@]}")" libtracefs "$(least "${theirs[@]}")" "ns an event" "$target"
	rm -r "pages-$cpus"
done

"$TOOLS/gen-ftrace" --cpus 8 --events $((EVENTS / 10)) short.dat >/dev/null
"$TOOLS/gen-ftrace" --cpus 8 --events $EVENTS long.dat >/dev/null
beside_released "Print 2 million ftrace events" 3 measure_xtop trace -i long.dat
measure "$XTOP" trace -i short.dat
short=$MIB
measure_best 3 "$XTOP" trace -i long.dat
assert_eq "$(wc -l <out)" $EVENTS
ours=$CPU
row "Memory of trace, for ten times the events" "$MIB MiB" "a tenth of them: $short MiB" "+$((MIB - short)) MiB" flat "$MIB <= $short + 1"
if command -v trace-cmd >/dev/null && unshare -m true 2>/dev/null; then
	measure unshare -m trace-cmd report -t -N long.dat
	ratio_row "Print 2 million ftrace events" "$ours" "trace-cmd report" "$CPU" s 3
else
	skip_row "Print 2 million ftrace events" "needs trace-cmd, and root"
fi

if [ "$(id -u)" = 0 ]; then
	# shellcheck disable=SC2016
	unshare -m "$XTOP" trace -e syscalls:sys_enter_chdir -- \
		bash -c 'for i in {1..10}; do echo $EPOCHREALTIME >>sent; cd .; sleep 0.21; done' |
		while read -r; do echo "$EPOCHREALTIME"; done >shown
	assert_eq "$(wc -l <shown)" 10
	delay=$(paste sent shown | awk '{ print int(($2 - $1) * 1000) }' | sort -g | tail -n 1)
	row "Delay of a live event among idle CPUs" "$delay ms" "" "worst of 10" "150 ms" "$delay <= 150"
else
	skip_row "Delay of a live event among idle CPUs" "needs root"
fi
