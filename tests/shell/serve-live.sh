#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf xtop serve on live targets: windows, many clients, and the end of a run.
# builds: release asan tsan
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

# folded_touches FILE
folded_touches() {
	awk '/touch_pages / { sum += $NF } END { print sum + 0 }' "$1"
}

run_has_touches() {
	get 200 '/cpu?format=folded'
	[ "$(folded_touches out)" = "$1" ]
}

# open_windows NAME COUNT: their replies go to NAME.1 and so on, and their clients to CLIENTS.
open_windows() {
	local open

	open=$(metric xtop_open_windows)
	spawn curl -s --noproxy '*' -Z --parallel-immediate --parallel-max "$2" -o "$1.#1" \
		"$URL/debug/pprof/profile?seconds=300&format=folded&client=[1-$2]" 2>/dev/null
	CLIENTS+=($!)
	wait_until metric_is xtop_open_windows = $((open + $2))
}

# alone: what it does must fit into its windows
test_overlapping_windows_each_hold_exactly_their_own_time() {
	local pids=() file

	for touches in 100 300 500; do
		start_faults later $touches
		pids+=("$pid")
	done
	spawn sleep 100
	serve_live --call-graph fp -e page-faults:u -c 1 --waits none -p "$(IFS=, && echo "${pids[*]}"),$!"

	# Each workload makes its touches twice.
	kill -USR1 "${pids[0]}"
	wait_until run_has_touches 200
	open_windows early 8
	kill -USR1 "${pids[1]}"
	wait_until run_has_touches 800
	open_windows late 8
	kill -USR1 "${pids[2]}"
	wait_until run_has_touches 1800
	get 200 '/cpu?format=folded&seconds=1'
	assert_eq "$(folded_touches out)" 0 "the window after the last touch"
	get 404 /threads
	assert_match out '^--waits has turned this off'

	stop_server
	wait "${CLIENTS[@]}"
	for file in {1..8}; do
		assert_eq "$(folded_touches early."$file") $(folded_touches late."$file")" "1600 1000"
	done
}

test_windows_are_limited_and_a_vanished_client_frees_its_own() {
	spawn sleep 100
	serve_live --waits none -p $!
	open_windows held 64
	get 503 '/cpu?seconds=1'
	assert_match out '^64 requests with seconds= are open'
	kill "${CLIENTS[@]}"
	wait_until metric_is xtop_open_windows = 0
	wait_until fetch '/cpu?seconds=1&raw=1' -f -o out
	stop_server
}

# alone: it compares times
test_waits_and_threads_are_served_to_many_clients_at_once() {
	spawn "$WORKLOADS/waits" 100 truth
	serve_live -F 500 -p $!
	wait_until shows '/block?format=folded&name=waiter' 'wait_for_lock'
	wait_until shows '/io?format=folded' 'wait_for_request'
	wait_until shows '/syscall?format=folded&name=napper' 'nanosleep'
	wait_until shows '/sched?format=folded' ' [1-9][0-9]*$'
	shows '/cpu?format=folded&name=burner' burn_cpu
	assert_no_match out wait_for

	curl -sSf --noproxy '*' -Z --parallel-immediate -o 'reply.#1.#2' \
		"$URL/{cpu,io,block,syscall,sched,threads}?{raw=1,format=html,seconds=1,seconds=1&raw=1}" 2>/dev/null
	assert_json 'reply.threads.raw=1' 'any(.threads[]; .name == "waiter" and .block_ns.lock > 0)'
	get 200 '/threads?format=json&name=napper'
	mv out before
	get 200 '/threads?format=json&name=napper&seconds=1'
	mv out window
	get 200 '/threads?format=json&name=napper'
	# shellcheck disable=SC2016
	assert_json window --slurpfile before before --slurpfile after out \
		'.threads[0].total_ns | . > 0.5e9 and . <= $after[0].threads[0].total_ns - $before[0].threads[0].total_ns'
	shows /metrics '^xtop_thread_seconds_total\{process="waits",state="lock"\} [0-9.]*[1-9]'
	stop_server
}

test_exited_threads_are_folded_early_and_all_counted() {
	# shellcheck disable=SC2016
	serve_live --waits threads --keep-serving -- sh -c 'i=0; while [ $((i += 1)) -le 4200 ]; do : & done; wait'
	wait_until metric_is xtop_sampling = 0
	get 200 '/threads?raw=1'
	assert_json out '.threads | length <= 4096 and (map(.count // 1) | add) == 4201'
	stop_server
}

test_clients_that_stall_hold_up_nobody() {
	local client samples

	spawn "$WORKLOADS/random-stacks" 100
	serve_live --waits none -F 2000 -p $!
	wait_until metric_is xtop_samples_total -gt 1000
	# More replies than a socket's buffers take, which are never read.
	exec {client}<>"/dev/tcp/127.0.0.1/${URL##*:}"
	printf 'GET /cpu?format=json HTTP/1.1\r\nHost: localhost\r\n\r\n%.0s' {1..100} >&$client
	samples=$(metric xtop_samples_total)
	wait_until metric_is xtop_samples_total -gt $((samples + 2000))
	get 200 '/?format=json'
	assert_healthy
	stop_server
}

test_it_ends_with_its_command_and_passes_on_the_status() {
	serve_live --waits threads -- sh -c 'echo hello; until [ -e finish ]; do sleep 0.05; done; exit 7'
	open_windows last 1
	touch finish
	server_ends 7
	wait "${CLIENTS[@]}"
	assert_eq "$(tail -n +2 server.out)" hello
}

test_keep_serving_outlasts_the_run() {
	serve_live -e page-faults:u -c 1 --keep-serving -- "$FAULTS" now 250
	wait_until metric_is xtop_sampling = 0
	get 200 '/debug/pprof/profile?format=folded'
	assert_eq "$(folded_touches out)" 250
	get 200 /cpu
	assert_no_match out 'id="refresh"'
	stop_server
}

test_without_privileges_it_serves_the_rest_and_says_why() {
	need_root "to become nobody"
	cp "$XTOP" "$STACKS" .
	SERVER_PREFIX=("${AS_NOBODY[@]}")
	XTOP=./perf-xtop serve -F 500 -- ./stacks 1 100
	wait_until shows '/cpu?format=folded' step
	get 200 '/threads?format=json'
	assert_json out 'any(.threads[]; .exec_ns > 0)'
	get 404 /debug/pprof/block
	assert_match out 'as root'
	shows / 'Not available: .*tracepoints'
	stop_server
}

run_tests "$@"
