#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop why: planted stalls, long recordings, and a target that switches fast.
# XTOP_STALL_SECONDS is how long each server is watched.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/stalls.sh
. "$ROOT/tests/lib/stalls.sh"

WATCH_SECONDS=${XTOP_STALL_SECONDS:-5}
RATE=50000

# generate EVENTS CPUS THREADS MICROSECONDS: on each CPU so many threads run in turn, wake the next and block.
generate() {
	awk -v switches=$(($1 / 2)) -v cpus="$2" -v threads="$3" -v us="$4" 'BEGIN { for (i = 0; i < switches; i++) {
		cpu = int(i / 500) % cpus; turn = int(i / 500 / cpus) * 500 + i % 500; time = us * turn + 4 * cpu
		from = 1000 + cpu * threads + turn % threads; to = 1000 + cpu * threads + (turn + 1) % threads
		print time, cpu, from, "wake", to; print time + 2, cpu, from, "switch 1", to
		if (i % 4000 == 3999) print "0 0 0 round" } }' | "$TOOLS/gen-sched-data" perf.data
}

measure_why() {
	measure_best 3 "$XTOP" why -i perf.data --thread 1000 --format json
	assert_json out '.total_ns > 0 and .total_ns == (.causes | map(.ns) | add)'
}

bench_against_timehist() {
	local work="why: a million generated scheduler events" ours

	command -v perf >/dev/null || {
		skip_row "$work" "needs perf"
		return
	}
	generate 1000000 8 25 64
	measure_why
	ours=$CPU
	measure_best 3 perf sched timehist -s -i perf.data
	ratio_row "$work" "$ours" "perf sched timehist -s" "$CPU" "s CPU" 1
}

# bench_growth WHAT CPUS THREADS
bench_growth() {
	local cpu mib

	generate 400000 "$2" "$3" 64
	measure_why
	cpu=$CPU mib=$MIB
	generate 4000000 "$2" "$3" 64
	measure_why
	row "why: 4 million events, $1" "$(calc "$CPU") s CPU, $MIB MiB" "a tenth of them: $(calc "$cpu") s, $mib MiB" \
		"$(calc "$CPU / $cpu")x" "at most 11x, under 256 MiB" "$CPU <= 11 * $cpu && $MIB < 256"
}

bench_rate() {
	local rate missed

	measure "$XTOP" why --format json -o result -- sh -c 'taskset -c 0 "$@" & taskset -c 1 "$@"; wait' - \
		"$WORKLOADS/ping-pong" $((RATE * WATCH_SECONDS / 4)) $((RATE * 51 / 100))
	rate=$(awk '{ rate += $1 / $2 } END { printf "%d", rate }' out)
	missed=$(jq '.health | .lost + .dropped' result)
	row "why, live" "$rate switches/s, $missed lost" "" "$MIB MiB" "$RATE/s, none lost, under 256 MiB" \
		"$rate >= $RATE && $missed == 0 && $MIB < 256"
}

# watch_server START: appends its counts to ../idle and ../loaded. A thread that is starved does stall,
# so a false stall is one that overlaps no plant and is mostly something else.
watch_server() (
	DEFERRED=
	trap end_test EXIT
	mkdir "$1" && cd "$1"
	"$1"
	for load in idle loaded; do
		[ $load = idle ] || for _ in 1 2; do
			spawn bash -c 'while ((SECONDS < $0)); do :; done' $((WATCH_SECONDS + 2))
		done
		measure "$XTOP" why "${TARGET[@]}" --duration "$WATCH_SECONDS" --format json
		sleep 0.5
		jq --slurpfile truth truth --arg planted "$PLANTED" "$IN $PLANTS"' . as $run | {
			planted: plants | length,
			found: plants | map(. as $plant | $run | select(stalls_at($plant) | any(.causes[:1] | in_function($planted) > 0))) | length,
			false: .stalls | map(select(. as $stall | $truth | any(overlap($stall) > 0) | not) |
				select((.causes | map(select(.state == "runnable").ns) | add // 0) < (.end_ns - .start_ns) / 2)) | length,
			minutes: ((.end_ns - .start_ns) / 6e10)}' out >>../$load
	done
)

bench_servers() {
	local load planted found false minutes

	if ! find_postgresql || ! hash redis-server nginx node 2>/dev/null; then
		skip_row "why: planted stalls" "needs PostgreSQL, redis, nginx and node"
		return
	fi
	chmod 755 .
	watch_server start_redis
	watch_server start_postgresql
	watch_server start_nginx_and_node
	for load in idle loaded; do
		read -r planted found false minutes < <(jq -rs 'map([.[]]) | transpose | map(add) | @tsv' $load)
		row "why: stalls planted in redis, PostgreSQL and node behind nginx, $load" "$found of $planted found, function first" "" \
			"$false false in $(calc "$minutes * 60") s" "95%; at most one false a minute" \
			"$planted > 0 && $found >= 0.95 * $planted && $false <= $minutes"
	done
}

bench_against_timehist
bench_growth "200 threads on 8 CPUs" 8 25
bench_growth "a convoy of 1,000 threads" 1 1000
if [ "$(id -u)" != 0 ]; then
	skip_row "why, live" "needs root"
	exit
fi
bench_rate
bench_servers
