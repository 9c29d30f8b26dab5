#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The server under 32 clients, for SERVE_SECONDS (default: 300), and the cost of one large profile.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

SERVE_SECONDS=${SERVE_SECONDS:-300}
NR_CLIENTS=32
NR_STACKS=100000
REPEATS=10
PATHS=('/cpu?raw=1' /cpu /metrics '/debug/pprof/profile?seconds=5' / '/threads?format=json' '/sched?raw=1'
	'/debug/pprof/block?seconds=2')

server_cpu_ms() {
	awk -v hz="$(getconf CLK_TCK)" '{ print 1000 * ($14 + $15) / hz }' "/proc/$SERVER/stat"
}

# client NUMBER: asks for one path after another, without a pause.
client() {
	for ((i = $1; ; i++)); do
		[ ! -e enough ] || return 0
		fetch "${PATHS[i % ${#PATHS[@]}]}" -o /dev/null -w '%{http_code}\n' || true
	done
}

large_profile() {
	local workload path before ms stacks

	spawn "$WORKLOADS/random-stacks" 600
	workload=$!
	serve --waits none --keep-serving -F 20000 -p $workload
	# A few samples fall between the random stacks, and repeat.
	while metric_is xtop_samples_total -lt $((NR_STACKS * 105 / 100)); do
		sleep 0.2
	done
	kill $workload
	wait_until metric_is xtop_sampling = 0
	stacks=$(fetch '/cpu?format=folded' | wc -l)
	for path in '/cpu?raw=1' /cpu; do
		before=$(server_cpu_ms)
		for ((i = 0; i < REPEATS; i++)); do
			get 200 "$path"
		done
		ms=$(calc "($(server_cpu_ms) - $before) / $REPEATS")
		row "serve $path, $stacks distinct stacks of 40 frames" "$ms ms of CPU" "" "$ms ms" \
			"under 200 ms" "$ms < 200 && $stacks >= $NR_STACKS"
	done
	stop_server
}

many_clients() {
	local work="serve, $NR_CLIENTS clients at 20 kHz for $SERVE_SECONDS s"
	local clients=() workload samples loss early late failed

	spawn "$WORKLOADS/stacks" 1 $((SERVE_SECONDS + 60))
	workload=$!
	serve_live -F 20000 -p $workload
	for ((n = 0; n < NR_CLIENTS; n++)); do
		spawn client $n >>statuses
		clients+=($!)
	done
	for ((end = SECONDS + SERVE_SECONDS; SECONDS < end; )); do
		sleep 1
		awk '/^VmRSS/ { print $2 }' "/proc/$SERVER/status"
	done >resident
	touch enough
	wait "${clients[@]}"
	get 200 '/?format=json'
	stop_server
	kill $workload

	samples=$(jq .samples out) loss=$(jq '.health.lost + .health.dropped' out)
	failed=$(grep -cvx 200 statuses || true)
	row "$work: loss" "$samples samples; $(wc -l <statuses) requests, $failed failed" "" "$loss lost" "none" \
		"$loss == 0 && $failed == 0 && $samples > 0"
	early=$(median_mib 0.2 0.4) late=$(median_mib 0.8 1)
	row "$work: memory" "$early MiB in the second fifth, $late MiB in the last" "" "$(calc "$late / $early")x" \
		"within 1.1x" "$late <= 1.1 * $early"
}

# Sets MIB to the peak of a server whose CPU and wait profiles both have frames of libc.
serve_one_process() {
	local workload

	spawn "$WORKLOADS/ping-pong" 1000000 1000
	workload=$!
	serve_live -p $workload
	sleep 5
	wait_until shows '/cpu?format=folded' 'read|write'
	wait_until shows '/sched?format=folded' 'read|write'
	MIB=$(awk '/^VmHWM/ { print $2 / 1024 }' "/proc/$SERVER/status")
	stop_server
	kill $workload
	wait $workload || true
}

one_process() {
	local work="serve on one process, with libc's debug information: memory" id

	id=$(readelf -n "$(gcc -print-file-name=libc.so.6)" | awk '/Build ID/ { print $3 }')
	if [ ! -e "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ]; then
		skip_row "$work" "needs libc6-dbg"
	elif ! find_released; then
		skip_row "$work" "$WHY_NOT"
	else
		take_turns 2 MIB serve_one_process
		row "$work" "$(calc "$OURS") MiB" "$RELEASED_COMMIT: $(calc "$THEIRS") MiB" \
			"$(calc "$THEIRS - $OURS") MiB less" "30 MiB less" "$THEIRS - $OURS >= 30"
	fi
}

large_profile
if [ "$(id -u)" = 0 ]; then
	one_process
	many_clients
else
	skip_row "serve on one process" "needs root"
	skip_row "serve, $NR_CLIENTS clients" "needs root"
fi
