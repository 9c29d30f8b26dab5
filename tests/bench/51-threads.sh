#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop summary for threads: a long recording, and a target that switches fast.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

RATE=50000
ROUNDS=9

# bench_recording WHAT RUNTIMES: a generated file, with that many sched_stat_runtime to a switch.
bench_recording() {
	local work="summary: a million generated scheduler events, $1" switches=$((1000000 / (2 + $2)))
	local ours=() theirs=() i

	command -v perf >/dev/null || {
		skip_row "$work" "needs perf"
		return
	}
	# 8 equally busy CPUs, each shared by 25 threads that wake the next and block. As in perf
	# record, each round has the events of one CPU after those of another. Sorting those costs
	# perf more than it does us, so a recording with one busy CPU gives a lower ratio.
	awk -v switches=$switches -v runtimes="$2" 'BEGIN { for (i = 0; i < switches; i++) {
		cpu = int(i / 500) % 8; turn = int(i / 4000) * 500 + i % 500; time = 64 * turn + 8 * cpu
		from = 1000 + cpu * 25 + turn % 25; to = 1000 + cpu * 25 + (turn + 1) % 25
		for (k = 0; k < runtimes; k++) print time + k, cpu, from, "ran 1"
		print time + k, cpu, from, "wake", to; print time + k + 2, cpu, from, "switch 1", to
		if (i % 4000 == 3999) print "0 0 0 round" } }' | "$TOOLS/gen-sched-data" perf.data
	# The two take turns, so that a busy spell hits both.
	for ((i = 0; i < ROUNDS; i++)); do
		measure "$XTOP" summary -i perf.data --format json
		assert_json out "[.threads[].switches] | add == $switches"
		ours+=("$CPU")
		measure perf sched timehist -s -i perf.data
		assert_match out "context switches: *$switches"
		theirs+=("$CPU")
	done
	ratio_row "$work" "$(least "${ours[@]}")" "perf sched timehist -s" "$(least "${theirs[@]}")" "s CPU" 3
	beside_released "$work" $ROUNDS measure_xtop summary -i perf.data --format json
}

# watch_ping_pong OPTION...: a command would have its own CPU time counted, so this attaches.
watch_ping_pong() {
	spawn "$WORKLOADS/ping-pong" $((RATE * 10)) $RATE
	measure "$XTOP" summary --format json -o result --duration 3 "$@" -p $!
	kill $!
	wait $! || true
}

# bench_rate WHAT OPTION...: pairs of threads on two CPUs keep to a little over the rate between them.
bench_rate() {
	local what=$1 rate missed
	shift

	# shellcheck disable=SC2016
	measure "$XTOP" summary --format json -o result "$@" -- sh -c 'taskset -c 0 "$@" & taskset -c 1 "$@"; wait' - \
		"$WORKLOADS/ping-pong" $((RATE * 3 / 4)) $((RATE * 51 / 100))
	rate=$(awk '{ rate += $1 / $2 } END { printf "%d", rate }' out)
	missed=$(jq '.health | .lost + .dropped' result)
	row "summary, live: $what" "$rate switches/s, $missed lost" "" "$MIB MiB" "$RATE/s, none lost" \
		"$rate >= $RATE && $missed == 0"
	beside_released "summary, live: $what" 3 watch_ping_pong "$@"
}

# The least of three runs, in microseconds for each switch of a target that does nothing else.
cost_of_switch() {
	for _ in 1 2 3; do
		"$@" "$WORKLOADS/ping-pong" 25000
	done | awk '{ us = 1e6 * $2 / $1; if (!least || us < least) least = us } END { printf "%.1f", least }'
}

# bench_slowdown WHAT OPTION...
bench_slowdown() {
	local what=$1 watched
	shift

	watched=$(cost_of_switch "$XTOP" summary --overhead none -o result "$@" --)
	row "summary, slowdown of a pipe ping-pong: $what" "$watched us a switch" "alone: $ALONE us" \
		"$(calc "$watched / $ALONE")x; $(calc "($watched - $ALONE) / 10")% of a CPU at 1,000 switches/s" "stated" 1
}

bench_recording "switches and wake-ups of 8 busy CPUs" 0
bench_recording "half of them sched_stat_runtime, as from perf sched record" 2
if [ "$(id -u)" != 0 ]; then
	skip_row "summary, live" "needs root"
	exit
fi
bench_rate "the table"
bench_rate "a profile with DWARF stacks" --profile sched
ALONE=$(cost_of_switch)
bench_slowdown "the table"
bench_slowdown "--no-syscalls" --no-syscalls
bench_slowdown "--profile sched" --profile sched
bench_slowdown "--profile syscall" --profile syscall
